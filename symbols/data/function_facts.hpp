// What one function's DWARF says about the symbols of its value flow: which are pointers to what.
#pragma once

#include <map>
#include <memory>
#include <unordered_map>

#include "symbols/data/type_hint.hpp"
#include "symbols/flow/value_flow.hpp"
#include "symbols/module.hpp"

namespace contend::symbols {

class FunctionFacts {
 public:
  FunctionFacts(Module& module, Listing code);

  Module& module() const { return module_; }
  ValueFlow& flow() { return flow_; }
  // The hints for the address that `symbol` holds, as seen from the instruction at `position`.
  std::vector<TypeHint> about(uint32_t symbol, size_t position) const;

 private:
  struct Variable;
  struct Fact {
    Die variable;
    uint64_t part;  // the offset within the variable
    size_t block;
    TypeHint hint;
  };

  void collect(const Die& scope, std::vector<AddressRange> ranges, Die function, int depth,
               std::vector<Variable>& variables) const;
  void learn(const Variable& variable, size_t position, const FlowState& state,
             const Value& frame_base);
  void record(const Variable& variable, std::optional<uint64_t> part, const Value& value,
              size_t position);

  Module& module_;
  ValueFlow flow_;
  std::unordered_map<uint32_t, std::vector<Fact>> facts_;
};

// Analysed functions, kept from one query to the next.
class FactCache {
 public:
  // Null without code at that ELF address.
  std::shared_ptr<FunctionFacts> at(Module& module, uint64_t address);

 private:
  std::map<std::pair<Module*, uint64_t>, std::shared_ptr<FunctionFacts>> functions_;
  size_t instructions_ = 0;
};

}  // namespace contend::symbols
