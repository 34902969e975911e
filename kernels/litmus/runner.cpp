// Workers, one to a CPU, go through a batch of instances together and then each count and reset a
// share of it. They synchronise every few instances, which keeps them on the same ones.
#include "kernels/litmus/runner.hpp"

#include <algorithm>
#include <bitset>
#include <numeric>
#include <random>
#include <utility>

#include "kernels/litmus/thread_code.hpp"
#include "kernels/native/instructions.hpp"
#include "kernels/native/team.hpp"

namespace contend::kernels::litmus {
namespace {

using sim::litmus::Outcome;

// The outcomes that one worker has counted, before the filter.
class alignas(128) Histogram {
 public:
  struct Bin {
    uint64_t count = 0;
    bool is_asked = false;
  };

  void add(const Outcome& values, const sim::litmus::Question& question) {
    uint64_t hash = 0;
    for (const int64_t value : values) hash = (hash + value) * 0x9e3779b97f4a7c15;
    auto*& recent = recent_[hash >> 56];
    if (recent == nullptr || !std::ranges::equal(recent->first, values, std::equal_to())) {
      const bool is_asked = question.filter.holds(values) && question.asks_for(values);
      recent = &*bins.try_emplace(values, Bin{0, is_asked}).first;
    }
    ++recent->second.count;
    asked += recent->second.is_asked ? 1 : 0;
  }

  std::map<Outcome, Bin> bins;
  uint64_t asked = 0;
  uint64_t gave_up = 0;

 private:
  std::array<std::pair<const Outcome, Bin>*, 256> recent_{};
};

// Returns at once if `due` is past, or further off than it can be when the CPUs' counters agree.
void wait_until(uint64_t due, uint64_t longest_wait) {
  while (due - time_stamp() <= longest_wait) {
  }
}

class Runner {
 public:
  Runner(const sim::litmus::Machine& machine, int workers, double seconds)
      : program_(machine.program()),
        workers_(workers),
        arena_(program_.initial_memory.size()),
        histograms_(workers),
        order_(machine.thread_count()),
        duration_ns_(seconds * 1e9) {
    for (int thread = 0; thread < machine.thread_count(); ++thread) {
      const ThreadCode& code = code_.emplace_back(machine, thread);
      rows_.emplace_back(kInstances * code.row_words() + 16);  // the spare words keep lines apart
    }
    std::vector<size_t> columns(code_.size());
    for (const sim::litmus::Observable& observable : program_.question.observables) {
      const bool in_memory = observable.thread < 0;
      sources_.push_back({observable.type, observable.thread,
                          in_memory ? 0 : columns[observable.thread]++,
                          in_memory ? 0 : code_[observable.thread].row_words(),
                          in_memory ? place_of(program_, observable) : sim::litmus::Place{}});
    }
    std::iota(order_.begin(), order_.end(), 0);
  }

  void work(Team& team, int worker) {
    std::minstd_rand random(worker + 1);
    for (;;) {
      if (worker == 0) plan_batch(random);
      team.barrier();
      if (finished_) return;
      const Setting setting = setting_;
      reset(worker, setting);
      if (worker == 0) start_tick_ = time_stamp() + kLeadTicks;
      team.barrier();
      uint64_t due = start_tick_;
      for (size_t first = 0; first < kInstances; first += setting.block) {
        if (setting.ticks_per_block == 0) {
          team.barrier();
          uint64_t chain = 0;
          isa::dependent_steps(chain, random() % kLongestDelaySteps);
        } else {
          wait_until(due, setting.ticks_per_block + kLeadTicks);
          due += setting.ticks_per_block;
        }
        execute(worker, first, setting);
      }
      team.barrier();
      count(worker, setting);
      team.barrier();
    }
  }

  NativeRun result() const {
    NativeRun run{.executions = batches_ * kInstances,
                  .seconds = (batch_start_ns_ - start_ns_) / 1e9,
                  .cpus = workers_,
                  .setting = tuner_.most_used()};
    for (const Histogram& histogram : histograms_) {
      run.gave_up += histogram.gave_up;
      for (const auto& [values, bin] : histogram.bins) {
        Outcome outcome = values;
        (program_.question.admit(outcome) ? run.counts[outcome] : run.filtered_out) += bin.count;
      }
    }
    return run;
  }

