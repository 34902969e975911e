// A page of the workshop, from its Markdown.
#pragma once

#include <string>
#include <string_view>

namespace contend {

// `home` is the relative path of the workshop's first page.
std::string guide_page(std::string_view markdown, const std::string& home);

}  // namespace contend
