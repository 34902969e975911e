// Tells a program that includes bpf/scope.h what to follow.
#pragma once

#include "bpf/records.h"
#include "collectors/process/scope.hpp"
#include "collectors/system/bpf_object.hpp"

namespace contend {

// The constants to load it with.
tracer_config config_for(const Scope& scope);
// Once its hooks are attached. `also` has members that the scope may no longer list, as orphans.
void adopt(const BpfObject& object, const Scope& scope, std::vector<int> also = {});

}  // namespace contend
