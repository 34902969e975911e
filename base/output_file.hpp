// The one way in which Contend writes a file for the user, so that none is ever lost.
//
// A file is replaced only if it is empty or of the kind being written, and only by a whole new one.
// Devices, pipes and descriptors are written to. Under sudo all is done with the user's own rights.
#pragma once

#include <sys/stat.h>

#include <optional>
#include <string>
#include <string_view>

#include "base/file_descriptor.hpp"
#include "base/output_path.hpp"

namespace contend {

struct FileKind {
  const char* name;                           // as in "it is not a recording"
  bool (*matches)(std::string_view content);  // of a very large file, only the start
  mode_t mode = 0666;
};

class OutputFile {
 public:
  // Make it before the work starts: it throws at once for a path that save() could not use.
  OutputFile(std::string path, FileKind kind);

  enum class Older { Replace, Keep };
  // Throws unless the bytes reach the path. If another kind of file has appeared there, the error
  // says where they went instead.
  void save(std::string_view bytes, Older older = Older::Replace);

  bool is_stream() const { return place_.is_stream; }
  // Where the bytes are after save(), and the file that Older::Keep moved aside; or empty.
  const std::string& saved_path() const { return saved_path_; }
  const std::string& older_path() const { return older_path_; }
  void remove_older();

 private:
  void open_stream();
  std::optional<struct stat> replaceable_file() const;

  std::string path_;
  FileKind kind_;
  OutputPlace place_;
  FileDescriptor stream_;
  std::string saved_path_;
  std::string older_path_;
};

// Replaces nothing, not even a link: false when the name is taken.
bool create_file(const std::string& path, std::string_view bytes, mode_t mode = 0666);
// The same, but takes the first free one of PATH, PATH2, PATH3..., and returns it.
std::string create_numbered_file(const std::string& path, std::string_view bytes, mode_t mode);

}  // namespace contend
