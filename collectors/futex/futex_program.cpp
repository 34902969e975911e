#include "collectors/futex/futex_program.hpp"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.hpp"
#include "base/embedded.hpp"
#include "base/error.hpp"
#include "collectors/futex/records.hpp"

CONTEND_EMBEDDED(futex_bpf)
CONTEND_EMBEDDED(futex_for_old_kernels_bpf)

namespace contend {
namespace {

constexpr const char* kTracing = "cannot trace futex calls";
constexpr uint32_t kOnlyEntry = 0;
constexpr uint32_t kWordLimit = 1 << 17;
constexpr uint32_t kStackRingBytes = 16 << 20;  // a whole burst of the stack budget
// Each end comes before its beginning, so that nothing is seen to begin and never to end.
constexpr std::array kHooks = {"contend_end", "contend_fork", "contend_exec", "contend_exit",
                               "contend_enter"};

uint32_t own_pid_namespace() {
  struct stat link {};
  if (stat("/proc/self/ns/pid", &link) != 0) throw Error::system(kTracing, errno, "Mount /proc.");
  return uint32_t(link.st_ino);
}

tracer_window read_window(const BpfObject& object) {
  tracer_window window{};
  object.check(bpf_map_lookup_elem(object.map_fd("window"), &kOnlyEntry, &window));
  return window;
}

void write_window(const BpfObject& object, const tracer_window& window) {
  object.check(bpf_map_update_elem(object.map_fd("window"), &kOnlyEntry, &window, BPF_ANY));
}

}  // namespace

// Distributions backport features, so only the verifier can say what a kernel has.
FutexProgram::FutexProgram(Detail detail) {
  try {
    load(futex_bpf(), detail);
  } catch (const Error&) {
    for_old_kernels_ = true;
    load(futex_for_old_kernels_bpf(), detail);
  }
}

void FutexProgram::load(std::string_view elf_bytes, Detail detail) {
  const bool full = detail == Detail::WordsAndStacks;
  const tracer_config config{.trace_words = full, .pid_namespace = own_pid_namespace()};
  object_.emplace(kTracing, elf_bytes);
  object_->set_constants(&config, sizeof(config));
  object_->resize_map("words", full ? kWordLimit : 1);
  object_->resize_map("stacks", full ? kStackRingBytes : getpagesize());
  object_->load();
}

void FutexProgram::start(const std::vector<int>& pids) {
  for (const char* hook : kHooks) links_.push_back(object_->attach(hook));
  write_window(*object_, {.opened_ns = monotonic_ns()});
  constexpr uint8_t kMember = 1;
  for (const int pid : pids) {
    object_->check(bpf_map_update_elem(map_fd("wanted"), &pid, &kMember, BPF_ANY));
  }
  object_->iterate("contend_adopt");
}

void FutexProgram::stop() {
  if (links_.empty()) return;
  tracer_window window = read_window(*object_);
  window.closed = 1;
  write_window(*object_, window);
  object_->iterate("contend_open");
  links_.clear();
}

FutexTotals FutexProgram::totals() const {
  const int cpus = libbpf_num_possible_cpus();
  object_->check(cpus);
  std::vector<futex_totals> per_cpu(cpus);
  object_->check(bpf_map_lookup_elem(map_fd("totals"), &kOnlyEntry, per_cpu.data()));
  FutexTotals totals = read_totals(per_cpu);
  for (const char* hook : kHooks) totals.missed += object_->skipped_runs(hook);
  return totals;
}

std::string FutexProgram::limits() const {
  if (!for_old_kernels_) return {};
  std::string limits =
      "this kernel's eBPF cannot read a sleeping thread's memory, so the stacks and owners of "
      "waits that never end need the right to ptrace the target";
  if (read_window(*object_).finds_files == 0) {
    limits += "; a lock that processes share is seen as one lock in each, without its holders";
  }
  return limits;
}

}  // namespace contend
