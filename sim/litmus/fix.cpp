#include "sim/litmus/fix.hpp"

#include <algorithm>

#include "sim/litmus/explore.hpp"
#include "sim/litmus/fewest.hpp"

namespace contend::sim::litmus {
namespace {

// A fence anywhere else does no more than one moved up to the nearest of these.
std::vector<FenceSite> candidate_sites(const Program& program) {
  std::vector<FenceSite> sites;
  for (int thread = 0; thread < std::ssize(program.threads); ++thread) {
    const std::vector<Instruction>& code = program.threads[thread].code;
    for (int index = 0; index < std::ssize(code); ++index) {
      const bool follows_access = index > 0 && code[index - 1].memory_operand() != nullptr;
      const bool is_jumped_to = std::ranges::any_of(code, [&](const Instruction& instruction) {
        return instruction.opcode == Opcode::Jump && instruction.target == index;
      });
      if (follows_access || is_jumped_to) sites.push_back({thread, index});
    }
  }
  return sites;
}

}  // namespace

const char* fence_name(Opcode fence) {
  return fence == Opcode::Sfence ? "sfence" : fence == Opcode::Lfence ? "lfence" : "mfence";
}

Program with_fences(const Program& program, const std::vector<FenceSite>& sites) {
  Program fenced = program;
  for (size_t i = sites.size(); i-- > 0;) {
    const FenceSite& site = sites[i];
    std::vector<Instruction>& code = fenced.threads[site.thread].code;
    for (Instruction& instruction : code) {
      if (instruction.opcode == Opcode::Jump && instruction.target > site.before) {
        ++instruction.target;
      }
    }
    code.insert(code.begin() + site.before, {.opcode = site.fence, .text = fence_name(site.fence)});
  }
  return fenced;
}

Fix fewest_fences(const Program& program, const Options& options) {
  const std::vector<FenceSite> candidates = candidate_sites(program);
  const auto chosen = [&](const Choice& choice) {
    std::vector<FenceSite> sites;
    for (size_t i = 0; i < choice.size(); ++i) {
      if (choice[i]) sites.push_back(candidates[i]);
    }
    return sites;
  };
  const auto search = [&](const std::vector<FenceSite>& sites) {
    const Program fenced = with_fences(program, sites);
    return explore_past_loop_bound(
        options, [&](const Options& tried) { return find_asked_outcome(fenced, tried); });
  };
  const auto forbid = [&](const std::vector<FenceSite>& sites) {
    return !search(sites).has_asked_outcome;
  };
  const auto choice = fewest_that_suffice(
      candidates.size(), [&](const Choice& tried) { return forbid(chosen(tried)); });
  if (!choice) return {};
  std::vector<FenceSite> sites = chosen(*choice);
  for (FenceSite& site : sites) {
    for (const Opcode fence : {Opcode::Sfence, Opcode::Lfence, Opcode::Mfence}) {
      site.fence = fence;
      if (fence == Opcode::Mfence || forbid(sites)) break;
    }
  }
  return {.possible = search(sites).proves_absence(), .fences = sites};
}

}  // namespace contend::sim::litmus
