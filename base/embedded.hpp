// Reads a file that the build put into the binary with contend_embed().
#pragma once

#include <string_view>

// At namespace scope, defines `std::string_view symbol()`.
#define CONTEND_EMBEDDED(symbol)                    \
  extern "C" const char contend_##symbol##_begin[]; \
  extern "C" const char contend_##symbol##_end[];   \
  inline std::string_view symbol() { return {contend_##symbol##_begin, contend_##symbol##_end}; }
