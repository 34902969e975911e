#include "symbols/elf/elf_file.hpp"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gelf.h>
#include <sys/auxv.h>
#include <sys/eventfd.h>
#include <sys/stat.h>

#include <algorithm>

#include "base/files.hpp"
#include "base/signals.hpp"

namespace contend::symbols {
namespace {

// Makes `number` lead to the file during the call, and to no file afterwards.
template <typename Call>
auto with_file_as(const FileDescriptor& number, const FileDescriptor& file, const Call& call) {
  const FileDescriptor no_file(fcntl(number.get(), F_DUPFD_CLOEXEC, 0));
  if (no_file) dup3(file.get(), number.get(), O_CLOEXEC);
  auto* result = call();
  dup3(no_file.get(), number.get(), O_CLOEXEC);
  return result;
}

}  // namespace

std::unique_ptr<ElfFile> ElfFile::open(const std::string& path) {
  FileDescriptor opened = open_regular_file(path);
  struct stat status {};
  if (!opened || fstat(opened.get(), &status) != 0) return nullptr;
  outlive_truncated_files();
  elf_version(EV_CURRENT);
  auto file = std::make_unique<ElfFile>();
  file->number_ = FileDescriptor(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK));
  if (!file->read_headers(with_file_as(file->number_, opened, [&] {
        return elf_begin(file->number_.get(), ELF_C_READ_MMAP, nullptr);
      }))) {
    return nullptr;
  }
  // libelf can read no more from the file, so if it has the bytes, they are its mapping.
  size_t size = 0;
  auto* start = reinterpret_cast<uint8_t*>(elf_rawfile(file->handle(), &size));
  if (start == nullptr || size != size_t(status.st_size)) return nullptr;
  file->view_.emplace(std::span(start, size), std::move(opened), status);
  return file;
}

// libdw asks the descriptor for the file's folder, where it will look for .dwo and dwz files.
Dwarf* ElfFile::begin_dwarf() const {
  if (handle() == nullptr) return nullptr;
  Dwarf* dwarf = with_file_as(number_, view_ ? view_->reopen() : FileDescriptor(),
                              [&] { return dwarf_begin_elf(handle(), DWARF_C_READ, nullptr); });
  if (dwarf != nullptr && supplement_dwarf_) dwarf_setalt(dwarf, supplement_dwarf_.get());
  return dwarf;
}

void ElfFile::set_supplement(std::unique_ptr<ElfFile> file) {
  supplement_dwarf_.reset(file->begin_dwarf());
  supplement_ = std::move(file);
}

std::unique_ptr<ElfFile> ElfFile::own_vdso() {
  const auto* header = reinterpret_cast<const Elf64_Ehdr*>(getauxval(AT_SYSINFO_EHDR));
  if (header == nullptr) return nullptr;
  auto file = std::make_unique<ElfFile>();
  const auto* start = reinterpret_cast<const char*>(header);
  file->copy_.assign(start, start + header->e_shoff + header->e_shnum * header->e_shentsize);
  elf_version(EV_CURRENT);
  if (!file->read_headers(elf_memory(file->copy_.data(), file->copy_.size()))) return nullptr;
  return file;
}

bool ElfFile::read_headers(Elf* elf) {
  elf_.reset(elf);
  const Elf64_Ehdr* header = elf64_getehdr(elf);
  if (header == nullptr) return false;
  relocatable_ = header->e_type == ET_REL;

  GElf_Phdr segment;
  for (int i = 0; i < header->e_phnum && gelf_getphdr(elf, i, &segment) != nullptr; i++) {
    has_interpreter_ |= segment.p_type == PT_INTERP;
    if (segment.p_type != PT_LOAD) continue;
    segments_.push_back({{segment.p_vaddr, segment.p_vaddr + segment.p_memsz},
                         segment.p_offset,
                         segment.p_filesz,
                         (segment.p_flags & PF_X) != 0});
  }

  size_t names = 0;
  elf_getshdrstrndx(elf, &names);
  for (Elf_Scn* at = elf_nextscn(elf, nullptr); at != nullptr; at = elf_nextscn(elf, at)) {
    GElf_Shdr entry;
    if (gelf_getshdr(at, &entry) == nullptr) continue;
    const char* name = elf_strptr(elf, names, entry.sh_name);
    sections_.push_back({name != nullptr ? name : "",
                         {entry.sh_addr, entry.sh_addr + entry.sh_size},
                         entry.sh_type,
                         entry.sh_link,
                         at});
  }

  const void* id = nullptr;
  if (const ssize_t size = dwelf_elf_gnu_build_id(elf, &id); size > 0) {
    build_id_ =
        fmt::format("{:02x}", fmt::join(std::span(static_cast<const uint8_t*>(id), size), ""));
  }
  return true;
}

bool ElfFile::has_dwarf() const {
  return section(".debug_info") != nullptr || section(".zdebug_info") != nullptr;
}

std::span<const uint8_t> ElfFile::contents() const {
  size_t size = 0;
  const char* start = elf_rawfile(handle(), &size);
  return {reinterpret_cast<const uint8_t*>(start), size};
}

const Section* ElfFile::section(std::string_view name) const {
  const auto found = std::ranges::find(sections_, name, &Section::name);
  return found != sections_.end() && found->type != SHT_NOBITS ? &*found : nullptr;
}

std::optional<uint64_t> ElfFile::load_bias(uint64_t start, uint64_t file_offset) const {
  // lld lets segments share a page of the file, so only the flags tell which one was mapped.
  constexpr uint64_t kPageMask = 4095;
  std::optional<uint64_t> bias;
  for (const Segment& segment : segments_) {
    const AddressRange in_file{segment.file_offset & ~kPageMask,
                               segment.file_offset + segment.file_size};
    if (!in_file.contains(file_offset) || (bias && !segment.executable)) continue;
    bias = start - file_offset + segment.file_offset - segment.range.start;
    if (segment.executable) break;
  }
  return bias;
}

std::optional<AddressRange> ElfFile::segment_at(uint64_t address) const {
  for (const Segment& segment : segments_) {
    if (segment.range.contains(address)) return segment.range;
  }
  return std::nullopt;
}

std::span<const uint8_t> ElfFile::bytes(AddressRange range) const {
  const auto all = contents();
  for (const Segment& segment : segments_) {
    if (!segment.range.contains(range.start) || range.end < range.start) continue;
    const uint64_t offset = segment.file_offset + (range.start - segment.range.start);
    const uint64_t size = range.end - range.start;
    if (range.end - segment.range.start <= segment.file_size && offset <= all.size() &&
        size <= all.size() - offset) {
      return all.subspan(offset, size);
    }
  }
  return {};
}

}  // namespace contend::symbols
