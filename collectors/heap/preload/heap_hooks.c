/* Stands in front of the program's allocator. Every request goes through unchanged, so every block
 * lands where it would have. Without a table, as when Contend has gone, the hooks only forward. */
#define _GNU_SOURCE
#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <time.h>
#include <unistd.h>

#include "collectors/heap/preload/old_glibc.h"
#include "collectors/heap/preload/recording.h"

#define HOOK __attribute__((visibility("default")))
/* Where the hook's return address is. */
#define RETURN_SLOT ((const uint64_t*)__builtin_frame_address(0) + 1)

static struct {
  void* (*calloc)(size_t, size_t);
  void* (*realloc)(void*, size_t);
  void* (*aligned_alloc)(size_t, size_t);
  void* (*memalign)(size_t, size_t);
  int (*posix_memalign)(void**, size_t, size_t);
  void (*free)(void*);
  void* (*malloc)(size_t);
} next;

static struct heap_table* table;
static uint32_t process;
static uint32_t program; /* the process that last called exec */

static uint64_t now_ns(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1000000000ULL + time.tv_nsec;
}

static void start_process(void) {
  if (table == NULL) return;
  const uint32_t number = __atomic_add_fetch(&table->process_count, 1, __ATOMIC_RELAXED);
  if (number >= HEAP_PROCESSES) {
    note_full(table, HEAP_PROCESSES_FULL);
    table = NULL;
    return;
  }
  table->processes[number].start_ns = now_ns();
  table->processes[number].parent = process;
  __atomic_store_n(&table->processes[number].pid, getpid(), __ATOMIC_RELEASE);
  process = number;
}

static void attach_table(void) {
  char* text = getenv(HEAP_TABLE_VARIABLE);
  if (text == NULL) return;
  const int segment = (int)parse_number(text, &text, 10);
  struct shmid_ds status;
  if (*text != ':' || shmctl(segment, IPC_STAT, &status) != 0 ||
      status.shm_segsz != sizeof(*table)) {
    return;
  }
  struct heap_table* attached = shmat(segment, NULL, 0);
  if (attached == (void*)-1) return;
  if (attached->key != parse_number(text + 1, NULL, 10)) {
    shmdt(attached);
    return;
  }
  madvise(attached, sizeof(*attached), MADV_DONTDUMP);
  table = attached;
  start_process();
  program = process;
}

/* The first allocation comes before any second thread. Since glibc 2.34 dlsym does not allocate;
 * before that it asked for a buffer, and did without when refused. */
static int find_allocator(void) {
  static int searching;
  if (searching) return 0;
  searching = 1;
  const int saved_errno = errno;
  next.calloc = next_symbol("calloc");
  next.realloc = next_symbol("realloc");
  next.aligned_alloc = next_symbol("aligned_alloc");
  next.memalign = next_symbol("memalign");
  next.posix_memalign = next_symbol("posix_memalign");
  next.free = next_symbol("free");
  next.malloc = next_symbol("malloc");
  prepare_unwinder();
  attach_table();
  errno = saved_errno;
  return 1;
}

static int is_ready(void) { return next.malloc != NULL || find_allocator(); }

__attribute__((constructor)) static void start(void) {
  const int saved_errno = errno;
  /* A sanitizer allocates before there is an environment to read. */
  if (is_ready() && process == 0) attach_table();
  pthread_atfork(before_fork, NULL, in_forked_child);
  pthread_atfork(NULL, NULL, start_process);
  errno = saved_errno;
}

static void* allocated(void* block, size_t size, const uint64_t* return_slot) {
  if (table == NULL || block == NULL || size == 0) return block;
  const uint64_t ticks = (now_ns() - table->start_ns) >> HEAP_TICK_BITS;
  index_block(table, process, (uint64_t)block, size,
              ticks << HEAP_CALL_BITS | intern_stack(table, program, return_slot));
  return block;
}

static struct heap_slot forget(void* block) {
  if (table == NULL || block == NULL) return (struct heap_slot){0, 0};
  return forget_block(table, process, (uint64_t)block);
}

HOOK void* malloc(size_t size) {
  return is_ready() ? allocated(next.malloc(size), size, RETURN_SLOT) : NULL;
}

HOOK void* calloc(size_t count, size_t size) {
  return is_ready() ? allocated(next.calloc(count, size), count * size, RETURN_SLOT) : NULL;
}

HOOK void* aligned_alloc(size_t alignment, size_t size) {
  return is_ready() ? allocated(next.aligned_alloc(alignment, size), size, RETURN_SLOT) : NULL;
}

HOOK void* memalign(size_t alignment, size_t size) {
  return is_ready() ? allocated(next.memalign(alignment, size), size, RETURN_SLOT) : NULL;
}

HOOK int posix_memalign(void** block, size_t alignment, size_t size) {
  const int error = is_ready() ? next.posix_memalign(block, alignment, size) : ENOMEM;
  if (error == 0) allocated(*block, size, RETURN_SLOT);
  return error;
}

/* A block is forgotten before it is released, since another thread may be given it at once. */
HOOK void* realloc(void* old, size_t size) {
  if (!is_ready()) return NULL;
  const struct heap_slot was = forget(old);
  void* block = next.realloc(old, size);
  if (block == NULL && size != 0 && was.extent != 0) {
    index_block(table, process, (uint64_t)old, was.extent >> 32, was.origin);
  }
  return allocated(block, size, RETURN_SLOT);
}

HOOK void free(void* block) {
  if (!is_ready()) return;
  forget(block);
  next.free(block);
}
