// Any bytes, read as a Go program's table of functions and as its memory, give bounded answers.
#include <cstdlib>
#include <cstring>

#include "symbols/go/prologue.hpp"
#include "symbols/go/sleepers.hpp"

namespace {

using namespace contend;

void read_as_functions(std::vector<uint8_t> bytes) {
  constexpr uint64_t kText = 0x1000;
  if (bytes.size() < 8) return;
  // Past the header's check, in either format.
  const uint64_t header = 0x08010000'fffffff0 | (bytes[0] & 1U);
  std::memcpy(bytes.data(), &header, sizeof(header));
  auto table = go::FunctionTable::parse(bytes, kText, bytes);
  if (!table) return;
  table->find("runtime.semacquire1");
  for (uint64_t address = kText; address < kText + 256; address += 7) {
    const auto range = table->function_at(address);
    if (range && !range->contains(address)) std::abort();
    table->frame_bytes_at(address);
    if (table->frames_at(address).size() > 100) std::abort();
  }
}

// The bytes repeat at every address, so that any pointer leads somewhere.
void read_as_memory(go::Bytes bytes) {
  const MemoryReader read = [&](int, uint64_t address, std::span<uint8_t> into) {
    for (size_t done = 0; done < into.size();) {
      const go::Bytes rest = bytes.subspan((address + done) % bytes.size());
      const size_t count = std::min(rest.size(), into.size() - done);
      std::memcpy(&into[done], rest.data(), count);
      done += count;
    }
    return into.size();
  };
  const go::Sleepers sleepers(1, {.acquire = {0, 0x100}, .next_waiter_offset = 64}, read);
  if (sleepers.list().sleepers.size() > go::Sleepers::kMostListed) std::abort();
  const auto parked = sleepers.parked(0);
  if (parked && parked->calls.size() > kMostGoroutineCalls) std::abort();
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (size == 0) return 0;
  read_as_functions({data, data + size});
  read_as_memory({data, size});
  go::stack_check_of({data, size}, 0x1000);
  return 0;
}
