// Gives sites their stacks and addresses their names, once sampling is over.
#pragma once

#include <map>
#include <tuple>
#include <unordered_map>

#include "model/recording.hpp"
#include "record/target/site_table.hpp"
#include "record/target/stack_tops.hpp"
#include "symbols/symbolizer.hpp"

namespace contend {

// Appends to the recording's tables of stacks and names, each distinct one once.
class SiteNamer {
 public:
  // `stack_tops` are the ends of the main threads' stacks.
  SiteNamer(const SiteTable& sites, const StackTops& stack_tops, Symbolizer& symbolizer,
            Recording& recording)
      : sites_(sites), stack_tops_(stack_tops), symbolizer_(symbolizer), recording_(recording) {}

  StackId stack_of(SiteId site);
  NameId name_of(SiteId site, uint64_t address);

 private:
  DataName find_name(SiteId site, uint64_t address);
  const std::vector<DataName>& names_of_examples(SiteId site);

  const SiteTable& sites_;
  const StackTops& stack_tops_;
  Symbolizer& symbolizer_;
  Recording& recording_;
  std::unordered_map<SiteId, StackId> stack_of_site_;
  std::map<Stack, StackId> stack_ids_;
  std::unordered_map<SiteId, std::vector<DataName>> example_names_;
  std::map<std::pair<SiteId, uint64_t>, NameId> name_of_address_;
  std::map<std::tuple<uint64_t, uint64_t, std::string>, NameId> name_ids_;
};

// A library's view of an object, or none, gives way to a fuller name that another access gave the
// same bytes.
void share_names_within(LineEvidence& line, const NameTable& names);

}  // namespace contend
