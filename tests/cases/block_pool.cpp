// Blocks are freed to a pool and reused by the other thread, several times between two samples.
// expect: clean
#include <deque>
#include <mutex>

#include "case.h"

struct LINE_START Block {
  long uses = 0;
};

Block blocks[3];
std::deque<Block*> pool = {&blocks[0], &blocks[1], &blocks[2]};
std::mutex pool_guard;

Block* exchange(Block* used) {
  const std::lock_guard lock(pool_guard);
  if (used != nullptr) pool.push_back(used);
  Block* next = pool.front();
  pool.pop_front();
  return next;
}

void* work(void*) {
  Block* block = nullptr;
  for (long round = scaled(700); round > 0; round--) {
    block = exchange(block);
    for (int n = 0; n < 300'000; n++) __atomic_fetch_add(&block->uses, 1, __ATOMIC_RELAXED);
  }
  return nullptr;
}

int main() { run_pair(work, work); }
