// Decides which of a running target's files to copy into memory, and lets go of all of them.
//
// A file that Contend held would stay on its disk when the target deletes it. So files are open
// only during a round: one batch of events, up to release(). Those that may be gone by the time
// that names are read are copied, within a budget.
#pragma once

#include <map>
#include <memory>

#include "symbols/elf/elf_file.hpp"

namespace contend::symbols {

bool is_running(int pid);

class FileKeeper {
 public:
  // The copy of the same build if there is one, as when a program is copied and run many times.
  std::shared_ptr<ElfFile> share(std::unique_ptr<ElfFile> file);
  // Notes a file that is open in this round. It is `needed` if an address lay in it.
  void hold(const std::shared_ptr<ElfFile>& file, int pid, bool needed);
  void release();
  // Gives up a file's copy, unless it has been needed.
  void forget(const std::shared_ptr<ElfFile>& file);

 private:
  struct Use {
    int pid = 0;
    uint64_t rounds = 0;  // in which it was needed
  };

  bool make_room(size_t bytes, uint64_t rounds);
  void drop_copy(ElfFile& file);

  std::map<std::shared_ptr<ElfFile>, Use> uses_;
  std::vector<std::shared_ptr<ElfFile>> open_;
  std::multimap<std::string, std::shared_ptr<ElfFile>> copies_;  // by build id, if any
  size_t copied_bytes_ = 0;
};

}  // namespace contend::symbols
