// Two spin locks that nobody else takes, side by side.
// fixed: clean
#include "case.h"

LINE_START struct {
  APART int held;
  long items;
} bins[2];

static void* fill(void* id) {
  for (long n = scaled(50000000); n > 0; n--) {
    while (__atomic_exchange_n(&bins[(long)id].held, 1, __ATOMIC_ACQUIRE)) {
    }
    bins[(long)id].items++;
    __atomic_store_n(&bins[(long)id].held, 0, __ATOMIC_RELEASE);
  }
  return 0;
}
int main(void) { run_pair(fill, fill); }
