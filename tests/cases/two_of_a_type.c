// The code that counts sees two gauges. Only the object around them tells one from the other.
// cc: clang
// expect: false-sharing inbound.level outbound.level
#include "case.h"

struct gauge {
  long level;
};
struct link {
  struct gauge inbound, outbound;
};
static struct task {
  struct link* link;
  long sends, done;
} LINE_START tasks[2];

NOINLINE void raise_level(struct gauge* gauge) {
  __atomic_fetch_add(&gauge->level, 1, __ATOMIC_RELAXED);
}

NOINLINE void pump(struct task* task) {
  struct gauge* gauge = task->sends ? &task->link->outbound : &task->link->inbound;
  for (long n = scaled(30000000); n > 0; n--) raise_level(gauge);
  task->done = 1;
}

static void* serve(void* index) {
  pump(&tasks[(long)index]);
  return NULL;
}

int main(void) {
  struct link* link = aligned_alloc(128, 128);
  for (long i = 0; i < 2; i++) tasks[i] = (struct task){link, i, 0};
  run_pair(serve, serve);
}
