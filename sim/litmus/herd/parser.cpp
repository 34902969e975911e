#include "sim/litmus/herd/parser.hpp"

#include <fmt/core.h>

#include <map>

#include "base/text.hpp"
#include "sim/litmus/herd/instruction_parser.hpp"

namespace contend::sim::litmus {
namespace {

std::optional<ValueType> find_type(std::string_view name) {
  static const std::map<std::string_view, int> sizes = {
      {"char", 1},    {"short", 2},   {"int", 4},     {"long", 8},    {"int8_t", 1},
      {"int16_t", 2}, {"int32_t", 4}, {"int64_t", 8}, {"intptr_t", 8}};
  if (name == "unsigned") return ValueType{4, false, true};
  const bool is_unsigned = name.starts_with("uint");
  const auto found = sizes.find(name.substr(is_unsigned ? 1 : 0));
  if (found == sizes.end()) return std::nullopt;
  return ValueType{found->second, !is_unsigned, true};
}

class HerdParser {
 public:
  HerdParser(std::string_view text, const std::string& file)
      : program_{.file = file},
        scanner_(text, file),
        symbols_(program_, scanner_, scanner_.peek().is("X86_64")) {}

  Program parse() {
    heading();
    initial_state();
    const int threads = column_headings();
    labels_.resize(threads);
    while (!starts_question(scanner_)) row(threads);
    resolve_jumps();
    symbols_.settle_after_code();
    program_.question = parse_question(scanner_, symbols_);
    symbols_.lay_out_memory();
    return std::move(program_);
  }

 private:
  struct PendingJump {
    int thread;
    size_t index;
    Token label;
  };

  void heading() {
    if (!scanner_.accept("X86") && !scanner_.accept("X86_64")) {
      throw scanner_.expected("X86, X86_64 or Java",
                              "A test starts with its notation and name, such as `X86 SB`. Other "
                              "architectures are not supported, and the file must be UTF-8.");
    }
    program_.name = scanner_.take_unbroken();
    if (program_.name.empty()) throw scanner_.expected("the test's name");
    // Descriptions and generators' Key=value lines, which can hold any characters.
    while (!scanner_.accept("{")) {
      if (scanner_.peek().is_end())
        throw scanner_.expected("the initial state, such as `{ x=0; }`");
      const bool is_property = scanner_.peek().is_word();
      if (is_property) scanner_.next();
      if (is_property && scanner_.peek().text.starts_with('=')) {
        scanner_.skip_line();
      } else if (!is_property) {
        scanner_.next();
      }
    }
  }

  void initial_state() {
    while (!scanner_.accept("}")) {
      if (scanner_.accept(";")) continue;
      initial_value();
      if (!scanner_.peek().is("}")) scanner_.expect(";");
    }
    scanner_.accept(";");
  }

  ValueType optional_type() {
    ValueType type;
    const Token second = scanner_.peek_second();
    const bool names_follow = second.is_word() || second.is_number() || second.is("*") ||
                              second.is("%") || (second.is("[") && find_type(scanner_.peek().text));
    if (scanner_.peek().is_word() && names_follow) {
      const auto found = find_type(scanner_.peek().text);
      if (!found) throw scanner_.expected("an integer type of at most 64 bits, or `;` after this");
      scanner_.next();
      type = *found;
    }
    if (scanner_.accept("*")) type = {symbols_.is_64_bit() ? 8 : 4, true, true};
    return type;
  }

  int64_t constant() {
    scanner_.accept("&");
    if (!scanner_.peek().is_word()) return scanner_.expect_number();
    return address_of(symbols_.variable_named(scanner_.next()));
  }

  void initial_value() {
    const ValueType type = optional_type();
    if (scanner_.accept("%")) {
      const Token name = scanner_.expect_word("a register");
      symbols_.declare_symbolic_register(name, scanner_.accept("=") ? constant() : 0);
    } else if (scanner_.peek_second().is(":")) {
      last_initialised_thread_ =
          std::max(last_initialised_thread_, {peek_thread(), scanner_.peek().position},
                   [](const auto& a, const auto& b) { return a.first < b.first; });
      const Observable reg = symbols_.take_register(scanner_);
      if (type.declared) symbols_.declare_register_type(reg, type);
      if (scanner_.accept("=")) symbols_.thread(reg.thread).initial_registers[reg.reg] = constant();
    } else {
      initial_memory(type);
    }
  }

