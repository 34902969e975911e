// The three machines that run litmus tests, as states and the moves between them.
//
//   sc    Every access goes straight to memory.
//   tso   Each core has a store buffer that drains in order, as on x86.
//   weak  The buffer keeps order only within a location, and each core has an invalidate queue:
//         until it applies an invalidation, it may still read the value that was overwritten.
#pragma once

#include <array>
#include <climits>
#include <optional>
#include <string_view>
#include <vector>

#include "sim/litmus/alu.hpp"
#include "sim/litmus/lookahead.hpp"
#include "sim/litmus/program.hpp"

namespace contend::sim::litmus {

enum class Model : uint8_t { Sc, Tso, Weak };
inline constexpr std::array kModels = {Model::Sc, Model::Tso, Model::Weak};
constexpr const char* name_of(Model model) {
  return std::array{"sc", "tso", "weak"}[size_t(model)];
}

constexpr int kMaxLoopBound = 10'000;
// With no bound, the machine also drops the repeats that a waiting loop would pile up for ever in
// store buffers and invalidate queues.
constexpr int kNoLoopBound = INT_MAX;

struct Options {
  Model model = Model::Tso;
  int loop_bound = 10;  // backward jumps for each thread, not counting loops that only wait
  bool raises_loop_bound = true;
  uint64_t state_limit = 5'000'000;
  uint64_t byte_limit = uint64_t{1} << 30;  // for the packed states of one search
  bool compiler_reorders = true;            // in Java tests
  bool reduce = true;  // false gives the plain search that the reduced one is tested against
};

Error state_limit_error(const Program& program, const Options& options);

struct BufferedStore {
  Place place;
  bool non_temporal = false;
  int later_fences = 0;  // a store with more of them must drain first
  uint64_t value = 0;
};

struct Invalidation {
  int cell = 0;
  uint64_t stale_bits = 0;
};

struct Core {
  int pc = 0;
  int backward_jumps = 0;
  Flags flags;
  std::vector<BufferedStore> buffer;  // oldest first
  std::vector<Invalidation> queue;    // by cell, and oldest first within a cell
};

struct State {
  std::vector<uint64_t> words;  // memory by cell, and then each thread's registers
  std::vector<Core> cores;
  bool past_loop_bound = false;
};

struct Move {
  enum class Kind : uint8_t { Execute, Drain };

  Kind kind = Kind::Execute;
  int thread = 0;
  // Drain: an index into the buffer. Execute: 0 reads memory, and N reads the Nth stale value.
  int choice = 0;
};

// What a thread's next instruction would do.
struct NextInstruction {
  enum class Status : uint8_t {
    Finished,
    Private,  // no other core can see it or change it
    Shared,
    Draining,  // it waits for the thread's own buffer
    Waiting,   // it waits for another thread to write `reads`
  };

  Status status = Status::Finished;
  CellSet reads = 0;
  CellSet writes = 0;
  int choices = 1;
};

// What a move did to memory, for explanations.
struct Effect {
  enum class Source : uint8_t { Memory, OwnBuffer, StaleCopy };

  Place place;
  std::optional<uint64_t> loaded;
  Source source = Source::Memory;
  std::optional<uint64_t> stored;
  bool buffered = false;
  bool repeats = false;  // the same store is in the buffer already, and stands for this one too
};

class Machine {
 public:
  // The program must outlive the machine.
  Machine(const Program& program, const Options& options);

  const Program& program() const { return program_; }
  const Options& options() const { return options_; }
  int thread_count() const { return int(ahead_.size()); }

  State initial_state() const;
  NextInstruction next_instruction(const State& state, int thread) const;
  bool may_drain(const Core& core, int index) const;
  bool drains_in_order() const { return drains_in_order_; }
  Effect apply(State& state, Move move) const;
  // Runs a thread up to its next instruction that is not private, and counts the steps.
  int run_private(State& state, int thread) const;

  bool has_finished(const State& state) const;
  Outcome final_values(const State& state) const;  // before Question::admit()
  std::span<const uint64_t> registers(const State& state, int thread) const;
  const Lookahead& ahead(const State& state, int thread) const {
    return ahead_[thread][state.cores[thread].pc];
  }
  // The cells whose values can still matter.
  CellSet live_cells(const State& state) const;
  // Whether a backward jump counts against the loop bound.
  bool is_bounded(int thread, int index) const { return bounded_[thread][index]; }

 private:
  Effect execute(State& state, int thread, int choice) const;
  bool writes_at_once(const Instruction& instruction) const;
  bool repeats_buffered_store(const State& state, int thread, const BufferedStore& store) const;
  bool may_read_stale(const State& state, int thread, const Invalidation& entry) const;
  void load(State& state, int thread, int choice, Effect& effect) const;
  void write_memory(State& state, int thread, const Place& place, uint64_t value) const;
  void jump(State& state, int thread, const Instruction& instruction) const;

  const Program& program_;
  Options options_;
  bool drains_in_order_;
  CellSet observed_cells_ = 0;
  std::vector<Place> observed_places_;  // by observable
  std::vector<size_t> first_register_;  // in State::words, by thread
  std::vector<std::vector<Lookahead>> ahead_;
  std::vector<std::vector<bool>> bounded_;
};

// Where in memory an observable lies.
Place place_of(const Program& program, const Observable& observable);

}  // namespace contend::sim::litmus
