// The reader on files whose every record the test chose.
#include <gmock/gmock.h>
#include <rapidcheck.h>
#include <sys/stat.h>
#include <zstd.h>

#include <filesystem>

#include "base/files.hpp"
#include "collectors/perf_data/perf_data_file.hpp"
#include "tests/collectors/perf_data/writer/perf_data_writer.hpp"
#include "tests/support/process.hpp"

namespace contend::test {
namespace {

using perf_data::PerfDataFile;
using testing::ElementsAre;
using testing::HasSubstr;

class Reader : public testing::Test {
 protected:
  void write_samples(const std::vector<WrittenSample>& samples,
                     const WrittenMachine& machine = {}) {
    PerfDataWriter writer(path, machine);
    writer.name_thread(kWrittenPid, kWrittenPid, "server");
    for (const WrittenSample& sample : samples) writer.sample(sample);
    writer.finish();
  }

  template <typename What>
  std::vector<Event> events() const {
    std::vector<Event> found;
    PerfDataFile(path).read([&](const Event& event) {
      if (std::holds_alternative<What>(event.what)) found.push_back(event);
    });
    return found;
  }

  // Empty when the file reads well.
  std::string refusal() const {
    try {
      events<Sample>();
    } catch (const Error& error) {
      EXPECT_THAT(error.what(), HasSubstr(path));
      EXPECT_NE(error.remedy(), "");
      return error.what();
    }
    return "";
  }

  std::string bytes() const { return read_text_file(path); }
  void replace_with(const std::string& content) const { folder.write("perf.data", content); }
  static uint64_t word_at(const std::string& content, size_t offset) {
    return *reinterpret_cast<const uint64_t*>(content.data() + offset);
  }

