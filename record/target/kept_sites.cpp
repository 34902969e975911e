#include "record/target/kept_sites.hpp"

#include <algorithm>

#include "symbols/later/evidence_keeper.hpp"

namespace contend {

bool has_stripped_frame(const Stack& stack) {
  return std::ranges::any_of(
      stack, [](const Frame& frame) { return frame.stripped_file != KeptFileId::None; });
}

KeptSiteId SiteKeeper::keep(SiteId site, uint64_t address, const Stack& stack) {
  const auto& image = sites_[site].image;
  symbols::EvidenceKeeper& keeper = symbolizer_.keeper();
  if (!has_stripped_frame(stack) && !keeper.is_stripped_data(*image, address))
    return KeptSiteId::None;
  const KeptImageId image_id = keeper.keep_address(image, address);
  const auto [entry, added] = ids_.try_emplace(site, kept_.next_id());
  if (added) kept_.push_back({image_id, sites_[site].calls.front()});
  return entry->second;
}

KeptSites SiteKeeper::finish() {
  constexpr size_t kMostExamples = 2000;  // each takes about 1 KB of the recording
  std::vector<std::pair<SiteId, KeptSiteId>> hottest_first(ids_.begin(), ids_.end());
  std::ranges::sort(hottest_first, {}, [&](const auto& each) {
    return std::pair(~sites_[each.first].samples, each.second);
  });
  size_t examples = 0;
  for (const auto& [id, kept_id] : hottest_first) {
    const Site& site = sites_[id];
    examples += site.examples.size();
    if (examples > kMostExamples) break;
    for (const Site::Example& example : site.examples) {
      ThreadState state = example.state->view();
      if (example.pointed_words) state.other_words = &*example.pointed_words;
      kept_[kept_id].examples.push_back(
          {example.address, symbolizer_.keeper().keep_state(site.image, state, example.address,
                                                            site.calls.front())});
    }
  }
  return std::move(kept_);
}

SiteTable sites_of(const KeptSites& kept, const ProcessImages& images) {
  SiteTable sites;
  for (const KeptSite& each : kept) {
    Site site{images.has(each.image) ? images[each.image] : std::make_shared<ProcessImage>(),
              {each.ip}};
    for (const auto& [address, pointers] : each.examples) {
      const SavedState state{.registers = pointers.view().registers, .kept = &pointers};
      site.examples.push_back({address, true, std::make_shared<SavedState>(state)});
      if (pointers.in_objects.empty()) continue;
      auto& words = site.examples.back().pointed_words.emplace();
      for (const KeptWord& word : pointers.in_objects) words[word.place] = word.value;
    }
    sites.add(std::move(site));
  }
  return sites;
}

}  // namespace contend
