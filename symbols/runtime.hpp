// What a language's runtime knows of a process, and its ELF and DWARF do not say.
//
// One object serves all the processes of its language. A runtime's tables may be torn, damaged or
// gone at any moment, so no call throws, every walk is bounded, and what cannot be read stays
// unnamed.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "model/names.hpp"
#include "model/process_image.hpp"
#include "symbols/isa/instruction.hpp"

namespace contend {

struct Recording;

// An access near a sample.
struct SampledAccess {
  const Instruction& instruction;
  uint64_t address = 0;  // 0 when it is not known
  uint64_t time_ns = 0;  // of the sample, on the monotonic clock
  // A fence that the sample waited for, and that belongs to this access or is the same instruction.
  const Instruction* fence = nullptr;
};

class Runtime {
 public:
  virtual ~Runtime() = default;

  // Each new executable mapping of any process.
  virtual void note_mapping(int /*pid*/, const Mapping& /*mapping*/) {}
  // Asked for every sample. The calls below get only images for which it was true.
  virtual bool runs_in(const ProcessImage& image) = 0;

  // These three come while the process runs, so they must be cheap, and they keep whatever will be
  // needed once it has gone.

  // `addresses` is the stack as call frame information gives it, and `frames` has the registers of
  // each entry. The runtime corrects or continues it, with any numbers that frames_at() can name.
  virtual void unwind(const ProcessImage& /*image*/, const ThreadState& /*state*/,
                      std::span<const Registers> /*frames*/, std::vector<uint64_t>& /*addresses*/) {
  }
  virtual void note_access(const ProcessImage& /*image*/, const ThreadState& /*state*/,
                           const SampledAccess& /*access*/) {}
  // The goroutine or the like that a thread is running, or 0 for the thread's own work.
  virtual uint64_t task_of(const ProcessImage& /*image*/, const ThreadState& /*state*/) {
    return 0;
  }

  // These come afterwards. An empty answer leaves the question to ELF and DWARF.

  // Innermost first, with inlined frames.
  virtual Stack frames_at(const ProcessImage& image, uint64_t address, bool is_return_address) = 0;
  // The address 0 asks for the data that a fence or an atomic instruction belongs to.
  virtual DataName name_data(const ProcessImage& /*image*/, uint64_t /*access_ip*/,
                             uint64_t /*address*/) {
    return {};
  }
  // Once the recording has its names: adds warnings, and whatever else a report needs.
  virtual void annotate(Recording& /*recording*/) {}
};

}  // namespace contend
