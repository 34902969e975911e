// The smallest set of remedies that is enough, where adding a remedy never does harm.
#pragma once

#include <functional>
#include <optional>
#include <vector>

namespace contend::sim::litmus {

using Choice = std::vector<bool>;  // whether each remedy is applied

// Empty if even all of them are not enough.
std::optional<Choice> fewest_that_suffice(size_t remedies,
                                          const std::function<bool(const Choice&)>& suffices);

}  // namespace contend::sim::litmus
