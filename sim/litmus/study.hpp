// Everything that the simulator has to say about one litmus test, in either notation.
#pragma once

#include <string_view>

#include "sim/litmus/fix.hpp"
#include "sim/litmus/java/view.hpp"

namespace contend::sim::litmus {

struct Request {
  Options options;
  bool explain = false;
  bool fix = false;
};

struct Fix {
  bool possible = false;
  std::vector<FenceSite> fences;       // for an x86 test
  std::vector<std::string> volatiles;  // for a Java test
};

struct Study {
  Request request;
  Program program;  // of a Java test: as written, with x86's barriers
  Exploration exploration;
  std::optional<JavaView> java;
  std::optional<Explanation> explanation;  // also empty when the outcome cannot be reached
  std::optional<Fix> fix;

  // Those that need no help from a compiler.
  std::vector<Outcome> outcomes_as_written() const;
};

// `file` names the text in messages. Throws an Error for a bad test or one past a limit.
Study study(std::string_view text, const std::string& file, const Request& request);

}  // namespace contend::sim::litmus
