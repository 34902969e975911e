#include "analysis/detect/advice.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

namespace contend {
namespace {

enum class Language { Cpp, C, Rust, Java };

Language language_of(const LineFinding& finding) {
  for (const LineAccess& access : finding.accesses) {
    const Frame* frame = user_frame(access.stack);
    if (frame == nullptr) continue;
    if (frame->file.ends_with(".rs")) return Language::Rust;
    if (frame->file.ends_with(".c")) return Language::C;
    const auto in_jvm = [](const Frame& caller) { return caller.module == "libjvm.so"; };
    if (frame->module == "[jit]" && std::ranges::any_of(access.stack, in_jvm))
      return Language::Java;
  }
  return Language::Cpp;
}

std::string alignment_syntax(const LineFinding& finding) {
  switch (language_of(finding)) {
    case Language::C: return fmt::format("_Alignas({})", finding.line_size);
    case Language::Rust: return fmt::format("a #[repr(align({}))] wrapper", finding.line_size);
    case Language::Java: return "@Contended (and -XX:-RestrictContended)";
    case Language::Cpp: break;
  }
  return fmt::format("alignas({})", finding.line_size);
}

// One field of the first line, with the threads that use it.
struct Occupant {
  const LineAccess* access;
  std::set<int> users;
  std::set<int> writers;
  bool truly_shared = false;

