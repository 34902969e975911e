// Which processor this is, as far as its counters are concerned.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace contend {

enum class Microarchitecture {
  Unknown,
  Haswell,  // and Broadwell, with one socket
  HaswellServer,
  SkylakeServer,
  IceLakeServer,
  SapphireRapids,  // and Emerald and Granite Rapids
  GoldenCove,      // the P-cores of Alder and Raptor Lake
  Gracemont,       // their E-cores
  Zen2,
  Zen3,
  Zen4,
  Zen5,
  Neoverse,
};

// The perf_event types of the two PMUs of a hybrid processor.
struct HybridPmus {
  uint32_t performance;
  uint32_t efficiency;
};

struct CpuIdentity {
  Microarchitecture core = Microarchitecture::Unknown;
  std::string generation;  // "Zen 3"; empty when unknown
  std::string model_name;
  bool virtualised = false;
  std::optional<HybridPmus> hybrid;

  static CpuIdentity parse(std::string_view cpuinfo);
  static CpuIdentity current();
};

}  // namespace contend
