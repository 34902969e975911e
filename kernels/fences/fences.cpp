// A store followed by each kind of fence.
#include "kernels/sharing/own_counters.hpp"

namespace contend::kernels {
namespace {

template <Fence... Kind>
struct StoreThen {
  static void apply(Machine auto& m, uint64_t& word, uint64_t n) {
    m.store(word, n);
    (m.fence(Kind), ...);
  }
};

struct Exchange {
  static void apply(Machine auto& m, uint64_t& word, uint64_t n) { m.swap(word, n); }
};

template <typename Update>
Variant fenced(const char* name, const char* summary) {
  return {name, summary, make_workload<OwnCounters<Update>>, {}, "none"};
}

}  // namespace

Kernel fences_kernel() {
  return {
      .name = "fences",
      .family = "fences",
      .teaches =
          "Fences differ in cost, and only those that empty the store buffer order a store "
          "before a load.",
      .parameters = {threads_parameter(1), work_parameter(), stride_parameter(128)},
      .variants = {{"none", "the store alone", make_workload<OwnCounters<StoreThen<>>>},
                   fenced<StoreThen<Fence::Sfence>>("sfence", "orders stores only"),
                   fenced<StoreThen<Fence::Lfence>>("lfence", "orders loads only"),
                   fenced<StoreThen<Fence::Mfence>>("mfence", "a full fence"),
                   fenced<StoreThen<Fence::LockAdd>>("lock-addl", "a full fence, as in HotSpot"),
                   fenced<Exchange>("xchg", "the store and a full fence in one instruction")},
      .events = {Event::Handoffs},
      .validation = {{{"work", 0}}, {{"work", 30}}, {{"work", 30}, {"threads", 2}, {"stride", 8}}},
  };
}

}  // namespace contend::kernels
