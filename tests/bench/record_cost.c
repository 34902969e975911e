// The target of record_cost.py.
//   steady            two busy threads on private tables, which prints its own time
//   server SECONDS RATE   a pool with contended locks, which starts RATE short jobs a second
//   job               two threads that share locks, a line and a fence, and one that never ends
//   mapping COUNT [FILE]  maps so many executable regions, as a JIT compiler does, and runs each
#include <fcntl.h>
#include <semaphore.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "../cases/case.h"

enum { OBJECTS = 2048, SHARDS = 64, PAGE = 4096 };
static struct LINE_START object { long counts[2]; } objects[OBJECTS];

static double seconds_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static unsigned long next_key(unsigned long key) { return key * 6364136223846793005UL + 1; }

static void* work_alone(void* id) {
  unsigned long key = 1;
  struct object* own = &objects[(long)id * 1024];
  for (long n = 0; n < 200000000; n++) {
    key = next_key(key);
    key += own[key >> 60].counts[0];
  }
  own->counts[1] = (long)key;
  return NULL;
}

static pthread_mutex_t pool_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t job_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t shard_locks[SHARDS];

// It sleeps with the lock held, so the lock is contended at almost no cost in CPU.
static void hold(pthread_mutex_t* lock) {
  pthread_mutex_lock(lock);
  usleep(200);
  pthread_mutex_unlock(lock);
}

static void* serve(void* unused) {
  for (unsigned long key = 1;; key = next_key(key)) {
    hold(&pool_lock);
    hold(&shard_locks[key >> 58]);
  }
  return unused;
}

static void* do_job(void* id) {
  for (int round = 0; round < 3; round++) hold(&job_lock);
  for (const double start = seconds_now(); seconds_now() - start < 0.002;) {
    for (int n = 0; n < 500; n++) {
      __atomic_fetch_add(&objects[0].counts[(long)id], 1, __ATOMIC_RELAXED);
      __asm__ volatile("mfence" ::: "memory");
    }
  }
  return NULL;
}

static void* wait_for_ever(void* semaphore) {
  sem_wait(semaphore);
  return NULL;
}

static int run_job(void) {
  sem_t* never = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  sem_init(never, 0, 0);
  pthread_t idle;
  pthread_create(&idle, NULL, wait_for_ever, never);
  run_pair(do_job, do_job);
  return 0;
}

static int run_server(char* program, double seconds, double rate) {
  pthread_t pool[4];
  for (int n = 0; n < 4; n++) pthread_create(&pool[n], NULL, serve, NULL);
  const double start = seconds_now();
  for (long jobs = 0; seconds_now() - start < seconds; jobs++) {
    while (seconds_now() - start < (double)jobs / rate) usleep(1000);
    const pid_t job = fork();
    if (job == 0) _exit(execl(program, program, "job", NULL));
    waitpid(job, NULL, 0);
  }
  return 0;
}

static int map_regions(long count, const char* path) {
  // mov $20000, %ecx; again: mov %ecx, -8(%rsp); dec %ecx; jnz again; ret
  static const unsigned char code[] = {0xb9, 0x20, 0x4e, 0,    0,    0x89, 0x4c,
                                       0x24, 0xf8, 0xff, 0xc9, 0x75, 0xf8, 0xc3};
  const int file = path ? open(path, O_RDWR | O_CREAT, 0600) : -1;
  if (path && ftruncate(file, PAGE) != 0) return 1;
  // Every other page, so that neighbours do not merge.
  char* room = mmap(NULL, 2 * count * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  for (long n = 0; n < count; n++) {
    const int flags = MAP_FIXED | MAP_PRIVATE | (path ? 0 : MAP_ANONYMOUS);
    char* region = mmap(room + 2 * n * PAGE, PAGE, PROT_READ | PROT_EXEC, flags, file, 0);
    if (region == MAP_FAILED || mprotect(region, PAGE, PROT_READ | PROT_WRITE) != 0) return 1;
    for (size_t byte = 0; byte < sizeof(code); byte++) region[byte] = (char)code[byte];
    mprotect(region, PAGE, PROT_READ | PROT_EXEC);
    ((void (*)(void))region)();
  }
  return 0;
}

int main(int argc, char** argv) {
  const char* mode = argc > 1 ? argv[1] : "";
  if (strcmp(mode, "job") == 0) return run_job();
  if (strcmp(mode, "server") == 0 && argc > 3)
    return run_server(argv[0], strtod(argv[2], NULL), strtod(argv[3], NULL));
  if (strcmp(mode, "mapping") == 0 && argc > 2)
    return map_regions(strtol(argv[2], NULL, 10), argv[3]);
  const double start = seconds_now();
  run_pair(work_alone, work_alone);
  printf("%f\n", seconds_now() - start);
  return 0;
}
