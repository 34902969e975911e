// What every command may replace, and where its output goes when it may not.
#include "tests/cli/files/in_folder.hpp"

namespace contend::test {
namespace {

class OutputFiles : public InFolder {};

struct Writer {
  std::string kind;
  std::string command;  // writes the file $out, and makes `ran` if it starts a target
  int refusal;
};

std::vector<Writer> writers() {
  return {{"recording", "contend record --no-locks -o $out -- touch ran", 125},
          {"totals", "contend stat -o $out -- touch ran", 125},
          {"totals", "contend stat --json -o $out -- touch ran", 125},
          {"machine", "contend calibrate -o $out", 2},
          {"folded", "contend report --folded $out in", 2},
          {"pprof", "contend report --pprof $out in", 2},
          {"page", "contend report --html $out in", 2}};
}

TEST_F(OutputFiles, AUsersOwnFileIsRefusedBeforeTheWorkStarts) {
  folder_.write("my.c", "int main() {}\n");
  folder_.write("my.json", R"({"schema": 1, "command": ["a"], "costs": {}})");
  folder_.write("my.txt", "Totals for March\n\n  rent 900\n");
  folder_.write("perf.data", "PERFILE2");
  ASSERT_EQ(shell("cp /bin/true app; gzip -k my.c; contend report --json in >report.json").status,
            0);
  for (const Writer& writer : writers()) {
    for (const std::string name :
         {"my.c", "my.json", "my.txt", "perf.data", "app", "my.c.gz", "report.json"}) {
      const std::string before = text(name);
      const Finished refused = shell(writer.command, {"out=" + name});
      ASSERT_EQ(refused.status, writer.refusal) << writer.command << " on " << name;
      EXPECT_THAT(refused.err, HasSubstr("exists and is not"));
      EXPECT_EQ(text(name), before);
      EXPECT_FALSE(exists("ran"));
    }
  }
}

TEST_F(OutputFiles, EachKindReplacesItselfOrAnEmptyFileAndNoOtherKind) {
  for (const Writer& first : writers()) {
    folder_.write("out", "");
    ASSERT_EQ(shell(first.command, {"out=out"}).status, 0) << first.command;
    ASSERT_NE(text("out"), "");
    for (const Writer& second : writers()) {
      EXPECT_EQ(shell("cp out again && " + second.command, {"out=again"}).status,
                first.kind == second.kind ? 0 : second.refusal)
          << second.command << " after " << first.command;
    }
  }
}

TEST_F(OutputFiles, ADescriptorIsWrittenWhereItStands) {
  const std::string folded = shell("contend report --folded - in").out;
  ASSERT_NE(folded, "");
  for (const std::string path :
       {"/dev/stdout", "/dev/fd/3", "/proc/self/fd/3", "link", "/proc/$$/fd/3"}) {
    folder_.write("log", "before\n");
    EXPECT_EQ(shell("ln -sf /dev/stdout link; exec 3>>log; contend report --folded " + path +
                    " in >>log && echo after >&3")
                  .status,
              0);
    EXPECT_EQ(text("log"), "before\n" + folded + "after\n") << path;
  }
  shell("{ echo before; contend report --folded /dev/stdout in; echo after; } >log");
  EXPECT_EQ(text("log"), "before\n" + folded + "after\n");
}

TEST_F(OutputFiles, ADescriptorThatIsNotOpenForWritingIsRefused) {
  folder_.write("notes", "mine");
  EXPECT_EQ(shell("contend stat -o /dev/stdin -- touch ran <notes").status, 125);
  EXPECT_EQ(shell("contend report --html page --folded /dev/fd/3 in 3>&-").status, 1);
  EXPECT_EQ(text("notes"), "mine");
  EXPECT_FALSE(exists("ran") || exists("page"));
}

TEST_F(OutputFiles, APipeGetsTheWholeRecording) {
  EXPECT_EQ(
      shell("mkfifo pipe; cat pipe >copy & contend record -o pipe -- true && wait && test -p pipe")
          .status,
      0);
  EXPECT_EQ(recorded("copy").at(0), "true");
}

TEST_F(OutputFiles, OneFileIsNotUsedTwice) {
  ASSERT_EQ(shell("ln -s out link; touch empty; ln empty twin").status, 0);
  for (const std::string arguments :
       {"--folded out --pprof ./out", "--html link --folded out", "--folded empty --pprof twin",
        "--folded - --pprof /dev/stdout", "--html empty >empty", "--folded /dev/stdout >>in",
        "--fail-on locks --accepted empty --html empty"}) {
    EXPECT_EQ(shell("contend report in " + arguments).status, 2) << arguments;
    EXPECT_FALSE(exists("out"));
    EXPECT_EQ(text("empty"), "");
  }
  EXPECT_EQ(shell("contend report in --folded /dev/null --pprof /dev/null").status, 0);
}

TEST_F(OutputFiles, LinksStayAndLeadToTheNewFile) {
  EXPECT_EQ(shell("mkdir sub; ln -s ../end sub/middle; ln -s sub/middle start; "
                  "contend report in --html start && test -L start -a -L sub/middle")
                .status,
            0);
  EXPECT_THAT(text("end"), StartsWith("<!DOCTYPE"));
  EXPECT_EQ(shell("ln -s loop loop; contend report in --html loop").status, 1);
}

TEST_F(OutputFiles, AnInconclusiveRunThroughALinkKeepsTheOlderRecording) {
  const std::string older = text("in");
  const Finished run = shell("ln -s in link; contend record -o link -- true && test -L link");
  EXPECT_EQ(run.status, 0);
  EXPECT_THAT(run.err, HasSubstr("now in.old"));
  EXPECT_EQ(text("in.old"), older);
  EXPECT_EQ(recorded("link").at(0), "true");
}

TEST_F(OutputFiles, AConclusiveRunLeavesOnlyItself) {
  EXPECT_EQ(shell("contend record -o in -- timeout 0.5 sh -c 'while :; do :; done'").status, 124);
  EXPECT_EQ(recorded("in").at(0), "timeout");
  EXPECT_EQ(shell("ls -A").out, "in\n");
}

TEST_F(OutputFiles, PermissionsAreKeptAndAReadOnlyFileIsRefused) {
  const std::string older = "<!doctype html>older";
  folder_.write("page", older);
  EXPECT_EQ(shell("chmod 440 page; contend report in --html page").status, 1);
  EXPECT_EQ(text("page"), older);
  EXPECT_EQ(shell("chmod 640 page; ln page backup; contend report in --html page").status, 0);
  EXPECT_EQ(status("page").st_mode & ACCESSPERMS, 0640);
  EXPECT_EQ(text("backup"), older);
  EXPECT_EQ(shell("install -m 644 /dev/null empty; contend record -o empty -- true").status, 0);
  EXPECT_EQ(status("empty").st_mode & ACCESSPERMS, 0600);
}

TEST_F(OutputFiles, WhatTheTargetPutsAtThePathStaysAndSoDoesTheRun) {
  for (const std::string making : {"echo mine >out", "mkfifo out", "ln -s in out", "mkdir out"}) {
    const Finished run =
        shell("rm -rf out out.new; contend record -o out -- sh -c '" + making + "'");
    EXPECT_EQ(run.status, 125) << making;
    EXPECT_THAT(run.err, HasSubstr("out.new"));
    EXPECT_EQ(recorded("out.new").at(2), making);
  }
  shell("contend stat -o totals -- sh -c 'echo mine >totals'");
  EXPECT_EQ(text("totals"), "mine\n");
  EXPECT_THAT(text("totals.new"), StartsWith("Totals for"));
}

TEST_F(OutputFiles, ARecordingWhoseFolderHasGoneIsSavedElsewhere) {
  const Finished run = shell("mkdir build; contend record -o build/out -- rmdir build");
  EXPECT_EQ(run.status, 125);
  EXPECT_THAT(run.err, ::testing::AllOf(HasSubstr("Program"), HasSubstr("/rescued-")));
  EXPECT_EQ(shell("mv rescued-*.contend found").status, 0);
  EXPECT_EQ(recorded("found").at(0), "rmdir");
}

TEST_F(OutputFiles, AnOutputThatFailsCostsNoOther) {
  for (const std::string command :
       {"calibrate -o", "report in --html", "diff in in --html", "litmus SB --json --html",
        "sim mesi false-sharing --html", "sim kernel false-sharing --html"}) {
    const Finished failed = shell("contend " + command + " /dev/full");
    EXPECT_EQ(failed.status, 1) << command;
    EXPECT_THAT(failed.err, HasSubstr("No space left"));
    EXPECT_NE(failed.out, "") << command;
  }
  EXPECT_EQ(shell("contend report in --folded /dev/full --pprof profile").status, 1);
  EXPECT_TRUE(exists("profile"));
  EXPECT_EQ(
      shell("mkdir small; ulimit -f 4; contend report in --html small/page >/dev/null").status, 1);
  EXPECT_TRUE(std::filesystem::is_empty(folder_ / "small"));
}

TEST_F(OutputFiles, UnderSudoNothingIsWrittenThatTheUserCouldNotWrite) {
  NEEDS_ROOT();
  for (const Writer& writer : writers()) {
    // Root's own group may write there, and so might a user who kept it.
    ASSERT_EQ(shell("rm -rf roots link; mkdir -m 775 roots; install -m 664 /dev/null roots/file; "
                    "mkfifo -m 600 roots/pipe; ln -s roots/file link")
                  .status,
              0);
    for (const std::string name : {"link", "roots/file", "roots/new", "roots/pipe"}) {
      const Finished refused = sudo("out=" + name + "; exec 3<>roots/pipe; " + writer.command);
      ASSERT_THAT(refused.err, HasSubstr("your own rights")) << writer.command << " on " << name;
      EXPECT_NE(refused.status, 0);
    }
    EXPECT_EQ(text("roots/file"), "");
    EXPECT_EQ(status("roots/file").st_uid, 0);
    EXPECT_FALSE(exists("roots/new") || exists("ran"));
  }
  EXPECT_EQ(sudo("contend workshop roots/labs").status, 1);
  EXPECT_FALSE(exists("roots/labs"));
}

TEST_F(OutputFiles, UnderSudoWhatIsMadeIsTheUsers) {
  NEEDS_ROOT();
  ASSERT_EQ(
      sudo("contend workshop new/labs && contend report in --html page --folded - >log").status, 0);
  EXPECT_EQ(shell("find new page ! -uid 65534 -o ! -gid 65534").out, "");
  EXPECT_NE(text("log"), "");
}

TEST_F(OutputFiles, UnderSudoTheUsersOtherGroupsCount) {
  NEEDS_ROOT();
  folder_.write("group", "team:x:4242:nobody\n");
  const Finished run = sudo(R"(mkdir -m 770 shared; chgrp 4242 shared; unshare --mount sh -c '
      mount --bind group /etc/group && contend stat -o shared/out -- id -G')");
  EXPECT_EQ(run.out, "65534 4242\n") << run.err;
  EXPECT_EQ(status("shared/out").st_uid, kNobody);
}

TEST_F(OutputFiles, TheWorkshopDoesNotWaitOnAPipe) {
  const Finished written = shell("mkdir labs; mkfifo labs/README.md; contend workshop labs");
  EXPECT_EQ(written.status, 0);
  EXPECT_THAT(written.out, HasSubstr("Kept your version"));
}

}  // namespace
}  // namespace contend::test
