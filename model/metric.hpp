// One quantity as measured and as predicted, with where each came from.
#pragma once

#include <optional>
#include <string>
#include <utility>

namespace contend {

enum class Agreement { Agrees, Disagrees, NotComparable };

constexpr const char* to_string(Agreement agreement) {
  switch (agreement) {
    case Agreement::Agrees: return "agrees";
    case Agreement::Disagrees: return "disagrees";
    case Agreement::NotComparable: break;
  }
  return "not-comparable";
}

struct Metric {
  std::optional<double> measured;
  std::optional<double> low;
  std::optional<double> high;
  std::string source;  // what measured it, such as "clock"
  std::string reason;  // why it was not measured, or why it cannot be compared
  std::optional<double> predicted;
  Agreement verdict = Agreement::NotComparable;

  static Metric unavailable(std::string why) { return {.reason = std::move(why)}; }
};

}  // namespace contend
