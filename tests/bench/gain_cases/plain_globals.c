// Two globals, each incremented without a lock.
// fixed: clean
#include "case.h"

LINE_START volatile struct {
  long reads;
  APART long writes;
} disk;

static void* count_reads(void* unused) {
  for (long n = scaled(250000000); n > 0; n--) disk.reads++;
  return unused;
}
static void* count_writes(void* unused) {
  for (long n = scaled(250000000); n > 0; n--) disk.writes++;
  return unused;
}
int main(void) { run_pair(count_reads, count_writes); }
