// Moves records out of the kernel's rings and keeps them, in order of time, until they are wanted.
//
// The reader collects when it comes for a batch. A thread of the queue's own collects whenever a
// ring is filling meanwhile, so the rings never wait for decoding or unwinding.
#pragma once

#include <array>
#include <mutex>
#include <thread>
#include <vector>

#include "collectors/sampling/ring.hpp"

namespace contend {

enum class StreamKind : uint8_t { Tracking, Timer, Hardware, Watch };
constexpr size_t kStreamKinds = 4;

struct RecordBatch {
  struct Entry {
    StreamKind kind;
    size_t offset;
    size_t size;
  };
  std::vector<uint8_t> bytes;
  std::vector<Entry> entries;
  std::array<uint64_t, kStreamKinds> dropped{};  // for want of room, by kind

  PerfRecord operator[](const Entry& entry) const { return {&bytes[entry.offset], entry.size}; }
};

class RecordQueue {
 public:
  static constexpr size_t kMostBytes = 128 << 20;

  RecordQueue();
  RecordQueue(const RecordQueue&) = delete;
  RecordQueue& operator=(const RecordQueue&) = delete;
  ~RecordQueue();

  // Both must outlive the queue, or the next take() for a watchpoint's ring. `parser` only tells
  // the time.
  void add(StreamKind kind, Ring& ring, const RecordParser& parser);
  // All that was written up to the time. It lasts until the next call.
  const RecordBatch& take(uint64_t until_ns);
  // A record is stamped a moment before it is visible, so this is as far as order is certain.
  static uint64_t settled_ns();

 private:
  struct Stream {
    StreamKind kind;
    Ring* ring;
    const RecordParser* parser;
  };

  void collect(uint64_t until_ns);
  void collect_while_filling();

  FileDescriptor filling_;  // epoll
  FileDescriptor stop_;
  RecordBatch taken_;  // the reader's alone
  std::mutex mutex_;   // for these two, and the rings
  std::vector<Stream> streams_;
  RecordBatch collected_;
  std::thread collector_;
};

}  // namespace contend
