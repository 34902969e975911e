#include "render/top/curses_screen.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <clocale>
#include <csignal>
#include <cstdlib>

#include "base/file_descriptor.hpp"
#include "base/text.hpp"

// Its macros take names such as `move` and `erase`. term.h has worse, such as `lines`, so the one
// function that is needed from there is declared here.
#define NCURSES_NOMACROS
#include <curses.h>
extern "C" int setupterm(const char* name, int fd, int* error);

namespace contend {
namespace {

// What a signal handler needs to give the terminal back, which ncurses cannot safely do there.
struct {
  std::atomic<bool> needed = false;
  termios modes{};
  std::string codes;
} undo_screen;

void restore_and_die(int number) {
  if (undo_screen.needed) {
    std::ignore = write(STDOUT_FILENO, undo_screen.codes.data(), undo_screen.codes.size());
    tcsetattr(STDOUT_FILENO, TCSANOW, &undo_screen.modes);
  }
  std::signal(number, SIG_DFL);
  std::raise(number);
}

// Ctrl-C, SIGTERM and a hang-up end the measurement in the usual way, and ncurses sees to Ctrl-Z.
void restore_on_fatal_signals() {
  for (const char* name : {"sgr0", "cnorm", "rmkx", "rmcup"}) {
    if (const char* code = tigetstr(name)) {
      const std::string_view text(code);
      undo_screen.codes += text.substr(0, text.find("$<"));  // a delay, for tputs
    }
  }
  undo_screen.needed = true;
  constexpr std::array kNotFatal = {SIGCHLD, SIGCONT, SIGTSTP, SIGTTIN, SIGTTOU, SIGURG, SIGWINCH};
  for (int number = 1; number < NSIG; ++number) {
    struct sigaction action {};
    if (std::ranges::count(kNotFatal, number) == 0 && sigaction(number, nullptr, &action) == 0 &&
        action.sa_handler == SIG_DFL)
      std::signal(number, restore_and_die);
  }
}

// ncurses handles these, which is safe only while nothing is being drawn.
constexpr std::array kScreenSignals = {SIGWINCH, SIGTSTP};

void mask_screen_signals(int how) {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int number : kScreenSignals) sigaddset(&signals, number);
  pthread_sigmask(how, &signals, nullptr);
}

// A command may be reading a pipe on stdin.
FileDescriptor open_keyboard() {
  return FileDescriptor(isatty(STDIN_FILENO) != 0 ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                                  : open("/dev/tty", O_RDONLY | O_CLOEXEC));
}

attr_t attribute_of(int colour) {
  if (colour == int(Colour::Bold)) return A_BOLD;
  if (colour == int(Colour::Dim)) return A_DIM;
  return colour >= int(Colour::Red) ? COLOR_PAIR(colour - int(Colour::Red) + COLOR_RED) : A_NORMAL;
}

// The palette's codes become attributes.
void draw_row(std::string_view row, bool highlighted) {
  attrset(highlighted ? A_REVERSE : A_NORMAL);
  while (true) {
    const std::string_view text = row.substr(0, row.find('\x1b'));
    addstr(std::string(text).c_str());
    row.remove_prefix(text.size());
    if (row.empty()) return;
    const size_t end = row.find('m');
    if (!highlighted)
      attrset(int(attribute_of(parse_integer<int>(row.substr(2, end - 2)).value_or(0))));
    row.remove_prefix(end + 1);
  }
}

std::optional<CursesScreen::Input> meaning_of(int key) {
  constexpr int kEscape = 27;
  switch (key) {
    case 'q': return CursesScreen::Request::Quit;
    case 's': return CursesScreen::Request::Save;
    case 'r': return TopKey::WholeReport;
    case 'p':
    case ' ': return TopKey::Pause;
    case 'k':
    case KEY_UP: return TopKey::Up;
    case 'j':
    case KEY_DOWN: return TopKey::Down;
    case KEY_PPAGE: return TopKey::PageUp;
    case KEY_NPAGE: return TopKey::PageDown;
    case KEY_HOME: return TopKey::First;
    case KEY_END: return TopKey::Last;
    case '\n':
    case KEY_ENTER:
    case KEY_RIGHT: return TopKey::Open;
    case kEscape:
    case KEY_BACKSPACE:
    case KEY_LEFT: return TopKey::Back;
    default: return std::nullopt;
  }
}

}  // namespace

