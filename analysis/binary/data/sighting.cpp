#include "analysis/binary/data/sighting.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/binary/value.hpp"

namespace contend::binary {
namespace {

bool is_named(const Die& record, std::initializer_list<std::string_view> prefixes) {
  const std::string_view name = record.name();
  return std::ranges::any_of(prefixes, [&](auto prefix) { return name.starts_with(prefix); });
}

bool holds_array(Types& types, const PathStep& step) {
  const Die& owner = step.owner;
  if (!owner.is_record() || !types.is_library(owner)) return false;
  return step.name == "data_ptr" ||
         is_named(owner, {"vector<", "_Vector_base<", "span<", "Vec<", "VecDeque<"}) ||
         (is_named(owner, {"unique_ptr<", "shared_ptr<"}) &&
          owner.name().find("[]") != std::string_view::npos);
}

// Whether some array on the path could have been indexed with this stride.
bool explains_stride(const FieldPath& path, uint64_t stride) {
  return std::ranges::any_of(path, [&](const PathStep& step) {
    return step.kind == PathStep::Kind::Element && stride % step.size == 0;
  });
}

// An address beyond *pointer may be another element, or a field of a class derived from it.
bool may_be_element(const Sighting& sighting, uint64_t size) {
  if (sighting.is_variable) return false;
  if (sighting.stride != 0) return sighting.stride % size == 0 || sighting.is_array;
  if (sighting.is_array) return true;
  const Die type = sighting.types->resolve(sighting.type);
  if (!sighting.is_raw_pointer || sighting.offset < 0 || size == 1) return false;
  return !type.is_record() || is_named(type, {"atomic<"}) || !sighting.types->is_extended(type);
}

bool is_reference_count(const Placement& placement) {
  return std::ranges::any_of(placement.path, [](const PathStep& step) {
    return step.name == "_M_use_count" || step.name == "_M_weak_count" ||
           step.name == "__shared_owners_" || step.name == "__shared_weak_owners_" ||
           (is_named(step.owner, {"ArcInner<"}) && step.name != "data");
  });
}

Label appended(Label label, const SpelledPath& spelled, bool indices_known) {
  label.text += indices_known ? spelled.text : spelled.without_indices;
  label.without_indices += spelled.without_indices;
  return label;
}

// "Type::a.b" from "Type" and ".a.b".
Label qualified(const std::string& scope, const SpelledPath& spelled, bool indices_known) {
  Label label = appended({.is_lasting = true}, spelled, indices_known);
  for (std::string* text : {&label.text, &label.without_indices}) {
    if (text->starts_with('.')) text->replace(0, 1, scope.empty() ? "" : "::");
    text->insert(0, scope);
  }
  return label;
}

Label by_own_label(const Placement& placement) {
  const Sighting& sighting = placement.sighting;
  Label label = sighting.label;
  if (label.text.empty()) return {};
  const SpelledPath spelled = spell(*sighting.types, placement.path, 0);
  const auto change = [&](std::string_view before, std::string_view after) {
    for (std::string* text : {&label.text, &label.without_indices}) {
      *text = fmt::format("{}{}{}", before, *text, after);
    }
  };
  if (is_reference_count(placement)) {
    change("", " (reference count)");
  } else if (placement.in_array) {
    const int64_t index =
        (sighting.offset - int64_t(placement.offset)) / int64_t(placement.path[0].size);
    label.text += sighting.is_exact ? fmt::format("[{}]", index) : "[]";
    label.without_indices += "[]";
  } else if (sighting.is_raw_pointer) {
    change(spelled.text.empty() ? "*" : "(*", spelled.text.empty() ? "" : ")");
  }
  return appended(label, spelled, placement.indices_known);
}

// Whether `base` is a base class at the very start of `derived`, as a tree's links are of its node.
bool extends(const Sighting& derived, const Sighting& base) {
  return std::ranges::any_of(path_to(*derived.types, derived.type, 0), [&](const PathStep& step) {
    return step.kind == PathStep::Kind::Base && derived.types->same(step.type, base.type);
  });
}

}  // namespace

Label variable_label(const Die& variable, bool in_library) {
  const std::string name(variable.name());
  if (in_library || name.starts_with("__") || name == "this" || name == "self") return {};
  return {name, name};
}

void add_sighting(std::vector<Sighting>& sightings, Sighting sighting) {
  const auto essence = [](const Sighting& each) {
    return std::tie(each.type, each.offset, each.stride, each.is_exact, each.is_array, each.storage,
                    each.label.text);
  };
  for (Sighting& known : sightings) {
    if (essence(known) != essence(sighting)) continue;
    known.is_certain |= sighting.is_certain;
    return;
  }
  sightings.push_back(std::move(sighting));
}

std::optional<Sighting> load_pointer(const Sighting& holder) {
  Types& types = *holder.types;
  const auto placement = place(holder, sizeof(uint64_t));
  if (!placement || placement->path.back().offset != placement->offset) return std::nullopt;
  const FieldPath& path = placement->path;
  const Die pointer = types.resolve(path.back().type);
  if (!Types::is_pointer(pointer)) return std::nullopt;
  Sighting target{.types = &types,
                  .type = pointer.type(),
                  .label = label_of(*placement),
                  .is_certain = holder.is_certain};
  for (const PathStep& step : path) {
    target.is_array |= holds_array(types, step);
    // Rust's vectors keep a pointer to bytes.
    if (step.owner.is_rust() && is_named(step.owner, {"Vec<", "VecDeque<"})) {
      target.type = step.owner.first_template_argument();
    }
  }
  const Die owner = path.back().owner;
  target.is_raw_pointer = pointer.tag() == DW_TAG_pointer_type && !pointer.is_rust() &&
                          !(owner.is_record() && types.is_library(owner));
  if (types.size_of(target.type) == 0) return std::nullopt;
  return target;
}

std::optional<Placement> place(const Sighting& sighting, uint64_t access_size) {
  Types& types = *sighting.types;
  const auto size = int64_t(types.size_of(sighting.type));
  if (size <= 0) return std::nullopt;
  Placement placement{.sighting = sighting, .offset = uint64_t(sighting.offset)};
  if (sighting.offset >= 0) {
    placement.path = path_to(types, sighting.type, placement.offset, access_size);
  }
  const bool is_inside = sighting.offset >= 0 && sighting.offset < size;
  const bool is_flexible = std::ranges::any_of(placement.path, [](const PathStep& step) {
    return step.kind == PathStep::Kind::Member && step.size == 0;
  });
  const bool by_inner_array = explains_stride(placement.path, sighting.stride);
  const bool by_whole =
      sighting.stride != 0 && sighting.stride % size == 0 && !sighting.is_variable;
  if (!is_inside && !is_flexible) {
    if (!may_be_element(sighting, size)) return std::nullopt;
    placement.offset = (sighting.offset % size + size) % size;
    placement.path = path_to(types, sighting.type, placement.offset, access_size);
    // With no index to go by, the access must at least be the whole of a field.
    const PathStep& leaf = placement.path.back();
    if (sighting.stride == 0 && !sighting.is_array &&
        (leaf.offset != placement.offset || (access_size != 0 && leaf.size != access_size))) {
      return std::nullopt;
    }
  }
  placement.in_array = !is_flexible && (!is_inside || sighting.is_array || by_whole);
  if (!sighting.is_exact && (!by_whole || is_flexible)) {
    if (!by_inner_array) return std::nullopt;
    placement.indices_known = false;
  }
  placement.root = first_users_step(types, placement.path);
  return placement;
}

Label label_of(const Placement& placement) {
  Types& types = *placement.sighting.types;
  const FieldPath& path = placement.path;
  if (placement.sighting.storage == Storage::Global) return by_own_label(placement);
  if (placement.root) {
    const std::string type = types.plain_name_of(path[*placement.root].type);
    if (!type.ends_with("{...}") || placement.sighting.label.text.empty()) {
      return qualified(type, spell(types, path, *placement.root), placement.indices_known);
    }
  }
  for (size_t i = 0; i < path.size(); i++) {
    const Die type = types.resolve(path[i].type);
    if (type.is_record() && !types.is_library(type) && Types::is_closure(type)) {
      Label capture = qualified("", spell(types, path, i), placement.indices_known);
      capture.is_lasting = false;
      return capture;
    }
  }
  return by_own_label(placement);
}

void keep_common(std::optional<std::vector<Sighting>>& common, const std::vector<Sighting>& more) {
  if (!common) {
    common = more;
    return;
  }
  std::vector<Sighting> kept;
  for (const Sighting& one : *common) {
    for (const Sighting& other : more) {
      if (one.offset != other.offset) continue;
      const bool same = one.types->same(one.type, other.type);
      const bool other_is_fuller = !same && extends(other, one);
      if (!same && !other_is_fuller && !extends(one, other)) continue;
      Sighting both = other_is_fuller ? other : one;
      both.stride = Value::common_stride(one.stride, other.stride);
      both.is_exact = one.is_exact && other.is_exact;
      both.is_certain &= same;
      if (one.label.text != other.label.text) both.label = {};
      add_sighting(kept, std::move(both));
    }
  }
  common = std::move(kept);
}

}  // namespace contend::binary
