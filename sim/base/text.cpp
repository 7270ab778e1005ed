#include "sim/base/text.h"

#include <fast_float/fast_float.h>
#include <fmt/format.h>
#include <unicode/ucnv.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace dynascope {
namespace {

constexpr std::string_view kBlanks = " \t\r\n\f\v";

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t best = std::min({row[j] + 1, row[j - 1] + 1, diagonal + (letter == b[j - 1] ? 0 : 1)});
      diagonal = std::exchange(row[j], best);
    }
  }
  return row.back();
}

bool is_control(unsigned char c) { return c < ' ' || c == 127; }

}  // namespace

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return lower;
}

std::string_view trimmed(std::string_view text) {
  const std::size_t first = text.find_first_not_of(kBlanks);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(kBlanks) - first + 1);
}

std::string_view as_utf8(std::string_view bytes, std::string& storage) {
  UErrorCode status = U_ZERO_ERROR;
  int mark = 0;
  const char* encoding = ucnv_detectUnicodeSignature(bytes.data(), static_cast<int>(bytes.size()), &mark, &status);
  bytes.remove_prefix(mark);
  if (encoding == nullptr || encoding == std::string_view("UTF-8")) return bytes;
  storage.clear();
  return icu::UnicodeString(bytes.data(), static_cast<int>(bytes.size()), encoding).toUTF8String(storage);
}

std::string as_utf8(std::string_view bytes) {
  std::string storage;
  return std::string(as_utf8(bytes, storage));
}

std::string plain_text(std::string_view bytes) {
  std::string text;
  icu::UnicodeString::fromUTF8({bytes.data(), static_cast<int>(bytes.size())}).toUTF8String(text);
  std::ranges::replace_if(text, is_control, ' ');
  return std::string(trimmed(text));
}

std::string_view shortened(std::string_view utf8, std::size_t max_bytes) {
  while (max_bytes > 0 && max_bytes < utf8.size() && (utf8[max_bytes] & 0xC0) == 0x80) --max_bytes;
  return utf8.substr(0, max_bytes);
}

std::optional<double> parse_number(std::string_view text, char decimal_mark) {
  if (text.starts_with('+')) text.remove_prefix(1);
  double value = 0;
  const fast_float::parse_options options(fast_float::chars_format::general, decimal_mark);
  const auto [end, error] = fast_float::from_chars_advanced(text.data(), text.data() + text.size(), value, options);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

std::string quote(std::string_view text) {
  constexpr std::size_t kLongest = 60;
  std::string shown(text.substr(0, kLongest));
  std::ranges::replace_if(shown, is_control, '?');
  return "'" + shown + (text.size() > kLongest ? "...'" : "'");
}

std::string suggest(std::string_view wrong, std::span<const std::string> right) {
  if (right.empty()) return "There are none.";
  const std::string typed = lower_case(wrong.substr(0, 100));
  const auto distance = [&](const std::string& name) {
    const std::size_t plain = edit_distance(typed, lower_case(name));
    return typed.size() > 2 && name.find(typed) != std::string::npos ? std::min<std::size_t>(plain, 2) : plain;
  };
  const std::string& nearest = *std::ranges::min_element(right, {}, distance);
  if (distance(nearest) <= 2) return fmt::format("Did you mean '{}'?", nearest);
  if (right.size() <= 10) return fmt::format("Choose from: {}.", fmt::join(right, ", "));
  return fmt::format("The nearest is '{}'.", nearest);
}

std::string as_sentence(const std::string& message) {
  return message.ends_with('.') || message.ends_with('?') ? message : message + ".";
}

std::string format_bytes(double bytes) {
  if (bytes >= 1e12) return format_number(bytes / 1e12, 3) + " TB";
  return bytes >= 1e9 ? format_number(bytes / 1e9, 3) + " GB" : format_number(bytes / 1e6, 3) + " MB";
}

double round_to_digits(double value, int digits) { return parse_number(format_number(value, digits)).value_or(value); }

std::string format_number(double value, int digits) {
  if (!std::isfinite(value)) return "-";
  if (value == 0) return "0";
  const double size = std::abs(value);
  if (size >= std::pow(10, digits) - 0.5 && size < 1e6) return fmt::format("{:.0f}", value);
  std::string text = fmt::format("{:.{}g}", value, digits);
  if (const std::size_t e = text.find('e'); e != std::string::npos) {
    text = text.substr(0, e + 1) + std::to_string(std::stoi(text.substr(e + 1)));
  }
  return text;
}

bool LineReader::next_line() {
  while (!rest_.empty()) {
    std::size_t end = 0;
    while (end < rest_.size() && rest_[end] != '\n' && rest_[end] != '\r') ++end;
    line_ = trimmed(rest_.substr(0, end));
    rest_.remove_prefix(std::min(rest_.size(), end + (rest_.substr(end).starts_with("\r\n") ? 2 : 1)));
    ++number_;
    if (!line_.empty()) return true;
  }
  line_ = {};
  return false;
}

std::string_view LineReader::word() {
  const auto is_blank = [](char c) { return c == ' ' || c == '\t'; };
  const std::string_view found(line_.begin(), std::ranges::find_if(line_, is_blank));
  line_.remove_prefix(found.size());
  line_ = {std::ranges::find_if_not(line_, is_blank), line_.end()};
  return found;
}

}  // namespace dynascope
