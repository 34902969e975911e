#include "render/line_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>

#include "render/class_layouts.hpp"
#include "render/frames.hpp"
#include "render/hardware_text.hpp"
#include "render/lists.hpp"
#include "render/numbers.hpp"
#include "render/processes.hpp"
#include "render/report_words.hpp"

namespace contend {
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

std::string place_of(const LineAccess& access) {
  const Frame* frame = user_frame(access.stack);
  if (frame == nullptr) return "";
  const std::string where = position_of(*frame);
  const std::string function =
      frame->function == where
          ? ""
          : shorten(printable(frame->function), 52 - std::min<size_t>(where.size(), 30)) + "  ";
  return function + shorten(printable(where), function.empty() ? 52 : 30);
}

std::vector<FieldUse> uses_of(const LineFinding& line, const LineField& field) {
  const auto row_of = [&](size_t index) {
    return std::pair(writes(line.accesses[index].kind), place_of(line.accesses[index]));
  };
  std::vector<FieldUse> uses;
  for (const std::vector<size_t>& row : group_by(field.accesses, row_of)) {
    FieldUse& use = uses.emplace_back(FieldUse{&line.accesses[row.front()]});
    for (const size_t index : row) {
      use.threads.insert(line.accesses[index].tid);
      use.samples += line.accesses[index].samples;
      use.sampled |= line.accesses[index].sightings > 0;
    }
  }
  std::ranges::stable_sort(uses, std::greater<>(), &FieldUse::samples);
  return uses;
}

std::string letter_of(size_t field, const Palette& palette) {
  constexpr std::array kColours = {Colour::Cyan, Colour::Yellow, Colour::Magenta, Colour::Green};
  return palette(kColours[field % kColours.size()],
                 field < kMostFields ? std::string(1, char('A' + field)) : "+");
}

std::string draw_bytes(const LineFinding& line, const Palette& palette) {
  std::vector<std::string> bytes(line.line_size, ".");
  for (const LineAccess& access : line.accesses) {
    if (access.on_first_line)
      std::fill_n(bytes.begin() + access.offset, access.size, letter_of(access.field, palette));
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
  return fmt::format("{:5}in {} allocated by {}  {}\n", "", format_count(allocation.size, "byte"),
                     shorten(printable(frame->function), 30),
                     shorten(printable(position_of(*frame)), 26));
}

std::string list_fields(const LineFinding& line, const Palette& palette) {
  const std::vector<LineField>& fields = line.fields;
  std::string text;
  for (const LineField& field : first_few(fields, kMostFields)) {
    const LineAccess& first = line.first_access(field);
    const bool mark_true = line.verdict == Sharing::Mixed && field.truly_shared;
    text += fmt::format("  {}  {}{}{}\n", letter_of(first.field, palette),
                        palette(Colour::Bold, shorten(printable(field.label), 60)),
                        mark_true ? " (truly shared)" : "",
                        first.on_first_line ? "" : " (on another line)");
    const std::vector<FieldUse> uses = uses_of(line, field);
    TextTable table("rlll", 5);
    for (const FieldUse& use : first_few(uses, kMostUses)) {
      table.add({use.sampled ? fmt::format("{:>7}", format_count(use.samples)) : "watched",
                 writes(use.first->kind) ? "write" : "read ", who_in(use), place_of(*use.first)});
    }
    text += allocation_text(first.allocation) + table.render();
    if (uses.size() > kMostUses)
      text += fmt::format("{:14}and {}\n", "", format_count(uses.size() - kMostUses, "more place"));
    text += render_access_loads(field.loads);
  }
  if (fields.size() > kMostFields)
    text += fmt::format("  +  {}\n", format_count(fields.size() - kMostFields, "more field"));
  return text;
}

std::string heading_of(const LineFinding& line, const Palette& palette) {
  const Colour colour = line.verdict == Sharing::True ? Colour::Yellow : Colour::Red;
  const std::string extent =
      line.line_count == 1 ? "" : fmt::format(", on {}", format_count(line.line_count, "line"));
  return wrap(fmt::format("{} of {} in {}{}{}", share_phrase(line), share_basis(line.hardware),
                          printable(line.subject),
                          line.separate_objects ? ", separate objects" : "", extent),
              palette(colour, in_capitals(verdict_phrase(line.verdict))) + "  ");
}

}  // namespace

std::string render_line(const LineFinding& line, const Palette& palette, bool say_whose) {
  std::string text = heading_of(line, palette) + render_processes(line.processes, say_whose) +
                     draw_bytes(line, palette) + list_fields(line, palette) +
                     render_class_layouts(line) + render_line_hardware(line.hardware) +
                     wrap(printable(line.advice), "  Fix: ");
  for (const auto& [heading, note] : gain_notes(line)) text += wrap(note, "  " + heading + ": ");
  return text;
}

}  // namespace contend
