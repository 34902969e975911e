#include "kernels/calibration/calibration.hpp"

#include <algorithm>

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

sim::Link measure_link(int one, int other) {
  std::array<LinkProbe, 3> probes;
  Team::run({one, other}, 2, [&](Team& team, int thread) {
    for (LinkProbe& probe : probes) probe.take_part(team, thread);
  });
  return usual_link({probes[0].link(), probes[1].link(), probes[2].link()});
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
  const bool has_pair = readings.front().link.has_value();
  static const std::string name = processor_name();
  sim::MachineModel model{
      .name = name,
      .origin = has_pair ? "measured by probes"
                         : "measured on one CPU, with round figures for transfers and wake-ups",
      .measured = has_pair};
  for (const sim::CostField& field : sim::kCostFields) {
    model.costs.*field.member = median_of(alike.size() < 3 ? all : alike, field.member);
  }
  model.set_cores(cores, link.value_or(sim::Link{}));
  return model;
}

void measure_other_links(const std::vector<int>& cpus, sim::MachineModel& model) {
  for (int one = 2; one < model.cores; ++one) {
    for (int other = 0; other < one; ++other) {
      model.set_link(one, other, measure_link(cpus[one], cpus[other]));
    }
  }
}

sim::MachineModel calibrate(const std::vector<int>& cpus, int rounds) {
  std::vector<ProbeReadings> readings;
  std::vector<sim::Link> links;
  for (int round = 0; round < rounds; ++round) {
    readings.push_back(run_probes(cpus));
    if (readings.back().link) links.push_back(*readings.back().link);
  }
  sim::MachineModel model =
      model_from(readings, std::min(int(cpus.size()), sim::kMaxCores),
                 links.empty() ? std::nullopt : std::optional(usual_link(links)));
  measure_other_links(cpus, model);
  return model;
}

sim::MachineModel quick_calibration() {
  std::vector<int> cpus = usable_cpus();
  cpus.resize(std::min<size_t>(cpus.size(), 2));
  return calibrate(cpus);
}

}  // namespace contend::kernels
