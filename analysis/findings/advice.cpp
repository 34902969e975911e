#include "analysis/findings/advice.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <span>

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

// Code without debug information gives no name to a field that other code names. Offsets tell that
// it is the same field only within one line.
bool same_field(const LineAccess& known, const LineAccess& access) {
  if (known.on_first_line != access.on_first_line) return false;
  if (!access.name.path.empty()) return known.name == access.name;
  return known.offset == access.offset && (known.on_first_line || known.name.path.empty());
}

std::span<const LineField> first_line_fields(const LineFinding& finding) {
  const auto on_first_line = [&](const LineField& field) {
    return finding.first_access(field).on_first_line;
  };
  return {finding.fields.begin(), std::ranges::partition_point(finding.fields, on_first_line)};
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
auto borders(std::span<const LineField> fields) {
  std::vector<std::pair<const LineField*, const LineField*>> found;
  for (size_t i = 1; i < fields.size(); ++i) {
    const LineField& left = fields[i - 1];
    const LineField& right = fields[i];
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

std::string advice_for_false_sharing(const LineFinding& finding) {
  const auto fields = first_line_fields(finding);
  auto between = borders(fields);
  // Threads that move from slot to slot have no border, yet the slots still need parting.
  if (between.empty() && fields.size() > 1) between.emplace_back(&fields[0], &fields[1]);
  if (between.empty()) return "Give each thread's data a line of its own.";
  const DataName& left = finding.first_access(*between[0].first).name;
  const DataName& right = finding.first_access(*between[0].second).name;
  if (left.path.empty() && right.path.empty()) {
    const Frame* frame = user_frame(finding.first_access(*between[0].first).stack);
    const bool without_dwarf = frame != nullptr && frame->file.empty() && frame->module != "[jit]";
    return fmt::format(
        "Put what lies at {} and at {} on separate {}-byte lines, with {} or padding.{}",
        between[0].first->label, between[0].second->label, finding.line_size,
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
  for (const auto& border : between) movers.push_back(border.second->label);
  return fmt::format("Separate these fields: start a new line at {}, with {}.", listed(movers),
                     alignment_syntax(finding));
}

std::string advice_for_true_sharing(const LineFinding& finding) {
  std::vector<std::string> names;
  size_t most_writers = 0;
  for (const LineField& field : first_line_fields(finding)) {
    if (!field.truly_shared) continue;
    names.push_back(field.label);
    most_writers = std::max(most_writers, field.writers.size());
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

std::string subject_of(const LineFinding& finding) {
  std::vector<std::string> objects;
  for (const LineField& field : first_line_fields(finding)) {
    const DataName& name = finding.first_access(field).name;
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

void group_fields(LineFinding& finding) {
  std::vector<LineField>& fields = finding.fields;
  for (size_t index = 0; index < finding.accesses.size(); ++index) {
    LineAccess& access = finding.accesses[index];
    auto field = std::ranges::find_if(fields, [&](const LineField& known) {
      return same_field(finding.first_access(known), access);
    });
    if (field == fields.end()) {
      const std::string& path = access.name.path;
      field = fields.insert(field, {path.empty() ? fmt::format("byte {}", access.offset) : path});
    }
    access.field = field - fields.begin();
    field->accesses.push_back(index);
    field->users.insert(access.tid);
    if (writes(access.kind)) field->writers.insert(access.tid);
    field->truly_shared |= access.truly_shared;
    field->loads += access.loads;
  }
}

void advise(LineFinding& finding) {
  finding.separate_objects =
      std::ranges::any_of(borders(first_line_fields(finding)), [&](const auto& border) {
        const LineAccess& left = finding.first_access(*border.first);
        const LineAccess& right = finding.first_access(*border.second);
        if (left.allocation.size != 0 && right.allocation.size != 0 &&
            left.allocation.address != right.allocation.address)
          return true;
        return are_separate_objects(left.name, right.name);
      });
  finding.subject = subject_of(finding);
  switch (finding.verdict) {
    case Sharing::False: finding.advice = advice_for_false_sharing(finding); break;
    case Sharing::True: finding.advice = advice_for_true_sharing(finding); break;
    case Sharing::Mixed:
      finding.advice = advice_for_false_sharing(finding) + " That cures only part of it. " +
                       advice_for_true_sharing(finding);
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