  static constexpr size_t kDataOffsetField = 40;
  static constexpr size_t kDataSizeField = 48;
  const TempDir folder;
  const std::string path = folder / "perf.data";
};

TEST_F(Reader, GivesEachSampleItsThreadAddressSourceAndLatency) {
  write_samples({{10, 4101, 3, 0x401234, 0x5008, kRemoteHitm | kLocked, 310},
                 {20, 4102, 1, 0xffffffff81000000, 0x5010, kStoreMiss}});
  const auto samples = events<Sample>();
  ASSERT_EQ(samples.size(), 2U);
  const Sample& load = std::get<Sample>(samples[0].what);
  EXPECT_EQ(samples[0].tid, 4101);
  EXPECT_EQ(load.cpu, 3);
  EXPECT_EQ(load.state.registers.ip(), 0x401234U);
  EXPECT_EQ(load.hardware->address, 0x5008U);
  EXPECT_EQ(load.hardware->latency_cycles, 310U);
  EXPECT_TRUE(load.hardware->remote_hitm && load.hardware->locked && !load.in_kernel);
  const Sample& store = std::get<Sample>(samples[1].what);
  EXPECT_TRUE(store.in_kernel && store.hardware->is_store && store.hardware->missed_l1);

  const PerfDataFile file(path);
  EXPECT_EQ(file.method().name, "pebs");
  EXPECT_TRUE(file.method().sees_hitm);
  EXPECT_THAT(file.features().node_of_cpu, ElementsAre(0, 0, 1, 1));
}

TEST_F(Reader, AnyOrderOfRecordsComesOutSortedAndStable) {
  EXPECT_TRUE(rc::check([&](const std::vector<uint8_t>& times) {
    std::vector<WrittenSample> written;
    std::vector<std::pair<uint64_t, int>> expected;
    for (const uint8_t time : times) {
      written.push_back({.time_ns = time % 32U, .tid = int(written.size()), .address = 8});
      expected.emplace_back(written.back().time_ns, written.back().tid);
    }
    write_samples(written);
    std::ranges::sort(expected);
    std::vector<std::pair<uint64_t, int>> actual;
    for (const Event& event : events<Sample>()) actual.emplace_back(event.time_ns, event.tid);
    RC_ASSERT(actual == expected);
  }));
}

TEST_F(Reader, MappingsGetTheirBuildIdsAndTheKernelsAreLeftOut) {
  PerfDataWriter writer(path);
  writer.map(-1, {.start = 1, .end = 2, .executable = true, .path = "[kernel.kallsyms]"});
  writer.map(
      7, {.start = 1, .end = 2, .executable = true, .path = "/a", .build_id = "0123abcd00000000"});
  writer.finish();
  const auto mapped = events<Mapped>();
  ASSERT_EQ(mapped.size(), 1U);
  EXPECT_EQ(std::get<Mapped>(mapped[0].what).mapping.build_id, "0123abcd00000000");
}

TEST_F(Reader, MalformedBuildIdsCostOnlyThemselves) {
  // Early perf 6.12 wrote 36 zeros after each record that its size did not count.
  const std::string padded = std::string("/a\0\0", 4) + std::string(36, 0);
  PerfDataWriter writer(path);
  writer.map(7, {.start = 1, .end = 2, .executable = true, .path = padded, .build_id = "0123"});
  writer.map(7, {.start = 3, .end = 4, .executable = true, .path = "/b", .build_id = "4567"});
  writer.sample({.time_ns = 10, .address = 0x5008});
  writer.finish();
  std::string content = bytes();
  constexpr size_t kSizeBeforePath = 30;
  content[content.rfind(padded) - kSizeBeforePath] -= 36;
  replace_with(content);

  EXPECT_TRUE(PerfDataFile(path).features().has_malformed_build_ids);
  EXPECT_EQ(events<Sample>().size(), 1U);
  const auto mapped = events<Mapped>();
  ASSERT_EQ(mapped.size(), 2U);
  for (const Event& each : mapped) EXPECT_EQ(std::get<Mapped>(each.what).mapping.build_id, "");
}

TEST_F(Reader, ALossThatBothTheKernelAndPerfStateCountsOnce) {
  PerfDataWriter writer(path);
  writer.lose(PERF_RECORD_LOST, 30, 5);
  writer.lose(PERF_RECORD_LOST_SAMPLES, 100, 0);
  writer.finish();
  uint64_t lost = 0;
  for (const Event& event : events<Lost>()) lost += std::get<Lost>(event.what).count;
  EXPECT_EQ(lost, 100U);
}

TEST_F(Reader, KnowsWhichRecordingsCannotShowHitm) {
  const std::vector<WrittenSample> load = {{.address = 8, .source = kFromL3}};
  write_samples(load, amd_machine("25,17"));
  EXPECT_EQ(PerfDataFile(path).method().name, "ibs");
  EXPECT_TRUE(PerfDataFile(path).method().sees_hitm);
  write_samples(load, amd_machine("25,1"));
  EXPECT_FALSE(PerfDataFile(path).method().sees_hitm);
  EXPECT_THAT(PerfDataFile(path).method().note, HasSubstr("Zen 3"));
  write_samples({{.address = 8, .source = kStoreHit}});
  EXPECT_FALSE(PerfDataFile(path).method().sees_hitm);
}

TEST_F(Reader, SamplesWithoutAddressesAreBlindAndGiveTheCommandToUse) {
  write_samples({{.address = 8, .source = kNoAccess}, {.address = 0, .source = kFromL1}});
  EXPECT_THAT(PerfDataFile(path).blind_reason(), HasSubstr("--sample-cpu --user-regs"));
  EXPECT_EQ(PerfDataFile(path).sample_count(), 2U);
}

TEST_F(Reader, ExpandsBothKindsOfCompressedRecordEvenWhenASampleSpansTwo) {
  write_samples({{.time_ns = 2, .address = 8}, {.time_ns = 1, .address = 16}});
  const std::string plain = bytes();
  const std::string records =
      plain.substr(word_at(plain, kDataOffsetField), word_at(plain, kDataSizeField));
  const auto compress = [](const std::string& text) {
    std::string packed(ZSTD_compressBound(text.size()), 0);
    packed.resize(ZSTD_compress(packed.data(), packed.size(), text.data(), text.size(), 1));
    return packed;
  };
  PerfDataWriter writer(path);
  writer.record(81, 0, compress(records.substr(0, 100)));
  writer.finish_round();
  const std::string rest = compress(records.substr(100));
  const uint64_t size = rest.size();
  writer.record(83, 0, std::string(reinterpret_cast<const char*>(&size), 8) + rest + "pad");
  writer.finish();
  const auto samples = events<Sample>();
  ASSERT_EQ(samples.size(), 2U);
  EXPECT_EQ(std::get<Sample>(samples[0].what).hardware->address, 16U);
}

TEST_F(Reader, AFileCutAtAnyByteIsCalledTruncated) {
  write_samples({{.address = 8}, {.address = 16}});
  const size_t size = bytes().size();
  for (size_t cut = 1; cut <= size; ++cut) {
    std::filesystem::resize_file(path, size - cut);
    ASSERT_THAT(refusal(), HasSubstr("truncated")) << "at " << size - cut;
  }
}

TEST_F(Reader, AnyByteChangedIsEitherReadOrRefusedByName) {
  write_samples({{.address = 8}, {.address = 16, .source = kStoreHit}});
  const std::string good = bytes();
  int refused = 0;
  for (size_t at = 0; at < good.size(); ++at) {
    std::string changed = good;
    changed[at] = char(~changed[at]);
    replace_with(changed);
    refused += !refusal().empty();
  }
  EXPECT_GT(refused, 100);
}

TEST_F(Reader, NamesEachKindOfFileThatItCannotRead) {
  write_samples({{.address = 8}});
  const std::string good = bytes();
  replace_with(std::string(good).replace(word_at(good, kDataOffsetField), 8, 8, 0));
  EXPECT_THAT(refusal(), HasSubstr("corrupt"));
  replace_with(std::string(good).replace(kDataSizeField, 8, 8, 0));
  EXPECT_THAT(refusal(), HasSubstr("was killed"));
  replace_with(std::string(good).replace(0, 8, "2ELIFREP"));
  EXPECT_THAT(refusal(), HasSubstr("big-endian"));
  write_samples({{.address = 8}}, {.architecture = "ppc64le"});
  EXPECT_THAT(refusal(), HasSubstr("ppc64le"));

  PerfDataWriter spe(path, {.architecture = "aarch64"});
  spe.record(70, 0, std::string("\4\0\0\0\0\0\0\0", 8));
  spe.finish();
  EXPECT_THAT(refusal(), HasSubstr("Arm SPE"));
  PerfDataWriter garbage(path);
  garbage.record(81, 0, "not Zstandard");
  garbage.finish();
  EXPECT_THAT(refusal(), HasSubstr("compressed"));

  std::filesystem::remove(path);
  EXPECT_THAT(refusal(), HasSubstr("No such file"));
  ASSERT_EQ(mkfifo(path.c_str(), 0600), 0);
  EXPECT_FALSE(perf_data::is_perf_data(path));
  EXPECT_THAT(refusal(), HasSubstr("pipe"));
}

}  // namespace
}  // namespace contend::test
