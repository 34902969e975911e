// Users and groups for the static binary. glibc's own lookups would load the host's NSS modules,
// which belong to another glibc. The host's programs can load them, and so know of LDAP's users
// too. Where those programs are missing, the files in /etc are all that there is.
#include <fcntl.h>
#include <grp.h>
#include <pwd.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <set>
#include <string>
#include <string_view>

namespace {

struct CloseFile {
  void operator()(FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<FILE, CloseFile>;

// Calls `read` with what `PROGRAM OPTION ARGUMENT` prints, which is nothing if it cannot run.
template <typename Read>
void read_output(std::string program, std::string option, std::string argument, const Read& read) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/", O_RDONLY, 0);
  std::string end_of_options = "--";
  const std::array<char*, 5> words = {program.data(), option.data(), end_of_options.data(),
                                      argument.data(), nullptr};
  const std::array<char*, 1> no_environment = {nullptr};
  pid_t pid = 0;
  const int error =
      posix_spawn(&pid, words[0], &actions, nullptr, words.data(), no_environment.data());
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  if (const File output{fdopen(ends[0], "r")}) read(output.get());
  if (error == 0) TEMP_FAILURE_RETRY(waitpid(pid, nullptr, 0));
}

passwd* find_account(FILE* entries, uid_t uid) {
  passwd* account = fgetpwent(entries);
  while (account != nullptr && account->pw_uid != uid) account = fgetpwent(entries);
  return account;
}

std::set<gid_t> groups_of(const char* name) {
  std::set<gid_t> groups;
  read_output("/usr/bin/id", "-G", name, [&](FILE* output) {
    for (gid_t gid = 0; std::fscanf(output, "%u", &gid) == 1;) groups.insert(gid);
  });
  if (!groups.empty()) return groups;
  const File entries(std::fopen("/etc/group", "re"));
  while (const group* entry = entries ? fgetgrent(entries.get()) : nullptr) {
    for (char** member = entry->gr_mem; *member != nullptr; member++) {
      if (std::string_view(*member) == name) groups.insert(entry->gr_gid);
    }
  }
  return groups;
}

}  // namespace

passwd* getpwuid(uid_t uid) {
  passwd* account = nullptr;
  // fgetpwent seeks, which a pipe cannot.
  read_output("/usr/bin/getent", "passwd", std::to_string(uid), [&](FILE* output) {
    std::array<char, 8192> line{};
    const size_t size = std::fread(line.data(), 1, line.size(), output);
    if (const File entry{fmemopen(line.data(), size, "r")})
      account = find_account(entry.get(), uid);
  });
  if (account != nullptr) return account;
  const File entries(std::fopen("/etc/passwd", "re"));
  return entries ? find_account(entries.get(), uid) : nullptr;
}

int getgrouplist(const char* name, gid_t gid, gid_t* groups, int* count) {
  std::set<gid_t> found = groups_of(name);
  found.insert(gid);
  const int room = *count;
  *count = int(found.size());
  std::copy_n(found.begin(), std::min(room, *count), groups);
  return *count <= room ? *count : -1;
}
