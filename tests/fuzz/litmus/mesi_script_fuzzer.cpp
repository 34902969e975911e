// Any text is either a `sim mesi` script that plays, or an Error.
#include "base/error.hpp"
#include "sim/mesi/stepper.hpp"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace contend::sim::mesi;
  try {
    play(parse_script({reinterpret_cast<const char*>(data), size}, "fuzz"));
  } catch (const contend::Error&) {
    return 0;
  }
  return 0;
}
