#include "analysis/resolve/profiler.hpp"

#include <bit>
#include <utility>

#include "analysis/detect/byte_mask.hpp"
#include "analysis/resolve/site_namer.hpp"

namespace contend {
namespace {

// Long enough to see a line with half a percent of the samples several times.
constexpr uint64_t kEpochNs = 2'000'000'000;
constexpr size_t kMostAccessesInEpoch = 200'000;
constexpr size_t kMostTracks = 200'000;
constexpr uint64_t kLowestAddress = 4096;

ObservedAccess sighted(const DecodedAccess& access, int cpu, Sighting sighting) {
  return {.address = access.address,
          .cpu = int16_t(cpu),
          .size = access.instruction->access_size,
          .kind = access.instruction->kind,
          .sighting = sighting};
}

std::span<const uint64_t> callers_in(const std::vector<uint64_t>& unwound) {
  return std::span(unwound).subspan(unwound.empty() ? 0 : 1);
}

}  // namespace

Profiler::Profiler(Symbolizer& symbolizer, ProfilerOptions options)
    : symbolizer_(symbolizer),
      options_(std::move(options)),
      code_(symbolizer, options_.read_memory),
      paces_(symbolizer, code_, options_.method.period_ns) {
  recording_.method = options_.method;
  for (const uint32_t size : options_.line_sizes)
    trackers_.emplace_back(size, options_.method.period_ns);
}

uint64_t Profiler::since_start(uint64_t time_ns) const {
  return time_ns - std::min(time_ns, start_ns_.value_or(time_ns));
}

void Profiler::handle(const Event& event) {
  // perf gives no time to the records that it makes up for what was there already.
  if (!start_ns_ && event.time_ns != 0) start_ns_ = event.time_ns;
  const uint64_t now_ns = since_start(event.time_ns);
  recording_.duration_ns = std::max(recording_.duration_ns, now_ns);
  if (recording_.duration_ns - epoch_start_ns_ > kEpochNs || epoch_.size() > kMostAccessesInEpoch)
    close_epoch();

  SampleCounts& counts = recording_.counts;
  const auto* sample = std::get_if<Sample>(&event.what);
  if (sample != nullptr && options_.watch_planner &&
      options_.watch_planner->disturbs(event.tid, now_ns))
    return;
  if (sample != nullptr && sample->precise && options_.method.period_ns != 0) {
    // Beside a timer, only the timer's samples stand for time.
    if (sample->hardware && !sample->in_kernel) add_hardware_sample(event, *sample);
    return;
  }
  threads_.apply(event, now_ns);
  if (sample == nullptr) {
    processes_.apply(with_file_retained(event));
    resolved_.forget();
  }
  if (sample != nullptr) {
    ++counts.samples;
    if (sample->hardware) {
      add_hardware_sample(event, *sample);
    } else if (!sample->in_kernel &&
               (!options_.method.hardware || options_.method.period_ns != 0)) {
      add_timer_sample(event, *sample);
    }
  } else if (const auto* hit = std::get_if<WatchHit>(&event.what)) {
    if (options_.watch_planner) add_watch_hit(event, *hit);
  } else if (const auto* mapped = std::get_if<Mapped>(&event.what)) {
    if (mapped->mapping.path == "[stack]") stack_tops_.insert(mapped->mapping.end);
  } else if (const auto* lost = std::get_if<Lost>(&event.what)) {
    (lost->metadata ? counts.lost_metadata : counts.lost) += lost->count;
  } else if (std::holds_alternative<Throttled>(event.what)) {
    ++counts.throttled;
  }
}

Event Profiler::with_file_retained(Event event) {
  auto* mapped = std::get_if<Mapped>(&event.what);
  if (mapped != nullptr && mapped->mapping.executable)
    symbolizer_.retain(event.pid, mapped->mapping, event.time_ns);
  return event;
}

void Profiler::add_timer_sample(const Event& event, const Sample& sample) {
  const ThreadState& state = sample.state;
  if (!state.registers.has(Registers::kStackPointer)) return void(++recording_.counts.no_registers);
  const auto image = processes_.image(event.pid);
  paces_.add_sample(event, sample, *image);
  const auto position = code_.find(*image, state.registers.ip());
  if (!position) return void(++recording_.counts.no_code);

  const DecodedSample decoded =
      decode_sample(*position->code, position->index, state,
                    [&](uint64_t address) { return steady_pointer(event.pid, address); });
  if (decoded.address_unknown) ++recording_.counts.no_address;
  if (decoded.accesses.empty() && decoded.fence == nullptr) return;

  const std::vector<uint64_t> unwound = symbolizer_.unwind(*image, state);
  SampleContext context{image, state, callers_in(unwound)};
  std::optional<SiteId> blamed_site;
  for (const DecodedAccess& access : decoded.accesses) {
    if (access.address < kLowestAddress) continue;
    const ObservedAccess observed =
        observe(event, context, access.instruction->address,
                sighted(access, sample.cpu, access.blamed ? Sighting::Blamed : Sighting::Nearby));
    const bool believed = believes(access);
    if (access.blamed && options_.watch_planner)
      options_.watch_planner->note_sample(observed, believed);
    if (access.blamed) blamed_site = observed.site;
    if (believed) epoch_.push_back(observed);
  }
  if (decoded.fence != nullptr) {
    const SiteId site = sites_.intern(context, decoded.fence->address);
    FenceEvidence& fence = fences_[{site, blamed_site.value_or(site)}];
    if (fence.samples == 0) fence = {isa::name_of(*decoded.fence), decoded.fence->fence};
    ++fence.samples;
  }
  // Last, because it may end the life of the decoded instructions.
  if (blamed_site) paces_.follow(event.tid, *image, sites_[*blamed_site].calls);
}

void Profiler::add_watch_hit(const Event& event, const WatchHit& hit) {
  ++recording_.counts.watch_hits;
  options_.watch_planner->note_trap(event.tid, since_start(event.time_ns));
  const auto image = processes_.image(event.pid);
  const auto position = code_.find(*image, hit.state.registers.ip());
  const auto access =
      position ? decode_watch_hit(*position->code, position->index, hit.state, hit.address)
               : std::nullopt;
  if (!access) return;
  const std::vector<uint64_t> unwound = symbolizer_.unwind(*image, hit.state);
  SampleContext context{image, hit.state, callers_in(unwound)};
  options_.watch_planner->note_hit(observe(event, context, access->instruction->address,
                                           sighted(*access, hit.cpu, Sighting::Watched)),
                                   threads_);
}

ObservedAccess Profiler::observe(const Event& event, SampleContext& context, uint64_t ip,
                                 ObservedAccess access) {
  access.time_ns = since_start(event.time_ns);
  access.location = processes_.locate(event.pid, access.address);
  access.tid = event.tid;
  allocations_.note(context.image, event.tid, access.address, event.time_ns);
  access.site = sites_.intern(context, ip);
  sites_.note_access(access.site, context, access.address, access.sighting == Sighting::Blamed);
  return access;
}

// An access on one of several ways to a sample might be on a path that is never taken. It counts
// only while other samples, or a watchpoint, keep showing that it runs.
bool Profiler::believes(const DecodedAccess& access) {
  constexpr uint64_t kSuppositionsPerProof = 16;
  Track& track = tracks_[access.instruction->address];
  if (access.certain) {
    ++track.proven;
    return true;
  }
  if (track.supposed >= track.proven * kSuppositionsPerProof) return false;
  ++track.supposed;
  return true;
}

// The word is read some milliseconds after the sample, so it is trusted only if it has not changed
// since it was last needed.
std::optional<uint64_t> Profiler::steady_pointer(int pid, uint64_t address) {
  std::array<uint8_t, sizeof(uint64_t)> bytes{};
  if (!options_.read_memory || options_.read_memory(pid, address, bytes) != bytes.size())
    return std::nullopt;
  const auto value = std::bit_cast<uint64_t>(bytes);
  return std::exchange(pointers_[{pid, address}], value) == value ? std::optional(value)
                                                                  : std::nullopt;
}

WatchRequest Profiler::next_watch(uint64_t now_ns) {
  if (!options_.watch_planner) return {};
  close_watch_window(since_start(now_ns));
  return options_.watch_planner->plan(since_start(now_ns), threads_, processes_);
}

void Profiler::watch_opened(uint64_t began_ns, uint64_t armed_ns, bool complete) {
  ++recording_.counts.watch_windows;
  options_.watch_planner->window_opened(since_start(armed_ns), armed_ns - began_ns, complete);
}

void Profiler::close_watch_window(uint64_t now_ns) {
  constexpr float kFrequent = 0.01;
  constexpr uint64_t kProofsPerHit = 20;
  for (const ObservedAccess& hit : options_.watch_planner->window_closed(now_ns, threads_)) {
    if (hit.greatest_cost >= kFrequent)
      tracks_[sites_[hit.site].calls.front()].proven += kProofsPerHit;
    epoch_.push_back(hit);
  }
}

void Profiler::close_epoch() {
  if (options_.watch_planner) close_watch_window(recording_.duration_ns);
  std::vector<bool> in_use(sites_.capacity());
  for (LineTracker& tracker : trackers_) {
    tracker.add_epoch(epoch_, threads_);
    tracker.mark_sites(in_use);
  }
  for (const auto& [key, fence] : fences_) in_use[key.site] = in_use[key.waited_for] = true;
  hardware_.mark_sites(in_use);
  sites_.sweep(in_use);
  instructions_.clear();
  resolved_.forget();
  threads_.start_epoch();
  epoch_.clear();
  pointers_.clear();
  if (tracks_.size() > kMostTracks) tracks_.clear();
  epoch_start_ns_ = recording_.duration_ns;
}

Recording Profiler::finish(std::optional<uint64_t> end_ns) {
  recording_.duration_ns = std::max(recording_.duration_ns, since_start(end_ns.value_or(0)));
  close_epoch();
  recording_.threads = threads_.finish(recording_.duration_ns);
  recording_.scheduling = threads_.scheduling();
  recording_.activity_step_ns = trackers_.front().activity_step_ns();
  recording_.counts.dropped = trackers_.front().dropped_samples();
  name_everything();
  return std::move(recording_);
}

void Profiler::name_everything() {
  SiteNamer namer(sites_, stack_tops_, symbolizer_, recording_);
  std::unordered_map<SiteId, uint64_t> contended;
  for (LineTracker& tracker : trackers_) {
    if (options_.watch_planner) tracker.add_probes(*options_.watch_planner);
    tracker.link(hardware_, int(recording_.lines.size()));
    for (LineEvidence& line : tracker.take_lines()) {
      for (Touch& touch : line.touches) {
        const SiteId site = touch.stack;
        if (line.size == kLineBytes) contended[site] += touch.contended + touch.scattered;
        touch.rhythm = paces_.rhythm_of(touch.tid, *sites_[site].image, sites_[site].calls);
        touch.stack = namer.stack_of(site);
        touch.name = namer.name_of(site, touch.address);
      }
      share_names_within(line, recording_.names);
      recording_.lines.push_back(std::move(line));
    }
  }
  for (auto& [key, fence] : fences_) {
    fence.stack = namer.stack_of(key.site);
    fence.contended = fence.samples * contended[key.waited_for] /
                      std::max<uint64_t>(sites_[key.waited_for].samples, 1);
    recording_.fences.push_back(std::move(fence));
  }
  recording_.hardware = hardware_.finish([&](HardwareLine& line, SiteId site, uint64_t address) {
    line.stack = namer.stack_of(site);
    line.name = namer.name_of(site, address);
  });
  recording_.warnings = symbolizer_.warnings();
  allocations_.annotate(recording_, symbolizer_);
}

}  // namespace contend
