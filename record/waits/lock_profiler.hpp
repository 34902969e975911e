// Unwinds futex samples as they come, and names their stacks and words once the run is over.
#pragma once

#include <memory>

#include "record/waits/word_samples.hpp"
#include "symbols/jvm/java_stacks.hpp"
#include "symbols/symbolizer.hpp"

namespace contend {

class LockProfiler {
 public:
  LockProfiler(Symbolizer& symbolizer, MemoryReader read_memory)
      : symbolizer_(symbolizer), java_(symbolizer, std::move(read_memory)) {}

  void handle(const FutexSample& sample, const std::shared_ptr<const ProcessImage>& image);
  // Java frames can be read only from a live JVM, and the waits that end with it come too late.
  bool wants_previews() const { return java_.has_seen_a_jvm(); }
  void preview(const FutexSample& sample, const std::shared_ptr<const ProcessImage>& image);
  LockProfile finish(const FutexTrace& trace);

 private:
  struct RawStack {
    std::shared_ptr<const ProcessImage> image;
    std::vector<uint64_t> addresses;
    Stack java;
    auto operator<=>(const RawStack&) const = default;
  };
  // A thread's registers and stack, kept in memory only, to find the variable that leads to a word.
  struct KeptState {
    std::shared_ptr<const ProcessImage> image;
    StackId stack;
    uint64_t address;
    Registers registers;
    std::vector<uint8_t> bytes;
  };

  RawStack unwind(const FutexSample& sample, const std::shared_ptr<const ProcessImage>& image);
  void keep_state(const FutexSample& sample, const std::shared_ptr<const ProcessImage>& image,
                  StackId stack, bool new_stack);
  void name_stacks();
  DataName name_word(const std::vector<KeptState>& states);

  Symbolizer& symbolizer_;
  jvm::JavaStacks java_;
  std::map<int, std::pair<uint64_t, RawStack>> previews_;  // by thread, with its stack pointer
  std::map<RawStack, StackId> raw_stacks_;
  std::map<FutexKey, std::vector<KeptState>> states_;
  size_t kept_states_ = 0;
  locks::NamedSamples samples_;
};

}  // namespace contend
