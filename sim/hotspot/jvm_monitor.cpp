// Inflated locks: the monitor's owner and queues, wait and notify, and deflation.
#include "sim/hotspot/jvm.hpp"

namespace contend::sim::hotspot {
namespace {

constexpr uint64_t kFirstMonitorAddress = 0x6000'0000'1000;
constexpr uint64_t kMonitorBytes = 0x100;
constexpr uint64_t kDeflationIntervalMs = 60'000;  // -XX:GuaranteedAsyncDeflationInterval

ThreadName take_front(std::vector<ThreadName>& queue) {
  const ThreadName front = queue.front();
  queue.erase(queue.begin());
  return front;
}

}  // namespace

// Only a held lock is ever inflated.
void Jvm::inflate(ThreadName name, ObjectId id) {
  JavaObject& object = state_.objects.at(id);
  if (state_.options.compact_headers && !state_.hash_of(id)) {
    assign_hash(id);
    explain(id, "A compact header finds its monitor in a table, by hash, so it gets one.");
  }
  const uint64_t address = kFirstMonitorAddress + kMonitorBytes * monitors_made_++;
  object.monitor = Monitor{.address = address,
                           .header = *state_.header_of(id),
                           .anonymous_owner = state_.options.has_lock_stack()};
  object.mark = state_.options.compact_headers ? object.mark.with_tag(MarkWord::kInflatedTag)
                                               : MarkWord::inflated(address);
  claim_monitor(name, id);
}

// Moves a lock from its holder's lock stack into its monitor. Only the holder can.
void Jvm::claim_monitor(ThreadName name, ObjectId id) {
  JavaObject& object = state_.objects.at(id);
  if (!object.monitor->anonymous_owner || object.holder != name) return;
  JavaThread& thread = state_.threads.at(name);
  object.monitor->anonymous_owner = false;
  object.monitor->recursions = int(std::erase(thread.lock_stack, id)) - 1;
  for (LockRecord& record : thread.records) {
    if (record.object == id) record.kind = LockRecord::Kind::Monitor;
  }
}

void Jvm::enter_monitor(ThreadName name, ObjectId id) {
  JavaObject& object = state_.objects.at(id);
  claim_monitor(name, id);
  if (!object.holder) {
    take_monitor(name, id);
    explain(id, "{} takes the free monitor with one CAS.", name);
  } else if (object.holder == name) {
    ++object.monitor->recursions;
    push_record(name, id, LockRecord::Kind::Monitor);
    explain(id, "{} owns the monitor, which counts the re-entry.", name);
  } else {
    queue_for_monitor(name, id);
    explain(id, "{} owns the monitor, so {} spins, queues and parks.", *object.holder, name);
  }
}

void Jvm::take_monitor(ThreadName name, ObjectId id) {
  JavaThread& thread = state_.threads.at(name);
  JavaObject& object = state_.objects.at(id);
  if (!thread.saved_recursions) push_record(name, id, LockRecord::Kind::Monitor);
  object.holder = name;
  object.monitor->recursions = thread.saved_recursions.value_or(0);
  thread.saved_recursions.reset();
  thread.status = ThreadStatus::Running;
}

void Jvm::queue_for_monitor(ThreadName name, ObjectId id) {
  Monitor& monitor = *state_.objects.at(id).monitor;
  if (state_.options.has_lock_stack()) {
    monitor.entry_list.push_back(name);
  } else {
    monitor.arrivals.insert(monitor.arrivals.begin(), name);
  }
  JavaThread& thread = state_.threads.at(name);
  thread.status = ThreadStatus::Blocked;
  thread.stalled_on = id;
}

void Jvm::exit_monitor(ThreadName name, ObjectId id) {
  claim_monitor(name, id);
  Monitor& monitor = *state_.objects.at(id).monitor;
  if (monitor.recursions > 0) {
    --monitor.recursions;
    return explain(id, "{} ends a re-entry and still owns the monitor.", name);
  }
  explain(id, "{} releases the monitor, which stays inflated.", name);
  release_monitor(id);
}

void Jvm::release_monitor(ObjectId id) {
  JavaObject& object = state_.objects.at(id);
  Monitor& monitor = *object.monitor;
  object.holder.reset();
  monitor.recursions = 0;
  const bool newest_first = monitor.entry_list.empty() && monitor.arrivals.size() > 1;
  if (monitor.entry_list.empty()) monitor.entry_list.swap(monitor.arrivals);
  if (monitor.entry_list.empty()) return;
  const ThreadName heir = take_front(monitor.entry_list);
  take_monitor(heir, id);
  explain(id, "{}{} wakes and takes it.", heir, newest_first ? ", the last to queue," : "");
}

void Jvm::wait(ThreadName name, ObjectId id) {
  revoke_bias(name, id, "calls wait");
  JavaObject& object = state_.objects.at(id);
  if (!object.monitor) {
    explain(id, "Only a monitor has a wait set, so the lock inflates.");
    inflate(name, id);
  }
  claim_monitor(name, id);
  JavaThread& thread = state_.threads.at(name);
  thread.status = ThreadStatus::Waiting;
  thread.stalled_on = id;
  thread.saved_recursions = object.monitor->recursions;
  object.monitor->wait_set.push_back(name);
  explain(id, "{} joins the wait set and releases the monitor.", name);
  release_monitor(id);
}

void Jvm::time_out(ThreadName name) {
  const ObjectId id = state_.threads.at(name).stalled_on;
  JavaObject& object = state_.objects.at(id);
  std::erase(object.monitor->wait_set, name);
  explain(id, "{} times out and {}.", name,
          object.holder ? "queues for the monitor" : "takes the monitor back");
  if (object.holder) return queue_for_monitor(name, id);
  take_monitor(name, id);
}

void Jvm::notify(ThreadName name, ObjectId id, bool all) {
  revoke_bias(name, id, all ? "calls notifyAll" : "calls notify");
  JavaObject& object = state_.objects.at(id);
  if (!object.monitor) return explain(id, "A thin lock has no waiters, so nothing inflates.");
  claim_monitor(name, id);
  Monitor& monitor = *object.monitor;
  if (monitor.wait_set.empty()) return explain(id, "The wait set is empty.");
  do {
    const ThreadName waiter = take_front(monitor.wait_set);
    queue_for_monitor(waiter, id);
    // On JDK 17 a notified thread skips the arrivals if the entry list is empty.
    if (monitor.entry_list.empty()) monitor.entry_list.push_back(take_front(monitor.arrivals));
    explain(id, "{} moves from the wait set to the queue, and sleeps on until {} lets go.", waiter,
            name);
  } while (all && !monitor.wait_set.empty());
}

void Jvm::deflate_idle_monitors() {
  last_deflation_ms_ = state_.clock_ms;
  for (auto& [id, object] : state_.objects) {
    if (!object.monitor) continue;
    if (object.holder || !object.monitor->wait_set.empty()) {
      explain(id, "Deflation skips a monitor that is {}.", object.holder ? "held" : "waited on");
      continue;
    }
    object.mark = *state_.header_of(id);
    object.monitor.reset();
    explain(id, "The idle monitor is deflated: the word gets its header back{}.",
            state_.options.biased ? ", but never a bias" : "");
  }
}

void Jvm::sleep(uint64_t duration_ms) {
  state_.clock_ms += duration_ms;
  const uint64_t since_deflation = state_.clock_ms - last_deflation_ms_;
  if (since_deflation < kDeflationIntervalMs) return;
  deflate_idle_monitors();
  last_deflation_ms_ -= since_deflation % kDeflationIntervalMs;
}

}  // namespace contend::sim::hotspot
