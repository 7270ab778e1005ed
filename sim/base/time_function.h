// A number that varies with time: a formula of t, or a table that is linear between its rows and constant outside them.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "sim/base/parameter.h"

namespace dynascope {

// The items of "[a, b, c]" or "a, b, c", trimmed. Commas within brackets belong to their item.
std::vector<std::string_view> list_items(std::string_view text);

// One thread uses it at a time.
class TimeFunction {
 public:
  static constexpr std::size_t kMaxFormulaBytes = 1000;
  static constexpr std::size_t kMaxRows = 100'000;

  // Of a parameter's value: a number, a vector, a formula such as "60 * min(t, 1)", three of those in a list, or rows
  // such as "[[0, 0], [2, 60]]", each a time and then the number or the three. Throws InputError, without the key.
  TimeFunction(const Parameter& parameter, const Value& value);
  ~TimeFunction();
  TimeFunction(TimeFunction&&) noexcept;
  TimeFunction& operator=(TimeFunction&&) noexcept;

  [[nodiscard]] bool is_zero() const { return is_constant() && constant_ == Double3{}; }
  [[nodiscard]] bool is_constant() const { return rows_.empty() && !formulas_; }
  [[nodiscard]] bool varies_in_time() const { return uses_time_ || !rows_.empty(); }
  [[nodiscard]] bool varies_in_space() const { return uses_place_; }
  // A number is the vector's x. Throws InputError, likewise, if a formula leaves the parameter's range.
  [[nodiscard]] Double3 at(double time, Double3 place = {}) const;

 private:
  struct Formulas;

  void read_table(const Parameter& parameter, const std::vector<std::string_view>& rows);

  int components_;
  double low_;
  double high_;
  bool uses_time_ = false;
  bool uses_place_ = false;
  Double3 constant_;
  std::vector<std::pair<double, Double3>> rows_;
  std::unique_ptr<Formulas> formulas_;
};

}  // namespace dynascope
