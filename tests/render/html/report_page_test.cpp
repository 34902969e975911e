// The page of `report`, driven as a user would.
#include <gmock/gmock.h>

#include "render/html/result_pages.hpp"
#include "render/line_text.hpp"
#include "tests/analysis/made_up_kernel.hpp"
#include "tests/analysis/packaged_server.hpp"
#include "tests/render/html/sample_reports.hpp"
#include "tests/support/browser.hpp"

namespace contend::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

// `text` stands wherever a program could put its own.
Report server_report(const std::string& text = "") {
  Report report = empty_report(3);
  report.command.push_back(text);
  report.threads[0].name += text;
  const auto& threads = report.threads;
  const Stack serve = stack_of({"serve(Request const&)" + text, "worker_loop()", "start_thread"});
  const Stack evict = stack_of({"evict()", "Cache::trim()", "worker_loop()", "start_thread"}, 19);
  report.lines.push_back(
      {.address = 0x5585248dff00,
       .samples = 1640,
       .share = 0.41,
       .subject = "CacheStats (heap, 64 bytes)" + text,
       .advice = "Put evictions on its own line: alignas(64)." + text,
       .accesses = {access_by(threads[0], 0, AccessKind::Write, "CacheStats::hits" + text, serve),
                    access_by(threads[1], 8, AccessKind::Write, "CacheStats::evictions", evict),
                    access_by(threads[2], 56, AccessKind::Read, "CacheStats::largest_key", serve)},
       .pairs = {{101, 102, 700}, {102, 103, 90}},
       .activity = std::vector<uint32_t>(64, 12)});
  report.lines[0].accesses[0].allocation = {.size = 64, .stack = stack_of({"make_cache()"}, 77)};
  report.lines[0].gain = {SpeedUp{2.4, 3.5}, true, "Simulated as it is and as fixed."};
  report.lines.push_back({.verdict = Sharing::True,
                          .share = 0.08,
                          .subject = "request_count (global, 8 bytes)",
                          .accesses = {access_by(threads[1], 16, AccessKind::Write, "", {})}});
  for (LineFinding& line : report.lines) group_fields(line);
  report.fences.push_back(
      {.instruction = "xchg", .share = 0.1, .advice = "Use a release store.", .stack = serve});
  WaitFinding lock{{.name = "Ledger::guard" + text, .kind = WaitKind::Mutex}, "Hold it for less."};
  lock.tally = {.woken = 2987, .wait_ns = 640'000'000};
  lock.waiters = {{serve, 480'000'000}, {evict, 160'000'000}};
  lock.holders = {{stack_of({"audit_all(Ledger&)", "start_thread"}), 640'000'000}};
  report.hardware.emplace().sees_hitm = true;
  report.hitm_lines.emplace_back().name.path = "Queue::tail";
  report.locks.locks = {lock};
  report.locks.idle = {{{.name = "Pool::has_work", .kind = WaitKind::Condition}}};
  report.locks.open = {{{.tid = 101, .thread = threads[0].name, .name = lock.name}, serve}};
  report.locks.open[0].deadlocked = true;
  return report;
}

class ReportPage : public testing::Test {
 protected:
  void SetUp() override {
    NEEDS_CHROMIUM();
    browser.emplace();
  }
  void open(const Report& report) {
    browser->open(folder.write("report.html", report_page(report)));
  }
  // The left and right edge of each match, as parts of the width of `whole`.
  std::vector<std::pair<double, double>> extents(const std::string& parts, const char* whole) {
    return browser->evaluate(fmt::format(
        "(whole => [...document.querySelectorAll('{}')].map(part => part.getBoundingClientRect())"
        ".map(box => [box.left, box.right].map(x => Math.round((x - whole.left) / whole.width * "
        "64) / 64)))"
        "(document.querySelector('{}').getBoundingClientRect())",
        parts, whole));
  }

  TempDir folder;
  std::optional<Browser> browser;
};

TEST_F(ReportPage, OpensWithTheTimeAndListsOtherWaits) {
  Report report = empty_report(1);
  report.time = {.user_ns = 250'000'000, .kernel_ns = 750'000'000};
  report.quality.unseen = {{"kernel time", 0.75, "Record with sudo."}};
  report.locks.other = {{{.name = "read in <b>serve", .kind = WaitKind::Sleep}}};
  open(report);
  EXPECT_THAT(browser->text(".time-split"), HasSubstr("kernel 750 ms"));
  EXPECT_THAT(extents(".whole span", ".whole").at(0), testing::Pair(0, 0.25));
  EXPECT_THAT(browser->text("body"), HasSubstr("No sharing in the 25% of CPU time that was seen"));
  for (int view = 0; view < 4; ++view) browser->press("ArrowRight");
  EXPECT_THAT(browser->text(".detail h2"), HasSubstr("read in <b>serve"));
}

