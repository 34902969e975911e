#include "collectors/system/privileges.hpp"

#include <gmock/gmock.h>
#include <linux/capability.h>

namespace contend {
namespace {

using testing::HasSubstr;

TEST(Privileges, StockDebianIsToldAboutTheParanoidLevel) {
  const Error error =
      perf_refusal("cannot count", EACCES, {.capabilities = 1ULL << CAP_PERFMON, .paranoid = 3});
  EXPECT_THAT(error.what(), HasSubstr("perf_event_paranoid is 3"));
  EXPECT_THAT(error.remedy(), HasSubstr("sysctl kernel.perf_event_paranoid=2"));
}

TEST(Privileges, AContainerIsToldAboutCapabilities) {
  const Privileges container{.seccomp = true, .paranoid = 2};
  EXPECT_THAT(perf_refusal("x", EPERM, container).what(), HasSubstr("seccomp"));
  EXPECT_THAT(perf_refusal("x", ENOSYS, container).what(), HasSubstr("seccomp"));
  EXPECT_THAT(bpf_refusal("x", EPERM, "", container).remedy(), HasSubstr("--cap-add BPF"));
}

TEST(Privileges, AFailedLoadNamesItsOwnCause) {
  const Privileges root{.capabilities = ~0ULL, .seccomp = true};
  const char* rejected =
      "libbpf: prog 'contend_open': BPF program load failed: Permission denied\n"
      "libbpf: prog 'contend_open': -- BEGIN PROG LOAD LOG --\n"
      "31: (0f) r1 += r2\n"
      "R1 unbounded memory access\n"
      "processed 412 insns (limit 1000000)\n"
      "-- END PROG LOAD LOG --\n";
  EXPECT_THAT(bpf_refusal("x", EACCES, rejected, root).what(),
              HasSubstr("verifier rejects contend_open: R1 unbounded memory access"));
  EXPECT_THAT(bpf_refusal("x", EINVAL, "libbpf: map 'stacks': failed to create\n", root).what(),
              HasSubstr("map 'stacks'"));
  EXPECT_THAT(bpf_refusal("x", ESRCH, "", {.capabilities = ~0ULL, .kernel_types = false}).remedy(),
              HasSubstr("CONFIG_DEBUG_INFO_BTF"));
  EXPECT_THAT(bpf_refusal("x", EPERM, "libbpf: Failed to bump RLIMIT_MEMLOCK (err = -1)\n",
                          {.capabilities = 1ULL << CAP_BPF | 1ULL << CAP_PERFMON})
                  .remedy(),
              HasSubstr("ulimit -l"));
}

TEST(Privileges, RootInAUserNamespaceHasNone) {
  EXPECT_TRUE((Privileges{.capabilities = ~0ULL}).may_trace_with_bpf());
  EXPECT_FALSE((Privileges{.capabilities = ~0ULL, .user_namespace = true}).may_trace_with_bpf());
}

TEST(Privileges, AMissingEventIsNotAMatterOfPrivilege) {
  EXPECT_THAT(perf_refusal("x", ENOENT, {.paranoid = 3}).remedy(), HasSubstr("PMU"));
}

}  // namespace
}  // namespace contend
