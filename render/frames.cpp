#include "render/frames.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "render/terminal.hpp"

namespace contend {
namespace {

std::string code_address_of(const Frame& frame) {
  return fmt::format("{}+{:#x}", frame.module, frame.offset);
}

}  // namespace

std::string source_of(const Frame& frame) { return SourcePlace{frame.file, frame.line}.text(); }

std::string position_of(const Frame& frame) {
  return frame.file.empty() ? code_address_of(frame) : source_of(frame);
}

Json place_json(const Stack& stack) {
  const Frame* frame = user_frame(stack);
  return {{"source", frame != nullptr ? or_null(source_of(*frame)) : Json()},
          {"function", frame != nullptr ? Json(frame->function) : Json()},
          {"code", frame != nullptr ? Json(code_address_of(*frame)) : Json()},
          {"stack", json_list(stack, [](const Frame& each) { return each.function; })}};
}

std::string render_stack(const Stack& stack, size_t indent, size_t most) {
  constexpr size_t kSourceColumns = 30;
  const bool any_own = !std::ranges::all_of(stack, &Frame::library);
  TextTable table("ll", indent);
  size_t shown = 0;
  for (const Frame& frame : stack) {
    if (shown > 0 && frame.library && any_own) continue;
    if (shown++ == most) break;
    table.add({shorten(printable(frame.function), kTerminalColumns - indent - kSourceColumns - 2),
               shorten(printable(source_of(frame)), kSourceColumns)});
  }
  return table.render();
}

}  // namespace contend
