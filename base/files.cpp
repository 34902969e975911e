#include "base/files.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <array>
#include <cstdlib>

#include "base/error.hpp"
#include "base/text.hpp"

namespace contend {
namespace {

std::optional<std::string> read_path(const std::string& path, size_t limit_bytes) {
  const FileDescriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  return file ? read_up_to(file, limit_bytes) : std::nullopt;
}

}  // namespace

FileDescriptor open_regular_file(const std::string& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return {};
  // It may have been swapped for something else just now.
  FileDescriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY));
  if (!file || fstat(file.get(), &status) != 0 || !S_ISREG(status.st_mode)) return {};
  return file;
}

std::optional<std::string> read_up_to(const FileDescriptor& file, size_t limit_bytes) {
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

std::string without_byte_order_mark(std::string text) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
  return text;
}

std::string read_text_file(const std::string& path, size_t limit_bytes) {
  auto text = read_path(path, limit_bytes);
  if (!text) throw Error::system("cannot read " + path);
  if (text->size() > limit_bytes) {
    throw Error("cannot read " + path,
                fmt::format("it is over the limit of {} KiB", limit_bytes >> 10),
                "Check that this is the right file.");
  }
  return without_byte_order_mark(std::move(*text));
}

std::optional<std::string> read_system_file(const std::string& path) {
  const auto text = read_path(path, size_t{256} << 20);
  if (!text) return std::nullopt;
  return std::string(trim(*text));
}

std::string temporary_folder() {
  const char* folder = std::getenv("TMPDIR");
  return folder != nullptr && *folder != 0 ? folder : "/var/tmp";
}

}  // namespace contend
