// The file of findings that a project has decided to live with. docs/diff.md gives its format.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "analysis/diff/finding.hpp"
#include "analysis/diff/name_patterns.hpp"

namespace contend {

class AcceptedFindings {
 public:
  AcceptedFindings() = default;
  // `source` names the text in errors.
  AcceptedFindings(std::string_view text, const std::string& source);

  // One entry must have all the finding's names, so a new neighbour is not accepted with the old.
  // `part` is the kind that a gate asks about, which for a mixed line is one of its two.
  bool covers(const Finding& finding, FindingKind part) const;
  // The line of the file that would accept it, also once printable() has been over it.
  static std::string entry_for(const Finding& finding);

 private:
  struct Entry {
    FindingKind kind;
    std::vector<NamePattern> names;
  };

  std::vector<Entry> entries_;
};

}  // namespace contend
