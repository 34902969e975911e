// Reads the Java-like notation that docs/litmus.md describes.
#pragma once

#include <string_view>

#include "sim/litmus/java/source.hpp"

namespace contend::sim::litmus {

// Throws an Error that names the file, line and column.
JavaTest parse_java(std::string_view text, const std::string& file);

}  // namespace contend::sim::litmus
