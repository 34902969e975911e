// One running JVM: notes what its samples touch, and names it afterwards.
#pragma once

#include "symbols/jvm/java_code.hpp"
#include "symbols/jvm/java_heap.hpp"
#include "symbols/runtime.hpp"

namespace contend::jvm {

// Its calls are those of Runtime.
class Jvm {
 public:
  explicit Jvm(VmMemory memory) : vm_(std::move(memory)) {}
  Jvm(const Jvm&) = delete;
  Jvm& operator=(const Jvm&) = delete;

  void unwind(const ThreadState& state, std::span<const Registers> frames,
              std::vector<uint64_t>& addresses);
  void note_access(const ThreadState& state, const SampledAccess& access);
  Stack frames_at(uint64_t address) const;
  // The address 0 asks for whatever the instruction last touched.
  DataName name_data(uint64_t access_ip, uint64_t address);
  void annotate(Recording& recording);

  JavaHeap& heap() { return heap_; }

 private:
  // What one instruction was seen to touch.
  struct Touched {
    std::vector<std::shared_ptr<JavaObject>> objects;  // the latest last
    uint64_t offset = 0;                               // in the latest
    bool varies = false;                               // in its type or its field
    bool inherited = false;  // it has one field, but of several subclasses
    uint32_t sightings = 0;
    bool searched = false;  // for its source line

    bool add(const std::shared_ptr<JavaObject>& object, uint64_t address);
  };
  // The class of what a stack waits to lock.
  struct Locked {
    std::shared_ptr<const JavaType> type;
    bool varies = false;
  };

  uint32_t count_sighting(uint64_t key, uint64_t time_ns);
  void seek_source(const SampledAccess& access, const JavaObject& object);
  void note_object(const ThreadState& state, const SampledAccess& access, bool is_busy);
  std::vector<uint64_t> roots_at(uint64_t ip, const Registers& registers);
  std::shared_ptr<const JavaType> locked_type(std::span<const Registers> native, uint64_t caller);
  DataName named(const JavaObject& object, uint64_t address);

  VmMemory vm_;
  JavaMethods methods_{vm_};
  JavaCode code_{vm_, methods_};
  JavaTypes types_{vm_};
  JavaHeap heap_{vm_, types_};

  RecentMap<Touched> touched_{32'768};     // by instruction
  RecentMap<Locked> locked_{4096};         // by monitor, and by the place that takes one
  RecentMap<std::string> monitors_{4096};  // by the address that stands for one in a stack
  std::unordered_map<uint64_t, uint32_t> sightings_;  // by line, and by a fence's address inverted
  uint64_t sightings_since_ns_ = 0;
  int64_t spent_reads_ = 0;
  std::map<std::string, std::shared_ptr<const JavaType>> named_types_;
  bool under_java_ = false;  // the stack that was last unwound has Java frames
  bool virtual_threads_ = false;
  uint64_t next_thread_check_ns_ = 0;
};

}  // namespace contend::jvm
