// Unwinds futex samples as they come, and names their stacks and words once the run is over.
#pragma once

#include <memory>
#include <set>

#include "record/target/code_places.hpp"
#include "record/waits/word_names.hpp"
#include "record/waits/word_store.hpp"
#include "symbols/symbolizer.hpp"

namespace contend {

class LockProfiler {
 public:
  explicit LockProfiler(Symbolizer& symbolizer);
  LockProfiler(const LockProfiler&) = delete;
  LockProfiler& operator=(const LockProfiler&) = delete;

  void handle(const FutexSample& sample, const std::shared_ptr<const ProcessImage>& image);
  // Java frames can be read only from a live JVM, and the waits that end with it come too late.
  bool wants_previews() const { return has_seen_java_; }
  void preview(const FutexSample& sample, const std::shared_ptr<const ProcessImage>& image);
  // Words that have left the kernel's table, after their last samples.
  void retire(const std::vector<FutexWord>& words);
  LockProfile finish(const FutexTrace& trace);

 private:
  struct RawStack {
    std::shared_ptr<const ProcessImage> image;
    std::vector<uint64_t> addresses;
  };
  struct KnownStack {
    StackId id;
    RawStack latest;  // its process is the likeliest to be there still, with its files
  };

  RawStack unwind(const FutexSample& sample, const std::shared_ptr<const ProcessImage>& image);
  void keep_state(const FutexSample& sample, const std::shared_ptr<const ProcessImage>& image,
                  StackId stack, bool new_stack);
  void pass_on_states(const FutexKey& gone, const FutexKey* host);
  void forget_unused_stacks();
  void name_stacks();

  Symbolizer& symbolizer_;
  bool has_seen_java_ = false;
  std::map<std::vector<CodePlace>, KnownStack> stacks_;
  uint32_t stacks_seen_ = 0;
  size_t stacks_in_use_ = 0;  // when last counted
  std::set<Program> with_runtime_;
  locks::WordStates states_;  // their stack bytes go no further
  size_t kept_states_ = 0;
  locks::WordStore store_;
};

}  // namespace contend
