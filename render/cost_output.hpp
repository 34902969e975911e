// The result of `contend cost`, and the gain of fixing all of a report's lines, as text and JSON.
#pragma once

#include <string>
#include <vector>

#include "analysis/gain/measured_cost.hpp"
#include "render/json.hpp"

namespace contend {

std::string cost_phrase(const Metric& cost);  // 1.24x (1.22x to 1.26x)
std::string render_cost(const std::vector<std::string>& command, const MeasuredCost& result);
Json cost_json(const std::vector<std::string>& command, const MeasuredCost& result);

// Empty, or null, for fewer than two lines.
std::string render_joint_gain(const std::optional<Gain>& gain);
Json joint_gain_json(const std::optional<Gain>& gain);

}  // namespace contend
