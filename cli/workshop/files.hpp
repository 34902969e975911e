// The files of workshop/, as the build embedded them.
#pragma once

#include <string_view>
#include <vector>

namespace contend::cli {

struct WorkshopFile {
  std::string_view path;  // inside the workshop
  std::string_view bytes;
};

std::vector<WorkshopFile> workshop_files();

}  // namespace contend::cli
