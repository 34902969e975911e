// A line, fence or lock of a report, reduced to what stays the same from one build to the next.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "analysis/diff/cost.hpp"
#include "model/report.hpp"

namespace contend {

enum class FindingKind { FalseSharing, TrueSharing, Mixed, Fence, Lock };

const char* to_string(FindingKind kind);
// In any letter case, and also in the plural.
std::optional<FindingKind> parse_finding_kind(std::string_view word);
constexpr bool is_sharing(FindingKind kind) { return kind <= FindingKind::Mixed; }

// Where the program uses one name.
struct Whereabouts {
  std::set<std::string> functions;
  std::set<std::string> sources;
  std::set<uint64_t> offsets;  // in its object, or its array element
  // What else a list of accepted findings may call it: a lock's other waiters, or the name with the
  // index or address that it has in this run.
  std::set<std::string> aliases;

  // The place with the most samples, to show.
  std::string chief_function;
  std::string chief_source;  // "stats.cpp:16", or empty
  double chief_weight = -1;
};

struct Finding {
  FindingKind kind = FindingKind::FalseSharing;
  size_t index = 0;  // in the report's list for its kind
  std::string subject;
  std::string advice;
  Cost cost;
  double false_part = 0;
  double meetings = 0;     // how often two threads were caught on the line together
  double round_ns = 0;     // of the loop around its hottest access; 0 when that was not timed
  bool atomic = false;     // a fence that also changes memory
  bool contended = false;  // a fence whose cost is that of a line

  // Fields without their indices, or functions where data has no name. For a fence it is the
  // instruction and its function. Those seen too seldom to be there in every run are left out.
  std::map<std::string, Whereabouts> names;
  std::set<std::string> all_names;  // with those left out
  std::set<std::string> types;      // empty without debug information
  std::set<std::string> functions;
  // What is left to know it by once something is renamed.
  bool named_by_code = false;  // it has no name but that of a function
  std::set<std::string>
      shapes;  // the kinds and sizes of accesses, the instruction, the lock's kind
  std::set<std::string> callers;  // of those functions, by name and by line of source
  std::set<std::string> files;    // with an empty one for code without line information
  // For code without symbols: the module, and the offsets in the line that it touches.
  std::set<std::pair<std::string, uint32_t>> anonymous_places;
  Processes processes;
  std::set<std::string> programs;  // in a diff: those of its programs that both runs have
  bool in_kernel = false;          // its index is then into the kernel's list
};

inline const LineFinding& line_of(const Finding& sharing, const Report& report) {
  return (sharing.in_kernel ? report.kernel.lines : report.lines)[sharing.index];
}

inline bool has_names_of(const std::set<std::string>& names, const Finding& finding) {
  return std::ranges::all_of(finding.names,
                             [&](const auto& named) { return names.contains(named.first); });
}

// Several findings as one, which has the first one's kind, subject and advice.
Finding sum_of(const std::vector<const Finding*>& findings);

// Its lines, fences and locks.
std::vector<Finding> findings_of(const Report& report);

// What the run has of a finding of this kind that it does not show.
Cost no_cost(FindingKind kind, const Report& report);

// Why the run could have missed a finding of this kind. Empty when it could not.
std::string blind_to(FindingKind kind, const Report& report);

}  // namespace contend
