#include "tests/symbols/traced_program.hpp"

#include <fmt/format.h>
#include <sys/ptrace.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <fstream>
#include <stdexcept>

#include "base/text.hpp"

namespace contend::test {
namespace {

constexpr size_t kCopiedStackBytes = 8192;

ProcessImage traced_image(int pid) {
  ProcessImage image{.pid = pid};
  std::ifstream maps(fmt::format("/proc/{}/maps", pid));
  for (std::string line; std::getline(maps, line);) {
    const auto words = split(line);
    if (words[1][2] != 'x') continue;
    const auto range = split(words[0], "-");
    image.code.insert({.start = *parse_integer<uint64_t>(range[0], 16),
                       .end = *parse_integer<uint64_t>(range[1], 16),
                       .file_offset = *parse_integer<uint64_t>(words[2], 16),
                       .inode = *parse_integer<uint64_t>(words[4]),
                       .executable = true,
                       .path = words.size() > 5 ? std::string(words[5]) : ""});
  }
  return image;
}

std::vector<uint8_t> traced_bytes(int pid, uint64_t address, size_t most) {
  std::vector<uint8_t> bytes(most);
  std::ifstream memory(fmt::format("/proc/{}/mem", pid));
  memory.seekg(long(address)).read(reinterpret_cast<char*>(bytes.data()), long(most));
  return bytes;
}

user_regs_struct traced_registers(int pid) {
  user_regs_struct r{};
  ptrace(PTRACE_GETREGS, pid, nullptr, &r);
  return r;
}

// Resumes until the next trap, passing other signals on. False once the program has ended.
bool resume(int pid, __ptrace_request how) {
  for (long signal = 0;;) {
    int status = 0;
    ptrace(how, pid, nullptr, signal);
    if (waitpid(pid, &status, 0) != pid || !WIFSTOPPED(status)) return false;
    signal = WSTOPSIG(status);
    if (signal == SIGTRAP) return true;
  }
}

TracedWrite step_to_write(int pid) {
  user_regs_struct r = traced_registers(pid);
  TracedWrite write{.address = r.rax};
  write.label = reinterpret_cast<const char*>(traced_bytes(pid, r.rdx, 256).data());
  const auto watched = [&] { return ptrace(PTRACE_PEEKDATA, pid, write.address, nullptr) & 0xff; };
  for (const long before = watched(); watched() == before; r = traced_registers(pid)) {
    write.access_ip = r.rip;
    if (!resume(pid, PTRACE_SINGLESTEP)) throw std::runtime_error("no write for " + write.label);
  }
  write.registers = {{r.rax, r.rdx, r.rcx, r.rbx, r.rsi, r.rdi, r.rbp, r.rsp, r.r8, r.r9, r.r10,
                      r.r11, r.r12, r.r13, r.r14, r.r15, r.rip},
                     (1U << Registers::kCount) - 1};
  write.stack = traced_bytes(pid, r.rsp, kCopiedStackBytes);
  write.image = traced_image(pid);
  return write;
}

}  // namespace

std::vector<TracedWrite> trace_writes(
    const std::string& program, const std::function<void(const TracedWrite&)>& while_stopped) {
  const int pid = fork();
  if (pid == 0) {
    ptrace(PTRACE_TRACEME, 0, nullptr, nullptr);
    setenv("LD_BIND_NOW", "1", 1);  // lazy binding would take thousands of steps
    execl(program.c_str(), program.c_str(), nullptr);
    _exit(127);
  }
  waitpid(pid, nullptr, 0);
  ptrace(PTRACE_SETOPTIONS, pid, nullptr, PTRACE_O_EXITKILL);
  std::vector<TracedWrite> writes;
  while (resume(pid, PTRACE_CONT)) {
    writes.push_back(step_to_write(pid));
    if (while_stopped) while_stopped(writes.back());
  }
  return writes;
}

}  // namespace contend::test
