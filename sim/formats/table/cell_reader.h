// Walks through a table of text row by row and cell by cell.
#pragma once

#include <fast_float/fast_float.h>

#include <string_view>
#include <utility>

namespace dynascope {

// Whether a cell stands for no value, as an empty one or "NA" does.
bool is_missing(std::string_view cell);
// Whether `text` begins with "#DIV/0!" or its like.
bool is_spreadsheet_error(std::string_view text);

class CellReader {
 public:
  // With a blank as the separator, any run of blanks and tabs is one. Lines may end in LF, CRLF or CR.
  CellReader(std::string_view text, char separator, long first_line = 1)
      : at_(text.data()), end_(at_ + text.size()), separator_(separator), line_(first_line) {}

  // Moves to the next line that is not blank, past what is left of this one.
  bool next_row() {
    if (std::exchange(started_, true)) {
      while (!ends_line(at_)) ++at_;
    }
    for (at_ = past_blanks(at_); at_ != end_ && ends_line(at_); at_ = past_blanks(at_)) {
      at_ += rest().starts_with("\r\n") ? 2 : 1;
      ++line_;
    }
    has_cell_ = at_ != end_;
    return has_cell_;
  }

  // If the row is a comment, moves past its mark.
  bool take_comment_mark() {
    const char mark = *at_;
    if (mark != '%' && !is_hash_comment(at_) && !rest().starts_with("//")) return false;
    while (at_ != end_ && *at_ == mark) ++at_;
    at_ = past_blanks(at_);
    return true;
  }

  [[nodiscard]] bool has_cell() const { return has_cell_; }
  // Trimmed, and without its quotes.
  std::string_view cell();

  // Takes the next cell only if it is a plain number. Nearly all of the time goes here.
  __attribute__((flatten)) bool take_number(double& value, char decimal_mark) {
    const fast_float::parse_options options(fast_float::chars_format::general, decimal_mark);
    const bool is_quoted = at_ != end_ && *at_ == '"';
    const auto [stop, error] = fast_float::from_chars_advanced(is_quoted ? at_ + 1 : at_, end_, value, options);
    if (error != std::errc()) return false;
    return is_quoted ? stop != end_ && *stop == '"' && end_cell(stop + 1) : end_cell(stop);
  }

  [[nodiscard]] long line_number() const { return line_; }
  [[nodiscard]] std::string_view rest() const { return {at_, end_}; }

 private:
  [[nodiscard]] bool ends_line(const char* p) const { return p == end_ || *p == '\n' || *p == '\r'; }

  [[nodiscard]] const char* past_blanks(const char* p) const {
    while (p != end_ && (*p == ' ' || (*p == '\t' && separator_ != '\t'))) ++p;
    return p;
  }

  [[nodiscard]] bool is_hash_comment(const char* p) const { return *p == '#' && !is_spreadsheet_error({p, end_}); }

  // Moves on to the next cell, if this one can end at `stop`.
  bool end_cell(const char* stop) {
    const char* next = past_blanks(stop);
    if (ends_line(next)) {
      has_cell_ = false;
    } else if (separator_ == ' ') {
      if (next == stop) return false;
      has_cell_ = !is_hash_comment(next);
    } else {
      if (*next != separator_) return false;
      next = past_blanks(next + 1);
    }
    at_ = next;
    return true;
  }

  [[nodiscard]] const char* closing_quote() const;

  const char* at_;
  const char* end_;
  char separator_;
  long line_;
  bool started_ = false;
  bool has_cell_ = false;
};

}  // namespace dynascope
