#include "cli/render/exports/folded.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "cli/render/terminal.hpp"

namespace contend::cli {
namespace {

// The format has no escapes, and Rust's array types hold its separator.
std::string folded_frame(std::string_view name) {
  std::string frame = printable(name);
  std::ranges::replace(frame, ';', ':');
  return frame;
}

}  // namespace

std::string folded_stacks(const StackCosts& costs, CostKind lock_side) {
  std::map<std::string, uint64_t> lines;
  for (const StackCost& cost : costs.costs) {
    if (cost.kind != CostKind::ContendedCpu && cost.kind != lock_side) continue;
    std::string line = cost.kind == CostKind::ContendedCpu ? "[contended lines]"
                       : cost.kind == CostKind::LockWait   ? "[lock waits]"
                                                           : "[lock holders]";
    for (auto frame = cost.stack.rbegin(); frame != cost.stack.rend(); ++frame) {
      line += ";" + folded_frame(frame->function);
    }
    lines[line + ";[" + folded_frame(cost.subject) + "]"] += cost.value;
  }
  std::string text;
  for (const auto& [line, value] : lines) text += fmt::format("{} {}\n", line, value);
  return text;
}

}  // namespace contend::cli
