// A diff as GitHub-flavoured Markdown.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "render/diff/diff_output.hpp"
#include "render/diff/diff_words.hpp"
#include "render/lists.hpp"
#include "render/numbers.hpp"
#include "render/report_words.hpp"
#include "render/time_report.hpp"

namespace contend {
namespace {

// A name must not become markup, a link, a mention or the end of its cell.
std::string markdown_text(std::string_view text) {
  constexpr std::string_view kSpecial = "\\`*_[]<>|&~$!";
  std::string escaped;
  for (const char letter : printable(text)) {
    if (kSpecial.find(letter) != std::string_view::npos) escaped += '\\';
    escaped += letter;
    // A forge finds mentions and references after it has undone escapes, but not across a comment.
    if (letter == '@' || letter == '#' || letter == '/') escaped += "<!-- -->";
  }
  return escaped;
}

// Only its own delimiter can end a code span, and only '|' a cell.
std::string markdown_code(std::string_view text) {
  std::string code;
  for (const char letter : printable(text)) {
    if (letter == '|') code += '\\';
    code += letter == '`' ? '\'' : letter;
  }
  return code.empty() ? "" : "`" + code + "`";
}

std::string markdown_row(const Diff& diff, const Change& change) {
  const Finding& finding = change.latest();
  const std::string names = joined(finding.names, "<br>", [](const auto& named) {
    const std::string place = place_phrase(named.second);
    return markdown_code(named.first) + (place.empty() ? "" : " in " + markdown_code(place));
  });
  return fmt::format("| **{}** | {}: {} | {} | {} | {} |\n", to_string(change.kind),
                     kind_phrase(finding.kind), markdown_code(subject_phrase(diff, change)), names,
                     share_phrase(change.before), share_phrase(change.after));
}

std::string markdown_notes(const Diff& diff) {
  std::string notes;
  for (const Change& change : diff.changes) {
    const std::string advice = needs_advice(change) ? change.latest().advice : "";
    const std::string note =
        joined(std::vector{change.detail, advice, gain_phrase(diff, change)}, " ");
    if (note.empty()) continue;
    notes +=
        fmt::format("- {}: {}\n", markdown_code(subject_phrase(diff, change)), markdown_text(note));
  }
  return notes.empty() ? "" : "\n" + notes;
}

std::string markdown_run(const char* label, const Report& report) {
  return fmt::format("| {} | {} | {} ({}) | {} |\n", label,
                     markdown_code(command_phrase(report.command)),
                     format_count(report.quality.counts.samples),
                     markdown_text(report.quality.method.name), time_shares_phrase(report.time));
}

}  // namespace

std::string diff_markdown(const Diff& diff, const std::optional<GateResult>& gate) {
  std::string text = "### Contention: " + diff_summary(diff) + "\n";
  if (gate) {
    text +=
        fmt::format("\n**Gate {}.** {}\n", to_string(gate->outcome), markdown_text(gate->reason));
    if (!gate->offences.empty())
      text += "To live with one, add its line to the accepted findings:\n\n";
    for (const GateResult::Offence& offence : gate->offences)
      text += "    " + printable(offence.entry) + "\n";
  }
  for (const std::string& caution : diff_cautions(diff))
    text += "\n> " + markdown_text(caution) + "\n";
  if (!diff.changes.empty()) {
    text += "\n| Change | Finding | Where | Before | After |\n| --- | --- | --- | --- | --- |\n";
    for (const Change& change : diff.changes) text += markdown_row(diff, change);
    text += markdown_notes(diff);
    text += "\nShares of CPU time (for a lock, of running and waiting), with 95% intervals.\n";
  }
  return text + "\n| Run | Command | Samples | Time |\n| --- | --- | --- | --- |\n" +
         markdown_run("Before", diff.before) + markdown_run("After", diff.after);
}

}  // namespace contend
