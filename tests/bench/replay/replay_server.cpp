// The program whose samples replay_bench replays: threads that serve requests through 14 layers of
// 32 functions each, and end in private tables, shared counters, a spin lock or the C library.
//
// usage: replay_server THREADS SECONDS. Afterwards it sleeps, so that its memory can still be read.
#include <sys/prctl.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <string>
#include <thread>
#include <utility>
#include <vector>

namespace {

constexpr size_t kLayers = 14;
constexpr size_t kFunctionsInLayer = 32;

struct Worker {
  size_t index = 0;
  uint64_t random = 0;
  std::array<uint64_t, 2048> table{};

  uint64_t draw() { return (random = random * 6364136223846793005 + 1) >> 33; }
};

struct Bucket {
  std::atomic<bool> locked;
  uint64_t uses = 0;
};

std::atomic<bool> stopping;
alignas(128) std::atomic<uint64_t> requests;
alignas(128) std::array<std::atomic<uint64_t>, 1024> served;  // by worker, eight to a line
alignas(128) std::array<Bucket, 4096> buckets;

template <size_t Kind>
uint64_t do_work(Worker& worker) {
  uint64_t sum = 0;
  for (size_t round = 0; round < 64; ++round) {
    sum += worker.table[worker.draw() % worker.table.size()] += Kind;
    if (Kind % 16 == 0) requests.fetch_add(1, std::memory_order_relaxed);
    if (Kind % 16 == 1) served[worker.index % served.size()].fetch_add(1);
    if (Bucket& bucket = buckets[sum % buckets.size()];
        Kind % 16 == 2 && !bucket.locked.exchange(true)) {
      ++bucket.uses;
      bucket.locked.store(false, std::memory_order_release);
    }
  }
  std::array<char, 32> text{};
  return Kind % 16 == 3 ? std::snprintf(text.data(), text.size(), "%lu", sum) : sum;
}

using Handler = uint64_t (*)(Worker&);
std::array<std::array<Handler, kFunctionsInLayer>, kLayers> handlers;

// Each calls one of two in the next layer, so there are some 260,000 different stacks.
template <size_t Layer, size_t Kind>
uint64_t handle(Worker& worker) {
  std::array<volatile uint64_t, 16 + Kind> locals;
  locals[Kind] = worker.draw();
  if constexpr (Layer + 1 == kLayers) {
    return do_work<Kind>(worker) + locals[Kind];
  } else {
    const size_t next = (2 * Kind + locals[Kind] % 2) % kFunctionsInLayer;
    return handlers[Layer + 1][next](worker) + locals[Kind];
  }
}

template <size_t... Number>
void fill_handlers(std::index_sequence<Number...> /*numbers*/) {
  constexpr std::array<decltype(&handle<0, 0>), sizeof...(Number)> kAll{
      handle<Number / kFunctionsInLayer, Number % kFunctionsInLayer>...};
  for (size_t number = 0; number < kAll.size(); ++number)
    handlers[number / kFunctionsInLayer][number % kFunctionsInLayer] = kAll[number];
}

void serve(size_t index) {
  Worker worker{index, index};
  while (!stopping) handlers[0][worker.draw() % kFunctionsInLayer](worker);
  pause();
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  fill_handlers(std::make_index_sequence<kLayers * kFunctionsInLayer>());
  const auto end = std::chrono::steady_clock::now() + std::chrono::seconds(std::stoi(argv[2]));
  static std::atomic<bool> started;
  for (size_t index = 0; index < std::stoul(argv[1]); ++index) {
    std::thread([index] {
      started.wait(false);
      serve(index);
    }).detach();
  }
  started = true;
  started.notify_all();
  std::this_thread::sleep_until(end);
  stopping = true;
  pause();
}
