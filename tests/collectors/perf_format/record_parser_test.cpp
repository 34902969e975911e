#include "collectors/perf_format/record_parser.hpp"

#include <gtest/gtest.h>
#include <sys/sysmacros.h>

#include <array>

namespace contend {
namespace {

TEST(RecordParser, ALiveMappingHasABuildIdOnlyIfOneWasAskedFor) {
  const struct {
    perf_event_header header{PERF_RECORD_MMAP2, PERF_RECORD_MISC_MMAP_BUILD_ID, 80};
    uint32_t pid = 7, tid = 7;
    uint64_t start = 0x1000, length = 0x1000, offset = 0;
    uint32_t major = 4, minor = 1;  // or else a build id of four bytes
    uint64_t inode = 99, generation = 0;
    uint32_t protection = 0, flags = 0;
    std::array<char, 8> path{"/bin/sh"};
  } record;
  const auto parsed = [&](bool asked, RecordParser::Origin origin) {
    perf_event_attr attr{};
    attr.build_id = asked;
    Event event;
    RecordParser(attr, origin)
        .parse({reinterpret_cast<const uint8_t*>(&record), sizeof(record)}, event);
    return std::get<Mapped>(event.what).mapping;
  };
  const Mapping leaked = parsed(false, RecordParser::Origin::Live);
  EXPECT_EQ(leaked.build_id, "");
  EXPECT_EQ(leaked.device, makedev(4, 1));
  EXPECT_EQ(leaked.inode, 99);
  EXPECT_EQ(parsed(true, RecordParser::Origin::Live).build_id, "01000000");
  EXPECT_EQ(parsed(false, RecordParser::Origin::File).build_id, "01000000");
}

}  // namespace
}  // namespace contend
