// Seeded random litmus tests, for checking one way of running them against another.
#pragma once

#include <fmt/core.h>

#include <cstdlib>
#include <random>
#include <string>
#include <vector>

namespace contend::test {

// CONTEND_PROPERTY_RUNS=N asks for a longer search than the everyday one.
inline unsigned property_runs(unsigned usual) {
  const char* asked = std::getenv("CONTEND_PROPERTY_RUNS");
  return asked == nullptr ? usual : std::stoul(asked);
}

class RandomLitmus {
 public:
  explicit RandomLitmus(unsigned seed) : random_(seed) {}

  int below(int limit) { return int(random_() % limit); }
  std::string one_of(const std::vector<std::string>& words) {
    return words[below(int(words.size()))];
  }

  // An X86_64 test of these threads, one instruction to a row.
  static std::string text(const std::string& initial,
                          const std::vector<std::vector<std::string>>& threads,
                          const std::string& question) {
    std::string text = "X86_64 random\n{ " + initial + " }\n";
    for (size_t thread = 0; thread < threads.size(); ++thread) {
      text += fmt::format("P{} {}", thread, thread + 1 < threads.size() ? "| " : ";\n");
    }
    for (size_t thread = 0; thread < threads.size(); ++thread) {
      for (const std::string& instruction : threads[thread]) {
        for (size_t column = 0; column < threads.size(); ++column) {
          text += (column == thread ? instruction : "") +
                  (column + 1 < threads.size() ? " | " : " ;\n");
        }
      }
    }
    return text + question;
  }

  // Threads that race on a few variables, with every kind of access, fence and jump. The question
  // looks at only some of the results, so that there are dead values for the reduction to drop.
  std::string racing_threads(int most_steps = 7) {
    std::vector<std::vector<std::string>> threads(2 + below(2));
    std::string initial = "int t[2]; ";
    std::string locations = "locations [";
    for (size_t thread = 0; thread < threads.size(); ++thread) {
      initial += fmt::format("{0}:rsi={1}; {0}:rbx={2}; ", thread, one_of({"x", "y"}), thread + 1);
      for (const char* reg : {"rax", "rbx", "rcx"}) {
        if (below(4) > 0) locations += fmt::format("{}:{}; ", thread, reg);
      }
    }
    for (int step = 0, steps = most_steps - below(3); step < steps; ++step) {
      append_step(threads[step % threads.size()], step);
    }
    for (const char* variable : {"x; ", "y; ", "t; "}) locations += below(2) == 0 ? variable : "";
    return text(initial, threads, locations + "]\n");
  }

 private:
  void append_step(std::vector<std::string>& code, int step) {
    const std::string place =
        one_of({"(x)", "(x)", "(x)", "(y)", "(y)", "(y)", "(%rsi)", "(t)", "4(t)"});
    const std::string reg = one_of({"%eax", "%ebx", "%ecx"});
    const std::string store = fmt::format("movl ${},{}", step + 1, place);
    const std::string load = fmt::format("movl {},{}", place, reg);
    const std::string label = fmt::format("L{}", step);
    const std::string compare = "cmpl $0," + place;
    const std::vector<std::vector<std::string>> rare = {
        {one_of({"incl ", "lock incl "}) + place},
        {one_of({"xchgl ", "lock xaddl ", "lock cmpxchgl ", "cmpxchgl "}) + reg + "," + place},
        {store, one_of({"mfence", "sfence", "lfence"})},
        {one_of({"mfence", "sfence", "lfence"}), load},
        {one_of({"movb $1,1(x)", "movq (t),%rax", "movntil %ebx,(y)", "movl %eax,(y)"})},
        {compare, "je " + label, "movl $9,(y)", label + ":"},
        {label + ":", one_of({"nop", "nop", "incl %ecx"}), compare, "je " + label}};
    const int kind = below(20);
    const auto chosen = kind < 7 ? rare[kind] : std::vector{kind % 2 == 0 ? store : load};
    code.insert(code.end(), chosen.begin(), chosen.end());
  }

  std::mt19937 random_;
};

}  // namespace contend::test
