#include "sim/models/reaction/tokens.h"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <utility>

#include "sim/base/text.h"

namespace dynascope::reaction {
namespace {

using enum Token::Kind;

constexpr std::size_t kLongestName = 40;

// As written, and as meant. Longer ones come first.
constexpr std::array<std::pair<std::string_view, std::string_view>, 20> kSymbols = {
    {{"∇²", "∇²"}, {"∇^2", "∇²"}, {"Δ", "∇²"},  {"**", "^"}, {"<=", "<="}, {">=", ">="}, {"==", "=="},
     {"!=", "!="}, {"&&", "&&"},  {"||", "||"}, {"−", "-"},  {"–", "-"},   {"×", "*"},   {"·", "*"},
     {"⋅", "*"},   {"≤", "<="},   {"≥", ">="},  {"′", "'"},  {"²", "²"},   {"³", "³"}}};
constexpr std::array<std::string_view, 4> kSpaces = {" ", "\t", "\u00a0", "\ufeff"};

bool is_digit(char c) { return c >= '0' && c <= '9'; }

// The bytes of the letter that starts here, or 0. Greek letters count, apart from the Laplacian's.
std::size_t letter_length(std::string_view rest) {
  if (rest.empty() || rest.starts_with("Δ")) return 0;
  if (rest.starts_with("∂")) return 3;
  const auto first = static_cast<unsigned char>(rest[0]);
  if (first < 128) return std::isalpha(first) != 0 || first == '_' ? 1 : 0;
  const bool is_whole = rest.size() > 1 && (static_cast<unsigned char>(rest[1]) & 0xC0U) == 0x80U;
  return is_whole && (first == 0xCE || first == 0xCF || rest.starts_with("µ")) ? 2 : 0;
}

class Tokeniser {
 public:
  explicit Tokeniser(std::string_view text) : text_(text) {}

  std::vector<Token> run() {
    if (text_.size() > kMaxEquationBytes) {
      fail(kMaxEquationBytes, fmt::format("the text is longer than the limit of {} bytes", kMaxEquationBytes));
    }
    while (at_ < text_.size()) next();
    refuse_open_bracket();
    add(End, comment_, 0);
    return tokens_;
  }

 private:
  [[noreturn]] void fail(std::size_t at, const std::string& why) const { throw TextError("equations", text_, at, why); }
  [[nodiscard]] char peek(std::size_t ahead) const { return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0'; }

  void add(Token::Kind kind, std::string_view word, std::size_t length, double number = 0) {
    tokens_.push_back({kind, std::string(word), at_, at_ + length, number});
    at_ += length;
  }

  // It would swallow the lines after it, and their names would seem to be missing.
  void refuse_open_bracket() const {
    if (open_brackets_.empty()) return;
    fail(open_brackets_.back(), text_[open_brackets_.back()] == '(' ? "this '(' has no ')'" : "this '[' has no ']'");
  }

  void next() {
    const std::string_view rest = text_.substr(at_);
    for (const std::string_view space : kSpaces) {
      if (!rest.starts_with(space)) continue;
      at_ += space.size();
      return;
    }
    if (rest[0] == '#' || rest.starts_with("//")) {
      const std::string_view line = rest.substr(0, rest.find('\n'));
      comment_ = trimmed(line.substr(rest[0] == '#' ? 1 : 2));
      at_ += line.size();
    } else if (rest[0] == '\n' || rest[0] == ';') {
      end_of_statement();
    } else if (is_digit(rest[0]) || (rest[0] == '.' && is_digit(peek(1)))) {
      number();
    } else if (letter_length(rest) > 0) {
      name();
    } else {
      symbol(rest);
    }
  }

  void end_of_statement() {
    const bool awaits_more = !tokens_.empty() && tokens_.back().kind == Symbol &&
                             std::string_view(")]²³").find(tokens_.back().text) == std::string_view::npos;
    if (peek(0) == '\n' && (!open_brackets_.empty() || awaits_more)) {
      ++at_;
      return;
    }
    refuse_open_bracket();
    add(End, std::exchange(comment_, {}), 1);
  }

  void number() {
    std::size_t length = 0;
    while (is_digit(peek(length)) || peek(length) == '.') ++length;
    const std::size_t sign = peek(length + 1) == '+' || peek(length + 1) == '-' ? 1 : 0;
    if ((peek(length) == 'e' || peek(length) == 'E') && is_digit(peek(length + 1 + sign))) {
      for (length += 1 + sign; is_digit(peek(length));) ++length;
    }
    const std::string_view word = text_.substr(at_, length);
    const std::optional<double> value = parse_number(word);
    if (!value || !(*value <= 1e30)) fail(at_, quote(word) + " is not a number up to 1e30");
    if (open_brackets_.empty() && peek(length) == ',' && is_digit(peek(length + 1))) {
      fail(at_ + length, "write decimals with a point, not a comma");
    }
    add(Number, word, length, *value);
  }

  void name() {
    std::size_t length = 0;
    while (const std::size_t more = is_digit(peek(length)) ? 1 : letter_length(text_.substr(at_ + length)))
      length += more;
    if (length > kLongestName) fail(at_, fmt::format("a name is longer than the limit of {} bytes", kLongestName));
    std::string word(text_.substr(at_, length));
    for (std::size_t found = 0; (found = word.find("∂")) != std::string::npos;) word.erase(found, 2)[found] = 'd';
    add(Name, word == "π" ? "pi" : word, length);
  }

  void symbol(std::string_view rest) {
    for (const auto& [written, meant] : kSymbols) {
      if (rest.starts_with(written)) return add(Symbol, meant, written.size());
    }
    if (std::string_view("+-*/^()[],=<>?:!'").find(rest[0]) == std::string_view::npos) {
      std::size_t length = 1;
      while (length < 4 && (static_cast<unsigned char>(peek(length)) & 0xC0U) == 0x80U) ++length;
      fail(at_, quote(rest.substr(0, length)) + " has no meaning here");
    }
    if (rest[0] == '(' || rest[0] == '[') {
      if (open_brackets_.size() == kMaxNesting)
        fail(at_, fmt::format("the formula nests deeper than the limit of {}", kMaxNesting));
      open_brackets_.push_back(at_);
    } else if ((rest[0] == ')' || rest[0] == ']') && !open_brackets_.empty()) {
      open_brackets_.pop_back();
    }
    add(Symbol, rest.substr(0, 1), 1);
  }

  std::string_view text_;
  std::size_t at_ = 0;
  std::vector<std::size_t> open_brackets_;
  std::string comment_;
  std::vector<Token> tokens_;
};

}  // namespace

std::string Token::described() const { return kind == End ? "the end of the line" : quote(text); }

std::vector<Token> tokenise(std::string_view text) { return Tokeniser(text).run(); }

}  // namespace dynascope::reaction
