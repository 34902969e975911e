// The kernels, their variants and their parameters, as `list` prints them.
#pragma once

#include "kernels/kernel.hpp"
#include "render/json.hpp"
#include "render/terminal.hpp"

namespace contend {

std::string render_catalogue(const std::vector<const kernels::Kernel*>& kernels,
                             const Palette& palette);
Json catalogue_json(const std::vector<const kernels::Kernel*>& kernels);

}  // namespace contend
