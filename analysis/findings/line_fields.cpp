#include "analysis/findings/line_fields.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/advice/wording.hpp"

namespace contend {
namespace {

// Code without debug information gives no name to a field that other code names. Offsets tell that
// it is the same field only within one line.
bool same_field(const LineAccess& known, const LineAccess& access) {
  if (known.on_first_line != access.on_first_line) return false;
  if (!access.name.path.empty()) return known.name == access.name;
  return known.offset == access.offset && (known.on_first_line || known.name.path.empty());
}

}  // namespace

void group_fields(LineFinding& finding) {
  std::vector<LineField>& fields = finding.fields;
  for (size_t index = 0; index < finding.accesses.size(); ++index) {
    LineAccess& access = finding.accesses[index];
    auto field = std::ranges::find_if(fields, [&](const LineField& known) {
      return same_field(finding.first_access(known), access);
    });
    if (field == fields.end()) {
      const std::string& path = access.name.path;
      field = fields.insert(field, {path.empty() ? fmt::format("byte {}", access.offset) : path});
    }
    access.field = field - fields.begin();
    field->accesses.push_back(index);
    field->users.insert(access.tid);
    if (writes(access.kind)) field->writers.insert(access.tid);
    field->truly_shared |= access.truly_shared;
    field->loads += access.loads;
  }
}

std::string subject_of(const LineFinding& finding) {
  std::vector<std::string> objects;
  for (const LineField& field : finding.fields) {
    const LineAccess& access = finding.first_access(field);
    const DataName& name = access.name;
    if (name.path.empty() || !access.on_first_line) continue;
    if (name.storage == Storage::Global) {
      objects.push_back(name.type.empty() ? name.path
                                          : name.path.substr(0, name.path.find_first_of(".[")));
      continue;
    }
    const char* place = finding.shared_mapping                 ? "shared memory"
                        : name.storage == Storage::ThreadStack ? "stack"
                                                               : "heap";
    // "int" or a control block's type would not say which memory is meant.
    if (name.field.ends_with(kReferenceCount)) {
      objects.push_back(name.field);
    } else if (name.field.ends_with("[]") && name.element_size == name.object_size) {
      objects.push_back(fmt::format("{} ({})", name.field, place));
    } else {
      objects.push_back(fmt::format("{} ({}, {} bytes)", name.type, place, name.object_size));
    }
  }
  if (!objects.empty()) return advice::first_few_listed(objects);
  return fmt::format("{} at {:#x}", finding.shared_mapping ? "shared memory" : "unnamed memory",
                     finding.address);
}

}  // namespace contend
