// Turns Ctrl-C, SIGTERM and a hang-up into something to poll, so that a measurement ends cleanly.
#pragma once

#include <csignal>
#include <optional>

#include "base/file_descriptor.hpp"

namespace contend {

// Make it before any other thread, which then inherits the blocked signals.
class StopSignals {
 public:
  StopSignals();
  StopSignals(const StopSignals&) = delete;
  StopSignals& operator=(const StopSignals&) = delete;
  ~StopSignals();

  int fd() const { return fd_.get(); }
  const sigset_t& original_mask() const { return original_mask_; }
  // The first signal that came, if one has.
  std::optional<int> received();

 private:
  sigset_t original_mask_{};
  FileDescriptor fd_;
  std::optional<int> received_;
};

}  // namespace contend
