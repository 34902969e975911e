// A test in the Java-like notation: each thread is a list of actions, as in JLS 17.4.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "sim/litmus/program.hpp"

namespace contend::sim::litmus {

enum class Barrier : uint8_t { LoadLoad, LoadStore, StoreStore, StoreLoad };
inline constexpr std::array kBarrierNames = {"LoadLoad", "LoadStore", "StoreStore", "StoreLoad"};

// A static field, or a field of every object of one class.
struct Field {
  std::string name;  // "ready" or "Box.value"
  bool is_volatile = false;
};

struct Action {
  enum class Kind : uint8_t {
    Compute,  // on locals alone
    Read,
    Write,
    Lock,
    Unlock,
    Signal,  // starting a thread, or ending one that is joined
    Wait,    // joining a thread, or waiting to be started
    Barrier,
    Jump,
    Label,
  };

  Kind kind = Kind::Compute;
  std::string text;
  Position position;
  std::vector<Instruction> code;  // a jump's target is a label's number
  int field = -1;
  int label = 0;
  Barrier barrier = Barrier::LoadLoad;

  bool is_access() const { return kind == Kind::Read || kind == Kind::Write; }
};

struct JavaTest {
  Program frame;  // everything but the threads' code
  std::vector<Field> fields;
  std::vector<std::vector<Action>> threads;

  bool is_plain(const Action& action) const {
    return action.is_access() && !fields[action.field].is_volatile;
  }
};

}  // namespace contend::sim::litmus
