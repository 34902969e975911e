// The lock half of a recording: runs the futex tracer, where it may, and feeds its analysis.
#pragma once

#include <optional>

#include "base/error.hpp"
#include "collectors/futex/futex_tracer.hpp"
#include "model/events.hpp"
#include "record/waits/lock_profiler.hpp"

namespace contend {

// A refusal is not an error here. It becomes the profile's reason.
class LockRecorder {
 public:
  using ImageFinder = std::function<std::shared_ptr<const ProcessImage>(int pid)>;

  // Empty `scope` means that locks are not wanted.
  LockRecorder(Symbolizer& symbolizer, ImageFinder image_of, const std::optional<Scope>& scope,
               FutexProgram::Detail detail);

  void start();
  int fd() const { return tracer_ ? tracer_->fd() : -1; }
  // Call it first on waking, before Contend's own work has kept any thread from its CPU.
  void look_at_sleepers();
  // Call these with each event before the images change with it, and after each drain of the
  // sampler, with the time when that began. So a stack is unwound with the mappings of its own
  // time.
  void before(const Event& event);
  void drain(uint64_t sampler_drained_ns);
  void stop();
  LockProfile finish();
  // In place of those two, when another interval follows. `known` has the target's processes.
  LockProfile cut(const std::vector<int>& known);

 private:
  void deliver_until(uint64_t time_ns);
  void handle(const FutexSample& sample);
  void give_up(const Error& error);

  Symbolizer& symbolizer_;
  ImageFinder image_of_;
  std::unique_ptr<LockProfiler> profiler_;
  std::optional<FutexTracer> tracer_;
  uint64_t previews_ = 0;
  uint64_t next_preview_ns_ = 0;
  std::string reason_ = "the recording was made with --no-locks.";
};

}  // namespace contend
