#include "kernels/calibration/calibration.hpp"

#include <algorithm>
#include <utility>

#include "base/files.hpp"
#include "base/statistics.hpp"
#include "base/text.hpp"
#include "kernels/calibration/link_probe.hpp"

namespace contend::kernels {
namespace {

// Addresses and noise move a reading by less than this; another cluster or socket, by more.
constexpr double kPlacementRatio = 1.35;

std::string processor_name() {
  const std::string text = read_system_file("/proc/cpuinfo").value_or("");
  for (const std::string_view line : split(text, "\n")) {
    if (line.starts_with("model name")) return std::string(trim(line.substr(line.find(':') + 1)));
  }
  return "this machine";
}

template <typename T>
double median_of(const std::vector<T>& readings, double T::*member) {
  std::vector<double> values;
  values.reserve(readings.size());
  for (const T& reading : readings) values.push_back(reading.*member);
  return median(values);
}

std::optional<sim::Link> usual_link_of(const std::vector<ProbeReadings>& readings) {
  std::vector<sim::Link> links;
  for (const ProbeReadings& reading : readings) {
    if (reading.link) links.push_back(*reading.link);
  }
  return links.empty() ? std::nullopt : std::optional(usual_link(links));
}

std::optional<sim::Link> measure_link(int one, int other) {
  std::vector<ProbeReadings> readings;
  std::array<LinkProbe, 3> probes;
  Team::run({one, other}, 2, [&](Team& team, int thread) {
    for (LinkProbe& probe : probes) {
      probe.take_part(team, thread);
      if (thread == 0) readings.push_back({.link = probe.link()});
    }
  });
  return usual_link_of(readings);
}

}  // namespace

bool same_placement(const sim::Link& one, const sim::Link& other) {
  const auto [shorter, longer] = std::minmax(one.transfer_ns, other.transfer_ns);
  return longer <= shorter * kPlacementRatio;
}

sim::Link usual_link(const std::vector<sim::Link>& links) {
  std::vector<sim::Link> largest;
  const size_t stride = 1 + links.size() / 64;
  for (size_t centre = 0; centre < links.size(); centre += stride) {
    std::vector<sim::Link> group = links;
    std::erase_if(group,
                  [&](const sim::Link& link) { return !same_placement(link, links[centre]); });
    if (group.size() > largest.size()) largest = std::move(group);
  }
  return {median_of(largest, &sim::Link::transfer_ns), median_of(largest, &sim::Link::request_ns)};
}

sim::MachineModel model_from(const std::vector<ProbeReadings>& readings, int cores,
                             const std::optional<sim::Link>& link) {
  std::vector<sim::Costs> all;
  std::vector<sim::Costs> alike;
  for (const ProbeReadings& reading : readings) {
    all.push_back(reading.costs);
    if (link && reading.link && same_placement(*link, *reading.link))
      alike.push_back(reading.costs);
  }
  static const std::string name = processor_name();
  sim::MachineModel model{
      .name = name,
      .origin = link ? "measured by probes"
                     : "no two CPUs ran the probes together, so transfer times are round figures",
      .measured = link.has_value()};
  for (const sim::CostField& field : sim::kCostFields) {
    model.costs.*field.member = median_of(alike.size() < 3 ? all : alike, field.member);
  }
  for (const sim::TraitField& field : sim::kTraitFields) {
    const auto seen = [&](const ProbeReadings& reading) { return reading.traits.*field.member; };
    model.traits.*field.member = 2 * std::ranges::count_if(readings, seen) > std::ssize(readings);
  }
  model.set_cores(cores, link.value_or(sim::Link{}));
  return model;
}

void measure_other_links(const std::vector<int>& cpus, sim::MachineModel& model) {
  for (int one = 2; one < model.cores; ++one) {
    for (int other = 0; other < one; ++other) {
      if (const auto link = measure_link(cpus[one], cpus[other])) {
        model.set_link(one, other, *link);
      } else if (std::exchange(model.measured, false)) {
        model.origin = "some CPUs were too busy to probe, and have the first pair's transfer time";
      }
    }
  }
}

sim::MachineModel calibrate(const std::vector<int>& cpus, int rounds) {
  constexpr double kPatienceNs = 3e9;
  std::vector<ProbeReadings> readings;
  const double deadline = clock_ns() + kPatienceNs;
  do {
    readings.push_back(run_probes(cpus));
  } while (int(readings.size()) < rounds && clock_ns() < deadline);
  sim::MachineModel model =
      model_from(readings, std::min(int(cpus.size()), sim::kMaxCores), usual_link_of(readings));
  measure_other_links(cpus, model);
  return model;
}

std::optional<sim::MachineModel> brief_calibration() {
  constexpr double kPatienceNs = 60e6;
  constexpr size_t kRounds = 3;
  const std::vector<int> cpus = usable_cpus();
  std::vector<ProbeReadings> readings;
  const double deadline = clock_ns() + kPatienceNs;
  while (cpus.size() > 1 && readings.size() < kRounds && clock_ns() < deadline) {
    const ProbeReadings reading = run_probes(cpus, false);
    if (reading.link) readings.push_back(reading);
  }
  if (readings.empty()) return std::nullopt;
  return model_from(readings, 2, usual_link_of(readings));
}

}  // namespace contend::kernels
