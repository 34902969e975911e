#include "sim/litmus/question_parser.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <tuple>

namespace contend::sim::litmus {
namespace {

using PropositionKind = Proposition::Kind;

class QuestionParser {
 public:
  QuestionParser(Scanner& scanner, Names& names) : scanner_(scanner), names_(names) {}

  Question parse() {
    while (scanner_.peek().is("locations") || scanner_.peek().is("filter")) {
      in_filter_ = scanner_.next().is("filter");
      if (in_filter_) {
        question_.filter = {.parts = {question_.filter, disjunction()}};
      } else {
        locations();
      }
      in_filter_ = false;
      scanner_.accept(";");
    }
    if (!scanner_.peek().is_end()) condition();
    scanner_.accept(";");
    if (scanner_.accept("with")) expectations_by_model();
    if (!scanner_.peek().is_end()) throw scanner_.expected("the end of the test");
    sort_observables();
    return std::move(question_);
  }

 private:
  void locations() {
    scanner_.expect("[");
    while (!scanner_.accept("]")) {
      location();
      if (scanner_.peek().is_word()) scanner_.next();  // a type to print it with
      scanner_.accept("*");
      if (!scanner_.peek().is("]")) scanner_.expect(";");
    }
  }

  void condition() {
    if (scanner_.accept("~") || scanner_.accept("not")) {
      scanner_.expect("exists");
      question_.quantifier = Quantifier::NotExists;
    } else if (scanner_.accept("exists") || scanner_.accept("final") || scanner_.peek().is("(")) {
      question_.quantifier = Quantifier::Exists;
    } else if (!scanner_.accept("forall")) {
      throw scanner_.expected("`exists`, `~exists` or `forall`");
    }
    question_.condition = disjunction();
  }

  // The old form `final (...); with tso: ~exists;`, whose expectations herd7 ignores too.
  void expectations_by_model() {
    while (scanner_.peek().is_word()) {
      scanner_.next();
      scanner_.expect(":");
      scanner_.accept("~");
      scanner_.expect_word("`exists` or `forall`");
      scanner_.accept(";");
    }
  }

  Proposition disjunction() {
    Proposition any{.kind = PropositionKind::Or};
    do {
      Proposition all;
      do {
        all.parts.push_back(implication());
      } while (scanner_.accept("/\\") || scanner_.accept("&&"));
      any.parts.push_back(simplified(std::move(all)));
    } while (scanner_.accept("\\/") || scanner_.accept("||"));
    return simplified(std::move(any));
  }

  static Proposition simplified(Proposition list) {
    return list.parts.size() == 1 ? std::move(list.parts[0]) : std::move(list);
  }

  static Proposition negation(Proposition part) {
    Proposition negated{.kind = PropositionKind::Not};
    negated.parts.push_back(std::move(part));
    return negated;
  }

  // In herd7, `=>` binds more tightly than `/\`.
  Proposition implication() {
    const Scanner::Nesting nesting(scanner_);
    Proposition left = primary();
    if (!scanner_.accept("=>")) return left;
    return {.kind = PropositionKind::Implies, .parts = {std::move(left), implication()}};
  }

  Proposition primary() {
    if (scanner_.accept("true")) return {};
    if (scanner_.accept("false")) return {.kind = PropositionKind::Or};
    if (scanner_.accept("~") || scanner_.accept("not") || scanner_.accept("!")) {
      const Scanner::Nesting nesting(scanner_);
      return negation(primary());
    }
    if (!scanner_.accept("(")) return comparison();
    Proposition inner = disjunction();
    scanner_.expect(")");
    return inner;
  }

  Proposition comparison() {
    const std::vector<int> left = location();
    const bool differs = scanner_.accept("!=") || scanner_.accept("<>");
    if (!differs && !scanner_.accept("==")) scanner_.expect("=");
    const bool is_array = question_.observables[left[0]].in_whole_array;
    Proposition all;
    if (is_array) scanner_.expect("{");
    for (const int observable : left) {
      if (!all.parts.empty()) scanner_.expect(",");
      all.parts.push_back(equality(observable));
    }
    if (is_array) scanner_.expect("}");
    return differs ? negation(simplified(std::move(all))) : simplified(std::move(all));
  }

