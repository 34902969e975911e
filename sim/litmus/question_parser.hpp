// Reads the end of a test: `locations`, `filter` and the final condition. Both notations use it.
#pragma once

#include "sim/litmus/program.hpp"
#include "sim/litmus/question.hpp"
#include "sim/scanner.hpp"

namespace contend::sim::litmus {

// How a notation resolves the names in a question. Each call throws on a name that it lacks.
class Names {
 public:
  virtual ~Names() = default;
  // The scanner is at a thread's name, which a colon follows.
  virtual Observable take_register(Scanner& scanner) = 0;
  virtual int variable_named(const Token& name) = 0;
  virtual const Variable& variable(int index) const = 0;
};

bool starts_question(const Scanner& scanner);

// Reads to the end of the file.
Question parse_question(Scanner& scanner, Names& names);

}  // namespace contend::sim::litmus