bool has_keyboard_and_terminal() {
  const pid_t foreground = tcgetpgrp(STDOUT_FILENO);
  // A job in the background would be stopped, and a command that it launched with it.
  return isatty(STDOUT_FILENO) != 0 && (foreground < 0 || foreground == getpgrp()) &&
         open_keyboard();
}

std::string why_terminal_cannot_draw() {
  const char* name = std::getenv("TERM");
  int error = 0;
  const bool described = setupterm(nullptr, STDOUT_FILENO, &error) == OK;
  if (described && tigetstr("cup") != nullptr) return "";
  return fmt::format(
      "{} TERM={}. Set TERM to another, such as xterm, or TERMINFO to a folder of descriptions.",
      described ? "the cursor cannot be moved with" : "no terminal description was found for",
      name != nullptr ? name : "");
}

CursesScreen::CursesScreen() : keyboard_(nullptr, std::fclose) {
  constexpr int kEscapeDelayMs = 50;
  keyboard_.reset(fdopen(fcntl(open_keyboard().get(), F_DUPFD_CLOEXEC, 0), "r"));
  if (!keyboard_ || tcgetattr(STDOUT_FILENO, &undo_screen.modes) != 0)
    throw Error::system("cannot read the keyboard");
  std::setlocale(LC_CTYPE, "");
  mask_screen_signals(SIG_BLOCK);
  // LINES and COLUMNS would otherwise fix the size.
  use_env(false);
  use_tioctl(true);
  screen_ = newterm(nullptr, stdout, keyboard_.get());
  if (screen_ == nullptr)
    throw Error("cannot draw", "ncurses refuses this terminal", "Check TERM.");
  restore_on_fatal_signals();
  cbreak();
  noecho();
  keypad(stdscr, true);
  nodelay(stdscr, true);
  set_escdelay(kEscapeDelayMs);
  curs_set(0);
  if (has_colors() && start_color() == OK) {
    const short background = use_default_colors() == OK ? -1 : COLOR_BLACK;
    for (short colour = COLOR_RED; colour <= COLOR_CYAN; ++colour)
      init_pair(colour, colour, background);
  }
}

CursesScreen::~CursesScreen() {
  endwin();
  undo_screen.needed = false;
  // ncurses would take the screen again after Ctrl-Z.
  for (const int number : kScreenSignals) std::signal(number, SIG_DFL);
  delscreen(screen_);
}

void CursesScreen::unblock_signals() { mask_screen_signals(SIG_UNBLOCK); }

ScreenSize CursesScreen::size() { return {size_t(getmaxy(stdscr)), size_t(getmaxx(stdscr))}; }

void CursesScreen::draw(const Screenful& content) {
  for (size_t row = 0; row < size().rows; ++row) {
    wmove(stdscr, int(row), 0);
    clrtoeol();
    if (row < content.rows.size()) draw_row(content.rows[row], content.highlighted == row);
  }
  refresh();
}

std::vector<CursesScreen::Input> CursesScreen::read(int wake_fd) const {
  sigset_t while_waiting;
  pthread_sigmask(SIG_SETMASK, nullptr, &while_waiting);
  for (const int number : kScreenSignals) sigdelset(&while_waiting, number);
  std::array<pollfd, 2> sources{{{fileno(keyboard_.get()), POLLIN}, {wake_fd, POLLIN}}};
  ppoll(sources.data(), sources.size(), nullptr, &while_waiting);
  if ((sources[0].revents & (POLLHUP | POLLERR)) != 0) return {Request::Quit};
  // ncurses follows a new size by itself only when the signal interrupts its own wait for a key.
  winsize now{};
  if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &now) == 0 && is_term_resized(now.ws_row, now.ws_col)) {
    resizeterm(now.ws_row, now.ws_col);
    clearok(curscr, true);
  }
  std::vector<Input> inputs;
  for (int key = getch(); key != ERR; key = getch()) {
    constexpr int kControlL = 12;
    if (key == kControlL) clearok(curscr, true);
    if (const auto input = meaning_of(key)) inputs.push_back(*input);
  }
  return inputs;
}

}  // namespace contend
