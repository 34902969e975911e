// Ways in which C++ programs reach their data.
#include <array>
#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <shared_mutex>
#include <span>
#include <vector>

#include "probe.h"

using Counter = std::atomic<long>;

namespace cache {
struct Stats {
  Counter hits{0};
  Counter evictions{0};
  static Counter instances;
};
Counter Stats::instances;
std::array<Stats, 3> by_level;
}  // namespace cache
using cache::Stats;

struct Named {
  virtual ~Named();
  long id = 0;
};
Named::~Named() = default;
struct Counted {
  Counter uses{0};
};
class SpinLock {
 public:
  SEPARATE void lock() {
    while (held_.exchange(true)) {
    }
  }
  void unlock() { held_ = false; }

 private:
  std::atomic<bool> held_{false};
};
template <typename T>
struct Cell {
  long version = 0;
  std::atomic<T> value{};
};
struct Shard {
  long size = 0;
  std::mutex guard;
};

struct Server : Named, Counted {
  Stats stats;
  std::unique_ptr<Stats> owned = std::make_unique<Stats>();
  std::shared_ptr<Stats> shared = std::make_shared<Stats>();
  std::vector<Stats> per_thread{8};
  std::vector<Counter> counts = std::vector<Counter>(8);
  std::unique_ptr<Cell<int>[]> cells = std::make_unique<Cell<int>[]>(8);
  std::vector<std::unique_ptr<Shard>> boxed;
  std::array<Shard, 4> shards;
  std::shared_mutex table_lock;
  SpinLock spin;
  std::map<long, Stats> by_key;

  void count_hit() { stats.hits++; }
};

std::unique_ptr<Stats> global_stats = std::make_unique<Stats>();
std::vector<Stats> global_vector(4);
Stats& singleton() {
  static Stats instance;
  return instance;
}

#define SHAPE(name, parameter, statement)      \
  SEPARATE void name(parameter, long n) {      \
    for (int turn = 0; turn < n + 1; turn++) { \
      statement;                               \
    }                                          \
  }

SHAPE(through_counter, Counter& counter, counter++)
SHAPE(field, Stats* stats, stats->evictions++)
SHAPE(method, Server& server, server.count_hit())
SHAPE(second_base, Server* server, server->uses++)
SHAPE(unique, Server* server, server->owned->evictions++)
SHAPE(shared, Server* server, server->shared->evictions++)
SHAPE(vector_element, Server* server, server->per_thread[n].evictions++)
SHAPE(vector_constant, Server* server, server->per_thread[1].evictions++)
SHAPE(vector_scalar, Server* server, server->counts[n]++)
SHAPE(vector_argument, std::vector<Counter>& totals, totals[n]++)
SHAPE(range_for, Server* server, for (Stats& each : server->per_thread) each.hits++)
SHAPE(unique_array, Server* server, server->cells[n].value++)
SHAPE(boxed_lock, Server* server, std::lock_guard lock(server->boxed[n]->guard))
SHAPE(shard_lock, Server* server, std::scoped_lock lock(server->shards[n].guard))
SHAPE(reader_lock, Server* server, std::shared_lock lock(server->table_lock))
SHAPE(own_lock, Server* server, std::lock_guard lock(server->spin))
SHAPE(map_value, Server* server, server->by_key[n].evictions++)
SHAPE(from_global, void*, global_stats->evictions++)
SHAPE(from_global_vector, void*, global_vector[n].evictions++)
SHAPE(copies, Server* server, untyped(std::shared_ptr(server->shared).get()))
SHAPE(calls_closure, std::function<void()>* work, (*work)())
SEPARATE void in_span(std::span<Stats> all, long i) { all[i].evictions++; }
SHAPE(spans, void* first, in_span({static_cast<Stats*>(first), 8}, n))

SEPARATE void on_stack(void*, long n) {
  Stats local;
  expect(&local.evictions, "cache::Stats::evictions");
  RUN(through_counter, &local.evictions, n);
  std::array<Counter, 2> pair{};
  expect(&pair[1], "pair[1]");
  RUN(through_counter, &pair[1], n);
}

SEPARATE void* by_value(Stats* stats) {
  return new std::function<void()>([stats] { stats->evictions++; });
}
SEPARATE void* by_reference(std::unique_ptr<Stats>& stats) {
  return new std::function<void()>([&stats] { stats->evictions++; });
}
SEPARATE void* by_this(Server* server) {
  return new std::function<void()>([self = server, n = 2L] { self->per_thread[n].hits++; });
}

#define S static_cast<Server*>(untyped(server))

int main() {
  void* server = untyped(new Server);
  for (int i = 0; i < 3; i++) S->boxed.push_back(std::make_unique<Shard>());
  const char* const evictions = "cache::Stats::evictions";

  expect(&Stats::instances, "cache::Stats::instances"), RUN(through_counter, &Stats::instances, 1);
  expect(&cache::by_level[2].evictions, "cache::by_level[2].evictions"),
      RUN(field, &cache::by_level[2], 1);
  expect(&singleton().evictions, "singleton::instance.evictions"), RUN(field, &singleton(), 1);
  expect(&S->owned->evictions, evictions), RUN(field, S->owned.get(), 1);
  expect(&S->owned->hits, "counter"), RUN(through_counter, S->owned.get(), 1);
  expect(&S->stats.hits, "Server::stats.hits"), RUN(method, server, 1);
  expect(&S->uses, "Server::uses"), RUN(second_base, server, 1);
  expect(&S->owned->evictions, evictions), RUN(unique, server, 1);
  expect(&S->shared->evictions, evictions), RUN(shared, server, 1);
  expect(&S->per_thread[5].evictions, evictions), RUN(vector_element, server, 5);
  expect(&S->per_thread[1].evictions, evictions), RUN(vector_constant, server, 5);
  expect(&S->counts[5], "Server::counts[5] or Server::counts[]"), RUN(vector_scalar, server, 5);
  expect(&S->counts[4], "totals[4] or totals[]"), RUN(vector_argument, &S->counts, 4);
  expect(&S->per_thread[3].hits, "cache::Stats::hits"), RUN(range_for, server, 1);
  expect(&S->cells[3].value, "Cell<int>::value"), RUN(unique_array, server, 3);
  expect(&S->boxed[2]->guard, "Shard::guard"), RUN(boxed_lock, server, 2);
  expect(&S->shards[2].guard, "Server::shards[2].guard or Server::shards[].guard"),
      RUN(shard_lock, server, 2);
  expect(&S->table_lock, "Server::table_lock"), RUN(reader_lock, server, 0);
  expect(&S->spin, "Server::spin.held_"), RUN(own_lock, server, 0);
  expect(&S->by_key[1].evictions, evictions), RUN(map_value, server, 1);
  expect(&global_stats->evictions, evictions), RUN(from_global, nullptr, 1);
  expect(&global_vector[3].evictions, evictions), RUN(from_global_vector, nullptr, 3);
  expect(reinterpret_cast<char*>(S->shared.get()) - 8, "Server::shared (reference count)"),
      RUN(copies, server, 0);
  expect(&S->per_thread[6].evictions, evictions), RUN(spans, S->per_thread.data(), 6);
  void* work = by_value(S->owned.get());
  expect(&S->owned->evictions, evictions), RUN(calls_closure, work, 0);
  work = by_reference(S->owned);
  expect(&S->owned->evictions, evictions), RUN(calls_closure, work, 0);
  work = by_this(S);
  expect(&S->per_thread[2].hits, "cache::Stats::hits"), RUN(calls_closure, work, 0);
  RUN(on_stack, nullptr, 1);
}
