/* What the hooks need of the C library that differs between its versions. */
#pragma once

/* The definition that this library hides. */
void* next_symbol(const char* name);

/* strtoull under its own name: the headers of glibc 2.38 and later redirect it to a new symbol. */
unsigned long long parse_number(const char* text, char** end, int base) __asm__("strtoull");

void prepare_unwinder(void);
void before_fork(void);
void in_forked_child(void);
/* False where unwinding a stack could hang. */
int can_unwind(void);
