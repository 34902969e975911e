#include "render/top/top_view.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "render/numbers.hpp"
#include "render/report_text.hpp"
#include "render/report_words.hpp"
#include "render/time_report.hpp"
#include "render/top/overview.hpp"

namespace contend {
namespace {

using Rows = std::vector<std::string>;

// With less, one verdict could be shown without the other, and pass for the whole truth.
constexpr ScreenSize kSmallestScreen{.rows = 10, .columns = 40};
constexpr size_t kHeaderRows = 2;

// How many bytes fit, without parting a character or a colour code.
size_t bytes_within(std::string_view text, size_t columns) {
  size_t end = 0;
  for (size_t used = 0; end < text.size();) {
    size_t next = text[end] == '\x1b' ? text.find('m', end) + 1 : end + 1;
    while (next < text.size() && (uint8_t(text[next]) & 0xC0) == 0x80) ++next;
    used += display_width(text.substr(end, next - end));
    if (used > columns) break;
    end = next;
  }
  return end;
}

// Breaks the lines that are too wide, at a space if one is near.
Rows fold(std::string_view text, size_t columns) {
  Rows rows;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    size_t end = bytes_within(line, columns);
    const size_t space = line.rfind(' ', end);
    if (end < line.size() && space != std::string_view::npos && space > end / 2) end = space;
    rows.emplace_back(line.substr(0, end));
    text.remove_prefix(end);
    if (text.starts_with('\n') || text.starts_with(' ')) text.remove_prefix(1);
  }
  return rows;
}

Rows first_rows(Rows rows, size_t most) {
  rows.resize(std::min(rows.size(), most));
  return rows;
}

size_t moved(size_t place, TopKey key, size_t page, size_t last) {
  place = std::min(place, last);
  switch (key) {
    case TopKey::Up: return place - std::min<size_t>(place, 1);
    case TopKey::Down: return std::min(place + 1, last);
    case TopKey::PageUp: return place - std::min(place, page);
    case TopKey::PageDown: return std::min(place + page, last);
    case TopKey::First: return 0;
    case TopKey::Last: return last;
    default: return place;
  }
}

// The whole section as it would be with room to spare.
size_t rows_wanted(const OverviewSection& section, size_t columns) {
  return fold(section.verdict, columns).size() +
         (section.rows.empty() ? 0 : 1 + section.rows.size());
}

// In `room` rows, which is at least 2. `selected` is past the section's rows if it is elsewhere.
void add_section(Screenful& screen, const OverviewSection& section, ScreenSize room,
                 size_t selected) {
  const size_t all = section.rows.size();
  const size_t for_verdict = all == 0 ? room.rows : std::max<size_t>(1, room.rows / 3);
  const Rows verdict = first_rows(fold(section.verdict, room.columns),
                                  std::max(for_verdict, room.rows - std::min(room.rows, all + 1)));
  screen.rows.insert(screen.rows.end(), verdict.begin(), verdict.end());
  if (all == 0) return;
  size_t left = room.rows - verdict.size();
  if (left > 1) screen.rows.push_back(section.heading), --left;
  const bool counts_the_rest = all > left && left > 1;
  const size_t shown = std::min(all, left - (counts_the_rest ? 1 : 0));
  const size_t first = selected < all && selected >= shown ? selected + 1 - shown : 0;
  for (size_t index = first; index < first + shown; ++index) {
    if (index == selected) screen.highlighted = screen.rows.size();
    screen.rows.push_back(section.rows[index]);
  }
  if (counts_the_rest)
    screen.rows.push_back(fmt::format("{:14}{} to {} of {}", "", first + 1, first + shown, all));
}

}  // namespace

void TopView::add(std::shared_ptr<const TopInterval> interval) {
  latest_ = std::move(interval);
  catch_up();
}

void TopView::catch_up() {
  if (shown_ == latest_ || (shown_ && (paused_ || !opened_.empty()))) return;
  const Rows before = shown_ ? finding_names(shown_->report) : Rows();
  shown_ = latest_;
  const Rows now = finding_names(shown_->report);
  if (!chosen_ || selected_ >= before.size() || now.empty()) return void(selected_ = 0);
  if (selected_ < now.size() && now[selected_] == before[selected_]) return;
  const auto same = std::ranges::find(now, before[selected_]);
  selected_ = same != now.end() ? same - now.begin() : std::min(selected_, now.size() - 1);
}

