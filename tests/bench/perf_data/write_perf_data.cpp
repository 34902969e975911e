// Writes the input of tests/bench/perf_data.py: write_perf_data FILE SAMPLES SHARED_LINES
#include <cstdlib>

#include "tests/collectors/perf_data/writer/busy_server.hpp"

int main(int count, char** words) {
  if (count != 4) return 2;
  contend::test::write_busy_server(words[1], std::strtoull(words[2], nullptr, 10),
                                   std::strtoull(words[3], nullptr, 10));
}
