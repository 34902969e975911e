// The words that threads may be using behind a branch, until a watchpoint shows whether they do.
#pragma once

#include <map>
#include <span>

#include "model/watch_request.hpp"
#include "record/target/observed_access.hpp"
#include "record/target/thread_table.hpp"

namespace contend {

class SuspectWords {
 public:
  void note(const ObservedAccess& suspect);
  bool has_tested(const ObservedAccess& suspect) const;
  // The samples of the hottest word that is due for a test.
  double most_samples(uint64_t now_ns) const;

  // Tests every word that is due and has more than `fewest_samples`, as far as the slots go.
  WatchRequest start(double fewest_samples, uint64_t now_ns,
                     std::span<const ThreadTable::Active> active);
  bool running() const { return !watched_.empty(); }
  void abandon() { watched_.clear(); }
  void finish(uint64_t armed_ns, uint64_t now_ns, const ThreadTable& threads);
  void fade(double kept);

 private:
  using Key = std::pair<int, uint64_t>;  // the thread, and the word's address
  struct Word {
    double samples = 0;
    bool read = false;
    int tests = 0;
    uint64_t due_ns = 0;
  };

  std::map<Key, Word> words_;
  std::vector<Key> watched_;
};

}  // namespace contend
