#include "kernels/setup.hpp"

#include <cmath>
#include <cstdlib>
#include <cstring>

#include "base/error.hpp"

namespace contend::kernels {
namespace {

constexpr size_t kPageBytes = 4096;
constexpr size_t kSharedBytes = size_t{16} << 20;  // only what is allocated is ever touched

}  // namespace

Setup::Setup(Settings settings, uint64_t operations, double step_ns)
    : settings_(std::move(settings)),
      operations_(operations),
      step_ns_(step_ns),
      memory_(static_cast<std::byte*>(std::aligned_alloc(kPageBytes, kSharedBytes))) {
  if (!memory_) throw std::bad_alloc();
}

void Setup::Free::operator()(std::byte* memory) const { std::free(memory); }

Work Setup::work(const std::string& parameter) const {
  const auto steps = uint32_t(std::lround(double(settings_.at(parameter)) / step_ns_));
  return {steps, float(steps * step_ns_)};
}

void* Setup::allocate_bytes(size_t bytes) {
  const size_t padded = (bytes + kApart - 1) / kApart * kApart;
  if (padded > kSharedBytes - used_) {
    throw Error::usage("cannot set up the workload", "it needs more than 16 MB of shared memory",
                       "Use fewer threads or smaller parameters.");
  }
  void* start = std::memset(memory_.get() + used_, 0, padded);
  used_ += padded;
  return start;
}

}  // namespace contend::kernels
