#include "record/symbolize/symbolize.hpp"

#include <algorithm>

#include "record/symbolize/naming_evidence.hpp"
#include "record/target/site_namer.hpp"
#include "symbols/module_cache.hpp"

namespace contend {
namespace {

using symbols::Module;

// The module has a debug file only if that says at least as much as the recording knows already.
std::unique_ptr<Module> find_module(const KeptFile& file, symbols::DebugSearch& search,
                                    StrippedFile& outcome) {
  if (file.names != NameSource::Runtime && !file.build_id.empty()) {
    symbols::FoundFile found = search.find(file.path, file.build_id);
    outcome.notes = std::move(found.notes);
    auto module = std::make_unique<Module>(file, std::move(found.file));
    const NameSource names = module->name_source();
    if (names == NameSource::Dwarf && module->debug_info().empty()) {
      outcome.notes.push_back(found.path +
                              " is refused: its DWARF is damaged, or compressed in a "
                              "way that this libdw cannot read.");
    } else if (names >= file.names && names != NameSource::Runtime) {
      if (names > file.names) outcome.debug_file = found.path;
      return module;
    }
  }
  return std::make_unique<Module>(file, nullptr);
}

void name_accesses_again(Recording& recording, const ProcessImages& images,
                         Symbolizer& symbolizer) {
  const NamingEvidence& evidence = *recording.naming;
  const SiteTable sites = sites_of(evidence.sites, images);
  StackTops stack_tops;
  for (const uint64_t top : evidence.stack_tops) stack_tops.add(top);
  SiteNamer namer(sites, stack_tops, symbolizer, recording);
  const auto rename = [&](auto& access, uint64_t address) {
    if (access.kept_site == KeptSiteId::None || !evidence.sites.has(access.kept_site) ||
        !recording.names.has(access.name))
      return false;
    const NameId name = namer.name_of(SiteId(access.kept_site), address);
    const bool better = improves_on(recording.names[name], recording.names[access.name]);
    if (better) access.name = name;
    return better;
  };
  std::vector<LineEvidence*> renamed;
  for (LineEvidence& line : recording.lines) {
    bool any = false;
    for (Touch& touch : line.touches) any |= rename(touch, touch.address);
    for (Touch& touch : line.lone_touches) rename(touch, touch.address);
    if (any) renamed.push_back(&line);
  }
  for (LineEvidence* line : renamed) namer.complete_names(*line);
  for (HardwareLine& line : recording.hardware.lines) rename(line, line.load_address);
}

void name_again(Recording& recording, Symbolizer& symbolizer) {
  for (StackTable* stacks :
       {&recording.stacks, &recording.locks.stacks, &recording.kernel.stacks}) {
    for (Stack& stack : *stacks) {
      if (has_stripped_frame(stack)) stack = symbolizer.describe_again(stack);
    }
  }
  ProcessImages images;
  for (const KeptImage& image : recording.naming->code.images)
    images.push_back(std::make_shared<ProcessImage>(symbols::image_of(image)));
  name_accesses_again(recording, images, symbolizer);
  locks::group_again(recording.naming->waits, images, symbolizer, recording.locks);
}

// After the module was used, since only then is it known whether a .dwo file is missing.
void note_names(Module& module, KeptFile& file, StrippedFile& outcome, Recording& recording) {
  outcome.complete =
      module.name_source() == NameSource::Dwarf && module.debug_info().missing_split_file().empty();
  file.names = outcome.complete ? NameSource::Dwarf : NameSource::Symbols;
  std::erase(recording.warnings, file.warning);
  file.warning = module.warning();
  if (file.warning.empty()) return;
  recording.warnings.push_back(file.warning);
  outcome.notes.push_back(file.warning);
}

}  // namespace

std::vector<StrippedFile> symbolize(Recording& recording, symbols::DebugSearch& search) {
  if (!recording.naming) return {};
  std::vector<KeptFile>& files = recording.naming->code.files;
  std::vector<std::unique_ptr<Module>> modules(files.size());
  std::vector<StrippedFile> outcomes;
  std::vector<std::pair<Module*, KeptFile*>> stripped;
  for (size_t id = 0; id < files.size(); ++id) {
    if (files[id].names >= NameSource::Dwarf) continue;
    outcomes.push_back({files[id].path, files[id].build_id});
    modules[id] = find_module(files[id], search, outcomes.back());
    stripped.emplace_back(modules[id].get(), &files[id]);
  }
  if (std::ranges::all_of(outcomes, [](const auto& each) { return each.debug_file.empty(); }))
    return outcomes;

  // A pointer into a stripped file may have its type in one that is named already.
  for (size_t id = 0; id < files.size(); ++id) {
    StrippedFile ignored;
    if (!modules[id]) modules[id] = find_module(files[id], search, ignored);
  }
  Symbolizer symbolizer;
  symbolizer.adopt(std::move(modules));
  name_again(recording, symbolizer);
  for (size_t i = 0; i < outcomes.size(); ++i) {
    if (!outcomes[i].debug_file.empty())
      note_names(*stripped[i].first, *stripped[i].second, outcomes[i], recording);
  }
  return outcomes;
}

}  // namespace contend
