#include "kernels/litmus/tuner.hpp"

#include <algorithm>

#include "kernels/litmus/arena.hpp"

namespace contend::kernels::litmus {
namespace {

constexpr uint64_t kSettlingTicks = 400;  // for a block's last stores to drain
constexpr double kBestToExploringRatio = 4;
// Of each older batch. The host can move a vCPU, and what was best then stops being so.
constexpr double kMemory = 0.95;

}  // namespace

Tuner::Tuner() {
  for (const size_t stride : {size_t{8}, size_t{64}, kMaxStride}) {
    for (const size_t block : {2, 16, 64, 256}) {
      for (const uint64_t ticks_per_instance : {0, 8, 32, 128}) {
        const uint64_t ticks =
            ticks_per_instance == 0 ? 0 : kSettlingTicks + ticks_per_instance * block;
        trials_.push_back({{stride, block, ticks}});
      }
    }
  }
}

Setting Tuner::next() {
  const auto best = std::ranges::max_element(
      trials_, {}, [](const Trial& trial) { return trial.recent_hits / trial.recent_ns; });
  exploring_ = credit_ns_ <= 0 || best->recent_hits == 0;
  const auto chosen =
      exploring_ ? std::ranges::min_element(trials_, {}, &Trial::exploring_ns) : best;
  current_ = chosen - trials_.begin();
  return chosen->setting;
}

void Tuner::record(uint64_t asked_outcomes, double elapsed_ns) {
  Trial& trial = trials_[current_];
  trial.total_ns += elapsed_ns;
  trial.recent_hits = trial.recent_hits * kMemory + double(asked_outcomes);
  trial.recent_ns = trial.recent_ns * kMemory + elapsed_ns;
  if (exploring_) trial.exploring_ns += elapsed_ns;
  credit_ns_ = exploring_ ? kBestToExploringRatio * elapsed_ns : credit_ns_ - elapsed_ns;
}

Setting Tuner::most_used() const { return std::ranges::max(trials_, {}, &Trial::total_ns).setting; }

}  // namespace contend::kernels::litmus
