#include "render/short_names.hpp"

#include <algorithm>

#include "model/stack_frames.hpp"
#include "render/terminal.hpp"

namespace contend {
namespace {

std::string without_templates(const std::string& name) {
  // "operator<" opens nothing.
  if (has_any(name, {"operator"})) return name;
  std::string plain;
  int depth = 0;
  for (const char letter : name) {
    const bool closes = letter == '>' && depth > 0;
    depth += int(letter == '<') - int(closes);
    if (depth == 0 && !closes) plain += letter;
  }
  return plain;
}

// Drops the first scope of the first word that has more than `kept` of them.
bool drop_scope(std::string& name, std::string_view separator, size_t kept) {
  for (size_t start = 0, end = 0; start < name.size(); start = end + 1) {
    end = std::min(name.size(), name.find(' ', start));
    const size_t first = name.find(separator, start);
    size_t scopes = 0;
    for (size_t at = first; at < end; at = name.find(separator, at + 1)) ++scopes;
    if (scopes <= kept) continue;
    name.erase(start, first + separator.size() - start);
    return true;
  }
  return false;
}

}  // namespace

std::string short_wait_name(std::string_view name) {
  constexpr std::string_view kIn = " in ";
  const size_t at = name.find(kIn);
  if (at == name.npos) return std::string(name);
  return std::string(name.substr(0, at + kIn.size())) + short_name(name.substr(at + kIn.size()));
}

std::string fit_name(std::string_view name, size_t width) {
  std::string text = printable(name);
  if (display_width(text) > width) text = without_templates(text);
  while (display_width(text) > width && drop_scope(text, "::", 1)) {
  }
  return cut_end(text, width);
}

std::string fit_function(const Frame& frame, size_t width) {
  // An address is at the end, and a file's name has no parts to drop.
  if (!has_symbol(frame)) return shorten(printable(frame.function), width);
  std::string name = short_name(frame.function);
  const auto too_wide = [&] { return display_width(printable(name)) > width; };
  // Go's import paths, and then Java's packages.
  while (too_wide() &&
         (drop_scope(name, "::", 1) || drop_scope(name, "/", 0) || drop_scope(name, ".", 1))) {
  }
  if (too_wide() && !name.ends_with("operator()")) drop_scope(name, "::", 0);
  return cut_end(printable(name), width);
}

std::string fit_name_and_place(std::string_view name, const Frame* place, bool is_caller,
                               size_t width) {
  const std::string joint = is_caller ? ", under " : ", in ";
  if (place == nullptr || has_any(name, {short_name(place->function)}))
    return fit_name(name, width);
  const size_t room = width - std::min(width, joint.size());
  const std::string what = fit_name(name, room - display_width(fit_function(*place, room * 2 / 5)));
  return what + joint + fit_function(*place, room - std::min(room, display_width(what)));
}

}  // namespace contend
