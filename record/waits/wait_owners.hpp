// Decides which futex words may be shards of one lock, so that unrelated programs stay apart
// whatever their locks are called.
#pragma once

#include <span>

#include "record/waits/word_samples.hpp"

namespace contend::locks {

struct WordOwners {
  Processes processes;
  // Equal for the private words of one program. Equal too for the shared words of programs that
  // wait in the same shared file.
  size_t family = 0;
};

// One for each word.
std::vector<WordOwners> owners_of(std::span<const FutexWord* const> words,
                                  const NamedSamples& samples);

// The program that a process ran when it used a sampled word.
Program program_at(const FutexKey& key, int pid, const NamedSamples& samples);

}  // namespace contend::locks
