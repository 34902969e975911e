// Never run. It lends names to a simulated kernel: its memory becomes `arena`, and each kind and
// size of access becomes the first instruction of one of these functions.
#include <stdint.h>

_Alignas(4096) uint64_t arena[8192];

#define ACCESSES(bytes, type)                                           \
  type load##bytes(volatile type* word) { return *word; }               \
  void store##bytes(volatile type* word, type value) { *word = value; } \
  void locked##bytes(type* word) { __atomic_fetch_add(word, 1, __ATOMIC_RELAXED); }

ACCESSES(1, uint8_t)
ACCESSES(4, uint32_t)
ACCESSES(8, uint64_t)

struct Account {
  uint64_t deposits;
  uint64_t withdrawals;
};

void deposit(struct Account* account) {
  __atomic_fetch_add(&account->deposits, 1, __ATOMIC_RELAXED);
}
void withdraw(struct Account* account) {
  __atomic_fetch_add(&account->withdrawals, 1, __ATOMIC_RELAXED);
}

int main(void) { return 0; }
