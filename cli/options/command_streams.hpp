// Keeps a launched command off a terminal that Contend is about to draw on.
#pragma once

#include <string>
#include <vector>

#include "base/file_descriptor.hpp"

namespace contend::cli {

// Of the streams that are terminals, stdin becomes /dev/null, and stdout and stderr a new file. A
// pipe would not do, because the command must be able to write when Contend has gone.
class CommandStreams {
 public:
  CommandStreams();
  CommandStreams(const CommandStreams&) = delete;
  CommandStreams& operator=(const CommandStreams&) = delete;
  // Says where the output is, or removes the file if there was none and can be no more.
  ~CommandStreams();

  // While this lives, Contend's own streams are those that the command is to inherit.
  class Lent {
   public:
    explicit Lent(const CommandStreams& streams);
    Lent(const Lent&) = delete;
    Lent& operator=(const Lent&) = delete;
    ~Lent();

   private:
    std::vector<std::pair<int, FileDescriptor>> own_;
  };

  void note_still_running() { still_running_ = true; }

 private:
  std::string path_;
  FileDescriptor input_;
  FileDescriptor output_;
  bool still_running_ = false;
};

}  // namespace contend::cli
