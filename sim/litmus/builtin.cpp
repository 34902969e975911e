#include "sim/litmus/builtin.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"

namespace contend::sim::litmus {
namespace {

using Column = std::vector<std::string>;

BuiltinTest x86_test(const std::string& name, const std::string& summary,
                     std::vector<Column> threads, const char* outcome) {
  std::string text = fmt::format("X86_64 {}\n\"{}\"\n{{ }}\n", name, summary);
  size_t rows = 0;
  for (size_t thread = 0; thread < threads.size(); ++thread) {
    threads[thread].insert(threads[thread].begin(), fmt::format("P{}", thread));
    rows = std::max(rows, threads[thread].size());
  }
  for (size_t row = 0; row < rows; ++row) {
    for (const Column& column : threads) {
      text += fmt::format(" {:{}} {}", row < column.size() ? column[row] : "",
                          std::ranges::max(column, {}, &std::string::size).size(),
                          &column == &threads.back() ? ";\n" : "|");
    }
  }
  return {name, summary, text + fmt::format("exists ({})\n", outcome)};
}

Column around(const char* first, Column middle, const char* last) {
  middle.insert(middle.begin(), first);
  middle.emplace_back(last);
  return middle;
}

BuiltinTest store_buffering(const char* name, const char* summary, const Column& fences) {
  return x86_test(name, summary,
                  {around("movl $1,(a)", fences, "movl (b),%eax"),
                   around("movl $1,(b)", fences, "movl (a),%eax")},
                  "0:rax=0 /\\ 1:rax=0");
}

BuiltinTest message_passing(const char* name, const char* summary, const Column& writer_fences,
                            const Column& reader_fences) {
  return x86_test(name, summary,
                  {around("movl $1,(data)", writer_fences, "movl $1,(flag)"),
                   around("movl (flag),%eax", reader_fences, "movl (data),%ebx")},
                  "1:rax=1 /\\ 1:rbx=0");
}

std::vector<BuiltinTest> x86_tests() {
  return {
      store_buffering("SB", "Store buffering: a=1; x=b against b=1; y=a. Can both read 0?", {}),
      store_buffering("SB+mfence", "SB with a full fence", {"mfence"}),
      store_buffering("SB+lockadd", "SB with the locked add that HotSpot uses as a fence",
                      {"lock addl $0,-64(%rsp)"}),
      store_buffering("SB+sfence", "SB with a fence that orders only stores", {"sfence"}),
      store_buffering("SB+lfence", "SB with a fence that orders only loads", {"lfence"}),
      store_buffering("SB+sfence+lfence", "SB with both, which do not add up to a full fence",
                      {"sfence", "lfence"}),
      x86_test("SB+xchg", "SB with stores made by XCHG, which is always locked",
               {{"movl $1,%ebx", "xchgl %ebx,(a)", "movl (b),%eax"},
                {"movl $1,%ebx", "xchgl %ebx,(b)", "movl (a),%eax"}},
               "0:rax=0 /\\ 1:rax=0"),
      message_passing("MP", "Message passing: can the flag be seen before the data?", {}, {}),
      message_passing("MP+sfence", "MP with a fence in the writer only", {"sfence"}, {}),
      message_passing("MP+sfence+lfence", "MP with a fence on each side", {"sfence"}, {"lfence"}),
      x86_test("LB", "Load buffering: can each load see the other thread's later store?",
               {{"movl (a),%eax", "movl $1,(b)"}, {"movl (b),%eax", "movl $1,(a)"}},
               "0:rax=1 /\\ 1:rax=1"),
      x86_test("IRIW", "Can two readers see two independent writes in opposite orders?",
               {{"movl $1,(a)"},
                {"movl $1,(b)"},
                {"movl (a),%eax", "movl (b),%ebx"},
                {"movl (b),%eax", "movl (a),%ebx"}},
               "2:rax=1 /\\ 2:rbx=0 /\\ 3:rax=1 /\\ 3:rbx=0"),
      x86_test(
          "WRC", "Write-to-read causality: can an effect be seen before its cause?",
          {{"movl $1,(a)"}, {"movl (a),%eax", "movl $1,(b)"}, {"movl (b),%eax", "movl (a),%ebx"}},
          "1:rax=1 /\\ 2:rax=1 /\\ 2:rbx=0"),
      x86_test("CoRR", "Coherence of two reads: can a variable go back to its old value?",
               {{"movl $1,(a)"}, {"movl (a),%eax", "movl (a),%ebx"}}, "1:rax=1 /\\ 1:rbx=0"),
      x86_test("2+2W", "Two writes each, in opposite orders: can both first writes win?",
               {{"movl $1,(a)", "movl $2,(b)"}, {"movl $1,(b)", "movl $2,(a)"}}, "a=1 /\\ b=1"),
  };
}

// MODIFIER in the body stands for `volatile ` or for nothing.
BuiltinTest java_test(const char* name, const char* summary, std::string body,
                      const char* modifier = "") {
  constexpr std::string_view kMark = "MODIFIER ";
  if (const size_t at = body.find(kMark); at != std::string::npos) {
    body.replace(at, kMark.size(), modifier);
  }
  return {name, summary, fmt::format("Java {}\n\"{}\"{}", name, summary, body)};
}

constexpr const char* kJavaStoreBuffering = R"(
MODIFIER int a, b;
thread one { a = 1; int x = b; }
thread two { b = 1; int y = a; }
exists (one:x=0 /\ two:y=0)
)";

constexpr const char* kPublication = R"(
int data;
MODIFIER boolean ready;
thread writer {
  data = 42;
  ready = true;
}
thread reader {
  int seen = -1;
  if (ready) seen = data;
}
exists (reader:seen=0)
)";

