// Any scenario is either played or refused with an Error.
#include "sim/hotspot/stepper.hpp"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace contend::sim::hotspot;
  constexpr JvmOptions kModes[] = {
      {}, {.biased = true}, {.jdk = 25}, {.jdk = 25, .compact_headers = true}};
  try {
    const std::vector<Step> steps = parse_scenario({std::string(data, data + size)});
    for (const JvmOptions& options : kModes) play_scenario(options, steps);
  } catch (const contend::Error&) {
    return 0;
  }
  return 0;
}
