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
  EXPECT_THAT(bpf_refusal("x", EPERM, container).remedy(), HasSubstr("--cap-add BPF"));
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
