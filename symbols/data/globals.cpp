#include "symbols/data/globals.hpp"

#include <fmt/format.h>

#include "symbols/data/declarations.hpp"
#include "symbols/stack/source_frames.hpp"

namespace contend::symbols {
namespace {

std::vector<std::string> types_from(Types& types, std::span<const FieldStep> steps) {
  constexpr int kMostTypedefs = 16;
  std::vector<std::string> names;
  for (const FieldStep& step : steps) {
    Die type = step.type;
    for (int i = 0; type && i < kMostTypedefs; i++, type = type.type()) {
      std::string name = types.name_of(type);
      if (names.empty() || names.back() != name) names.push_back(std::move(name));
      const int tag = type.tag();
      if (tag != DW_TAG_typedef && tag != DW_TAG_const_type && tag != DW_TAG_volatile_type) break;
    }
  }
  return names;
}

DataName name_by_symbol(const LoadedModule& module, const Symbol* symbol, uint64_t address) {
  const uint64_t elf_address = address - module.bias;
  DataName name{.storage = Storage::Global, .field_address = address};
  if (symbol == nullptr) {
    name.path = fmt::format("{}+{:#x}", base_name(module->path()), elf_address);
  } else {
    name.path = demangle(symbol->name);
    name.object_address = symbol->range.start + module.bias;
    name.object_size = symbol->range.end - symbol->range.start;
    if (address != name.object_address) {
      name.path += fmt::format("+{}", address - name.object_address);
    }
  }
  name.field = name.path;
  return name;
}

}  // namespace

DataName describe_object(Types& types, const FieldPath& path, size_t first,
                         uint64_t whole_address) {
  const SpelledPath spelled = spell(types, path, first);
  const FieldStep& field = path[named_step(types, path, spelled)];
  DataName name{.path = spelled.text,
                .field = spelled.without_indices,
                .type = types.plain_name_of(path[first].type),
                .object_address = whole_address + path[first].offset,
                .object_size = path[first].size,
                .object_alignment = types.alignment_of(path[first].type),
                .field_address = whole_address + field.offset,
                .field_size = field.size,
                .field_types = types_from(types, std::span(path).subspan(spelled.last))};
  if (spelled.element) {
    const FieldStep& element = path[*spelled.element];
    name.element_address = whole_address + element.offset;
    name.element_size = element.size;
    name.element_type = types.plain_name_of(element.owner.type());
  }
  return name;
}

std::optional<GlobalVariable> global_around(Module& module, uint64_t address, uint64_t used_at) {
  const Symbol* symbol = module.symbols().object_at(address);
  if (symbol == nullptr) return std::nullopt;
  return module.debug_info().global_at(symbol->range.start, used_at);
}

GlobalName name_global(const LoadedModule& module, uint64_t address, uint64_t access_size,
                       uint64_t used_at) {
  const uint64_t elf_address = address - module.bias;
  const auto variable = global_around(*module.module, elf_address, used_at);
  if (!variable || !variable->die.type()) {
    return {name_by_symbol(module, module->symbols().object_at(elf_address), address)};
  }
  Types& types = module->types();
  const FieldPath path =
      path_to(types, variable->die.type(), elf_address - variable->address, access_size);
  DataName name = describe_object(types, path, 0, variable->address + module.bias);
  const std::string root = module->debug_info().qualified_name(variable->die);
  name.path.insert(0, root);
  name.field.insert(0, root);
  name.storage = Storage::Global;
  name.object_alignment =
      std::max(name.object_alignment, variable->die.number(DW_AT_alignment).value_or(0));
  if (!module->is_library()) {
    name.declarations =
        declarations_of(types, path, {DeclarationKind::Variable, root, variable->die});
  }
  return {name, !ends_in_raw_bytes(types, path)};
}

}  // namespace contend::symbols
