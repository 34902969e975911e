// Unwinds futex samples as they come, and names their stacks and words once the run is over.
#pragma once

#include <memory>

#include "analysis/binary/symbolizer.hpp"
#include "analysis/locks/word_samples.hpp"

namespace contend {

class LockProfiler {
 public:
  explicit LockProfiler(Symbolizer& symbolizer) : symbolizer_(symbolizer) {}

  void handle(const FutexSample& sample, const std::shared_ptr<const ProcessImage>& image);
  LockProfile finish(const FutexTrace& trace);

 private:
  struct RawStack {
    std::shared_ptr<const ProcessImage> image;
    std::vector<uint64_t> addresses;
    auto operator<=>(const RawStack&) const = default;
  };
  // A thread's registers and stack, kept in memory only, to find the variable that leads to a word.
  struct KeptState {
    std::shared_ptr<const ProcessImage> image;
    uint32_t stack;
    uint64_t address;
    Registers registers;
    std::vector<uint8_t> bytes;
  };

  void keep_state(const FutexSample& sample, const std::shared_ptr<const ProcessImage>& image,
                  uint32_t stack, bool new_stack);
  void name_stacks();
  DataName name_word(const std::vector<KeptState>& states);

  Symbolizer& symbolizer_;
  std::map<RawStack, uint32_t> raw_stacks_;
  std::map<FutexKey, std::vector<KeptState>> states_;
  size_t kept_states_ = 0;
  locks::NamedSamples samples_;
};

}  // namespace contend
