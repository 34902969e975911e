#include "render/exports/folded.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

#include "base/text.hpp"
#include "render/terminal.hpp"

namespace contend {
namespace {

// By CostKind.
constexpr std::array<std::string_view, 4> kRootFrames = {"[contended lines]", "[lock waits]",
                                                         "[lock holders]", "[other waits]"};

// The format has no escapes, and Rust's array types hold its separator.
std::string folded_frame(std::string_view name) {
  std::string frame = printable(name);
  std::ranges::replace(frame, ';', ':');
  return frame;
}

}  // namespace

std::string folded_stacks(const StackCosts& costs, CostKind waits) {
  std::map<std::string, uint64_t> lines;
  for (const StackCost& cost : costs.costs) {
    if (cost.kind != CostKind::ContendedCpu && cost.kind != waits) continue;
    std::string line(kRootFrames.at(size_t(cost.kind)));
    for (auto frame = cost.stack.rbegin(); frame != cost.stack.rend(); ++frame) {
      line += ";" + folded_frame(frame->function);
    }
    lines[line + ";[" + folded_frame(cost.subject) + "]"] += cost.value;
  }
  std::string text;
  for (const auto& [line, value] : lines) text += fmt::format("{} {}\n", line, value);
  return text;
}

bool is_folded_stacks(std::string_view start) {
  const auto lines = split(start.substr(0, start.rfind('\n')), "\n");
  return !lines.empty() && std::ranges::all_of(lines, [](std::string_view line) {
    return std::ranges::count(kRootFrames, line.substr(0, line.find(';'))) > 0 &&
           parse_integer<uint64_t>(line.substr(line.rfind(' ') + 1));
  });
}

}  // namespace contend
