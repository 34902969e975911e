#include "render/terminal.hpp"

#include <fmt/core.h>
#include <unistd.h>
#include <utf8proc.h>

#include <algorithm>
#include <cstdlib>

#include "base/text.hpp"

namespace contend {
namespace {

struct Glyph {
  std::string_view bytes;
  int columns;  // negative when it must not reach a terminal
};

// Not wcwidth, which needs locale files that a server or a container may lack.
int columns_of(utf8proc_int32_t code) {
  const bool reorders = (code >= 0x202A && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
  switch (utf8proc_category(code)) {
    case UTF8PROC_CATEGORY_CC:  // control
    case UTF8PROC_CATEGORY_CN:  // unassigned
    case UTF8PROC_CATEGORY_ZL:  // line separator
    case UTF8PROC_CATEGORY_ZP:  // paragraph separator
      return -1;
    default: return reorders ? -1 : utf8proc_charwidth(code);
  }
}

std::vector<Glyph> glyphs_of(std::string_view text) {
  std::vector<Glyph> glyphs;
  while (!text.empty()) {
    utf8proc_int32_t code = 0;
    const auto length = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(&text.front()),
                                         std::ssize(text), &code);
    const bool valid = length > 0;
    glyphs.push_back({text.substr(0, valid ? length : 1), valid ? columns_of(code) : -1});
    text.remove_prefix(glyphs.back().bytes.size());
  }
  return glyphs;
}

// How many bytes of the glyphs, taken in order, fit in the width.
template <typename Iterator>
size_t bytes_that_fit(Iterator glyph, const Iterator& end, size_t width) {
  size_t bytes = 0;
  for (size_t used = 0; glyph != end; ++glyph) {
    used += std::max(glyph->columns, 0);
    if (used > width) break;
    bytes += glyph->bytes.size();
  }
  return bytes;
}

}  // namespace

std::string printable(std::string_view text) {
  std::string safe;
  for (const Glyph& glyph : glyphs_of(text)) {
    if (glyph.columns >= 0) {
      safe += glyph.bytes;
      continue;
    }
    for (const char byte : glyph.bytes) safe += fmt::format("\\x{:02x}", uint8_t(byte));
  }
  return safe;
}

size_t display_width(std::string_view text) {
  size_t width = 0;
  bool in_colour_code = false;
  for (const Glyph& glyph : glyphs_of(text)) {
    if (glyph.bytes == "\x1b") in_colour_code = true;
    if (!in_colour_code) width += std::max(glyph.columns, 0);
    if (glyph.bytes == "m") in_colour_code = false;
  }
  return width;
}

std::string shorten(std::string_view text, size_t width) {
  if (display_width(text) <= width) return std::string(text);
  const auto glyphs = glyphs_of(text);
  const size_t kept = std::max<size_t>(width, 3) - 3;
  const size_t head = bytes_that_fit(glyphs.begin(), glyphs.end(), kept / 2);
  const size_t tail = bytes_that_fit(glyphs.rbegin(), glyphs.rend(), kept - kept / 2);
  return fmt::format("{}...{}", text.substr(0, head), text.substr(text.size() - tail));
}

std::string cut_end(std::string_view text, size_t width) {
  if (display_width(text) <= width) return std::string(text);
  const auto glyphs = glyphs_of(text);
  const size_t kept = std::max<size_t>(width, 3) - 3;
  return fmt::format("{}...", text.substr(0, bytes_that_fit(glyphs.begin(), glyphs.end(), kept)));
}

std::string wrap(std::string_view text, std::string_view prefix) {
  const size_t indent = display_width(prefix);
  std::string lines(prefix);
  size_t column = indent;
  for (const std::string_view word : split(text, " ")) {
    const size_t width = display_width(word);
    if (column > indent) {
      const bool fits = column + 1 + width <= kTerminalColumns;
      lines += fits ? " " : "\n" + std::string(indent, ' ');
      column = fits ? column + 1 : indent;
    }
    lines += word;
    column += width;
  }
  return lines + "\n";
}

Palette::Palette(std::FILE* stream) {
  const char* no_colour = std::getenv("NO_COLOR");
  enabled_ = isatty(fileno(stream)) != 0 && (no_colour == nullptr || *no_colour == '\0');
}

std::string Palette::operator()(Colour colour, std::string_view text) const {
  return enabled_ ? fmt::format("\x1b[{}m{}\x1b[0m", int(colour), text) : std::string(text);
}

TextTable::TextTable(std::string alignment, size_t indent)
    : alignment_(std::move(alignment)), indent_(indent) {}

void TextTable::add(std::vector<std::string> row) {
  row.resize(alignment_.size());
  rows_.push_back(std::move(row));
}

std::string TextTable::render() const {
  std::vector<size_t> widths(alignment_.size());
  for (const auto& row : rows_) {
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], display_width(row[i]));
  }
  std::string text;
  for (const auto& row : rows_) {
    std::string line(indent_, ' ');
    for (size_t i = 0; i < row.size(); ++i) {
      const std::string padding(widths[i] - display_width(row[i]), ' ');
      line += (alignment_[i] == 'r' ? padding + row[i] : row[i] + padding) + "  ";
    }
    line.erase(line.find_last_not_of(' ') + 1);
    text += line + "\n";
  }
  return text;
}

Progress::~Progress() {
  if (shown_) std::fputs("\r\x1b[K", stderr);
}

void Progress::show(std::string_view text) {
  if (isatty(STDERR_FILENO) == 0) return;
  std::fputs(("\r\x1b[K" + shorten(printable(text), 79)).c_str(), stderr);
  shown_ = true;
}

void print_note(std::string_view text) {
  std::fputs(wrap(printable(text), "contend: ").c_str(), stderr);
}

void print_error(const Error& error) {
  print_note(error.what());
  if (!error.remedy().empty())
    std::fputs(wrap(printable(error.remedy()), "         ").c_str(), stderr);
}

}  // namespace contend
