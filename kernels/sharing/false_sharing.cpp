// Each thread adds to a counter of its own. Only the distance between the counters differs.
#include "kernels/workload.hpp"

namespace contend::kernels {
namespace {

class OwnCounters {
 public:
  explicit OwnCounters(Setup& setup)
      : threads_(setup.threads()),
        operations_(setup.operations()),
        between_(setup.work()),
        words_apart_(setup["stride"] / sizeof(uint64_t)),
        words_(setup.allocate<uint64_t>(threads_ * words_apart_)) {}

  void run(Machine auto& m) {
    uint64_t& mine = counter(m.thread());
    const uint64_t& neighbour = counter((m.thread() + 1) % threads_);
    const Work between = between_;
    uint64_t seen = 0;
    for (uint64_t left = operations_; left != 0; --left) {
      m.fetch_add(mine, 1);
      if (m.counting()) {
        const uint64_t now = m.load(neighbour);
        m.count(Event::Handoffs, now != seen);
        seen = now;
      }
      m.work(between);
    }
  }

  bool check() const {
    for (int thread = 0; thread < threads_; ++thread) {
      if (counter(thread) != operations_) return false;
    }
    return true;
  }

 private:
  uint64_t& counter(int thread) const { return words_[thread * words_apart_]; }

  int threads_;
  uint64_t operations_;
  Work between_;
  size_t words_apart_;
  std::span<uint64_t> words_;
};

}  // namespace

Kernel false_sharing_kernel() {
  return {
      .name = "false-sharing",
      .family = "sharing",
      .teaches = "Counters that share nothing but a cache line slow each other down.",
      .parameters = {threads_parameter(),
                     work_parameter(),
                     {"stride", 8, 8, 4096, "bytes from one thread's counter to the next", 8}},
      .variants =
          {{"packed", "atomic adds to neighbouring words", make_workload<OwnCounters>},
           {"padded", "the same, a line each", make_workload<OwnCounters>, {{"stride", 128}}}},
      .events = {Event::Handoffs},
      .validation = {{{"work", 0}}, {{"work", 20}}, {{"work", 100}}},
  };
}

}  // namespace contend::kernels
