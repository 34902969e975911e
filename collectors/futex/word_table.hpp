// Reads the kernel's table of futex words, and makes room in it while the trace goes on.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "model/futex.hpp"

struct word_key;
struct word_state;

namespace contend {

class WordTable {
 public:
  explicit WordTable(int map_fd);

  // Looks at the next part of the table, and takes out the private words of ended processes. From
  // a crowded table it also takes those that nobody has waited on since the previous look. Such a
  // word comes back with its next wait, and is counted from 0.
  std::vector<FutexWord> take_finished(uint64_t now_ns);
  std::vector<FutexWord> read_all() const;
  // Only while the trace is paused.
  void clear();

 private:
  using Cursor = std::optional<uint32_t>;  // empty at the start, and again after the end
  using Visitor = std::function<void(const word_key&, const word_state&)>;

  // False if the kernel refuses, which leaves the cursor where it was.
  bool visit_part(Cursor& cursor, const Visitor& visit) const;
  void visit_all(const Visitor& visit) const;
  bool is_idle(const word_key& key, const word_state& word);

  int fd_;
  size_t capacity_ = 0;
  Cursor cursor_;
  uint64_t next_pass_ns_ = 0;
  size_t words_in_pass_ = 0;
  bool crowded_ = false;
  // How many waits each word had ended, in this pass and the one before. Only while crowded.
  std::map<FutexKey, uint64_t> waits_;
  std::map<FutexKey, uint64_t> earlier_waits_;
};

}  // namespace contend
