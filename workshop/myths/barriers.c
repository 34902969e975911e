// Compile this to assembly to see what each kind of "barrier" really emits.
#include <stdatomic.h>

volatile int volatile_flag;
atomic_int atomic_word;

void volatile_store(void) { volatile_flag = 1; }
void compiler_barrier(void) { __asm__ volatile("" ::: "memory"); }
void release_store(void) { atomic_store_explicit(&atomic_word, 1, memory_order_release); }
void ordered_store(void) { atomic_store(&atomic_word, 1); }
int compare_and_swap(int old) { return atomic_compare_exchange_strong(&atomic_word, &old, 1); }
