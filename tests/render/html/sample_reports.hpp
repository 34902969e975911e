// Made-up reports for the tests and the benchmark of the report page.
#pragma once

#include <fmt/core.h>

#include <random>

#include "analysis/findings/line_fields.hpp"

namespace contend::test {

inline Stack stack_of(const std::vector<std::string>& functions, int line = 16) {
  Stack stack;
  for (const std::string& function : functions)
    stack.push_back({.function = function, .file = "cache.cpp", .line = line, .module = "server"});
  return stack;
}

inline Report empty_report(int threads) {
  Report report{.command = {"./server", "--port", "8080"},
                .duration_ns = 2'000'000'000,
                .activity_step_ns = 15'625'000};
  report.quality.method.name = "timer";
  report.quality.counts.samples = 4000;
  report.locks.observed = true;
  for (int i = 0; i < threads; ++i) {
    report.threads.push_back({.pid = 100,
                              .tid = 101 + i,
                              .name = fmt::format("worker-{}", i),
                              .samples = uint64_t(4000 / threads)});
  }
  return report;
}

inline LineAccess access_by(const ThreadSummary& thread, uint32_t offset, AccessKind kind,
                            const std::string& name, Stack stack) {
  return {.tid = thread.tid,
          .thread = thread.name,
          .offset = offset,
          .size = 8,
          .kind = kind,
          .samples = 400 - offset,
          .name = {.path = name},
          .stack = std::move(stack)};
}

// Each finding has its own type and functions, 8 of 64 threads, and stacks of 24 long C++ names.
inline Report large_report(int findings) {
  constexpr int kThreads = 64;
  Report report = empty_report(kThreads);
  std::mt19937 random(findings);
  for (int i = 0; i < findings; ++i) {
    const std::string type = fmt::format("storage::ShardStatistics{}", i);
    LineFinding line{.address = 0x7f0000000000 + uint64_t(i) * 64,
                     .samples = uint64_t(findings - i),
                     .share = 0.5 / (i + 1),
                     .subject = type + " (heap, 64 bytes)",
                     .advice = "Put each field of " + type + " on its own line with alignas(64)."};
    const size_t first = random() % kThreads;
    for (uint32_t slot = 0; slot < 8; ++slot) {
      std::vector<std::string> functions = {fmt::format("{}::count{}(long)", type, slot % 4)};
      while (functions.size() < 24) {
        functions.push_back(fmt::format(
            "server::pipeline::Stage{}<std::basic_string_view<char>, std::allocator<char> "
            ">::process(server::Request const&)",
            functions.size() * 100 + random() % 20));
      }
      const ThreadSummary& thread = report.threads[(first + slot) % kThreads];
      for (const LineAccess& other : line.accesses)
        line.pairs.push_back({other.tid, thread.tid, 1 + random() % 40});
      line.accesses.push_back(access_by(thread, slot * 8, AccessKind::Write,
                                        fmt::format("{}::counter{}", type, slot),
                                        stack_of(functions, i + int(slot))));
    }
    while (line.activity.size() < 128) line.activity.push_back(uint32_t(random() % 30));
    group_fields(line);
    report.lines.push_back(std::move(line));
  }
  return report;
}

}  // namespace contend::test
