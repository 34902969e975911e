#include "collectors/sampling/members.hpp"

#include <algorithm>

namespace contend {

void Members::add(int pid) {
  ever_.resize(std::max<size_t>(ever_.size(), pid + 1));
  ever_[pid] = true;
  alive_.insert(pid);
}

bool Members::admits(const Event& event) {
  const auto* forked = std::get_if<Forked>(&event.what);
  if (forked != nullptr && forked->parent_pid != event.pid && event.pid > 0) {
    if (everyone_ || has(forked->parent_pid)) {
      add(event.pid);
    } else if (has(event.pid)) {
      ever_[event.pid] = false;
      alive_.erase(event.pid);
    }
  }
  if (std::holds_alternative<Exited>(event.what) && event.tid == event.pid) alive_.erase(event.pid);
  return has(event.pid);
}

}  // namespace contend
