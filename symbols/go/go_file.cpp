#include "symbols/go/go_file.hpp"

#include <elf.h>

#include <unordered_map>

#include "base/text.hpp"
#include "symbols/isa/isa.hpp"

namespace contend::go {
namespace {

using symbols::ElfFile;
using symbols::Section;

Bytes rest_of_section(const ElfFile& file, uint64_t address) {
  for (const Section& section : file.sections()) {
    if (section.range.start != 0 && section.range.contains(address) && section.type != SHT_NOBITS)
      return file.bytes({address, section.range.end});
  }
  return {};
}

// The words of a section as the loader leaves them. lld keeps pointers only in relocations.
class RelocatedWords {
 public:
  RelocatedWords(const ElfFile& file, const Section& section) : bytes_(file.bytes(section.range)) {
    for (const Section& other : file.sections()) {
      if (other.type != SHT_RELA || other.range.start == 0) continue;
      for (Bytes rest = file.bytes(other.range); !rest.empty();
           rest = from(rest, sizeof(Elf64_Rela))) {
        const auto place = number_at<uint64_t>(rest, 0);
        if (section.range.contains(place) &&
            isa::relocation_of(number_at<uint32_t>(rest, 8)) == isa::Relocation::Relative)
          pointers_[(place - section.range.start) / 8] = number_at<uint64_t>(rest, 16);
      }
    }
  }

  size_t size() const { return bytes_.size() / 8; }
  uint64_t operator[](size_t index) const {
    const auto word = number_at<uint64_t>(bytes_, 8 * index);
    const auto pointer = word == 0 ? pointers_.find(index) : pointers_.end();
    return pointer != pointers_.end() ? pointer->second : word;
  }

 private:
  Bytes bytes_;
  std::unordered_map<size_t, uint64_t> pointers_;
};

// Reads the words from `first` on as moduledata, of Go's runtime/symtab.go. That starts with a
// pointer to the table, and one to the names just after the table's header.
std::optional<FunctionTable> table_of_module(const ElfFile& file, const RelocatedWords& words,
                                             size_t first) {
  constexpr size_t kText = 22;
  constexpr size_t kFunctionData118 = 38;
  constexpr size_t kFunctionData120 = 40;
  constexpr uint64_t kLongestHeader = 256;
  const uint64_t to_names = words[first + 1] - words[first];
  if (to_names == 0 || to_names > kLongestHeader) return std::nullopt;
  const Bytes table = rest_of_section(file, words[first]);
  if (number_at<uint64_t>(table, 32) != to_names) return std::nullopt;
  const bool is_118 = number_at<uint32_t>(table, 0) == FunctionTable::kGo118;
  return FunctionTable::parse(
      table, words[first + kText],
      rest_of_section(file, words[first + (is_118 ? kFunctionData118 : kFunctionData120)]));
}

}  // namespace

bool is_go_file(const ElfFile& file) {
  return file.section(".go.buildinfo") != nullptr || file.section(".gopclntab") != nullptr ||
         file.section(".note.go.buildid") != nullptr;
}

// After a header, the section has the version's length in a byte and then the version.
std::optional<int> minor_version_of(const ElfFile& file) {
  constexpr size_t kHeaderBytes = 32;
  constexpr std::string_view kPrefix = "go1.";
  const Section* section = file.section(".go.buildinfo");
  const Bytes info = section != nullptr ? from(file.bytes(section->range), kHeaderBytes) : Bytes();
  std::string_view version = text_at(info, 1).substr(0, number_at<uint8_t>(info, 0));
  const size_t start = version.find(kPrefix);
  if (start == std::string_view::npos) return std::nullopt;
  version.remove_prefix(start + kPrefix.size());
  return parse_integer<int>(version.substr(0, version.find_first_not_of("0123456789")));
}

// The table itself has no section of its own in every kind of build, nor does it always say where
// the code starts.
std::optional<FunctionTable> function_table_of(const ElfFile& file) {
  if (!is_go_file(file)) return std::nullopt;
  for (const char* name : {".go.module", ".noptrdata"}) {
    const Section* section = file.section(name);
    if (section == nullptr) continue;
    const RelocatedWords words(file, *section);
    for (size_t first = 0; first < words.size(); ++first) {
      if (auto table = table_of_module(file, words, first)) return table;
    }
  }
  return std::nullopt;
}

}  // namespace contend::go
