#include "record/samples/watch_hits.hpp"

namespace contend {

void WatchHits::add(const Event& event, const WatchHit& hit) {
  ++target_.counts.watch_hits;
  planner_.note_trap(event.tid, target_.since_start(event.time_ns));
  const auto image = target_.processes.image(event.pid);
  const auto position = target_.code.find(*image, hit.state.registers.ip());
  if (!position) return;
  const auto access = decode_watch_hit(*position->code, position->index, hit.state, hit.address);
  if (!access) return;
  SampleContext context = target_.unwind(image, hit.state);
  planner_.note_hit(target_.observe(event, hit.cpu, context, *access, Sighting::Watched),
                    target_.threads);
}

WatchRequest WatchHits::next_window(uint64_t now_ns) {
  close_window(target_.since_start(now_ns));
  return planner_.plan(target_.since_start(now_ns), target_.threads, target_.processes);
}

void WatchHits::window_opened(uint64_t began_ns, uint64_t armed_ns, uint64_t setup_ns,
                              bool complete) {
  ++target_.counts.watch_windows;
  target_.threads.begin_watch(target_.since_start(began_ns));
  planner_.window_opened(target_.since_start(armed_ns), setup_ns, complete);
}

void WatchHits::close_window(uint64_t since_start_ns) {
  for (const ObservedAccess& hit : planner_.window_closed(since_start_ns, target_.threads)) {
    timer_.note_hit(hit);
    target_.epoch.push_back(hit);
  }
}

}  // namespace contend
