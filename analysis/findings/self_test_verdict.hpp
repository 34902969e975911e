// Whether a sample source told a falsely shared pair of counters from a padded pair.
#pragma once

#include <string>

#include "model/report.hpp"

namespace contend {

enum class SelfTestOutcome { Passed, Failed, Inconclusive, Unavailable };

constexpr const char* to_string(SelfTestOutcome outcome) {
  switch (outcome) {
    case SelfTestOutcome::Passed: return "passed";
    case SelfTestOutcome::Failed: return "failed";
    case SelfTestOutcome::Inconclusive: return "inconclusive";
    case SelfTestOutcome::Unavailable: break;
  }
  return "unavailable";
}

struct SelfTestVerdict {
  SelfTestOutcome outcome;
  std::string detail;
};

SelfTestVerdict judge_self_test(const Report& packed, const Report& padded);

}  // namespace contend
