#include "cli/output.hpp"

#include <fcntl.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <vector>

#include "base/signals.hpp"
#include "render/terminal.hpp"

namespace contend::cli {
namespace {

std::vector<Error> output_errors;
size_t printed_errors = 0;
int stdout_error = 0;

bool is_reader_gone(const Error& error) { return error.kind() == ErrorKind::ReaderGone; }

}  // namespace

void guard_standard_streams() {
  outlive_signal(SIGPIPE);
  outlive_signal(SIGXFSZ);
  // The next file to be opened would take a closed stream's number, and get its text. What holds
  // the number instead can be neither read nor written, and is closed again for a target.
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/", O_PATH | O_CLOEXEC);
  }
}

bool save_output(OutputFile& file, std::string_view bytes) {
  try {
    file.save(bytes);
    return true;
  } catch (const Error& error) {
    fail_at_end(error);
    return false;
  }
}

void fail_at_end(const Error& error) { output_errors.push_back(error); }

void print_result(std::string_view text) {
  const bool taken = text.empty() || std::fwrite(&text.front(), text.size(), 1, stdout) == 1;
  if (!taken || std::fflush(stdout) != 0) stdout_error = errno;
}

bool print_to_stderr(std::string_view text) {
  return text.empty() || std::fwrite(&text.front(), text.size(), 1, stderr) == 1;
}

// `| head` asks for no message.
void print_output_errors() {
  for (; printed_errors < output_errors.size(); ++printed_errors) {
    if (!is_reader_gone(output_errors[printed_errors])) print_error(output_errors[printed_errors]);
  }
}

int finish_outputs(int status, int failed_status) {
  print_result("");
  if (std::ferror(stdout) != 0)
    fail_at_end(cannot_write("the result", stdout_error != 0 ? stdout_error : EIO));
  if (output_errors.empty()) return status;
  print_output_errors();
  return std::ranges::all_of(output_errors, is_reader_gone) ? 128 + SIGPIPE : failed_status;
}

}  // namespace contend::cli
