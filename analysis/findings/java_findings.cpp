#include "analysis/findings/java_findings.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/advice/java_advice.hpp"
#include "analysis/advice/wording.hpp"

namespace contend {
namespace {

const ClassLayout* class_of(const DataName& name, const Recording& recording) {
  if (name.java_part == JavaPart::None || name.java_part > JavaPart::Header) return nullptr;
  const auto found = std::ranges::find(recording.classes, name.type, &ClassLayout::name);
  return found == recording.classes.end() ? nullptr : &*found;
}

std::string subject_for(const DataName& name) {
  if (name.java_part > JavaPart::Header) return name.path;
  if (name.java_part == JavaPart::StaticField)
    return "the static fields of " + name.field.substr(0, name.field.rfind('.'));
  return name.object_size == 0 ? name.type
                               : fmt::format("{} (heap, {} bytes)", name.type, name.object_size);
}

}  // namespace

void describe_java_objects(LineFinding& finding, const Recording& recording) {
  std::vector<std::string> subjects;
  std::vector<std::string> used_types;
  const LineAccess* busiest_use = nullptr;
  bool writes_used = false;
  for (const LineAccess& access : finding.accesses) {
    const DataName& name = access.name;
    if (!access.on_first_line || name.java_part == JavaPart::None) continue;
    const Frame* user = user_frame(access.stack);
    if (is_named_by_its_use(name) && name.java_part != JavaPart::Monitor && user != nullptr &&
        !user->library) {
      used_types.push_back(name.type.substr(name.type.rfind('.') + 1));
      writes_used |= writes(access.kind);
      if (busiest_use == nullptr || access.samples > busiest_use->samples) busiest_use = &access;
    } else if (name.java_part != JavaPart::ClassData || writes(access.kind)) {
      subjects.push_back(subject_for(name));
    }
    const ClassLayout* layout = class_of(name, recording);
    if (layout != nullptr && std::ranges::count(finding.classes, *layout) == 0)
      finding.classes.push_back(*layout);
  }
  if (busiest_use != nullptr) {
    // What is only read is a bystander.
    subjects.insert(
        writes_used ? subjects.begin() : subjects.end(),
        fmt::format("{}, on its {}", advice::with_place(*user_frame(busiest_use->stack)),
                    advice::first_few_listed(used_types)));
  }
  if (!subjects.empty()) finding.subject = advice::first_few_listed(subjects);
}

// It ends by itself once the code is compiled. Only code that stays half compiled costs this much.
bool is_jit_warm_up(const LineFinding& finding) {
  constexpr double kLastingShare = 0.1;
  return finding.share < kLastingShare &&
         std::ranges::any_of(finding.accesses, advice::is_jit_counter);
}

std::string java_operation(const FenceEvidence& fence, const Recording& recording) {
  const DataName& name = recording.names[fence.name];
  if (name.java_part == JavaPart::MarkWord || name.java_part == JavaPart::Monitor)
    return "synchronized on " + name.type;
  if (name.java_part == JavaPart::None || name.java_part > JavaPart::Element) return "";
  const std::string data =
      name.java_part == JavaPart::Element ? "an element of " + name.type : name.field;
  if (!fence.standalone) return "atomic update of " + data;
  // G1 also fences after a plain write of a reference.
  const ClassLayout* layout = class_of(name, recording);
  const bool is_volatile =
      layout != nullptr && std::ranges::any_of(layout->fields, [&](const ClassField& field) {
        return field.is_volatile && field.offset == name.field_address - name.object_address;
      });
  const Stack& stack = recording.stacks[fence.stack];
  const bool asked =
      !stack.empty() && (stack.front().function.find("Volatile") != std::string::npos ||
                         stack.front().function.starts_with("java.util.concurrent.atomic."));
  return is_volatile || asked ? "volatile write of " + data : "";
}

void note_virtual_threads(LockFindings& locks, const Recording& recording) {
  if (!recording.virtual_threads || !locks.observed) return;
  advice::add_sentence(
      locks.unseen,
      "This JVM ran virtual threads. One that blocks leaves its carrier thread and "
      "makes no system call, so its waits for locks are unseen. To see them, run "
      "the same tasks on platform threads.");
}

}  // namespace contend
