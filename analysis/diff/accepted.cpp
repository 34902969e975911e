#include "analysis/diff/accepted.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/error.hpp"
#include "base/text.hpp"

namespace contend {
namespace {

// A line near the border between two verdicts is mixed in some runs and not in others.
bool kinds_agree(FindingKind listed, const Finding& finding, FindingKind part) {
  if (listed == FindingKind::Mixed) return is_sharing(finding.kind);
  if (finding.kind != FindingKind::Mixed) return listed == finding.kind;
  return listed == FindingKind::FalseSharing || listed == part;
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
    const std::string_view line = trim(whole);
    if (line.empty() || line.starts_with('#')) continue;
    const std::string_view word = line.substr(0, line.find_first_of(" \t"));
    const auto kind = parse_finding_kind(word);
    if (!kind)
      throw refusal(fmt::format("line {} starts with '{:.40}', which is no kind", number, word));
    entries_.push_back({*kind, parse_name_patterns(line.substr(word.size()))});
    if (entries_.back().names.empty()) throw refusal(fmt::format("line {} has no name", number));
  }
}

bool AcceptedFindings::covers(const Finding& finding, FindingKind part) const {
  return std::ranges::any_of(entries_, [&](const Entry& entry) {
    const auto has = [&](const std::string& name) {
      return std::ranges::any_of(entry.names,
                                 [&](const NamePattern& pattern) { return pattern.matches(name); });
    };
    const auto listed = [&](const auto& named) {
      return has(named.first) || std::ranges::any_of(named.second.aliases, has);
    };
    return kinds_agree(entry.kind, finding, part) && std::ranges::all_of(finding.names, listed);
  });
}

std::string AcceptedFindings::entry_for(const Finding& finding) {
  std::vector<std::string> names;
  std::ranges::transform(finding.all_names, std::back_inserter(names), pattern_for);
  return fmt::format("{} {}", to_string(finding.kind), fmt::join(names, "; "));
}

}  // namespace contend
