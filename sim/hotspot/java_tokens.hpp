// A cursor over the tokens of Java source, without its comments.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"

namespace contend::sim::hotspot {

// A token is a word, a whole literal or one punctuation mark. The source must outlive the cursor.
class JavaTokens {
 public:
  JavaTokens(std::string_view source, std::string origin);

  bool at_end() const { return next_ == tokens_.size(); }
  std::string_view peek(size_t ahead = 0) const;  // empty past the end
  std::string_view take();
  bool accept(std::string_view token);
  void expect(std::string_view token);
  std::string_view take_word(std::string_view what);
  // From an opening bracket to just past its partner. Returns what was there, without spaces.
  std::string take_bracketed();

  Error error(const std::string& cause) const;
  Error expected(std::string_view what) const;

 private:
  size_t token_length(std::string_view rest) const;
  // `place` is a part of the source.
  Error error_at(std::string_view place, const std::string& cause) const;

  std::string_view source_;
  std::string origin_;
  std::vector<std::string_view> tokens_;
  size_t next_ = 0;
};

}  // namespace contend::sim::hotspot
