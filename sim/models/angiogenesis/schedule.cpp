#include "sim/models/angiogenesis/schedule.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

#include "kernels/core/error.h"
#include "sim/base/text.h"

namespace dynascope::angiogenesis {
namespace {

constexpr std::size_t kMaxDoses = 10'000;
constexpr double kMaxAmount = 10'000;  // mg/kg
constexpr double kLatest = 1e5;        // days
// A dose that is due at a step's end, but for rounding, belongs to the next step.
constexpr double kRounding = 1e-9;

using Units = std::map<std::string, double>;

const Units kTimeUnits = {{"min", 1 / 1440.0},
                          {"minute", 1 / 1440.0},
                          {"minutes", 1 / 1440.0},
                          {"h", 1 / 24.0},
                          {"hour", 1 / 24.0},
                          {"hours", 1 / 24.0},
                          {"d", 1},
                          {"day", 1},
                          {"days", 1},
                          {"week", 7},
                          {"weeks", 7}};
const Units kAmountUnits = {{"g/kg", 1e3}, {"mg/kg", 1}, {"ug/kg", 1e-3}, {"µg/kg", 1e-3}, {"μg/kg", 1e-3}};

bool is_digit(char c) { return c >= '0' && c <= '9'; }

// Words, with a number parted from a unit that follows it. Commas and colons count as blanks, except within a number.
std::vector<std::string> words_of(std::string_view entry) {
  std::string spaced = lower_case(entry);
  for (std::size_t i = 0; i < spaced.size(); ++i) {
    const bool is_in_number = i > 0 && i + 1 < spaced.size() && is_digit(spaced[i - 1]) && is_digit(spaced[i + 1]);
    if ((spaced[i] == ',' || spaced[i] == ':') && !is_in_number) spaced[i] = ' ';
  }
  std::vector<std::string> words;
  LineReader reader(spaced);
  reader.next_line();
  for (std::string_view word = reader.word(); !word.empty(); word = reader.word()) {
    const std::size_t unit = word.find_first_not_of("0123456789.,:+-e");
    const bool is_joined = unit != std::string_view::npos && unit > 0 && is_digit(word[unit - 1]) && word[0] != 'e';
    words.emplace_back(word.substr(0, is_joined ? unit : word.size()));
    if (is_joined) words.emplace_back(word.substr(unit));
  }
  return words;
}

class Entry {
 public:
  Entry(std::vector<std::string> words, const std::vector<std::string>& drugs)
      : words_(std::move(words)), drugs_(drugs) {}

  // Appends its doses, and returns the time of the first.
  double read(std::vector<Dose>& doses) {
    takes("at");
    Dose dose{takes("day") ? number("a day") : quantity("a time", kTimeUnits, kLatest), drug(),
              quantity("a dose", kAmountUnits, kMaxAmount)};
    takes("bolus");
    if (takes("over")) dose.duration = quantity("a duration", kTimeUnits, kLatest);
    double interval = 0;
    double count = 1;
    if (takes("every")) {
      interval = quantity("an interval", kTimeUnits, kLatest);
      count = number("a count, as in '4 times',");
      takes("times");
      if (interval == 0 || count < 1 || count != std::floor(count))
        throw InputError("a repeat needs an interval above 0 and a whole count, as in 'every 3 d 4 times'");
    }
    if (next_ < words_.size())
      throw InputError(quote(words_[next_]) +
                       " is not understood. After a dose may come 'over 2 h', then 'every 3 d 4 times'");
    if (static_cast<double>(doses.size()) + count > kMaxDoses)
      throw InputError(fmt::format("the schedule is over the limit of {} doses", kMaxDoses));
    for (int k = 0; k < count; ++k) doses.push_back({dose.start + k * interval, dose.drug, dose.amount, dose.duration});
    return dose.start;
  }

 private:
  bool takes(std::string_view word) {
    const bool found = next_ < words_.size() && words_[next_] == word;
    next_ += found ? 1 : 0;
    return found;
  }

