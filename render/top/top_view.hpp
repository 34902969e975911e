// What the screen of `contend top` holds, and how keys change it. It knows of no terminal.
#pragma once

#include <memory>
#include <optional>

#include "render/terminal.hpp"
#include "render/top/interval.hpp"

namespace contend {

enum class TopKey { Up, Down, PageUp, PageDown, First, Last, Open, Back, WholeReport, Pause };

struct ScreenSize {
  size_t rows = 0;
  size_t columns = 0;
};

struct Screenful {
  std::vector<std::string> rows;  // printable but for the palette's codes; they fit the size
  std::optional<size_t> highlighted;
};

class TopView {
 public:
  explicit TopView(Palette palette = {}) : palette_(palette) {}

  // It takes the screen at once, unless that is paused or something is open.
  void add(std::shared_ptr<const TopInterval> interval);
  void press(TopKey key, ScreenSize size);
  // It stays above the keys until the next is pressed.
  void tell(const std::string& message) { message_ = printable(message); }

  // Null before the first interval.
  const TopInterval* shown() const { return shown_.get(); }
  Screenful screen(ScreenSize size) const;

 private:
  void catch_up();
  std::vector<std::string> header(size_t columns) const;
  std::vector<std::string> footer(ScreenSize size) const;
  size_t body_rows(ScreenSize size) const;
  void add_overview(Screenful& screen, ScreenSize size) const;

  Palette palette_;
  std::shared_ptr<const TopInterval> latest_;
  std::shared_ptr<const TopInterval> shown_;
  size_t selected_ = 0;  // into finding_names()
  bool chosen_ = false;  // the user has moved, so the selection follows its finding
  bool paused_ = false;
  std::string opened_;  // the details or the report; empty for the overview
  size_t scrolled_ = 0;
  std::string message_;
};

}  // namespace contend
