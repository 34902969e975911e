/* The shared memory in which a target notes its live heap blocks, and Contend looks them up.
 *
 * Nothing is queued and nobody waits: an allocation writes one slot, found from its address, and
 * a free clears it. So the target does not depend on a reader, and a slow reader loses nothing. */
#pragma once

#include <stdint.h>

/* Holds "SEGMENT:KEY": a System V segment's id, and the key that proves it to be the right one. */
#define HEAP_TABLE_VARIABLE "CONTEND_HEAP_TABLE"

enum {
  HEAP_LEVELS = 8,
  HEAP_CHUNK_BITS = 10,
  HEAP_CHUNKS = 1 << 14,
  HEAP_DIRECTORY_SIZE = 2 * HEAP_CHUNKS,
  HEAP_PROCESSES = 1 << 12,
  HEAP_CALL_BITS = 18,
  HEAP_CALLS = 1 << HEAP_CALL_BITS,
  HEAP_DEEPEST_CALL = 20,
  HEAP_MOST_PROBES = 64,
  HEAP_TICK_BITS = 4, /* time is kept in units of 16 ns */
};

/* What ran out. */
enum { HEAP_BLOCKS_FULL = 1, HEAP_CALLS_FULL = 2, HEAP_PROCESSES_FULL = 4 };

/* One program image: a fork and an exec each start another. Number 0 is unused. */
struct heap_process {
  uint64_t start_ns;
  uint32_t parent; /* the image that it was forked from, or 0 */
  int32_t pid;     /* written last */
};

/* One frame of an allocating stack. Frames form a tree whose roots are the innermost. */
struct heap_call {
  uint64_t key;
  uint64_t return_address;
  uint32_t callee;      /* 0 for the innermost */
  uint32_t frame_bytes; /* from this return address's slot to the next; 0 at the end of the stack */
  uint32_t link_bytes;  /* how far below that slot a callee saves this frame's pointer, or 0 */
  uint32_t ready;
};

struct heap_slot {
  uint64_t extent; /* size << 32 | offset in the granule; 0 when empty */
  uint64_t origin; /* ticks since the table began << HEAP_CALL_BITS | the outermost call */
};

struct heap_table {
  uint64_t key;
  uint64_t start_ns;
  uint32_t process_count;
  uint32_t chunk_count;
  uint32_t full;
  uint32_t unused[9];
  struct heap_process processes[HEAP_PROCESSES];
  uint64_t chunk_keys[HEAP_DIRECTORY_SIZE]; /* the chunk of a key is at the same index below */
  uint32_t chunk_numbers[HEAP_DIRECTORY_SIZE];
  struct heap_call calls[HEAP_CALLS];
  struct heap_slot chunks[HEAP_CHUNKS][1 << HEAP_CHUNK_BITS];
};

/* A block belongs to the level whose granule it at least fills, so no two live blocks start in one
 * granule, and one that holds an address starts at most 16 granules before it. Level 0 is for the
 * 8-byte blocks of some allocators. */
static inline unsigned heap_granule_bits(unsigned level) { return level == 0 ? 3 : 4 * level; }

static inline uint64_t heap_hash(uint64_t key) { return (key * 0x9e3779b97f4a7c15) >> 32; }

static inline uint64_t heap_chunk_key(uint32_t process, unsigned level, uint64_t address) {
  return (address >> (heap_granule_bits(level) + HEAP_CHUNK_BITS)) << 16 | process << 3 | level;
}

static inline struct heap_slot* heap_slot_in(struct heap_table* table, uint32_t chunk,
                                             unsigned level, uint64_t address) {
  if (chunk == 0 || chunk >= HEAP_CHUNKS) return 0; /* NOLINT(modernize-use-nullptr) */
  return &table->chunks[chunk][(address >> heap_granule_bits(level)) % (1 << HEAP_CHUNK_BITS)];
}

/* The slot for blocks of a level that start near an address, or null if there has been none. */
static inline struct heap_slot* heap_find_slot(struct heap_table* table, uint32_t process,
                                               unsigned level, uint64_t address) {
  const uint64_t key = heap_chunk_key(process, level, address);
  uint32_t chunk = 0;
  for (uint64_t probe = 0; probe < HEAP_MOST_PROBES && chunk == 0; probe++) {
    const uint64_t at = (heap_hash(key) + probe) % HEAP_DIRECTORY_SIZE;
    const uint64_t found = __atomic_load_n(&table->chunk_keys[at], __ATOMIC_ACQUIRE);
    if (found == 0) break;
    if (found == key) chunk = __atomic_load_n(&table->chunk_numbers[at], __ATOMIC_ACQUIRE);
  }
  return heap_slot_in(table, chunk, level, address);
}
