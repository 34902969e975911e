#include "analysis/gain/fitting.hpp"

#include <algorithm>
#include <cmath>

namespace contend {
namespace {

constexpr int kFittingPasses = 8;
// How far a core can work past a stalled instruction depends on the work. A chain of short
// operations fills its scheduler long before one of cache misses does.
constexpr double kLongWindow = 2;
constexpr double kShortWindow = 0.3;
// Hidden work still has to retire, which samples do see. This much can hide behind each visible
// nanosecond: more when the work is a long chain, less when it keeps the core busy.
constexpr double kMuchHidden = 0.85;
constexpr double kLittleHidden = 0.25;
constexpr double kInstructionsPerStep = 4;
constexpr double kInstructionsPerCall = 16;
// The calibration's two CPUs may be nearer each other than the program's were, or farther apart.
constexpr double kFarthest = 8;

class Fit {
 public:
  Fit(const LineUse& use, const GainSimulator& simulator, Outlook outlook)
      : use_(use), simulator_(simulator), cautious_(outlook == Outlook::Cautious) {
    result_.scenario = scenario_of(use);
    result_.scenario.window = cautious_ ? kLongWindow : kShortWindow;
  }

  FittedScenario run() {
    Scenario& scenario = result_.scenario;
    for (size_t index = 0; index < use_.simulated; ++index)
      scenario.threads[index].work_ns = first_guess_ns(use_.threads[index]);
    for (int pass = 0; pass < kFittingPasses; ++pass) {
      result_.as_it_is = simulator_.play(scenario);
      // Smaller steps each time, because the simulator's answers are not smooth.
      const double step = 2.0 / (2 + pass);
      adjust_distance(step);
      for (size_t index = 0; index < use_.simulated; ++index) adjust_work(index, step);
    }
    result_.as_it_is = simulator_.play(scenario);
    result_.as_fixed = simulator_.play(fixed(scenario, use_));
    for (size_t index = 0; index < use_.simulated; ++index)
      result_.speed_ups.push_back(speed_up(index));
    return std::move(result_);
  }

 private:
  // In a loop that is all accesses, the few samples elsewhere are skid and not sampling error.
  double share_of(const ThreadUse& user) const {
    const Portion& portion = user.on_line;
    if (portion.share() > 0.95) return portion.share();
    return cautious_ ? portion.low(1) : portion.high(1);
  }
  static bool is_silent(const ThreadUse& user) { return user.on_line.part < 2; }

  // What the decoded loop takes at the very least.
  double least_work_ns(const ThreadUse& user) const {
    // An access in no loop of its own is reached by a call.
    const uint32_t calls = user.pace.instructions == 0 ? 1 : user.pace.calls;
    const double instructions = user.pace.instructions + calls * kInstructionsPerCall;
    return std::max(instructions / kInstructionsPerStep * simulator_.calibration.step_ns,
                    user.updates ? simulator_.calibration.update_ns : 0);
  }

  // `visible_ns` is the time of a round that samples find away from the line.
  double plausible_work_ns(const ThreadUse& user, double work_ns, double visible_ns) const {
    const double least_ns = std::max(least_work_ns(user), visible_ns);
    const bool overlaps = std::ranges::none_of(user.steps, &ScenarioStep::awaited);
    double most_ns = visible_ns * (!overlaps ? 1 : 1 + (cautious_ ? kMuchHidden : kLittleHidden));
    if (user.pace.straight)
      most_ns = std::min(most_ns, user.pace.instructions * simulator_.calibration.step_ns);
    // Few loops keep every port busy.
    if (cautious_) most_ns = std::max(most_ns, 1.5 * least_work_ns(user));
    return std::clamp(work_ns, least_ns, std::max(least_ns, most_ns));
  }

  double first_guess_ns(const ThreadUse& user) const {
    if (is_silent(user)) {
      // It takes the line just often enough to cost the busiest thread its share.
      return 2 * simulator_.transfer_ns() / std::max(use_.threads[0].on_line.share(), 0.001);
    }
    const double share = share_of(user);
    const double round_ns =
        user.pace.round_ns > 0 ? user.pace.round_ns : simulator_.transfer_ns() / share;
    return plausible_work_ns(user, 0, (1 - share) * round_ns);
  }

  void adjust_distance(double step) {
    double measured_ns = 0;
    double simulated_ns = 0;
    for (size_t index = 0; index < use_.simulated; ++index) {
      const ThreadUse& user = use_.threads[index];
      if (user.pace.round_ns == 0) continue;
      measured_ns += share_of(user) * user.pace.round_ns;
      simulated_ns += result_.as_it_is[index].line_ns;
    }
    if (measured_ns == 0) return;
    double& distance = result_.scenario.distance;
    distance =
        std::clamp(distance * std::pow(measured_ns / simulated_ns, step), 1 / kFarthest, kFarthest);
  }

  void adjust_work(size_t index, double step) {
    const ThreadUse& user = use_.threads[index];
    if (is_silent(user)) return;
    const ScenarioRound& round = result_.as_it_is[index];
    const double share = share_of(user);
    const double visible_ns =
        (1 - share) * (user.pace.round_ns > 0 ? user.pace.round_ns : round.line_ns / share);
    double& work_ns = result_.scenario.threads[index].work_ns;
    const double wanted_ns =
        plausible_work_ns(user, work_ns + visible_ns - (round.ns - round.line_ns), visible_ns);
    work_ns += user.pace.round_ns > 0 ? wanted_ns - work_ns : step * (wanted_ns - work_ns);
  }

  // Where a time was measured, it is used and not the simulator's.
  double speed_up(size_t index) const {
    const ThreadUse& user = use_.threads[index];
    if (is_silent(user)) return 1;
    const double share = share_of(user);
    const double after_ns = result_.as_fixed[index].ns;
    if (user.pace.round_ns == 0) {
      // The fit is never exact, and the measured share bounds what can be saved.
      return 1 / std::clamp(after_ns / result_.as_it_is[index].ns, 1 - share, 1.0);
    }
    // A thread alone has no sharing to pay for, which is what a complete fix gives it.
    const bool complete = use_.shards || use_.truly_shared.empty();
    if (user.pace.solo_round_ns == 0 || !complete)
      return std::max(1.0, user.pace.round_ns / after_ns);
    // It is also rid of any other line, so this one gets little more than its own share.
    const double visible_ns = (1 - 1.1 * user.on_line.high()) * user.pace.round_ns;
    return std::max(1.0, user.pace.round_ns / std::max(user.pace.solo_round_ns, visible_ns));
  }

  const LineUse& use_;
  const GainSimulator& simulator_;
  bool cautious_;
  FittedScenario result_;
};

}  // namespace

FittedScenario fit_scenario(const LineUse& use, const GainSimulator& simulator, Outlook outlook) {
  return Fit(use, simulator, outlook).run();
}

}  // namespace contend
