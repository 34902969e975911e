#include "base/invoking_user.hpp"

#include <unistd.h>

#include <cstdlib>

#include "base/text.hpp"

namespace contend {

std::optional<InvokingUser> sudo_user() {
  const char* uid_text = std::getenv("SUDO_UID");
  const char* gid_text = std::getenv("SUDO_GID");
  if (geteuid() != 0 || uid_text == nullptr || gid_text == nullptr) return std::nullopt;
  const auto uid = parse_integer<uid_t>(uid_text);
  const auto gid = parse_integer<gid_t>(gid_text);
  if (!uid || !gid || *uid == 0) return std::nullopt;
  return InvokingUser{*uid, *gid};
}

void give_to_invoking_user(int fd) {
  if (const auto user = sudo_user()) {
    // Some file systems have no owners. The result is still worth keeping there.
    [[maybe_unused]] const int refused = fchown(fd, user->uid, user->gid);
  }
}

}  // namespace contend
