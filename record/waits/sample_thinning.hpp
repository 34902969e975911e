// Makes fewer samples of a word stand for the same waiting.
//
// Two samples become one that has both weights. Which of them stays is drawn by weight, so
// estimates stay unbiased, and while only samples of one stack are joined its total stays exact.
#pragma once

#include <random>

#include "record/waits/word_samples.hpp"

namespace contend::locks {

// Both take samples in any order, and leave them in order of time.

// Halves the samples of each stack and outcome.
void join_like_samples(std::vector<WaitSample>& samples, std::minstd_rand& random);
// Halves the lighter half, whatever their stacks.
void join_light_samples(std::vector<WaitSample>& samples, std::minstd_rand& random);

}  // namespace contend::locks
