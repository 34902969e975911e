// Decides which lock, or which place to be idle, each wait belongs to.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "record/waits/word_samples.hpp"

namespace contend::locks {

struct WaitIdentity {
  WaitKind kind = WaitKind::Unknown;
  std::string group;  // equal for all the shards of one field
  std::string name;   // of this instance
  bool per_thread_word = false;
  uint64_t lock_offset = 0;  // how far the word is into the lock, where that is known
  SourcePlace declared;
};

struct WordIdentities {
  std::vector<WaitIdentity> identities;
  std::vector<size_t> of_wait;  // an index into those, for each of the word's waits
};

class WaitNamer {
 public:
  WaitNamer(const NamedSamples& samples, bool every_call);

  WordIdentities identify(const WordSamples& word, const FutexWord& counts) const;

 private:
  // One wait's kind, with all its evidence weighed.
  struct Verdict {
    WaitKind kind;
    bool per_thread_word;

    auto operator<=>(const Verdict&) const = default;
  };

  const DataName& name_for(const WordSamples& word, StackId stack) const;
  FrameEvidence evidence_for(const WordSamples& word, const FutexWord& counts,
                             const WaitSample& wait, bool has_lock_values) const;
  WaitIdentity by_place(const Verdict& verdict, StackId stack) const;
  WaitIdentity identity_of(const WordSamples& word, uint64_t address, const Verdict& verdict,
                           StackId stack) const;

  const StackTable& stacks_;
  bool every_call_;
  Table<StackId, FrameEvidence> evidence_;
  // The one field that each stack was seen to wait for; null when there were several.
  std::map<StackId, const DataName*> field_of_stack_;
  std::set<std::string> fields_of_threads_;  // of which each thread waits on its own instance
};

}  // namespace contend::locks
