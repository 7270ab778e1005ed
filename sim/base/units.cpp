#include "sim/base/units.h"

#include <fast_float/fast_float.h>
#include <fmt/format.h>
#include <udunits2.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <memory>
#include <mutex>
#include <numbers>
#include <regex>
#include <set>

#include "kernels/core/error.h"
#include "sim/base/text.h"

namespace dynascope {
namespace {

using Unit = std::unique_ptr<ut_unit, decltype(&ut_free)>;

// The library's parser has global state.
std::mutex& udunits_mutex() {
  static std::mutex mutex;
  return mutex;
}

const ut_system* unit_system() {
  static const ut_system* const system = [] {
    ut_set_error_message_handler(ut_ignore);
    return ut_read_xml(nullptr);
  }();
  if (system == nullptr) throw ResourceError("UDUNITS cannot read its table of units. Install libudunits2-data");
  return system;
}

Unit parse_unit(const std::string& text) {
  // UDUNITS would also take a bare number, an offset or a logarithm for a unit.
  const bool is_plain = !text.empty() && text.size() < 40 &&
                        (text[0] < '0' || text[0] > '9' || text.starts_with("1/")) &&
                        text.find_first_of("()@") == std::string::npos;
  return {is_plain ? ut_parse(unit_system(), text.c_str(), UT_UTF8) : nullptr, ut_free};
}

// Headers are written in any case, and UDUNITS takes "Mm" for a megametre and "pa" for an area.
std::string respelt(std::string_view unit) {
  static const std::map<std::string, std::string> spellings = {{"pa", "Pa"},
                                                               {"hpa", "hPa"},
                                                               {"kpa", "kPa"},
                                                               {"cmh2o", "cmH2O"},
                                                               {"deg", "degree"},
                                                               {"dd", "degree"},
                                                               {"masl", "m"},
                                                               {"\\u00b5m", "um"},
                                                               {"\xB5m", "um"},
                                                               {"ftus", "us_survey_foot"},
                                                               {"usft", "us_survey_foot"},
                                                               {"us_ft", "us_survey_foot"},
                                                               {"sft", "us_survey_foot"}};
  std::string name = lower_case(unit);
  std::ranges::replace_if(name, [](char c) { return c == ' ' || c == '-'; }, '_');
  return spellings.contains(name) ? spellings.at(name) : name;
}

std::optional<double> ratio_of(const Unit& given, const Unit& wanted) {
  if (!given || !wanted) return std::nullopt;
  const std::unique_ptr<cv_converter, decltype(&cv_free)> converter(ut_get_converter(given.get(), wanted.get()),
                                                                    cv_free);
  // It also converts a unit to its reciprocal, and to one with another zero.
  if (!converter || cv_convert_double(converter.get(), 0) != 0) return std::nullopt;
  // Rounded, so that a millimetre is exactly 1000 micrometres.
  return parse_number(format_number(cv_convert_double(converter.get(), 1), 15));
}

Unit typed_unit(std::string_view text) {
  if (text.empty()) return {ut_get_dimensionless_unit_one(unit_system()), ut_free};
  static const std::regex revolutions(R"(\brevs?\b)");
  std::string spelt = std::regex_replace(std::string(text), revolutions, "revolution");
  if (spelt.starts_with('/')) spelt.insert(0, "1");
  return parse_unit(spelt == "cP" ? "centipoise" : spelt);
}

// UDUNITS counts the radian as 1, and so a hertz as a radian a second.
bool has_angle(const Unit& unit) {
  std::array<char, 128> definition{};
  ut_format(unit.get(), definition.data(), definition.size() - 1, UT_ASCII | UT_DEFINITION);
  return std::string_view(definition.data()).find("rad") != std::string_view::npos;
}

std::optional<double> typed_ratio(const Unit& given, const Unit& wanted) {
  const std::optional<double> ratio = ratio_of(given, wanted);
  if (!ratio || has_angle(given) == has_angle(wanted)) return ratio;
  if (ut_is_dimensionless(given.get()) != 0) return std::nullopt;
  return has_angle(wanted) ? *ratio * 2 * std::numbers::pi : *ratio / (2 * std::numbers::pi);
}

}  // namespace

std::optional<double> parse_quantity(std::string_view text, std::string_view to) {
  text = trimmed(text);
  if (text.starts_with('+')) text.remove_prefix(1);
  double number = 0;
  const auto [end, error] = fast_float::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc()) return std::nullopt;
  const std::string_view unit = trimmed(text.substr(end - text.data()));
  if (unit.empty() || unit == to) return number;
  const std::scoped_lock lock(udunits_mutex());
  const Unit wanted = typed_unit(to);
  const Unit given = typed_unit(unit);
  std::optional<double> ratio = typed_ratio(given, wanted);
  if (!ratio) ratio = typed_ratio(typed_unit(respelt(unit)), wanted);
  // Rounded, so that "7 cm" has the bits of 0.07.
  if (ratio) return parse_number(fmt::format("{:.14g}", number * *ratio));
  if (!given) throw InputError(fmt::format("has the unknown unit {}", quote(unit)));
  if (to.empty()) throw InputError("takes no unit");
  throw InputError(fmt::format("is in {}, which does not convert to {}", quote(unit), to));
}

std::optional<double> unit_ratio(std::string_view unit, std::string_view to) {
  unit = trimmed(unit);
  if (unit.empty()) return std::nullopt;
  if (unit == to) return 1;
  const std::scoped_lock lock(udunits_mutex());
  const Unit wanted = parse_unit(std::string(to));
  const std::optional<double> ratio = ratio_of(parse_unit(respelt(unit)), wanted);
  return ratio ? ratio : ratio_of(parse_unit(std::string(unit)), wanted);
}

bool is_unit_suffix(std::string_view word) {
  static const std::set<std::string_view> words = {
      "nm",     "um",    "µm",     "μm",      "micron", "microns", "mm",     "cm",  "dm",    "m",    "km",   "metre",
      "metres", "meter", "meters", "masl",    "in",     "inch",    "inches", "ft",  "feet",  "foot", "ftus", "usft",
      "yd",     "deg",   "dd",     "degrees", "mmhg",   "pa",      "hpa",    "kpa", "cmh2o", "mbar", "psi",  "torr"};
  return words.contains(word) || counts_pixels(word);
}

bool counts_pixels(std::string_view unit) {
  const std::string name = lower_case(trimmed(unit));
  return name == "px" || name.starts_with("pix") || name.starts_with("vox");
}

}  // namespace dynascope