  std::string label() const {
    return access->name.path.empty() ? fmt::format("byte {}", access->offset) : access->name.path;
  }
};

std::vector<Occupant> occupants_of(const LineFinding& finding) {
  std::vector<Occupant> occupants;
  for (const LineAccess& access : finding.accesses) {
    if (!access.on_first_line) continue;
    auto same = std::ranges::find_if(occupants, [&](const Occupant& known) {
      return access.name.path.empty() ? known.access->offset == access.offset
                                      : known.access->name == access.name;
    });
    if (same == occupants.end()) same = occupants.insert(same, {&access});
    same->users.insert(access.tid);
    if (writes(access.kind)) same->writers.insert(access.tid);
    same->truly_shared |= access.truly_shared;
  }
  return occupants;
}

// "a", "a and b", "a, b, c and 2 more".
std::string listed(const std::vector<std::string>& all) {
  constexpr size_t kMost = 3;
  std::vector<std::string> items;
  for (const std::string& item : all) {
    if (std::ranges::find(items, item) == items.end()) items.push_back(item);
  }
  if (items.size() > kMost + 1) {
    const size_t more = items.size() - kMost;
    items.resize(kMost);
    items.push_back(fmt::format("{} more", more));
  }
  if (items.size() < 2) return items.empty() ? "these bytes" : items[0];
  return fmt::format("{} and {}", fmt::join(items.begin(), items.end() - 1, ", "), items.back());
}

// The neighbours between which a line boundary belongs.
std::vector<std::pair<const Occupant*, const Occupant*>> borders(
    const std::vector<Occupant>& occupants) {
  std::vector<std::pair<const Occupant*, const Occupant*>> found;
  for (size_t i = 1; i < occupants.size(); ++i) {
    const Occupant& left = occupants[i - 1];
    const Occupant& right = occupants[i];
    if (left.truly_shared && right.truly_shared) continue;
    const bool one_owner = left.users == right.users && left.users.size() == 1;
    const bool both_read_only = left.writers.empty() && right.writers.empty();
    if (!one_owner && !both_read_only) found.emplace_back(&left, &right);
  }
  return found;
}

// Code that is handed one element sees only an object. malloc would have left a gap between two.
bool lie_end_to_end(const DataName& left, const DataName& right) {
  return left.storage != Storage::Global && left.type == right.type && left.object_size != 0 &&
         right.object_address - left.object_address == left.object_size;
}

DataName as_element(DataName name) {
  name.element_address = name.object_address;
  name.element_size = name.object_size;
  name.element_type = name.type;
  return name;
}

bool are_separate_objects(const DataName& left, const DataName& right) {
  return !left.path.empty() && !right.path.empty() && left.object_address != right.object_address &&
         !lie_end_to_end(left, right);
}

std::string advice_for_elements(const LineFinding& finding, const DataName& name) {
  const uint64_t skew = name.element_address % finding.line_size;
  if (name.element_size % finding.line_size == 0) {
    return fmt::format(
        "The elements are {} bytes already, but they start {} bytes into a line, so each straddles "
        "two. Align the array's base: {} on {}, and an aligned allocation if it is on the heap.",
        name.element_size, skew, alignment_syntax(finding), name.element_type);
  }
  return fmt::format(
      "Neighbouring {}-byte elements belong to different threads. Give each its own line with {} "
      "on {} ({}), and align the array's base too: padding alone leaves them straddling.",
      name.element_size, alignment_syntax(finding),
      // A number or a library's type cannot be given an alignment of its own.
      name.field.ends_with("[]") ? "a struct around the element" : "the element type",
      name.element_type);
}

std::string advice_for_objects(const LineFinding& finding, const DataName& left,
                               const DataName& right) {
  if (left.storage == Storage::Global && right.storage == Storage::Global) {
    return fmt::format(
        "{} and {} are separate variables that the linker put side by side. Put {} on each.",
        left.path, right.path, alignment_syntax(finding));
  }
  return fmt::format(
      "These are separate objects that happen to be neighbours, so moving fields will not help. "
      "Put {} on {}{}, or let each thread allocate its own.",
      alignment_syntax(finding), listed({left.type, right.type}),
      language_of(finding) == Language::C ? " and allocate with aligned_alloc" : "");
}

std::string advice_for_false_sharing(const LineFinding& finding,
                                     const std::vector<Occupant>& occupants) {
  auto between = borders(occupants);
  // Threads that move from slot to slot have no border, yet the slots still need parting.
  if (between.empty() && occupants.size() > 1) between.emplace_back(&occupants[0], &occupants[1]);
  if (between.empty()) return "Give each thread's data a line of its own.";
  const DataName& left = between[0].first->access->name;
  const DataName& right = between[0].second->access->name;
  if (left.path.empty() && right.path.empty()) {
    const Frame* frame = user_frame(between[0].first->access->stack);
    const bool without_dwarf = frame != nullptr && frame->file.empty() && frame->module != "[jit]";
    return fmt::format(
        "Put what lies at {} and at {} on separate {}-byte lines, with {} or padding.{}",
        between[0].first->label(), between[0].second->label(), finding.line_size,
        alignment_syntax(finding), without_dwarf ? " Debug information (-g) would name them." : "");
  }
  if (left.element_size != 0 && left.element_size == right.element_size &&
      left.element_address != right.element_address) {
    return advice_for_elements(finding, right);
  }
  if (lie_end_to_end(left, right)) return advice_for_elements(finding, as_element(right));
  if (are_separate_objects(left, right)) return advice_for_objects(finding, left, right);

  std::vector<std::string> movers;
  movers.reserve(between.size());
  for (const auto& border : between) movers.push_back(border.second->label());
  return fmt::format("Separate these fields: start a new line at {}, with {}.", listed(movers),
                     alignment_syntax(finding));
}

std::string advice_for_true_sharing(const LineFinding& finding,
                                    const std::vector<Occupant>& occupants) {
  std::vector<std::string> names;
  size_t most_writers = 0;
  for (const Occupant& occupant : occupants) {
    if (!occupant.truly_shared) continue;
    names.push_back(occupant.label());
    most_writers = std::max(most_writers, occupant.writers.size());
  }
  if (finding.guarded) {
    return fmt::format(
        "Padding will not help: the threads take one lock and use what it guards ({}). "
        "Shard it, or take the lock less often.",
        listed(names));
  }
  if (most_writers == 1) {
    return fmt::format(
        "Padding will not help: one thread writes {} and others read those very bytes. "
        "Publish less often, or let the readers keep a copy.",
        listed(names));
  }
  return fmt::format(
      "Padding will not help: the threads update the same bytes ({}). Shard it, one to a "
      "thread on lines of their own, or batch the updates.",
      listed(names));
}

std::string subject_of(const LineFinding& finding, const std::vector<Occupant>& occupants) {
  std::vector<std::string> objects;
  for (const Occupant& occupant : occupants) {
    const DataName& name = occupant.access->name;
    if (name.path.empty()) continue;
    if (name.storage == Storage::Global) {
      objects.push_back(name.type.empty() ? name.path
                                          : name.path.substr(0, name.path.find_first_of(".[")));
      continue;
    }
    const char* place = finding.shared_mapping                 ? "shared memory"
                        : name.storage == Storage::ThreadStack ? "stack"
                                                               : "heap";
    objects.push_back(fmt::format("{} ({}, {} bytes)", name.type, place, name.object_size));
  }
  if (!objects.empty()) return listed(objects);
  return fmt::format("{} at {:#x}", finding.shared_mapping ? "shared memory" : "unnamed memory",
                     finding.address);
}

}  // namespace

void advise(LineFinding& finding) {
  const std::vector<Occupant> occupants = occupants_of(finding);
  finding.separate_objects = std::ranges::any_of(borders(occupants), [](const auto& border) {
    const LineAccess& left = *border.first->access;
    const LineAccess& right = *border.second->access;
    if (left.allocation.size != 0 && right.allocation.size != 0 &&
        left.allocation.address != right.allocation.address)
      return true;
    return are_separate_objects(left.name, right.name);
  });
  finding.subject = subject_of(finding, occupants);
  switch (finding.verdict) {
    case Sharing::False: finding.advice = advice_for_false_sharing(finding, occupants); break;
    case Sharing::True: finding.advice = advice_for_true_sharing(finding, occupants); break;
    case Sharing::Mixed:
      finding.advice = advice_for_false_sharing(finding, occupants) +
                       " That cures only part of it. " +
                       advice_for_true_sharing(finding, occupants);
  }
}

std::string advice_for(const FenceFinding& fence) {
  if (fence.contended)
    return "It waits for a line that another thread is using. Fix the sharing first.";
  const std::string cause =
      "No other thread was seen on its line, so the cost is the instruction's own. ";
  if (fence.instruction == "xchg") {
    return cause + "If it is a sequentially consistent store, a release store may do.";
  }
  if (fence.standalone) return cause + "Acquire and release ordering need no fence on x86.";
  return cause + "Run it less often, or use a plain variable where only one thread writes.";
}

}  // namespace contend
