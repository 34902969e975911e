#include "symbols/later/evidence_keeper.hpp"

#include <algorithm>
#include <utility>

#include "symbols/data/data_namer.hpp"
#include "symbols/later/leading_pointers.hpp"
#include "symbols/later/outline.hpp"

namespace contend::symbols {
namespace {

// About 3 MB of a recording. Functions that are far from an access give way first.
constexpr size_t kMostOutlineSteps = 60'000;

bool can_have_types(const MachineFrame& frame) {
  return frame.module && frame.module->name_source() != NameSource::Runtime;
}

// Without the frames that naming would not look at.
std::span<const MachineFrame> frames_searched(std::span<const MachineFrame> frames) {
  size_t count = 1;
  for (size_t i = 0, typed = 0; i < frames.size() && typed < kMostFramesSearched; ++i) {
    if (!can_have_types(frames[i])) continue;
    ++typed;
    count = i + 1;
  }
  return frames.first(count);
}

}  // namespace

KeptFileId EvidenceKeeper::id_of(Module& module) {
  const auto [entry, added] =
      file_ids_.try_emplace({module.path(), module.file().build_id()}, files_.next_id());
  if (added) files_.emplace_back();
  files_[entry->second].module = &module;
  return entry->second;
}

KeptImageId EvidenceKeeper::id_of(const Image& image) {
  const auto [entry, added] = image_ids_.try_emplace(image, images_.next_id());
  if (added) images_.emplace_back();
  return entry->second;
}

KeptFileId EvidenceKeeper::stripped_file(Module& module) {
  return module.name_source() < NameSource::Dwarf ? id_of(module) : KeptFileId::None;
}

bool EvidenceKeeper::is_stripped_data(const ProcessImage& image, uint64_t address) {
  const LoadedModule home = defining_module(modules_, image, address);
  return home && home->name_source() < NameSource::Dwarf;
}

void EvidenceKeeper::keep_mapping(const Image& image, const LoadedModule& module,
                                  AddressRange elf_range) {
  const KeptMapping mapping{elf_range.start + module.bias, elf_range.end + module.bias,
                            id_of(*module.module), elf_range.start};
  KeptImage& kept = images_[id_of(image)];
  if (std::ranges::count(kept, mapping) == 0) kept.push_back(mapping);
}

KeptImageId EvidenceKeeper::keep_address(const Image& image, uint64_t address) {
  if (const LoadedModule home = defining_module(modules_, *image, address)) {
    const uint64_t elf_address = address - home.bias;
    const bool is_copy = home.module != modules_.data_at(*image, address).module;
    const Symbol* copied = is_copy ? home->symbols().object_at(elf_address) : nullptr;
    const auto range = copied != nullptr ? copied->range : home->file().segment_at(elf_address);
    if (range) keep_mapping(image, home, *range);
  }
  return id_of(image);
}

void EvidenceKeeper::want_function(const Image& image, Module& module, uint64_t elf_address,
                                   size_t depth) {
  const auto range = module.function_at(elf_address);
  if (!range) return;
  WantedFunction& wanted =
      functions_.try_emplace({id_of(module), range->start}, WantedFunction{depth, 0, image})
          .first->second;
  wanted.depth = std::min(wanted.depth, depth);
  ++wanted.uses;
}

void EvidenceKeeper::keep_route(const Image& image, const MachineFrame& caller,
                                const MachineFrame& callee, size_t depth) {
  const auto function = callee.module->function_at(callee.elf_address());
  if (!caller.module || !caller.in_call || !function) return;
  const uint64_t return_address = caller.elf_address() + 1;
  const CallRoute& route =
      routes_.find(*image, caller.module, return_address, callee.module, callee.elf_address());
  if (!route.complete) return;
  KeptRoute kept{return_address, id_of(*callee.module.module), function->start};
  for (uint32_t frame = 0; frame < route.removed.size(); ++frame) {
    const TailFrame& removed = route.removed[frame];
    for (const uint64_t jump : removed.jumps) {
      kept.jumps.push_back({frame, id_of(*removed.module), jump});
      want_function(image, *removed.module, jump, depth);
    }
  }
  const KeptFileId file = id_of(*caller.module.module);
  const auto key = std::tuple(return_address, kept.callee_file, kept.callee);
  files_[file].routes[key] = std::move(kept);
}

KeptPointers EvidenceKeeper::keep_state(const Image& image, const ThreadState& state,
                                        uint64_t address, uint64_t access_ip) {
  keep_address(image, address);
  const std::vector<MachineFrame> all = unwind_frames(modules_, *image, state);
  const std::span<const MachineFrame> frames = frames_searched(all);
  for (size_t i = 0, depth = 0; i < frames.size(); depth += can_have_types(frames[i++]) ? 1 : 0) {
    const MachineFrame& frame = frames[i];
    if (!frame.module) continue;
    if (const auto segment = frame.module->file().segment_at(frame.elf_address()))
      keep_mapping(image, frame.module, *segment);
    want_function(image, *frame.module.module, frame.elf_address(), depth);
    if (i + 1 < frames.size()) keep_route(image, frames[i + 1], frame, depth);
  }
  // The trace finds no types yet, but it goes the way that it will go when there are some.
  PointerTrace trace(facts_, routes_, *image, state, all, address);
  trace.from_access(access_ip);
  return leading_pointers(frames, state, address, trace.consulted());
}

FunctionOutline EvidenceKeeper::outline_of(const ProcessImage& image, Module& module,
                                           AddressRange range) {
  const Listing code = function_code(module, range.start);
  FunctionOutline outline{range.start, range.end};
  for (const Instruction& instruction : code.instructions()) {
    OutlineStep& step = outline.steps.emplace_back();
    step.instruction = outlined(module, instruction);
    if (!instruction.calls_function()) continue;
    const auto [effect, added] = effects_.try_emplace({&module, instruction.target});
    if (added || instruction.target == 0)
      effect->second = effect_of(module, instruction, code.convention());
    step.call_writes = effect->second.written;
    step.returns_first_argument = effect->second.returns_first_argument;
    // Only for the type that it returns.
    const CallRoutes::Place callee = routes_.target_of(image, module, instruction);
    if (callee.module == nullptr || callee.module->name_source() == NameSource::Runtime) continue;
    step.callee_file = id_of(*callee.module);
    step.callee = callee.address;
  }
  return outline;
}

KeptCode EvidenceKeeper::take() {
  std::vector<std::pair<std::pair<KeptFileId, uint64_t>, WantedFunction>> wanted(functions_.begin(),
                                                                                 functions_.end());
  std::ranges::stable_sort(
      wanted, {}, [](const auto& each) { return std::pair(each.second.depth, ~each.second.uses); });
  std::map<std::pair<KeptFileId, uint64_t>, FunctionOutline> outlines;
  size_t steps = 0;
  for (const auto& [place, function] : wanted) {
    Module& module = *files_[place.first].module;
    const auto range = module.function_at(place.second);
    if (!range || steps >= kMostOutlineSteps) continue;
    steps += (outlines[place] = outline_of(*function.image, module, *range)).steps.size();
  }

  KeptCode code{.images = std::exchange(images_, {})};
  code.files.resize(files_.size());
  for (auto& [place, outline] : outlines)
    code.files[place.first].functions.push_back(std::move(outline));
  for (size_t id = 0; id < files_.size(); ++id) {
    File file = std::exchange(files_[KeptFileId(id)], {});
    if (file.module == nullptr) continue;
    KeptFile& kept = code.files[KeptFileId(id)];
    kept.path = file.module->path();
    kept.build_id = file.module->file().build_id();
    kept.names = file.module->name_source();
    if (kept.names < NameSource::Dwarf) kept.warning = file.module->warning();
    for (auto& [key, route] : file.routes) kept.routes.push_back(std::move(route));
  }
  image_ids_.clear();
  functions_.clear();
  effects_.clear();
  return code;
}

}  // namespace contend::symbols
