// The kernels, their variants and their parameters, as `list` prints them.
#pragma once

#include "cli/render/json.hpp"
#include "cli/render/terminal.hpp"
#include "kernels/kernel.hpp"

namespace contend::cli {

std::string render_catalogue(const std::vector<const kernels::Kernel*>& kernels,
                             const Palette& palette);
Json catalogue_json(const std::vector<const kernels::Kernel*>& kernels);

}  // namespace contend::cli
