#include "sim/hotspot/java_tokens.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

namespace contend::sim::hotspot {
namespace {

// Comes with code pasted from a web page. Inside a word it would hide a primitive type.
constexpr std::string_view kNoBreakSpace = "\u00a0";

bool is_word_byte(unsigned char byte) {
  return std::isalnum(byte) != 0 || byte == '_' || byte == '$' || byte >= 0x80;
}

}  // namespace

JavaTokens::JavaTokens(std::string_view source, std::string origin)
    : source_(source), origin_(std::move(origin)) {
  for (std::string_view rest = source; !rest.empty();) {
    const std::string_view token = rest.substr(0, token_length(rest));
    const bool is_blank =
        token == kNoBreakSpace || std::isspace(static_cast<unsigned char>(token[0])) != 0;
    if (!is_blank && !token.starts_with("//") && !token.starts_with("/*")) tokens_.push_back(token);
    rest.remove_prefix(token.size());
  }
}

size_t JavaTokens::token_length(std::string_view rest) const {
  if (rest[0] == '\0') throw error_at(rest, "this is not UTF-8 text (is it UTF-16, or compiled?)");
  if (rest.starts_with(kNoBreakSpace)) return kNoBreakSpace.size();
  const std::string_view word(rest.begin(), std::ranges::find_if_not(rest, is_word_byte));
  if (!word.empty()) return std::min(word.size(), word.find(kNoBreakSpace));
  if (rest.starts_with("//")) return rest.find_first_of("\r\n");
  if (rest.starts_with("/*")) {
    const size_t end = rest.find("*/", 2);
    if (end == rest.npos) throw error_at(rest, "a comment is never closed");
    return end + 2;
  }
  if (rest[0] != '"' && rest[0] != '\'') return 1;
  const std::string_view quote = rest.substr(0, rest.starts_with(R"(""")") ? 3 : 1);
  for (size_t i = quote.size(); i < rest.size(); i += rest[i] == '\\' ? 2 : 1) {
    if (rest.substr(i).starts_with(quote)) return i + quote.size();
  }
  throw error_at(rest, "a quotation is never closed");
}

std::string_view JavaTokens::peek(size_t ahead) const {
  return next_ + ahead < tokens_.size() ? tokens_[next_ + ahead] : std::string_view();
}

std::string_view JavaTokens::take() {
  if (at_end()) throw error("the text ends in the middle of a declaration");
  return tokens_[next_++];
}

bool JavaTokens::accept(std::string_view token) {
  if (peek() != token) return false;
  ++next_;
  return true;
}

void JavaTokens::expect(std::string_view token) {
  if (!accept(token)) throw expected(fmt::format("'{}'", token));
}

std::string_view JavaTokens::take_word(std::string_view what) {
  const unsigned char first = at_end() ? ' ' : peek()[0];
  if (!is_word_byte(first) || std::isdigit(first) != 0) throw expected(what);
  return take();
}

std::string JavaTokens::take_bracketed() {
  constexpr std::string_view kBrackets = "(){}[]<>";
  const std::string_view open = take();
  const std::string_view close = kBrackets.substr(kBrackets.find(open) + 1, 1);
  std::string text(open);
  for (int depth = 1; depth > 0;) {
    if (at_end()) throw error_at(open, fmt::format("'{}' is never closed", open));
    const std::string_view token = take();
    depth += int(token == open) - int(token == close);
    text += token == "extends" || token == "super" ? fmt::format(" {} ", token) : token;
  }
  return text;
}

Error JavaTokens::error(const std::string& cause) const {
  return error_at(at_end() ? source_.substr(source_.size()) : peek(), cause);
}

Error JavaTokens::expected(std::string_view what) const {
  return error(at_end() ? fmt::format("expected {} at the end", what)
                        : fmt::format("expected {} before '{}'", what, peek().substr(0, 40)));
}

Error JavaTokens::error_at(std::string_view place, const std::string& cause) const {
  const auto line = 1 + std::ranges::count(source_.substr(0, place.data() - source_.data()), '\n');
  return Error::usage(fmt::format("cannot read {}, line {}", origin_, line), cause,
                      "Give Java declarations, each in quotes: 'volatile long head' 'int size'.");
}

}  // namespace contend::sim::hotspot
