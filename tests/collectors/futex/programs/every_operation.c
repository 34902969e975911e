// Makes a known number of futex calls of every kind, with known results.
#define _GNU_SOURCE
#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { kWaitv = 449, kWake2 = 454, kWait2 = 455, kRequeue2 = 456, kSize32 = 2 };

static long futex(unsigned* word, int op, unsigned value, const void* timeout, unsigned* second,
                  unsigned third) {
  return syscall(SYS_futex, word, op, value, timeout, second, third);
}

// One wait in a child, on a shared word at another address, ended by exactly one wake.
static void wake_a_child(void) {
  const int file = memfd_create("word", 0);
  if (ftruncate(file, 4096) != 0) _exit(1);
  unsigned* here = mmap(0, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  unsigned* there = mmap(0, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  const pid_t child = fork();
  if (child == 0) _exit(futex(there + 3, FUTEX_WAIT_BITSET, 0, 0, 0, 1));
  for (usleep(20000); futex(here + 3, FUTEX_WAKE_BITSET, 1, 0, 0, 1) == 0;) usleep(20000);
  waitpid(child, 0, 0);
}

int main(void) {
  unsigned word = 0, other = 0, owned = 0;
  const struct timespec brief = {0, 2000000}, past = {0, 1};
  for (int i = 0; i < 1000; ++i) futex(&word, FUTEX_WAIT_PRIVATE, 1, 0, 0, 0);
  for (int i = 0; i < 10; ++i) futex(&word, FUTEX_WAIT_PRIVATE, 0, &brief, 0, 0);
  for (int i = 0; i < 500; ++i) futex(&word, FUTEX_WAKE_PRIVATE, 1, 0, 0, 0);
  futex((unsigned*)1, FUTEX_WAKE_PRIVATE, 1, 0, 0, 0);
  futex(&word, FUTEX_REQUEUE_PRIVATE, 1, 0, &other, 0);
  futex(&word, FUTEX_CMP_REQUEUE_PRIVATE, 1, 0, &other, 0);
  futex(&word, FUTEX_WAKE_OP_PRIVATE, 1, 0, &other, 0);
  futex(&word, FUTEX_WAIT_REQUEUE_PI_PRIVATE, 0, &past, &other, 0);
  futex(&word, FUTEX_CMP_REQUEUE_PI_PRIVATE, 1, 0, &other, 0);
  const int takes[] = {FUTEX_LOCK_PI_PRIVATE, FUTEX_LOCK_PI2_PRIVATE, FUTEX_TRYLOCK_PI_PRIVATE};
  for (int i = 0; i < 3; ++i) {
    futex(&owned, takes[i], 0, 0, 0, 0);
    futex(&owned, FUTEX_UNLOCK_PI_PRIVATE, 0, 0, 0, 0);
  }
  futex(&word, 99, 0, 0, 0, 0);

  const unsigned flags = kSize32 | FUTEX_PRIVATE_FLAG;
  struct futex_waitv pair[] = {{0, (unsigned long)&other, flags},
                               {0, (unsigned long)&owned, flags}};
  syscall(kWaitv, pair, 2, 0, &past, CLOCK_MONOTONIC);
  syscall(kWake2, &other, 0xffffffffUL, 1, flags);
  syscall(kWait2, &other, 1, 0xffffffffUL, flags, 0, 0);
  syscall(kRequeue2, pair, 0, 1, 1);
  wake_a_child();
}
