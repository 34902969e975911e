#include "tests/kernels/locks/lock_points.hpp"

#include <random>

#include "kernels/locks/inflating_lock.hpp"
#include "kernels/locks/lock_kernels.hpp"
#include "kernels/workload.hpp"

namespace contend::kernels {
namespace {

class NestedLocks {
  using Locks = JavaLocks<Biasing::On>;

 public:
  explicit NestedLocks(Setup& setup)
      : loop_(setup),
        hold_(setup.work("hold")),
        objects_(setup.allocate<Locks::Object>(64)),
        locks_(setup) {}

  void run(Machine auto& m) {
    std::mt19937 random(m.thread());
    locks_.attach(m);
    loop_(m, [&](uint64_t) {
      // In order, or two threads could deadlock. One time in eight the inner lock is the outer.
      const size_t outer = random() % objects_.size();
      const size_t inner = std::min(outer + random() % 8, objects_.size() - 1);
      locks_.enter(m, objects_[outer], 0);
      locks_.enter(m, objects_[inner], 1);
      locks_.enter(m, objects_[outer], 2);
      add_one(m, objects_[inner]);
      locks_.exit(m, objects_[outer], 2);
      locks_.exit(m, objects_[inner], 1);
      add_one(m, objects_[outer]);
      locks_.exit(m, objects_[outer], 0);
    });
    locks_.detach(m);
  }

  bool check() const {
    uint64_t sum = 0;
    for (const Locks::Object& object : objects_) {
      if (sim::hotspot::MarkWord(object.mark).state() == sim::hotspot::LockState::Thin)
        return false;
      sum += object.field;
    }
    return sum == 2 * loop_.total();
  }

 private:
  void add_one(Machine auto& m, Locks::Object& object) {
    const uint64_t before = m.read(object.field);
    m.work(hold_);
    locks_.poll(m);
    m.write(object.field, before + 1);
  }

  Loop loop_;
  Work hold_;
  std::span<Locks::Object> objects_;
  Locks locks_;
};

}  // namespace

Kernel kernel_of(std::unique_ptr<Workload> (*make)(Setup&)) {
  return {.name = "test",
          .parameters = {threads_parameter(), work_parameter(), hold_parameter()},
          .variants = {{.name = "workload", .make = make}}};
}

const Kernel& nested_locks_kernel() {
  static const Kernel kKernel = kernel_of(make_workload<NestedLocks>);
  return kKernel;
}

std::vector<Point> lock_points(int threads, int hold_ns, int work_ns) {
  static const std::vector<Kernel> kKernels = lock_kernels();
  const Settings settings = {{"threads", threads}, {"hold", hold_ns}, {"work", work_ns}};
  std::vector<Point> points = {
      make_point(nested_locks_kernel(), nested_locks_kernel().variants[0], settings)};
  for (const Kernel& kernel : kKernels) {
    for (const Variant& variant : kernel.variants)
      points.push_back(make_point(kernel, variant, settings));
  }
  return points;
}

}  // namespace contend::kernels
