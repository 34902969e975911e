#include "sim/hotspot/stepper.hpp"

#include <algorithm>
#include <deque>
#include <set>

namespace contend::sim::hotspot {
namespace {

constexpr size_t kDeepestNesting = 2000;
// Of objects and lock records, over all steps. It bounds the memory of a trace and of its JSON.
constexpr size_t kMostShown = 100'000;

// Why an object that the step left alone is as it was.
std::string quiet_reason(const Step& step) {
  switch (step.op) {
    case Op::Peek: return "Reading the word changes nothing.";
    case Op::Gc: return "A full collection resets only idle biases, and deflates nothing.";
    case Op::Deflate: return "There is no monitor to deflate.";
    case Op::Sleep:
      return fmt::format("{} s pass. Idle monitors are deflated once a minute.",
                         step.sleep_ms / 1000);
    case Op::Die:
      return fmt::format("{} ends. No word changes, not even one biased to it.", step.thread);
    case Op::UserHash: return "An overridden hashCode() never looks at the word.";
    case Op::Exit: return fmt::format("{}'s innermost enter was of another object.", step.thread);
    default: return fmt::format("{} has not got this far yet.", step.thread);
  }
}

class Stepper {
 public:
  Stepper(const JvmOptions& options, const std::vector<Step>& steps) : jvm_(options) {
    for (const Step& step : steps) {
      if (step.thread != 0) jvm_.start_thread(step.thread);
    }
  }

  StepView play(const Step& step) {
    check_objects_exist(step);
    if (is_vm_op(step.op)) {
      run_vm_op(step);
    } else {
      check_thread_is_free(step);
      if (step.op == Op::Exit) check_exit(step);
      schedule(step);
      settle();
    }
    return view_after(step, jvm_.state(), jvm_.take_reasons(), quiet_reason(step));
  }

 private:
  // One operation on one object. A thread that blocks inside a range keeps the rest for later.
  struct Action {
    const Step* step;
    Op op;
    ObjectId object;
  };

  const JavaThread& thread(ThreadName name) const { return jvm_.state().threads.at(name); }

  void check_objects_exist(const Step& step) const {
    const bool needs_none = step.op == Op::Gc || step.op == Op::Deflate || step.op == Op::Sleep ||
                            step.op == Op::Die || step.op == Op::Exit;
    if (step.op == Op::New || (needs_none && !step.names_object)) return;
    for (ObjectId id = step.first; id <= step.last; ++id) {
      if (jvm_.state().objects.contains(id)) continue;
      throw step.illegal(fmt::format("object {} does not exist", id),
                         fmt::format("Allocate it first, with VM:new@{}.", id));
    }
  }

  void check_thread_is_free(const Step& step) const {
    const JavaThread& actor = thread(step.thread);
    switch (actor.status) {
      case ThreadStatus::Running: return;
      case ThreadStatus::Blocked:
        throw step.illegal(fmt::format("{} is blocked on object {}", step.thread, actor.stalled_on),
                           fmt::format("{} holds it and must exit or wait first.",
                                       *jvm_.state().objects.at(actor.stalled_on).holder));
      case ThreadStatus::Waiting:
        throw step.illegal(fmt::format("{} is waiting on object {}", step.thread, actor.stalled_on),
                           "Another thread must enter, notify and exit first.");
      case ThreadStatus::Dead:
        throw step.illegal(fmt::format("{} has ended", step.thread), "Use another thread.");
    }
  }

  // Blocks nest, so the objects named must be those of the thread's innermost enters.
  void check_exit(const Step& step) const {
    const std::vector<LockRecord>& records = thread(step.thread).records;
    if (!step.names_object && !records.empty()) return;
    for (ObjectId id = step.first; id <= step.last; ++id) check_holds(step, id);
    std::set<ObjectId> closed;
    for (auto record = records.rbegin(); int(closed.size()) <= step.last - step.first; ++record) {
      if (step.covers(record->object) && closed.insert(record->object).second) continue;
      throw step.illegal(fmt::format("{} is still inside a later enter, of object {}", step.thread,
                                     record->object),
                         "Synchronized blocks nest: exit the innermost first.");
    }
  }

