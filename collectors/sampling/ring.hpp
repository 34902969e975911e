// One perf ring buffer, read in place.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "base/file_descriptor.hpp"
#include "collectors/perf_format/record_parser.hpp"

namespace contend {

class Ring {
 public:
  // `bytes` is a power of two, in whole pages. Empty when the kernel refuses the memory.
  static std::optional<Ring> map(FileDescriptor owner, size_t bytes);

  int fd() const { return owner_.get(); }
  // Sends another event's records here.
  bool adopt(const FileDescriptor& event) const;

  // Takes note of what the kernel has written so far. Reading goes no further.
  void refresh();
  // The oldest record, or nothing. It lasts until pop().
  PerfRecord front() const { return front_; }
  void pop();

 private:
  struct Unmap {
    size_t bytes;
    void operator()(perf_event_mmap_page* page) const;
  };

  Ring(FileDescriptor owner, std::unique_ptr<perf_event_mmap_page, Unmap> page);
  void find_front();

  FileDescriptor owner_;
  std::unique_ptr<perf_event_mmap_page, Unmap> page_;
  std::span<const uint8_t> data_;
  uint64_t head_ = 0;
  uint64_t tail_ = 0;
  PerfRecord front_;
  std::vector<uint8_t> rejoined_;  // a record that wrapped round the end
};

}  // namespace contend
