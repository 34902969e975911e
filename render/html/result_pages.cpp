#include "render/html/result_pages.hpp"

#include <algorithm>
#include <map>
#include <unordered_map>

#include "base/embedded.hpp"
#include "base/function_names.hpp"
#include "render/diff/diff_words.hpp"
#include "render/html/page.hpp"
#include "render/numbers.hpp"
#include "render/processes.hpp"
#include "render/report_json.hpp"
#include "render/report_words.hpp"
#include "render/short_names.hpp"
#include "render/time_report.hpp"

namespace contend {
namespace {

CONTEND_EMBEDDED(results_results_css)
CONTEND_EMBEDDED(results_widgets_js)
CONTEND_EMBEDDED(results_charts_js)
CONTEND_EMBEDDED(results_flame_js)
CONTEND_EMBEDDED(results_lines_js)
CONTEND_EMBEDDED(results_locks_js)
CONTEND_EMBEDDED(results_time_js)
CONTEND_EMBEDDED(results_report_js)
CONTEND_EMBEDDED(results_diff_js)
CONTEND_EMBEDDED(results_metrics_js)
CONTEND_EMBEDDED(results_run_js)
CONTEND_EMBEDDED(results_validate_js)

// A document as a table of its distinct values, the whole document last. Most of a report is the
// same frames, stacks and keys over again, and each of them is stored once. An array or object is
// a list of indices into the table: first that of its keys, or of null, and then its values.
class ValueTable {
 public:
  size_t pack(const Json& value) {
    if (!value.is_structured()) return index_of(value);
    Json keys;
    Json entry = Json::array({0});
    if (value.is_object()) keys = Json::array();
    for (const auto& item : value.items()) {
      if (value.is_object()) keys.push_back(item.key());
      entry.push_back(pack(item.value()));
    }
    entry[0] = pack(keys);
    return index_of(entry);
  }
  const Json& entries() const { return entries_; }

 private:
  size_t index_of(const Json& entry) {
    const auto [found, added] = indices_.try_emplace(entry, entries_.size());
    if (added) entries_.push_back(entry);
    return found->second;
  }

