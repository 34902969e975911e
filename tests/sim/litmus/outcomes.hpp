// Short ways for tests to ask the explorer.
#pragma once

#include <gmock/gmock.h>

#include "sim/litmus/builtin.hpp"
#include "sim/litmus/study.hpp"

namespace contend::sim::litmus {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

inline std::vector<std::string> states_of(const std::string& text, const Options& options = {}) {
  const Study result = study(text, "t.litmus", {options});
  std::vector<std::string> states;
  states.reserve(result.exploration.outcomes.size());
  for (const Outcome& outcome : result.exploration.outcomes) {
    states.push_back(result.program.format_outcome(outcome));
  }
  return states;
}

inline std::string error_of(const std::string& text, const Options& options = {}) {
  try {
    study(text, "t.litmus", {options});
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

inline Study study_builtin(const std::string& name, const Request& request = {}) {
  return study(find_builtin_test(name)->text, name, request);
}

inline std::string observation_of(const Study& result) { return result.answer().observation(); }

}  // namespace contend::sim::litmus
