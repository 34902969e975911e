#include "base/output_path.hpp"

#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <vector>

#include "base/invoking_user.hpp"
#include "base/text.hpp"

namespace contend {
namespace {

namespace fs = std::filesystem;

fs::path folder_of(const fs::path& path) {
  return path.has_parent_path() ? path.parent_path() : ".";
}

// A file, or a name in a folder that has no such file yet.
struct FileId {
  dev_t device;
  ino_t inode;
  std::string new_name;

  bool operator==(const FileId&) const = default;
};

struct Claim {
  FileId file;
  std::string path;
  bool is_output;
};

void claim(const Claim& added) {
  static std::vector<Claim> claims;
  for (const Claim& other : claims) {
    if (other.file != added.file || (!other.is_output && !added.is_output)) continue;
    throw Error::usage("cannot write " + (added.is_output ? added : other).path,
                       other.is_output && added.is_output ? "another output goes to the same file"
                                                          : "it is also an input",
                       "Give each output a file of its own.");
  }
  claims.push_back(added);
}

bool is_standard_stream(const FileId& file) {
  struct stat status {};
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) {
    if (fstat(stream, &status) == 0 && file == FileId{status.st_dev, status.st_ino}) return true;
  }
  return false;
}

}  // namespace

OutputPlace find_output_place(const std::string& path) {
  constexpr int kMostLinks = 40;  // as in Linux
  if (path.empty()) throw Error::usage("cannot write", "the path is empty", "Name a file.");
  if (path == kStdoutPath) return {path, true, STDOUT_FILENO};  // even where /proc is missing
  // Linux follows the links first, because it refuses some (fs.protected_symlinks).
  struct stat status {};
  const bool exists = stat(path.c_str(), &status) == 0;
  if (!exists && errno != ENOENT) throw cannot_write(path);

  fs::path end = path;
  for (int links = 0; links <= kMostLinks; ++links) {
    std::error_code error;
    if (fs::equivalent(folder_of(end), "/proc/self/fd", error))
      return {end, true, parse_integer<int>(end.filename().native())};
    const fs::path next = fs::read_symlink(end, error);
    if (error) return {end, exists && !S_ISREG(status.st_mode)};
    // A link in /proc stands for an open file, and not for the name that it shows.
    struct statfs mount {};
    if (statfs(folder_of(end).c_str(), &mount) == 0 && mount.f_type == PROC_SUPER_MAGIC)
      return {end, true};
    end = end.parent_path() / next;
  }
  throw cannot_write(path, ELOOP);
}

void claim_output(const std::string& path, const OutputPlace& place) {
  struct stat status {};
  const bool exists = place.descriptor ? fstat(*place.descriptor, &status) == 0
                                       : stat(place.path.c_str(), &status) == 0;
  if (exists ? S_ISCHR(status.st_mode) : stat(folder_of(place.path).c_str(), &status) != 0) return;
  const FileId file{status.st_dev, status.st_ino, exists ? "" : place.path.filename()};
  // What went to the stream would vanish with the file that it has open.
  if (!place.is_stream && is_standard_stream(file)) {
    throw Error::usage("cannot write " + path, "stdout or stderr goes to the same file",
                       "Name another file, or /dev/stdout or /dev/stderr.");
  }
  claim({file, path, true});
}

void claim_input(const std::string& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) == 0) claim({{status.st_dev, status.st_ino}, path, false});
}

Error cannot_write(const std::string& path, int code) {
  if (code == EPIPE)
    return {"cannot write " + path, "its reader has gone", "", ErrorKind::ReaderGone};
  std::string remedy;
  if (code == EACCES || code == EPERM) {
    remedy = sudo_user() ? "Under sudo, files are written with your own rights. Choose a path "
                           "that you may write, or unset SUDO_UID to write as root."
                         : "Choose a path that you may write.";
  }
  if (code == EBADF) remedy = "Open that descriptor for writing, or name a file.";
  return Error::system("cannot write " + path, code, remedy);
}

}  // namespace contend
