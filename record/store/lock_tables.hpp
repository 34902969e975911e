// The tables of a recording that hold its futex waits.
#pragma once

#include <functional>

#include "model/locks.hpp"
#include "record/store/process_columns.hpp"

namespace contend::store {

void tally_columns(auto& column, auto& tally) {
  for (const FutexTally::Field& field : FutexTally::fields())
    column(field.name, tally.*field.value);
}

constexpr auto kFutexRunColumns = [](auto& column, auto& profile) {
  column("observed", profile.observed);
  column("reason", profile.reason);
  column("unseen", profile.unseen);
  column("every_call", profile.totals.every_call);
  column("missed", profile.totals.missed);
  column("stacks", profile.totals.stacks);
  column("dropped_stacks", profile.totals.dropped_stacks);
  column("lock_calls_ns", profile.totals.lock_calls_ns);
  column("runnable_ns", profile.totals.runnable_ns);
};

constexpr auto kFutexOperationColumns = [](auto& column, auto& operation) {
  column("name", operation.name);
  column("calls", operation.calls);
  tally_columns(column, operation.tally);
};

constexpr auto kWaitColumns = [](auto& column, auto& wait) {
  column("name", wait.name);
  column("kind", wait.kind);
  column("address", wait.address);
  column("instances", wait.instances);
  column("hottest_ns", wait.hottest_ns);
  column("process_shared", wait.process_shared);
  column("estimated", wait.estimated);
  column("goroutines", wait.goroutines);
  tally_columns(column, wait.tally);
  column("median_ns", wait.median_ns);
  column("p99_ns", wait.p99_ns);
  column("max_ns", wait.max_ns);
  column("provisional", wait.provisional);
  column("file", wait.declared.file);
  column("line", wait.declared.line);
};

constexpr auto kWaitSiteColumns = [](auto& column, auto& site) {
  column("stack", site.stack);
  column("wait_ns", site.wait_ns);
  column("samples", site.samples);
};

constexpr auto kOpenWaitColumns = [](auto& column, auto& wait) {
  column("pid", wait.pid);
  column("tid", wait.tid);
  column("thread", wait.thread);
  column("goroutine", wait.goroutine);
  column("name", wait.name);
  column("kind", wait.kind);
  column("address", wait.address);
  column("wait_ns", wait.wait_ns);
  column("owner_tid", wait.owner_tid);
  column("provisional", wait.provisional);
  column("stack", wait.stack);
  program_columns(column, wait.program);
};

// The stacks have the same columns as the recording's others.
void lock_tables(const auto& file, auto& profile, const auto& stack_columns,
                 const auto& frame_columns) {
  file.single("futex_run", profile, kFutexRunColumns);
  file.rows("futex_operations", profile.totals.operations, kFutexOperationColumns);
  file.rows("wait_stacks", profile.stacks, stack_columns);
  file.children("wait_frames", "stack", profile.stacks, std::identity(), frame_columns);
  file.rows("waits", profile.waits, kWaitColumns);
  file.children("waiters", "wait", profile.waits, &WaitEvidence::waiters, kWaitSiteColumns);
  file.children("holders", "wait", profile.waits, &WaitEvidence::holders, kWaitSiteColumns);
  file.children("wait_processes", "wait", profile.waits, &WaitEvidence::processes, kProcessColumns);
  file.rows("open_waits", profile.open, kOpenWaitColumns);
}

}  // namespace contend::store
