#include "symbols/data/type_hint.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "symbols/value.hpp"

namespace contend::symbols {
namespace {

bool is_named(const Die& record, std::initializer_list<std::string_view> prefixes) {
  const std::string_view name = record.name();
  return std::ranges::any_of(prefixes, [&](auto prefix) { return name.starts_with(prefix); });
}

bool holds_array(Types& types, const FieldStep& step) {
  const Die& owner = step.owner;
  if (!owner.is_record() || !types.is_library(owner)) return false;
  return step.name == "data_ptr" || (step.name == "array" && is_named(owner, {"[]"})) ||
         is_named(owner, {"vector<", "_Vector_base<", "span<", "Vec<", "VecDeque<"}) ||
         (is_named(owner, {"unique_ptr<", "shared_ptr<"}) &&
          owner.name().find("[]") != std::string_view::npos);
}

// Whether some array on the path could have been indexed with this stride.
bool explains_stride(const FieldPath& path, uint64_t stride) {
  return std::ranges::any_of(path, [&](const FieldStep& step) {
    return step.kind == FieldStep::Kind::Element && stride % step.size == 0;
  });
}

// An address beyond *pointer may be another element, or a field of a class derived from it.
bool may_be_element(const TypeHint& hint, uint64_t size) {
  if (hint.is_variable) return false;
  if (hint.stride != 0) return hint.stride % size == 0 || hint.is_array;
  if (hint.is_array) return true;
  const Die type = hint.types->resolve(hint.type);
  if (!hint.is_raw_pointer || hint.offset < 0 || size == 1) return false;
  return !type.is_record() || is_named(type, {"atomic<"}) || !hint.types->is_extended(type);
}

Label appended(Label label, const SpelledPath& spelled, bool indices_known) {
  label.text += indices_known ? spelled.text : spelled.without_indices;
  label.without_indices += spelled.without_indices;
  if (spelled.member) label.declaration = spelled.member;
  return label;
}

// "Type::a.b" from "Type" and ".a.b".
Label qualified(const std::string& scope, const SpelledPath& spelled, bool indices_known) {
  Label label = appended({.is_nonlocal = true}, spelled, indices_known);
  for (std::string* text : {&label.text, &label.without_indices}) {
    if (text->starts_with('.')) text->replace(0, 1, scope.empty() ? "" : "::");
    text->insert(0, scope);
  }
  return label;
}

Label by_own_label(const Placement& placement) {
  const TypeHint& hint = placement.hint;
  Label label = hint.label;
  if (label.text.empty()) return {};
  const SpelledPath spelled = spell(*hint.types, placement.path, 0);
  const auto change = [&](std::string_view before, std::string_view after) {
    for (std::string* text : {&label.text, &label.without_indices}) {
      *text = fmt::format("{}{}{}", before, *text, after);
    }
  };
  if (is_reference_count(placement.path)) {
    change("", kReferenceCount);
  } else if (placement.in_array) {
    const int64_t index =
        (hint.offset - int64_t(placement.offset)) / int64_t(placement.path[0].size);
    label.text += hint.is_exact ? fmt::format("[{}]", index) : "[]";
    label.without_indices += "[]";
  } else if (hint.is_raw_pointer && label.text.starts_with('&')) {
    // Go calls a variable so when it has moved to the heap.
    for (std::string* text : {&label.text, &label.without_indices}) text->erase(0, 1);
  } else if (hint.is_raw_pointer) {
    change(spelled.text.empty() ? "*" : "(*", spelled.text.empty() ? "" : ")");
  }
  return appended(label, spelled, placement.indices_known);
}

// Whether `base` is a base class at the very start of `derived`, as a tree's links are of its node.
bool extends(const TypeHint& derived, const TypeHint& base) {
  return std::ranges::any_of(path_to(*derived.types, derived.type, 0), [&](const FieldStep& step) {
    return step.kind == FieldStep::Kind::Base && derived.types->same(step.type, base.type);
  });
}

}  // namespace

Label variable_label(const Die& variable, bool in_library) {
  const std::string name(variable.name());
  if (in_library || name.starts_with("__") || name.starts_with('~') || name == "this" ||
      name == "self")
    return {};
  return {name, name, false, variable};
}

void add_hint(std::vector<TypeHint>& hints, TypeHint hint) {
  const auto key = [](const TypeHint& each) {
    return std::tie(each.type, each.offset, each.stride, each.is_exact, each.is_array, each.storage,
                    each.label.text);
  };
  for (TypeHint& known : hints) {
    if (key(known) != key(hint)) continue;
    known.is_certain |= hint.is_certain;
    return;
  }
  hints.push_back(std::move(hint));
}

void add_hints(std::vector<TypeHint>& hints, std::vector<TypeHint> more) {
  for (TypeHint& each : more) add_hint(hints, std::move(each));
}

std::optional<TypeHint> load_pointer(const TypeHint& holder) {
  Types& types = *holder.types;
  const auto placement = place(holder, sizeof(uint64_t));
  if (!placement || placement->path.back().offset != placement->offset) return std::nullopt;
  const FieldPath& path = placement->path;
  const Die pointer = types.resolve(path.back().type);
  if (!Types::is_pointer(pointer)) return std::nullopt;
  TypeHint target{.types = &types,
                  .type = pointer.type(),
                  .label = label_of(*placement),
                  .is_certain = holder.is_certain};
  for (const FieldStep& step : path) {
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

std::optional<Placement> place(const TypeHint& hint, uint64_t access_size) {
  Types& types = *hint.types;
  const auto size = int64_t(types.size_of(hint.type));
  if (size <= 0) return std::nullopt;
  Placement placement{.hint = hint, .offset = uint64_t(hint.offset)};
  if (hint.offset >= 0) {
    placement.path = path_to(types, hint.type, placement.offset, access_size);
  }
  const bool is_inside = hint.offset >= 0 && hint.offset < size;
  const bool is_flexible = std::ranges::any_of(placement.path, [](const FieldStep& step) {
    return step.kind == FieldStep::Kind::Member && step.size == 0;
  });
  const bool by_inner_array = explains_stride(placement.path, hint.stride);
  const bool by_whole = hint.stride != 0 && hint.stride % size == 0 && !hint.is_variable;
  if (!is_inside && !is_flexible) {
    if (!may_be_element(hint, size)) return std::nullopt;
    placement.offset = (hint.offset % size + size) % size;
    placement.path = path_to(types, hint.type, placement.offset, access_size);
    // With no index to go by, the access must at least be the whole of a field.
    const FieldStep& leaf = placement.path.back();
    if (hint.stride == 0 && !hint.is_array &&
        (leaf.offset != placement.offset || (access_size != 0 && leaf.size != access_size))) {
      return std::nullopt;
    }
  }
  placement.in_array = !is_flexible && (!is_inside || hint.is_array || by_whole);
  if (!hint.is_exact && (!by_whole || is_flexible)) {
    if (!by_inner_array) return std::nullopt;
    placement.indices_known = false;
  }
  placement.root = first_users_step(types, placement.path);
  return placement;
}

Label label_of(const Placement& placement) {
  Types& types = *placement.hint.types;
  const FieldPath& path = placement.path;
  if (placement.hint.storage == Storage::Global) return by_own_label(placement);
  if (placement.root) {
    const std::string type = types.plain_name_of(path[*placement.root].type);
    if (!type.ends_with("{...}") || placement.hint.label.text.empty()) {
      return qualified(type, spell(types, path, *placement.root), placement.indices_known);
    }
  }
  for (size_t i = 0; i < path.size(); i++) {
    const Die type = types.resolve(path[i].type);
    if (type.is_record() && !types.is_library(type) && Types::is_closure(type)) {
      Label capture = qualified("", spell(types, path, i), placement.indices_known);
      capture.is_nonlocal = false;
      return capture;
    }
  }
  return by_own_label(placement);
}

void keep_common(std::optional<std::vector<TypeHint>>& common, const std::vector<TypeHint>& more) {
  if (!common) {
    common = more;
    return;
  }
  std::vector<TypeHint> kept;
  for (const TypeHint& one : *common) {
    for (const TypeHint& other : more) {
      if (one.offset != other.offset) continue;
      const bool same = one.types->same(one.type, other.type);
      const bool other_is_fuller = !same && extends(other, one);
      if (!same && !other_is_fuller && !extends(one, other)) continue;
      TypeHint both = other_is_fuller ? other : one;
      both.stride = Value::common_stride(one.stride, other.stride);
      both.is_exact = one.is_exact && other.is_exact;
      both.is_certain &= same;
      if (one.label.text != other.label.text) both.label = {};
      add_hint(kept, std::move(both));
    }
  }
  common = std::move(kept);
}

}  // namespace contend::symbols
