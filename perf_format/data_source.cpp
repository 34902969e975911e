#include "perf_format/data_source.hpp"

#include <linux/perf_event.h>

namespace contend {

std::optional<HardwareAccess> decode_data_source(uint64_t word) {
  const perf_mem_data_src source{word};
  if ((source.mem_op & (PERF_MEM_OP_LOAD | PERF_MEM_OP_STORE)) == 0) return std::nullopt;
  return HardwareAccess{.is_store = (source.mem_op & PERF_MEM_OP_LOAD) == 0,
                        .locked = (source.mem_lock & PERF_MEM_LOCK_LOCKED) != 0};
}

}  // namespace contend
