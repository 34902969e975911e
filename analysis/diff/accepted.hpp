// The file of findings that a project has decided to live with. docs/diff.md gives its format.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "analysis/diff/finding.hpp"

namespace contend {

class AcceptedFindings {
 public:
  AcceptedFindings() = default;
  // `source` names the text in errors.
  AcceptedFindings(std::string_view text, const std::string& source);

  // One entry must have all the finding's names, so a new neighbour is not accepted with the old.
  bool covers(const Finding& finding) const;
  // The line of the file that would accept it.
  static std::string entry_for(const Finding& finding);

 private:
  struct Entry {
    FindingKind kind;
    std::vector<std::string> names;
  };

  std::vector<Entry> entries_;
};

}  // namespace contend
