#include "render/top/live_screen.hpp"

#include <sys/eventfd.h>

#include <utility>

namespace contend {

LiveScreen::LiveScreen(Saver save)
    : save_(std::move(save)), wake_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
  if (!wake_) throw Error::system("cannot draw");
  terminal_.emplace();
  thread_ = std::thread([this] {
    try {
      interact();
    } catch (...) {
      failure_ = std::current_exception();
    }
    terminal_.reset();
    closed_ = true;
  });
}

void LiveScreen::show(std::shared_ptr<const TopInterval> interval) {
  const std::lock_guard lock(mutex_);
  latest_ = std::move(interval);
  eventfd_write(wake_.get(), 1);
}

void LiveScreen::stop() {
  closing_ = true;
  eventfd_write(wake_.get(), 1);
  if (thread_.joinable()) thread_.join();
  CursesScreen::unblock_signals();
}

void LiveScreen::close() {
  stop();
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

void LiveScreen::interact() {
  TopView view{Palette(stdout)};
  while (!closing_) {
    CursesScreen::draw(view.screen(CursesScreen::size()));
    // Keys come before a new interval, so that they act on what the user saw.
    for (const CursesScreen::Input& input : terminal_->read(wake_.get())) {
      if (const auto* key = std::get_if<TopKey>(&input)) {
        view.press(*key, CursesScreen::size());
      } else if (std::get<CursesScreen::Request>(input) == CursesScreen::Request::Quit) {
        return;
      } else {
        view.tell(view.shown() != nullptr ? save_(*view.shown()) : "There is nothing to save yet.");
      }
    }
    if (eventfd_t count = 0; eventfd_read(wake_.get(), &count) != 0) continue;
    const std::lock_guard lock(mutex_);
    if (latest_) view.add(latest_);
  }
}

}  // namespace contend