TEST_F(ReportPage, OpensAtTheKernelsLinesWhenTheProgramHasNone) {
  open(MadeUpKernel().kernel_line("file::f_ref", 200, 30).mmap_lock(600'000'000).report());
  EXPECT_THAT(browser->text(".detail h2"), HasSubstr("file::f_ref"));
  EXPECT_THAT(browser->text(".detail"), HasSubstr("descriptor of its own"));
  browser->press("ArrowRight");
  EXPECT_THAT(browser->text(".detail h2"), HasSubstr("mm_struct::mmap_lock"));
  EXPECT_THAT(browser->text(".waiters"), HasSubstr("read_record"));
}

TEST_F(ReportPage, SaysWhoseEachFindingIs) {
  Report report = server_report();
  const Program program{"<b>server", 1};
  report.several_processes = true;
  report.lines[0].processes = report.fences[0].processes = report.locks.locks[0].processes =
      report.locks.idle[0].processes = {{program, 7}, {program, 8}};
  report.locks.open[0].program = program;
  open(report);
  for (int view = 0; view < 4; ++view) {
    EXPECT_THAT(browser->evaluate("document.querySelector('[role=option]').textContent").dump(),
                HasSubstr("<b>server (2 processes)"));
    EXPECT_EQ(browser->text(".whose"), "In <b>server (2 processes)");
    browser->press("ArrowRight");
  }
  EXPECT_THAT(browser->text(".whose"), HasSubstr("<b>server (pid"));
}

TEST_F(ReportPage, DrawsEachViewAndFollowsTheKeys) {
  using Extent = std::pair<double, double>;
  open(server_report());
  EXPECT_THAT(extents(".track span", ".track"),
              ElementsAre(Extent{0, 0.125}, Extent{0.125, 0.25}, Extent{0.875, 1}));
  EXPECT_THAT(browser->texts(".track span"), ElementsAre("write", "write", "read"));
  EXPECT_THAT(browser->texts(".fields span"), ElementsAre("hits", "evictions", "largest_key"));
  EXPECT_THAT(browser->text(".detail"), HasSubstr("cache.cpp:19"));
  EXPECT_THAT(browser->text(".gain"),
              HasSubstr("2.4x to 3.5x for the whole program. Simulated as"));
  EXPECT_THAT(browser->text(".detail"), HasSubstr("cache.cpp:77 make_cache()"));
  EXPECT_THAT(browser->texts(".matrix td"),
              ElementsAre("·", "700", "0", "700", "·", "90", "0", "90", "·"));
  EXPECT_THAT(extents(".activity", ".chart"),
              ElementsAre(testing::Field(
                  &Extent::second,
                  testing::DoubleNear(0.54, 0.03))));  // the first of the run's two seconds
  browser->check_layout("report-line");

  browser->press("ArrowDown");
  EXPECT_THAT(browser->text(".detail h2"), HasSubstr("request_count"));
  for (const char* key : {"/", "e", "v", "i", "c", "t", "Enter"}) browser->press(key);
  EXPECT_EQ(browser->count("[role=option]:not([hidden])"), 1);
  EXPECT_THAT(browser->text(".detail h2"), HasSubstr("CacheStats"));

  browser->press("ArrowRight");
  EXPECT_THAT(extents(".waiters [title^=serve], .waiters [title^=evict]", ".flame"),
              ElementsAre(Extent{0, 0.75}, Extent{0.75, 1}));
  EXPECT_THAT(browser->text(".holders"), HasSubstr("audit_all(Ledger&) 640 ms, 100%"));
  browser->check_layout("report-lock");
  browser->click(".waiters [title^=Cache]");
  EXPECT_THAT(extents(".waiters [title^=serve], .waiters [title^=evict]", ".flame"),
              ElementsAre(Extent{0, 1}));

  for (const auto& [view, text] : {std::pair{"fence", "xchg in serve"},
                                   {"idle", "Not contention"},
                                   {"open", "deadlocked"},
                                   {"hitm", "Queue::tail"},
                                   {"threads", "700"}}) {
    browser->press("ArrowRight");
    EXPECT_THAT(browser->text("[role=tabpanel]"), HasSubstr(text));
    browser->check_layout(std::string("report-") + view);
  }
}

