// Signals that files and streams raise, which must not end Contend before it has saved.
#pragma once

#include <cstdint>

namespace contend {

// From now on the signal only counts. A program that Contend starts still gets it as usual.
void outlive_signal(int number);

// From now on, the part of a mapped file that someone has cut off reads as zeros, where it would
// raise SIGBUS. This covers the files that libraries map, too.
void outlive_truncated_files();

// How often one of those has happened.
uint64_t times_outlived(int number);

}  // namespace contend
