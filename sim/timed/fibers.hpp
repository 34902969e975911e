// A set of fibers, any of which can hand the processor straight to another.
#pragma once

#include <boost/context/fiber.hpp>
#include <functional>
#include <vector>

namespace contend::sim {

class Fibers {
 public:
  // `body(i)` must not throw, and returns the fiber to run once fiber i has ended.
  Fibers(int count, std::function<int(int)> body);

  // The caller's own stack, as a fiber that can be switched to.
  int origin() const { return int(fibers_.size()) - 1; }
  void switch_to(int next);

 private:
  struct Fiber {
    boost::context::fiber suspended;
    const void* stack = nullptr;  // for AddressSanitizer
    size_t stack_bytes = 0;
  };

  boost::context::fiber leave_for(int next, void** sanitizer_state);
  void arrive(boost::context::fiber&& previous, void* sanitizer_state);

  std::function<int(int)> body_;
  std::vector<Fiber> fibers_;
  int current_;
  int previous_;
};

}  // namespace contend::sim
