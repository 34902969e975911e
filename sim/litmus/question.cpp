#include "sim/litmus/question.hpp"

#include <algorithm>

namespace contend::sim::litmus {
namespace {

// `binding` is how tightly the surrounding operator binds: 0 for none, up to 3 for `/\`.
std::string proposition_text(const Proposition& proposition, const Question& question,
                             int binding) {
  const auto joined = [&](const char* separator, int own, int of_parts) {
    std::string text;
    for (const Proposition& part : proposition.parts) {
      text += (text.empty() ? "" : separator) + proposition_text(part, question, of_parts);
    }
    return own < binding ? "(" + text + ")" : text;
  };
  const auto name = [&](int64_t index) {
    const Observable& observable = question.observables[index];
    if (!observable.in_whole_array) return observable.name;
    return observable.name + "[" + std::to_string(observable.element) + "]";
  };
  using enum Proposition::Kind;
  switch (proposition.kind) {
    case Equals: return name(proposition.observable) + "=" + proposition.value_text;
    case Same: return name(proposition.observable) + "=" + name(proposition.value);
    case Not: return "not (" + proposition_text(proposition.parts[0], question, 0) + ")";
    case And: return proposition.parts.empty() ? "true" : joined(" /\\ ", 3, 3);
    case Or: return proposition.parts.empty() ? "false" : joined(" \\/ ", 2, 2);
    case Implies: break;
  }
  return joined(" => ", 1, 4);
}

}  // namespace

bool Proposition::holds(std::span<const int64_t> values) const {
  const auto part_holds = [&](const Proposition& part) { return part.holds(values); };
  switch (kind) {
    case Kind::Equals: return values[observable] == value;
    case Kind::Same: return values[observable] == values[value];
    case Kind::Not: return !parts[0].holds(values);
    case Kind::And: return std::ranges::all_of(parts, part_holds);
    case Kind::Or: return std::ranges::any_of(parts, part_holds);
    case Kind::Implies: break;
  }
  return !parts[0].holds(values) || parts[1].holds(values);
}

bool Question::admit(Outcome& values) const {
  if (!filter.holds(values)) return false;
  while (!values.empty() && !observables[values.size() - 1].shown) values.pop_back();
  return true;
}

std::string Question::condition_text() const {
  const char* word = quantifier == Quantifier::Forall   ? "forall ("
                     : quantifier == Quantifier::Exists ? "exists ("
                                                        : "~exists (";
  return word + proposition_text(condition, *this, 0) + ")";
}

Answer::Answer(const Question& question, std::span<const Outcome> outcomes, bool complete)
    : is_complete(complete) {
  for (const Outcome& outcome : outcomes)
    ++(question.condition.holds(outcome) ? satisfying : others);
  const bool has_asked = (question.quantifier == Quantifier::Forall ? others : satisfying) > 0;
  if (has_asked || complete) ok = has_asked == (question.quantifier == Quantifier::Exists);
}

const char* Answer::observation() const {
  if (satisfying > 0 && others > 0) return "Sometimes";
  return !is_complete ? "Unknown" : satisfying == 0 ? "Never" : "Always";
}

}  // namespace contend::sim::litmus
