// The doorway of Dekker's lock. Each thread raises its own flag and then looks at the other's, so
// surely at most one of them finds the way clear.
#include <stdatomic.h>
#include <stdbool.h>

static inline bool try_enter(atomic_int* my_flag, atomic_int* other_flag) {
  atomic_store_explicit(my_flag, 1, memory_order_release);
  atomic_signal_fence(memory_order_seq_cst);  // the compiler may not swap the store and the load
  return atomic_load_explicit(other_flag, memory_order_acquire) == 0;
}
