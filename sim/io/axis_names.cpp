#include "sim/io/axis_names.h"

#include <algorithm>
#include <optional>

#include "sim/io/text.h"

namespace dynascope {
namespace {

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
  std::string text = lower_case(name.substr(0, name.find_first_of("([{")));
  std::ranges::replace_if(text, [](char c) { return c > 0 && (c < 'a' || c > 'z') && (c < '0' || c > '9'); }, ' ');
  std::vector<std::string> words;
  LineReader reader(text);
  reader.next_line();
  for (std::string_view word = reader.word(); !word.empty(); word = reader.word()) words.emplace_back(word);
  return words;
}

// "POINT_X", "x_m" and "X coordinate (m)" are all "x".
std::string stem_of(std::string_view name) {
  constexpr std::string_view kFillers = "coord coords coordinate point pos position utm gps m mm cm km ft deg dd";
  std::string stem;
  for (const std::string& word : words_of(name)) {
    if (!is_listed(word, kFillers)) stem += word;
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
      {"longitude lon long lng decimallongitude", "latitude lat decimallatitude"},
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

bool is_id_name(std::string_view name) {
  const std::vector<std::string> words = words_of(name);
  return words.empty() ||
         is_listed(words.back(), "id fid oid objectid pointid index idx no nr num number point pt name");
}

}  // namespace dynascope
