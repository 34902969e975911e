// An implicit hitting-set search. Each choice that fails is grown until one more remedy would make
// it work; any answer must then contain one of the remedies left out.
#include "sim/litmus/fewest.hpp"

#include <algorithm>

namespace contend::sim::litmus {
namespace {

using Alternatives = std::vector<size_t>;

bool hit_all(const std::vector<Alternatives>& needs, size_t budget, Choice& choice) {
  const auto unmet = std::ranges::find_if(needs, [&](const Alternatives& need) {
    return std::ranges::none_of(need, [&](size_t remedy) { return bool(choice[remedy]); });
  });
  if (unmet == needs.end()) return true;
  if (budget == 0) return false;
  for (const size_t remedy : *unmet) {
    choice[remedy] = true;
    if (hit_all(needs, budget - 1, choice)) return true;
    choice[remedy] = false;
  }
  return false;
}

}  // namespace

std::optional<Choice> fewest_that_suffice(size_t remedies,
                                          const std::function<bool(const Choice&)>& suffices) {
  if (!suffices(Choice(remedies, true))) return std::nullopt;
  std::vector<Alternatives> needs;
  for (size_t budget = 0;;) {
    Choice choice(remedies);
    while (!hit_all(needs, budget, choice)) ++budget;
    if (suffices(choice)) return choice;
    Alternatives& need = needs.emplace_back();
    for (size_t remedy = 0; remedy < remedies; ++remedy) {
      if (choice[remedy]) continue;
      choice[remedy] = true;
      if (!suffices(choice)) continue;
      choice[remedy] = false;
      need.push_back(remedy);
    }
  }
}

}  // namespace contend::sim::litmus
