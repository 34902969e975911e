// The JSON of `sim lock`. docs/java-locks.md describes it.
#include <fmt/format.h>

#include "render/lock_trace.hpp"

namespace contend {
namespace {

namespace hotspot = sim::hotspot;

Json mark_word_json(hotspot::MarkWord mark) { return fmt::format("{:#018x}", mark.bits()); }

Json java_thread_name_json(std::optional<hotspot::ThreadName> name) {
  return name ? Json(std::string{*name}) : Json();
}

Json java_monitor_json(const hotspot::JavaObject& object) {
  if (!object.monitor) return {};
  const hotspot::Monitor& monitor = *object.monitor;
  return {{"address", address_json(monitor.address)},
          {"header", mark_word_json(monitor.header)},
          {"owner", java_thread_name_json(object.holder)},
          {"anonymous_owner", monitor.anonymous_owner},
          {"recursions", monitor.recursions},
          {"queue", json_list(monitor.wake_order(), java_thread_name_json)},
          {"wait_set", json_list(monitor.wait_set, java_thread_name_json)}};
}

Json java_object_json(const hotspot::ObjectView& view) {
  Json fields = Json::array();
  for (const hotspot::BitField& field : view.fields) {
    fields.push_back({{"name", field.name},
                      {"low", field.low},
                      {"width", field.width},
                      {"bits", fmt::format("{:0{}b}", field.value, field.width)},
                      {"value", field.meaning}});
  }
  return {{"object", view.id},
          {"named", view.named},
          {"state", view.state},
          {"lock", to_string(view.object.mark.state())},
          {"word", mark_word_json(view.object.mark)},
          {"fields", std::move(fields)},
          {"holder", java_thread_name_json(view.object.holder)},
          {"hash", view.hash ? address_json(*view.hash) : Json()},
          {"monitor", java_monitor_json(view.object)},
          {"reason", view.reason}};
}

Json java_thread_json(hotspot::ThreadName name, const hotspot::JavaThread& thread) {
  using Kind = hotspot::LockRecord::Kind;
  Json records = Json::array();
  for (const hotspot::LockRecord& record : thread.records) {
    const bool has_header = record.kind == Kind::Displaced || record.kind == Kind::Recursive;
    records.push_back({{"object", record.object},
                       {"address", address_json(record.address)},
                       {"kind", to_string(record.kind)},
                       {"displaced", has_header ? mark_word_json(record.displaced) : Json()}});
  }
  return {{"name", java_thread_name_json(name)},
          {"status", to_string(thread.status)},
          {"on", thread.is_stalled() ? Json(thread.stalled_on) : Json()},
          {"lock_records", std::move(records)},
          {"lock_stack", thread.lock_stack}};
}

Json lock_step_json(const hotspot::StepView& view) {
  Json threads = Json::array();
  for (const auto& [name, thread] : view.threads) threads.push_back(java_thread_json(name, thread));
  const bool biasable = view.prototype.has_bias_pattern();
  return {{"step", view.step.text},
          {"state", view.state},
          {"reason", view.reason},
          {"objects", json_list(view.objects, java_object_json)},
          {"threads", std::move(threads)},
          {"class",
           {{"prototype", mark_word_json(view.prototype)},
            {"biasable", biasable},
            {"epoch", biasable ? Json(view.prototype.epoch()) : Json()},
            {"revocations", view.revocations}}},
          {"clock_ms", view.clock_ms}};
}

}  // namespace

Json lock_trace_json(const hotspot::LockTrace& trace) {
  return {{"source", "simulated"},
          {"jdk", trace.options.jdk},
          {"biased", trace.options.biased},
          {"compact_headers", trace.options.compact_headers},
          {"steps", json_list(trace.steps, lock_step_json)}};
}

}  // namespace contend
