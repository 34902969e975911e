#include "sim/hotspot/object_layout.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <map>
#include <utility>

namespace contend::sim::hotspot {
namespace {

constexpr uint64_t kContendedPadding = 128;  // -XX:ContendedPaddingWidth
constexpr uint64_t kHeapWordBytes = 8;

uint64_t align_up(uint64_t offset, uint64_t alignment) {
  return (offset + alignment - 1) / alignment * alignment;
}

uint64_t bytes_of(std::string_view type, const LayoutOptions& options) {
  return primitive_bytes(type).value_or(options.compressed_oops ? 4 : 8);
}

std::vector<Slot> header_slots(const LayoutOptions& options) {
  options.jvm.check();
  if (options.jvm.compact_headers) {
    if (!options.compressed_class_pointers) {
      throw Error::usage("cannot use --compact-headers", "they hold a compressed class pointer",
                         "Leave --no-compressed-class-pointers out.");
    }
    return {{Slot::Kind::Header, 0, 8, "mark word and class"}};
  }
  return {{Slot::Kind::Header, 0, 8, "mark word"},
          {Slot::Kind::Header, 8, options.compressed_class_pointers ? 4U : 8U, "class pointer"}};
}

// Lays out one class after another, each on top of what its ancestors left.
class FieldPlacer {
 public:
  explicit FieldPlacer(const LayoutOptions& options)
      : options_(options), slots_(header_slots(options)), end_(slots_.back().end()) {}

  void add_class(const JavaClass& declared) {
    const bool references_first = options_.jvm.jdk >= 25 && ends_with_reference_;
    bool fill_gaps = true;
    if (inherits_contended_) {
      // The parent's trailing padding is made afresh, after its last field.
      while (!slots_.back().holds_data()) slots_.pop_back();
      fill_gaps = slots_.back().kind == Slot::Kind::Header;
      end_ = slots_.back().end();
      gaps_.clear();
      pad();
    }
    if (declared.contended) pad();
    const std::vector<Group> groups = groups_of(declared);
    place(declared, groups.front(), references_first, fill_gaps && !declared.contended);
    for (size_t i = 1; i < groups.size(); ++i) {
      pad();
      place(declared, groups[i], false, false);
    }
    if (declared.contended || groups.size() > 1) {
      pad();
      inherits_contended_ = true;
    }
  }

  std::vector<Slot> take_slots() { return std::move(slots_); }

 private:
  using Group = std::vector<const JavaField*>;
  struct Gap {
    uint64_t offset;
    uint64_t end;
  };

  // The ordinary fields, then each @Contended group in the order of its first field.
  static std::vector<Group> groups_of(const JavaClass& declared) {
    std::vector<Group> groups(1);
    std::map<std::string, size_t> named;
    for (const JavaField& field : declared.fields) {
      size_t index = field.contended_group ? groups.size() : 0;
      if (index != 0 && !field.contended_group->empty()) {
        index = named.try_emplace(*field.contended_group, index).first->second;
      }
      groups.resize(std::max(groups.size(), index + 1));
      groups[index].push_back(&field);
    }
    return groups;
  }

  void pad() {
    slots_.push_back({Slot::Kind::ContendedPadding, end_, kContendedPadding});
    end_ += kContendedPadding;
  }

  // Primitives from the largest down, with the references after them or before.
  void place(const JavaClass& declared, Group group, bool references_first, bool fill_gaps) {
    std::ranges::stable_sort(group, std::greater(), [&](const JavaField* field) {
      return primitive_bytes(field->type).value_or(references_first ? 16 : 0);
    });
    for (const JavaField* field : group) {
      const uint64_t size = bytes_of(field->type, options_);
      const std::optional<uint64_t> in_gap = fill_gaps ? take_from_gap(size) : std::nullopt;
      const uint64_t offset = in_gap ? *in_gap : take_from_end(size);
      if (!in_gap) ends_with_reference_ = !primitive_bytes(field->type);
      slots_.insert(std::ranges::upper_bound(slots_, offset, {}, &Slot::offset),
                    {Slot::Kind::Field, offset, size, field->name, field->type, declared.name,
                     field->is_volatile});
    }
  }

  // The smallest gap that fits, and of equals the last.
  std::optional<uint64_t> take_from_gap(uint64_t size) {
    auto best = gaps_.end();
    for (auto gap = gaps_.begin(); gap != gaps_.end(); ++gap) {
      if (align_up(gap->offset, size) + size > gap->end) continue;
      if (best == gaps_.end() || gap->end - gap->offset <= best->end - best->offset) best = gap;
    }
    if (best == gaps_.end()) return std::nullopt;
    const uint64_t offset = align_up(best->offset, size);
    const Gap before{std::exchange(best->offset, offset + size), offset};
    if (before.offset != before.end) gaps_.insert(best, before);
    return offset;
  }

