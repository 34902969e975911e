// Runs the screen of `contend top` on a thread of its own, so that keys never wait for naming.
#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <thread>

#include "base/file_descriptor.hpp"
#include "render/top/curses_screen.hpp"

namespace contend {

class LiveScreen {
 public:
  // It is called on the screen's thread, and returns what to tell the user.
  using Saver = std::function<std::string(const TopInterval&)>;

  // As CursesScreen, after any fork and before any thread.
  explicit LiveScreen(Saver save);
  LiveScreen(const LiveScreen&) = delete;
  LiveScreen& operator=(const LiveScreen&) = delete;
  ~LiveScreen() { stop(); }

  void show(std::shared_ptr<const TopInterval> interval);
  // The user has quit, or the screen has failed. The terminal has been given back.
  bool closed() const { return closed_; }
  // Gives the terminal back, and throws whatever made the screen fail.
  void close();

 private:
  void stop();
  void interact();

  Saver save_;
  FileDescriptor wake_;
  std::optional<CursesScreen> terminal_;  // the thread's
  std::exception_ptr failure_;            // likewise, until it has ended
  std::mutex mutex_;
  std::shared_ptr<const TopInterval> latest_;  // under the mutex
  std::atomic<bool> closed_ = false;
  std::atomic<bool> closing_ = false;
  std::thread thread_;
};

}  // namespace contend
