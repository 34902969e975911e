#include "sim/profiles.hpp"

#include "base/embedded.hpp"
#include "sim/machine_file.hpp"

namespace contend::sim {

CONTEND_EMBEDDED(epyc_milan_2s)
CONTEND_EMBEDDED(ryzen_5950x)
CONTEND_EMBEDDED(xeon_icelake_2s)

std::map<std::string, MachineModel> machine_profiles() {
  std::map<std::string, MachineModel> profiles;
  const auto add = [&](const char* name, std::string_view text) {
    profiles[name] = parse_machine(text, name);
  };
  add("epyc-milan-2s", epyc_milan_2s());
  add("ryzen-5950x", ryzen_5950x());
  add("xeon-icelake-2s", xeon_icelake_2s());
  return profiles;
}

}  // namespace contend::sim
