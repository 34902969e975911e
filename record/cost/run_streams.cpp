#include "record/cost/run_streams.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/mman.h>

#include <array>

#include "base/error.hpp"
#include "base/files.hpp"

namespace contend {
namespace {

FileDescriptor stream_or_throw(int fd) {
  if (fd < 0) throw Error::system("cannot make the command's streams");
  return FileDescriptor(fd);
}

std::string all_of_file(const FileDescriptor& file) {
  lseek(file.get(), 0, SEEK_SET);
  return read_up_to(file, SIZE_MAX / 2).value_or("");
}

}  // namespace

RepeatedInput::RepeatedInput()
    : is_empty(isatty(STDIN_FILENO) != 0), start(lseek(STDIN_FILENO, 0, SEEK_CUR)) {}

RunStreams::RunStreams(RepeatedInput& input, bool keep_output)
    : source_(input),
      output_(stream_or_throw(keep_output ? memfd_create("stdout", MFD_CLOEXEC)
                                          : open("/dev/null", O_RDWR | O_CLOEXEC))),
      errors_(stream_or_throw(memfd_create("stderr", MFD_CLOEXEC))) {
  // Several processes may write at once.
  for (const int fd : {output_.get(), errors_.get()}) fcntl(fd, F_SETFL, O_APPEND);
  if (input.is_empty) {
    input_ = stream_or_throw(open("/dev/null", O_RDONLY | O_CLOEXEC));
  } else if (input.start >= 0) {
    lseek(STDIN_FILENO, input.start, SEEK_SET);
  } else {
    std::array ends{-1, -1};
    [[maybe_unused]] const int checked_below = pipe2(ends.data(), O_CLOEXEC);
    input_ = stream_or_throw(ends[0]);
    feed_ = FileDescriptor(ends[1]);
    fcntl(feed_.get(), F_SETFL, O_NONBLOCK);
    stop_ = stream_or_throw(eventfd(0, EFD_CLOEXEC));
  }
}

RunStreams::~RunStreams() {
  if (!feeder_.joinable()) return;
  eventfd_write(stop_.get(), 1);
  feeder_.join();
}

void RunStreams::adopt() const {
  if (input_) dup2(input_.get(), STDIN_FILENO);
  dup2(output_.get(), STDOUT_FILENO);
  dup2(errors_.get(), STDERR_FILENO);
}

void RunStreams::start_feeding() {
  if (feed_) feeder_ = std::thread([this] { feed(); });
}

void RunStreams::feed() {
  const auto await = [&](int fd, short event) {
    std::array<pollfd, 2> inputs{{{fd, event}, {stop_.get(), POLLIN}}};
    return TEMP_FAILURE_RETRY(poll(inputs.data(), inputs.size(), -1)) > 0 && inputs[1].revents == 0;
  };
  std::string& kept = source_.kept;
  std::array<char, 1 << 16> block{};
  for (size_t sent = 0; sent < kept.size() || !source_.ended;) {
    if (sent < kept.size()) {
      if (!await(feed_.get(), POLLOUT)) return;
      sent += std::max<ssize_t>(0, write(feed_.get(), &kept[sent], kept.size() - sent));
    } else {
      if (!await(STDIN_FILENO, POLLIN)) return;
      const ssize_t bytes = read(STDIN_FILENO, block.data(), block.size());
      if (bytes > 0) kept.append(block.data(), bytes);
      source_.ended = bytes == 0 || (bytes < 0 && errno != EAGAIN && errno != EINTR);
    }
  }
  feed_.reset();
}

std::string RunStreams::output() const { return all_of_file(output_); }

std::string RunStreams::errors() const { return all_of_file(errors_); }

}  // namespace contend
