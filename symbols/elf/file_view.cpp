#include "symbols/elf/file_view.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <boost/container_hash/hash.hpp>
#include <filesystem>

#include "base/files.hpp"

namespace contend::symbols {

uint64_t version_of(const struct stat& file) {
  size_t version = file.st_size;
  boost::hash_combine(version, file.st_mtim.tv_sec * 1'000'000'000ULL + file.st_mtim.tv_nsec);
  return std::max(version, kUnknownVersion + 1);
}

FileView::FileView(std::span<uint8_t> bytes, FileDescriptor file, const struct stat& status)
    : bytes_(bytes), file_(std::move(file)), inode_(status.st_ino), version_(version_of(status)) {
  find_path();
}

bool FileView::is_same(const struct stat& status) const {
  return status.st_ino == inode_ && version_of(status) == version_;
}

bool FileView::is_same(const FileDescriptor& file) const {
  struct stat status {};
  return fstat(file.get(), &status) == 0 && is_same(status);
}

bool FileView::is_deleted() const {
  struct stat status {};
  return fstat(file_.get(), &status) == 0 && status.st_nlink == 0;
}

void FileView::find_path() {
  std::error_code ignored;
  path_ = std::filesystem::read_symlink("/proc/self/fd/" + std::to_string(file_.get()), ignored);
  struct stat status {};
  if (stat(path_.c_str(), &status) != 0 || !is_same(status)) path_.clear();
}

FileDescriptor FileView::reopen(const std::vector<std::string>& places) const {
  FileDescriptor file = open_regular_file(path_);
  for (auto place = places.begin(); !is_same(file); ++place) {
    if (place == places.end()) return {};
    file = open_regular_file(*place);
  }
  return file;
}

bool FileView::attach(const std::vector<std::string>& places) {
  if (state_ != State::Absent) return true;
  if (!is_same(file_)) file_ = reopen(places);
  if (!file_) return false;
  find_path();
  if (mmap(bytes_.data(), size(), PROT_READ, MAP_FIXED | MAP_PRIVATE, file_.get(), 0) ==
      MAP_FAILED) {
    cover_with_zeros();
    file_.reset();
    return false;
  }
  state_ = State::Mapped;
  return true;
}

void FileView::detach() {
  if (state_ == State::Mapped) cover_with_zeros();
  if (is_copied() || !path_.empty() || is_deleted()) file_.reset();
}

bool FileView::copy(const std::function<bool()>& target_runs_it) {
  constexpr size_t kBytesBetweenChecks = 512 << 10;
  void* memory = mmap(nullptr, size(), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) return false;
  size_t done = 0;
  do {
    const ssize_t count = pread(file_.get(), static_cast<char*>(memory) + done,
                                std::min(kBytesBetweenChecks, size() - done), off_t(done));
    if (count <= 0) break;
    done += count;
  } while (done < size() && (!is_deleted() || target_runs_it()));
  if (done < size() || !is_same(file_) ||
      mremap(memory, size(), size(), MREMAP_MAYMOVE | MREMAP_FIXED, bytes_.data()) == MAP_FAILED) {
    detach();  // first, since freeing takes a while
    munmap(memory, size());
    return false;
  }
  state_ = State::Copied;
  return true;
}

void FileView::drop_copy() {
  if (is_copied()) cover_with_zeros();
}

void FileView::cover_with_zeros() {
  if (mmap(bytes_.data(), size(), PROT_READ, MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) !=
      MAP_FAILED) {
    state_ = State::Absent;
  }
}

void FileView::release_pages() const {
  constexpr size_t kLargeFileBytes = size_t{32} << 20;
  if (state_ == State::Mapped && size() > kLargeFileBytes)
    madvise(bytes_.data(), size(), MADV_DONTNEED);
}

}  // namespace contend::symbols
