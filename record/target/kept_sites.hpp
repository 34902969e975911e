// The sites whose data may get better names from a debug file: keeps them, and brings them back.
#pragma once

#include <unordered_map>

#include "model/names.hpp"
#include "record/target/site_table.hpp"
#include "symbols/kept_evidence.hpp"
#include "symbols/symbolizer.hpp"

namespace contend {

struct KeptExample {
  uint64_t address = 0;
  KeptPointers pointers;
};

struct KeptSite {
  KeptImageId image{};
  uint64_t ip = 0;
  std::vector<KeptExample> examples;  // without any, only a global can be named
};

// Starts with KeptSiteId::None.
using KeptSites = Table<KeptSiteId, KeptSite>;
using ProcessImages = Table<KeptImageId, std::shared_ptr<const ProcessImage>>;

bool has_stripped_frame(const Stack& stack);

class SiteKeeper {
 public:
  SiteKeeper(const SiteTable& sites, Symbolizer& symbolizer)
      : sites_(sites), symbolizer_(symbolizer) {}

  // For an access of a site that has this stack. None if no debug file would add anything.
  KeptSiteId keep(SiteId site, uint64_t address, const Stack& stack);
  KeptSites finish();

 private:
  const SiteTable& sites_;
  Symbolizer& symbolizer_;
  std::unordered_map<SiteId, KeptSiteId> ids_;
  KeptSites kept_{KeptSite{}};
};

// Each site has the number of its KeptSiteId, and points into `kept`.
SiteTable sites_of(const KeptSites& kept, const ProcessImages& images);

}  // namespace contend
