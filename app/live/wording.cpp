#include "app/live/wording.h"

#include <algorithm>
#include <regex>
#include <utility>

#include "kernels/core/error.h"
#include "sim/base/text.h"

namespace dynascope {
namespace {

bool is_among(const std::string& word, std::initializer_list<const char*> words) {
  return std::ranges::count(words, word) > 0;
}

std::optional<Value> advised(const Parameter& parameter, const std::string& text, const Settings& settings) {
  try {
    const Value value = parameter.parsed(text);
    return parameter.is_text || value == settings[parameter.key] ? std::nullopt : std::optional(value);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

}  // namespace

bool is_overruled(const Parameter& parameter, const Settings& settings) {
  const std::string prefix = parameter.object + ".";
  return !parameter.chosen_by.empty() && prefix + settings.word(prefix + parameter.chosen_by) != parameter.key;
}

std::string full_label(const Parameter& parameter) {
  return parameter.object.empty() ? parameter.label : parameter.object + ": " + parameter.label;
}

Wording reworded(const std::string& message, const Settings& settings) {
  constexpr std::size_t kLongest = 4000;
  // A quotation or a path, which is left alone; or a word, and perhaps a value for it.
  static const std::regex piece(
      R"x((?:^|\s)'[^']*'|\S*/\S*|(`?)([A-Za-z][\w-]*(?:\.[\w-]+)*)`?(?:( = | to )(\[[^\]]*\]|"[^"]*"|[-+\w.]*\w))?)x");
  static const std::regex of_object("object '([\\w-]+)'");
  if (message.size() > kLongest) return {message};
  std::smatch found;
  const std::string object = std::regex_search(message, found, of_object) ? found.str(1) + "." : "";
  const Schema& schema = settings.schema();
  Wording result;
  std::string verb;
  auto at = message.cbegin();
  for (; std::regex_search(
           at, message.cend(), found, piece,
           at == message.cbegin() ? std::regex_constants::match_default : std::regex_constants::match_prev_avail);) {
    const std::string word = found.str(2);
    const std::string key = schema.has(object + word) ? object + word : word;
    const bool is_told = is_among(verb, {"set", "raise", "lower", "check", "increase", "reduce"});
    const bool is_key = schema.has(key) && (is_told || found.length(1) > 0 || found.str(3) == " = " ||
                                            word.find_first_of("._") != std::string::npos);
    if (!is_key) {
      const auto end = word.empty() ? found[0].second : found[2].second;
      result.text.append(at, end);
      at = end;
      if (!is_among(word, {"the", "its"})) verb = lower_case(word);
      continue;
    }
    const Parameter& parameter = schema[key];
    result.keys.push_back(key);
    result.text.append(at, found[0].first).append("“" + full_label(parameter) + "”" + found.str(3) + found.str(4));
    at = found[0].second;
    const bool is_advice =
        is_among(std::exchange(verb, ""), {"set", "at", "or", "and", "use", "try", "raise", "lower"}) ||
        std::string_view(at, message.cend()).starts_with(" would");
    if (const auto value = is_advice && found[4].matched ? advised(parameter, found.str(4), settings) : std::nullopt)
      result.fixes.push_back({"Set " + full_label(parameter) + " to " + found.str(4), key, *value});
  }
  result.text.append(at, message.cend());
  return result;
}

}  // namespace dynascope
