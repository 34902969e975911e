// Names from a sleeping JVM's memory, against the offsets that the JVM itself gives.
#include <gmock/gmock.h>

#include <fstream>
#include <random>
#include <sstream>

#include "base/files.hpp"
#include "base/text.hpp"
#include "collectors/sampling/process_memory.hpp"
#include "model/recording.hpp"
#include "sim/hotspot/object_layout.hpp"
#include "symbols/jvm/jvm.hpp"
#include "tests/support/jdks.hpp"

namespace contend::test {
namespace {

using testing::HasSubstr;

struct JavaPlace {
  uint64_t reference;
  uint64_t offset;
  std::string name;
};

Mapping libjvm_of(int pid) {
  std::ifstream maps("/proc/" + std::to_string(pid) + "/maps");
  for (std::string line; std::getline(maps, line);) {
    const auto words = split(line);
    if (!line.ends_with("/libjvm.so") || words[1] != "r-xp") continue;
    return {.start = std::stoull(line, nullptr, 16),
            .file_offset = std::stoull(std::string(words[2]), nullptr, 16),
            .path = line.substr(line.find('/'))};
  }
  return {};
}

class SleepingJvm {
 public:
  SleepingJvm(const TempDir& folder, int jdk, const Words& flags, const Words& arguments = {})
      : process_(command(folder, jdk, flags, arguments)) {
    EXPECT_TRUE(process_.await_output("ready"));
    layout_ = jvm::read_vm_layout(read_process_memory, process_.pid(), libjvm_of(process_.pid()));
    std::istringstream lines(read_text_file(folder / "places"));
    JavaPlace place{};
    for (char colon = 0; lines >> place.reference >> colon >> place.offset >> colon;) {
      std::getline(lines, place.name);
      places.push_back(place);
    }
  }

  jvm::VmMemory memory(const MemoryReader& reader = read_process_memory) const {
    return {reader, process_.pid(), layout_};
  }

  std::vector<JavaPlace> places;

 private:
  static Words command(const TempDir& folder, int jdk, const Words& flags, const Words& arguments) {
    Words words{java_of(jdk), "-Xint", "-Xlog:disable", "-cp", folder.path()};
    words.insert(words.end(), flags.begin(), flags.end());
    words.insert(words.end(), {"Objects", folder / "places"});
    words.insert(words.end(), arguments.begin(), arguments.end());
    return words;
  }

