#include "render/machine/totals.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "render/lists.hpp"
#include "render/locks/lock_json.hpp"
#include "render/numbers.hpp"
#include "render/report_words.hpp"
#include "render/terminal.hpp"

namespace contend {
namespace {

std::string render_measured_counts(const std::vector<Count>& counts) {
  std::string text;
  for (const Count& count : counts) {
    if (!count.metric.measured) continue;
    const bool time = count.name.ends_with("_ns");
    const double value = *count.metric.measured;
    text +=
        wrap(printable(count.metric.source),
             fmt::format(
                 "{:>17}  {:<20}  ", time ? format_duration(value) : format_count(uint64_t(value)),
                 shorten(printable(count.name.substr(0, count.name.size() - (time ? 3 : 0))), 48)));
  }
  return text;
}

std::string render_futex_operations(const FutexTotals& totals) {
  TextTable table("lrrrrrrrr", 2);
  table.add({"futex call", "calls", "slept", "for", "timed out", "never slept", "woke",
             "woke nobody", "failed"});
  for (const FutexOperation& operation : totals.operations) {
    const FutexTally& tally = operation.tally;
    const auto cell = [](uint64_t count) { return count > 0 ? format_count(count) : "-"; };
    table.add({operation.name, cell(operation.calls), cell(tally.waits()),
               tally.waits() > 0 ? format_duration(double(tally.wait_ns)) : "-",
               cell(tally.timeouts), cell(tally.never_slept), cell(tally.wakes),
               cell(tally.empty_wakes), cell(tally.failed)});
  }
  return totals.operations.empty() ? "" : "\n" + table.render();
}

// One paragraph for each reason.
std::string render_missing_counts(std::vector<Count> counts) {
  std::erase_if(counts, [](const Count& count) { return count.metric.measured.has_value(); });
  std::string text;
  for (const auto& alike : group_by(counts, [](const Count& each) { return each.metric.reason; })) {
    const Count& first = alike.front();
    const std::string names = joined(alike, ", ", [](const Count& each) { return each.name; });
    text += "\n" + wrap(printable(names), "Not measured  ") +
            wrap(printable(first.metric.reason + ". " + first.remedy), "Why           ");
  }
  return text;
}

}  // namespace

std::string render_totals(const ProgramTotals& totals) {
  const std::string command = printable(command_phrase(totals.command));
  return fmt::format("Totals for {}\n\n", shorten(command, 88)) +
         render_measured_counts(totals.counts) +
         (totals.futex ? render_futex_operations(*totals.futex) : "") +
         render_missing_counts(totals.counts);
}

Json totals_json(const ProgramTotals& totals) {
  Json metrics = Json::object();
  for (const Count& count : totals.counts) {
    Json& metric = metrics[count.name] = metric_json(count.metric);
    if (count.metric.measured) metric["measured"] = uint64_t(*count.metric.measured);
    metric["proxy"] = count.proxy;
    metric["remedy"] = or_null(count.remedy);
  }
  return {{"command", totals.command},
          {"metrics", metrics},
          {"futex", totals.futex ? futex_totals_json(*totals.futex) : Json()}};
}

}  // namespace contend
