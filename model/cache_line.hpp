// The unit in which processors share memory.
#pragma once

namespace contend {

constexpr int kLineBytes = 64;
constexpr int kPairBytes = 2 * kLineBytes;  // Intel's prefetcher fetches aligned pairs of lines

}  // namespace contend
