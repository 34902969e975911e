// The stacks at which one Go process waits and wakes, what they wait for, and its name.
#pragma once

#include <map>
#include <memory>
#include <optional>

#include "model/goroutines.hpp"
#include "record/go/wait_ledger.hpp"
#include "symbols/symbolizer.hpp"

namespace contend::go {

struct WaitCause {
  WaitKind kind = WaitKind::Runtime;
  uint64_t semaphore_offset = 0;  // within the lock
};

// From the frames that called the runtime's semaphore.
WaitCause cause_of(const Stack& stack);

class WaitPlaces {
 public:
  // `acquire_address` is the start of the function whose stack the events have.
  WaitPlaces(Symbolizer& symbolizer, std::shared_ptr<const ProcessImage> image,
             uint64_t acquire_address)
      : symbolizer_(symbolizer), image_(std::move(image)), acquire_address_(acquire_address) {}

  // Empty for the runtime's own semaphores.
  std::optional<Wait> wait_of(const SemaphoreEvent& event);
  StackId stack_of(std::span<const uint64_t> calls) { return place_of(calls).stack; }

  const StackTable& stacks() const { return stacks_; }
  const ProcessImage& image() const { return *image_; }
  // It may read DWARF. The path is empty when the lock has no name.
  DataName name_of(const LockId& lock, const LockWaits& waits);

 private:
  struct Place {
    StackId stack;
    WaitCause cause;
  };
  // A waiter's stack, kept in memory only, to find the variable that leads to its lock.
  struct Example {
    uint64_t lock;
    uint64_t semaphore;
    uint64_t stack_pointer;
    std::vector<uint8_t> stack;
    std::optional<DataName> name;
  };
  struct ByContents {
    using is_transparent = void;
    bool operator()(std::span<const uint64_t> one, std::span<const uint64_t> other) const;
  };

  const Place& place_of(std::span<const uint64_t> calls);
  const DataName& name_of(Example& example);

  Symbolizer& symbolizer_;
  std::shared_ptr<const ProcessImage> image_;
  uint64_t acquire_address_;
  StackTable stacks_;
  std::map<std::vector<uint64_t>, Place, ByContents> places_;
  std::map<StackId, std::vector<Example>> examples_;
  size_t example_count_ = 0;
};

}  // namespace contend::go
