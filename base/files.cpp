#include "base/files.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <array>
#include <cstdio>
#include <filesystem>
#include <random>

#include "base/error.hpp"
#include "base/invoking_user.hpp"
#include "base/text.hpp"

namespace contend {
namespace {

// Stops soon after the limit. Empty on failure, with errno set.
std::optional<std::string> read_up_to(const std::string& path, size_t limit_bytes) {
  const FileDescriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) return std::nullopt;
  std::string bytes;
  std::array<char, 16384> block;
  while (bytes.size() <= limit_bytes) {
    const ssize_t count = read(file.get(), block.data(), block.size());
    if (count == 0) break;
    if (count > 0) bytes.append(block.data(), count);
    if (count < 0 && errno != EINTR) return std::nullopt;
  }
  return bytes;
}

}  // namespace

std::string without_byte_order_mark(std::string text) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
  return text;
}

std::string read_text_file(const std::string& path, size_t limit_bytes) {
  auto text = read_up_to(path, limit_bytes);
  if (!text) throw Error::system("cannot read " + path);
  if (text->size() > limit_bytes) {
    throw Error("cannot read " + path,
                fmt::format("it is over the limit of {} KiB", limit_bytes >> 10),
                "Check that this is the right file.");
  }
  return without_byte_order_mark(std::move(*text));
}

std::optional<std::string> read_system_file(const std::string& path) {
  const auto text = read_up_to(path, size_t{256} << 20);
  if (!text) return std::nullopt;
  return std::string(trim(*text));
}

PendingFile::PendingFile(std::string path, mode_t mode) : path_(std::move(path)), mode_(mode) {
  if (path_.empty()) throw Error::usage("cannot write", "the path is empty", "Name a file.");
  struct stat existing {};
  const bool exists = stat(path_.c_str(), &existing) == 0;
  if (exists && !S_ISREG(existing.st_mode)) {
    draft_path_ = path_;
    fd_ = FileDescriptor(open(path_.c_str(), O_WRONLY | O_CLOEXEC));
    if (!fd_) throw Error::system("cannot write " + path_);
    return;
  }
  // Renaming over a symbolic link would replace the link, not the file that the user meant.
  if (exists) path_ = std::filesystem::canonical(path_);
  draft_path_ = fmt::format("{}.{:08x}.part", path_, std::random_device{}());
  // Only a trial: a draft kept through the work would be left behind if Contend were killed.
  open_draft();
  unlink(draft_path_.c_str());
  fd_.reset();
}

void PendingFile::open_draft() {
  if (fd_) return;
  fd_ = FileDescriptor(open(draft_path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode_));
  if (!fd_) throw Error::system("cannot write " + path_);
  give_to_invoking_user(fd_.get());
}

PendingFile::~PendingFile() {
  if (fd_ && !is_direct()) unlink(draft_path_.c_str());
}

void PendingFile::write(std::string_view bytes) {
  open_draft();
  while (!bytes.empty()) {
    const ssize_t count = ::write(fd_.get(), bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) throw Error::system("cannot write " + path_);
    if (count > 0) bytes.remove_prefix(count);
  }
}

void PendingFile::commit() {
  open_draft();
  if (!is_direct() && (fsync(fd_.get()) != 0 || rename(draft_path_.c_str(), path_.c_str()) != 0)) {
    throw Error::system("cannot write " + path_);
  }
  fd_.reset();
}

void write_file(const std::string& path, std::string_view bytes, mode_t mode) {
  PendingFile file(path, mode);
  file.write(bytes);
  file.commit();
}

}  // namespace contend
