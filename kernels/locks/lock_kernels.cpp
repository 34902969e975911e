#include "kernels/locks/lock_kernels.hpp"

#include "kernels/locks/critical_section.hpp"
#include "kernels/locks/glibc_mutex.hpp"
#include "kernels/locks/inflating_lock.hpp"
#include "kernels/locks/queued_lock.hpp"
#include "kernels/locks/spin_locks.hpp"

namespace contend::kernels {
namespace {

template <Spin Spinning>
using UnbiasedLock = InflatingLock<Biasing::Off, Spinning>;

Settings hold_and_work(int hold_ns, int work_ns) { return {{"hold", hold_ns}, {"work", work_ns}}; }

template <MutexKind Kind>
Variant glibc_variant(const char* name, const char* summary) {
  return {.name = name, .summary = summary, .make = kUnder<GlibcMutex<Kind>>, .calls_libc = true};
}

Kernel locks_kernel() {
  return {
      .name = "locks",
      .family = "locks",
      .teaches =
          "A contended lock costs cache transfers if it spins and system calls if it sleeps.",
      .parameters = {threads_parameter(), work_parameter(100), hold_parameter(200)},
      .variants = {{"spin", "test-and-test-and-set", kUnder<TestAndTestAndSetLock>},
                   glibc_variant<MutexKind::Normal>("mutex", "the real pthread mutex"),
                   {"inflating", "a CAS on a mark word, which inflates to a monitor",
                    kUnder<UnbiasedLock<Spin::Adaptive>>}},
      .events = {Event::Handoffs, Event::Inflations, Event::Parks},
      .validation = {{{"threads", 1}, {"hold", 0}, {"work", 0}},
                     hold_and_work(100, 200),
                     hold_and_work(50, 1000),
                     hold_and_work(1000, 500)},
  };
}

Kernel spin_locks_kernel() {
  return {
      .name = "spin-locks",
      .family = "locks",
      .teaches =
          "A fair spin lock moves its lines on every turn; an unfair one is fast by starving.",
      .parameters = {threads_parameter(), work_parameter(), hold_parameter(20)},
      .variants = {{"test-and-set", "every waiter keeps writing the word", kUnder<TestAndSetLock>},
                   {"ticket", "first come, first served", kUnder<TicketLock>},
                   {"mcs", "a queue, each waiter on its own line", kUnder<McsLock>}},
      .events = {Event::Handoffs},
      .validation = {hold_and_work(20, 0), hold_and_work(100, 200), hold_and_work(50, 1000)},
  };
}

Kernel mutexes_kernel() {
  return {
      .name = "mutexes",
      .family = "locks",
      .teaches = "For short holds, a little spinning saves a mutex most of its system calls.",
      .parameters = {threads_parameter(), work_parameter(200), hold_parameter(300)},
      .variants = {glibc_variant<MutexKind::Normal>("normal", "glibc's default: sleeps at once"),
                   glibc_variant<MutexKind::Adaptive>("adaptive", "spins up to 100 pauses first")},
      .events = {Event::Handoffs, Event::Parks},
      .validation = {hold_and_work(200, 300), hold_and_work(500, 2000), hold_and_work(2000, 500),
                     hold_and_work(10'000, 2000)},
  };
}

Kernel fairness_kernel() {
  return {
      .name = "fairness",
      .family = "locks",
      .teaches =
          "A fair sleeping lock stands idle while the next thread wakes; barging uses that time.",
      .parameters = {threads_parameter(), work_parameter(100), hold_parameter(1000)},
      .variants = {{"fair", "newcomers queue behind sleepers", kUnder<QueuedLock<Admission::Fair>>},
                   {"barging", "newcomers may take a free lock",
                    kUnder<QueuedLock<Admission::Barging>>}},
      .events = {Event::Handoffs, Event::Parks},
      .validation = {hold_and_work(1000, 100), hold_and_work(5000, 1000)},
  };
}

Kernel biasing_kernel() {
  return {
      .name = "biasing",
      .family = "locks",
      .teaches = "A lock that only one thread takes needs no atomic instruction once it is biased.",
      .parameters = {threads_parameter(1), work_parameter(), hold_parameter()},
      .variants = {{"thin", "a CAS to enter and another to leave",
                    kUnder<UnbiasedLock<Spin::Adaptive>>},
                   {"biased", "one CAS in all", kUnder<InflatingLock<Biasing::On>>}},
      .events = {Event::Inflations, Event::Revocations, Event::Parks},
      .validation = {hold_and_work(0, 0), hold_and_work(20, 20)},
  };
}

Kernel spinning_kernel() {
  const Settings long_hold = {{"hold", 30'000}};
  return {
      .name = "spinning",
      .family = "locks",
      .teaches =
          "Spinning pays when holds are short; an adaptive monitor learns when they are not.",
      .parameters = {threads_parameter(), work_parameter(500), hold_parameter(500)},
      .variants = {{"none-short", "parks at once", kUnder<UnbiasedLock<Spin::None>>},
                   {"fixed-short", "spins 5,000 turns first", kUnder<UnbiasedLock<Spin::Fixed>>},
                   {"adaptive-short", "HotSpot's budget", kUnder<UnbiasedLock<Spin::Adaptive>>},
                   {"none-long", "parks at once", kUnder<UnbiasedLock<Spin::None>>, long_hold},
                   {"fixed-long", "spins, mostly in vain", kUnder<UnbiasedLock<Spin::Fixed>>,
                    long_hold},
                   {"adaptive-long", "learns to stop spinning",
                    kUnder<UnbiasedLock<Spin::Adaptive>>, long_hold}},
      .events = {Event::Handoffs, Event::Inflations, Event::Parks, Event::Spins},
      .validation = {{{"work", 500}}},
  };
}

}  // namespace

std::vector<Kernel> lock_kernels() {
  return {locks_kernel(),   spin_locks_kernel(), mutexes_kernel(),  fairness_kernel(),
          biasing_kernel(), revocation_kernel(), spinning_kernel(), coarsening_kernel()};
}

}  // namespace contend::kernels
