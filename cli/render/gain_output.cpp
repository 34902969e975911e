#include "cli/render/gain_output.hpp"

#include <fmt/core.h>

#include "cli/render/terminal.hpp"

namespace contend::cli {
namespace {

std::string gain_sentence(const Gain& gain, const char* otherwise) {
  if (!gain.range) {
    return fmt::format("{} {}", gain.worth_fixing ? "worth fixing, but no range." : otherwise,
                       gain.basis);
  }
  const char* verdict = !gain.worth_fixing   ? "may not be worth fixing: "
                        : *gain.worth_fixing ? ""
                                             : "not worth fixing: ";
  return fmt::format("{}{} for the whole program. {}", verdict, format_speed_up(*gain.range),
                     gain.basis);
}

Json gain_keys(const Gain& gain) {
  return {
      {"gain", gain.range ? Json{{"low", gain.range->low}, {"high", gain.range->high}} : Json()},
      {"gain_basis", gain.basis},
      {"worth_fixing", or_null(gain.worth_fixing)}};
}

}  // namespace

std::string format_speed_up(const SpeedUp& range) {
  const int decimals = range.high < 1.5 ? 2 : range.low < 10 ? 1 : 0;
  const std::string low = fmt::format("{:.{}f}x", range.low, decimals);
  const std::string high = fmt::format("{:.{}f}x", range.high, decimals);
  return low == high ? low : low + " to " + high;
}

std::string render_gain(const LineFinding& line) {
  std::string text = wrap(gain_sentence(line.gain, "no estimate."), "  Gain: ");
  if (line.scaled_gain) {
    text += wrap(gain_sentence(*line.scaled_gain, "not simulated."),
                 fmt::format("  On {} cores: ", line.scaled_gain->cores));
  }
  return text;
}

void add_line_gain(const LineFinding& line, Json& json) {
  json.update(gain_keys(line.gain));
  json["scaled"] = nullptr;
  if (!line.scaled_gain) return;
  json["scaled"] = {{"cores", line.scaled_gain->cores}, {"source", "simulated"}};
  json["scaled"].update(gain_keys(*line.scaled_gain));
}

}  // namespace contend::cli
