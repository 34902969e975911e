// The person behind sudo, with whose rights Contend writes files and runs what it launches.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

namespace contend {

struct InvokingUser {
  uid_t uid;
  gid_t gid;
};

// Empty unless this process is root through sudo.
std::optional<InvokingUser> sudo_user();

struct Account {
  std::string name;
  std::string home;
  std::vector<gid_t> groups;
};

// Contend's only look-up in the system's user database. All is empty for an unknown user.
Account account_of(InvokingUser user);

// Under sudo, while this lives, the calling thread reaches and makes files as the invoking user.
class InvokingUserRights {
 public:
  InvokingUserRights();
  InvokingUserRights(const InvokingUserRights&) = delete;
  InvokingUserRights& operator=(const InvokingUserRights&) = delete;
  ~InvokingUserRights() { restore(); }

 private:
  void restore() const;

  std::optional<InvokingUser> former_;
  std::vector<gid_t> former_groups_;
};

}  // namespace contend
