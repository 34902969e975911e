#include "sim/mesi/script.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <map>

#include "base/error.hpp"
#include "base/text.hpp"

namespace contend::sim::mesi {
namespace {

constexpr int kMaxOffset = 1 << 20;
constexpr std::array kProtocolNames = {"MESI", "MOESI", "MESIF"};

struct Syntax {
  StepKind kind;
  enum { None, Optional, Required } variable;
  int least_numbers = 0;
  int most_numbers = 0;
};

const std::map<std::string, Syntax>& operations() {
  using enum StepKind;
  static const std::map<std::string, Syntax> table = {{"read", {Read, Syntax::Required}},
                                                      {"load", {Read, Syntax::Required}},
                                                      {"write", {Write, Syntax::Required, 0, 1}},
                                                      {"store", {Write, Syntax::Required, 0, 1}},
                                                      {"buffer", {Buffer, Syntax::Required, 0, 1}},
                                                      {"drain", {Drain, Syntax::Optional}},
                                                      {"add", {Add, Syntax::Required, 0, 1}},
                                                      {"atomic", {Add, Syntax::Required, 0, 1}},
                                                      {"swap", {Swap, Syntax::Required, 1, 1}},
                                                      {"cas", {Cas, Syntax::Required, 2, 2}},
                                                      {"mfence", {Mfence, Syntax::None}},
                                                      {"fence", {Mfence, Syntax::None}},
                                                      {"sfence", {Sfence, Syntax::None}},
                                                      {"lfence", {Lfence, Syntax::None}},
                                                      {"evict", {Evict, Syntax::Required}},
                                                      {"delay", {Delay, Syntax::None}},
                                                      {"apply", {Apply, Syntax::None}}};
  return table;
}

class ScriptParser {
 public:
  ScriptParser(std::string_view text, const std::string& name) : text_(text), script_{name} {}

  Script parse() {
    for (const std::string_view line : split(text_, "\r\n")) {
      const auto code = line.substr(0, std::min(line.find('#'), line.find("//")));
      for (const std::string_view each : split(code, ";")) statement(each);
    }
    if (script_.steps.empty()) {
      throw Error(script_.name, "the script has no steps", "Write steps such as `0 read x`.");
    }
    place_the_rest();
    return std::move(script_);
  }

 private:
  // `word` lies in the script's text.
  Error error(std::string_view word, const std::string& cause, std::string remedy = {}) const {
    const std::string_view before(text_.begin(), word.begin());
    const size_t column = before.size() - (before.rfind('\n') + 1) + 1;
    return {fmt::format("{}:{}:{}", script_.name, std::ranges::count(before, '\n') + 1, column),
            cause, std::move(remedy)};
  }

  Error expected(const char* what, std::string remedy = {}) const {
    if (at_end()) {
      const std::string_view end = words_.back().substr(words_.back().size());
      return error(end, fmt::format("expected {} next", what), std::move(remedy));
    }
    return error(words_[next_],
                 fmt::format("expected {}, found `{}`", what, words_[next_].substr(0, 40)),
                 std::move(remedy));
  }

  bool at_end() const { return next_ == words_.size(); }

  bool accept(std::string_view keyword) {
    if (at_end() || lower_case(words_[next_]) != keyword) return false;
    ++next_;
    return true;
  }

  int64_t number(const char* what, int64_t lowest, int64_t highest) {
    const std::string word = at_end() ? "" : lower_case(words_[next_]);
    const auto value = word.starts_with("0x") ? parse_integer<int64_t>(word.substr(2), 16)
                                              : parse_integer<int64_t>(word);
    if (!value) throw expected(what);
    if (*value < lowest || *value > highest) {
      throw error(words_[next_], fmt::format("{} must be from {} to {}", what, lowest, highest));
    }
    ++next_;
    return *value;
  }

  int64_t value_for(const Variable& variable) {
    const int64_t highest = INT64_MAX >> (64 - 8 * variable.size);
    return number("a value", -highest - 1, highest);
  }

  void statement(std::string_view text) {
    words_.clear();
    next_ = 0;
    for (std::string_view word : split(text, " \t:,=")) {
      // `@` is a word of its own, with or without blanks.
      for (size_t at = word.find('@'); at != std::string_view::npos; at = word.find('@')) {
        if (at > 0) words_.push_back(word.substr(0, at));
        words_.push_back(word.substr(at, 1));
        word.remove_prefix(at + 1);
      }
      if (!word.empty()) words_.push_back(word);
    }
    if (words_.empty()) return;
    if (accept("var")) {
      declaration();
    } else if (accept("protocol")) {
      const auto protocol = at_end() ? std::nullopt : find_protocol(lower_case(words_[next_]));
      if (!protocol) throw expected("mesi, moesi or mesif");
      script_.protocol = *protocol;
      ++next_;
    } else {
      step();
    }
    if (!at_end()) throw expected("the end of the statement");
  }

