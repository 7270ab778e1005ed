#include "sim/formats/table/float_text.h"

#include <cmath>

#include "sim/base/text.h"

namespace dynascope {
namespace {

double unit_of_last_digit(std::string_view word) {
  const std::size_t e = std::min(word.find_first_of("eE"), word.size());
  const double exponent = e < word.size() ? parse_number(word.substr(e + 1)).value_or(0) : 0;
  const std::size_t mark = word.find_first_of(".,");
  return std::pow(10, exponent - static_cast<double>(mark < e ? e - mark - 1 : 0));
}

}  // namespace

Double3 rounded_to_floats(Double3 point) {
  // Volatile, because GCC 12 drops a conversion to float and back when it vectorises it.
  const volatile Float3 rounded = point.as<float>();
  return {rounded.x, rounded.y, rounded.z};
}

void FloatText::note(std::string_view word, double value, const Scalar& type) {
  if (!all_survive_ || !std::isfinite(value)) return;
  any_ = true;
  all_survive_ = type.is_float32 && std::abs(static_cast<float>(value) - value) <= unit_of_last_digit(word) / 2;
}

void FloatText::round(std::vector<Double3>& points) const {
  if (!any_ || !all_survive_) return;
  for (Double3& point : points) point = rounded_to_floats(point);
}

}  // namespace dynascope
