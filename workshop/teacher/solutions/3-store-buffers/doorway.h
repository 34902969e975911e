// The doorway of Dekker's lock. Each thread raises its own flag and then looks at the other's. The
// store is sequentially consistent, an xchg on x86, so it leaves the store buffer before the load.
#include <stdatomic.h>
#include <stdbool.h>

static inline bool try_enter(atomic_int* my_flag, atomic_int* other_flag) {
  atomic_store_explicit(my_flag, 1, memory_order_seq_cst);
  return atomic_load_explicit(other_flag, memory_order_seq_cst) == 0;
}
