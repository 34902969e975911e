// Any text is either a litmus test that can be explored, explained and fixed, or an Error.
#include "sim/litmus/study.hpp"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace contend::sim::litmus;
  const Options options{
      .model = kModels[size % kModels.size()], .loop_bound = 2, .state_limit = 200};
  try {
    const Study result = study({reinterpret_cast<const char*>(data), size}, "fuzz",
                               {options, size % 2 == 0, size % 7 == 0});
    result.program.question.condition_text();
    for (const Outcome& outcome : result.exploration.outcomes)
      result.program.format_outcome(outcome);
  } catch (const contend::Error&) {
    return 0;
  }
  return 0;
}
