// Compares the findings of two recordings.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/diff/finding.hpp"

namespace contend {

// In the order in which they are shown.
enum class ChangeKind { New, Worse, Moved, Fixed, Better, Uncertain, Unchanged };
constexpr int kChangeKinds = int(ChangeKind::Unchanged) + 1;

const char* to_string(ChangeKind kind);

// What one recording has of a change.
struct ChangeSide {
  std::optional<Finding> finding;  // the heaviest, with the names and samples of its kin added
  Portion portion;                 // with a part of 0 when there is no finding
};

struct Change {
  ChangeKind kind = ChangeKind::Unchanged;
  ChangeSide before;
  ChangeSide after;
  std::string detail;         // what moved, or why it is uncertain
  bool might_be_new = false;  // it is uncertain, though surely a finding now

  const Finding& latest() const { return after.finding ? *after.finding : before.finding.value(); }
};

struct Diff {
  Report before;
  Report after;
  double min_share = 0;
  std::vector<Change> changes;  // by kind, then largest first
  std::vector<std::string> warnings;

  bool conclusive() const { return before.quality.conclusive && after.quality.conclusive; }
  size_t count(ChangeKind kind) const;
};

// Both reports must have been made with no lower limit, so that a finding that is just under
// `min_share` in one run is not taken for absent.
Diff make_diff(Report before, Report after, double min_share);

}  // namespace contend
