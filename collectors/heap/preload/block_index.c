/* Writes and clears the slots of live blocks. The allocator gives a block to one thread at a time,
 * so a slot has one writer. */
#include "collectors/heap/preload/recording.h"

static unsigned level_of(uint64_t address, uint64_t size) {
  if (size < 256) return address % 16 == 0 ? 1 : 0;
  const unsigned level = (63 - __builtin_clzll(size)) / 4;
  return level < HEAP_LEVELS ? level : HEAP_LEVELS - 1;
}

static uint64_t offset_in_granule(unsigned level, uint64_t address) {
  return address % ((uint64_t)1 << heap_granule_bits(level));
}

/* Two threads may both come for a new chunk. Both offer one, so neither waits for the other. */
static struct heap_slot* add_chunk(struct heap_table* table, uint32_t process, unsigned level,
                                   uint64_t address) {
  if (__atomic_load_n(&table->chunk_count, __ATOMIC_RELAXED) >= HEAP_CHUNKS) return NULL;
  const uint64_t key = heap_chunk_key(process, level, address);
  for (uint64_t probe = 0; probe < HEAP_MOST_PROBES; probe++) {
    const uint64_t at = (heap_hash(key) + probe) % HEAP_DIRECTORY_SIZE;
    const uint64_t found = __sync_val_compare_and_swap(&table->chunk_keys[at], 0, key);
    if (found != 0 && found != key) continue;
    const uint32_t offered = __atomic_add_fetch(&table->chunk_count, 1, __ATOMIC_RELAXED);
    const uint32_t earlier = __sync_val_compare_and_swap(&table->chunk_numbers[at], 0, offered);
    return heap_slot_in(table, earlier != 0 ? earlier : offered, level, address);
  }
  return NULL;
}

void index_block(struct heap_table* table, uint32_t process, uint64_t address, uint64_t size,
                 uint64_t origin) {
  if (size > UINT32_MAX) size = UINT32_MAX;
  const unsigned level = level_of(address, size);
  struct heap_slot* slot = heap_find_slot(table, process, level, address);
  if (slot == NULL) slot = add_chunk(table, process, level, address);
  if (slot == NULL) {
    note_full(table, HEAP_BLOCKS_FULL);
    return;
  }
  __atomic_store_n(&slot->origin, origin, __ATOMIC_RELEASE);
  __atomic_store_n(&slot->extent, size << 32 | offset_in_granule(level, address), __ATOMIC_RELEASE);
}

struct heap_slot forget_block(struct heap_table* table, uint32_t process, uint64_t address) {
  for (unsigned level = level_of(address, 0); level < HEAP_LEVELS; level++) {
    struct heap_slot* slot = heap_find_slot(table, process, level, address);
    const uint64_t extent = slot != NULL ? __atomic_load_n(&slot->extent, __ATOMIC_RELAXED) : 0;
    if (extent != 0 && (uint32_t)extent == offset_in_granule(level, address)) {
      __atomic_store_n(&slot->extent, 0, __ATOMIC_RELEASE);
      return (struct heap_slot){extent, slot->origin};
    }
  }
  return (struct heap_slot){0, 0};
}
