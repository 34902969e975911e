#include "cli/self_test.hpp"

#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <csignal>

#include "analysis/detect/findings.hpp"
#include "analysis/detect/self_test_verdict.hpp"
#include "cli/command.hpp"
#include "cli/output.hpp"
#include "cli/recorder.hpp"
#include "cli/render/json.hpp"
#include "cli/render/terminal.hpp"
#include "collectors/precise/source_choice.hpp"
#include "kernels/catalogue.hpp"
#include "kernels/native/team.hpp"
#include "kernels/workload.hpp"

namespace contend::cli {
namespace {

// A child process that runs one variant, and nothing else, until this is destroyed.
class RunningKernel {
 public:
  explicit RunningKernel(const std::string& name) {
    const pid_t parent = getpid();
    pid_ = fork();
    if (pid_ < 0) throw Error::system("cannot start " + name);
    if (pid_ != 0) return;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() == parent) run_for_ever(name);
    _exit(kFailed);
  }
  RunningKernel(const RunningKernel&) = delete;
  RunningKernel& operator=(const RunningKernel&) = delete;
  ~RunningKernel() {
    kill(pid_, SIGKILL);
    waitpid(pid_, nullptr, 0);
  }

  pid_t pid() const { return pid_; }

 private:
  static void run_for_ever(const std::string& name) {
    try {
      const kernels::Point point = kernels::find_points(name).at(0);
      kernels::Setup setup(point.settings, UINT64_MAX, 1);
      const auto workload = point.variant->make(setup);
      kernels::Team::run(kernels::usable_cpus(), point.threads(),
                         [&](kernels::Team& /*team*/, int thread) { workload->run_timed(thread); });
    } catch (const Error& error) {
      print_error(error);
    }
  }

  pid_t pid_;
};

Report profile_variant(const std::string& variant, const SampleSource& source) {
  constexpr double kSeconds = 0.6;
  const RunningKernel kernel("false-sharing/" + variant);
  Target target({.pid = kernel.pid(), .duration_s = kSeconds});
  const Recording recording = record_target(target, source, {.watchpoints = false, .locks = false});
  if (target.interrupted())
    throw Error("cannot finish the self-test", "it was interrupted", "Run it again.");
  return make_report(recording, {});
}

SelfTestVerdict test_source(std::string_view name) {
  const SourceOffer offer = try_source(name);
  if (!offer.source) return {SelfTestOutcome::Unavailable, offer.reason};
  if (kernels::usable_cpus().size() < 2)
    return {SelfTestOutcome::Inconclusive, "it needs two CPUs"};
  const Report packed = profile_variant("packed", *offer.source);
  return judge_self_test(packed, profile_variant("padded", *offer.source));
}

}  // namespace

int run_self_test(bool json) {
  std::vector<SelfTestOutcome> outcomes;
  Json results = Json::array();
  for (const std::string_view name : kSourceNames) {
    const auto [outcome, detail] = test_source(name);
    outcomes.push_back(outcome);
    results.push_back({{"source", name}, {"result", to_string(outcome)}, {"detail", detail}});
    if (!json) print_result(wrap(detail, fmt::format("{:7}{:14}", name, to_string(outcome))));
  }
  if (json) print_json({{"self_test", results}});
  const auto any = [&](SelfTestOutcome outcome) {
    return std::ranges::count(outcomes, outcome) > 0;
  };
  if (any(SelfTestOutcome::Failed)) return kGateFailed;
  return any(SelfTestOutcome::Inconclusive) || !any(SelfTestOutcome::Passed) ? kGateInconclusive
                                                                             : kDone;
}

}  // namespace contend::cli
