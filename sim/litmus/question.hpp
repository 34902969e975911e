// What a litmus test asks about its final state: the values to look at, a filter and a condition.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "sim/bits.hpp"

namespace contend::sim::litmus {

struct ValueType {
  int size = 4;
  bool is_signed = true;
  // Without a declaration a value is an `int`, unless it needs more than 32 bits.
  bool declared = false;

  int64_t read(uint64_t bits) const {
    if (!declared) return bits >> 32 == 0 ? sign_extended(bits, 4) : int64_t(bits);
    return is_signed ? sign_extended(bits, size) : int64_t(bits & low_bytes(size));
  }
};

// A register or a piece of memory whose final value matters.
struct Observable {
  std::string name;  // as herd7 prints it: "0:EAX", "[x]" or "t[1]"
  int thread = -1;   // negative for memory
  int reg = 0;
  int variable = 0;
  int element = 0;
  bool in_whole_array = false;
  bool shown = true;  // false when only the filter looks at it
  ValueType type;
};

// Final values, in the order of Question::observables.
using Outcome = std::vector<int64_t>;

struct Proposition {
  enum class Kind { Equals, Same, Not, And, Or, Implies };

  Kind kind = Kind::And;  // with no parts, true
  int observable = 0;
  int64_t value = 0;       // for Same, the other observable
  std::string value_text;  // for Equals
  std::vector<Proposition> parts;

  bool holds(std::span<const int64_t> values) const;
};

enum class Quantifier { Exists, NotExists, Forall };

struct Question {
  std::vector<Observable> observables;  // those that are shown come first
  Quantifier quantifier = Quantifier::Forall;
  Proposition condition;
  Proposition filter;

  // Drops what only the filter needs. False if the filter rejects the values.
  bool admit(Outcome& values) const;
  // The outcome of interest: one that satisfies `exists` or `~exists`, or that breaks `forall`.
  bool asks_for(const Outcome& outcome) const {
    return condition.holds(outcome) != (quantifier == Quantifier::Forall);
  }
  std::string condition_text() const;  // "exists (0:EAX=0 /\ 1:EAX=0)"
};

// How a set of final states answers the question, in herd7's terms. A set that is not complete
// can show that a state exists, but not that none does.
struct Answer {
  uint64_t satisfying = 0;
  uint64_t others = 0;
  bool is_complete;
  std::optional<bool> ok;  // nothing if it is unknown

  Answer(const Question& question, std::span<const Outcome> outcomes, bool complete);
  const char* observation() const;  // Never, Sometimes, Always or Unknown
};

}  // namespace contend::sim::litmus
