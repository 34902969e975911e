#include "analysis/diff/accepted.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/error.hpp"
#include "base/text.hpp"

namespace contend {
namespace {

// A name may hold '#', as in "{lambda()#1}", but never after a blank.
std::string_view without_comment(std::string_view line) {
  if (line.starts_with('#')) return {};
  return trim(line.substr(0, std::min(line.find(" #"), line.find("\t#"))));
}

bool name_matches(std::string_view pattern, std::string_view name) {
  return pattern.ends_with('*') ? name.starts_with(pattern.substr(0, pattern.size() - 1))
                                : name == pattern;
}

// A line near the border between two verdicts is mixed in some runs and not in others.
bool kinds_agree(FindingKind listed, const Finding& finding) {
  if (listed == FindingKind::Mixed) return is_sharing(finding.kind);
  if (finding.kind != FindingKind::Mixed) return listed == finding.kind;
  return listed == FindingKind::FalseSharing;
}

}  // namespace

AcceptedFindings::AcceptedFindings(std::string_view text, const std::string& source) {
  const auto refusal = [&](const std::string& cause) {
    return Error(
        "cannot read " + source, cause,
        "Save it as UTF-8 text, with lines such as `false-sharing Stats::hits; "
        "Stats::misses`. The kinds are false-sharing, true-sharing, mixed, fence and lock.");
  };
  if (text.find('\0') != std::string_view::npos) throw refusal("it is UTF-16, or not text");
  for (int number = 1; !text.empty(); ++number) {
    const std::string_view whole = text.substr(0, text.find_first_of("\r\n"));
    text.remove_prefix(whole.size());
    text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<size_t>(text.size(), 1));
    const std::string_view line = without_comment(trim(whole));
    if (line.empty()) continue;
    const std::string_view word = line.substr(0, line.find_first_of(" \t"));
    const auto kind = parse_finding_kind(word);
    if (!kind)
      throw refusal(fmt::format("line {} starts with '{:.40}', which is no kind", number, word));
    // A name may hold ';' inside brackets, as in Rust's "[u8; 4]".
    entries_.push_back({*kind, split_outside(line.substr(word.size()), ';', "[]")});
    if (entries_.back().names.empty()) throw refusal(fmt::format("line {} has no name", number));
  }
}

bool AcceptedFindings::covers(const Finding& finding) const {
  return std::ranges::any_of(entries_, [&](const Entry& entry) {
    const auto listed = [&](const auto& named) {
      return std::ranges::any_of(entry.names, [&](const std::string& pattern) {
        return name_matches(pattern, named.first);
      });
    };
    return kinds_agree(entry.kind, finding) && std::ranges::all_of(finding.names, listed);
  });
}

std::string AcceptedFindings::entry_for(const Finding& finding) {
  return fmt::format("{} {}", to_string(finding.kind), fmt::join(finding.all_names, "; "));
}

}  // namespace contend
