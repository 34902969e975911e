// The tracer's tables.
#pragma once

#include "bpf/scope.h"

struct {
  __uint(type, BPF_MAP_TYPE_ARRAY);
  __uint(max_entries, 1);
  __type(key, __u32);
  __type(value, struct tracer_window);
} window SEC(".maps");

struct {
  __uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
  __uint(max_entries, 1);
  __type(key, __u32);
  __type(value, struct futex_totals);
} totals SEC(".maps");

struct {
  __uint(type, BPF_MAP_TYPE_HASH);
  __uint(map_flags, BPF_F_NO_PREALLOC);
  __uint(max_entries, THREAD_LIMIT);
  __type(key, __u64);
  __type(value, struct thread_state);
} threads SEC(".maps");

// User space sizes these three.
struct {
  __uint(type, BPF_MAP_TYPE_HASH);
  __uint(map_flags, BPF_F_NO_PREALLOC);
  __type(key, struct word_key);
  __type(value, struct word_state);
} words SEC(".maps");

struct {
  __uint(type, BPF_MAP_TYPE_HASH);
  __uint(map_flags, BPF_F_NO_PREALLOC);
  __type(key, __u64);
  __type(value, struct stack_record);
} kept_stacks SEC(".maps");

struct {
  __uint(type, BPF_MAP_TYPE_RINGBUF);
} stacks SEC(".maps");

// Too large for the eBPF stack.
struct word_state blank_word;
struct stack_record blank_stack;

// A macro, because the verifier must see that the key is a constant.
#define ONLY_ENTRY(map) bpf_map_lookup_elem(&(map), &(__u32){0})
