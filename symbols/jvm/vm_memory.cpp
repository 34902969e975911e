#include "symbols/jvm/vm_memory.hpp"

#include <fmt/core.h>
#include <gelf.h>

#include <algorithm>

#include "symbols/elf/elf_file.hpp"

namespace contend::jvm {
namespace {

// The addresses of the gHotSpotVM variables, by the rest of their names.
std::map<std::string, uint64_t> table_symbols(int pid, const Mapping& libjvm) {
  constexpr std::string_view kPrefix = "gHotSpotVM";
  const auto file = symbols::ElfFile::open(fmt::format("/proc/{}/root{}", pid, libjvm.path));
  const symbols::Section* table = file ? file->section(".dynsym") : nullptr;
  const auto bias = table ? file->load_bias(libjvm.start, libjvm.file_offset) : std::nullopt;
  std::map<std::string, uint64_t> addresses;
  if (!bias) return addresses;
  Elf_Data* data = elf_getdata(table->handle, nullptr);
  GElf_Sym symbol{};
  for (int index = 0; gelf_getsym(data, index, &symbol) != nullptr; ++index) {
    const char* name = elf_strptr(file->handle(), table->link, symbol.st_name);
    if (name != nullptr && std::string_view(name).starts_with(kPrefix)) {
      addresses[name + kPrefix.size()] = symbol.st_value + *bias;
    }
  }
  return addresses;
}

}  // namespace

VmMemory::VmMemory(MemoryReader reader, int pid, const Mapping& libjvm)
    : reader_(std::move(reader)), pid_(pid) {
  constexpr int kMostEntries = 4096;
  std::map<std::string, uint64_t> value = table_symbols(pid, libjvm);
  for (auto& [name, address] : value) address = at<uint64_t>(address);
  // Even the layout of the two tables is published.
  const auto each_entry = [&](const std::string& table, const auto& visit) {
    uint64_t entry = value[table + "s"];
    for (int count = 0; count < kMostEntries; ++count, entry += value[table + "EntryArrayStride"]) {
      const auto column = [&](const char* name) {
        return at<uint64_t>(entry + value[table + "Entry" + name + "Offset"]);
      };
      const std::string type = text(column("TypeName"));
      if (type.empty()) return;
      visit(type, column);
    }
  };
  each_entry("Struct", [&](const std::string& type, const auto& column) {
    const bool is_static = uint32_t(column("IsStatic")) != 0;
    fields_[type + "::" + text(column("FieldName"))] = column(is_static ? "Address" : "Offset");
  });
  each_entry("Type",
             [&](const std::string& type, const auto& column) { sizes_[type] = column("Size"); });
}

std::vector<uint8_t> VmMemory::bytes(uint64_t address, size_t most) const {
  constexpr size_t kLongestRead = 1 << 20;
  std::vector<uint8_t> read(std::min(most, kLongestRead));
  read.resize(reader_(pid_, address, read));
  return read;
}

std::string VmMemory::text(uint64_t address) const {
  const std::vector<uint8_t> read = bytes(address, 96);
  return {read.begin(), std::ranges::find(read, 0)};
}

uint64_t VmMemory::offset(const std::string& field) const {
  return has(field) ? fields_.at(field) : 0;
}

uint64_t VmMemory::size_of(const std::string& type) const {
  return sizes_.contains(type) ? sizes_.at(type) : 0;
}

// Since JDK 20 the encoding never uses the byte 0.
CompressedStream::CompressedStream(std::span<const uint8_t> bytes, int jdk_version)
    : bytes_(bytes), excluded_(jdk_version >= 20 ? 1 : 0) {}

uint32_t CompressedStream::next_unsigned() {
  constexpr uint32_t kFirstHighByte = 192;
  uint32_t sum = 0;
  for (int shift = 0; shift <= 24 && position_ < bytes_.size(); shift += 6) {
    const uint32_t byte = next_byte();
    sum += (byte - excluded_) << shift;
    if (byte < kFirstHighByte) break;
  }
  return sum;
}

int32_t CompressedStream::next_signed() {
  const uint32_t folded = next_unsigned();
  return int32_t(folded >> 1) ^ -int32_t(folded & 1);
}

}  // namespace contend::jvm
