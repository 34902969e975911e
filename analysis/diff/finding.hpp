// A line, fence or lock of a report, reduced to what stays the same from one build to the next.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "model/portion.hpp"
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
  Portion portion;
  double false_part = 0;

  // Fields without their indices, or functions where data has no name. For a fence it is the
  // instruction and its function. Those seen too seldom to be there in every run are left out.
  std::map<std::string, Whereabouts> names;
  std::set<std::string> all_names;  // with those left out
  std::set<std::string> types;      // empty without debug information
  std::set<std::string> functions;
  // For code without symbols: the module, and the offsets in the line that it touches.
  std::set<std::pair<std::string, uint32_t>> anonymous_places;
  Processes processes;
  std::set<std::string> programs;  // in a diff: those of its programs that both runs have
};

// Lines, locks, and the fences whose cost is not that of a line.
std::vector<Finding> findings_of(const Report& report);

// Why the run could have missed a finding of this kind. Empty when it could not.
std::string blind_to(FindingKind kind, const Report& report);

}  // namespace contend
