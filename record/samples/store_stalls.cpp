#include "record/samples/store_stalls.hpp"

#include <utility>

namespace contend {
namespace {

// The cost is an upper bound, so only one that could matter is charged.
constexpr double kLeastStallCost = 0.05;
// A busy word is watched again before then.
constexpr int kEpochsOfARate = 3;

}  // namespace

void StoreStalls::note_hit(const ObservedAccess& hit) {
  if (hit.kind == AccessKind::Write && hit.greatest_cost >= kLeastStallCost)
    rates_[key_of(hit)] = {hit.greatest_cost};
}

void StoreStalls::end_epoch() {
  for (ObservedAccess& store : std::exchange(waiting_, {})) {
    const auto found = rates_.find(key_of(store));
    if (found == rates_.end()) continue;
    Rate& rate = found->second;
    rate.owed += rate.greatest_cost;
    if (rate.owed >= 1) {
      rate.owed -= 1;
      store.sighting = Sighting::Blamed;
      store.buffered = true;
    }
    target_.epoch.push_back(store);
  }
  for (auto& [key, rate] : rates_) ++rate.age_in_epochs;
  std::erase_if(rates_,
                [](const auto& entry) { return entry.second.age_in_epochs > kEpochsOfARate; });
}

}  // namespace contend
