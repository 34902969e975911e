#include "base/error.hpp"

#include <system_error>
#include <utility>

namespace contend {
namespace {

const char* usual_remedy(int code) {
  switch (code) {
    case ENOENT:
    case ENOTDIR: return "Check the path.";
    case EISDIR: return "Name a file, not a folder.";
    case EACCES:
    case EPERM: return "Check the permissions, or run with sudo.";
    case EROFS: return "Choose a path on a writable file system.";
    case ENOSPC:
    case EDQUOT:
    case EFBIG: return "Free some space, or choose a path on another disk.";
    case EMFILE: return "Raise the limit on open files (ulimit -n).";
    default: return "";
  }
}

}  // namespace

Error::Error(const std::string& operation, const std::string& cause, std::string remedy,
             ErrorKind kind)
    : std::runtime_error(operation + ": " + cause), remedy_(std::move(remedy)), kind_(kind) {}

Error Error::usage(const std::string& operation, const std::string& cause, std::string remedy) {
  return {operation, cause, std::move(remedy), ErrorKind::Usage};
}

Error Error::with_remedy(std::string remedy) const {
  Error changed = *this;
  changed.remedy_ = std::move(remedy);
  changed.kind_ = ErrorKind::Failure;
  return changed;
}

Error Error::system(const std::string& operation, int code, std::string remedy) {
  return {operation, std::generic_category().message(code),
          remedy.empty() ? usual_remedy(code) : std::move(remedy)};
}

}  // namespace contend
