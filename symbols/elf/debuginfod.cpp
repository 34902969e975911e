#include "symbols/elf/debuginfod.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <optional>
#include <vector>

#include "base/clock.hpp"
#include "base/error.hpp"
#include "base/file_descriptor.hpp"
#include "base/text.hpp"

namespace contend::symbols {
namespace {

// Returns an errno value, or 0.
int start_client(std::string build_id, const FileDescriptor& output, pid_t& pid) {
  std::string program = "debuginfod-find";
  std::string kind = "debuginfo";
  const std::array<char*, 4> words{program.data(), kind.data(), build_id.data(), nullptr};
  std::string progress = "DEBUGINFOD_PROGRESS=1";
  std::vector<char*> environment;
  for (char** each = environ; *each != nullptr; ++each) environment.push_back(*each);
  if (isatty(STDERR_FILENO) != 0) environment.push_back(progress.data());
  environment.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, output.get(), STDOUT_FILENO);
  const int code =
      posix_spawnp(&pid, words[0], &actions, nullptr, words.data(), environment.data());
  posix_spawn_file_actions_destroy(&actions);
  return code;
}

// Empty if the writer has not finished by then.
std::optional<std::string> read_until(const FileDescriptor& pipe, uint64_t deadline_ns) {
  std::string text;
  for (uint64_t now_ns = monotonic_ns(); now_ns < deadline_ns; now_ns = monotonic_ns()) {
    pollfd input{pipe.get(), POLLIN};
    const uint64_t left_ms = (deadline_ns - now_ns) / 1'000'000 + 1;
    if (poll(&input, 1, int(std::min<uint64_t>(left_ms, INT32_MAX))) <= 0) continue;
    std::array<char, 4096> buffer{};
    const ssize_t count = read(pipe.get(), buffer.data(), buffer.size());
    if (count <= 0) return text;
    text.append(buffer.data(), count);
  }
  return std::nullopt;
}

}  // namespace

bool has_debuginfod_servers() {
  const char* urls = std::getenv("DEBUGINFOD_URLS");
  return urls != nullptr && !trim(urls).empty();
}

Download download_debug_file(const std::string& build_id, uint64_t deadline_ns) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw Error::system("cannot run debuginfod-find");
  const FileDescriptor output(ends[0]);
  pid_t pid = 0;
  const int code = start_client(build_id, FileDescriptor(ends[1]), pid);
  if (code != 0) {
    return {.failure =
                fmt::format("DEBUGINFOD_URLS is set, but debuginfod-find cannot be run ({}). "
                            "Install it: Debian has it in the package debuginfod.",
                            std::strerror(code))};
  }
  const std::optional<std::string> text = read_until(output, deadline_ns);
  if (!text) kill(pid, SIGKILL);
  waitpid(pid, nullptr, 0);
  if (!text) return {.failure = "The time for downloads ran out. Allow more with --timeout."};
  if (trim(*text).empty()) return {.failure = "No server in DEBUGINFOD_URLS gave it."};
  return {.path = std::string(trim(*text))};
}

}  // namespace contend::symbols
