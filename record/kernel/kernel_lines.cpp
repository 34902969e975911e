#include "record/kernel/kernel_lines.hpp"

#include <algorithm>
#include <map>

#include "model/cache_line.hpp"

namespace contend {
namespace {

struct NamedTouch {
  SiteId site;
  symbols::KernelName name;
};

// The same bytes go by the fullest name that any code gives them.
void share_fullest_names(const LineEvidence& line, std::vector<NamedTouch>& named) {
  const auto rank = [](const symbols::KernelName& name) {
    return std::pair(name.detail, name.object_size);
  };
  std::map<uint64_t, symbols::KernelName> fullest;
  for (size_t index = 0; index < named.size(); ++index) {
    const symbols::KernelName& name = named[index].name;
    const uint64_t address = line.touches[index].address;
    const uint64_t start = address - name.offset_in_field;
    const uint64_t end =
        std::min(std::max(start + name.field_size, address + 1), line.address + line.size);
    for (uint64_t at = std::max(start, line.address); at < end; ++at) {
      const auto [known, added] = fullest.try_emplace(at);
      if (!added && rank(known->second) >= rank(name)) continue;
      known->second = name;
      known->second.offset_in_field = at - start;
    }
  }
  for (size_t index = 0; index < named.size(); ++index)
    named[index].name = fullest.at(line.touches[index].address);
}

DataName data_name(const symbols::KernelName& name, const Touch& touch) {
  const uint64_t field_address = touch.address - name.offset_in_field;
  return {.path = name.path,
          .field = name.path,
          .type = name.type,
          .object_address = field_address - name.field_offset,
          .object_size = name.object_size,
          .field_address = field_address,
          .field_size = name.field_size != 0 ? name.field_size : touch.size};
}

// A line's address would tell where the kernel keeps its memory, so it gets its number instead.
void make_up_addresses(LineEvidence& line, size_t number) {
  constexpr int kBitsApart = 32;
  const uint64_t address = (uint64_t{number + 1} << kBitsApart) + line.address % kPairBytes;
  for (Touch& touch : line.touches) touch.address += address - line.address;
  line.address = address;
}

}  // namespace

KernelLines::KernelLines(TargetState& target, uint64_t period_ns)
    : target_(target), threads_(period_ns) {
  for (const uint32_t size : {kLineBytes, kPairBytes}) trackers_.emplace_back(size, period_ns);
}

// The table leaves samples in the kernel out of its timing, so it is not told which are.
void KernelLines::note_thread(const Event& event) {
  const uint64_t time_ns = target_.since_start(event.time_ns);
  if (std::holds_alternative<Sample>(event.what)) {
    threads_.apply({event.time_ns, event.pid, event.tid, Sample{}}, time_ns);
  } else {
    threads_.apply(event, time_ns);
  }
}

bool KernelLines::add(const Event& event, const Sample& sample, const KernelState& state,
                      const Listing& code, size_t now) {
  DecodedSample decoded = decode_sample(code, now, {state.registers});
  // A copy moves data, which has to move, and the program's memory is its own samples' business.
  std::erase_if(decoded.accesses, [](const DecodedAccess& access) {
    return access.instruction->bulk || !is_kernel_address(access.address);
  });
  if (std::ranges::none_of(decoded.accesses, &DecodedAccess::blamed))
    return !decoded.address_unknown;
  const SampleContext context = unwind_from_kernel(target_, event.pid, state);
  for (const DecodedAccess& access : decoded.accesses) {
    const Instruction& instruction = *access.instruction;
    epoch_.push_back({.time_ns = target_.since_start(event.time_ns),
                      .location = {.offset = access.address},
                      .address = access.address,
                      .tid = event.tid,
                      .site = sites_.intern(context, instruction.address),
                      .cpu = int16_t(sample.cpu),
                      .size = instruction.access_size,
                      .kind = instruction.kind,
                      .sighting = access.blamed ? Sighting::Blamed : Sighting::Nearby,
                      .failed_swap = decoded.swap_failed && &instruction == decoded.fence});
  }
  return true;
}

void KernelLines::end_epoch() {
  SiteMarks in_use(sites_.capacity());
  for (LineTracker& tracker : trackers_) {
    tracker.add_epoch(epoch_, threads_);
    tracker.mark_sites(in_use);
  }
  has_lines_ = std::find(in_use.begin(), in_use.end(), true) != in_use.end();
  sites_.sweep(in_use);
  threads_.start_epoch();
  epoch_.clear();
}

void KernelLines::finish(symbols::KernelNamer& namer, KernelStacks& stacks,
                         KernelEvidence& evidence) {
  evidence.activity_step_ns = trackers_.front().activity_step_ns();
  for (LineTracker& tracker : trackers_) {
    std::map<uint64_t, std::vector<NamedTouch>> named_by_line;
    const auto name_touch = [&](Touch& touch, LineEvidence& line, SiteId site) {
      if (is_lone(touch)) return;
      named_by_line[line.address].push_back(
          {site, namer.name_access(kernel_calls(sites_[site]), touch.address)});
    };
    for (LineEvidence& line : tracker.take_lines(name_touch)) {
      if (line.touches.empty()) continue;
      std::vector<NamedTouch>& named = named_by_line[line.address];
      share_fullest_names(line, named);
      line.lone_touches.clear();
      make_up_addresses(line, evidence.lines.size());
      std::map<std::pair<std::string, uint64_t>, NameId> ids;
      for (size_t index = 0; index < named.size(); ++index) {
        Touch& touch = line.touches[index];
        const Site& site = sites_[named[index].site];
        DataName name = data_name(named[index].name, touch);
        const auto [id, added] =
            ids.try_emplace({name.path, name.field_address}, evidence.names.next_id());
        if (added) evidence.names.push_back(std::move(name));
        touch.name = id->second;
        touch.stack = stacks.of(site);
        add_process(line.processes, site.image->owner());
      }
      evidence.lines.push_back(std::move(line));
    }
  }
}

}  // namespace contend
