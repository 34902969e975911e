// Expands the records of `perf record -z`, which are pieces of one Zstandard stream.
#pragma once

#include <memory>
#include <vector>

#include "collectors/perf_data/mapped_file.hpp"

struct ZSTD_DCtx_s;

namespace contend::perf_data {

// The output can be far larger than memory, so it goes to a temporary file that has no name.
class Decompressor {
 public:
  Decompressor();

  void add(PerfBytes compressed);
  MappedFile finish() const;

 private:
  void write_out(PerfBytes bytes);

  std::unique_ptr<ZSTD_DCtx_s, size_t (*)(ZSTD_DCtx_s*)> stream_;
  std::vector<uint8_t> buffer_;
  FileDescriptor output_;
  uint64_t bytes_in_ = 0;
  uint64_t bytes_out_ = 0;
};

}  // namespace contend::perf_data
