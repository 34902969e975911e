// Any text is either refused with an Error or laid out with no gap unaccounted for and no overlap.
#include <cstdlib>

#include "sim/hotspot/object_layout.hpp"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace contend::sim::hotspot;
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  const LayoutOptions options{.jvm = {.jdk = size % 2 == 0 ? 17 : 25}};
  try {
    const auto array = parse_java_array(text);
    const ObjectLayout layout =
        array ? lay_out(*array, options)
              : lay_out(lineage_of(parse_java_classes(text, "input"), ""), options);
    uint64_t end = 0;
    for (const Slot& slot : layout.slots) {
      if (slot.offset != end) std::abort();
      end = slot.end();
    }
  } catch (const contend::Error&) {
    return 0;
  }
  return 0;
}
