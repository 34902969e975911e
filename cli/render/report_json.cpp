#include "cli/render/report_json.hpp"

#include "cli/render/frames.hpp"
#include "cli/render/gain_output.hpp"
#include "cli/render/hardware_json.hpp"
#include "cli/render/locks/lock_json.hpp"

namespace contend::cli {
namespace {

template <typename Item>
Json json_list(const std::vector<Item>& items, Json (*convert)(const Item&)) {
  Json list = Json::array();
  for (const Item& item : items) list.push_back(convert(item));
  return list;
}

Json storage_json(Storage storage) {
  switch (storage) {
    case Storage::Global: return "global";
    case Storage::Heap: return "heap";
    case Storage::ThreadStack: return "stack";
    case Storage::Unknown: break;
  }
  return nullptr;
}

Json place_json(const Stack& stack) {
  const Frame* frame = user_frame(stack);
  return {{"source", frame != nullptr ? or_null(source_of(*frame)) : Json()},
          {"function", frame != nullptr ? Json(frame->function) : Json()},
          {"code", frame != nullptr ? Json(code_address_of(*frame)) : Json()},
          {"stack", stack_json(stack)}};
}

Json allocation_json(const Allocation& allocation) {
  if (allocation.size == 0) return nullptr;
  Json json = {{"address", address_json(allocation.address)}, {"size", allocation.size}};
  json.update(place_json(allocation.stack));
  return json;
}

Json line_access_json(const LineAccess& access) {
  Json json = {{"tid", access.tid},
               {"thread", or_null(access.thread)},
               {"offset", access.offset},
               {"size", access.size},
               {"kind", writes(access.kind) ? "write" : "read"},
               {"atomic", is_atomic(access.kind)},
               {"samples", access.samples},
               {"watch_hits", access.watch_hits},
               {"truly_shared", access.truly_shared},
               {"on_first_line", access.on_first_line},
               {"name", or_null(access.name.path)},
               {"type", or_null(access.name.type)},
               {"storage", storage_json(access.name.storage)}};
  json.update(place_json(access.stack));
  json["allocation"] = allocation_json(access.allocation);
  return json;
}

Json thread_pair_json(const ThreadPair& pair) {
  return {{"tids", {pair.first_tid, pair.second_tid}}, {"count", pair.count}};
}

Json fence_json(const FenceFinding& fence) {
  Json json = {{"instruction", fence.instruction},
               {"share", fence.share},
               {"samples", fence.samples},
               {"contended", fence.contended},
               {"advice", fence.advice}};
  json.update(place_json(fence.stack));
  return json;
}

Json thread_json(const ThreadSummary& thread) {
  return {{"pid", thread.pid},
          {"tid", thread.tid},
          {"name", or_null(thread.name)},
          {"samples", thread.samples}};
}

}  // namespace

Json quality_json(const Quality& quality, const std::optional<HardwareSummary>& hardware) {
  Json json = {
      {"method", quality.method.name},           {"note", or_null(quality.method.note)},
      {"samples", quality.counts.samples},       {"lost", quality.counts.lost},
      {"unresolved", quality.unresolved_share},  {"watch_windows", quality.counts.watch_windows},
      {"watch_hits", quality.counts.watch_hits}, {"conclusive", quality.conclusive},
      {"reason", or_null(quality.reason)},       {"warnings", quality.warnings}};
  json.update(hardware_totals_json(hardware));
  return json;
}

Json stack_json(const Stack& stack) {
  Json list = Json::array();
  for (const Frame& frame : stack) list.push_back(frame.function);
  return list;
}

Json line_json(const LineFinding& line) {
  Json json = {{"address", address_json(line.address)},
               {"verdict", to_string(line.verdict)},
               {"share", line.share},
               {"samples", line.samples},
               {"subject", line.subject},
               {"line_size", line.line_size},
               {"line_count", line.line_count},
               {"scattered", line.scattered},
               {"separate_objects", line.separate_objects},
               {"shared_mapping", line.shared_mapping},
               {"advice", line.advice},
               {"accesses", json_list(line.accesses, line_access_json)},
               {"pairs", json_list(line.pairs, thread_pair_json)},
               {"activity", line.activity}};
  add_line_gain(line, json);
  add_line_hardware(line, json);
  return json;
}

Json report_json(const Report& report) {
  Json json = {{"command", report.command},
               {"duration_ns", report.duration_ns},
               {"activity_step_ns", report.activity_step_ns},
               {"min_share", report.options.min_share},
               {"quality", quality_json(report.quality, report.hardware)},
               {"lines", json_list(report.lines, line_json)},
               {"hitm_lines", hitm_lines_json(report)},
               {"locks", Json::array()},
               {"fences", json_list(report.fences, fence_json)},
               {"threads", json_list(report.threads, thread_json)}};
  add_locks_json(json, report.locks);
  return json;
}

}  // namespace contend::cli
