#include "collectors/sampling/ring.hpp"

#include <sys/ioctl.h>
#include <sys/mman.h>

#include <cstring>

namespace contend {

void Ring::Unmap::operator()(perf_event_mmap_page* page) const { munmap(page, bytes); }

std::optional<Ring> Ring::map(FileDescriptor owner, size_t bytes) {
  const size_t total = bytes + getpagesize();
  void* memory = mmap(nullptr, total, PROT_READ | PROT_WRITE, MAP_SHARED, owner.get(), 0);
  if (memory == MAP_FAILED) return std::nullopt;
  return Ring(std::move(owner), {static_cast<perf_event_mmap_page*>(memory), Unmap{total}});
}

Ring::Ring(FileDescriptor owner, std::unique_ptr<perf_event_mmap_page, Unmap> page)
    : owner_(std::move(owner)),
      page_(std::move(page)),
      data_(reinterpret_cast<const uint8_t*>(page_.get()) + page_->data_offset, page_->data_size) {}

bool Ring::adopt(const FileDescriptor& event) const {
  return ioctl(event.get(), PERF_EVENT_IOC_SET_OUTPUT, fd()) == 0;
}

void Ring::refresh() {
  head_ = __atomic_load_n(&page_->data_head, __ATOMIC_ACQUIRE);
  if (front_.empty()) find_front();
}

void Ring::pop() {
  tail_ += front_.size();
  __atomic_store_n(&page_->data_tail, tail_, __ATOMIC_RELEASE);
  find_front();
}

void Ring::find_front() {
  front_ = {};
  if (tail_ == head_) return;
  const auto to_end = data_.subspan(tail_ & (data_.size() - 1));
  // Records are 8-byte aligned, so a header never wraps.
  perf_event_header header{};
  std::memcpy(&header, to_end.data(), sizeof(header));
  if (header.size <= to_end.size()) {
    front_ = to_end.first(header.size);
    return;
  }
  rejoined_.assign(to_end.begin(), to_end.end());
  rejoined_.insert(rejoined_.end(), data_.data(), data_.data() + (header.size - to_end.size()));
  front_ = rejoined_;
}

}  // namespace contend