  Proposition equality(int observable) {
    if (at_register() || scanner_.peek().is("[") || scanner_.peek().is("*")) {
      return {.kind = PropositionKind::Same, .observable = observable, .value = location()[0]};
    }
    const ValueType type = question_.observables[observable].type;
    Proposition equals{.kind = PropositionKind::Equals, .observable = observable};
    if (!scanner_.peek().is_word()) {
      const int64_t written = scanner_.expect_number();
      // A number too wide for the location stays as it is, and so equals no value.
      const bool fits =
          uint64_t(written) <= low_bytes(type.size) || written == sign_extended(written, type.size);
      equals.value = fits ? type.read(written) : written;
      equals.value_text = std::to_string(written);
      return equals;
    }
    const Token word = scanner_.next();
    equals.value_text = word.text;
    const bool is_zero = word.is("null") || word.is("false");
    equals.value = is_zero ? 0 : word.is("true") ? 1 : address_of(names_.variable_named(word));
    return equals;
  }

  bool at_register() const { return scanner_.peek_second().is(":"); }

  // One observable, or each element of a whole array.
  std::vector<int> location() {
    if (at_register()) return {add(names_.take_register(scanner_))};
    scanner_.accept("*");
    const bool bracketed = scanner_.accept("[");
    const Token name = scanner_.expect_word("a variable or a register, such as x or 0:EAX");
    if (bracketed) scanner_.expect("]");
    const int index = names_.variable_named(name);
    const Variable& variable = names_.variable(index);
    Observable observable{.name = variable.name, .variable = index, .type = variable.type};
    if (scanner_.accept("[")) {
      const int64_t element = scanner_.expect_number();
      scanner_.expect("]");
      if (element < 0 || element >= variable.length) {
        throw scanner_.error(name.position,
                             fmt::format("{} has no element {}", name.quoted(), element));
      }
      observable.element = int(element);
      observable.name += fmt::format("[{}]", element);
    } else if (variable.length == 0) {
      observable.name = "[" + variable.name + "]";
    } else {
      observable.in_whole_array = true;
      std::vector<int> elements;
      for (; observable.element < variable.length; ++observable.element) {
        elements.push_back(add(observable));
      }
      return elements;
    }
    return {add(observable)};
  }

  int add(Observable observable) {
    auto& known = question_.observables;
    const auto same = std::ranges::find_if(known, [&](const Observable& other) {
      return other.element == observable.element && other.name == observable.name;
    });
    if (same != known.end()) {
      same->shown |= !in_filter_;
      return int(same - known.begin());
    }
    observable.shown = !in_filter_;
    known.push_back(std::move(observable));
    return int(known.size()) - 1;
  }

  // Into herd7's order: registers by thread, and then memory by name.
  void sort_observables() {
    const std::vector<Observable> unsorted = question_.observables;
    std::vector<int> order(unsorted.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](int index) {
      const Observable& o = unsorted[index];
      const std::string_view name = o.thread < 0 ? names_.variable(o.variable).name : o.name;
      return std::tuple(!o.shown, unsigned(o.thread), name, o.in_whole_array, o.element);
    });
    std::vector<int> new_index(order.size());
    for (size_t i = 0; i < order.size(); ++i) {
      question_.observables[i] = unsorted[order[i]];
      new_index[order[i]] = int(i);
    }
    renumber(question_.condition, new_index);
    renumber(question_.filter, new_index);
  }

  static void renumber(Proposition& proposition, const std::vector<int>& new_index) {
    const bool is_same = proposition.kind == PropositionKind::Same;
    if (is_same) proposition.value = new_index[proposition.value];
    if (is_same || proposition.kind == PropositionKind::Equals) {
      proposition.observable = new_index[proposition.observable];
    }
    for (Proposition& part : proposition.parts) renumber(part, new_index);
  }

  Scanner& scanner_;
  Names& names_;
  Question question_;
  bool in_filter_ = false;
};

}  // namespace

bool starts_question(const Scanner& scanner) {
  const Token& token = scanner.peek();
  if (token.is("not")) return scanner.peek_second().is("exists");
  if (token.is("final")) return !scanner.peek_second().is(":");
  return token.is_end() || token.is("exists") || token.is("forall") || token.is("~") ||
         token.is("(") || token.is("locations") || token.is("filter");
}

Question parse_question(Scanner& scanner, Names& names) {
  return QuestionParser(scanner, names).parse();
}

}  // namespace contend::sim::litmus
