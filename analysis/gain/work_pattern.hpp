// Reads how much work a run did from what it printed.
#pragma once

#include <regex.h>

#include <string>
#include <vector>

namespace contend {

class WorkPattern {
 public:
  // An extended regular expression. Throws a usage error for a bad one.
  explicit WorkPattern(const std::string& pattern);
  WorkPattern(const WorkPattern&) = delete;
  WorkPattern& operator=(const WorkPattern&) = delete;
  ~WorkPattern() { regfree(&compiled_); }

  // For each outermost group, or else for the whole match, the sum of its numbers over all the
  // matches. Throws unless each is above 0.
  std::vector<double> counts_in(const std::string& output) const;

 private:
  std::string pattern_;
  regex_t compiled_{};
};

}  // namespace contend
