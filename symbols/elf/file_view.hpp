// The bytes of a target's file, at an address that stays the same when Contend lets go of the file.
//
//   Mapped   the file itself, which keeps it on its disk even if it is deleted
//   Copied   Contend's own memory, which nothing can change
//   Absent   zeros, until attach() finds the same file again
#pragma once

#include <sys/stat.h>

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "base/file_descriptor.hpp"

namespace contend::symbols {

// Changes when the file is written. Never 0 or kUnknownVersion.
uint64_t version_of(const struct stat& file);
constexpr uint64_t kUnknownVersion = 1;

class FileView {
 public:
  // `bytes` is a mapping of the whole file, which its maker unmaps in the end.
  FileView(std::span<uint8_t> bytes, FileDescriptor file, const struct stat& status);

  size_t size() const { return bytes_.size(); }
  uint64_t inode() const { return inode_; }
  uint64_t version() const { return version_; }
  // Its name as Contend sees it. Empty if it is deleted, or inside a container.
  const std::string& path() const { return path_; }
  bool is_copied() const { return state_ == State::Copied; }
  bool is_open() const { return bool(file_); }
  bool is_deleted() const;

  // Looks for the unchanged file under its own name, then in `places`.
  FileDescriptor reopen(const std::vector<std::string>& places = {}) const;
  bool attach(const std::vector<std::string>& places);
  // A file without a path() stays open until it is deleted, as there may be no other way back.
  void detach();
  // Needs an open file. Gives up as soon as that is deleted and `target_runs_it` is false.
  bool copy(const std::function<bool()>& target_runs_it);
  void drop_copy();
  // Pages that a scan has read would count as Contend's memory. They come back when next used.
  void release_pages() const;

 private:
  enum class State { Mapped, Copied, Absent };

  bool is_same(const struct stat& status) const;
  bool is_same(const FileDescriptor& file) const;
  void find_path();
  void cover_with_zeros();

  std::span<uint8_t> bytes_;
  FileDescriptor file_;
  uint64_t inode_;
  uint64_t version_;
  std::string path_;
  State state_ = State::Mapped;
};

}  // namespace contend::symbols
