/* How a test program tells its tracer which byte it is about to change, and that byte's name. */
#pragma once

#ifdef __clang__
#define SEPARATE __attribute__((noinline))
#else
#define SEPARATE __attribute__((noipa))
#endif

/* Alternatives in the name are separated by " or ". */
SEPARATE static void expect(const volatile void* address, const char* name) {
  __asm__ volatile("int3" : : "a"(address), "d"(name) : "memory");
}

/* Hides where a value came from, from the optimiser and from Contend, as a new thread would. */
static inline void* untyped(const volatile void* pointer) {
  void* hidden;
  __asm__ volatile("mov %1, %0" : "=r"(hidden) : "r"(pointer) : "memory");
  return hidden;
}

/* Runs a function as a thread would: nothing on the way to it knows the argument's type. */
#define RUN(function, pointer, number)                                  \
  ((void (*)(void*, long))untyped((void*)(function)))(untyped(pointer), \
                                                      (long)untyped((void*)(number)))
