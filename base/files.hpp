// Reading whole files, and writing them so that a failure never costs the user an older one.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <string_view>

#include "base/file_descriptor.hpp"

namespace contend {

std::string without_byte_order_mark(std::string text);

// A user's text file, without its UTF-8 byte-order mark. Refuses one larger than the limit.
std::string read_text_file(const std::string& path, size_t limit_bytes = size_t{16} << 20);

// A file of /proc or /sys, trimmed. Empty when it is missing or unreadable.
std::optional<std::string> read_system_file(const std::string& path);

// An output that replaces `path` only on commit(). Make it before the work starts, so that a bad
// path fails at once. Under sudo it belongs to the invoking user. A device or pipe is written to
// directly.
class PendingFile {
 public:
  explicit PendingFile(std::string path, mode_t mode = 0666);
  PendingFile(PendingFile&&) = default;
  ~PendingFile();

  void write(std::string_view bytes);
  void commit();

 private:
  bool is_direct() const { return draft_path_ == path_; }
  void open_draft();

  std::string path_;
  std::string draft_path_;
  mode_t mode_;
  FileDescriptor fd_;
};

void write_file(const std::string& path, std::string_view bytes, mode_t mode = 0666);

}  // namespace contend
