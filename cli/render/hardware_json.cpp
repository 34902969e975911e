#include "cli/render/hardware_json.hpp"

#include "cli/render/frames.hpp"

namespace contend::cli {
namespace {

Json hardware_counts_json(const HardwareSummary& summary) {
  Json json;
  for (const HardwareFigure& figure : kHardwareFigures)
    json[figure.name] =
        figure.needs_hitm && !summary.sees_hitm ? Json() : Json(summary.counts.*figure.member);
  for (size_t level = 0; level < kLevelNames.size(); ++level)
    json["levels"][kLevelNames[level]] = summary.counts.levels[level];
  return json;
}

Json known_numbers_json(const std::vector<int>& numbers) {
  return numbers.empty() ? Json() : Json(numbers);
}

Json line_hardware_json(const HardwareSummary& summary) {
  Json json = hardware_counts_json(summary);
  json["latency_share"] = summary.latency_share;
  json["cpus"] = known_numbers_json(summary.cpus);
  json["nodes"] = known_numbers_json(summary.nodes);
  return json;
}

Json access_hardware_json(const LoadCounts& loads, const HardwareSummary& line) {
  return {{"loads", loads.loads},
          {"load_cycles", loads.cycles},
          {"local_hitm", line.sees_hitm ? Json(loads.local_hitm) : Json()},
          {"remote_hitm", line.sees_hitm ? Json(loads.remote_hitm) : Json()}};
}

}  // namespace

Json hardware_totals_json(const std::optional<HardwareSummary>& totals) {
  if (!totals) return {{"local_hitm", nullptr}, {"remote_hitm", nullptr}};
  return hardware_counts_json(*totals);
}

void add_line_hardware(const LineFinding& line, Json& json) {
  if (!line.hardware) return;
  json.update(line_hardware_json(*line.hardware));
  for (size_t i = 0; i < line.accesses.size(); ++i)
    json["accesses"][i].update(access_hardware_json(line.accesses[i].loads, *line.hardware));
}

Json hitm_lines_json(const Report& report) {
  if (!report.hardware || !report.hardware->sees_hitm) return nullptr;
  Json list = Json::array();
  for (const HitmLine& line : report.hitm_lines) {
    const Frame* frame = user_frame(line.stack);
    Json json = {
        {"address", address_json(line.address)},
        {"verdict", line.finding ? Json(to_string(report.lines[*line.finding].verdict)) : Json()},
        {"finding", or_null(line.finding)},
        {"name", or_null(line.name.path)},
        {"function", frame != nullptr ? Json(frame->function) : Json()},
        {"source", frame != nullptr ? or_null(source_of(*frame)) : Json()}};
    json.update(line_hardware_json(line.hardware));
    list.push_back(std::move(json));
  }
  return list;
}

}  // namespace contend::cli
