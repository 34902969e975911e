#include "cli/options/command_streams.hpp"

#include <fcntl.h>
#include <fmt/core.h>

#include "base/files.hpp"
#include "base/invoking_user.hpp"
#include "base/output_file.hpp"
#include "render/terminal.hpp"

namespace contend::cli {

CommandStreams::CommandStreams()
    : path_(create_numbered_file(fmt::format("{}/contend-top-{}.log", temporary_folder(), getpid()),
                                 "", 0600)),
      input_(open("/dev/null", O_RDONLY | O_CLOEXEC)) {
  const InvokingUserRights rights;
  output_ = FileDescriptor(open(path_.c_str(), O_WRONLY | O_APPEND | O_NOFOLLOW | O_CLOEXEC));
  if (!input_ || !output_) throw cannot_write(path_);
}

CommandStreams::~CommandStreams() {
  if (still_running_ || lseek(output_.get(), 0, SEEK_END) > 0) {
    print_note("the command's output is in " + path_);
  } else {
    unlink(path_.c_str());
  }
}

CommandStreams::Lent::Lent(const CommandStreams& streams) {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    FileDescriptor own(fcntl(stream, F_DUPFD_CLOEXEC, 0));
    if (!own || isatty(stream) == 0) continue;
    own_.emplace_back(stream, std::move(own));
    dup2((stream == STDIN_FILENO ? streams.input_ : streams.output_).get(), stream);
  }
}

CommandStreams::Lent::~Lent() {
  for (const auto& [stream, own] : own_) dup2(own.get(), stream);
}

}  // namespace contend::cli
