#include "sim/mesi/builtin.hpp"

#include <array>

namespace contend::sim::mesi {

std::span<const BuiltinScript> builtin_scripts() {
  static constexpr auto kScripts = std::to_array<BuiltinScript>({
      {"basics", "One variable goes through all four states",
       "var x at 0\n"
       "0 read x; 0 write x 1; 1 read x; 1 write x 2; 1 read x; 0 read x; 0 write x 3; 0 evict x"},
      {"false-sharing", "Two cores write different variables in one line, and the line bounces",
       "var hits at 0; var misses at 8\n"
       "0 add hits; 1 add misses; 0 add hits; 1 add misses; 0 add hits; 1 add misses"},
      {"padded", "The same steps with a line for each variable: two misses, and then none",
       "var hits at 0; var misses at 64\n"
       "0 add hits; 1 add misses; 0 add hits; 1 add misses; 0 add hits; 1 add misses"},
      {"reader", "A core that only reads a constant suffers from the writer next to it",
       "var limit at 0 = 100; var count at 8\n"
       "1 read limit; 0 write count; 1 read limit; 0 write count; 1 read limit"},
      {"true-sharing", "Two cores update one variable, which no padding can help",
       "var count at 0\n"
       "0 add count; 1 add count; 0 add count; 1 cas count 2 10; 1 cas count 3 10"},
      {"store-buffer", "Both stores wait in their buffers, so both cores read 0",
       "var a; var b\n"
       "0 buffer a 1; 1 buffer b 1; 0 read a; 0 read b; 1 read a; 0 drain; 1 drain"},
      {"fences", "Only mfence makes a core wait for its store buffer",
       "var a\n"
       "0 buffer a 1; 0 sfence; 0 lfence; 1 read a; 0 mfence; 1 read a"},
      {"invalidate-queue", "A core sees the flag but stale data, until it applies its queue",
       "var data; var flag\n"
       "1 read data; 1 delay; 0 write data 42; 0 write flag 1; 1 read flag; 1 read data\n"
       "1 lfence; 1 read data"},
      {"split-lock", "A locked operation that spans two lines locks the whole bus",
       "var aligned at 0; var split at 60\n"
       "0 add aligned; 1 add split; 0 add split"},
      {"owned", "With MOESI, a changed line is shared without a write-back",
       "protocol moesi; var x\n"
       "0 write x 1; 1 read x; 2 read x; 0 evict x"},
      {"forward", "With MESIF, one of the sharers answers instead of memory",
       "protocol mesif; var x\n"
       "0 read x; 1 read x; 2 read x; 0 write x 1"},
  });
  return kScripts;
}

}  // namespace contend::sim::mesi
