#include "record/waits/wait_owners.hpp"

#include <boost/pending/disjoint_sets.hpp>

namespace contend::locks {

Program program_at(const FutexKey& key, int pid, const NamedSamples& samples) {
  const auto word = samples.words.find(key);
  if (word == samples.words.end()) return {};
  const Processes& processes = word->second.processes;
  const auto process = std::ranges::find(processes, pid, &Owner::pid);
  return process != processes.end() ? process->program : Program();
}

std::vector<WordOwners> owners_of(std::span<const FutexWord* const> words,
                                  const NamedSamples& samples) {
  std::map<int, const Owner*> sampled;
  for (const auto& [key, word] : samples.words) {
    for (const Owner& process : word.processes) sampled[process.pid] = &process;
  }
  std::vector<WordOwners> owners(words.size());
  boost::disjoint_sets_with_storage<> related(words.size());
  std::map<std::pair<Program, bool>, size_t> first_of_program;
  std::map<std::tuple<bool, uint32_t, uint64_t>, size_t> first_in_object;
  for (size_t index = 0; index < words.size(); ++index) {
    const FutexKey& key = words[index]->key;
    const auto relate = [&](auto entry) { related.union_set(entry.first->second, index); };
    Processes& processes = owners[index].processes;
    if (const auto own = samples.words.find(key); own != samples.words.end())
      processes = own->second.processes;
    // Its first waiter may have been sampled only on another word.
    const auto first = sampled.find(words[index]->pid);
    if (first != sampled.end() && std::ranges::count(processes, first->first, &Owner::pid) == 0)
      add_process(processes, *first->second);
    for (const Owner& process : processes)
      relate(first_of_program.try_emplace({process.program, key.shared}, index));
    relate(first_in_object.try_emplace({key.shared, key.device, key.object}, index));
  }
  for (size_t index = 0; index < words.size(); ++index)
    owners[index].family = related.find_set(index);
  return owners;
}

}  // namespace contend::locks
