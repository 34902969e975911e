#include "render/type_layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "render/numbers.hpp"

namespace contend {
namespace {

constexpr uint64_t kLayoutRowBytes = 64;
constexpr size_t kMostLayoutRows = 64;

// A letter for each field that is drawn, and a space for the rest.
std::string layout_letters(const TypeLayout& layout) {
  constexpr std::string_view kLetters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
  std::string letters;
  size_t used = 0;
  for (const LayoutField& field : layout.fields) {
    letters += field.is_group || !field.offset ? ' ' : kLetters[used++ % kLetters.size()];
  }
  return letters;
}

std::string layout_row(const TypeLayout& layout, const std::string& letters, uint64_t start) {
  std::string row(std::min(kLayoutRowBytes, layout.size - start), '.');
  for (size_t i = 0; i < letters.size(); i++) {
    if (letters[i] == ' ') continue;
    const uint64_t offset = *layout.fields[i].offset;
    const uint64_t end = std::min(offset + layout.fields[i].size, start + row.size());
    for (uint64_t at = std::max(offset, start); at < end; at++) {
      row[at - start] = row[at - start] == '.' ? letters[i] : '*';
    }
  }
  return row;
}

// Only the rows where a field starts or ends: those between are all alike.
std::string layout_map(const LayoutReport& report, const std::string& letters) {
  const TypeLayout& layout = report.layout;
  if (layout.size == 0) return {};
  std::set<uint64_t> rows{0, (layout.size - 1) / kLayoutRowBytes};
  for (const LayoutField& field : layout.fields) {
    if (!field.offset || field.size == 0 || *field.offset + field.size > layout.size) continue;
    rows.insert(*field.offset / kLayoutRowBytes);
    rows.insert((*field.offset + field.size - 1) / kLayoutRowBytes);
  }
  std::string text = fmt::format("\n  {:>6} {:>8}  ", "line", "byte");
  for (uint64_t at = 0; at < kLayoutRowBytes; at += 8) text += fmt::format("+{:<7}", at);
  text.erase(text.find_last_not_of(' ') + 1);
  text += '\n';
  const auto add_row = [&](uint64_t row) {
    const uint64_t start = row * kLayoutRowBytes;
    text += fmt::format("  {:>6} {:>8}  {}\n", start / report.line_size, start,
                        layout_row(layout, letters, start));
  };
  uint64_t next = 0;
  size_t drawn = 0;
  for (const uint64_t row : rows) {
    if (row == next + 1) add_row(next);
    if (row > next + 1 || drawn == kMostLayoutRows) text += fmt::format("  {:>6}\n", "...");
    if (drawn++ == kMostLayoutRows) break;
    add_row(row);
    next = row + 1;
  }
  return text;
}

std::string layout_table(const TypeLayout& layout, const std::string& letters,
                         const Palette& palette) {
  TextTable table("lrrll", 2);
  table.add({"", "offset", "size", "field", "type"});
  auto hole = layout.holes.begin();
  const auto add_holes_before = [&](uint64_t offset) {
    for (; hole != layout.holes.end() && hole->offset < offset; ++hole) {
      table.add({".", std::to_string(hole->offset), std::to_string(hole->size),
                 palette(Colour::Dim, "(padding)"), ""});
    }
  };
  for (size_t i = 0; i < layout.fields.size(); i++) {
    const LayoutField& field = layout.fields[i];
    add_holes_before(field.offset.value_or(0));
    std::string offset = field.offset ? std::to_string(*field.offset) : "virtual";
    if (field.bits != 0 && field.offset) offset += fmt::format(".{}", field.first_bit % 8);
    const bool shows_base = !field.declared_in.empty() && field.depth == 0;
    const std::string name = shows_base ? field.declared_in + "::" + field.path : field.path;
    table.add({std::string(1, letters[i]), offset,
               field.bits != 0 ? format_count(field.bits, "bit") : std::to_string(field.size),
               shorten(printable(name), 34), shorten(printable(field.type), 36)});
  }
  add_holes_before(layout.size);
  return "\n" + table.render();
}

std::string apart_text(const ApartCheck& check, uint64_t line_size, const Palette& palette) {
  const std::string pair = printable(check.first) + " and " + printable(check.second);
  const std::string fix = render_fix(check.advice);
  switch (check.verdict) {
    case ApartCheck::Verdict::Apart:
      return wrap(fmt::format("{} never share a {}-byte line.", pair, line_size),
                  palette(Colour::Green, "APART") + "  ");
    case ApartCheck::Verdict::AlwaysShare:
      return wrap(fmt::format("{} always share a {}-byte line.", pair, line_size),
                  palette(Colour::Red, "FAILED") + "  ") +
             fix;
    case ApartCheck::Verdict::CanShare:
      return wrap(fmt::format("{} share a {}-byte line at {} of the {} places where the object "
                              "can start, such as byte {} of a line.",
                              pair, line_size, check.sharing_bases.size(), check.possible_bases,
                              check.sharing_bases.front()),
                  palette(Colour::Red, "FAILED") + "  ") +
             fix;
    case ApartCheck::Verdict::Unknown: break;
  }
  return wrap(pair + ": " + printable(check.advice), palette(Colour::Yellow, "UNKNOWN") + "  ");
}

Json layout_field_json(const LayoutField& field) {
  Json json{{"name", field.path},
            {"type", field.type},
            {"offset", or_null(field.offset)},
            {"size", field.size},
            {"base", or_null(field.declared_in)},
            {"depth", field.depth}};
  if (field.bits != 0) {
    json["bit_offset"] = field.offset ? Json(field.first_bit) : Json();
    json["bit_size"] = field.bits;
  }
  if (field.element_size != 0) json["element_size"] = field.element_size;
  return json;
}

}  // namespace

std::string render_type_layout(const LayoutReport& report, const Palette& palette) {
  const TypeLayout& layout = report.layout;
  const std::string letters = layout_letters(layout);
  std::string text = wrap(fmt::format(
      "{}  {}, aligned to {}{}", palette(Colour::Bold, shorten(printable(layout.name), 60)),
      format_count(layout.size, "byte"), layout.alignment,
      layout.source.empty() ? "" : "  " + printable(layout.source)));
  text += layout_map(report, letters);
  if (layout.alignment < report.line_size) {
    text += fmt::format("  Drawn from the start of a line; it may start at any multiple of {}.\n",
                        layout.alignment);
  }
  text += layout_table(layout, letters, palette);
  if (!report.warnings.empty() || !report.checks.empty()) text += '\n';
  for (const std::string& warning : report.warnings) {
    text += wrap(printable(warning), palette(Colour::Yellow, "WARNING") + "  ");
  }
  for (const ApartCheck& check : report.checks)
    text += apart_text(check, report.line_size, palette);
  return text;
}

Json type_layout_json(const LayoutReport& report) {
  const TypeLayout& layout = report.layout;
  Json json{
      {"type", layout.name},           {"source", or_null(layout.source)},
      {"size", layout.size},           {"alignment", layout.alignment},
      {"line_size", report.line_size}, {"fields", json_list(layout.fields, layout_field_json)},
      {"holes", Json::array()},        {"apart", Json::array()},
      {"warnings", report.warnings}};
  for (const ByteRange& hole : layout.holes) {
    json["holes"].push_back({{"offset", hole.offset}, {"size", hole.size}});
  }
  for (const ApartCheck& check : report.checks) {
    json["apart"].push_back({{"first", check.first},
                             {"second", check.second},
                             {"verdict", to_string(check.verdict)},
                             {"sharing_bases", check.sharing_bases},
                             {"possible_bases", check.possible_bases},
                             {"advice", or_null(check.advice)}});
  }
  return json;
}

}  // namespace contend
