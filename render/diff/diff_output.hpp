// A diff as terminal text, as Markdown and as JSON. docs/diff.md lists the keys.
#pragma once

#include "analysis/diff/gate.hpp"
#include "render/json.hpp"
#include "render/terminal.hpp"

namespace contend {

std::string render_diff(const Diff& diff, const std::optional<GateResult>& gate,
                        const Palette& palette);
std::string diff_markdown(const Diff& diff, const std::optional<GateResult>& gate);
Json diff_json(const Diff& diff, const std::optional<GateResult>& gate);

// Also for a report's gate. Empty or null without one.
std::string render_gate(const std::optional<GateResult>& gate, const Palette& palette);
Json gate_json(const std::optional<GateResult>& gate);

}  // namespace contend
