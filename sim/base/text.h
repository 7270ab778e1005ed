// Small helpers for text that people wrote or will read. None depends on the locale.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace dynascope {

std::string lower_case(std::string_view text);
std::string_view trimmed(std::string_view text);

// Drops a byte-order mark, and converts the encoding that it names. With none, the bytes are UTF-8.
std::string as_utf8(std::string_view bytes);
// The same without a copy: a view of `bytes`, or of `storage` if they had to be converted.
std::string_view as_utf8(std::string_view bytes, std::string& storage);

// One trimmed line of valid UTF-8. Other bytes become U+FFFD, and control characters become blanks.
std::string plain_text(std::string_view bytes);

// Truncates at a character boundary.
std::string_view shortened(std::string_view utf8, std::size_t max_bytes);

// The whole text must be the number.
std::optional<double> parse_number(std::string_view text, char decimal_mark = '.');

// In single quotes, shortened, and with control characters replaced: safe to put in a message.
std::string quote(std::string_view text);

// "Did you mean 'x'?", or if nothing is close, the whole list when it is short and otherwise the nearest.
std::string suggest(std::string_view wrong, std::span<const std::string> right);

// The names in a table, as `suggest` takes them.
template <class Table>
std::vector<std::string> keys_of(const Table& table) {
  std::vector<std::string> keys;
  keys.reserve(table.size());
  for (const auto& entry : table) keys.push_back(entry.first);
  return keys;
}

// A message with its closing full stop.
std::string as_sentence(const std::string& message);

std::string format_bytes(double bytes);

// A number for display: `digits` significant figures, and an exponent only when it is very large or small.
std::string format_number(double value, int digits = 4);
// The number that this shows, for values that a scene will store.
double round_to_digits(double value, int digits);

// Walks through text line by line and word by word. Lines may end in LF, CRLF or CR.
class LineReader {
 public:
  explicit LineReader(std::string_view text) : rest_(text) {}

  // Moves to the next line that is not blank.
  bool next_line();
  // Empty at the end of the line.
  std::string_view word();

  [[nodiscard]] long line_number() const { return number_; }
  [[nodiscard]] std::string_view rest_of_line() const { return line_; }
  // What follows the current line's ending.
  [[nodiscard]] std::string_view rest() const { return rest_; }

 private:
  std::string_view rest_;
  std::string_view line_;
  long number_ = 0;
};

}  // namespace dynascope
