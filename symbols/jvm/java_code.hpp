// From addresses in HotSpot's code cache to the Java code that they belong to.
#pragma once

#include <map>

#include "symbols/jvm/java_methods.hpp"

namespace contend::jvm {

// A compiled method, a stub or the interpreter.
struct CodeBlob {
  // Compiled code says which bytecode it is at only where it calls, polls or traps.
  struct Record {
    uint32_t offset;  // from `code`
    uint32_t scope;   // from `scopes`
  };

  uint64_t start = 0;
  uint64_t end = 0;
  std::string name;
  uint64_t frame_bytes = 0;  // 0 where it has no frame of a fixed size
  uint64_t frame_built = 0;  // the address from which it has

  // For a compiled method.
  std::shared_ptr<JavaMethod> method;
  uint64_t code = 0;
  uint64_t scopes = 0;
  uint64_t methods = 0;
  std::vector<Record> records;  // in order
  std::map<uint32_t, Scopes> decoded;

  bool is_interpreter() const { return name == "Interpreter"; }
  // The first record at or after an address.
  std::vector<Record>::const_iterator record_from(uint64_t address) const;
};

class JavaCode {
 public:
  JavaCode(const VmMemory& vm, JavaMethods& methods);

  bool contains(uint64_t address) const { return address - low_ < high_ - low_; }
  // Null where there is none.
  std::shared_ptr<CodeBlob> blob_at(uint64_t address);
  // Never empty for a compiled method.
  const Scopes& scopes_of(CodeBlob& blob, CodeBlob::Record record);

  // These remember what runs at an address, so that frames_at() can answer once the JVM has gone.
  // The call that releases a monitor has no record, and `may_release` says that it may be that one.
  // Returns whether the code there is new.
  bool note(uint64_t address, bool may_release = false);
  void note(uint64_t address, Scopes scopes);
  // Returns the address that stands for it: that of its bytecode.
  uint64_t note_interpreted(const Scope& scope);
  // Both are empty for an address that was never noted. A stub has a frame, and no scopes.
  Scopes scopes_at(uint64_t address) const;
  Stack frames_at(uint64_t address) const;

 private:
  struct Place {
    std::shared_ptr<CodeBlob> blob;
    Scopes scopes;
  };

  uint64_t find_blob(uint64_t address) const;
  Remembered<CodeBlob> read_blob(uint64_t start);
  Scopes nearest_monitor_entry(CodeBlob& blob, uint64_t address);

  const VmMemory& vm_;
  JavaMethods& methods_;
  uint64_t low_;
  uint64_t high_;
  std::map<uint64_t, Remembered<CodeBlob>> blobs_;  // by their ends
  RecentMap<Place> places_{65'536};
};

}  // namespace contend::jvm
