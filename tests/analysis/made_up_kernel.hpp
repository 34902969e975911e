// Made-up recordings of two threads that spend half of a second each in the kernel.
#pragma once

#include "tests/analysis/made_up.hpp"

namespace contend::test {

class MadeUpKernel : public MadeUp {
 public:
  MadeUpKernel() : MadeUp(500) {
    recording.method.per_cpu = true;
    recording.counts.kernel_samples = 1000;
    recording.locks.observed = true;
    static_cast<KernelSight&>(recording.kernel) = {true, "", true};
  }

  // Both threads use the field, and are caught at it in one moment so many times.
  MadeUpKernel& kernel_line(const std::string& field, uint64_t samples_each, uint64_t together,
                            AccessKind kind = AccessKind::Atomic) {
    const Use use{.field = field, .samples = samples_each, .kind = kind};
    const Recording own = MadeUp().line(use, use).recording;
    LineEvidence& line = recording.kernel.lines.emplace_back(own.lines.front());
    line.coincidences = {together, double(together)};
    for (Touch& touch : line.touches) {
      touch.name = recording.kernel.names.add(own.names[touch.name]);
      touch.stack = stack_through("fput");
    }
    return *this;
  }
  MadeUpKernel& kernel_lock(WaitSummary lock, const std::string& caller = "vm_mmap_pgoff") {
    const WaitSiteEvidence site{stack_through(caller), lock.tally.wait_ns, 50};
    recording.kernel.locks.push_back({std::move(lock), {site}});
    return *this;
  }
  MadeUpKernel& mmap_lock(uint64_t wait_ns, uint64_t max_ns = 100'000) {
    return kernel_lock({.name = "mm_struct::mmap_lock",
                        .kind = WaitKind::RwSemaphore,
                        .estimated = true,
                        .tally = {.woken = 5000, .wait_ns = wait_ns},
                        .max_ns = max_ns,
                        .spin_ns = wait_ns / 4});
  }

 private:
  StackId stack_through(const std::string& function) {
    return recording.kernel.stacks.add(
        {{.function = function, .module = kKernelModule, .library = true},
         {.function = "__x64_sys_pread64", .module = kKernelModule, .library = true},
         {.function = "do_syscall_64", .module = kKernelModule, .library = true},
         {.function = "pread", .module = "libc.so.6", .library = true},
         {"read_record", "/src/table.c", 22, "server"}});
  }
};

}  // namespace contend::test