constexpr const char* kLostUpdate = R"(
volatile int count;
thread one { count++; }
thread two { count++; }
exists (count=1)
)";

constexpr const char* kGuardedUpdate = R"(
int count;
thread one { synchronized (lock) { count++; } }
thread two { synchronized (lock) { count++; } }
exists (count=1)
)";

constexpr const char* kStartAndJoin = R"(
int question, answer;
thread main {
  question = 41;
  worker.start();
  worker.join();
  int result = answer;
}
thread worker { answer = question + 1; }
forall (main:result=42)
)";

std::string double_checked_locking() {
  std::string body = "\nclass Singleton { int value = 42; }\nMODIFIER Singleton instance;\n";
  for (const char* thread : {"one", "two"}) {
    body += fmt::format("thread {} {{", thread) + R"(
  Singleton mine = instance;
  if (mine == null) {
    synchronized (Singleton.class) {
      mine = instance;
      if (mine == null) {
        mine = new Singleton();
        instance = mine;
      }
    }
  }
  int seen = mine.value;
}
)";
  }
  return body + "exists (one:seen=0 \\/ two:seen=0)\n";
}

std::vector<BuiltinTest> java_tests() {
  return {
      java_test("SB+plain", "SB in Java, with plain fields", kJavaStoreBuffering),
      java_test("SB+volatile", "SB in Java, with volatile fields", kJavaStoreBuffering,
                "volatile "),
      java_test("MP+plain", "Publishing data through a plain flag", kPublication),
      java_test("MP+volatile", "Publishing data through a volatile flag", kPublication,
                "volatile "),
      java_test("lost-update", "count++ on a volatile: can an update be lost?", kLostUpdate),
      java_test("lost-update+synchronized", "count++ under a lock", kGuardedUpdate),
      java_test("DCL", "Double-checked locking: can a half-built object be seen?",
                double_checked_locking()),
      java_test("DCL+volatile", "Double-checked locking with a volatile field",
                double_checked_locking(), "volatile "),
      java_test("start+join", "Starting and joining a thread order plain accesses", kStartAndJoin),
  };
}

}  // namespace

const std::vector<BuiltinTest>& builtin_tests() {
  static const std::vector<BuiltinTest> tests = [] {
    std::vector<BuiltinTest> all = x86_tests();
    std::ranges::move(java_tests(), std::back_inserter(all));
    return all;
  }();
  return tests;
}

const BuiltinTest* find_builtin_test(std::string_view name) {
  const std::string wanted = lower_case(name);
  for (const BuiltinTest& test : builtin_tests()) {
    const std::string known = lower_case(test.name);
    if (wanted == known || wanted == known + "s") return &test;
  }
  return nullptr;
}

}  // namespace contend::sim::litmus
