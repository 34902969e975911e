// `contend sim kernel`: runs workloads on the simulator alone.
#include <fmt/format.h>

#include <algorithm>

#include "cli/options/kernel_arguments.hpp"
#include "cli/options/machine_argument.hpp"
#include "kernels/experiment/prediction.hpp"

namespace contend::cli {
namespace {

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
    sim::MachineModel model = load_machine(machine_, threads);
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
  KernelArguments kernels_;
  std::string machine_ = "generic";
  std::optional<int> cores_;
  uint64_t seed_ = 1;
};

const Registered<SimKernelCommand> kSimKernel(
    "sim kernel", Topic::Learning, "Predict workloads on any machine, without running them");

}  // namespace
}  // namespace contend::cli
