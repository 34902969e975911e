#include "record/kernel/kernel_recorder.hpp"

#include <algorithm>

namespace contend {
namespace {

// A timer's interrupt waits for as long as interrupts are off. It comes straight after the
// instruction that allows them again, or one later, with registers that say nothing of that time.
bool was_held_back(const Listing& code, size_t now, int steps = 2) {
  return steps > 0 && std::ranges::any_of(code.predecessors(now), [&](const auto& way) {
           return code[way.index].opcode == Opcode::AllowInterrupts ||
                  was_held_back(code, way.index, steps - 1);
         });
}

}  // namespace

void KernelRecorder::add(const Event& event) {
  if (const auto* wait = std::get_if<KernelWait>(&event.what))
    return locks_.add_wait(event.pid, *wait);
  const auto* sample = std::get_if<Sample>(&event.what);
  if (sample != nullptr || std::holds_alternative<Exited>(event.what)) lines_.note_thread(event);
  if (sample == nullptr) return;
  ++all_samples_;
  if (sample->kernel && !sample->kernel->calls.empty() && is_busy(sample->kernel->calls.front()))
    add_sample(event, *sample, *sample->kernel);
}

bool KernelRecorder::is_busy(uint64_t ip) {
  constexpr uint32_t kFewestAtInstruction = 3;
  constexpr double kBusyShare = 0.001;
  // Reading the kernel's symbols is too dear for a program that hardly goes there.
  constexpr uint64_t kFewestInKernel = 32;
  constexpr double kLeastKernelShare = 0.01;
  const uint32_t samples = ++samples_at_[ip];
  const auto all = double(all_samples_);
  ++kernel_samples_;
  return samples >= kFewestAtInstruction && samples >= kBusyShare * all &&
         (source_.is_read() || (kernel_samples_ >= kFewestInKernel &&
                                double(kernel_samples_) >= kLeastKernelShare * all));
}

void KernelRecorder::add_sample(const Event& event, const Sample& sample,
                                const KernelState& state) {
  symbols::KernelImage* image = source_.image();
  if (image == nullptr || is_tracing(*image, state.calls)) return;
  const symbols::KernelSymbol* function = image->function_of(state.calls, 0);
  const Listing* code = function != nullptr ? &image->code_of(*function) : nullptr;
  const auto now = code != nullptr ? code->index_of(state.calls.front()) : std::nullopt;
  if (!now) return void(++evidence_.unresolved);
  if (was_held_back(*code, *now)) {
    ++evidence_.unattributed;
    locks_.add_held_back(state, *image);
  } else if (!locks_.add_spinning(event.pid, state, *image) &&
             !lines_.add(event, sample, state, *code, *now)) {
    ++evidence_.unresolved;
  }
}

void KernelRecorder::end_epoch() {
  lines_.end_epoch();
  for (auto& [ip, samples] : samples_at_) samples /= 2;
  std::erase_if(samples_at_, [](const auto& entry) { return entry.second == 0; });
  kernel_samples_ /= 2;
  all_samples_ /= 2;
}

KernelEvidence KernelRecorder::finish() {
  if (symbols::KernelImage* image =
          lines_.has_lines() || locks_.has_waits() ? source_.image() : nullptr) {
    symbols::KernelNamer namer(*image);
    KernelStacks stacks(*image, target_.symbolizer, evidence_.stacks);
    lines_.finish(namer, stacks, evidence_);
    evidence_.locks = locks_.finish(*image, namer, stacks);
  }
  evidence_.reason = source_.refusal();
  evidence_.observed = evidence_.reason.empty();
  evidence_.waits_traced = evidence_.observed && source_.waits_traced();
  return std::move(evidence_);
}

}  // namespace contend
