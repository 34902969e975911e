// Which file a running process has mapped. An inode number does not say: a build rewrites a file
// in place, and a new file takes the number of one that was just deleted.
#pragma once

#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "model/process_image.hpp"

namespace contend::symbols {

std::string path_on_disk(const Mapping& mapping);

// Paths that reach a mapped file even if it has been deleted or replaced, while the process lives.
std::vector<std::string> links_to_mapped_file(int pid, const Mapping& mapping);

class FileVersions {
 public:
  // The version_of() the file as it was mapped, or kUnknownVersion if that file has gone.
  // `mapped_ns` is on the monotonic clock.
  uint64_t identify(int pid, const Mapping& mapping, uint64_t mapped_ns);

 private:
  struct Seen {
    uint64_t version;
    bool in_container;  // so only a living process leads to it
  };

  std::map<std::tuple<uint64_t, uint64_t, std::string>, Seen> last_seen_;
};

}  // namespace contend::symbols