  const std::string& word(std::string_view wanted) {
    if (next_ == words_.size())
      throw InputError(fmt::format("{} is missing. Write, for example, '14 d cytotoxic 5 mg/kg'", wanted));
    return words_[next_++];
  }

  double number(std::string_view wanted) {
    const std::string& text = word(wanted);
    const std::optional<double> value = parse_number(text);
    if (!value || !(*value >= 0 && std::isfinite(*value))) {
      throw InputError(fmt::format("{} is wanted, and {} is not a number from 0 up{}", wanted, quote(text),
                                   text.find(',') != std::string::npos ? ". Write decimals with a point" : ""));
    }
    return *value;
  }

  double quantity(const std::string& wanted, const Units& units, double most) {
    const double value = number(wanted);
    const std::string& name = word("the unit of " + wanted);
    const auto unit = units.find(name);
    if (unit == units.end()) {
      throw InputError(fmt::format("{} is not a unit for {}. Use {}", quote(name), wanted,
                                   &units == &kTimeUnits ? "min, h, d or weeks" : "g/kg, mg/kg or ug/kg"));
    }
    if (value * unit->second > most)
      throw InputError(
          fmt::format("{} {} is over the limit of {} {}", value, name, most, &units == &kTimeUnits ? "d" : "mg/kg"));
    return value * unit->second;
  }

  int drug() {
    const std::string& name = word("a drug");
    const auto found = std::ranges::find(drugs_, as_scheduled(name), as_scheduled);
    if (found == drugs_.end())
      throw InputError(fmt::format("{} is not a drug. {}", quote(name), suggest(name, drugs_)));
    return static_cast<int>(found - drugs_.begin());
  }

  std::vector<std::string> words_;
  const std::vector<std::string>& drugs_;
  std::size_t next_ = 0;
};

}  // namespace

std::string as_scheduled(const std::string& drug) {
  std::string name = lower_case(drug);
  std::erase(name, '-');
  return name;
}

std::vector<Dose> parse_schedule(const std::string& text, const std::vector<std::string>& drugs) {
  std::vector<Dose> doses;
  double latest = 0;
  for (LineReader lines(text); lines.next_line();) {
    std::string_view rest = lines.rest_of_line().substr(0, lines.rest_of_line().find('#'));
    while (!rest.empty()) {
      const std::string_view entry = rest.substr(0, rest.find(';'));
      rest.remove_prefix(std::min(entry.size() + 1, rest.size()));
      if (trimmed(entry).empty()) continue;
      try {
        const double start = Entry(words_of(entry), drugs).read(doses);
        if (start < latest - kRounding) {
          throw InputError(fmt::format("day {} comes before day {} above it. Put the doses in order of time",
                                       format_number(start), format_number(latest)));
        }
        latest = start;
      } catch (const InputError& error) {
        throw InputError(
            fmt::format("schedule, line {}, {}: {}", lines.line_number(), quote(trimmed(entry)), error.what()));
      }
    }
  }
  return doses;
}

double OneCompartmentModel::advance(double& level, const std::vector<Dose>& doses, double from, double to) const {
  const double rate = std::numbers::ln2 / half_life;
  double given = level;
  level *= std::exp(-rate * (to - from));
  for (const Dose& dose : doses) {
    if (dose.drug != drug) continue;
    const double whole = dose.amount / volume;
    if (dose.duration < kRounding) {
      if (dose.start < from - kRounding || dose.start >= to - kRounding) continue;
      given += whole;
      level += whole * std::exp(-rate * (to - std::max(dose.start, from)));
      continue;
    }
    const double end = std::min(dose.start + dose.duration, to);
    const double span = end - std::max(dose.start, from);
    if (span <= 0) continue;
    given += whole / dose.duration * span;
    level -= whole / dose.duration / rate * std::expm1(-rate * span) * std::exp(-rate * (to - end));
  }
  // What was eliminated is the rate times the level's integral.
  return std::max(given - level, 0.0) / (rate * (to - from));
}

}  // namespace dynascope::angiogenesis
