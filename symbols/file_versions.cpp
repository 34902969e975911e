#include "symbols/file_versions.hpp"

#include <fmt/core.h>

#include <chrono>
#include <optional>

#include "base/clock.hpp"
#include "symbols/elf/file_view.hpp"

namespace contend::symbols {
namespace {

std::optional<struct stat> status_if_inode(const std::string& path, uint64_t inode) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0 || status.st_ino != inode) return std::nullopt;
  return status;
}

// A time in the future is a file server's, and says nothing.
bool changed_since(const struct stat& file, uint64_t mapped_ns) {
  using namespace std::chrono;
  const nanoseconds mapping_age(monotonic_ns() - mapped_ns);
  const nanoseconds change_age = system_clock::now().time_since_epoch() -
                                 seconds(file.st_ctim.tv_sec) - nanoseconds(file.st_ctim.tv_nsec);
  return change_age >= 0ns && change_age < mapping_age;
}

}  // namespace

std::string path_on_disk(const Mapping& mapping) {
  constexpr std::string_view kDeleted = " (deleted)";
  const std::string& path = mapping.path;
  return path.ends_with(kDeleted) ? path.substr(0, path.size() - kDeleted.size()) : path;
}

// The first needs privilege.
std::vector<std::string> links_to_mapped_file(int pid, const Mapping& mapping) {
  return {fmt::format("/proc/{}/map_files/{:x}-{:x}", pid, mapping.start, mapping.end),
          fmt::format("/proc/{}/exe", pid)};
}

uint64_t FileVersions::identify(int pid, const Mapping& mapping, uint64_t mapped_ns) {
  const std::string path = path_on_disk(mapping);
  const auto key = std::tuple(mapping.inode, mapping.device, path);
  const auto seen = last_seen_.find(key);
  const auto outside = status_if_inode(path, mapping.inode);
  auto file = status_if_inode(fmt::format("/proc/{}/root{}", pid, path), mapping.inode);
  if (!file) file = outside;
  if (seen != last_seen_.end() &&
      (file ? version_of(*file) == seen->second.version : seen->second.in_container)) {
    return seen->second.version;
  }
  const bool in_container = file && !outside;
  if (file && changed_since(*file, mapped_ns)) file.reset();
  for (const std::string& link : links_to_mapped_file(pid, mapping)) {
    if (!file) file = status_if_inode(link, mapping.inode);
  }
  if (!file) return kUnknownVersion;
  last_seen_[key] = {version_of(*file), in_container};
  return version_of(*file);
}

}  // namespace contend::symbols
