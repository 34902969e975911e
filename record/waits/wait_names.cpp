#include "record/waits/wait_names.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/function_names.hpp"
#include "record/waits/java_waits.hpp"

namespace contend::locks {
namespace {

// The innermost frame of the user's that does more than wrap the lock.
Stack::const_iterator waiting_frame(const Stack& stack) {
  const auto own = std::ranges::find(stack, false, &Frame::library);
  auto frame = own;
  for (auto outer = own; outer != stack.end() && outer - own < 8; ++outer) {
    if (takes_a_lock(bare_name(outer->function))) frame = outer + 1;
  }
  frame = std::ranges::find(frame, stack.end(), false, &Frame::library);
  return frame != stack.end() ? frame : own;
}

// malloc, stdio and the like take locks of libc's own, which have no name without its symbols.
const Frame* libc_entry_point(const Stack& stack) {
  if (stack.empty() || !has_any(stack.front().function, {"lll_lock_wait_private"})) return nullptr;
  const auto outside = std::ranges::find_if(stack, [&](const Frame& frame) {
    return frame.module != stack.front().module || !frame.library;
  });
  return outside == stack.begin() ? nullptr : &*(outside - 1);
}

}  // namespace

WaitNamer::WaitNamer(const NamedSamples& samples) : stacks_(samples.stacks) {
  for (const Stack& stack : stacks_) evidence_.push_back(kind_by_frames(stack));
  for (const auto& [key, word] : samples.words) {
    if (word.name.path.empty()) continue;
    for (const WaitSample& wait : word.waits) {
      const DataName*& field = field_of_stack_.try_emplace(wait.stack, &word.name).first->second;
      if (field != nullptr && field->field != word.name.field) field = nullptr;
    }
  }
}

const DataName& WaitNamer::name_for(const WordSamples& word, StackId stack) const {
  const auto borrowed = field_of_stack_.find(stack);
  if (!word.name.path.empty() || borrowed == field_of_stack_.end() || borrowed->second == nullptr) {
    return word.name;
  }
  // A word that is not that very global is something else, unless the global is an array of locks.
  const DataName& other = *borrowed->second;
  return other.storage == Storage::Global && other.element_size == 0 ? word.name : other;
}

WaitIdentity WaitNamer::by_place(WaitKind kind, StackId stack_id) const {
  const Stack& stack = stacks_[stack_id];
  WaitIdentity identity{.kind = kind, .per_thread_word = evidence_[stack_id].per_thread_word};
  const auto frame = waiting_frame(stack);
  if (kind == WaitKind::Runtime) {
    identity.name = waits_in_jvm(stack) ? "the JVM's own waits" : "the Go runtime";
  } else if (waits_in_jvm(stack)) {
    identity.name = fmt::format("{} in {}", to_string(kind), java_wait_place(stack));
  } else if (const Frame* entry = libc_entry_point(stack)) {
    const bool heap = has_any(entry->function, {"alloc", "free", "memalign"});
    identity.name = heap ? "malloc's arena lock" : "libc's lock in " + entry->function;
  } else if (frame != stack.end()) {
    identity.name = fmt::format("{} in {}", to_string(kind), frame->function);
    // Without a name for the memory, two locks of one function differ by their line or call.
    if (is_lock(kind))
      identity.group = fmt::format(":{}", frame->line > 0 ? frame->line : frame->offset);
  } else {
    const std::string module = stack.empty() ? "unknown code" : stack[stack.size() / 2].module;
    identity.name = fmt::format("{} in {}", to_string(kind), module);
  }
  identity.group.insert(0, identity.name);
  return identity;
}

WaitIdentity WaitNamer::identity_of(const WordSamples& word, uint64_t address, WaitKind kind,
                                    StackId stack) const {
  const DataName& name = name_for(word, stack);
  if (name.path.empty() || evidence_[stack].per_thread_word ||
      libc_entry_point(stacks_[stack]) != nullptr) {
    return by_place(kind, stack);
  }
  if (&name != &word.name) return {kind, name.field, name.field, false, 0, name.place()};
  const uint64_t offset = address - name.field_address;
  return {kind, name.field, name.path, false, offset < name.field_size ? offset : 0, name.place()};
}

WordIdentities WaitNamer::identify(const WordSamples& word, uint64_t address) const {
  // A barrier or a counter passes through the values that a lock sleeps on. A lock keeps to them.
  const bool always_lock = std::ranges::all_of(
      word.waits, [](const WaitSample& wait) { return is_lock(wait.by_protocol); });
  // A word is one lock wherever it is waited for, unless it belongs to a thread or its memory is
  // reused for something that is no lock. The heaviest stack speaks for each use.
  using Use = std::pair<bool, int64_t>;
  std::map<Use, size_t> uses;
  std::vector<std::map<std::pair<StackId, WaitKind>, uint64_t>> weights;
  std::map<StackId, WaitKind> by_type;
  WordIdentities result;
  for (const WaitSample& wait : word.waits) {
    const FrameEvidence frames = evidence_[wait.stack];
    const auto [type, first] = by_type.try_emplace(wait.stack);
    if (first) type->second = kind_by_type(name_for(word, wait.stack).field_types);
    const bool doubtful =
        is_lock(wait.by_protocol) && !always_lock && frames.kind == WaitKind::Unknown;
    const WaitKind kind =
        wait_kind(frames, type->second, doubtful ? WaitKind::Unknown : wait.by_protocol);
    const Use use(is_lock(kind), frames.per_thread_word ? int64_t(wait.stack) : -1);
    const size_t index = uses.try_emplace(use, uses.size()).first->second;
    weights.resize(uses.size());
    weights[index][{wait.stack, kind}] += wait.weight_ns;
    result.of_wait.push_back(index);
  }
  for (const auto& use : weights) {
    const auto [stack, kind] =
        std::ranges::max_element(use, {}, [](const auto& each) { return each.second; })->first;
    result.identities.push_back(identity_of(word, address, kind, stack));
  }
  return result;
}

}  // namespace contend::locks