  Process process_;
  jvm::VmLayout layout_;
};

// A write at `ip`, seen often enough to be named. The registers hold Mixed and its class.
DataName touch(jvm::Jvm& jvm, const std::vector<JavaPlace>& places, uint64_t address,
               uint64_t displacement, uint64_t ip, uint64_t time_ns = monotonic_ns()) {
  ThreadState state;
  for (int number = 0; number < 5; ++number) state.registers.set(number, places[number].reference);
  const Instruction write{.address = ip,
                          .access_size = 4,
                          .kind = AccessKind::Write,
                          .access_address = {.base = 0, .constant = displacement}};
  for (int sighting = 0; sighting < 8; ++sighting)
    jvm.note_access(state, {write, address, time_ns});
  return jvm.name_data(ip, address);
}

// Any address in the code cache passes for compiled code, and its last are never used.
uint64_t unused_code(const jvm::VmMemory& vm) {
  return vm.field(0, "CodeCache::_high_bound") - 4096;
}

void expect_simulator_agrees(const ClassLayout& real, const sim::hotspot::LayoutOptions& options) {
  namespace hotspot = sim::hotspot;
  const auto classes = hotspot::parse_java_classes(
      read_text_file(source_path("tests/symbols/programs/Objects.java")), "Objects.java");
  const auto simulated = hotspot::lay_out(hotspot::lineage_of(classes, "Objects.Mixed"), options);
  EXPECT_EQ(real.size, simulated.size);
  size_t fields = 0;
  for (const hotspot::Slot& slot : simulated.slots) {
    if (slot.kind != hotspot::Slot::Kind::Field) continue;
    const auto field = std::ranges::find(real.fields, slot.name, &ClassField::name);
    ASSERT_NE(field, real.fields.end()) << slot.name;
    EXPECT_EQ(std::tie(field->offset, field->size, field->is_volatile),
              std::tie(slot.offset, slot.size, slot.is_volatile))
        << slot.name;
    ++fields;
  }
  EXPECT_EQ(fields, 7);
}

void expect_names_agree(const TempDir& folder, int jdk, const Words& flags) {
  SCOPED_TRACE(testing::PrintToString(flags));
  const SleepingJvm sleeping(folder, jdk, flags);
  ASSERT_EQ(sleeping.places.size(), 14);
  const jvm::VmMemory vm = sleeping.memory();
  // Compiled code has the offset in the instruction, and Unsafe adds it beforehand.
  for (const bool interior : {false, true}) {
    jvm::Jvm jvm(vm);
    uint64_t ip = unused_code(vm);
    for (const auto& [reference, offset, name] : sleeping.places) {
      const uint64_t address = jvm.heap().decode(reference) + offset;
      // The first round learns how many collections there have been.
      touch(jvm, sleeping.places, address, interior ? 0 : offset, ++ip);
      const DataName found = touch(jvm, sleeping.places, address, interior ? 0 : offset, ip);
      EXPECT_EQ(found.path, name);
      EXPECT_EQ(found.field_address, address) << name;
    }
    Recording recording;
    jvm.annotate(recording);
    EXPECT_FALSE(recording.virtual_threads);
    EXPECT_THAT(recording.warnings, testing::IsEmpty());
    const auto mixed = std::ranges::find(recording.classes, "Objects$Mixed", &ClassLayout::name);
    ASSERT_NE(mixed, recording.classes.end());
    const jvm::HeapFormat format(vm);
    expect_simulator_agrees(
        *mixed, {{.jdk = vm.version() < 25 ? 17 : 25, .compact_headers = format.compact_headers},
                 format.compressed_classes,
                 format.compressed_references});
  }
}

class JvmNames : public testing::TestWithParam<int> {
 protected:
  void SetUp() override {
    NEEDS_JDK(GetParam());
    ASSERT_EQ(compile_java(folder_, "tests/symbols/programs/Objects.java").status, 0);
  }

