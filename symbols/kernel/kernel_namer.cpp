#include "symbols/kernel/kernel_namer.hpp"

#include "base/function_names.hpp"

namespace contend::symbols {
namespace {

// Without the suffix of a specialised copy, which differs between builds.
std::string_view plain_name(const KernelSymbol* function) {
  return function != nullptr ? function->name.substr(0, function->name.find('.')) : "the kernel";
}

}  // namespace

KernelName KernelNamer::name_of(const KernelPointer& pointer, std::string_view what) const {
  const std::string place = " in " + std::string(plain_name(pointer.function));
  const auto field = pointer.object.field_at(pointer.offset);
  if (!pointer.object.is_record() && !pointer.field.empty())
    return {'*' + pointer.field, KernelName::Detail::Part};
  if (!field || !pointer.object.is_record())
    return or_variable({std::string(what) + place}, pointer.variable);
  KernelName name{.path = std::string(pointer.object.name()),
                  .detail = KernelName::Detail::Whole,
                  .type = std::string(pointer.object.name()),
                  .object_size = pointer.object.size(),
                  .field_size = field->type.size(),
                  .field_offset = field->offset,
                  .offset_in_field = pointer.offset - field->offset,
                  .kind = field->type.lock_kind().value_or(WaitKind::Lock)};
  if (field->path.empty()) {
    name.path = (field->type.lock_kind() ? to_string(name.kind) : name.type) + place;
    name.detail = KernelName::Detail::Function;
  } else {
    name.path += "::" + field->path.substr(1);
    if (name.object_size < kSmallestKernelObject) name.detail = KernelName::Detail::Part;
  }
  // A page table's lock is in the description of its page, which is found by arithmetic.
  if (name.detail == KernelName::Detail::Function && name.kind == WaitKind::SpinLock &&
      has_any(place, {"pte_offset_map_lock", "pmd_lock", "pmd_trans_huge_lock"})) {
    name.type = image_.types().structure("ptdesc") ? "ptdesc" : "page";
    name.path = name.type + "::ptl";
    name.detail = KernelName::Detail::Whole;
  }
  return or_variable(std::move(name), pointer.variable);
}

KernelName KernelNamer::or_variable(KernelName name, uint64_t address) const {
  const KernelSymbol* variable = image_.symbols().variable_at(address);
  if (variable == nullptr || name.detail == KernelName::Detail::Whole) return name;
  name.path = plain_name(variable);
  name.detail = KernelName::Detail::Whole;
  return name;
}

KernelName KernelNamer::name_access(std::span<const uint64_t> calls, uint64_t address) {
  const auto [known, added] = accesses_.try_emplace({calls.begin(), calls.end()});
  if (added) {
    const std::vector<KernelFrame> frames = pointers_.frames_of(calls);
    KernelPointer pointer{.function = image_.function_of(calls, 0)};
    if (!frames.empty() && frames.front().function == pointer.function) {
      const KernelFrame& frame = frames.front();
      pointer = pointers_.follow(
          frames, frame.flow->address_of(frame.position, frame.flow->before(frame.position)));
    }
    known->second = name_of(pointer, "memory");
  }
  return or_variable(known->second, address);
}

KernelName KernelNamer::name_lock(std::span<const uint64_t> calls, uint64_t address) {
  const auto [known, added] = locks_.try_emplace({calls.begin(), calls.end()});
  if (added) known->second = find_lock(calls);
  return or_variable(known->second, address);
}

// Where the trail is lost inside a lock's own functions, an outer one of them takes it up.
KernelName KernelNamer::find_lock(std::span<const uint64_t> calls) {
  const std::vector<KernelFrame> frames = pointers_.frames_of(calls);
  std::optional<WaitKind> kind;
  KernelName name = name_of({.function = image_.function_of(calls, 0)}, "lock");
  for (size_t index = 0; index < frames.size(); ++index) {
    const auto& parameters = image_.types().prototype_of(*frames[index].function).parameters;
    const auto taken = parameters.empty() ? std::nullopt : parameters[0].pointee().lock_kind();
    if (kind && taken != kind) break;
    if (!taken) continue;
    kind = taken;
    KernelPointer pointer = pointers_.follow(std::span(frames).subspan(index),
                                             ValueFlow::on_entry(isa::kCArguments[0]));
    if (pointer.function == frames[index].function && index + 1 < frames.size())
      pointer.function = frames[index + 1].function;
    name = name_of(pointer, to_string(*kind));
    if (name.kind == WaitKind::Lock) name.kind = *kind;
    if (name.detail != KernelName::Detail::Function) break;
  }
  return name;
}

}  // namespace contend::symbols
