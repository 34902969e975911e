#include "sim/scanner.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "base/text.hpp"

namespace contend::sim {
namespace {

constexpr int kMaxNesting = 200;
constexpr std::string_view kNoBreakSpace = "\xC2\xA0";  // comes with text copied from a page
constexpr std::array<std::string_view, 14> kPairedSymbols = {
    "/\\", "\\/", "=>", "==", "!=", "<>", "<=", ">=", "&&", "||", "++", "--", "+=", "-="};

bool is_blank(char letter) { return letter == ' ' || (letter >= '\t' && letter <= '\r'); }
bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

}  // namespace

bool Token::is(std::string_view wanted) const {
  const auto folded = [](char c) { return c >= 'A' && c <= 'Z' ? char(c + ('a' - 'A')) : c; };
  return std::ranges::equal(text, wanted, {}, folded, folded);
}

std::string Token::quoted() const {
  return is_end() ? "the end of the file" : fmt::format("`{}`", text.substr(0, 40));
}

Scanner::Scanner(std::string_view text, std::string_view file, Language language)
    : rest_(text), file_(file), language_(language) {
  scan();
}

void Scanner::advance(size_t count) {
  for (size_t i = 0; i < count; ++i) {
    const bool ends_line =
        rest_[i] == '\n' || (!is_java() && rest_[i] == '\r' && rest_.substr(i + 1, 1) != "\n");
    if (ends_line) position_ = {position_.line + 1, 0};
    if ((rest_[i] & 0xC0) != 0x80) ++position_.column;
  }
  rest_.remove_prefix(count);
}

void Scanner::skip_enclosed(std::string_view open, std::string_view close, bool nests) {
  const Position start = position_;
  advance(open.size());
  for (int depth = 1; depth > 0;) {
    if (rest_.empty()) {
      if (is_java()) throw error(start, "a comment is never closed");
      throw error(start, fmt::format("this `{}` is never closed", open),
                  fmt::format("Add the `{}`.", close));
    }
    const bool closes = rest_.starts_with(close);
    const bool opens = nests && rest_.starts_with(open);
    depth += closes ? -1 : int(opens);
    advance(closes || opens ? close.size() : 1);
  }
}

void Scanner::skip_blanks_and_comments() {
  while (!rest_.empty()) {
    if (is_blank(rest_[0])) {
      advance(1);
    } else if (rest_.starts_with(kNoBreakSpace)) {
      advance(kNoBreakSpace.size());
    } else if (!is_java() && rest_.starts_with("(*")) {
      skip_enclosed("(*", "*)", true);
    } else if (rest_.starts_with("/*")) {
      skip_enclosed("/*", "*/", false);
    } else if (!is_java() && rest_.starts_with("<<")) {
      skip_enclosed("<<", ">>", false);
    } else if (!is_java() && rest_[0] == '"') {
      skip_enclosed("\"", "\"", false);
    } else if (rest_.starts_with("//")) {
      advance(std::min(rest_.find_first_of("\r\n"), rest_.size()));
    } else {
      return;
    }
  }
}

size_t Scanner::symbol_length() const {
  if (!is_java()) return std::ranges::count(kPairedSymbols, rest_.substr(0, 2)) > 0 ? 2 : 1;
  if (rest_[0] == '\0')
    throw error(position_, "this is not UTF-8 text (is it UTF-16, or compiled?)");
  if (rest_[0] != '"' && rest_[0] != '\'') return 1;
  const std::string_view quote = rest_.substr(0, rest_.starts_with(R"(""")") ? 3 : 1);
  for (size_t i = quote.size(); i < rest_.size(); i += rest_[i] == '\\' ? 2 : 1) {
    if (rest_.substr(i).starts_with(quote)) return i + quote.size();
  }
  throw error(position_, "a quotation is never closed");
}

void Scanner::scan() {
  // Bytes above ASCII count as letters, so that a name may be in any script.
  const auto is_word_letter = [&](uint8_t letter) {
    return letter >= 0x80 || std::isalnum(letter) != 0 || letter == '_' ||
           (letter == '$' && is_java());
  };
  skip_blanks_and_comments();
  size_t length = 0;
  Token::Kind kind = Token::Kind::End;
  if (!rest_.empty() && is_word_letter(rest_[0])) {
    kind = is_digit(rest_[0]) ? Token::Kind::Number : Token::Kind::Word;
    length = std::ranges::find_if_not(rest_, is_word_letter) - rest_.begin();
    length = std::min(length, rest_.substr(0, length).find(kNoBreakSpace));
  } else if (!rest_.empty()) {
    kind = Token::Kind::Symbol;
    length = symbol_length();
  }
  token_ = {kind, rest_.substr(0, length), position_};
  advance(length);
}

Token Scanner::next() {
  const Token taken = token_;
  taken_end_ = std::to_address(taken.text.end());
  scan();
  return taken;
}

Token Scanner::peek_second() const {
  Scanner ahead = *this;
  ahead.next();
  return ahead.peek();
}

bool Scanner::accept(std::string_view wanted) {
  if (is_java() ? token_.text != wanted : !token_.is(wanted)) return false;
  next();
  return true;
}

void Scanner::expect(std::string_view wanted) {
  if (!accept(wanted)) throw expected(fmt::format("{0}{1}{0}", is_java() ? '\'' : '`', wanted));
}

Token Scanner::expect_word(std::string_view what) {
  if (!token_.is_word()) throw expected(what);
  return next();
}

int64_t Scanner::expect_number() {
  const bool negative = accept("-");
  if (!token_.is_number()) throw expected("a number");
  const Token token = next();
  const bool is_hex = token.text.starts_with("0x") || token.text.starts_with("0X");
  const auto value = parse_integer<uint64_t>(token.text.substr(is_hex ? 2 : 0), is_hex ? 16 : 10);
  if (!value) throw error(token.position, token.quoted() + " is not a number of at most 64 bits");
  return int64_t(negative ? 0 - *value : *value);
}

void Scanner::rewind_to_token() {
  rest_ = {token_.text.begin(), rest_.end()};
  position_ = token_.position;
}

std::string_view Scanner::take_unbroken() {
  rewind_to_token();
  const std::string_view taken = rest_.substr(0, rest_.find_first_of(" \t\r\n{\""));
  advance(taken.size());
  scan();
  return taken;
}

void Scanner::skip_line() {
  rewind_to_token();
  advance(std::min(rest_.find_first_of("\r\n"), rest_.size()));
  scan();
}

std::string Scanner::text_since(const Token& first) const {
  std::string text;
  for (const auto piece : split({std::to_address(first.text.begin()), taken_end_})) {
    if (!text.empty()) text += ' ';
    text += piece;
  }
  return text;
}

Error Scanner::error(Position position, const std::string& cause, std::string remedy) const {
  if (!is_java()) return error_at(std::string(file_), position, cause, std::move(remedy));
  return Error::usage(fmt::format("cannot read {}, line {}", file_, position.line), cause,
                      "Give Java declarations, each in quotes: 'volatile long head' 'int size'.");
}

Error Scanner::expected(std::string_view what, std::string remedy) const {
  const std::string found = !is_java() ? ", found " + token_.quoted()
                            : token_.is_end()
                                ? " at the end"
                                : fmt::format(" before '{}'", token_.text.substr(0, 40));
  return error(token_.position, fmt::format("expected {}{}", what, found), std::move(remedy));
}

Scanner::Nesting::Nesting(Scanner& scanner) : scanner_(scanner) {
  if (++scanner_.depth_ > kMaxNesting) {
    throw scanner_.error(scanner_.peek().position,
                         fmt::format("this is nested more than {} deep", kMaxNesting));
  }
}

}  // namespace contend::sim