  int peek_thread() const {
    Scanner ahead = scanner_;
    return symbols_.take_thread_number(ahead);
  }

  void initial_memory(ValueType type) {
    const bool bracketed = scanner_.accept("[");
    const Token name = scanner_.expect_word("a variable or a register, such as x or 0:EAX");
    const int variable = symbols_.variable_named(name);
    if (bracketed) scanner_.expect("]");
    int64_t length = 0;
    if (type.declared && scanner_.accept("[")) {
      length = scanner_.expect_number();
      scanner_.expect("]");
      if (length < 1 || length > kMaxCells * kCellBytes / type.size) {
        throw scanner_.error(name.position, fmt::format("an array can take from 1 to {} bytes",
                                                        kMaxCells * kCellBytes));
      }
    }
    std::vector<int64_t> values;
    if (scanner_.accept("=")) {
      if (length > 0) scanner_.expect("{");
      for (values.push_back(constant()); std::ssize(values) < length;
           values.push_back(constant())) {
        scanner_.expect(",");
      }
      if (length > 0) scanner_.expect("}");
    }
    symbols_.declare_variable(variable, type, int(length), std::move(values));
  }

  int column_headings() {
    int threads = 0;
    do {
      if (!scanner_.peek().is(fmt::format("P{}", threads))) {
        throw scanner_.expected(fmt::format("the heading `P{}`", threads));
      }
      symbols_.thread(symbols_.take_thread_number(scanner_));
      ++threads;
    } while (scanner_.accept("|"));
    scanner_.expect(";");
    if (const auto [thread, position] = last_initialised_thread_; thread >= threads) {
      throw scanner_.error(position, fmt::format("the test has no thread P{}", thread));
    }
    return threads;
  }

  void row(int threads) {
    const auto wrong_width = [&](const char* what) {
      return scanner_.expected(what, fmt::format("Each row has {} columns, with `|` between them "
                                                 "and `;` at the end.",
                                                 threads));
    };
    for (int thread = 0; thread < threads; ++thread) {
      cell(thread);
      if (thread + 1 == threads) break;
      if (thread + 2 < threads && scanner_.accept("||")) {
        ++thread;
      } else if (!scanner_.accept("|")) {
        throw wrong_width("`|`");
      }
    }
    if (!scanner_.accept(";")) throw wrong_width("`;`");
  }

  void cell(int thread) {
    std::vector<Instruction>& code = program_.threads[thread].code;
    while (scanner_.peek().is(".") ||
           (scanner_.peek().is_word() && scanner_.peek_second().is(":"))) {
      const Token label = take_label(scanner_);
      scanner_.expect(":");
      if (!labels_[thread].emplace(label.text, code.size()).second) {
        throw scanner_.error(label.position, "this thread already has a label " + label.quoted());
      }
    }
    if (ends_cell(scanner_.peek())) return;
    if (code.size() == kMaxInstructions) {
      throw scanner_.error(scanner_.peek().position,
                           fmt::format("a thread can have {} instructions", kMaxInstructions));
    }
    auto [instruction, label] = parse_instruction(scanner_, symbols_, thread);
    if (instruction.opcode == Opcode::Jump) jumps_.push_back({thread, code.size(), label});
    code.push_back(std::move(instruction));
  }

  void resolve_jumps() {
    for (const auto& [thread, index, label] : jumps_) {
      std::vector<Instruction>& code = program_.threads[thread].code;
      const auto found = labels_[thread].find(label.text);
      if (!label.is_end() && found == labels_[thread].end()) {
        throw scanner_.error(label.position, "this thread has no label " + label.quoted());
      }
      code[index].target = int(label.is_end() ? code.size() : found->second);
    }
  }

  Program program_;
  Scanner scanner_;
  Symbols symbols_;
  std::vector<std::map<std::string_view, size_t>> labels_;
  std::vector<PendingJump> jumps_;
  std::pair<int, Position> last_initialised_thread_;
};

}  // namespace

Program parse_herd(std::string_view text, const std::string& file) {
  return HerdParser(text, file).parse();
}

}  // namespace contend::sim::litmus
