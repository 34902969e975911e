#include "base/invoking_user.hpp"

#include <grp.h>
#include <pwd.h>
#include <sys/fsuid.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <cstdlib>

#include "base/error.hpp"
#include "base/text.hpp"

namespace contend {
namespace {

// The C library's setgroups would change every thread.
bool set_thread_groups(const std::vector<gid_t>& groups) {
  return syscall(SYS_setgroups, groups.size(), groups.data()) == 0;
}

}  // namespace

std::optional<InvokingUser> sudo_user() {
  const char* uid_text = std::getenv("SUDO_UID");
  const char* gid_text = std::getenv("SUDO_GID");
  if (geteuid() != 0 || uid_text == nullptr || gid_text == nullptr) return std::nullopt;
  const auto uid = parse_integer<uid_t>(uid_text);
  const auto gid = parse_integer<gid_t>(gid_text);
  if (!uid || !gid || *uid == 0) return std::nullopt;
  return InvokingUser{*uid, *gid};
}

Account account_of(InvokingUser user) {
  const passwd* entry = getpwuid(user.uid);
  if (entry == nullptr) return {};
  Account account{entry->pw_name, entry->pw_dir, std::vector<gid_t>(NGROUPS_MAX)};
  int count = NGROUPS_MAX;
  getgrouplist(account.name.c_str(), user.gid, account.groups.data(), &count);
  account.groups.resize(std::min(count, NGROUPS_MAX));
  return account;
}

InvokingUserRights::InvokingUserRights() {
  const auto user = sudo_user();
  if (!user) return;
  static const std::vector<gid_t> groups = account_of(*user).groups;
  former_groups_.resize(getgroups(0, nullptr));
  former_groups_.resize(getgroups(int(former_groups_.size()), former_groups_.data()));
  const bool grouped = set_thread_groups(groups);
  former_ = {uid_t(setfsuid(user->uid)), gid_t(setfsgid(user->gid))};
  // These two never report failure, but return the ids that are in force.
  if (grouped && uid_t(setfsuid(user->uid)) == user->uid && gid_t(setfsgid(user->gid)) == user->gid)
    return;
  restore();
  throw Error::system("cannot act as the user who called sudo", EPERM,
                      "Unset SUDO_UID to act as root.");
}

void InvokingUserRights::restore() const {
  if (!former_) return;
  setfsuid(former_->uid);
  setfsgid(former_->gid);
  set_thread_groups(former_groups_);
}

}  // namespace contend
