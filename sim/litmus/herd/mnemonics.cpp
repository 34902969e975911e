#include "sim/litmus/herd/mnemonics.hpp"

#include <map>

namespace contend::sim::litmus {
namespace {

uint8_t size_of_suffix(char suffix) {
  const size_t index = std::string_view("bwlq").find(suffix);
  return index == std::string_view::npos ? 0 : 1 << index;
}

std::optional<ConditionCode> find_condition(std::string_view name) {
  using enum ConditionCode;
  // "lt" and "gt" are herd7's spellings.
  static const std::map<std::string_view, ConditionCode> codes = {
      {"o", Overflow}, {"b", Below},        {"c", Below},          {"ae", AboveOrEqual},
      {"e", Equal},    {"z", Equal},        {"be", BelowOrEqual},  {"a", Above},
      {"s", Sign},     {"l", Less},         {"lt", Less},          {"g", Greater},
      {"gt", Greater}, {"le", LessOrEqual}, {"ge", GreaterOrEqual}};
  const bool negates = name.starts_with('n');
  const auto found = codes.find(name.substr(negates ? 1 : 0));
  if (found == codes.end()) return std::nullopt;
  return negates ? negated(found->second) : found->second;
}

std::optional<Mnemonic> find_without_suffix(std::string_view name) {
  using enum Opcode;
  static const std::map<std::string_view, Mnemonic> plain = {
      {"mov", {Mov, 2}},     {"movabs", {Mov, 2}}, {"movzx", {MovZx, 2}},
      {"movsx", {MovSx, 2}}, {"lea", {Lea, 2}},    {"movsxd", {MovSx, 2, 0, 4}},
      {"add", {Add, 2}},     {"adc", {Adc, 2}},    {"sub", {Sub, 2}},
      {"sbb", {Sbb, 2}},     {"and", {And, 2}},    {"or", {Or, 2}},
      {"xor", {Xor, 2}},     {"cmp", {Cmp, 2}},    {"test", {Test, 2}},
      {"inc", {Inc, 1}},     {"dec", {Dec, 1}},    {"neg", {Neg, 1}},
      {"not", {Not, 1}},     {"shl", {Shl, 2}},    {"sal", {Shl, 2}},
      {"shr", {Shr, 2}},     {"sar", {Sar, 2}},    {"xchg", {Xchg, 2}},
      {"xadd", {Xadd, 2}},   {"jmp", {Jump, 1}},   {"cmpxchg", {Cmpxchg, 2}},
      {"ret", {Jump, 0}},    {"mfence", {Mfence}}, {"sfence", {Sfence}},
      {"lfence", {Lfence}},  {"nop", {Nop}},       {"pause", {Nop}},
      {"endbr64", {Nop}},    {"endbr32", {Nop}},   {"clflush", {Nop}},
      {"clflushopt", {Nop}}, {"prefetchw", {Nop}}, {"prefetcht0", {Nop}}};
  if (const auto found = plain.find(name); found != plain.end()) return found->second;

  if (name == "movnti") return Mnemonic{.opcode = Mov, .operands = 2, .non_temporal = true};

  for (auto [prefix, mnemonic] : {std::pair<std::string_view, Mnemonic>{"j", {Jump, 1}},
                                  {"set", {Set, 1}},
                                  {"cmov", {Cmov, 2}}}) {
    if (!name.starts_with(prefix)) continue;
    const auto condition = find_condition(name.substr(prefix.size()));
    if (!condition) return std::nullopt;
    mnemonic.condition = *condition;
    return mnemonic;
  }
  return std::nullopt;
}

}  // namespace

std::optional<Mnemonic> find_mnemonic(std::string_view name) {
  if (const auto exact = find_without_suffix(name)) return exact;
  const uint8_t size = size_of_suffix(name.back());
  if (size == 0) return std::nullopt;
  name.remove_suffix(1);
  const bool extends = name.size() == 5 && (name.starts_with("movz") || name.starts_with("movs"));
  if (extends && size_of_suffix(name[4]) != 0) {
    return Mnemonic{name[3] == 'z' ? Opcode::MovZx : Opcode::MovSx, 2, size,
                    size_of_suffix(name[4])};
  }
  auto mnemonic = find_without_suffix(name);
  if (mnemonic) mnemonic->size = size;
  return mnemonic;
}

}  // namespace contend::sim::litmus
