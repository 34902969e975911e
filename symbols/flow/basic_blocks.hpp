// A function's flow graph grouped into basic blocks, and which blocks dominate which.
#pragma once

#include <vector>

#include "symbols/decode/listing.hpp"

namespace contend::symbols {

class BasicBlocks {
 public:
  struct Block {
    size_t first = 0;  // positions in the code
    size_t end = 0;
    std::vector<size_t> predecessors;
    std::vector<size_t> successors;
    size_t rank = 0;       // in order()
    size_t dominator = 0;  // the nearest; itself for the entry and for a block with no known way in
  };

  explicit BasicBlocks(const Listing& code);

  size_t size() const { return blocks_.size(); }
  const Block& operator[](size_t index) const { return blocks_[index]; }
  // Reverse postorder from the entry, then the blocks that it does not reach.
  const std::vector<size_t>& order() const { return order_; }
  size_t block_of(size_t position) const;
  // Whether every way to block `later` passes through `earlier`.
  bool dominates(size_t earlier, size_t later) const;

 private:
  void split(const Listing& code);
  void connect(const Listing& code);
  void sort_blocks();
  void find_dominators();

  std::vector<Block> blocks_;
  std::vector<size_t> order_;
  size_t reached_ = 0;
};

}  // namespace contend::symbols
