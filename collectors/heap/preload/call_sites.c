/* Gives each allocating stack a number, without unwinding it more than once.
 *
 * The first time, libgcc's unwinder finds the size of every frame. After that, a return address
 * says where the next one lies, so a stack costs one hash probe a frame. */
#include <unwind.h>

#include "collectors/heap/preload/old_glibc.h"
#include "collectors/heap/preload/recording.h"

enum { FRAME_POINTER = 6, LARGEST_FRAME_BYTES = 1 << 20 };

struct unwound {
  const uint64_t* first_slot;
  int count;
  const uint64_t* slots[HEAP_DEEPEST_CALL + 1];
  uint64_t frame_pointers[HEAP_DEEPEST_CALL + 1];
};

static _Unwind_Reason_Code add_frame(struct _Unwind_Context* context, void* argument) {
  struct unwound* stack = argument;
  /* For libgcc, a frame's CFA is its stack pointer: just above the return address into it. */
  const uint64_t* slot = (const uint64_t*)_Unwind_GetCFA(context) - 1;
  int interrupted = 0;
  const uint64_t address = _Unwind_GetIPInfo(context, &interrupted);
  if (stack->count == 0 && slot != stack->first_slot) return _URC_NO_REASON;
  if (interrupted || address == 0 || *slot != address) return _URC_END_OF_STACK;
  stack->slots[stack->count] = slot;
  stack->frame_pointers[stack->count] = _Unwind_GetGR(context, FRAME_POINTER);
  return ++stack->count > HEAP_DEEPEST_CALL ? _URC_END_OF_STACK : _URC_NO_REASON;
}

/* The call's number, or 0. With `is_new`, an absent call is claimed and the caller fills it in. */
static uint32_t find_call(struct heap_table* table, uint32_t program, uint32_t callee,
                          uint64_t return_address, int* is_new) {
  const uint64_t path = (uint64_t)program << HEAP_CALL_BITS | callee;
  const uint64_t key = (return_address ^ path * 0xff51afd7ed558ccd) | (uint64_t)1 << 63;
  for (uint64_t probe = 0; probe < HEAP_MOST_PROBES; probe++) {
    const uint32_t at = (heap_hash(key) + probe) % HEAP_CALLS;
    if (at == 0) continue;
    uint64_t found = __atomic_load_n(&table->calls[at].key, __ATOMIC_ACQUIRE);
    if (found == 0 && is_new == NULL) return 0;
    if (found == 0) {
      found = __sync_val_compare_and_swap(&table->calls[at].key, 0, key);
      *is_new = found == 0;
    }
    if (found == 0 || found == key) return at;
  }
  note_full(table, HEAP_CALLS_FULL);
  return 0;
}

/* A frame that is addressed by its frame pointer may change size, with alloca. The pointer is then
 * saved somewhere below, where a later walk can check it before it trusts the size. */
static void measure_frame(const struct unwound* stack, int depth, struct heap_call* call) {
  if (depth + 1 >= stack->count) return;
  const uint64_t* slot = stack->slots[depth];
  const uint64_t bytes = (uint64_t)stack->slots[depth + 1] - (uint64_t)slot;
  const uint64_t pointer = stack->frame_pointers[depth];
  if (bytes > LARGEST_FRAME_BYTES) return;
  if (pointer == (uint64_t)(stack->slots[depth + 1] - 1)) {
    const uint64_t* link = slot - 1;
    while (link >= stack->first_slot - 1 && *link != pointer) link--;
    if (link < stack->first_slot - 1) return;
    call->link_bytes = (slot - link) * sizeof(uint64_t);
  }
  call->frame_bytes = bytes;
}

static uint32_t learn_stack(struct heap_table* table, uint32_t program, const uint64_t* slot) {
  if (!can_unwind()) return 0;
  struct unwound stack;
  stack.first_slot = slot;
  stack.count = 0;
  _Unwind_Backtrace(add_frame, &stack);
  if (stack.count == 0) stack.slots[stack.count++] = slot;
  uint32_t callee = 0;
  for (int depth = 0; depth < stack.count && depth < HEAP_DEEPEST_CALL; depth++) {
    int is_new = 0;
    const uint32_t number = find_call(table, program, callee, *stack.slots[depth], &is_new);
    if (number == 0) break;
    if (is_new) {
      struct heap_call* call = &table->calls[number];
      call->return_address = *stack.slots[depth];
      call->callee = callee;
      measure_frame(&stack, depth, call);
      __atomic_store_n(&call->ready, 1, __ATOMIC_RELEASE);
    }
    callee = number;
  }
  return callee;
}

uint32_t intern_stack(struct heap_table* table, uint32_t program, const uint64_t* first_slot) {
  const char* slot = (const char*)first_slot;
  uint32_t callee = 0;
  for (int depth = 0; depth < HEAP_DEEPEST_CALL; depth++) {
    const uint32_t number = find_call(table, program, callee, *(const uint64_t*)slot, NULL);
    const struct heap_call* call = &table->calls[number];
    if (number == 0 && (__atomic_load_n(&table->full, __ATOMIC_RELAXED) & HEAP_CALLS_FULL)) break;
    if (!__atomic_load_n(&call->ready, __ATOMIC_ACQUIRE))
      return learn_stack(table, program, first_slot);
    callee = number;
    if (call->frame_bytes == 0) break;
    const char* next = slot + call->frame_bytes;
    const char* link = slot - call->link_bytes;
    if (link != slot && (link < (const char*)(first_slot - 1) ||
                         *(const uint64_t*)link != (uint64_t)next - sizeof(uint64_t))) {
      return learn_stack(table, program, first_slot);
    }
    slot = next;
  }
  return callee;
}