void TopView::press(TopKey key, ScreenSize size) {
  message_.clear();
  if (!shown_) return;
  const Report& report = shown_->report;
  const size_t findings = finding_names(report).size();
  size = {std::max(size.rows, kSmallestScreen.rows),
          std::max(size.columns, kSmallestScreen.columns)};
  const size_t page = body_rows(size);
  if (key == TopKey::Pause) {
    paused_ = !paused_;
  } else if (key == TopKey::WholeReport) {
    opened_ = render_report(report, palette_, SIZE_MAX);
    scrolled_ = 0;
  } else if (key == TopKey::Back || (key == TopKey::Open && !opened_.empty())) {
    opened_.clear();
  } else if (!opened_.empty()) {
    const size_t rows = fold(opened_, size.columns).size();
    scrolled_ = moved(scrolled_, key, page, rows - std::min(rows, page));
  } else if (findings > 0) {
    chosen_ = true;
    selected_ = moved(selected_, key, page / 2, findings - 1);
    if (key == TopKey::Open) opened_ = finding_details(report, selected_, palette_);
    scrolled_ = 0;
  }
  catch_up();
}

Rows TopView::header(size_t columns) const {
  if (!shown_) return {"Recording the first interval...", ""};
  const Quality& quality = shown_->report.quality;
  const std::string held = paused_ || !opened_.empty() ? "PAUSED  " : "";
  std::string caution;
  if (!opened_.empty() && !quality.conclusive) caution = "INCONCLUSIVE  ";
  if (!quality.warnings.empty())
    caution += format_count(quality.warnings.size(), "warning") + " (r)  ";
  return {palette_(Colour::Yellow, held) +
              palette_(Colour::Bold, interval_title(*shown_, columns - held.size())),
          palette_(Colour::Yellow, caution) + printable(method_phrase(quality))};
}

Rows TopView::footer(ScreenSize size) const {
  Rows rows = first_rows(fold(message_, size.columns), size.rows / 4);
  const char* pause = paused_ ? "p resume" : "p pause";
  rows.push_back(palette_(
      Colour::Cyan,
      opened_.empty() ? fmt::format("q quit  s save  Enter open  r report  {}  Up/Down move", pause)
                      : "q quit  s save  Esc back  Up/Down scroll"));
  return rows;
}

size_t TopView::body_rows(ScreenSize size) const {
  return size.rows - kHeaderRows - footer(size).size();
}

void TopView::add_overview(Screenful& screen, ScreenSize size) const {
  const OverviewSection lines = lines_section(shown_->report, palette_, size.columns);
  const OverviewSection locks = locks_section(shown_->report, palette_, size.columns);
  constexpr size_t kFewestForGaps = 10;
  const size_t gap = body_rows(size) >= kFewestForGaps ? 1 : 0;
  const size_t room = body_rows(size) - 2 * gap;
  // Each has half, and whatever the other leaves.
  const size_t for_lines = std::min(rows_wanted(lines, size.columns),
                                    room - std::min(rows_wanted(locks, size.columns), room / 2));
  if (gap > 0) screen.rows.push_back(time_shares_phrase(shown_->report.time));
  add_section(screen, lines, {for_lines, size.columns}, selected_);
  screen.rows.resize(screen.rows.size() + gap);
  add_section(screen, locks, {room - for_lines, size.columns},
              selected_ < lines.rows.size() ? SIZE_MAX : selected_ - lines.rows.size());
}

Screenful TopView::screen(ScreenSize size) const {
  Screenful screen;
  if (size.rows < kSmallestScreen.rows || size.columns < kSmallestScreen.columns) {
    const std::string plea = fmt::format("Too small: top needs {} columns and {} rows. q quits.",
                                         kSmallestScreen.columns, kSmallestScreen.rows);
    return {first_rows(size.columns > 0 ? fold(plea, size.columns) : Rows(), size.rows)};
  }
  screen.rows = header(size.columns);
  const size_t page = body_rows(size);
  if (!opened_.empty()) {
    const Rows rows = fold(opened_, size.columns);
    const size_t first = std::min(scrolled_, rows.size() - std::min(rows.size(), page));
    screen.rows.insert(screen.rows.end(), rows.begin() + ptrdiff_t(first), rows.end());
  } else if (shown_) {
    add_overview(screen, size);
  }
  screen.rows.resize(kHeaderRows + page);
  std::ranges::move(footer(size), std::back_inserter(screen.rows));
  for (std::string& row : screen.rows) row.resize(bytes_within(row, size.columns));
  return screen;
}

}  // namespace contend
