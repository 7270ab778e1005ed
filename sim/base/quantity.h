// The name, unit and kind of a metric, a field or an attribute.
#pragma once

#include <cstdint>
#include <string>

namespace dynascope {

struct Quantity {
  // Signed quantities get a range and a colour map centred on zero. A colour is the whole number 0xRRGGBB, and is
  // written as the columns red, green and blue.
  enum class Kind : std::uint8_t { Magnitude, Signed, Category, Colour };
  std::string name;
  std::string label;
  std::string unit;
  Kind kind = Kind::Magnitude;
  // A few values lie far beyond the rest, so an automatic range leaves them out.
  bool has_outliers = false;
  // Of a surface's attributes: what each value belongs to, and whether colours follow its logarithm.
  enum class On : std::uint8_t { Points, Lines, Triangles };
  On on = On::Points;
  bool is_logarithmic = false;
  // Of a metric: a scene that names none plots it.
  bool is_headline = false;
};

}  // namespace dynascope
