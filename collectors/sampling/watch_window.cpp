#include "collectors/sampling/watch_window.hpp"

#include <sys/ioctl.h>

#include "base/statistics.hpp"
#include "collectors/sampling/event_config.hpp"
#include "collectors/system/perf_event.hpp"

namespace contend {

WatchWindow::WatchWindow(const WatchRequest& request, bool with_switches) {
  constexpr size_t kRingBytes = 64 << 10;  // for every hit that the slots allow, and some switches
  int ring_tid = -1;
  std::vector<size_t> hits;
  for (const WatchedWord& word : request) {
    OpenedEvent event = open_perf_event(
        watch_attr(word.address, word.reads_too, with_switches && word.tid != ring_tid), word.tid);
    if (!event) continue;
    if (word.tid != ring_tid) {
      auto ring = Ring::map(FileDescriptor(dup(event.fd.get())), kRingBytes);
      if (!ring) continue;
      rings_.push_back(std::move(*ring));
      ring_tid = word.tid;
    } else if (!rings_.back().adopt(event.fd)) {
      continue;
    }
    watchpoints_.push_back(std::move(event.fd));
    hits.push_back(word.hits);
  }
  complete_ = watchpoints_.size() == request.size();
  for (size_t i = 0; i < watchpoints_.size(); ++i)
    ioctl(watchpoints_[i].get(), PERF_EVENT_IOC_REFRESH, hits[i]);
}

void WatchWindow::disarm() {
  for (const FileDescriptor& watchpoint : watchpoints_) {
    ioctl(watchpoint.get(), PERF_EVENT_IOC_DISABLE, 0);
  }
  watchpoints_.clear();
}

std::optional<uint64_t> measure_trap_ns() {
  volatile uint64_t word = 0;
  WatchWindow window(WatchRequest{{.address = reinterpret_cast<uint64_t>(&word)}});
  if (!window.armed()) return std::nullopt;
  for (size_t i = 0; i < kHitsPerWord; ++i) word = i;
  window.disarm();

  const RecordParser parser(watch_attr(0, false));
  Ring& ring = window.rings().front();
  std::vector<double> gaps;
  uint64_t previous = 0;
  for (ring.refresh(); !ring.front().empty(); ring.pop()) {
    const uint64_t time = parser.time_of(ring.front());
    if (previous != 0) gaps.push_back(double(time - previous));
    previous = time;
  }
  if (gaps.empty()) return std::nullopt;
  return uint64_t(median(gaps));
}

}  // namespace contend
