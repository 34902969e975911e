// A DWARF debugging information entry as a value. Every call is safe on a null entry.
#pragma once

#include <dwarf.h>
#include <elfutils/libdw.h>

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "symbols/elf/elf_file.hpp"

namespace contend::symbols {

class Die {
 public:
  Die() = default;
  explicit Die(const Dwarf_Die& die) : die_(die) {}

  explicit operator bool() const { return die_.addr != nullptr; }
  bool operator==(const Die& other) const { return die_.addr == other.die_.addr; }
  // Unique, and ascending within a unit.
  uintptr_t position() const { return reinterpret_cast<uintptr_t>(die_.addr); }
  Dwarf_Die* raw() const { return *this ? &die_ : nullptr; }

  int tag() const { return *this ? dwarf_tag(&die_) : 0; }
  Die unit() const;
  Die first_child() const;
  Die next_sibling() const;
  std::vector<Die> children() const;
  std::vector<AddressRange> ranges() const;
  bool covers(uint64_t address) const { return dwarf_haspc(raw(), address) == 1; }

  // Whether this very entry has the attribute.
  bool has(unsigned attribute) const { return *this && dwarf_hasattr(&die_, attribute) != 0; }

  // These also look at the entry's abstract origin and specification.
  std::optional<Dwarf_Attribute> attribute(unsigned name) const;
  std::optional<uint64_t> number(unsigned name) const;
  std::string_view text(unsigned name) const;
  Die reference(unsigned name) const;
  std::string_view name() const { return text(DW_AT_name); }
  std::string_view linkage_name() const;
  Die type() const { return reference(DW_AT_type); }

  // The end of the chain of origins and specifications, which sits in the entry's real scope.
  Die declaration() const;
  Die first_template_argument() const;
  bool is_rust() const { return unit().number(DW_AT_language) == uint64_t{DW_LANG_Rust}; }
  bool is_go() const { return unit().number(DW_AT_language) == uint64_t{DW_LANG_Go}; }
  // A structure, class or union.
  bool is_record() const;

 private:
  mutable Dwarf_Die die_{};  // libdw caches the abbreviation in it
};

}  // namespace contend::symbols
