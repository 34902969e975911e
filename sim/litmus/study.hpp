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

struct Study {
  Request request;
  Program program;  // of a Java test: as written, with x86's barriers
  Exploration exploration;
  std::optional<JavaView> java;
  std::optional<Explanation> explanation;  // also empty when the outcome was not found
  std::optional<Fix> fix;

  Answer answer() const {
    return {program.question, exploration.outcomes, !exploration.reached_loop_bound};
  }
  // With a loop bound under which a native run can do all that the search did.
  Options native_options() const;
  // Those that need no help from a compiler.
  std::vector<Outcome> outcomes_as_written() const;
};

// `file` names the text in messages. Throws an Error for a bad test or one past a limit.
Study study(std::string_view text, const std::string& file, const Request& request);

}  // namespace contend::sim::litmus
