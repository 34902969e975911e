#include "cli/options/machine_argument.hpp"

#include <filesystem>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "kernels/calibration/calibration.hpp"
#include "kernels/native/team.hpp"
#include "sim/machine_file.hpp"
#include "sim/profiles.hpp"

namespace contend::cli {

std::string machine_choices() {
  std::string names = "a file from `calibrate -o`, here, generic";
  for (const auto& [name, model] : sim::machine_profiles()) names += ", " + name;
  return names;
}

sim::MachineModel load_machine(const std::string& machine, int threads) {
  const std::string name = lower_case(machine);
  if (name == "here") return kernels::calibrate(kernels::usable_cpus());
  if (name == "generic") {
    sim::MachineModel model;
    model.resize(std::min(threads, sim::kMaxCores));
    return model;
  }
  const auto profiles = sim::machine_profiles();
  if (profiles.contains(name)) return profiles.at(name);
  if (std::error_code error; !std::filesystem::exists(machine, error) && !error) {
    throw Error("cannot find the machine " + machine, "there is no such file or profile",
                "Name one of: " + machine_choices() + ".");
  }
  return sim::parse_machine(read_text_file(machine), machine);
}

}  // namespace contend::cli
