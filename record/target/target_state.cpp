#include "record/target/target_state.hpp"

#include "record/target/pointed_words.hpp"
#include "symbols/runtime.hpp"

namespace contend {

SampleContext TargetState::unwind(std::shared_ptr<const ProcessImage> image,
                                  const ThreadState& state) {
  std::vector<uint64_t> calls = symbolizer.unwind(*image, state);
  if (!calls.empty()) calls.erase(calls.begin());
  Runtime* runtime = symbolizer.runtime_of(*image);
  const uint64_t task = runtime != nullptr ? runtime->task_of(*image, state) : 0;
  return {std::move(image), state, std::move(calls), nullptr, uint32_t(task ^ task >> 32)};
}

ObservedAccess TargetState::observe(const Event& event, int cpu, SampleContext& context,
                                    const DecodedAccess& decoded, Sighting sighting) {
  allocations.note(context.image, event.tid, decoded.address, event.time_ns);
  tell_runtime(*context.image, context.state,
               {*decoded.instruction, decoded.address, event.time_ns});
  const SiteId site = sites.intern(context, decoded.instruction->address);
  const bool blamed = sighting == Sighting::Blamed;
  Site::Example* example = sites.note_access(site, context, decoded.address, blamed);
  if (example != nullptr && blamed && threads.is_hot(++example->samples) && read_memory &&
      !example->pointed_words)
    example->pointed_words = pointed_words(event.pid, example->state->view(), read_memory);
  return {.time_ns = since_start(event.time_ns),
          .location = processes.locate(event.pid, decoded.address),
          .address = decoded.address,
          .tid = event.tid,
          .site = site,
          .cpu = int16_t(cpu),
          .size = decoded.instruction->access_size,
          .kind = decoded.instruction->kind,
          .sighting = sighting,
          .task = context.task};
}

}  // namespace contend
