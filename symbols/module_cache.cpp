#include "symbols/module_cache.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <ranges>
#include <set>

#include "symbols/elf/debug_file.hpp"

namespace contend::symbols {

std::vector<std::string> ModuleCache::roots(int pid) const {
  std::vector<std::string> all;
  if (!options_.symfs.empty()) all.push_back(options_.symfs);
  if (options_.live) all.push_back(fmt::format("/proc/{}/root", pid));
  all.emplace_back();
  return all;
}

void ModuleCache::open(int pid, const Mapping& mapping, Entry& entry) {
  const std::string path = path_on_disk(mapping);
  const auto accept = [&](std::unique_ptr<ElfFile> file) {
    if (!file || entry.module) return;
    const FileView* view = file->view();
    // Device numbers differ between the kernel's views of an overlay or a btrfs subvolume.
    const bool same = !mapping.build_id.empty()
                          ? mapping.build_id.starts_with(file->build_id().substr(0, 40)) &&
                                !file->build_id().empty()
                          : !options_.live || mapping.inode == 0 || view == nullptr ||
                                (mapping.inode == view->inode() &&
                                 (mapping.version == 0 || mapping.version == view->version()));
    if (same)
      entry.module = std::make_unique<Module>(keeper_.share(std::move(file)), path, roots(pid));
  };
  if (path == "[vdso]" && (options_.live || !mapping.build_id.empty())) accept(ElfFile::own_vdso());
  if (path.starts_with('/')) {
    for (const std::string& root : roots(pid)) {
      if (entry.module) return;
      auto file = ElfFile::open(root + path);
      entry.changed |= file != nullptr;
      accept(std::move(file));
    }
  }
  if (entry.module) return;
  if (options_.live && mapping.inode != 0) {
    for (const std::string& link : links_to_mapped_file(pid, mapping)) accept(ElfFile::open(link));
  }
  if (const char* home = std::getenv("HOME"); home != nullptr && !mapping.build_id.empty()) {
    const std::string perf_cache =
        fmt::format("{}/.debug/{}", home, build_id_path(mapping.build_id));
    accept(ElfFile::open(perf_cache + (path == "[vdso]" ? "/vdso" : "/elf")));
  }
}

ModuleCache::Entry& ModuleCache::entry_for(int pid, const Mapping& mapping) {
  const auto key =
      std::tie(mapping.inode, mapping.device, mapping.version, mapping.build_id, mapping.path);
  auto found = entries_.find(key);
  const bool is_new = found == entries_.end();
  if (is_new) found = entries_.emplace(key, Entry()).first;
  Entry& entry = found->second;
  // A process that was gone too soon says nothing about the next one.
  if (is_new || (!entry.module && options_.live && pid > entry.tried_pid)) {
    entry.tried_pid = pid;
    entry.round = 0;
    open(pid, mapping, entry);
  }
  return entry;
}

void ModuleCache::retain(int pid, Mapping& mapping, uint64_t mapped_ns) {
  if (!options_.live || mapping.inode == 0) return;
  mapping.version = versions_.identify(pid, mapping, mapped_ns);
  if (mapping.version == kUnknownVersion) {
    last_lost_file_ns_ = mapped_ns;
  } else {
    retained_.emplace_back(pid, mapping);
  }
}

void ModuleCache::release_files() {
  for (const auto& [pid, mapping] : std::exchange(retained_, {})) {
    // A process that ended without being seen in the file never will be.
    if (!is_running(pid)) continue;
    Entry& entry = entry_for(pid, mapping);
    if (!entry.module || entry.round != 0 || std::ranges::count(opened_ahead_, &entry) > 0)
      continue;
    opened_ahead_.push_back(&entry);
    for (const auto& file : entry.module->files()) keeper_.hold(file, pid, false);
  }
  keeper_.release();
  forget_unneeded();
  ++round_;
}

// Should one be needed after all, it is opened again.
void ModuleCache::forget_unneeded() {
  constexpr size_t kMostOpenedAhead = 512;
  constexpr size_t kMostBytesCopiedAhead = size_t{64} << 20;
  std::erase_if(opened_ahead_, [](const Entry* entry) { return entry->round != 0; });
  size_t kept = 0;
  for (size_t bytes = 0; kept < std::min(opened_ahead_.size(), kMostOpenedAhead); ++kept) {
    for (const auto& file : opened_ahead_.rbegin()[kept]->module->files())
      bytes += file->view()->is_copied() ? file->view()->size() : 0;
    if (bytes > kMostBytesCopiedAhead) break;
  }
  for (; opened_ahead_.size() > kept; opened_ahead_.pop_front()) {
    for (const auto& file : opened_ahead_.front()->module->files()) keeper_.forget(file);
    *opened_ahead_.front() = {};
  }
}

// A debug file that has gone only costs the names that it held.
bool ModuleCache::attach(int pid, const Mapping& mapping, Module& module) {
  std::vector<std::string> places = links_to_mapped_file(pid, mapping);
  places.push_back(fmt::format("/proc/{}/root{}", pid, module.path()));
  for (const auto& file : module.files()) {
    if (file->view() == nullptr) continue;
    if (!file->view()->attach(places) && file.get() == &module.file()) return false;
    keeper_.hold(file, pid, true);
  }
  return true;
}

// For a module that shared the copy of another file, when both that file and the copy have gone.
bool ModuleCache::open_anew(int pid, const Mapping& mapping, Entry& entry) {
  Entry fresh;
  open(pid, mapping, fresh);
  entry.changed = fresh.changed;
  if (!fresh.module) return false;
  replaced_.push_back(std::exchange(entry.module, std::move(fresh.module)));
  return attach(pid, mapping, *entry.module);
}

Module* ModuleCache::kept(KeptFileId file) const {
  return file != KeptFileId::None && size_t(file) < kept_.size() ? kept_[size_t(file)].get()
                                                                 : nullptr;
}

ProcessImage image_of(const KeptImage& kept) {
  KeptImage narrowest_first = kept;
  std::ranges::sort(narrowest_first, {}, [](const auto& each) { return each.end - each.start; });
  ProcessImage image;
  for (const KeptMapping& whole : narrowest_first) {
    for (uint64_t start = whole.start; start < whole.end;) {
      const auto next = image.code.upper_bound(start);
      const bool meets_next = next != image.code.end() && next->start < whole.end;
      const uint64_t end = meets_next ? next->start : whole.end;
      if (start < end) {
        image.code.insert({.start = start,
                           .end = end,
                           .file_offset = whole.elf_address + (start - whole.start),
                           .version = uint64_t(whole.file)});
      }
      start = meets_next ? next->end : whole.end;
    }
  }
  return image;
}

LoadedModule ModuleCache::load(int pid, const Mapping& mapping) {
  if (!kept_.empty())
    return {kept(KeptFileId(mapping.version)), mapping.start - mapping.file_offset};
  if (mapping.inode == 0 && is_generated_code(mapping)) return {};
  Entry& entry = entry_for(pid, mapping);
  if (std::exchange(entry.round, round_) != round_)
    entry.readable =
        entry.module && (attach(pid, mapping, *entry.module) || open_anew(pid, mapping, entry));
  if (!entry.readable) return {};
  Module* module = entry.module.get();
  // Old kernels report the vDSO's address as its offset.
  const uint64_t offset = mapping.path == "[vdso]" ? 0 : mapping.file_offset;
  const auto bias = module->file().load_bias(mapping.start, offset);
  return bias ? LoadedModule{module, *bias} : LoadedModule();
}

LoadedModule ModuleCache::code_at(const ProcessImage& image, uint64_t address) {
  const Mapping* mapping = image.find(address);
  if (mapping == nullptr) return {};
  const LoadedModule loaded = load(image.pid, *mapping);
  if (!loaded && !is_generated_code(*mapping)) entry_for(image.pid, *mapping).missed = true;
  return loaded;
}

LoadedModule ModuleCache::data_at(const ProcessImage& image, uint64_t address) {
  if (!kept_.empty()) return code_at(image, address);
  // Data follows the code of its file, but for read-only data, which may come before.
  auto after = image.code.upper_bound(address);
  if (after != image.code.end() && after->start <= address) ++after;
  const auto first = after == image.code.begin() ? after : std::prev(after);
  const auto last = after == image.code.end() ? after : std::next(after);
  for (const Mapping& mapping : std::ranges::subrange(first, last)) {
    const LoadedModule loaded = load(image.pid, mapping);
    if (loaded && loaded->file().loads(address - loaded.bias)) return loaded;
  }
  return {};
}

LoadedModule ModuleCache::library_with(const ProcessImage& image, std::string_view symbol) {
  // Libraries are mapped downward, in the order in which the dynamic linker searches them.
  for (auto mapping = image.code.rbegin(); mapping != image.code.rend(); ++mapping) {
    const LoadedModule library = load(image.pid, *mapping);
    if (library && mapping->path != "[vdso]" && library->symbols().exported(symbol)) return library;
  }
  return {};
}

std::vector<std::string> ModuleCache::warnings() const {
  constexpr size_t kMostMissingNamed = 5;  // a test suite may run and delete thousands of programs
  std::vector<std::string> all;
  std::set<std::string> missing;
  for (const auto& [key, entry] : entries_) {
    const std::string& path = std::get<4>(key);
    if (entry.readable) {
      std::string text = entry.module->warning();
      if (!text.empty() && std::ranges::count(all, text) == 0) all.push_back(std::move(text));
    } else if (entry.missed && path.starts_with('/') && missing.insert(path).second &&
               missing.size() <= kMostMissingNamed) {
      all.push_back(fmt::format(
          "{} {}, so its code could not be read or named. {}", path,
          entry.changed ? "has changed since it was loaded" : "is missing or unreadable",
          options_.live
              ? "Keep it until the recording ends, and record as root if you may not read it."
              : "Put the same build there, or below a folder given with --symfs."));
    }
  }
  if (missing.size() > kMostMissingNamed)
    all.push_back(fmt::format("In all, {} files could not be read.", missing.size()));
  return all;
}

}  // namespace contend::symbols