TEST_F(ReportPage, ShowsTheFieldsAndTheGainThatTheTerminalDoes) {
  Report report = empty_report(2);
  const auto write = [&](size_t thread, uint32_t offset, const char* name) {
    return access_by(report.threads[thread], offset, AccessKind::Write, name, stack_of({"f()"}));
  };
  // A field that one thread's code cannot name, a wide one, and bytes that have no name at all.
  LineFinding line{
      .share = 0.41,
      .scattered = true,
      .accesses = {write(0, 0, "Pool::head"), write(1, 0, ""), write(0, 8, "Pool::lock"),
                   write(1, 16, "Pool::lock"), write(1, 32, "")}};
  line.gain = {SpeedUp{1.004, 1.046}, false, "Timed."};
  line.scaled_gain = ScaledGain{{SpeedUp{11.6, 12.4}, true, "Simulated."}, 8};
  group_fields(line);
  report.lines = {line};
  open(report);
  const std::string text = render_line(line, {});

  EXPECT_THAT(browser->texts(".fields span"), ElementsAre("head", "lock"));
  EXPECT_THAT(browser->texts("td > code"),
              ElementsAre("Pool::head", "Pool::head", "Pool::lock", "Pool::lock", "byte 32"));
  EXPECT_THAT(text, HasSubstr(" AAAAAAAABBBBBBBBBBBBBBBB........CCCCCCCC."));
  for (const char* field : {"A  Pool::head\n", "B  Pool::lock\n", "C  byte 32\n"})
    EXPECT_THAT(text, HasSubstr(field));
  for (const char* words :
       {"at least 41%", "not worth fixing: 1.00x to 1.05x for the whole program. Timed.",
        "On 8 cores", " 12x for the whole program. Simulated."}) {
    EXPECT_THAT(text, HasSubstr(words));
    EXPECT_THAT(browser->text(".detail"), HasSubstr(words));
  }
}

TEST_F(ReportPage, OpensWithTheRankingThatTheTerminalDoes) {
  const Stack waiter = PackagedServer::locking("Log::write(Entry const&)");
  open(PackagedServer()
           .line()
           .touch(0, AccessKind::Atomic, 100, PackagedServer::calls({"count()"}), "hits")
           .wait("mutex in Log::write(Entry const&)", 0x100, 900, {waiter})
           .report());
  EXPECT_THAT(browser->texts("#summary td"),
              ElementsAre("lock", "mutex in Log::write", "Log::write", "", "900 ms", "true sharing",
                          "hits", "count", "10%", ""));
}

TEST_F(ReportPage, KeepsNamesAsTextAndNeverCallsABlindRunClean) {
  open(server_report("</script><img src=x onerror=alert(1)>\x1b[2J" + std::string(300, 'w')));
  for (const char* view : {"line", "lock", "fence", "idle", "open", "hitm", "threads"}) {
    EXPECT_EQ(browser->count("main img"), 0);
    EXPECT_THAT(browser->text(), HasSubstr("</script><img src=x onerror=alert(1)>\\x1b[2J"));
    EXPECT_THAT(browser->text(), Not(testing::ContainsRegex("undefined|NaN|\x1b")));
    browser->check_layout(std::string("long-names-") + view);
    browser->press("ArrowRight");
  }

  Report report = empty_report(1);
  open(report);
  EXPECT_THAT(browser->text(), HasSubstr("No line that threads share takes 0.5%"));
  report.quality.conclusive = false;
  report.quality.reason = "Record for longer.";
  report.locks = {.reason = "Run it as root."};
  open(report);
  EXPECT_THAT(browser->text(), HasSubstr("Inconclusive"));
  EXPECT_THAT(browser->text(), Not(HasSubstr("No line")));
  EXPECT_EQ(browser->text("[role=tab]"), "Shared lines unknown");
  browser->press("ArrowRight");
  EXPECT_THAT(browser->text("[role=tabpanel]"), HasSubstr("not observed. Run it as root."));
  browser->check_layout("report-blind");
}

TEST_F(ReportPage, HoldsAThousandFindingsInUnderFiveMegabytes) {
  const std::string page = report_page(large_report(1000));
  EXPECT_LT(page.size(), 5'000'000);
  browser->open(folder.write("report.html", page));
  browser->press("End");
  EXPECT_THAT(browser->text(".detail"), HasSubstr("ShardStatistics999::counter7"));
  EXPECT_EQ(browser->count(".stack li"), 8 * 24);
  browser->check_layout("report-large");
}

}  // namespace
}  // namespace contend::test
