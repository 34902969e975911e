// Findings that are built up field by field, and the advice that they get.
#pragma once

#include <string>
#include <vector>

#include "analysis/advice/advice.hpp"

namespace contend::test {

constexpr uint64_t kAdvisedLine = 0x10000;

inline Frame own_frame(const std::string& function, int line, const std::string& file = "app.cpp") {
  return {.function = function, .file = "/src/" + file, .line = line, .module = "app"};
}

// Frames of a library, innermost first, called from serve() at app.cpp:40.
inline Stack through(const std::vector<std::string>& functions, const std::string& module) {
  Stack stack;
  for (const std::string& function : functions)
    stack.push_back({.function = function, .module = module, .library = true});
  stack.push_back(own_frame("serve(Request const&)", 40));
  return stack;
}

// A declaration at a line of app.h, whose bytes start `at` bytes into the cache line.
struct Declared {
  DeclarationKind kind;
  std::string name;
  int line = 0;
  int64_t at = 0;
  uint64_t size = 0;
  std::string next_member;
};

// An 8-byte field at `offset`, within the declarations.
inline DataName field_named(const std::string& path, uint32_t offset,
                            const std::vector<Declared>& around, Storage storage = Storage::Heap) {
  DataName name{
      .path = path, .storage = storage, .field_address = kAdvisedLine + offset, .field_size = 8};
  bool in_index = false;
  for (const char letter : path) {
    in_index &= letter != ']';
    if (!in_index) name.field += letter;
    in_index |= letter == '[';
  }
  for (const Declared& each : around) {
    name.declarations.push_back({each.kind,
                                 each.name,
                                 {"/src/app.h", each.line},
                                 each.size != 0 ? uint64_t(offset - each.at) : 0,
                                 each.size,
                                 each.next_member,
                                 each.line + 1});
  }
  const bool bare = around.front().kind == DeclarationKind::Pointer;
  name.type = bare ? "long" : around.front().name;
  name.object_address = bare ? 0 : kAdvisedLine + around.front().at;
  name.object_size = bare ? 8 : around.front().size;
  if (name.field.ends_with("[]")) {
    name.element_address = name.field_address;
    name.element_size = 8;
    name.element_type = "long";
  }
  return name;
}

class AdvisedLine {
 public:
  explicit AdvisedLine(Sharing verdict = Sharing::False, const std::string& file = "app.cpp")
      : finding{.address = kAdvisedLine, .verdict = verdict},
        stack{own_frame("serve()", 40, file)} {}

  AdvisedLine& write(int tid, const DataName& name) { return add(tid, name, AccessKind::Atomic); }
  AdvisedLine& read(int tid, const DataName& name) { return add(tid, name, AccessKind::Read); }
  // Threads 1 and 2 both write it.
  AdvisedLine& share(const DataName& name) {
    for (const int tid : {1, 2}) write(tid, name).finding.accesses.back().truly_shared = true;
    return *this;
  }

  LineFinding advised() const {
    Report report{.lines = {finding}};
    advise_on_samples(report, recording);
    return report.lines[0];
  }
  std::string advice() const { return advised().advice; }
  // "align-member Stats::misses 12"
  std::vector<std::string> edits() const {
    std::vector<std::string> all;
    for (const Edit& edit : advised().edits)
      all.push_back(to_string(edit.kind) + (" " + edit.name + " ") +
                    std::to_string(edit.place.line));
    return all;
  }

  LineFinding finding;
  Recording recording;
  Stack stack;  // of the accesses that are added next

 private:
  AdvisedLine& add(int tid, const DataName& name, AccessKind kind) {
    finding.accesses.push_back({.tid = tid,
                                .offset = uint32_t(name.field_address - kAdvisedLine),
                                .size = 8,
                                .kind = kind,
                                .samples = 10,
                                .name = name,
                                .stack = stack});
    return *this;
  }
};

}  // namespace contend::test
