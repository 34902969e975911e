#include "collectors/sampling/record_queue.hpp"

#include <pthread.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>

#include <queue>

#include "base/clock.hpp"
#include "base/error.hpp"

namespace contend {

RecordQueue::RecordQueue()
    : filling_(epoll_create1(EPOLL_CLOEXEC)), stop_(eventfd(0, EFD_CLOEXEC)) {
  epoll_event stopped{.events = EPOLLIN, .data = {.u32 = 1}};
  if (epoll_ctl(filling_.get(), EPOLL_CTL_ADD, stop_.get(), &stopped) != 0)
    throw Error::system("cannot wait for samples");
  collector_ = std::thread([this] { collect_while_filling(); });
}

RecordQueue::~RecordQueue() {
  eventfd_write(stop_.get(), 1);
  collector_.join();
}

uint64_t RecordQueue::settled_ns() {
  constexpr uint64_t kSettlingNs = 300'000;
  return monotonic_ns() - kSettlingNs;
}

void RecordQueue::add(StreamKind kind, Ring& ring, const RecordParser& parser) {
  const std::lock_guard lock(mutex_);
  streams_.push_back({kind, &ring, &parser});
  epoll_event readable{.events = EPOLLIN | EPOLLET};
  if (kind != StreamKind::Watch) epoll_ctl(filling_.get(), EPOLL_CTL_ADD, ring.fd(), &readable);
}

const RecordBatch& RecordQueue::take(uint64_t until_ns) {
  taken_.bytes.clear();
  taken_.entries.clear();
  taken_.dropped = {};
  const std::lock_guard lock(mutex_);
  collect(until_ns);
  std::erase_if(streams_, [](const Stream& stream) { return stream.kind == StreamKind::Watch; });
  std::swap(taken_, collected_);
  return taken_;
}

void RecordQueue::collect_while_filling() {
  // So that a crowd of busy threads cannot starve it. Only root may ask for this. A high priority
  // among ordinary threads would instead make the scheduler move the target's threads away.
  const sched_param above_the_reader{.sched_priority = 2};
  pthread_setschedparam(pthread_self(), SCHED_FIFO, &above_the_reader);
  for (std::array<epoll_event, 256> ready{};;) {
    const int count = epoll_wait(filling_.get(), ready.data(), ready.size(), -1);
    for (int index = 0; index < count; ++index) {
      if (ready[index].data.u32 != 0) return;
    }
    const std::lock_guard lock(mutex_);
    collect(settled_ns());
  }
}

// Each ring is in order already, so this is a merge.
void RecordQueue::collect(uint64_t until_ns) {
  using Next = std::pair<uint64_t, const Stream*>;
  std::priority_queue<Next, std::vector<Next>, std::greater<>> oldest;
  const auto enqueue = [&](const Stream& stream) {
    const PerfRecord record = stream.ring->front();
    if (!record.empty()) oldest.emplace(stream.parser->time_of(record), &stream);
  };
  for (const Stream& stream : streams_) {
    stream.ring->refresh();
    enqueue(stream);
  }
  std::vector<uint8_t>& bytes = collected_.bytes;
  while (!oldest.empty() && oldest.top().first <= until_ns) {
    const Stream& stream = *oldest.top().second;
    oldest.pop();
    const PerfRecord record = stream.ring->front();
    // A lost mapping would spoil every later sample, so samples leave room for those.
    const size_t room = type_of(record) == PERF_RECORD_SAMPLE ? kMostBytes / 8 * 7 : kMostBytes;
    if (bytes.size() + record.size() > room) {
      ++collected_.dropped[size_t(stream.kind)];
    } else {
      collected_.entries.push_back({stream.kind, bytes.size(), record.size()});
      bytes.insert(bytes.end(), record.begin(), record.end());
    }
    stream.ring->pop();
    enqueue(stream);
  }
}

}  // namespace contend