  uint64_t take_from_end(uint64_t size) {
    const uint64_t offset = align_up(end_, size);
    if (offset != end_) gaps_.push_back({end_, offset});
    end_ = offset + size;
    return offset;
  }

  LayoutOptions options_;
  std::vector<Slot> slots_;  // in order
  std::vector<Gap> gaps_;    // in order
  uint64_t end_;
  bool ends_with_reference_ = false;
  bool inherits_contended_ = false;
};

// In how many placements two bytes are on one line. Offsets may lie just outside the object.
int placements_together(int64_t low_byte, int64_t high_byte, const LayoutOptions& options) {
  int together = 0;
  for (int placement = 0; placement < options.placements(); ++placement) {
    const int64_t start = options.line_bytes + placement * options.alignment;
    together += (start + low_byte) / options.line_bytes == (start + high_byte) / options.line_bytes;
  }
  return together;
}

void find_sharing(ObjectLayout& layout) {
  std::vector<Slot>& slots = layout.slots;
  for (size_t first = 0; first < slots.size(); ++first) {
    Slot& slot = slots[first];
    if (!slot.holds_data()) continue;
    const auto last_byte = int64_t(slot.end() - 1);
    slot.with_previous_object = placements_together(-1, int64_t(slot.offset), layout.options);
    slot.with_next_object = placements_together(last_byte, int64_t(layout.size), layout.options);
    for (size_t second = first + 1; second < slots.size(); ++second) {
      const int together =
          placements_together(last_byte, int64_t(slots[second].offset), layout.options);
      if (together == 0) break;
      if (slots[second].holds_data()) layout.sharing.push_back({first, second, together});
    }
  }
}

std::vector<std::string> java_flags_for(const ObjectLayout& layout) {
  const LayoutOptions& options = layout.options;
  std::vector<std::string> flags;
  if (options.jvm.compact_headers) flags.emplace_back("-XX:+UseCompactObjectHeaders");
  if (!options.compressed_class_pointers) flags.emplace_back("-XX:-UseCompressedClassPointers");
  if (!options.compressed_oops) flags.emplace_back("-XX:-UseCompressedOops");
  if (options.alignment != LayoutOptions().alignment) {
    flags.push_back(fmt::format("-XX:ObjectAlignmentInBytes={}", options.alignment));
  }
  if (std::ranges::count(layout.slots, Slot::Kind::ContendedPadding, &Slot::kind) > 0) {
    flags.emplace_back("-XX:-RestrictContended");
  }
  return flags;
}

ObjectLayout complete(std::string name, std::vector<Slot> slots, const LayoutOptions& options) {
  ObjectLayout layout{options, std::move(name), align_up(slots.back().end(), options.alignment)};
  const auto fill_up_to = [&](uint64_t offset) {
    const uint64_t end = layout.slots.empty() ? 0 : layout.slots.back().end();
    if (end < offset) layout.slots.push_back({Slot::Kind::Gap, end, offset - end});
  };
  for (Slot& slot : slots) {
    fill_up_to(slot.offset);
    if (slot.size != 0) layout.slots.push_back(std::move(slot));
  }
  fill_up_to(layout.size);
  find_sharing(layout);
  layout.java_flags = java_flags_for(layout);
  return layout;
}

}  // namespace

ObjectLayout lay_out(const std::vector<JavaClass>& lineage, const LayoutOptions& options) {
  FieldPlacer placer(options);
  for (const JavaClass& declared : lineage) placer.add_class(declared);
  return complete(lineage.back().name, placer.take_slots(), options);
}

ObjectLayout lay_out(const JavaArray& array, const LayoutOptions& options) {
  std::vector<Slot> slots = header_slots(options);
  slots.push_back({Slot::Kind::Header, slots.back().end(), 4, "length", "int"});
  const uint64_t element_bytes = bytes_of(array.element_type, options);
  // JDK 17 starts the elements on a heap word; JDK 25 aligns them only to their own size.
  const uint64_t base =
      align_up(slots.back().end(), options.jvm.jdk >= 25 ? element_bytes : kHeapWordBytes);
  slots.push_back(
      {Slot::Kind::Elements, base, element_bytes * array.length, "elements", array.element_type});
  std::string name = array.element_type;
  name.insert(std::min(name.find('['), name.size()), fmt::format("[{}]", array.length));
  ObjectLayout layout = complete(std::move(name), std::move(slots), options);
  layout.elements_per_line = options.line_bytes / element_bytes;
  return layout;
}

}  // namespace contend::sim::hotspot
