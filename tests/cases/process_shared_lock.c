// Two processes take one robust mutex, which each maps at its own address.
// expect: lock journal::guard
// expect: waiter append_record
// expect: holder flush_journal
#define _GNU_SOURCE
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "case.h"

struct journal {
  long records;
  pthread_mutex_t guard;
  _Atomic int done;
};

NOINLINE void flush_journal(struct journal* journal) {
  pthread_mutex_lock(&journal->guard);
  usleep(3000);
  pthread_mutex_unlock(&journal->guard);
}
NOINLINE void append_record(struct journal* journal) {
  pthread_mutex_lock(&journal->guard);
  journal->records++;
  pthread_mutex_unlock(&journal->guard);
}

int main(void) {
  const int file = memfd_create("journal", 0);
  if (ftruncate(file, 4096) != 0) return 1;
  struct journal* journal = mmap(0, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  pthread_mutexattr_t shared;
  pthread_mutexattr_init(&shared);
  pthread_mutexattr_setpshared(&shared, PTHREAD_PROCESS_SHARED);
  pthread_mutexattr_setrobust(&shared, PTHREAD_MUTEX_ROBUST);
  pthread_mutex_init(&journal->guard, &shared);
  if (fork() == 0) {
    journal = mmap(0, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    for (; !journal->done; usleep(200)) append_record(journal);
    return 0;
  }
  for (int i = 0; i < 60; i++, usleep(500)) flush_journal(journal);
  journal->done = 1;
  wait(0);
}