  TempDir folder_;
};

TEST_P(JvmNames, AgreeWithTheJvmAndWithTheSimulator) {
  const int jdk = GetParam();
  expect_names_agree(folder_, jdk, {"-XX:+UseG1GC", "-Xmx64m"});
  expect_names_agree(folder_, jdk, {"-XX:+UseSerialGC", "-XX:-UseCompressedOops"});
  expect_names_agree(folder_, jdk,
                     {"-XX:+UseParallelGC", "-Xmx1g", "-XX:HeapBaseMinAddress=64g",
                      "-XX:-UseCompressedClassPointers"});
  if (jdk == 25) expect_names_agree(folder_, jdk, {"-XX:+UseG1GC", "-XX:+UseCompactObjectHeaders"});

  // What cannot be known is declared.
  const SleepingJvm sleeping(folder_, jdk, {"-XX:+UseZGC", "-Xmx64m"},
                             jdk >= 21 ? Words{"virtual"} : Words{});
  ASSERT_EQ(sleeping.places.size(), 14);
  jvm::Jvm jvm(sleeping.memory());
  const JavaPlace& place = sleeping.places[3];
  EXPECT_EQ(touch(jvm, sleeping.places, place.reference + place.offset, place.offset,
                  unused_code(sleeping.memory()))
                .path,
            "");
  std::vector<uint64_t> no_frames;
  jvm.unwind({}, {}, no_frames);
  Recording recording;
  jvm.annotate(recording);
  EXPECT_THAT(recording.warnings, testing::ElementsAre(HasSubstr("unavailable, because ZGC")));
  EXPECT_EQ(recording.virtual_threads, jdk >= 21);
}

INSTANTIATE_TEST_SUITE_P(Jdk, JvmNames, testing::Values(kInstalledJdk, 21, 25));

// A collection comes between each sample and its reading.
void expect_doubt_after_collections(const SleepingJvm& sleeping) {
  const jvm::VmMemory plain = sleeping.memory();
  const uint64_t counter = plain.field(0, "Universe::_collectedHeap") +
                           plain.offset("CollectedHeap::_total_collections");
  uint8_t collections = 0;
  jvm::Jvm jvm(sleeping.memory([&](int pid, uint64_t address, std::span<uint8_t> into) {
    const size_t got = read_process_memory(pid, address, into);
    if (address == counter) into[0] += collections;
    return got;
  }));
  const JavaPlace& place = sleeping.places[3];
  const auto name_after_collection = [&] {
    ++collections;
    return touch(jvm, sleeping.places, jvm.heap().decode(place.reference) + place.offset,
                 place.offset, unused_code(plain))
        .path;
  };
  EXPECT_EQ(name_after_collection(), "") << "something else may have been there";
  EXPECT_EQ(name_after_collection(), place.name) << "it was there before the sample and after";
}

void expect_hotspots_own_names(const SleepingJvm& sleeping) {
  const jvm::VmMemory vm = sleeping.memory();
  jvm::Jvm jvm(vm);
  const auto locked = jvm.heap().object_at(jvm.heap().decode(sleeping.places[11].reference));
  ASSERT_TRUE(locked);
  const uint64_t cache = locked->type->klass + vm.offset("Klass::_secondary_super_cache");
  const uint64_t owner = vm.offset("ObjectMonitor::_owner") - 2;  // from the tagged mark word
  EXPECT_EQ(touch(jvm, sleeping.places, cache, 0, unused_code(vm)).path,
            "Klass::_secondary_super_cache of Objects$Locked");
  EXPECT_EQ(
      touch(jvm, sleeping.places, vm.at(locked->address) + owner, owner, unused_code(vm) + 1).path,
      "inflated monitor of Objects$Locked");
}

// It walks real code and real classes, in which one read in so many comes back with a wrong byte.
void expect_survival_of_damage(const SleepingJvm& sleeping) {
  std::minstd_rand random(1);
  size_t frames = 0;
  for (const uint32_t rarity : {3, 10, 30, 100, 1000}) {
    bool damaged = false;
    jvm::Jvm jvm(sleeping.memory([&](int pid, uint64_t address, std::span<uint8_t> into) {
      const size_t got = read_process_memory(pid, address, into);
      if (damaged && got > 0 && random() % rarity == 0) into[random() % got] = uint8_t(random());
      return got;
    }));
    damaged = true;
    const jvm::VmMemory vm = sleeping.memory();
    for (uint64_t step = 0; step < 200; ++step) {
      const JavaPlace& place = sleeping.places[step % sleeping.places.size()];
      const uint64_t ip = vm.field(0, "CodeCache::_low_bound") + step * 4096;
      touch(jvm, sleeping.places, jvm.heap().decode(place.reference) + step * 4, 0, ip);
      frames += jvm.frames_at(ip).size();
    }
  }
  EXPECT_GE(frames, 1000);
}

TEST(JvmMemory, MayChangeOrBeDamaged) {
  NEEDS_JDK(kInstalledJdk);
  const TempDir folder;
  ASSERT_EQ(compile_java(folder, "tests/symbols/programs/Objects.java").status, 0);
  const SleepingJvm sleeping(folder, kInstalledJdk, {"-XX:+UseSerialGC"});
  ASSERT_EQ(sleeping.places.size(), 14);
  expect_hotspots_own_names(sleeping);
  expect_doubt_after_collections(sleeping);
  expect_survival_of_damage(sleeping);
}

}  // namespace
}  // namespace contend::test
