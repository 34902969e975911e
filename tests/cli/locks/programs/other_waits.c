// Pairs of processes that wait for each other in every way but a futex of the lock's own. In each
// pair the first holds its lock five times as long as the second. It needs an IPC namespace to
// itself.
#define _GNU_SOURCE
#include <fcntl.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/sem.h>
#include <sys/wait.h>
#include <unistd.h>

#define APART __attribute__((noipa, optimize("no-optimize-sibling-calls")))

enum { ROUNDS = 40, LONG_US = 15000, SHORT_US = 3000, BETWEEN_US = 1000 };
enum Kind { BY_FLOCK, BY_FCNTL, BY_SEMAPHORE, BY_ZERO, BY_QUEUE, BY_POLLING, KINDS };
enum { GUARD, GUARD_AT_ZERO, SIGNAL, SEMAPHORES };

static struct {
  atomic_int queued, polled;
  sem_t turns[2];
} * shared;
static int set, me, file;

APART void change(int semaphore, int by) { semop(set, &(struct sembuf){semaphore, by}, 1); }
APART void set_range(int type) { fcntl(file, F_SETLKW, &(struct flock){type, .l_len = 8}); }

// Each waiter sleeps on a semaphore of its own.
APART void queue_lock(void) {
  if (atomic_fetch_add(&shared->queued, 1) > 0) sem_wait(&shared->turns[me]);
}
APART void queue_unlock(void) {
  if (atomic_fetch_sub(&shared->queued, 1) > 1) sem_post(&shared->turns[!me]);
}
APART void polled_lock(void) {
  while (atomic_exchange(&shared->polled, 1)) usleep(300);
}

static inline __attribute__((always_inline)) void hold(enum Kind kind, int us) {
  if (kind == BY_FLOCK) flock(file = open("spool.lock", O_RDWR | O_CREAT, 0600), LOCK_EX);
  if (kind == BY_FCNTL) set_range(F_WRLCK);
  if (kind == BY_SEMAPHORE) change(GUARD, -1);
  if (kind == BY_ZERO) semop(set, (struct sembuf[]){{GUARD_AT_ZERO, 0}, {GUARD_AT_ZERO, 1}}, 2);
  if (kind == BY_QUEUE) queue_lock();
  if (kind == BY_POLLING) polled_lock();
  usleep(us);
  if (kind == BY_FLOCK) close(file);
  if (kind == BY_FCNTL) set_range(F_UNLCK);
  if (kind == BY_SEMAPHORE) change(GUARD, 1);
  if (kind == BY_ZERO) change(GUARD_AT_ZERO, -1);
  if (kind == BY_QUEUE) queue_unlock();
  if (kind == BY_POLLING) shared->polled = 0;
}

APART void rebuild(enum Kind kind) { hold(kind, LONG_US); }
APART void append(enum Kind kind) { hold(kind, SHORT_US); }
APART void next_job(void) { change(SIGNAL, -1); }
APART long next_line(int input) { return read(input, &(char){0}, 1); }

int main(void) {
  shared = mmap(0, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  set = semget(0x5eed, SEMAPHORES, IPC_CREAT | IPC_EXCL | 0600);
  int pipe_ends[2];
  if (set < 0 || pipe(pipe_ends) != 0) return 1;
  change(GUARD, 1);
  for (int who = 0; who < 2; ++who) sem_init(&shared->turns[who], 1, 0);
  for (int worker = 0; worker < 2 * KINDS; ++worker) {
    if (fork() != 0) continue;
    me = worker % 2;
    file = open("index.db", O_RDWR | O_CREAT, 0600);
    for (int round = 0; round < ROUNDS; ++round, usleep(BETWEEN_US))
      (me ? append : rebuild)(worker / 2);
    _exit(0);
  }
  if (fork() == 0) {
    next_job();
    _exit(0);
  }
  usleep(100000);
  change(SIGNAL, 1);
  close(pipe_ends[1]);
  next_line(pipe_ends[0]);
  while (wait(0) > 0) {
  }
  return semctl(set, 0, IPC_RMID);
}
