// Any bytes are either read, in order of time, or refused with an Error. Small perf.data files make
// the best seeds; other input is read as the records of a piped file.
#include <sys/mman.h>

#include <cstdlib>

#include "collectors/perf_data/perf_data_file.hpp"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace contend;
  std::string bytes(data, data + size);
  if (!bytes.starts_with("PERFILE2")) bytes.insert(0, "PERFILE2\x10\0\0\0\0\0\0\0", 16);
  const FileDescriptor file(memfd_create("perf.data", 0));
  if (write(file.get(), bytes.data(), bytes.size()) != std::ssize(bytes)) std::abort();
  try {
    uint64_t latest_ns = 0;
    perf_data::PerfDataFile("/proc/self/fd/" + std::to_string(file.get()))
        .read([&](const Event& event) {
          if (event.time_ns < latest_ns) std::abort();
          latest_ns = event.time_ns;
        });
  } catch (const Error& error) {
    if (error.remedy().empty()) std::abort();
  }
  return 0;
}
