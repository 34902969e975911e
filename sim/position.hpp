// A place in a user's text, for messages about it.
#pragma once

#include <string>

#include "base/error.hpp"

namespace contend::sim {

struct Position {
  int line = 1;
  int column = 1;
};

// Reads as "FILE:LINE:COLUMN: cause".
inline Error error_at(const std::string& file, Position position, const std::string& cause,
                      std::string remedy = {}) {
  return {file + ":" + std::to_string(position.line) + ":" + std::to_string(position.column), cause,
          std::move(remedy)};
}

}  // namespace contend::sim
