#include "base/signals.hpp"

#include <sys/mman.h>

#include <array>
#include <atomic>
#include <csignal>

namespace contend {
namespace {

std::array<std::atomic<uint64_t>, NSIG> outlived_signals;

void count_signal(int number) { ++outlived_signals[number]; }

void supply_zeros(int number, siginfo_t* fault, void* /*context*/) {
  constexpr uintptr_t kPageBytes = 4096;
  const uintptr_t page = reinterpret_cast<uintptr_t>(fault->si_addr) & ~(kPageBytes - 1);
  if (fault->si_code == BUS_ADRERR &&
      mmap(reinterpret_cast<void*>(page), kPageBytes, PROT_READ | PROT_WRITE,
           MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED) {
    return count_signal(number);
  }
  std::signal(number, SIG_DFL);
  std::raise(number);
}

}  // namespace

// exec resets a handler but passes SIG_IGN on, so a signal is neither newly ignored nor unignored.
void outlive_signal(int number) {
  struct sigaction action {};
  if (sigaction(number, nullptr, &action) != 0 || action.sa_handler != SIG_DFL) return;
  action.sa_handler = count_signal;
  action.sa_flags = SA_RESTART;
  sigaction(number, &action, nullptr);
}

void outlive_truncated_files() {
  struct sigaction action {};
  action.sa_sigaction = supply_zeros;
  action.sa_flags = SA_SIGINFO;
  sigaction(SIGBUS, &action, nullptr);
}

uint64_t times_outlived(int number) { return outlived_signals.at(number); }

}  // namespace contend
