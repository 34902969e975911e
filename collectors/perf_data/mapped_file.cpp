#include "collectors/perf_data/mapped_file.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "base/signals.hpp"

namespace contend::perf_data {

// Without O_NONBLOCK, opening a pipe would wait for its writer.
MappedFile::MappedFile(const std::string& path)
    : MappedFile(FileDescriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)), path) {}

MappedFile::MappedFile(const FileDescriptor& file, const std::string& name) {
  struct stat status {};
  if (!file || fstat(file.get(), &status) != 0) {
    const int code = errno;
    throw Error::system("cannot read " + name, code);
  }
  if (!S_ISREG(status.st_mode)) {
    throw Error("cannot read " + name, "it is a pipe, a device or a folder, not a file",
                "Save perf's output to a file, and name that.");
  }
  const size_t size = status.st_size;
  if (size == 0) return;
  outlive_truncated_files();
  void* start = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.get(), 0);
  if (start == MAP_FAILED) throw Error::system("cannot read " + name);
  start_ = {static_cast<uint8_t*>(start), Unmap{size}};
}

void MappedFile::release_pages() const { madvise(start_.get(), bytes().size(), MADV_DONTNEED); }

void MappedFile::Unmap::operator()(uint8_t* start) const { munmap(start, size); }

}  // namespace contend::perf_data
