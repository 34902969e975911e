#include "analysis/binary/module_cache.hpp"

#include <fmt/format.h>

#include <cstdlib>

#include "analysis/binary/elf/debug_file.hpp"

namespace contend::binary {
namespace {

std::string path_on_disk(const Mapping& mapping) {
  constexpr std::string_view kDeleted = " (deleted)";
  const std::string& path = mapping.path;
  return path.ends_with(kDeleted) ? path.substr(0, path.size() - kDeleted.size()) : path;
}

}  // namespace

bool is_generated_code(const Mapping& mapping) {
  const std::string& path = mapping.path;
  return path.empty() || path.starts_with("//anon") || path.starts_with("[anon") ||
         path.starts_with("/memfd:") || path.starts_with("/dev/zero") ||
         path.starts_with("/anon_hugepage") || path == "[heap]";
}

std::vector<std::string> ModuleCache::roots(int pid) const {
  std::vector<std::string> all;
  if (!options_.symfs.empty()) all.push_back(options_.symfs);
  if (options_.live) all.push_back(fmt::format("/proc/{}/root", pid));
  all.emplace_back();
  return all;
}

void ModuleCache::open(int pid, const Mapping& mapping, Entry& entry) const {
  const std::string path = path_on_disk(mapping);
  const auto accept = [&](std::unique_ptr<ElfFile> file) {
    if (!file || entry.module) return;
    // Device numbers differ between the kernel's views of an overlay or a btrfs subvolume.
    const bool same = !mapping.build_id.empty()
                          ? mapping.build_id.starts_with(file->build_id().substr(0, 40)) &&
                                !file->build_id().empty()
                          : !options_.live || mapping.inode == 0 || mapping.inode == file->inode();
    if (same) entry.module = std::make_unique<Module>(std::move(file), path, roots(pid));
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
    // These two reach a file that has been deleted or replaced. The first needs privilege.
    accept(ElfFile::open(
        fmt::format("/proc/{}/map_files/{:x}-{:x}", pid, mapping.start, mapping.end)));
    accept(ElfFile::open(fmt::format("/proc/{}/exe", pid)));
  }
  if (const char* home = std::getenv("HOME"); home != nullptr && !mapping.build_id.empty()) {
    const std::string perf_cache =
        fmt::format("{}/.debug/{}", home, build_id_path(mapping.build_id));
    accept(ElfFile::open(perf_cache + (path == "[vdso]" ? "/vdso" : "/elf")));
  }
}

ModuleCache::Entry& ModuleCache::entry_for(int pid, const Mapping& mapping) {
  const auto key = std::tie(mapping.inode, mapping.device, mapping.build_id, mapping.path);
  auto found = entries_.find(key);
  const bool is_new = found == entries_.end();
  if (is_new) found = entries_.emplace(key, Entry()).first;
  Entry& entry = found->second;
  // A process that was gone too soon says nothing about the next one.
  if (is_new || (!entry.module && options_.live && pid > entry.tried_pid)) {
    entry.tried_pid = pid;
    open(pid, mapping, entry);
  }
  return entry;
}

LoadedModule ModuleCache::load(int pid, const Mapping& mapping) {
  if (mapping.inode == 0 && is_generated_code(mapping)) return {};
  Module* module = entry_for(pid, mapping).module.get();
  if (module == nullptr) return {};
  // Old kernels report the vDSO's address as its offset.
  const uint64_t offset = mapping.path == "[vdso]" ? 0 : mapping.file_offset;
  const auto bias = module->file().load_bias(mapping.start, offset);
  return bias ? LoadedModule{module, *bias} : LoadedModule();
}

LoadedModule ModuleCache::code_at(const ProcessImage& image, uint64_t address) {
  const Mapping* mapping = image.find(address);
  if (mapping == nullptr) return {};
  const LoadedModule loaded = load(image.pid, *mapping);
  if (!loaded && !is_generated_code(*mapping)) entry_for(image.pid, *mapping).needed = true;
  return loaded;
}

LoadedModule ModuleCache::data_at(const ProcessImage& image, uint64_t address) {
  // Data follows the code of its file, but for read-only data, which may come before.
  const auto after = std::ranges::upper_bound(image.code, address, {}, &Mapping::start);
  const auto first = after == image.code.begin() ? after : after - 1;
  const auto last = after == image.code.end() ? after : after + 1;
  for (const Mapping& mapping : std::span(first, last)) {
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
  std::vector<std::string> all;
  for (const auto& [key, entry] : entries_) {
    const std::string& path = std::get<3>(key);
    if (entry.module) {
      if (auto text = entry.module->warning(); !text.empty()) all.push_back(std::move(text));
    } else if (entry.needed && path.starts_with('/')) {
      all.push_back(fmt::format(
          "{} {}, so its code could not be read or named. {}", path,
          entry.changed ? "has changed since it was loaded" : "is missing or unreadable",
          options_.live ? "Record as root, or restart the program from a readable file."
                        : "Put the same build there, or below a folder given with --symfs."));
    }
  }
  return all;
}

}  // namespace contend::binary
