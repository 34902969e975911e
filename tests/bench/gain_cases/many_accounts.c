// Two threads update their own fields of 64 objects in a random order.
// fixed: clean
#include "case.h"

LINE_START struct {
  _Alignas(64) long credits;
  APART long debits;
} accounts[64];

static void* post(void* id) {
  unsigned long key = 1 + (long)id;
  for (long n = scaled(25000000); n > 0; n--) {
    key = key * 2862933555777941757UL + 3;
    __atomic_fetch_add(id ? &accounts[key >> 58].debits : &accounts[key >> 58].credits, 1,
                       __ATOMIC_RELAXED);
  }
  return 0;
}
int main(void) { run_pair(post, post); }
