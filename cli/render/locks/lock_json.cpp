#include "cli/render/locks/lock_json.hpp"

#include "cli/render/frames.hpp"
#include "cli/render/report_json.hpp"

namespace contend::cli {
namespace {

void add_tally(Json& json, const FutexTally& tally) {
  json["waits"] = tally.waits();
  for (const FutexTally::Field& field : FutexTally::fields()) json[field.name] = tally.*field.value;
}

void add_stack(Json& json, const Stack& stack) {
  const Frame* frame = user_frame(stack);
  json["source"] = frame != nullptr ? or_null(source_of(*frame)) : Json();
  json["stack"] = stack_json(stack);
}

Json sites_json(const std::vector<WaitSite>& sites) {
  Json list = Json::array();
  for (const WaitSite& site : sites) {
    list.push_back({{"wait_ns", site.wait_ns}, {"samples", site.samples}});
    add_stack(list.back(), site.stack);
  }
  return list;
}

Json waits_json(const std::vector<WaitFinding>& waits) {
  Json list = Json::array();
  for (const WaitFinding& wait : waits) {
    Json json = {{"name", wait.name},
                 {"kind", to_string(wait.kind)},
                 {"address", wait.instances > 0 ? address_json(wait.address) : Json()},
                 {"instances", wait.instances > 0 ? Json(wait.instances) : Json()},
                 {"process_shared", wait.process_shared},
                 {"estimated", wait.estimated}};
    add_tally(json, wait.tally);
    const auto of_waits = [&](uint64_t ns) { return wait.tally.waits() > 0 ? Json(ns) : Json(); };
    json.update({{"median_ns", of_waits(wait.median_ns)},
                 {"p99_ns", of_waits(wait.p99_ns)},
                 {"max_ns", of_waits(wait.max_ns)},
                 {"waiters", sites_json(wait.waiters)}});
    if (is_lock(wait.kind))
      json.update({{"holders", sites_json(wait.holders)}, {"advice", wait.advice}});
    list.push_back(std::move(json));
  }
  return list;
}

Json open_waits_json(const std::vector<OpenWait>& waits) {
  Json list = Json::array();
  for (const OpenWait& wait : waits) {
    list.push_back({{"pid", wait.pid},
                    {"tid", wait.tid},
                    {"thread", or_null(wait.thread)},
                    {"name", wait.name},
                    {"kind", to_string(wait.kind)},
                    {"address", address_json(wait.address)},
                    {"wait_ns", wait.wait_ns},
                    {"owner_tid", wait.owner_tid != 0 ? Json(wait.owner_tid) : Json()},
                    {"deadlocked", wait.deadlocked}});
    add_stack(list.back(), wait.stack);
  }
  return list;
}

}  // namespace

Json futex_totals_json(const FutexTotals& totals) {
  Json json = {{"calls", totals.calls()}};
  add_tally(json, totals.tally());
  json["missed"] = totals.missed;
  json["operations"] = Json::object();
  for (const FutexOperation& operation : totals.operations) {
    Json& entry = json["operations"][operation.name] = {{"calls", operation.calls}};
    add_tally(entry, operation.tally);
  }
  return json;
}

void add_locks_json(Json& report, const LockFindings& findings) {
  report["quality"]["locks_observed"] = findings.observed;
  report["quality"]["locks_reason"] = or_null(findings.reason);
  report["locks"] = waits_json(findings.locks);
  report["idle"] = waits_json(findings.idle);
  report["open_waits"] = open_waits_json(findings.open);
  report["futex"] = nullptr;
  if (!findings.observed) return;
  report["futex"] = futex_totals_json(findings.totals);
  report["futex"].update({{"stacks", findings.totals.stacks},
                          {"dropped_stacks", findings.totals.dropped_stacks},
                          {"unattributed_wait_ns", findings.unattributed_ns}});
}

}  // namespace contend::cli
