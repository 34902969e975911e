#include "symbols/file_keeper.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace contend::symbols {
namespace {

constexpr size_t kMostCopiedBytes = size_t{256} << 20;
// Copying takes about a millisecond for each megabyte, in which nobody empties the rings.
constexpr size_t kLargestUnneededCopy = size_t{16} << 20;
constexpr size_t kLargestNeededCopy = size_t{64} << 20;

bool is_worth_copying(const FileView& file, bool needed) {
  if (file.is_deleted() && needed) return true;  // the last chance
  for (const char* installed : {"/usr/lib", "/usr/bin/", "/lib/", "/lib64/", "/bin/"}) {
    if (file.path().starts_with(installed)) return false;
  }
  return file.size() <= (needed ? kLargestNeededCopy : kLargestUnneededCopy);
}

}  // namespace

// A process that has ended loses this link at once, even before its parent has waited for it.
bool is_running(int pid) { return access(fmt::format("/proc/{}/exe", pid).c_str(), F_OK) == 0; }

std::shared_ptr<ElfFile> FileKeeper::share(std::unique_ptr<ElfFile> file) {
  if (file->build_id().empty()) return file;
  for (auto [same, end] = copies_.equal_range(file->build_id()); same != end; ++same) {
    // A stripped file keeps its build id.
    if (same->second->contents().size() == file->contents().size()) return same->second;
  }
  return file;
}

void FileKeeper::hold(const std::shared_ptr<ElfFile>& file, int pid, bool needed) {
  if (file->view() == nullptr) return;
  Use& use = uses_[file];
  use = {pid, use.rounds + (needed ? 1 : 0)};
  if (file->view()->is_open() && std::ranges::count(open_, file) == 0) open_.push_back(file);
}

void FileKeeper::release() {
  // One copy must not keep the other files waiting.
  std::vector<std::shared_ptr<ElfFile>> to_copy;
  for (const auto& file : open_) {
    FileView& view = *file->view();
    if (is_worth_copying(view, uses_[file].rounds > 0)) {
      to_copy.push_back(file);
    } else {
      view.detach();
    }
  }
  std::ranges::sort(to_copy, {}, [](const auto& file) { return file->view()->size(); });
  for (const auto& file : to_copy) {
    FileView& view = *file->view();
    const Use use = uses_[file];
    if (make_room(view.size(), use.rounds) && view.copy([&] { return is_running(use.pid); })) {
      copies_.emplace(file->build_id(), file);
      copied_bytes_ += view.size();
    }
    view.detach();
  }
  std::erase_if(open_, [](const auto& file) { return !file->view()->is_open(); });
}

// Only at the cost of files that were needed less.
bool FileKeeper::make_room(size_t bytes, uint64_t rounds) {
  if (copied_bytes_ + bytes <= kMostCopiedBytes) return true;
  std::multimap<uint64_t, ElfFile*> lesser;
  size_t staying_bytes = copied_bytes_;
  for (const auto& [build_id, file] : copies_) {
    if (uses_[file].rounds >= rounds) continue;
    lesser.emplace(uses_[file].rounds, file.get());
    staying_bytes -= file->view()->size();
  }
  if (staying_bytes + bytes > kMostCopiedBytes) return false;
  for (auto least = lesser.begin(); copied_bytes_ + bytes > kMostCopiedBytes; ++least)
    drop_copy(*least->second);
  return true;
}

void FileKeeper::drop_copy(ElfFile& file) {
  if (!file.view()->is_copied()) return;
  file.view()->drop_copy();
  copied_bytes_ -= file.view()->size();
  std::erase_if(copies_, [&](const auto& copy) { return copy.second.get() == &file; });
}

void FileKeeper::forget(const std::shared_ptr<ElfFile>& file) {
  const auto use = uses_.find(file);
  if (use == uses_.end() || use->second.rounds > 0) return;
  drop_copy(*file);
  std::erase(open_, file);
  uses_.erase(use);
}

}  // namespace contend::symbols
