// Text for a terminal: safe characters, colour, wrapping, tables and diagnostics.
#pragma once

#include <cstdio>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"

namespace contend {

constexpr size_t kTerminalColumns = 100;

// Escapes control characters, direction overrides and invalid UTF-8, so that a symbol, path or
// thread name cannot drive the terminal. All text from users and their programs goes through this.
std::string printable(std::string_view text);

// Columns taken by printable text, colour codes aside.
size_t display_width(std::string_view text);

// Replaces the middle of printable text with "..." to fit.
std::string shorten(std::string_view text, size_t width);

// The same for its end.
std::string cut_end(std::string_view text, size_t width);

// Breaks printable text into lines that fit the terminal, each ending in a newline. The first line
// starts with `prefix` and the rest are indented to match it.
std::string wrap(std::string_view text, std::string_view prefix = {});

// The paragraph of advice that ends a finding.
inline std::string render_fix(std::string_view advice) {
  return wrap(printable(advice), "  Fix: ");
}

enum class Colour { Bold = 1, Dim = 2, Red = 31, Green, Yellow, Blue, Magenta, Cyan };

// Colours text only when its stream is a terminal and NO_COLOR is unset.
class Palette {
 public:
  Palette() = default;
  explicit Palette(std::FILE* stream);
  std::string operator()(Colour colour, std::string_view text) const;

 private:
  bool enabled_ = false;
};

// Aligned columns of printable cells.
class TextTable {
 public:
  // One letter to a column: 'l' or 'r'.
  explicit TextTable(std::string alignment, size_t indent = 0);
  void add(std::vector<std::string> row);
  std::string render() const;

 private:
  std::string alignment_;
  size_t indent_;
  std::vector<std::vector<std::string>> rows_;
};

// One line on stderr that is rewritten in place, and only when stderr is a terminal.
class Progress {
 public:
  Progress() = default;
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();
  void show(std::string_view text);

 private:
  bool shown_ = false;
};

void print_note(std::string_view text);  // "contend: ..." on stderr
void print_error(const Error& error);

}  // namespace contend
