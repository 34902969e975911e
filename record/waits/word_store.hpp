// Keeps the samples of futex words, and the counts of those that have left the kernel's table, in
// bounded memory.
//
// Past a limit, samples are thinned, and the lighter of the retired words are folded: each is added
// to an earlier word that the same programs waited for in the same way. So the mutex of the
// thousandth run of a program adds to that of the first, and its counts stay exact.
#pragma once

#include <random>
#include <set>

#include "record/waits/word_samples.hpp"

namespace contend::locks {

// The same for one global variable in every run of a program, wherever it is loaded.
inline uint64_t offset_in_page(const FutexKey& key) { return key.offset % 4096; }

// Every stack id that is kept, to be read or changed.
void for_each_stack(NamedSamples& samples, const std::function<void(StackId&)>& visit);

struct WordLimits {
  size_t samples = 50'000;
  size_t sampled_words = 65'536;
  size_t retired_words = 1024;  // that are kept apart
  size_t open_waits = 4096;     // apart from those that the end of the trace finds
  size_t places = 16'384;
  size_t processes = 4096;        // listed for one word
  size_t folded_processes = 128;  // the same for a host, of which there can be thousands
};

class WordStore {
 public:
  // Told of each word that goes, and of the word that took it in, if any.
  using Listener = std::function<void(const FutexKey& gone, const FutexKey* host)>;

  explicit WordStore(Listener on_removal, const WordLimits& limits = {})
      : on_removal_(std::move(on_removal)), limits_(limits) {}

  void add(const FutexSample& sample, StackId stack, const Owner& process);
  // After the last of the word's samples.
  void retire(const FutexWord& word);

  NamedSamples& samples() { return samples_; }
  // The retired words together with those that were in the kernel's table at the end.
  std::vector<FutexWord> all_words(const std::vector<FutexWord>& last) const;

 private:
  // The heaviest stack and its kind; whether all waits were as for a lock; shared; offset in page;
  // the programs that used it.
  using Likeness = std::tuple<StackId, WaitKind, bool, bool, uint64_t, std::set<Program>>;

  void thin();
  void forget_light_words();
  void fold_lighter_half();
  void fold(const FutexKey& key);
  void remove(const FutexKey& key, const FutexKey* host);
  void trim_open_waits();

  Listener on_removal_;
  WordLimits limits_;
  NamedSamples samples_;
  size_t added_ = 0;  // samples since the last thinning
  std::minstd_rand random_;
  std::map<FutexKey, FutexWord> retired_;
  std::set<FutexKey> apart_;  // of the retired, those that are no hosts
  std::map<Likeness, FutexKey> hosts_;
};

}  // namespace contend::locks
