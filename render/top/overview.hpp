// An interval with one row to each line and lock, and the details behind a row.
#pragma once

#include <span>

#include "render/json.hpp"
#include "render/terminal.hpp"
#include "render/top/interval.hpp"

namespace contend {

// The lines, or the locks. All the text is printable.
struct OverviewSection {
  std::string verdict;  // one unbroken line, when the rows are not the whole truth; or empty
  std::string heading;
  std::vector<std::string> rows;
};

std::string interval_title(const TopInterval& interval, size_t columns);
OverviewSection lines_section(const Report& report, const Palette& palette, size_t columns);
OverviewSection locks_section(const Report& report, const Palette& palette, size_t columns);

// A name for each row of the two sections, by which it can be found again in another interval.
std::vector<std::string> finding_names(const Report& report);
// What the text report says about the finding with that place among them.
std::string finding_details(const Report& report, size_t index, const Palette& palette);

// For a stream, in place of a screen.
std::string render_interval(const TopInterval& interval, const Palette& palette);
Json interval_json(const TopInterval& interval);

}  // namespace contend
