// The streams of a command that runs many times: the same input each time, and its output kept.
#pragma once

#include <string>
#include <thread>

#include "base/file_descriptor.hpp"

namespace contend {

// Contend's own stdin. A file is read again from where it stood, and a terminal gives nothing. A
// pipe is read only as far as some run reads it, since it may never end, and kept for the others.
struct RepeatedInput {
  RepeatedInput();

  bool is_empty;
  off_t start;  // negative for a pipe
  std::string kept;
  bool ended = false;
};

// For one run. Its output goes to files, so that it can go on writing when Contend has gone.
class RunStreams {
 public:
  RunStreams(RepeatedInput& input, bool keep_output);
  RunStreams(const RunStreams&) = delete;
  RunStreams& operator=(const RunStreams&) = delete;
  ~RunStreams();

  // In the child.
  void adopt() const;
  // In Contend, after the fork and with the stop signals blocked.
  void start_feeding();

  std::string output() const;
  std::string errors() const;

 private:
  void feed();

  RepeatedInput& source_;
  FileDescriptor input_;
  FileDescriptor output_;
  FileDescriptor errors_;
  FileDescriptor feed_;
  FileDescriptor stop_;
  std::thread feeder_;
};

}  // namespace contend
