// Nothing but plain stores, which stall only when the store buffer fills.
// expect: false-sharing cursors
// fixed: clean
#include "case.h"

LINE_START struct { APART volatile long position; } cursors[2];

static void* advance(void* id) {
  for (long n = scaled(300000000); n > 0; n--) cursors[(long)id].position = n;
  return NULL;
}

int main(void) { run_pair(advance, advance); }