  int variable_index() {
    const bool is_name =
        !at_end() && (std::isalpha(uint8_t(words_[next_][0])) != 0 || words_[next_][0] == '_' ||
                      uint8_t(words_[next_][0]) >= 0x80);
    if (!is_name) throw expected("the name of a variable");
    const std::string_view name = words_[next_++];
    auto& variables = script_.variables;
    const auto index = std::ranges::find(variables, name, &Variable::name) - variables.begin();
    if (index == kMaxVariables) {
      throw error(name, fmt::format("a script can have {} variables", kMaxVariables));
    }
    if (index == std::ssize(variables)) {
      // Where some are declared, an unknown name is more likely a slip than a new variable.
      if (has_declarations_ && next_ > 2) {
        throw error(name, fmt::format("`{}` is not declared", name), "Add a `var` line for it.");
      }
      variables.push_back({std::string(name), -1});
    }
    return int(index);
  }

  void declaration() {
    has_declarations_ = true;
    const size_t known = script_.variables.size();
    Variable& variable = script_.variables[variable_index()];
    if (script_.variables.size() == known) {
      throw error(words_[1], fmt::format("`{}` has been named already", variable.name),
                  "Declare each variable once, before its first use.");
    }
    for (;;) {
      if (accept("at") || accept("@")) {
        variable.offset = int(number("an offset", 0, kMaxOffset));
      } else if (accept("size")) {
        variable.size = int(number("a size", 1, 8));
      } else {
        break;
      }
    }
    if (!at_end()) {
      const std::string_view gap(words_[next_ - 1].end(), words_[next_].begin());
      if (gap.find('=') == std::string_view::npos)
        throw expected("`at OFFSET`, `size BYTES` or `= VALUE`");
      variable.initial = value_for(variable);
    }
    for (const Variable& other : script_.variables) {
      if (&other == &variable || other.offset < 0 || variable.offset < 0) continue;
      if (other.offset < variable.offset + variable.size &&
          variable.offset < other.offset + other.size) {
        throw error(words_[1], fmt::format("`{}` overlaps `{}`", variable.name, other.name),
                    "A variable takes 8 bytes unless it has a `size`.");
      }
    }
  }

  int core() {
    if (!accept("core")) accept("cpu");
    const std::string word = at_end() ? "" : lower_case(words_[next_]);
    const size_t digits = std::min(word.find_first_of("0123456789"), word.size());
    const std::string prefix = word.substr(0, digits);
    const auto found = parse_integer<int>(word.substr(digits));
    if (!found || !(prefix.empty() || prefix == "c" || prefix == "p" || prefix == "core" ||
                    prefix == "cpu")) {
      throw expected("`var`, `protocol` or a core's number", "A step looks like `0 write x 1`.");
    }
    if (*found >= kMaxCores) {
      throw error(words_[next_], fmt::format("cores go from 0 to {}", kMaxCores - 1));
    }
    ++next_;
    return *found;
  }

  void step() {
    Step step{.core = core()};
    const auto found = at_end() ? operations().end() : operations().find(lower_case(words_[next_]));
    if (found == operations().end()) {
      throw expected("an operation",
                     "Use read, write, buffer, drain, add, swap, cas, mfence, sfence, "
                     "lfence, evict, delay or apply.");
    }
    ++next_;
    const auto& [word, syntax] = *found;
    step.kind = syntax.kind;
    step.text = word;
    if (syntax.variable == Syntax::Required || (syntax.variable == Syntax::Optional && !at_end())) {
      step.variable = variable_index();
      step.text += " " + script_.variables[*step.variable].name;
    }
    for (int i = 0; i < syntax.least_numbers || (i < syntax.most_numbers && !at_end()); ++i) {
      step.expected = step.value.value_or(0);
      step.value = value_for(script_.variables[*step.variable]);
      step.text += fmt::format(" {}", *step.value);
    }
    if (script_.steps.size() == kMaxSteps) {
      throw error(words_[0], fmt::format("a script can have {} steps", kMaxSteps));
    }
    script_.cores = std::max(script_.cores, step.core + 1);
    script_.steps.push_back(std::move(step));
  }

  // A variable without an offset gets a line to itself.
  void place_the_rest() {
    int free_line = 0;
    for (const Variable& variable : script_.variables) {
      if (variable.offset >= 0) free_line = std::max(free_line, variable.last_line() + 1);
    }
    for (Variable& variable : script_.variables) {
      if (variable.offset < 0) variable.offset = kLineBytes * free_line++;
    }
  }

  std::string_view text_;
  Script script_;
  std::vector<std::string_view> words_;
  size_t next_ = 0;
  bool has_declarations_ = false;
};

}  // namespace

std::optional<Protocol> find_protocol(std::string_view lower_case_name) {
  for (size_t index = 0; index < kProtocolNames.size(); ++index) {
    if (lower_case(kProtocolNames[index]) == lower_case_name) return Protocol(index);
  }
  return std::nullopt;
}

const char* name_of(Protocol protocol) { return kProtocolNames[size_t(protocol)]; }

Script parse_script(std::string_view text, const std::string& name) {
  return ScriptParser(text, name).parse();
}

}  // namespace contend::sim::mesi
