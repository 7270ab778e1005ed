// The checker's exact signs. A formula is written once, and run on intervals and then, if need be, on expansions.
#pragma once

#include <cmath>
#include <vector>

namespace dynascope::geometry::checking {

// A value, and a bound on its error.
struct Rounded {
  double value;
  double error = 0;

  static Rounded with_rounding(double value, double error) {
    return {value, (error + std::abs(value) * 0x1p-52) * (1 + 0x1p-50)};
  }
  friend Rounded operator+(Rounded a, Rounded b) { return with_rounding(a.value + b.value, a.error + b.error); }
  friend Rounded operator-(Rounded a, Rounded b) { return a + Rounded{-b.value, b.error}; }
  friend Rounded operator*(Rounded a, Rounded b) {
    return with_rounding(a.value * b.value, a.error * (std::abs(b.value) + b.error) + b.error * std::abs(a.value));
  }
};

// A sum of doubles that do not overlap, from the smallest up (Priest, 1991; Shewchuk, 1997).
class Expansion {
 public:
  explicit Expansion(double value) { add(value); }

  friend Expansion operator+(Expansion a, const Expansion& b) {
    for (const double part : b.parts_) a.add(part);
    return a;
  }
  friend Expansion operator-(Expansion a, const Expansion& b) {
    for (const double part : b.parts_) a.add(-part);
    return a;
  }
  friend Expansion operator*(const Expansion& a, const Expansion& b) {
    Expansion product(0);
    for (const double x : a.parts_) {
      for (const double y : b.parts_) {
        product.add(std::fma(x, y, -(x * y)));
        product.add(x * y);
      }
    }
    return product;
  }
  [[nodiscard]] double leading() const { return parts_.empty() ? 0 : parts_.back(); }

 private:
  void add(double carried) {
    std::size_t kept = 0;
    for (const double part : parts_) {
      const double sum = carried + part;
      const double from_part = sum - carried;
      const double lost = (carried - (sum - from_part)) + (part - from_part);
      if (lost != 0) parts_[kept++] = lost;
      carried = sum;
    }
    parts_.resize(kept);
    if (carried != 0) parts_.push_back(carried);
  }

  std::vector<double> parts_;
};

// `formula` is called with a zero of the type to compute in.
template <class Formula>
int sign_of(Formula formula) {
  const Rounded quick = formula(Rounded{0});
  const bool is_certain = std::abs(quick.value) > quick.error || quick.error == 0;
  const double value = is_certain ? quick.value : formula(Expansion(0)).leading();
  return (value > 0 ? 1 : 0) - (value < 0 ? 1 : 0);
}

}  // namespace dynascope::geometry::checking
