#include "record/waits/wait_names.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/function_names.hpp"
#include "model/stack_frames.hpp"
#include "record/waits/java_waits.hpp"
#include "record/waits/other_waits.hpp"
#include "record/waits/word_behaviour.hpp"

namespace contend::locks {
namespace {

// malloc, stdio and the like take locks of libc's own, which have no name without its symbols.
const Frame* libc_entry_point(const Stack& stack) {
  // Where libc has debug information, inlined helpers come first.
  const auto waiting = std::ranges::find(stack, false, &Frame::inlined);
  if (waiting == stack.end() || !has_any(waiting->function, {"lll_lock_wait_private"}))
    return nullptr;
  const auto outside = std::ranges::find_if(stack, [&](const Frame& frame) {
    return frame.module != stack.front().module || !frame.library;
  });
  return outside == stack.begin() ? nullptr : &*(outside - 1);
}

// Also when malloc was called by strdup, or by an operator new that is linked into the same file.
bool is_in_malloc(const Stack& stack, const Frame& entry) {
  return std::any_of(stack.data(), &entry + 1, [](const Frame& frame) {
    const std::string bare = bare_name(frame.function);
    return bare.ends_with("free") ||
           has_any(bare, {"malloc", "calloc", "realloc", "memalign", "aligned_alloc"});
  });
}

// CPython builds its interpreter lock from two conditions and their mutexes. It has no others in
// _PyRuntime, which even a stripped interpreter exports. A subinterpreter's are on the heap.
bool waits_for_gil(const DataName& name, WaitKind kind, const Stack& stack) {
  if (kind != WaitKind::Condition && kind != WaitKind::Mutex) return false;
  return name.path.starts_with("_PyRuntime") || std::ranges::any_of(stack, [](const Frame& frame) {
           return frame.function.starts_with("take_gil") || frame.function.starts_with("drop_gil");
         });
}

// A slot can pass to a new thread, but a thread does not have two.
std::set<std::string> fields_of_threads(const NamedSamples& samples) {
  std::map<std::string, std::multiset<int>> waiters;
  for (const auto& [key, word] : samples.words) {
    if (!word.name.field.empty() && !word.waits.empty())
      waiters[word.name.field].insert(word.last_waiter);
  }
  std::set<std::string> fields;
  for (const auto& [field, tids] : waiters) {
    if (tids.size() > 1 && std::ranges::adjacent_find(tids) == tids.end()) fields.insert(field);
  }
  return fields;
}

}  // namespace

WaitNamer::WaitNamer(const NamedSamples& samples, bool every_call)
    : stacks_(samples.stacks),
      every_call_(every_call),
      fields_of_threads_(fields_of_threads(samples)) {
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

// A lock may queue its waiters itself, and have each sleep on a word of its own, as PostgreSQL's
// do. The frames then show a lock, but whoever waited for the word never wakes it.
FrameEvidence WaitNamer::evidence_for(const WordSamples& word, const FutexWord& counts,
                                      const WaitSample& wait, bool has_lock_values) const {
  FrameEvidence frames = evidence_[wait.stack];
  const DataName& name = name_for(word, wait.stack);
  const bool waiters_own = frames.kind == WaitKind::Lock && counts.passed_on == 0 &&
                           !has_lock_values &&
                           (name.path.empty() || fields_of_threads_.contains(name.field));
  const FutexVerb verb = wait.call.verb;
  if (!is_on_memory(verb))
    frames = evidence_of_other_wait(verb, counts, stacks_[wait.stack], frames);
  frames.per_thread_word |= waiters_own && (is_on_memory(verb) || verb == FutexVerb::Semop);
  // Abseil's mutex also waits for conditions, in the same functions.
  if (wait.call.per_thread_word &&
      (frames.kind == WaitKind::Unknown || frames.kind == WaitKind::Mutex))
    frames = {wait.call.kind, true};
  return frames;
}

WaitIdentity WaitNamer::by_place(const Verdict& verdict, StackId stack_id) const {
  const WaitKind kind = verdict.kind;
  const Stack& stack = stacks_[stack_id];
  WaitIdentity identity{.kind = kind, .per_thread_word = verdict.per_thread_word};
  const auto frame =
      is_homemade(kind, verdict.per_thread_word) ? asking_frame(stack) : calling_frame(stack);
  if (kind == WaitKind::Sleep || kind == WaitKind::SleepLock) {
    identity.name = sleep_name(kind, stack);
  } else if (kind == WaitKind::Runtime) {
    identity.name = waits_in_jvm(stack) ? "the JVM's own waits" : "the Go runtime";
  } else if (waits_in_jvm(stack)) {
    identity.name = fmt::format("{} in {}", to_string(kind), java_wait_place(stack));
  } else if (const Frame* entry = libc_entry_point(stack)) {
    identity.name =
        is_in_malloc(stack, *entry) ? "malloc's arena lock" : "libc's lock in " + entry->function;
  } else if (frame != stack.end()) {
    identity.name = fmt::format("{} in {}", to_string(kind), frame->function);
    // Without a name for the memory, two locks of one function differ by their line or call.
    if (is_lock(kind))
      identity.group = fmt::format(":{}", frame->line > 0 ? frame->line : frame->offset);
  } else if (const Frame* named = nearest_named_frame(stack)) {
    identity.name = fmt::format("{} in {}", to_string(kind), named->function);
  } else {
    const std::string module = stack.empty() ? "unknown code" : stack[stack.size() / 2].module;
    identity.name = fmt::format("{} in {}", to_string(kind), module);
  }
  identity.group.insert(0, identity.name);
  return identity;
}

WaitIdentity WaitNamer::identity_of(const WordSamples& word, uint64_t address,
                                    const Verdict& verdict, StackId stack) const {
  const DataName& name = name_for(word, stack);
  const WaitKind kind = verdict.kind;
  // None of its six words is the lock's address.
  if (waits_for_gil(word.name, kind, stacks_[stack]))
    return {WaitKind::Lock, kGilName, kGilName, true};
  if (name.path.empty() || verdict.per_thread_word || libc_entry_point(stacks_[stack]) != nullptr) {
    return by_place(verdict, stack);
  }
  if (const Frame* named = nearest_named_frame(stacks_[stack]);
      named != nullptr && is_runtime_address(name, stacks_[stack])) {
    const std::string label = fmt::format("{} in {}", to_string(kind), named->function);
    return {kind, label + ':' + name.field, label};
  }
  if (&name != &word.name) return {kind, name.field, name.field, false, 0, name.place()};
  const uint64_t offset = address - name.field_address;
  return {kind, name.field, name.path, false, offset < name.field_size ? offset : 0, name.place()};
}

WordIdentities WaitNamer::identify(const WordSamples& word, const FutexWord& counts) const {
  const WordBehaviour behaviour(word, counts, every_call_);
  // A word is one lock wherever it is waited for, unless it belongs to a thread or its memory is
  // reused for something that is no lock. The heaviest stack speaks for each use.
  using Use = std::pair<bool, int64_t>;
  std::map<Use, size_t> uses;
  std::vector<std::map<std::pair<StackId, Verdict>, uint64_t>> weights;
  std::map<StackId, WaitKind> by_type;
  WordIdentities result;
  const bool has_lock_values = keeps_to_lock_values(word.waits);
  for (const WaitSample& wait : word.waits) {
    const FrameEvidence frames = evidence_for(word, counts, wait, has_lock_values);
    const auto [type, first] = by_type.try_emplace(wait.stack);
    if (first) type->second = kind_by_type(name_for(word, wait.stack).field_types);
    const WaitKind kind = wait_kind(frames, type->second, behaviour.kind_of(wait.call, frames));
    const Use use(is_lock(kind), frames.per_thread_word ? int64_t(wait.stack) : -1);
    const size_t index = uses.try_emplace(use, uses.size()).first->second;
    weights.resize(uses.size());
    weights[index][{wait.stack, {kind, frames.per_thread_word}}] += wait.weight_ns;
    result.of_wait.push_back(index);
  }
  for (const auto& use : weights) {
    const auto [stack, verdict] =
        std::ranges::max_element(use, {}, [](const auto& each) { return each.second; })->first;
    result.identities.push_back(identity_of(word, counts.first.address, verdict, stack));
  }
  return result;
}

}  // namespace contend::locks
