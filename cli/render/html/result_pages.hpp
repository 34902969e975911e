// The pages that draw the commands' JSON documents.
#pragma once

#include <string>

#include "cli/render/json.hpp"

namespace contend::cli {

std::string report_page(const Json& report);
std::string diff_page(const Json& diff);
std::string run_page(const Json& results);  // of `run` or `sim kernel`
std::string validate_page(const Json& scores);

}  // namespace contend::cli
