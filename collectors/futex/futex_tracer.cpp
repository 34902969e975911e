#include "collectors/futex/futex_tracer.hpp"

#include <bpf/libbpf.h>
#include <fmt/core.h>

#include <algorithm>
#include <ctime>
#include <utility>

#include "base/clock.hpp"
#include "base/error.hpp"
#include "base/files.hpp"
#include "collectors/futex/records.hpp"
#include "collectors/sampling/process_memory.hpp"

namespace contend {
namespace {

constexpr size_t kRecordsPerDrain = 512;

uint64_t thread_cpu_ns() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

// What older kernels cannot do in eBPF. It holds only if the thread is still in the same call.
void read_sleeping_thread(stack_record& record) {
  const auto read = [&](uint64_t address, auto& into) {
    const std::span bytes(reinterpret_cast<uint8_t*>(&into), sizeof(into));
    return read_process_memory(int(record.tid), address, bytes);
  };
  decltype(record.nearby) nearby{};
  read(record.call.address - NEARBY_BEFORE * sizeof(*nearby), nearby);
  const size_t stack_bytes = read(record.call.sp & -uint64_t{STACK_PAGE_BYTES}, record.stack);
  const auto call = read_system_file(fmt::format("/proc/{}/syscall", record.tid));
  if (!call || !call->ends_with(fmt::format(" {:#x} {:#x}", record.call.sp, record.call.ip)))
    return;
  std::ranges::copy(nearby, record.nearby);
  record.stack_pages = stack_bytes / STACK_PAGE_BYTES;
}

}  // namespace

FutexTracer::FutexTracer(const Scope& scope, FutexProgram::Detail detail)
    : program_(scope, detail),
      ring_(ring_buffer__new(program_.map_fd("stacks"), keep_record, this, nullptr),
            ring_buffer__free),
      words_(program_.map_fd("words")) {
  if (!ring_) throw Error::system("cannot map the ring of futex stacks");
}

FutexTracer::~FutexTracer() = default;

void FutexTracer::look_at_sleepers() {
  // A look visits every task of the machine. Over five seconds, looks may have 1% of one CPU.
  constexpr uint64_t kOneIn = 100;
  constexpr uint64_t kAveragedOverNs = 5'000'000'000;
  const uint64_t now_ns = monotonic_ns();
  if (looks_paid_until_ns_ > now_ns + kAveragedOverNs) return;
  const uint64_t before_ns = thread_cpu_ns();
  program_.look_at_sleepers();
  looks_paid_until_ns_ =
      std::max(looks_paid_until_ns_, now_ns) + kOneIn * (thread_cpu_ns() - before_ns);
  // On an old kernel the stacks are read from outside, which must happen before the sleepers wake.
  ring_buffer__consume(ring_.get());
}

int FutexTracer::fd() const { return ring_buffer__epoll_fd(ring_.get()); }

// libbpf reads for as long as records keep coming, unless this returns an error.
int FutexTracer::keep_record(void* self, void* data, size_t /*size*/) {
  auto& pending = static_cast<FutexTracer*>(self)->pending_;
  pending.push_back(std::make_unique<stack_record>(*static_cast<const stack_record*>(data)));
  if (pending.back()->stack_pages == 0) read_sleeping_thread(*pending.back());
  return pending.size() < kRecordsPerDrain ? 0 : -EAGAIN;
}

void FutexTracer::drain(uint64_t until_ns, const FutexHandler& handler) {
  const bool emptied = ring_buffer__consume(ring_.get()) >= 0;
  delivered_ns_ = emptied ? until_ns : std::min<uint64_t>(until_ns, pending_.back()->time_ns);
  while (!pending_.empty() && pending_.front()->time_ns <= until_ns) {
    const stack_record& record = *pending_.front();
    (record.outcome == OUTCOME_PREVIEW ? on_preview_ : handler)(read_sample(record));
    pending_.pop_front();
  }
}

std::vector<FutexWord> FutexTracer::retire_words() {
  if (!retiring_.empty() && delivered_ns_ < retiring_since_ns_) return {};
  std::vector<FutexWord> retired = std::exchange(retiring_, words_.take_finished(monotonic_ns()));
  retiring_since_ns_ = monotonic_ns();
  return retired;
}

void FutexTracer::preview(const FutexHandler& handler) {
  on_preview_ = handler;
  program_.preview();
}

void FutexTracer::stop() {
  program_.stop();
  empty_ring();
}

void FutexTracer::empty_ring() {
  while (ring_buffer__consume(ring_.get()) != 0) {
  }
}

FutexTrace FutexTracer::finish(const FutexHandler& handler) {
  stop();
  drain(UINT64_MAX, handler);
  return read_counts();
}

// Nothing is traced until the restart, so the samples are unwound after it.
FutexTrace FutexTracer::cut(const FutexHandler& handler, const std::vector<int>& known) {
  program_.pause();
  empty_ring();
  FutexTrace trace = read_counts();
  words_.clear();
  const uint64_t cut_ns = monotonic_ns();
  program_.restart(known);
  drain(cut_ns, handler);
  return trace;
}

FutexTrace FutexTracer::read_counts() {
  FutexTrace trace{program_.totals(), words_.read_all()};
  std::ranges::move(std::exchange(retiring_, {}), std::back_inserter(trace.words));
  return trace;
}

}  // namespace contend