 private:
  static constexpr uint32_t kLongestDelaySteps = 64;  // a random delay evens out a barrier
  static constexpr uint64_t kLeadTicks = 2000;        // time for every worker to learn the start

  struct Source {
    sim::litmus::ValueType type;
    int thread;
    size_t column;
    size_t row_words;
    sim::litmus::Place place;
  };

  void plan_batch(std::minstd_rand& random) {
    const double now = clock_ns();
    uint64_t asked = 0;
    for (Histogram& histogram : histograms_) asked += std::exchange(histogram.asked, 0);
    if (batches_ == 0) {
      start_ns_ = now;
    } else {
      tuner_.record(asked, now - batch_start_ns_);
    }
    batch_start_ns_ = now;
    finished_ = batches_ > 0 && now - start_ns_ >= duration_ns_;
    if (finished_) return;
    ++batches_;
    setting_ = tuner_.next();
    std::ranges::shuffle(order_, random);
  }

  size_t share_begin(int worker) const { return kInstances * worker / workers_; }

  void reset(int worker, const Setting& setting) {
    const size_t end = share_begin(worker + 1);
    for (size_t cell = 0; cell < program_.initial_memory.size(); ++cell) {
      for (size_t index = share_begin(worker); index < end; ++index) {
        Arena::cell(arena_.instance(index, setting.stride_bytes), cell) =
            program_.initial_memory[cell];
      }
    }
  }

  void execute(int worker, size_t first, const Setting& setting) {
    for (size_t turn = worker; turn < order_.size(); turn += workers_) {
      const ThreadCode& code = code_[order_[turn]];
      code.run(arena_.instance(first, setting.stride_bytes),
               arena_.instance(first + setting.block, setting.stride_bytes), setting.stride_bytes,
               &rows_[order_[turn]][first * code.row_words()]);
      // Threads that take turns on a CPU must not share its store buffer: one would see the
      // other's stores before the rest of the machine does, which x86 forbids.
      isa::fence(sim::Fence::Mfence);
    }
  }

  void count(int worker, const Setting& setting) {
    Histogram& histogram = histograms_[worker];
    const size_t begin = share_begin(worker);
    const size_t end = share_begin(worker + 1);
    std::bitset<kInstances> gave_up;
    for (size_t thread = 0; thread < code_.size(); ++thread) {
      if (!code_[thread].can_give_up()) continue;
      for (size_t index = begin; index < end; ++index) {
        if (rows_[thread][(index + 1) * code_[thread].row_words() - 1] != 0) gave_up[index] = true;
      }
    }
    Outcome values(sources_.size());
    for (size_t index = begin; index < end; ++index) {
      uint64_t* const instance = arena_.instance(index, setting.stride_bytes);
      for (size_t i = 0; i < sources_.size(); ++i) {
        const Source& source = sources_[i];
        values[i] = source.type.read(
            source.thread < 0 ? source.place.extract(Arena::cell(instance, source.place.cell))
                              : rows_[source.thread][index * source.row_words + source.column]);
      }
      if (gave_up[index]) {
        ++histogram.gave_up;
      } else {
        histogram.add(values, program_.question);
      }
    }
  }

  const sim::litmus::Program& program_;
  int workers_;
  Arena arena_;
  std::vector<ThreadCode> code_;
  std::vector<std::vector<uint64_t>> rows_;  // by thread
  std::vector<Source> sources_;              // by observable
  std::vector<Histogram> histograms_;        // by worker
  // Worker 0 writes the rest, between the barriers that end one batch and begin the next.
  std::vector<int> order_;  // the threads, dealt to the workers in turn
  Tuner tuner_;
  Setting setting_;
  bool finished_ = false;
  uint64_t batches_ = 0;
  uint64_t start_tick_ = 0;
  double duration_ns_;
  double start_ns_ = 0;
  double batch_start_ns_ = 0;
};

}  // namespace

NativeRun run_natively(const sim::litmus::Program& program, const sim::litmus::Options& options,
                       double seconds) {
  const sim::litmus::Machine machine(program, options);
  const std::vector<int> cpus = usable_cpus();
  const int workers = std::min(machine.thread_count(), int(cpus.size()));
  Runner runner(machine, workers, seconds);
  Team::run(cpus, workers, [&](Team& team, int worker) { runner.work(team, worker); });
  return runner.result();
}

}  // namespace contend::kernels::litmus
