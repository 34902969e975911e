#include "symbols/flow/basic_blocks.hpp"

#include <algorithm>

namespace contend::symbols {

BasicBlocks::BasicBlocks(const Listing& code) {
  if (code.size() == 0) return;
  split(code);
  connect(code);
  sort_blocks();
  find_dominators();
}

void BasicBlocks::split(const Listing& code) {
  std::vector<bool> starts(code.size() + 1);
  for (size_t i = 0; i < code.size(); i++) {
    if (code[i].flow == Flow::Next || code[i].flow == Flow::Call) continue;
    starts[i + 1] = true;
    for (const size_t next : code.successors(i)) starts[next] = true;
  }
  for (size_t i = 0; i < code.size(); i++) {
    if (i == 0 || starts[i]) blocks_.push_back({.first = i});
    blocks_.back().end = i + 1;
  }
}

void BasicBlocks::connect(const Listing& code) {
  const auto link = [&](size_t from, size_t to) {
    blocks_[from].successors.push_back(to);
    blocks_[to].predecessors.push_back(from);
  };
  std::vector<size_t> table_jumps;
  for (size_t i = 0; i < blocks_.size(); i++) {
    const std::vector<size_t> next = code.successors(blocks_[i].end - 1);
    for (auto to = next.rbegin(); to != next.rend(); ++to) link(i, block_of(*to));
    const Instruction& last = code[blocks_[i].end - 1];
    const bool by_table = last.access_size == 0 || last.access_address.index >= 0;
    if (last.flow == Flow::Jump && last.target == 0 && by_table) table_jumps.push_back(i);
  }
  // Code that nothing is seen to reach is taken for the cases of a switch.
  constexpr size_t kMostTables = 16;
  table_jumps.resize(std::min(table_jumps.size(), kMostTables));
  for (size_t i = 1; i < blocks_.size(); i++) {
    const auto body =
        code.instructions().subspan(blocks_[i].first, blocks_[i].end - blocks_[i].first);
    const bool is_padding = std::ranges::all_of(
        body, [](const Instruction& each) { return each.opcode == Opcode::Padding; });
    if (!blocks_[i].predecessors.empty() || is_padding) continue;
    for (const size_t jump : table_jumps) link(jump, i);
  }
}

void BasicBlocks::sort_blocks() {
  std::vector<bool> seen(blocks_.size());
  std::vector<std::pair<size_t, size_t>> pending{{0, 0}};  // a block, and its next successor
  seen[0] = true;
  while (!pending.empty()) {
    auto& [block, next] = pending.back();
    if (next == blocks_[block].successors.size()) {
      order_.push_back(block);
      pending.pop_back();
    } else if (const size_t successor = blocks_[block].successors[next++]; !seen[successor]) {
      seen[successor] = true;
      pending.emplace_back(successor, 0);
    }
  }
  std::ranges::reverse(order_);
  reached_ = order_.size();
  for (size_t i = 0; i < blocks_.size(); i++) {
    if (seen[i]) {
      std::erase_if(blocks_[i].predecessors, [&](size_t from) { return !seen[from]; });
    } else {
      order_.push_back(i);
    }
    blocks_[i].dominator = i;
  }
  for (size_t i = 0; i < order_.size(); i++) blocks_[order_[i]].rank = i;
}

// Compilers make reducible graphs, in which the forward edges decide.
void BasicBlocks::find_dominators() {
  for (size_t rank = 1; rank < reached_; rank++) {
    Block& block = blocks_[order_[rank]];
    std::optional<size_t> common;
    for (size_t from : block.predecessors) {
      if (blocks_[from].rank >= rank) continue;
      while (common && *common != from) {
        size_t& later = blocks_[from].rank > blocks_[*common].rank ? from : *common;
        later = blocks_[later].dominator;
      }
      common = from;
    }
    block.dominator = common.value_or(0);
  }
}

size_t BasicBlocks::block_of(size_t position) const {
  return std::ranges::upper_bound(blocks_, position, {}, &Block::end) - blocks_.begin();
}

bool BasicBlocks::dominates(size_t earlier, size_t later) const {
  while (blocks_[later].rank > blocks_[earlier].rank && blocks_[later].dominator != later) {
    later = blocks_[later].dominator;
  }
  return later == earlier;
}

}  // namespace contend::symbols
