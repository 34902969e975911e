// `contend sim kernel`: runs workloads on the simulator alone.
#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "base/files.hpp"
#include "base/text.hpp"
#include "cli/options/kernel_arguments.hpp"
#include "kernels/calibration/calibration.hpp"
#include "kernels/experiment/prediction.hpp"
#include "kernels/native/team.hpp"
#include "sim/machine_file.hpp"
#include "sim/profiles.hpp"

namespace contend::cli {
namespace {

std::string machine_choices() {
  std::string names = "a file from `calibrate -o`, here, generic";
  for (const auto& [name, model] : sim::machine_profiles()) names += ", " + name;
  return names;
}

class SimKernelCommand : public Command {
 public:
  void declare(Arguments& arguments) override {
    kernels_.declare(arguments);
    arguments.option("--machine", machine_, "The machine to simulate")
        .value_name("MACHINE")
        .show_default();
    arguments.option("--cores", cores_, "Give it this many cores").range(1, sim::kMaxCores);
    arguments.option("--seed", seed_, "Equal seeds give equal results").show_default();
    arguments.footer(wrap("MACHINE is one of: " + machine_choices() + ".") + R"(
Examples:
  contend sim kernel false-sharing --machine here
  contend sim kernel spin-locks --threads 2..64 --machine xeon-icelake-2s)");
  }

  int run() override {
    const kernels::Selection selection = kernels_.select();
    const int threads = std::ranges::max(selection.points, {}, &kernels::Point::threads).threads();
    sim::MachineModel model = load_machine(threads);
    if (cores_) model.resize(*cores_);
    std::vector<Trial> trials;
    for (Progress progress; const kernels::Point& point : selection.points) {
      progress.show("simulating " + point.name() + " " + format_settings(point.chosen));
      trials.push_back(kernels::simulate_point(point, kernels_.operations(), model, seed_));
    }
    KernelReport report{compare_trials(trials), selection.sweep, {model}};
    if (threads > model.cores) {
      report.notes.push_back(fmt::format(
          "Threads beyond the machine's {} cores take turns on them. --cores adds more.",
          model.cores));
    }
    kernels_.print(report);
    return kDone;
  }

 private:
  sim::MachineModel load_machine(int threads) const {
    const std::string name = lower_case(machine_);
    if (name == "here") return kernels::calibrate(kernels::usable_cpus());
    if (name == "generic") {
      sim::MachineModel model;
      model.resize(std::min(threads, sim::kMaxCores));
      return model;
    }
    const auto profiles = sim::machine_profiles();
    if (profiles.contains(name)) return profiles.at(name);
    if (std::error_code error; !std::filesystem::exists(machine_, error) && !error) {
      throw Error("cannot find the machine " + machine_, "there is no such file or profile",
                  "Name one of: " + machine_choices() + ".");
    }
    return sim::parse_machine(read_text_file(machine_), machine_);
  }

  KernelArguments kernels_;
  std::string machine_ = "generic";
  std::optional<int> cores_;
  uint64_t seed_ = 1;
};

const Registered<SimKernelCommand> kSimKernel(
    "sim kernel", Topic::Learning, "Predict workloads on any machine, without running them");

}  // namespace
}  // namespace contend::cli
