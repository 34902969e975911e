// The terminal on stdout, taken over with ncurses and given back however Contend ends.
#pragma once

#include <cstdio>
#include <memory>
#include <variant>

#include "render/top/top_view.hpp"

struct screen;

namespace contend {

// Whether stdout is a terminal whose keys would reach this process.
bool has_keyboard_and_terminal();
// Empty if it can. Otherwise the cause and the remedy.
std::string why_terminal_cannot_draw();

// There is one at most, and one thread at a time uses it.
class CursesScreen {
 public:
  enum class Request { Save, Quit };
  using Input = std::variant<TopKey, Request>;

  // Make it after any fork and before any thread, because it blocks the terminal's signals.
  CursesScreen();
  CursesScreen(const CursesScreen&) = delete;
  CursesScreen& operator=(const CursesScreen&) = delete;
  ~CursesScreen();

  // Afterwards, on the thread that made it.
  static void unblock_signals();

  static ScreenSize size();
  static void draw(const Screenful& content);
  // Waits for a key, a new size or `wake_fd`, and gives the keys that came. A hang-up is a Quit.
  std::vector<Input> read(int wake_fd) const;

 private:
  std::unique_ptr<FILE, int (*)(FILE*)> keyboard_;
  ::screen* screen_ = nullptr;
};

}  // namespace contend
