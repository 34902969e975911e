#include "record/go/goroutine_waits.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <utility>

#include "base/clock.hpp"
#include "base/error.hpp"
#include "collectors/sampling/process_memory.hpp"
#include "record/go/lock_groups.hpp"
#include "symbols/stack/source_frames.hpp"

namespace contend::go {
namespace {

// Each takes 2 MiB of the kernel's memory.
constexpr long kMostTraced = 64;

// Its last events may not have arrived yet.
bool is_ending(int pid, const Mapping& mapping) {
  uint8_t byte = 0;
  return read_process_memory(pid, mapping.start, {&byte, 1}) == 0 &&
         (errno == ESRCH || errno == EFAULT);
}

}  // namespace

GoroutineWaits::GoroutineWaits(Symbolizer& symbolizer, ImageFinder image_of, bool wanted)
    : symbolizer_(symbolizer), image_of_(std::move(image_of)) {
  for (const auto& runtime : symbolizer.runtimes()) {
    if (wanted && runtime_ == nullptr) runtime_ = dynamic_cast<GoRuntime*>(runtime.get());
  }
}

void GoroutineWaits::note(const Event& event) {
  if (runtime_ == nullptr) return;
  if (const auto* mapped = std::get_if<Mapped>(&event.what)) {
    const Mapping& mapping = mapped->mapping;
    const auto is_known = [&](const GoProcess& each) {
      return each.pid == event.pid && each.mapping.inode == mapping.inode;
    };
    if (mapping.executable && runtime_->is_go(mapping) && std::ranges::none_of(running_, is_known))
      running_.push_back({event.pid, mapping, std::max(event.time_ns, began_ns_)});
    return;
  }
  const auto* renamed = std::get_if<Renamed>(&event.what);
  const bool exits = std::holds_alternative<Exited>(event.what) && event.tid == event.pid;
  if (!exits && (renamed == nullptr || !renamed->by_exec)) return;
  running_.remove_if([&](GoProcess& process) {
    if (process.pid == event.pid) end(process, event.time_ns, false);
    return process.pid == event.pid;
  });
}

void GoroutineWaits::end(GoProcess& process, uint64_t time_ns, bool is_alive) {
  if (process.traced) {
    process.traced->end(time_ns, is_alive);
    if (process.traced->has_waits()) return ended_.push_back(std::move(process.traced));
    traced_ns_ += std::exchange(process.traced, nullptr)->take_waits().traced_ns;
  } else if (process.refusal.empty()) {
    missed_ns_ += time_ns - std::min(time_ns, process.mapped_ns);
  }
  if (!process.refusal.empty()) note_unseen(process.mapping, process.refusal);
}

void GoroutineWaits::note_unseen(const Mapping& mapping, const std::string& why) {
  constexpr size_t kMostNamed = 3;
  if (unseen_.size() < kMostNamed) {
    unseen_.insert(
        fmt::format("The Go locks of {} were not seen: {}", symbols::base_name(mapping.path), why));
  }
}

void GoroutineWaits::start_tracing(GoProcess& process) {
  const auto is_traced = [](const GoProcess& each) { return each.traced != nullptr; };
  const auto image = image_of_(process.pid);
  const auto code = runtime_->semaphores_at(*image, process.mapping.start);
  const Mapping* mapping = code ? image->find(code->on_acquire.address) : nullptr;
  if (mapping == nullptr) {
    process.refusal = "its runtime was not recognised. Build it with Go 1.18 or later.";
  } else if (std::ranges::count_if(running_, is_traced) >= kMostTraced) {
    process.refusal = fmt::format(
        "{} Go processes were being traced already. Attach to it alone, with -p.", kMostTraced);
  } else {
    process.traced = std::make_unique<TracedProcess>(symbolizer_, image, *mapping, *code);
    missed_ns_ += monotonic_ns() - process.mapped_ns;
  }
}

void GoroutineWaits::drain() {
  for (GoProcess& process : running_) {
    if (!process.refusal.empty() || is_ending(process.pid, process.mapping)) continue;
    try {
      process.traced ? process.traced->drain() : start_tracing(process);
    } catch (const Error& error) {
      if (is_ending(process.pid, process.mapping)) continue;
      process.refusal = fmt::format("{}. {}", error.what(), error.remedy());
      end(process, monotonic_ns(), false);
    }
  }
}

void GoroutineWaits::stop() {
  const uint64_t now_ns = monotonic_ns();
  for (GoProcess& process : std::exchange(running_, {}))
    end(process, now_ns, !is_ending(process.pid, process.mapping));
}

void GoroutineWaits::add_to(LockProfile& profile) {
  if (!profile.observed) return;
  LockGroups groups(profile);
  const auto add = [&](TracedProcess& process) {
    const ProcessWaits waits = process.take_waits();
    WaitPlaces& places = process.places();
    groups.add(
        waits, places.image().owner(), places.stacks(),
        [&](const LockId& lock, const LockWaits& sums) { return places.name_of(lock, sums); });
    traced_ns_ += waits.traced_ns;
    if (waits.missed_sleepers) {
      unseen_.insert(
          "Some goroutines that were waiting already could not be read, so the totals of Go's "
          "locks are too low.");
    }
  };
  for (const auto& process : std::exchange(ended_, {})) add(*process);
  for (GoProcess& process : running_) {
    if (process.traced) add(*process.traced);
    if (!process.refusal.empty()) note_unseen(process.mapping, process.refusal);
  }
  groups.finish();
  // The totals could then be a fifth too low.
  if (std::exchange(missed_ns_, 0) * 4 > std::exchange(traced_ns_, 0)) {
    unseen_.insert(
        "Go's locks are traced from some milliseconds after a program starts, which missed much "
        "of this run. Record for longer.");
  }
  for (const std::string& why : std::exchange(unseen_, {}))
    profile.unseen += (profile.unseen.empty() ? "" : " ") + why;
}

}  // namespace contend::go
