// Reading files.
#pragma once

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

// For reading a path where anything may be. A pipe or device, whose opening can block or have
// effects, is not opened.
FileDescriptor open_regular_file(const std::string& path);

// Stops soon after the limit. Empty on failure, with errno set.
std::optional<std::string> read_up_to(const FileDescriptor& file, size_t limit_bytes);

// TMPDIR, or else a folder for files that may be large and should outlast a restart.
std::string temporary_folder();

}  // namespace contend