  void check_holds(const Step& step, ObjectId id) const {
    const auto object = jvm_.state().objects.find(id);
    if (object != jvm_.state().objects.end() && object->second.holder == step.thread) return;
    throw step.illegal(
        fmt::format("{} does not hold object {} (IllegalMonitorStateException)", step.thread, id),
        fmt::format("Put {}:enter@{} before it.", step.thread, id));
  }

  void run_vm_op(const Step& step) {
    if (step.op == Op::Gc) jvm_.collect_garbage();
    if (step.op == Op::Deflate) jvm_.deflate_idle_monitors();
    if (step.op == Op::Sleep) jvm_.sleep(step.sleep_ms);
    if (step.op != Op::New) return;
    for (ObjectId id = step.first; id <= step.last; ++id) {
      const auto old = jvm_.state().objects.find(id);
      if (old != jvm_.state().objects.end() &&
          (old->second.holder || (old->second.monitor && !old->second.monitor->wait_set.empty()))) {
        throw step.illegal(fmt::format("object {} exists and is in use", id),
                           "Give the new object another number.");
      }
      jvm_.allocate(id);
    }
  }

  void schedule(const Step& step) {
    std::deque<Action>& actions = pending_[step.thread];
    const ObjectId last = step.op == Op::Die ? step.first : step.last;
    for (ObjectId id = step.first; id <= last; ++id) {
      actions.push_back({&step, step.op == Op::Sync ? Op::Enter : step.op, id});
      if (step.op == Op::Sync) actions.push_back({&step, Op::Exit, id});
    }
  }

  // A timed wait is long beside a lock operation, so it runs out only when nobody else can move.
  void settle() {
    for (bool moved = true; moved;) {
      moved = false;
      for (auto& [name, actions] : pending_) {
        for (; !actions.empty() && !thread(name).is_stalled(); actions.pop_front()) {
          perform(name, actions.front());
          moved = true;
        }
      }
      if (moved || timed_waiters_.empty()) continue;
      const ThreadName name = timed_waiters_.front();
      timed_waiters_.pop_front();
      if (thread(name).status == ThreadStatus::Waiting) jvm_.time_out(name);
      moved = true;
    }
  }

  void perform(ThreadName name, const Action& action) {
    const auto& [step, op, object] = action;
    const std::vector<LockRecord>& records = thread(name).records;
    switch (op) {
      case Op::Enter:
        if (records.size() == kDeepestNesting) {
          throw step->illegal(fmt::format("{} is {} blocks deep", name, kDeepestNesting),
                              "That is the limit: exit some first, or use sync.");
        }
        return jvm_.enter(name, object);
      case Op::Exit: return jvm_.exit(name);
      case Op::Hash: return jvm_.identity_hash(name, object);
      case Op::Holds: return jvm_.holds_lock(name, object);
      case Op::TimedWait: timed_waiters_.push_back(name); [[fallthrough]];
      case Op::Wait: check_holds(*step, object); return jvm_.wait(name, object);
      case Op::Notify:
      case Op::NotifyAll:
        check_holds(*step, object);
        return jvm_.notify(name, object, op == Op::NotifyAll);
      case Op::Die:
        if (!records.empty()) {
          throw step->illegal(
              fmt::format("{} still holds object {}", name, records.back().object),
              "A thread leaves its synchronized blocks before it ends: exit first.");
        }
        return jvm_.end_thread(name);
      default: return;
    }
  }

  Jvm jvm_;
  std::map<ThreadName, std::deque<Action>> pending_;
  std::deque<ThreadName> timed_waiters_;
};

}  // namespace

LockTrace play_scenario(const JvmOptions& options, const std::vector<Step>& steps) {
  options.check();
  LockTrace trace{.options = options};
  Stepper stepper(options, steps);
  size_t shown = 0;
  for (const Step& step : steps) {
    const StepView& view = trace.steps.emplace_back(stepper.play(step));
    shown += view.objects.size();
    for (const auto& [name, thread] : view.threads) shown += thread.records.size();
    if (shown > kMostShown) {
      throw step.illegal(
          fmt::format("the trace would show over {} objects and lock records", kMostShown),
          "Use fewer steps or smaller ranges.");
    }
  }
  return trace;
}

}  // namespace contend::sim::hotspot
