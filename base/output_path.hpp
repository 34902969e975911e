// Where an output's path really leads, and whether the command uses that file already.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "base/error.hpp"

namespace contend {

struct OutputPlace {
  std::filesystem::path path;     // at the end of any symbolic links; it need not exist
  bool is_stream = false;         // a device, a pipe, or a file that some process has open
  std::optional<int> descriptor;  // if that process is Contend: 1 for /dev/stdout
};

constexpr const char* kStdoutPath = "/dev/stdout";

OutputPlace find_output_place(const std::string& path);

// These refuse a file that the command would both read and write, or write twice.
void claim_output(const std::string& path, const OutputPlace& place);
void claim_input(const std::string& path);

Error cannot_write(const std::string& path, int code = errno);

}  // namespace contend
