// The phrases that a diff's text, Markdown and page have in common. None is printable yet.
#pragma once

#include <string>
#include <vector>

#include "analysis/diff/diff.hpp"

namespace contend {

// "1 fixed, 2 unchanged. Nothing is new."
std::string diff_summary(const Diff& diff);
// The warnings, and why either run is inconclusive.
std::vector<std::string> diff_cautions(const Diff& diff);
// "41% (39% to 43%)", or "not seen".
std::string share_phrase(const ChangeSide& side);
// The finding, and whose it is when its run had several processes.
std::string subject_phrase(const Diff& diff, const Change& change);
// "false sharing".
std::string kind_phrase(FindingKind kind);
// "serve() at stats.cpp:16".
std::string place_phrase(const Whereabouts& where);
// "The fix was predicted to gain 2.4x to 3.5x." Empty where there is nothing to say.
std::string gain_phrase(const Diff& diff, const Change& change);
// Whether the advice still applies and is worth repeating.
bool needs_advice(const Change& change);

}  // namespace contend
