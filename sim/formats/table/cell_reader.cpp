#include "sim/formats/table/cell_reader.h"

#include <algorithm>
#include <array>

#include "sim/base/text.h"

namespace dynascope {

bool is_spreadsheet_error(std::string_view text) {
  constexpr std::array<std::string_view, 7> kErrors = {"#N/A",  "#DIV/0!", "#VALUE!", "#REF!",
                                                       "#NUM!", "#NAME?",  "#NULL!"};
  return std::ranges::any_of(kErrors, [&](std::string_view error) { return text.starts_with(error); });
}

const char* CellReader::closing_quote() const {
  const char* quote = std::find(at_ + 1, end_, *at_);
  while (end_ - quote > 1 && quote[1] == *at_) quote = std::find(quote + 2, end_, *at_);
  return quote;
}

std::string_view CellReader::cell() {
  const char* start = at_;
  if (rest().starts_with('"')) {
    if (const char* quote = closing_quote(); quote != end_ && end_cell(quote + 1)) {
      line_ += std::count(start, quote, '\n');
      return trimmed({start + 1, quote});
    }
  }
  const char* stop = start;
  while (!ends_line(stop) && *stop != separator_ && (separator_ != ' ' || *stop != '\t')) ++stop;
  end_cell(stop);
  return trimmed({start, stop});
}

bool is_missing(std::string_view cell) {
  constexpr std::array<std::string_view, 8> kWords = {"", "na", "n/a", "<na>", "null", "none", "-", "?"};
  return is_spreadsheet_error(cell) ||
         (cell.size() <= 4 && std::ranges::find(kWords, lower_case(cell)) != kWords.end());
}

}  // namespace dynascope
