// A toy request router for docs/fixing.md. Each worker counts its own requests and takes no lock,
// yet two workers get little more done than one.
#include <atomic>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <thread>
#include <vector>

struct WorkerStats {
  std::atomic<uint64_t> requests{0};
  std::atomic<uint64_t> bytes{0};
};

struct alignas(64) Router {
  WorkerStats workers[8];
};

uint64_t route(uint64_t request) {
  for (int round = 0; round < 3; ++round) request = (request ^ request >> 29) * 0x9e3779b97f4a7c15;
  return request;
}

[[gnu::noinline]] void serve(WorkerStats& stats, uint64_t requests) {
  for (uint64_t request = 0; request < requests; ++request) {
    stats.requests.fetch_add(1, std::memory_order_relaxed);
    stats.bytes.fetch_add(route(request) % 1500, std::memory_order_relaxed);
  }
}

int main(int argc, char** argv) {
  constexpr uint64_t kRequests = 100'000'000;
  const int workers = argc > 1 ? std::atoi(argv[1]) : 2;
  if (workers < 1 || workers > 8) return std::fputs("usage: router [1-8]\n", stderr), 2;
  const auto router = std::make_unique<Router>();
  const auto start = std::chrono::steady_clock::now();
  {
    std::vector<std::jthread> threads;
    for (int i = 0; i < workers; ++i)
      threads.emplace_back([&, i] { serve(router->workers[i], kRequests / workers); });
  }
  const std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;
  std::printf("%.0f million requests a second\n", kRequests / took.count() / 1e6);
}
