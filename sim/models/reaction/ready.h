// Patterns of the program Ready: VTK image files with a rule in an RD element (see docs/reaction.md).
#pragma once

#include <map>

#include "sim/base/files.h"
#include "sim/models/reaction/model.h"

namespace dynascope::reaction {

// One step of an initial-pattern generator. Points are fractions of the grid.
struct Overlay {
  enum class Operation : std::uint8_t { Overwrite, Add, Subtract, Multiply, Divide };
  enum class Fill : std::uint8_t {
    Constant,
    WhiteNoise,
    OtherChemical,
    Parameter,
    LinearGradient,
    RadialGradient,
    Gaussian,
    Sine
  };
  struct Shape {
    enum class Kind : std::uint8_t { Everywhere, Rectangle, Circle, Pixel };
    Kind kind;
    std::array<Double3, 2> points;  // of a pixel, its indices
    double radius = 0;
  };

  int chemical;
  Operation operation;
  Fill fill;
  std::array<double, 2> numbers;  // the fill's attributes, in the order that the format lists them
  std::array<Double3, 2> points;
  std::string parameter;
  std::vector<Shape> shapes;
};

struct ReadyPattern {
  std::string name;
  std::string description;
  bool wraps = true;
  bool isotropic = true;
  bool is_double = false;
  int chemicals = 0;
  std::vector<std::pair<std::string, double>> parameters;
  std::string formula;
  Int3 cells;
  std::vector<std::vector<double>> stored;  // for each chemical; empty if the generator replaces it all
  std::vector<Overlay> overlays;            // none unless they apply on loading
  std::map<std::string, std::string> render_settings;

  [[nodiscard]] int dimensions() const { return cells.z > 1 ? 3 : 1 + (cells.y > 1 ? 1 : 0); }
  [[nodiscard]] std::optional<double> parameter(std::string_view key) const;

  // The rule in our own language. Throws InputError, naming what that cannot express.
  [[nodiscard]] std::string equations() const;
  // On another grid than its own, the pattern is stretched to fit.
  [[nodiscard]] std::vector<std::vector<double>> initial_state(Int3 grid, std::uint64_t seed,
                                                               const std::vector<NamedParameter>& live) const;
};

// Throws InputError.
ReadyPattern parse_ready_pattern(const std::string& bytes, const Path& name);

// A name of Ready's, changed if it has another meaning for us.
std::string free_name(std::string name);

}  // namespace dynascope::reaction
