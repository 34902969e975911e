#include "collectors/perf_data/decompressor.hpp"

#include <fmt/core.h>
#include <zstd.h>

#include <cstdlib>

#include "base/files.hpp"

namespace contend::perf_data {
namespace {

// Samples with mostly empty 64 KiB stacks shrink a few thousand times. Only filler does better.
constexpr uint64_t kGreatestExpansion = 10'000;

Error no_room_to_expand(int code) {
  return Error::system("cannot expand compressed records in " + temporary_folder(), code,
                       "Set TMPDIR to a writable folder with more space.");
}

}  // namespace

Decompressor::Decompressor()
    : stream_(ZSTD_createDCtx(), ZSTD_freeDCtx), buffer_(ZSTD_DStreamOutSize()) {
  std::string path = temporary_folder() + "/contend-XXXXXX";
  output_ = FileDescriptor(mkstemp(path.data()));
  if (!output_) throw no_room_to_expand(errno);
  unlink(path.c_str());
}

void Decompressor::add(PerfBytes compressed) {
  bytes_in_ += compressed.size();
  ZSTD_inBuffer input{compressed.data(), compressed.size(), 0};
  for (bool more = true; more;) {
    ZSTD_outBuffer output{buffer_.data(), buffer_.size(), 0};
    const size_t result = ZSTD_decompressStream(stream_.get(), &output, &input);
    if (ZSTD_isError(result) != 0) {
      throw DamagedPerfData(
          fmt::format("its compressed records do not expand ({})", ZSTD_getErrorName(result)));
    }
    write_out(PerfBytes(buffer_).first(output.pos));
    more = input.pos < input.size || output.pos == output.size;
  }
}

void Decompressor::write_out(PerfBytes bytes) {
  bytes_out_ += bytes.size();
  if (bytes_out_ > bytes_in_ * kGreatestExpansion) {
    throw DamagedPerfData(
        fmt::format("its compressed records expand over {} times", kGreatestExpansion));
  }
  while (!bytes.empty()) {
    const ssize_t written = write(output_.get(), bytes.data(), bytes.size());
    if (written < 0) throw no_room_to_expand(errno);
    bytes = bytes.subspan(written);
  }
}

MappedFile Decompressor::finish() const { return {output_, "the expanded records"}; }

}  // namespace contend::perf_data
