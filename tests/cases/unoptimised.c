// At -O0 every pointer is reloaded from the stack, and overwritten by the load that uses it.
// flags: -O0
// expect: false-sharing meter reads writes
// fixed: clean
#include "case.h"

struct meter {
  long reads;
  APART long writes;
};
static struct meter* disk;

static void count_reads(struct meter* meter, long count) {
  for (long i = 0; i < count; i++) meter->reads += i;
}
static void count_writes(struct meter* meter, long count) {
  for (long i = 0; i < count; i++) meter->writes += i;
}
static void* work(void* id) {
  (id ? count_writes : count_reads)(disk, scaled(120000000));
  return NULL;
}

int main(void) {
  disk = aligned_alloc(128, 256);
  run_pair(work, work);
}
