// What this machine can measure for this user, found by trying each thing.
#pragma once

#include <string>
#include <vector>

#include "collectors/counters/cpu_identity.hpp"
#include "collectors/system/privileges.hpp"

namespace contend {

struct Ability {
  std::string name;
  std::string gives;  // what it is for
  bool available = false;
  std::string detail;  // why not, or a limit
  std::string remedy;
};

struct Examination {
  CpuIdentity cpu;
  int online_cpus = 0;
  int usable_cpus = 0;
  std::string kernel;
  Privileges privileges;
  std::vector<Ability> abilities;
};

Examination examine_machine();

}  // namespace contend
