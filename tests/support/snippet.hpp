// Machine code for tests of what reads it.
#pragma once

#include <cstdint>

namespace contend {

struct Snippet {
  const uint8_t* start;
  const uint8_t* sampled;
  const uint8_t* end;
};

// Assembles two pieces of code as data. The sample lands between them.
#define SNIPPET(before, after)                                      \
  [] {                                                              \
    Snippet piece{};                                                \
    asm(".pushsection .rodata\n7: " before "\n8: " after            \
        "\n9: .popsection\n"                                        \
        "lea 7b(%%rip), %0\nlea 8b(%%rip), %1\nlea 9b(%%rip), %2"   \
        : "=r"(piece.start), "=r"(piece.sampled), "=r"(piece.end)); \
    return piece;                                                   \
  }()

}  // namespace contend
