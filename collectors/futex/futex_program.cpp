#include "collectors/futex/futex_program.hpp"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include <cstdio>
#include <cstdlib>

#include "base/clock.hpp"
#include "base/embedded.hpp"
#include "base/file_descriptor.hpp"
#include "collectors/futex/records.hpp"
#include "collectors/system/privileges.hpp"

CONTEND_EMBEDDED(futex_bpf_object)

namespace contend {
namespace {

constexpr const char* kTracing = "cannot trace futex calls";
constexpr uint32_t kOnlyEntry = 0;
constexpr uint32_t kWordLimit = 1 << 17;
constexpr uint32_t kStackRingBytes = 16 << 20;  // a whole burst of the stack budget
// Exit comes before enter, so that no call is seen to begin and never to end.
constexpr std::array kHooks = {"contend_fork", "contend_exec", "contend_exit", "contend_enter"};

int print_loader_log(libbpf_print_level level, const char* format, va_list arguments) {
  return level == LIBBPF_DEBUG ? 0 : std::vfprintf(stderr, format, arguments);
}

void check_bpf(int result) {
  if (result < 0) throw bpf_refusal(kTracing, -result);
}

uint32_t own_pid_namespace() {
  struct stat link {};
  if (stat("/proc/self/ns/pid", &link) != 0) throw Error::system(kTracing, errno, "Mount /proc.");
  return uint32_t(link.st_ino);
}

}  // namespace

void FutexProgram::Closer::operator()(bpf_object* object) const { bpf_object__close(object); }
void FutexProgram::Closer::operator()(bpf_link* link) const { bpf_link__destroy(link); }

FutexProgram::FutexProgram(Detail detail) {
  if (!Privileges::current().may_trace_with_bpf()) throw bpf_refusal(kTracing, EPERM);
  libbpf_set_print(std::getenv("CONTEND_BPF_LOG") != nullptr ? print_loader_log : nullptr);
  bpf_object_open_opts options{.sz = sizeof(options), .object_name = "contend"};
  const std::string_view bytes = futex_bpf_object();
  object_.reset(bpf_object__open_mem(bytes.data(), bytes.size(), &options));
  if (!object_) throw bpf_refusal(kTracing, errno);

  const auto map = [&](const char* name) {
    return bpf_object__find_map_by_name(object_.get(), name);
  };
  const bool full = detail == Detail::WordsAndStacks;
  const tracer_config config{.trace_words = full, .pid_namespace = own_pid_namespace()};
  check_bpf(bpf_map__set_initial_value(map(".rodata"), &config, sizeof(config)));
  check_bpf(bpf_map__set_max_entries(map("words"), full ? kWordLimit : 1));
  check_bpf(bpf_map__set_max_entries(map("stacks"), full ? kStackRingBytes : getpagesize()));
  check_bpf(bpf_object__load(object_.get()));
}

int FutexProgram::map_fd(const char* name) const {
  return bpf_object__find_map_fd_by_name(object_.get(), name);
}

FutexProgram::Link FutexProgram::attach(const char* program) const {
  Link link(bpf_program__attach(bpf_object__find_program_by_name(object_.get(), program)));
  if (!link) throw bpf_refusal(kTracing, errno);
  return link;
}

void FutexProgram::set_window(bool closed) {
  const tracer_window window{.opened_ns = opened_ns_, .closed = closed};
  check_bpf(bpf_map_update_elem(map_fd("window"), &kOnlyEntry, &window, BPF_ANY));
}

void FutexProgram::start(const std::vector<int>& pids) {
  for (const char* hook : kHooks) links_.push_back(attach(hook));
  opened_ns_ = monotonic_ns();
  set_window(false);
  for (const int pid : pids) {
    // A pidfd names the task in any namespace. One that has gone, or was followed through a fork
    // in the meantime, needs nothing.
    const FileDescriptor process(int(syscall(SYS_pidfd_open, pid, 0)));
    if (!process && errno != ESRCH) throw Error::system(kTracing);
    const int key = process.get();
    const thread_state leader{.since_ns = NOT_SEEN_YET, .address_space = uint64_t(pid)};
    const int added =
        process ? bpf_map_update_elem(map_fd("threads"), &key, &leader, BPF_NOEXIST) : 0;
    if (added != -EEXIST && added != -ENOENT) check_bpf(added);
  }
  visit_every_task("contend_adopt");
}

void FutexProgram::stop() {
  if (links_.empty()) return;
  set_window(true);
  visit_every_task("contend_open");
  links_.clear();
}

void FutexProgram::visit_every_task(const char* program) const {
  const Link iterator = attach(program);
  const FileDescriptor tasks(bpf_iter_create(bpf_link__fd(iterator.get())));
  check_bpf(tasks.get());
  // The programs write nothing, so one read visits every task. It pauses after a million.
  char nothing = 0;
  while (read(tasks.get(), &nothing, 1) < 0) {
    if (errno != EAGAIN && errno != EINTR) throw Error::system(kTracing);
  }
}

// The kernel skips a program that is already running on the same CPU.
uint64_t FutexProgram::skipped_runs() const {
  uint64_t skipped = 0;
  for (const char* hook : kHooks) {
    bpf_prog_info info{};
    uint32_t size = sizeof(info);
    const int fd = bpf_program__fd(bpf_object__find_program_by_name(object_.get(), hook));
    if (bpf_obj_get_info_by_fd(fd, &info, &size) == 0) skipped += info.recursion_misses;
  }
  return skipped;
}

FutexTotals FutexProgram::totals() const {
  const int cpus = libbpf_num_possible_cpus();
  check_bpf(cpus);
  std::vector<futex_totals> per_cpu(cpus);
  check_bpf(bpf_map_lookup_elem(map_fd("totals"), &kOnlyEntry, per_cpu.data()));
  FutexTotals totals = read_totals(per_cpu);
  totals.missed += skipped_runs();
  return totals;
}

}  // namespace contend
