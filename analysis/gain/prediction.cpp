#include "analysis/gain/prediction.hpp"

#include <array>
#include <cmath>

#include "analysis/findings/findings.hpp"
#include "analysis/gain/critical_path.hpp"
#include "base/error.hpp"
#include "sim/machine_file.hpp"

namespace contend {
namespace {

// A range whose ends are further apart than this is worth measuring.
constexpr double kWideRange = 1.6;
constexpr double kWorthwhile = 1.05;
// The same program pays this much more or less for its transfers from one run to the next.
constexpr double kRunToRun = 1.6;

bool has_pace(const ThreadUse& user) { return user.pace.round_ns > 0; }

std::string why_no_scenario(const LineFinding& line, const LineUse& use,
                            const Recording& recording) {
  if (recording.method.period_ns == 0) return "These samples count accesses, not time.";
  if (use.simulated < 2) return "Only one of its threads was seen well enough.";
  double polling = 0;
  double updating = 0;
  double unpaced = 0;
  double all = 0;
  for (const ThreadUse& user : use.threads) {
    const auto adds = [](const ScenarioStep& step) { return step.kind == AccessKind::Atomic; };
    all += user.on_line.part;
    if (user.pace.polls) polling += user.on_line.part;
    if (user.updates || std::ranges::any_of(user.steps, adds)) updating += user.on_line.part;
    if (!has_pace(user) && user.on_line.share() > 0.5) unpaced += user.on_line.part;
  }
  if (line.guarded || line.yield_samples > 0)
    return "Part of the time is waiting for the lock, which depends on the design.";
  if (polling > all * 0.8)
    return "The time is spent polling, which a faster line does not shorten.";
  if (line.verdict == Sharing::True && updating < all * 0.8)
    return "The threads need each other's values, so the gain depends on the new design.";
  if (recording.calibration.machine.empty() && unpaced > all / 2)
    return "The recording has no calibration, and no loop counter shows the rate of accesses.";
  return "";
}

// Each simulated thread has its own factor for the time of a round. The others lose or gain
// as much for each sample on the line as those do on average.
std::map<int, ThreadSaving> savings_of(const LineUse& use,
                                       const std::vector<double>& time_factors) {
  double saved = 0;
  double on_line = 0;
  for (size_t index = 0; index < use.simulated; ++index) {
    saved += use.threads[index].on_line.whole * (1 - time_factors[index]);
    on_line += use.threads[index].on_line.part;
  }
  std::map<int, ThreadSaving> savings;
  for (size_t index = 0; index < use.threads.size(); ++index) {
    const ThreadUse& user = use.threads[index];
    const double samples = index < use.simulated
                               ? user.on_line.whole * (1 - time_factors[index])
                               : user.on_line.part * std::min(saved / std::max(on_line, 1.0), 1.0);
    savings[user.tid] = {user.pace.polls ? 0 : samples, has_pace(user)};
  }
  return savings;
}

std::map<int, ThreadSaving> recorded_savings(const LineUse& use, const FittedScenario& fit) {
  std::vector<double> factors = fit.speed_ups;
  for (double& factor : factors) factor = 1 / factor;
  return savings_of(use, factors);
}

// How much longer each recorded thread's rounds take in the wide scenario.
std::vector<double> slowdowns(const std::vector<ScenarioRound>& narrow,
                              const std::vector<ScenarioRound>& wide) {
  std::vector<double> factors;
  for (size_t role = 0; role < narrow.size(); ++role) {
    double rate = 0;
    double copies = 0;
    for (size_t index = role % wide.size(); index < wide.size(); index += narrow.size(), ++copies)
      rate += 1 / wide[index].ns;
    factors.push_back(copies / rate / narrow[role].ns);
  }
  return factors;
}

double scaled_speed_up(const LineUse& use, const FittedScenario& fit,
                       const GainSimulator& simulator, int cores, const Recording& recording) {
  const Scenario wide = widened(fit.scenario, use, cores);
  const std::vector<double> before = slowdowns(fit.as_it_is, simulator.play(wide));
  std::vector<double> after = slowdowns(fit.as_fixed, simulator.play(fixed(wide, use)));
  for (size_t index = 0; index < after.size(); ++index) after[index] /= fit.speed_ups[index];
  return whole_program_speed_up(recording, savings_of(use, after)) /
         whole_program_speed_up(recording, savings_of(use, before));
}

Gain gain_between(double cautious, double hopeful, std::string basis) {
  const double low = std::max(1.0, std::min(cautious, hopeful));
  const double high = std::max({1.0, cautious, hopeful});
  const SpeedUp range{1 + (low - 1) / kRunToRun, 1 + (high - 1) * kRunToRun};
  Gain gain{.range = range, .basis = std::move(basis)};
  if (range.low >= kWorthwhile) gain.worth_fixing = true;
  if (range.high < kWorthwhile) gain.worth_fixing = false;
  return gain;
}

Gain pointing_to_cost(Gain gain) {
  if (gain.range && (gain.range->high > kWideRange * gain.range->low || !gain.worth_fixing))
    gain.basis += " `contend cost` measures it.";
  return gain;
}

GainSimulator simulator_on(sim::MachineModel model, const Calibration& calibration) {
  // A scenario's work stands for all the loop's instructions, so an access costs only its port.
  model.costs.access_ns = calibration.step_ns / 2;
  return {model, calibration};
}

// A scenario is played with all cores equally far apart. These are the machine's first `cores`.
sim::MachineModel with_mean_link(sim::MachineModel model, int cores) {
  if (model.cores < 2) return model;
  model.resize(cores);
  const double pairs = double(cores) * (cores - 1) / 2;
  sim::Link mean = model.link(0, 1);
  mean.transfer_ns = mean.request_ns = 0;
  for (int from = 0; from < cores; ++from) {
    for (int to = 0; to < from; ++to) {
      mean.transfer_ns += model.link(from, to).transfer_ns / pairs;
      mean.request_ns += model.link(from, to).request_ns / pairs;
    }
  }
  model.set_cores(cores, mean);
  return model;
}

std::string basis_of(const LineUse& use) {
  const ThreadUse busiest =
      std::ranges::max(std::span(use.threads).first(use.simulated), {},
                       [](const ThreadUse& user) { return user.on_line.part; });
  if (!has_pace(busiest)) return "Simulated, at a rate of accesses inferred from the samples.";
  if (busiest.pace.solo_round_ns > 0 && (use.shards || use.truly_shared.empty()))
    return "Inferred from the loop's measured pace, in company and alone.";
  return "Simulated, at the loop's measured pace.";
}

void predict_gain(LineFinding& line, const Recording& recording, const GainSimulator& simulator,
                  std::optional<int> cores, const std::optional<sim::MachineModel>& machine) {
  const LineUse use = use_of(line, recording);
  line.gain = {.basis = why_no_scenario(line, use, recording)};
  if (!line.gain.basis.empty()) return;
  const std::array fits = {fit_scenario(use, simulator, Outlook::Cautious),
                           fit_scenario(use, simulator, Outlook::Hopeful)};
  line.gain = pointing_to_cost(gain_between(
      whole_program_speed_up(recording, recorded_savings(use, fits[0])),
      whole_program_speed_up(recording, recorded_savings(use, fits[1])), basis_of(use)));
  const bool all_simulated = std::ranges::none_of(use.threads, has_pace);
  if (all_simulated && line.share > 0.5 && line.gain.worth_fixing != true)
    line.gain = {.basis = "The simulation does not explain the time spent on the line."};
  if (!cores || !line.gain.range) return;
  const auto scaled = [&](FittedScenario fit) {
    if (!machine) return scaled_speed_up(use, fit, simulator, *cores, recording);
    // The fitted time of a transfer is that of the recorded machine.
    fit.scenario.distance = 1;
    return scaled_speed_up(use, fit,
                           simulator_on(with_mean_link(*machine, *cores), simulator.calibration),
                           *cores, recording);
  };
  line.scaled_gain = {gain_between(scaled(fits[0]), scaled(fits[1]), "Simulated, not measured."),
                      *cores};
}

GainSimulator simulator_for(const Calibration& calibration) {
  sim::MachineModel model;
  if (!calibration.machine.empty())
    model = sim::parse_machine(calibration.machine, "the recording's calibration");
  return simulator_on(model, calibration);
}

}  // namespace

void predict_gains(Report& report, const Recording& recording, const GainSimulator& simulator,
                   std::optional<int> cores, const std::optional<sim::MachineModel>& machine) {
  constexpr size_t kMostPredictions = 20;
  for (size_t index = 0; index < report.lines.size(); ++index) {
    LineFinding& line = report.lines[index];
    if (!report.quality.conclusive) {
      line.gain = {.basis = "The run is inconclusive."};
    } else if (line.buffered) {
      line.gain = {.basis = "The stores wait in the store buffer, where samples cannot time them."};
    } else if (index >= kMostPredictions) {
      line.gain = {.basis = "Only the 20 worst lines are simulated."};
    } else {
      predict_gain(line, recording, simulator, cores, machine);
    }
    if (cores && !line.scaled_gain) line.scaled_gain = {line.gain, *cores};
  }
}

Report report_with_gains(const Recording& recording, const ReportOptions& options,
                         std::optional<int> cores,
                         const std::optional<sim::MachineModel>& machine) {
  Report report = make_report(recording, options);
  // A prediction that fails must not cost the findings.
  try {
    predict_gains(report, recording, simulator_for(recording.calibration), cores, machine);
  } catch (const Error& error) {
    report.quality.warnings.push_back(std::string("Gains were not predicted: ") + error.what());
  }
  return report;
}

std::optional<Gain> joint_gain(const Report& report, const Recording& recording) {
  const auto has_range = [](const LineFinding& line) { return line.gain.range.has_value(); };
  const auto count = size_t(std::ranges::count_if(report.lines, has_range));
  if (count < 2) return std::nullopt;
  const GainSimulator simulator = simulator_for(recording.calibration);
  std::vector<double> ends;
  for (const Outlook outlook : {Outlook::Cautious, Outlook::Hopeful}) {
    std::map<int, ThreadSaving> all;
    for (const LineFinding& line : report.lines) {
      if (!has_range(line)) continue;
      const LineUse use = use_of(line, recording);
      for (const auto& [tid, saving] :
           recorded_savings(use, fit_scenario(use, simulator, outlook))) {
        all[tid].samples += saving.samples;
        all[tid].counted |= saving.counted;
      }
    }
    const auto saves_everything = [&](const ThreadSummary& thread) {
      const auto saving = all.find(thread.tid);
      return saving != all.end() && saving->second.samples > double(thread.samples);
    };
    if (std::ranges::any_of(recording.threads, saves_everything))
      return Gain{.basis = "The lines' delays overlap. `contend cost` measures it."};
    ends.push_back(whole_program_speed_up(recording, all));
  }
  return pointing_to_cost(gain_between(ends[0], ends[1],
                                       "It adds up what each thread saves on the " +
                                           std::to_string(count) + " lines that have a range."));
}

}  // namespace contend
