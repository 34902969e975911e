// A file's bytes in memory, of which only those in recent use need to be resident.
#pragma once

#include <memory>
#include <string>

#include "base/file_descriptor.hpp"
#include "collectors/perf_format/fields.hpp"

namespace contend::perf_data {

class MappedFile {
 public:
  explicit MappedFile(const std::string& path);
  // `name` is for errors.
  MappedFile(const FileDescriptor& file, const std::string& name);

  PerfBytes bytes() const { return {start_.get(), start_.get_deleter().size}; }
  // Gives the pages back. The bytes stay valid, and are read again when next touched.
  void release_pages() const;

 private:
  struct Unmap {
    size_t size;
    void operator()(uint8_t* start) const;
  };

  std::unique_ptr<uint8_t, Unmap> start_{nullptr, Unmap{0}};
};

}  // namespace contend::perf_data
