#include "cli/render/line_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>
#include <span>

#include "cli/render/frames.hpp"
#include "cli/render/gain_output.hpp"
#include "cli/render/hardware_text.hpp"
#include "cli/render/numbers.hpp"

namespace contend::cli {
namespace {

constexpr uint32_t kBytesInRow = 64;
constexpr size_t kMostFields = 12;
constexpr size_t kMostUses = 4;

// The accesses to one field from one line of source, by any number of threads.
struct FieldUse {
  const LineAccess* first;
  std::set<int> threads;
  uint64_t samples = 0;
  bool sampled = false;
};

struct DrawnField {
  const LineAccess* first;
  std::vector<FieldUse> uses;
  LoadCounts loads;
};

bool same_field(const LineAccess& one, const LineAccess& other) {
  if (one.on_first_line != other.on_first_line) return false;
  return one.name.path.empty() ? other.name.path.empty() && one.offset == other.offset
                               : one.name == other.name;
}

std::string place_of(const LineAccess& access) {
  const Frame* frame = user_frame(access.stack);
  if (frame == nullptr) return "";
  const std::string source = source_of(*frame);
  const std::string where = source.empty() ? code_address_of(*frame) : source;
  const std::string function =
      frame->function == where
          ? ""
          : shorten(printable(frame->function), 52 - std::min<size_t>(where.size(), 30)) + "  ";
  return function + shorten(printable(where), function.empty() ? 52 : 30);
}

std::vector<DrawnField> fields_of(const LineFinding& line) {
  std::vector<DrawnField> fields;
  for (const LineAccess& access : line.accesses) {
    auto field = std::ranges::find_if(
        fields, [&](const auto& known) { return same_field(*known.first, access); });
    if (field == fields.end()) field = fields.insert(field, {&access});
    field->loads += access.loads;
    const std::string place = place_of(access);
    auto use = std::ranges::find_if(field->uses, [&](const FieldUse& known) {
      return writes(known.first->kind) == writes(access.kind) && place_of(*known.first) == place;
    });
    if (use == field->uses.end()) use = field->uses.insert(use, {&access});
    use->threads.insert(access.tid);
    use->samples += access.samples;
    use->sampled |= access.sightings > 0;
  }
  for (DrawnField& field : fields)
    std::ranges::stable_sort(field.uses, std::greater<>(), &FieldUse::samples);
  return fields;
}

std::string letter_of(size_t field, const Palette& palette) {
  constexpr std::array kColours = {Colour::Cyan, Colour::Yellow, Colour::Magenta, Colour::Green};
  return palette(kColours[field % kColours.size()],
                 field < kMostFields ? std::string(1, char('A' + field)) : "+");
}

std::string draw_bytes(const LineFinding& line, const std::vector<DrawnField>& fields,
                       const Palette& palette) {
  std::vector<std::string> bytes(line.line_size, ".");
  for (const LineAccess& access : line.accesses) {
    if (!access.on_first_line) continue;
    const auto field = std::ranges::find_if(
        fields, [&](const auto& known) { return same_field(*known.first, access); });
    std::fill_n(bytes.begin() + access.offset, access.size,
                letter_of(field - fields.begin(), palette));
  }
  std::string text;
  for (uint32_t row = 0; row < line.line_size; row += kBytesInRow) {
    text += "  byte  ";
    for (uint32_t at = 0; at < kBytesInRow; at += 8) text += fmt::format("{:<8}", row + at);
    text.erase(text.find_last_not_of(' ') + 1);
    text += "\n        ";
    for (uint32_t at = 0; at < kBytesInRow; ++at) text += bytes[row + at];
    text += "\n";
  }
  return text;
}

std::string who_in(const FieldUse& use) {
  if (use.threads.size() > 1) return format_count(use.threads.size(), "thread");
  return fmt::format("{}/{}", shorten(printable(use.first->thread), 15), use.first->tid);
}

std::string allocation_text(const Allocation& allocation) {
  const Frame* frame = user_frame(allocation.stack);
  if (frame == nullptr) return "";
  const std::string source = source_of(*frame);
  return fmt::format("{:5}in {} allocated by {}  {}\n", "", format_count(allocation.size, "byte"),
                     shorten(printable(frame->function), 30),
                     shorten(printable(source.empty() ? code_address_of(*frame) : source), 26));
}

std::string list_fields(const LineFinding& line, const std::vector<DrawnField>& fields,
                        const Palette& palette) {
  std::string text;
  for (size_t i = 0; i < std::min(fields.size(), kMostFields); ++i) {
    const LineAccess& first = *fields[i].first;
    const std::string name =
        first.name.path.empty() ? fmt::format("byte {}", first.offset) : first.name.path;
    const bool mark_true = line.verdict == Sharing::Mixed && first.truly_shared;
    text += fmt::format("  {}  {}{}{}\n", letter_of(i, palette),
                        palette(Colour::Bold, shorten(printable(name), 60)),
                        mark_true ? " (truly shared)" : "",
                        first.on_first_line ? "" : " (on another line)");
    text += allocation_text(first.allocation);
    Table uses("rlll", 5);
    for (const FieldUse& use :
         std::span(fields[i].uses).first(std::min(fields[i].uses.size(), kMostUses))) {
      uses.add({use.sampled ? fmt::format("{:>7}", format_count(use.samples)) : "watched",
                writes(use.first->kind) ? "write" : "read ", who_in(use), place_of(*use.first)});
    }
    text += uses.render();
    if (fields[i].uses.size() > kMostUses) {
      text += fmt::format("{:14}and {}\n", "",
                          format_count(fields[i].uses.size() - kMostUses, "more place"));
    }
    text += render_access_loads(fields[i].loads);
  }
  if (fields.size() > kMostFields)
    text += fmt::format("  +  {}\n", format_count(fields.size() - kMostFields, "more field"));
  return text;
}

std::string heading_of(const LineFinding& line, const Palette& palette) {
  const char* verdict = line.verdict == Sharing::False  ? "FALSE SHARING"
                        : line.verdict == Sharing::True ? "TRUE SHARING"
                                                        : "MIXED SHARING";
  const std::string extent =
      line.line_count == 1 ? "" : fmt::format(", on {}", format_count(line.line_count, "line"));
  return wrap(
      fmt::format("{} of {} in {}{}{}",
                  (line.scattered ? "at least " : "") + format_percent(line.share),
                  share_basis(line.hardware), printable(line.subject),
                  line.separate_objects ? ", separate objects" : "", extent),
      palette(line.verdict == Sharing::True ? Colour::Yellow : Colour::Red, verdict) + "  ");
}

}  // namespace

std::string render_line(const LineFinding& line, const Palette& palette) {
  const std::vector<DrawnField> fields = fields_of(line);
  return heading_of(line, palette) + draw_bytes(line, fields, palette) +
         list_fields(line, fields, palette) + render_line_hardware(line.hardware) +
         wrap(printable(line.advice), "  Fix: ") + render_gain(line);
}

}  // namespace contend::cli
