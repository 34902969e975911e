// Remembers which heap block each sampled address was in, until the report knows which matter.
#pragma once

#include <map>
#include <memory>

#include "model/allocation.hpp"
#include "model/recording.hpp"
#include "symbols/symbolizer.hpp"

namespace contend {

class AllocationNotes {
 public:
  // With an empty finder, the other calls do nothing.
  explicit AllocationNotes(HeapBlockFinder finder) : finder_(std::move(finder)) {}

  void note(const std::shared_ptr<const ProcessImage>& image, int tid, uint64_t address,
            uint64_t time_ns);
  // Gives every touch of the recording's lines its block, and warns if none has one.
  void annotate(Recording& recording, Symbolizer& symbolizer) const;

 private:
  struct Note {
    HeapBlock block;
    std::shared_ptr<const ProcessImage> image;
    uint64_t lead = 0;  // how many more samples saw this block there than saw another
  };

  HeapBlockFinder finder_;
  std::map<std::pair<int, uint64_t>, Note> notes_;
};

}  // namespace contend
