// Decides which findings of two recordings are the same, without using any address.
#pragma once

#include <vector>

#include "analysis/diff/finding.hpp"

namespace contend {

// Heaviest first. One side may be empty.
struct Match {
  std::vector<const Finding*> before;
  std::vector<const Finding*> after;
};

// By name first. What is left is paired one to one, heaviest first, where enough else agrees that
// something was renamed or rebuilt. Every finding is in exactly one match.
std::vector<Match> match_findings(const std::vector<Finding>& before,
                                  const std::vector<Finding>& after);

template <typename Set>
bool overlap(const Set& one, const Set& other) {
  return std::ranges::any_of(one, [&](const auto& item) { return other.contains(item); });
}

// A program that only one run has may be the other's under a new name, as `before` and `after` are.
inline bool same_program(const Finding& one, const Finding& other) {
  return one.programs == other.programs || overlap(one.programs, other.programs);
}

}  // namespace contend
