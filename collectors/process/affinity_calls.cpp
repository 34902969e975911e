#include "collectors/process/affinity_calls.hpp"

#include <linux/audit.h>
#include <linux/filter.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/uio.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <set>

#include "base/text.hpp"
#include "collectors/system/proc.hpp"

namespace contend {
namespace {

bool is_descendant(int tid) {
  while (tid > 1) {
    tid = parse_integer<int>(status_field(tid, "PPid")).value_or(0);
    if (tid == getpid()) return true;
  }
  return false;
}

size_t kernel_mask_bytes() {
  AffinityMask mask;
  return std::max(0L, syscall(SYS_sched_getaffinity, 0, sizeof(mask), &mask));
}

}  // namespace

AffinityMask mask_of(const std::vector<int>& cpus) {
  AffinityMask mask;
  for (const int cpu : cpus) mask.set(cpu);
  return mask;
}

bool set_affinity(int tid, const AffinityMask& mask) {
  return syscall(SYS_sched_setaffinity, tid, sizeof(mask), &mask) == 0;
}

FileDescriptor intercept_affinity_calls() {
  std::array<sock_filter, 7> code{{
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, arch)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, AUDIT_ARCH_X86_64, 0, 3),
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_sched_getaffinity, 2, 0),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_sched_setaffinity, 1, 0),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_USER_NOTIF),
  }};
  const sock_fprog program{uint16_t(code.size()), code.data()};
  // Before Linux 5.16 a filter also turns off speculative store bypass, which slows a program.
  constexpr unsigned kFlags = SECCOMP_FILTER_FLAG_NEW_LISTENER | SECCOMP_FILTER_FLAG_SPEC_ALLOW;
  if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0) return {};
  return FileDescriptor(int(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, kFlags, &program)));
}

AffinityCalls::AffinityCalls(FileDescriptor listener, const AffinityMask& apparent, bool confined)
    : listener_(std::move(listener)),
      apparent_(apparent),
      online_(mask_of(online_cpus())),
      mask_bytes_(kernel_mask_bytes()),
      confined_(confined) {}

void AffinityCalls::answer() {
  seccomp_notif call{};
  if (ioctl(fd(), SECCOMP_IOCTL_NOTIF_RECV, &call) != 0) return;
  const std::optional<int64_t> result = confined_ ? pretend(call) : std::nullopt;
  seccomp_notif_resp response{.id = call.id, .val = result.value_or(0)};
  if (!result) response.flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE;
  ioctl(fd(), SECCOMP_IOCTL_NOTIF_SEND, &response);
}

std::optional<int64_t> AffinityCalls::pretend(const seccomp_notif& call) {
  const int caller = int(call.pid);
  const int tid = int(call.data.args[0]) == 0 ? caller : int(call.data.args[0]);
  const size_t offered_bytes = uint32_t(call.data.args[1]);
  if (tid != caller && !is_descendant(tid)) return std::nullopt;

  AffinityMask mask;
  const size_t bytes = std::min(offered_bytes, mask_bytes_);
  const iovec own{&mask, bytes};
  const iovec theirs{reinterpret_cast<void*>(call.data.args[2]), bytes};
  if (call.data.nr == SYS_sched_setaffinity) {
    if (process_vm_readv(caller, &own, 1, &theirs, 1, 0) != ssize_t(bytes)) return std::nullopt;
    mask &= online_;
    if (mask.none()) return std::nullopt;
    asked_[tid] = mask;
    return 0;
  }
  // Linux says which sizes it takes. A caller that a signal took away has another use for its
  // buffer.
  if (syscall(SYS_sched_getaffinity, 0, std::min(offered_bytes, sizeof(mask)), &mask) < 0)
    return std::nullopt;
  mask = believed_by(tid);
  uint64_t id = call.id;
  if (ioctl(fd(), SECCOMP_IOCTL_NOTIF_ID_VALID, &id) != 0 ||
      process_vm_writev(caller, &own, 1, &theirs, 1, 0) != ssize_t(bytes))
    return std::nullopt;
  return int64_t(bytes);
}

const AffinityMask& AffinityCalls::believed_by(int tid) const {
  const auto asked = asked_.find(tid);
  return asked == asked_.end() ? apparent_ : asked->second;
}

void AffinityCalls::release() {
  if (!std::exchange(confined_, false)) return;
  // A thread that is not yet free may start another meanwhile. A program that starts threads all
  // the time has new ones in every pass.
  constexpr int kMostPasses = 20;
  std::set<int> freed;
  for (int pass = 0; pass < kMostPasses; ++pass) {
    const size_t before = freed.size();
    for (const int pid : process_tree(getpid())) {
      for (const int tid : threads_of(pid)) {
        if (freed.insert(tid).second && !set_affinity(tid, believed_by(tid)))
          set_affinity(tid, apparent_);
      }
    }
    if (freed.size() == before) return;
  }
}

}  // namespace contend
