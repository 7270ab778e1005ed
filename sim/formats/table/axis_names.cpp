#include "sim/formats/table/axis_names.h"

#include <fmt/format.h>
#include <unicode/normalizer2.h>

#include <algorithm>
#include <array>
#include <optional>

#include "kernels/core/error.h"
#include "sim/base/text.h"
#include "sim/base/units.h"
#include "sim/formats/table/cell_reader.h"

namespace dynascope {
namespace {

constexpr std::string_view kLongitudes = "longitude lon long lng decimallongitude";
constexpr std::string_view kLatitudes = "latitude lat decimallatitude";

bool is_listed(std::string_view word, std::string_view list) {
  LineReader words(list);
  words.next_line();
  for (std::string_view listed = words.word(); !listed.empty(); listed = words.word()) {
    if (listed == word) return true;
  }
  return false;
}

// The words of a name, in lower case and up to any bracket.
std::vector<std::string> words_of(std::string_view name) {
  std::string text = lower_case(normalised(name));
  text.resize(std::min(text.find_first_of("([{"), text.size()));
  std::ranges::replace_if(
      text, [](unsigned char c) { return c < 128 && (c < 'a' || c > 'z') && (c < '0' || c > '9'); }, ' ');
  std::vector<std::string> words;
  LineReader reader(text);
  reader.next_line();
  for (std::string_view word = reader.word(); !word.empty(); word = reader.word()) words.emplace_back(word);
  return words;
}

// "POINT_X", "x_m" and "X coordinate (m)" are all "x".
std::string stem_of(std::string_view name) {
  constexpr std::string_view kFillers = "coord coords coordinate point pos position utm gps us";
  std::string stem;
  const std::vector<std::string> words = words_of(name);
  for (const std::string& word : words) {
    // "x_px" and "x_in" (the inlet's) often stand beside the real x.
    const bool is_unit = is_unit_suffix(word) && !counts_pixels(word) && (word != "in" || &word != &words.back());
    if (!is_listed(word, kFillers) && !is_unit) stem += word;
  }
  return stem;
}

// The earlier of the `choices` wins.
std::optional<std::size_t> column_among(const std::vector<std::string>& stems, std::string_view choices) {
  for (const std::string& choice : words_of(choices)) {
    if (const auto found = std::ranges::find(stems, choice); found != stems.end()) return found - stems.begin();
  }
  return std::nullopt;
}

}  // namespace

std::vector<std::size_t> named_axes(const std::vector<std::string>& names) {
  // "Points:0" is ParaView's name for x.
  constexpr std::pair<std::string_view, std::string_view> kPairs[] = {
      {"x xcoord points0", "y ycoord points1"},
      {"easting eastings east", "northing northings north"},
      {kLongitudes, kLatitudes},
      {"e", "n"}};
  constexpr std::string_view kHeights =
      "z zcoord points2 elevation elev ele height altitude alt h orthoheight rl level";
  std::vector<std::string> stems(names.size());
  std::ranges::transform(names, stems.begin(), stem_of);
  for (const auto& [x_names, y_names] : kPairs) {
    const std::optional<std::size_t> x = column_among(stems, x_names);
    const std::optional<std::size_t> y = column_among(stems, y_names);
    if (!x || !y) continue;
    if (const std::optional<std::size_t> z = column_among(stems, kHeights)) return {*x, *y, *z};
    return {*x, *y};
  }
  return {};
}

std::string normalised(std::string_view name) {
  if (std::ranges::all_of(name, [](unsigned char c) { return c < 128; })) return std::string(name);
  UErrorCode status = U_ZERO_ERROR;
  std::string text;
  icu::StringByteSink<std::string> sink(&text);
  if (const icu::Normalizer2* form = icu::Normalizer2::getNFKCInstance(status))
    form->normalizeUTF8(0, {name.data(), static_cast<int>(name.size())}, sink, nullptr, status);
  return text;
}

std::string bracketed_unit(std::string_view name) {
  std::string text = normalised(name);
  const std::size_t open = text.find_first_of("([{");
  if (open == std::string::npos) return "";
  text.erase(0, open + 1);
  return std::string(trimmed(std::string_view(text).substr(0, text.find_last_of(")]}"))));
}

std::string unit_in_name(std::string_view name) {
  std::string bracketed = bracketed_unit(name);
  if (unit_ratio(bracketed, "m") || unit_ratio(bracketed, "degree")) return bracketed;
  // As in "z_ft" and "Height (m above sea level)".
  std::vector<std::string> words = words_of(bracketed);
  std::ranges::copy(words_of(name), std::back_inserter(words));
  for (auto word = words.begin(); word != words.end(); ++word) {
    // In "Height in m" the unit is the metre.
    if (!is_unit_suffix(*word) || (*word == "in" && word + 1 != words.end())) continue;
    return word != words.begin() && word[-1] == "us" ? "us-ft" : *word;
  }
  if (is_listed(stem_of(name), kLongitudes) || is_listed(stem_of(name), kLatitudes)) return "degree";
  return bracketed;
}

std::vector<std::string> listed_columns(std::string_view text) {
  text = trimmed(text);
  std::vector<std::string> names;
  if (text.find_first_of(", ") == std::string_view::npos) {
    // Surveyors give each column a letter, as in PNEZD.
    for (const char letter : text) names.emplace_back(1, letter);
  } else {
    CellReader cells(text, text.find(',') != std::string_view::npos ? ',' : ' ');
    for (cells.next_row(); cells.has_cell();) names.emplace_back(cells.cell());
  }
  if (!text.empty() && named_axes(names).empty()) {
    throw InputError(fmt::format(
        "columns = {} names no x and y. Give a name for each column from the left, as in id,y,x,z", quote(text)));
  }
  return names;
}

std::string columns_with_axes(std::vector<std::string> names, const std::vector<std::size_t>& axes) {
  for (std::size_t i = 0; std::string & name : names) {
    std::erase_if(name, [](char c) { return c == ',' || c == '"' || c == '\n' || c == '\r'; });
    if (const auto axis = std::ranges::find(axes, i++); axis != axes.end()) {
      const std::string unit = unit_in_name(name);
      name = "xyz"[axis - axes.begin()] + (unit.empty() ? "" : " (" + unit + ")");
    } else if (name.empty() || named_axes({name, "x", "y"}) != std::vector<std::size_t>{1, 2}) {
      name = fmt::format("column {}", i);
    }
  }
  return fmt::to_string(fmt::join(names, ","));
}

bool is_summary_label(std::string_view cell) {
  static constexpr std::array<std::string_view, 7> kLabels = {"total", "totals", "subtotal", "grand total",
                                                              "sum",   "mean",   "average"};
  if (cell.ends_with(':')) cell.remove_suffix(1);
  // It is asked of every row of a large table, so it copies nothing.
  return std::ranges::any_of(kLabels, [&](std::string_view label) {
    return label.size() == cell.size() && std::ranges::equal(label, cell, {}, {}, [](char c) { return c | ' '; });
  });
}

bool is_id_name(std::string_view name) {
  const std::vector<std::string> words = words_of(name);
  return words.empty() ||
         is_listed(words.back(), "id fid oid objectid pointid index idx no nr num number point pt name");
}

}  // namespace dynascope