  Json entries_ = Json::array();
  std::unordered_map<Json, size_t> indices_;
};

// Whether a number is shown, and how, goes by its key. Empty for one that no page shows.
std::string number_words(const std::string& key, double value) {
  const auto among = [&](std::initializer_list<std::string_view> keys) {
    return std::ranges::count(keys, key) > 0;
  };
  if (key.ends_with("_ns")) return format_duration(value);
  if (among({"share", "error", "relative"})) return format_percent(value);
  if (among({"measured", "predicted", "low", "high"})) return format_number(value);
  const bool count =
      among({"samples", "waits", "instances", "size", "line_count"}) || key.ends_with("_hitm");
  return count ? format_count(uint64_t(value)) : "";
}

// Beside "wait_ns": 640000000 goes "wait_ns_text": "640 ms".
void word_numbers(Json& json) {
  Json words = Json::object();
  for (const auto& [key, value] : json.items()) {
    // A workload names its own parameters.
    if (value.is_structured() && key != "parameters") word_numbers(value);
    if (!value.is_number() && !value.is_null()) continue;
    const std::string text = number_words(key, value.is_null() ? 0 : value.get<double>());
    if (!text.empty()) words[key + "_text"] = value.is_null() ? "n/a" : text;
  }
  if (!words.empty()) json.update(words);
}

Json line_words(const LineFinding& line) {
  const auto field_json = [&](const LineField& field) {
    const LineAccess& first = line.first_access(field);
    return Json{{"label", field.label},
                {"named", !first.name.path.empty()},
                {"offset", first.offset},
                {"size", first.size},
                {"accesses", field.accesses}};
  };
  return {{"fields", json_list(line.fields, field_json)},
          {"verdict_text", verdict_phrase(line.verdict)},
          {"share_phrase", share_phrase(line)},
          {"share_basis", share_basis(line.hardware)},
          {"speed_up", line.gain.range ? speed_up_phrase(*line.gain.range) : "no range"},
          {"gain_notes", gain_notes(line)}};
}

struct FlameFrame {
  uint64_t ns = 0;
  std::map<std::string, FlameFrame> callees;
};

Json flame_frame_json(const std::string& name, const FlameFrame& frame, double all_ns) {
  const auto callee_json = [&](const auto& callee) {
    return flame_frame_json(callee.first, callee.second, all_ns);
  };
  const auto ns = double(frame.ns);
  return {{"name", name},
          {"ns", ns},
          {"weight", format_duration(ns) + ", " + format_percent(ns / all_ns)},
          {"callees", json_list(frame.callees, callee_json)}};
}

Json flame_json(const std::vector<WaitSite>& sites) {
  FlameFrame root;
  for (const WaitSite& site : sites) {
    const Stack stack = site.stack.empty() ? Stack{{.function = "(no stack)"}} : site.stack;
    FlameFrame* frame = &root;
    root.ns += site.wait_ns;
    for (auto call = stack.rbegin(); call != stack.rend(); ++call) {
      frame = &frame->callees[call->function];
      frame->ns += site.wait_ns;
    }
  }
  return flame_frame_json("all", root, std::max(1.0, double(root.ns)));
}

Json wait_words(const WaitFinding& wait) {
  return {{"short_name", short_wait_name(wait.name)},
          {"waits_phrase",
           is_sampled(wait.kind) ? samples_phrase(wait) : format_count(wait.tally.waits(), "wait")},
          {"waiters_flame", flame_json(wait.waiters)},
          {"holders_flame", is_lock(wait.kind) ? flame_json(wait.holders) : Json()}};
}

Json time_words(const Report& report) {
  const auto part_json = [](const TimePart& part) {
    return Json{{"label", part.label}, {"amount", part.amount}, {"share", part.share}};
  };
  return {{"parts", json_list(time_parts(report.time), part_json)},
          {"unseen", unseen_sentences(report.quality)},
          {"no_sharing", no_sharing_heading(report)}};
}

Json kernel_lock_words(const WaitFinding& lock) {
  Json words = merged(wait_words(lock), {{"holders_flame", nullptr}});
  if (lock.tally.waits() == 0) words["waits_phrase"] = "spinning";
  return words;
}

// Adds to each entry of a document's list what `words` makes of the item that it came from.
template <typename Item, typename Words>
void add_words(Json& list, const std::vector<Item>& items, Words words) {
  for (size_t i = 0; i < items.size(); ++i) list[i].update(words(items[i]));
}

void say_whose(Json& json, const Report& report) {
  const auto phrase = [](const Processes& processes) {
    return Json{{"whose", or_null(processes_phrase(processes))}};
  };
  const auto whose = [&](const auto& finding) { return phrase(finding.processes); };
  add_words(json["lines"], report.lines, whose);
  add_words(json["fences"], report.fences, whose);
  add_words(json["locks"], report.locks.locks, whose);
  add_words(json["kernel"]["lines"], report.kernel.lines, whose);
  add_words(json["kernel"]["locks"], report.kernel.locks, whose);
  add_words(json["idle"], report.locks.idle, whose);
  add_words(json["other_waits"], report.locks.other, whose);
  add_words(json["open_waits"], report.locks.open,
            [&](const OpenWait& wait) { return phrase(processes_of(wait)); });
}

Json with_metric_labels(Json results) {
  for (const MetricLabel& label : kMetricLabels) results["labels"][label.name] = label.label;
  return results;
}

std::string result_page(const char* title, std::vector<std::string_view> scripts, Json document) {
  word_numbers(document);
  ValueTable table;
  table.pack(document);
  scripts.insert(scripts.begin(), {results_widgets_js(), results_charts_js()});
  return html_page({title, {results_results_css()}, std::move(scripts)}, table.entries());
}

}  // namespace

std::string report_page(const Report& report, const std::optional<GateResult>& gate) {
  Json json = merged(report_json(report), {{"gate", gate_json(gate)},
                                           {"extent", extent_phrase(report)},
                                           {"method", method_phrase(report.quality)},
                                           {"least_share", least_share_phrase(report)}});
  add_words(json["summary"], report.summary.findings, [&](const RankedFinding& finding) {
    return Json{{"kind_text", kind_phrase(finding)},
                {"name_text", name_phrase(finding)},
                {"place_text", finding.place ? short_name(finding.place->function) : ""},
                {"share_phrase", share_phrase(finding, report)}};
  });
  add_words(json["lines"], report.lines, line_words);
  add_words(json["locks"], report.locks.locks, wait_words);
  add_words(json["kernel"]["lines"], report.kernel.lines, line_words);
  add_words(json["kernel"]["locks"], report.kernel.locks, kernel_lock_words);
  add_words(json["idle"], report.locks.idle, wait_words);
  add_words(json["other_waits"], report.locks.other, wait_words);
  json["time"].update(time_words(report));
  if (report.several_processes) say_whose(json, report);
  add_words(json["threads"], report.threads, [&](const ThreadSummary& thread) {
    return Json{
        {"share", Portion{double(thread.samples), double(report.quality.counts.samples)}.share()}};
  });
  return result_page("Contend report",
                     {results_flame_js(), results_lines_js(), results_locks_js(), results_time_js(),
                      results_report_js()},
                     std::move(json));
}

std::string diff_page(const Diff& diff, const std::optional<GateResult>& gate) {
  Json json = diff_json(diff, gate);
  add_words(json["changes"], diff.changes, [&](const Change& change) {
    return Json{{"subject", subject_phrase(diff, change)}};
  });
  for (const auto& [key, report, member] : {std::tuple{"before", &diff.before, &Change::before},
                                            {"after", &diff.after, &Change::after}}) {
    json[key]["method"] = method_phrase(report->quality);
    json[key]["time"].update(time_words(*report));
    for (size_t i = 0; i < diff.changes.size(); ++i) {
      const ChangeSide& side = diff.changes[i].*member;
      json["changes"][i]["shares"][key] = share_phrase(side);
      if (!side.finding) continue;
      Json& found = json["changes"][i][key];
      found["kind_text"] = kind_phrase(side.finding->kind);
      if (is_sharing(side.finding->kind))
        found["line"].update(line_words(line_of(*side.finding, *report)));
    }
  }
  return result_page("Contend diff", {results_lines_js(), results_time_js(), results_diff_js()},
                     std::move(json));
}

std::string run_page(const Json& results) {
  const Json& within = results.at("tolerance");
  const std::string agrees = tolerance_phrase(
      {within.at("relative"), within.at("time_floor_ns"), within.at("count_floor")});
  return result_page("Contend: measured and predicted", {results_metrics_js(), results_run_js()},
                     with_metric_labels(merged(results, {{"agrees", agrees}})));
}

std::string validate_page(const KernelReport& report, const Scores& scores) {
  Json json = merged(scores_json(report, scores), {{"ranking_text", ranking_phrase(scores.ranking)},
                                                   {"noise", kNoiseMeaning},
                                                   {"naive", kNaiveMeaning}});
  add_words(json["scores"], scores.metrics, [](const MetricScore& score) {
    return Json{
        {"spreads",
         {spread_phrase(score.simulator), spread_phrase(score.noise), spread_phrase(score.naive)}}};
  });
  return result_page("Contend: validation", {results_metrics_js(), results_validate_js()},
                     with_metric_labels(std::move(json)));
}

}  // namespace contend
