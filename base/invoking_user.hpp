// The person behind sudo, who should own what Contend writes and run what it launches.
#pragma once

#include <sys/types.h>

#include <optional>

namespace contend {

struct InvokingUser {
  uid_t uid;
  gid_t gid;
};

// Empty unless this process is root through sudo.
std::optional<InvokingUser> sudo_user();

// Under sudo, makes the invoking user the owner of an open file or folder.
void give_to_invoking_user(int fd);

}  // namespace contend
