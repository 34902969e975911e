// The scripts that come with `sim mesi`.
#pragma once

#include <span>
#include <string_view>

namespace contend::sim::mesi {

struct BuiltinScript {
  std::string_view name;
  std::string_view summary;
  std::string_view text;
};

std::span<const BuiltinScript> builtin_scripts();

}  // namespace contend::sim::mesi
