#include "render/top/top_view.hpp"

#include <gmock/gmock.h>

#include "render/line_text.hpp"
#include "render/lists.hpp"
#include "tests/render/html/sample_reports.hpp"

namespace contend::test {
namespace {

using testing::HasSubstr;
using testing::Not;

constexpr ScreenSize kUsualSize{.rows = 24, .columns = 100};

Report report_with_locks(int lines, const std::vector<std::string>& lock_names) {
  Report report = large_report(lines);
  for (const std::string& name : lock_names) {
    WaitFinding& lock = report.locks.locks.emplace_back();
    lock.name = name;
    lock.kind = WaitKind::Mutex;
    lock.tally = {.woken = 10, .wait_ns = 500'000'000};
    lock.advice = "Split " + name + ".";
  }
  return report;
}

void add_report(TopView& view, Report report) {
  view.add(std::make_shared<TopInterval>(TopInterval{.report = std::move(report)}));
}

TopView view_of(Report report) {
  TopView view;
  add_report(view, std::move(report));
  return view;
}

std::string text_on(const TopView& view, ScreenSize size = kUsualSize) {
  return joined(view.screen(size).rows, "\n") + "\n";
}

std::string highlighted_on(const TopView& view, ScreenSize size = kUsualSize) {
  const Screenful screen = view.screen(size);
  return screen.highlighted ? screen.rows.at(*screen.highlighted) : "";
}

TEST(TopView, IsCleanOnlyWhenItCouldHaveSeenSomething) {
  EXPECT_THAT(text_on(TopView()), Not(HasSubstr("No ")));
  Report report = empty_report(2);
  EXPECT_THAT(text_on(view_of(report)), HasSubstr("No sharing"));
  EXPECT_THAT(text_on(view_of(report)), HasSubstr("No lock contention"));

  report.quality = {.conclusive = false, .reason = "Too few samples."};
  report.locks.totals.missed = 1;
  EXPECT_THAT(text_on(view_of(report)), HasSubstr("Too few samples."));
  EXPECT_THAT(text_on(view_of(report)), HasSubstr("Locks could have been missed"));
  EXPECT_THAT(text_on(view_of(report)), Not(HasSubstr("No ")));
}

TEST(TopView, FitsEverySizeAndNeverDropsADoubt) {
  Report report = report_with_locks(12, {});
  report.quality = {.conclusive = false, .reason = std::string(300, 'x')};
  report.locks = {.reason = "Run with sudo."};
  report.command = {"./サーバー", std::string(200, 'y')};
  for (const size_t rows : {0, 1, 9, 10, 11, 14, 24, 60}) {
    for (const size_t columns : {0, 1, 39, 40, 41, 80, 100, 200}) {
      const ScreenSize size{rows, columns};
      TopView view = view_of(report);
      view.tell(std::string(500, 'z'));
      if (rows >= 10 && columns >= 40) {
        EXPECT_THAT(text_on(view, size), HasSubstr("INCONCLUSIVE"));
        EXPECT_THAT(text_on(view, size), HasSubstr("Locks were not observed"));
        EXPECT_THAT(highlighted_on(view, size), HasSubstr("false sharing"));
      }
      for (const TopKey key : {TopKey::Last, TopKey::Open, TopKey::PageDown, TopKey::WholeReport}) {
        view.press(key, size);
        const Screenful screen = view.screen(size);
        EXPECT_LE(screen.rows.size(), rows);
        for (const std::string& row : screen.rows) EXPECT_LE(display_width(row), columns) << row;
      }
    }
  }
}

TEST(TopView, EveryFindingCanBeReachedOnASmallScreen) {
  constexpr ScreenSize kShort{.rows = 10, .columns = 120};
  TopView view = view_of(report_with_locks(9, {"lock_a", "lock_b", "lock_c", "lock_d"}));
  for (int line = 0; line < 9; ++line, view.press(TopKey::Down, kShort))
    EXPECT_THAT(highlighted_on(view, kShort), HasSubstr(fmt::format("Statistics{}", line)));
  for (const char* name : {"lock_a", "lock_b", "lock_c", "lock_d", "lock_d"}) {
    EXPECT_THAT(highlighted_on(view, kShort), HasSubstr(name));
    view.press(TopKey::Down, kShort);
  }
}

TEST(TopView, OpensWhatTheReportSaysAndHoldsStillMeanwhile) {
  constexpr ScreenSize kTall{.rows = 80, .columns = 100};
  const Report report = report_with_locks(2, {"lock_a", "lock_b"});
  TopView view = view_of(report);
  view.press(TopKey::Open, kTall);
  add_report(view, report_with_locks(0, {"lock_c"}));
  EXPECT_THAT(text_on(view, kTall), HasSubstr(render_line(report.lines[0], Palette())));
  EXPECT_EQ(view.shown()->report.lines.size(), 2);

  view.press(TopKey::Back, kTall);
  view.press(TopKey::Open, kTall);
  EXPECT_THAT(text_on(view, kTall), HasSubstr("Fix: Split lock_c."));
}

TEST(TopView, TheSelectionFollowsItsFindingAndPauseKeepsTheInterval) {
  TopView view = view_of(report_with_locks(0, {"lock_a", "lock_b"}));
  view.press(TopKey::Down, kUsualSize);
  add_report(view, report_with_locks(2, {"lock_b", "lock_a"}));
  EXPECT_THAT(highlighted_on(view), HasSubstr("lock_b"));

  view.press(TopKey::Pause, kUsualSize);
  add_report(view, empty_report(2));
  EXPECT_THAT(text_on(view), HasSubstr("PAUSED"));
  EXPECT_THAT(highlighted_on(view), HasSubstr("lock_b"));
  view.press(TopKey::Pause, kUsualSize);
  EXPECT_EQ(highlighted_on(view), "");
}

TEST(TopView, TheTargetsTextStaysText) {
  const std::string escape = "\x1b]0;title\a\n%s";
  Report report = report_with_locks(1, {escape});
  report.command = {escape};
  report.lines[0].subject = escape;
  for (LineAccess& access : report.lines[0].accesses) access.stack = stack_of({escape});
  report.quality = {.conclusive = false, .reason = escape, .warnings = {escape}};
  TopView view = view_of(report);
  view.tell(escape);
  for (const TopKey key : {TopKey::Open, TopKey::Back, TopKey::Down, TopKey::Open,
                           TopKey::WholeReport, TopKey::Back}) {
    EXPECT_THAT(text_on(view), HasSubstr("\\x1b]0;title"));
    for (const std::string& row : view.screen(kUsualSize).rows) EXPECT_EQ(row, printable(row));
    view.press(key, kUsualSize);
  }
}

}  // namespace
}  // namespace contend::test
