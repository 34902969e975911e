#include "cli/workshop/files.hpp"

#include "base/embedded.hpp"

namespace contend::cli {

#define WORKSHOP_FILE(path, symbol) CONTEND_EMBEDDED(symbol)
#include WORKSHOP_FILE_LIST
#undef WORKSHOP_FILE

std::vector<WorkshopFile> workshop_files() {
  return {
#define WORKSHOP_FILE(path, symbol) {path, symbol()},
#include WORKSHOP_FILE_LIST
#undef WORKSHOP_FILE
  };
}

}  // namespace contend::cli
