// Splits a litmus test or Java source into tokens that know their line and column.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "sim/position.hpp"

namespace contend::sim {

struct Token {
  enum class Kind { End, Word, Number, Symbol };

  Kind kind = Kind::End;
  std::string_view text;
  Position position;

  bool is(std::string_view wanted) const;  // in any letter case
  bool is_word() const { return kind == Kind::Word; }
  bool is_number() const { return kind == Kind::Number; }
  bool is_end() const { return kind == Kind::End; }
  std::string quoted() const;  // for messages
};

enum class Language : uint8_t {
  Litmus,  // either notation. Also skips (* *), quoted descriptions and herd7's << >> blocks.
  Java,    // letter case matters, and a symbol is one mark or a whole quotation
};

// Skips /* */ and // comments. A copy is a bookmark to come back to.
class Scanner {
 public:
  // Both views must outlive the scanner.
  Scanner(std::string_view text, std::string_view file, Language language = Language::Litmus);

  const Token& peek() const { return token_; }
  Token peek_second() const;
  Token next();
  bool accept(std::string_view wanted);
  void expect(std::string_view wanted);
  Token expect_word(std::string_view what);
  // Decimal or 0x hexadecimal, with an optional minus sign.
  int64_t expect_number();
  // The characters up to the next blank, such as the test name "2+2W".
  std::string_view take_unbroken();
  void skip_line();
  // What has been taken from `first` on, with each run of blanks as one space.
  std::string text_since(const Token& first) const;

  Error error(Position position, const std::string& cause, std::string remedy = {}) const;
  Error expected(std::string_view what, std::string remedy = {}) const;

  // Counts a parser's recursion while it lives, and refuses input that would overflow the stack.
  class Nesting {
   public:
    explicit Nesting(Scanner& scanner);
    Nesting(const Nesting&) = delete;
    Nesting& operator=(const Nesting&) = delete;
    ~Nesting() { --scanner_.depth_; }

   private:
    Scanner& scanner_;
  };

 private:
  bool is_java() const { return language_ == Language::Java; }
  size_t symbol_length() const;
  void scan();
  void skip_blanks_and_comments();
  void skip_enclosed(std::string_view open, std::string_view close, bool nests);
  void advance(size_t count);
  void rewind_to_token();

  std::string_view rest_;
  std::string_view file_;
  Language language_;
  Position position_;
  Token token_;
  const char* taken_end_ = nullptr;
  int depth_ = 0;
};

}  // namespace contend::sim
