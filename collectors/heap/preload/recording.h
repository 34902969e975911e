/* What the hooks do to the table. None of it allocates, locks, or uses thread-local storage: even
 * an unused TLS segment makes glibc allocate more for each thread, which moves later blocks. */
#pragma once

#include <stddef.h>

#include "collectors/heap/preload/heap_table.h"

/* The outermost recorded call of the stack whose innermost return address is at `slot`. The word
 * below it must be a saved frame pointer. `program` differs between executables. */
uint32_t intern_stack(struct heap_table* table, uint32_t program, const uint64_t* slot);

void index_block(struct heap_table* table, uint32_t process, uint64_t address, uint64_t size,
                 uint64_t origin);
/* Returns what the slot held, which is all zero for a block that was not indexed. */
struct heap_slot forget_block(struct heap_table* table, uint32_t process, uint64_t address);

static inline void note_full(struct heap_table* table, uint32_t what) {
  if ((__atomic_load_n(&table->full, __ATOMIC_RELAXED) & what) == 0) {
    __atomic_fetch_or(&table->full, what, __ATOMIC_RELAXED);
  }
}
