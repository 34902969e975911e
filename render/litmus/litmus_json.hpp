// Litmus results as JSON.
#pragma once

#include "kernels/litmus/verdict.hpp"
#include "render/json.hpp"
#include "sim/litmus/study.hpp"

namespace contend {

Json study_json(const sim::litmus::Study& study);
Json explanation_json(const sim::litmus::Explanation& explanation);
Json native_run_json(const sim::litmus::Study& study,
                     const kernels::litmus::NativeVerdict& verdict);

}  // namespace contend
