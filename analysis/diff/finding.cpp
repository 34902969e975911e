#include "analysis/diff/finding.hpp"

#include <array>
#include <filesystem>

#include "base/text.hpp"

namespace contend {
namespace {

constexpr std::array kFindingKindNames = {"false-sharing", "true-sharing", "mixed", "fence",
                                          "lock"};

// The optimiser's copies of a function, "f.constprop.0" or "f(int) [clone .cold]", are still f.
std::string source_function(const Frame& frame) {
  std::string name = frame.function;
  for (const char* suffix : {" [clone ", ".constprop", ".isra", ".part.", ".cold", ".llvm."})
    name = name.substr(0, name.find(suffix));
  return name;
}

bool lacks_symbol(const Frame& frame) { return frame.function.starts_with(frame.module + "+0x"); }

void note_place(const Frame& frame, uint64_t weight, Whereabouts& where) {
  const std::string file = std::filesystem::path(frame.file).filename();
  const std::string source = file.empty() ? "" : file + ':' + std::to_string(frame.line);
  where.functions.insert(source_function(frame));
  if (!source.empty()) where.sources.insert(source);
  if (double(weight) <= where.chief_weight) return;
  where.chief_function = source_function(frame);
  where.chief_source = source;
  where.chief_weight = double(weight);
}

std::string lasting_name(const LineAccess& access) {
  if (!access.name.field.empty()) return access.name.field;
  const Frame* frame = user_frame(access.stack);
  return frame == nullptr ? "unknown" : source_function(*frame);
}

void note_access(const LineAccess& access, Whereabouts& where, Finding& finding) {
  const DataName& name = access.name;
  const uint64_t base = name.element_size != 0 ? name.element_address : name.object_address;
  if (base != 0) where.offsets.insert(name.field_address - base);
  if (!name.type.empty()) finding.types.insert(name.type);
  const Frame* frame = user_frame(access.stack);
  if (frame == nullptr) return;
  note_place(*frame, access.samples, where);
  finding.functions.insert(source_function(*frame));
  if (lacks_symbol(*frame)) finding.anonymous_places.emplace(frame->module, access.offset);
}

Finding line_finding(const LineFinding& line, double samples) {
  constexpr double kMinorPart = 0.02;
  Finding finding{.kind = line.verdict == Sharing::False  ? FindingKind::FalseSharing
                          : line.verdict == Sharing::True ? FindingKind::TrueSharing
                                                          : FindingKind::Mixed,
                  .subject = line.subject,
                  .advice = line.advice,
                  .portion = {double(line.samples), samples},
                  .false_part = line.false_part,
                  .processes = line.processes};
  // A thread that pays little may still be the cause, so each is weighed against itself.
  std::map<int, double> seen_of_thread;
  std::map<std::pair<int, std::string>, double> seen_of_name;
  for (const LineAccess& access : line.accesses) {
    const auto seen = double(access.samples + access.sightings + access.watch_hits);
    seen_of_thread[access.tid] += seen;
    seen_of_name[{access.tid, lasting_name(access)}] += seen;
  }
  for (const LineAccess& access : line.accesses) {
    const std::string name = lasting_name(access);
    finding.all_names.insert(name);
    if (seen_of_name[{access.tid, name}] >= kMinorPart * seen_of_thread[access.tid])
      note_access(access, finding.names[name], finding);
  }
  return finding;
}

Finding fence_finding(const FenceFinding& fence, double samples) {
  const Frame& frame = *user_frame(fence.stack);
  const std::string name = fence.instruction + " in " + source_function(frame);
  Finding finding{.kind = FindingKind::Fence,
                  .subject = name,
                  .advice = fence.advice,
                  .portion = {double(fence.samples), samples},
                  .all_names = {name},
                  .functions = {source_function(frame)},
                  .processes = fence.processes};
  note_place(frame, fence.samples, finding.names[name]);
  if (lacks_symbol(frame)) finding.anonymous_places.emplace(frame.module, 0);
  return finding;
}

// A lock's share is of the time in which threads ran or waited for a lock. One long wait says no
// more than one sample does.
Finding lock_finding(const WaitFinding& lock, const Report& report) {
  const double period_ns = std::max(1.0, double(report.quality.method.period_ns));
  double all_ns = double(report.quality.counts.samples) * period_ns;
  for (const WaitFinding& other : report.locks.locks) all_ns += double(other.tally.wait_ns);
  const FutexTally& tally = lock.tally;
  const double wait_ns = std::max(1.0, double(tally.wait_ns));
  const double observations = std::min(
      wait_ns / period_ns, double(tally.woken + tally.timeouts + tally.interrupted + tally.open));
  Whereabouts where;
  for (const WaitSite& site : lock.waiters) {
    if (const Frame* frame = user_frame(site.stack)) note_place(*frame, site.wait_ns, where);
  }
  Finding finding{.kind = FindingKind::Lock,
                  .subject = lock.name,
                  .advice = lock.advice,
                  .portion = {observations, observations * all_ns / wait_ns},
                  .names = {{lock.name, where}},
                  .all_names = {lock.name},
                  .types = {lock.name.substr(0, lock.name.find("::"))},
                  .functions = where.functions,
                  .processes = lock.processes};
  if (const size_t offset = lock.name.find("+0x"); offset != std::string::npos)
    finding.anonymous_places.emplace(lock.name.substr(0, offset), 0);
  return finding;
}

}  // namespace

const char* to_string(FindingKind kind) { return kFindingKindNames.at(size_t(kind)); }

std::optional<FindingKind> parse_finding_kind(std::string_view word) {
  const std::string lower = lower_case(word);
  for (size_t kind = 0; kind < kFindingKindNames.size(); ++kind) {
    const std::string name = kFindingKindNames[kind];
    if (lower == name || lower == name + "s") return FindingKind(kind);
  }
  return std::nullopt;
}

std::vector<Finding> findings_of(const Report& report) {
  const auto samples = double(report.quality.counts.samples);
  std::vector<Finding> findings;
  for (size_t index = 0; index < report.lines.size(); ++index)
    findings.emplace_back(line_finding(report.lines[index], samples)).index = index;
  for (size_t index = 0; index < report.fences.size(); ++index) {
    if (!report.fences[index].contended)
      findings.emplace_back(fence_finding(report.fences[index], samples)).index = index;
  }
  for (size_t index = 0; index < report.locks.locks.size(); ++index)
    findings.emplace_back(lock_finding(report.locks.locks[index], report)).index = index;
  return findings;
}

std::string blind_to(FindingKind kind, const Report& report) {
  if (kind != FindingKind::Lock) return report.quality.reason;
  return report.locks.observed ? "" : "Locks were not observed: " + report.locks.reason;
}

}  // namespace contend
