// The words of the equation language.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sim/base/text_error.h"

namespace dynascope::reaction {

constexpr std::size_t kMaxEquationBytes = 20'000;
constexpr int kMaxNesting = 64;

struct Token {
  // An End is a semicolon, the text's end, or a line's end that is outside brackets and does not follow an operator.
  enum class Kind : std::uint8_t { Number, Name, Symbol, End };

  Kind kind;
  std::string text;  // of an End, the comment before it
  std::size_t at;
  std::size_t past;
  double number = 0;

  [[nodiscard]] bool is(std::string_view word) const { return kind != Kind::End && text == word; }
  // For messages.
  [[nodiscard]] std::string described() const;
};

// The last is an End. Signs pasted from a paper, such as − × ² ∂ ∇², become the plain ones. Throws TextError.
std::vector<Token> tokenise(std::string_view text);

}  // namespace dynascope::reaction
