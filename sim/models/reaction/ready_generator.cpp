// A pattern's initial state. As in Ready, point i of n lies at the fraction i / n.
#include <numbers>

#include "sim/models/reaction/ready.h"

namespace dynascope::reaction {
namespace {

using State = std::vector<std::vector<double>>;

class Generator {
 public:
  Generator(const ReadyPattern& pattern, Int3 grid, std::uint64_t seed) : pattern_(pattern), grid_(grid), seed_(seed) {}

  // The pattern's own cell at the same place.
  [[nodiscard]] Int3 source_of(Int3 cell) const {
    for (int axis = 0; axis < 3; ++axis)
      cell[axis] = static_cast<int>(Index{cell[axis]} * pattern_.cells[axis] / grid_[axis]);
    return cell;
  }

  void apply(const Overlay& overlay, int number, State& state) const {
    std::vector<double>& values = state[overlay.chemical];
    for (const Overlay::Shape& shape : overlay.shapes) {
      const CellBox box = bounds_of(shape);
      for (Index in_box = 0; in_box < cell_count(box.cells); ++in_box) {
        const Int3 cell = box.corner + cell_at(box.cells, in_box);
        if (!is_inside(shape, cell)) continue;
        double& value = values[cell_index(grid_, cell)];
        const double fill = fill_at(overlay, number, cell, state);
        const std::array results = {fill, value + fill, value - fill, value * fill, value / fill};
        value = results[static_cast<int>(overlay.operation)];
      }
    }
  }

 private:
  [[nodiscard]] double longest_side() const { return std::max({grid_.x, grid_.y, grid_.z}); }
  [[nodiscard]] Double3 fraction_of(Int3 cell) const {
    return {static_cast<double>(cell.x) / grid_.x, static_cast<double>(cell.y) / grid_.y,
            static_cast<double>(cell.z) / grid_.z};
  }
  // From one point to another, along the axes that the grid has.
  [[nodiscard]] double cells_between(Double3 a, Double3 b) const {
    Double3 gap;
    for (int axis = 0; axis < 3; ++axis) gap[axis] = grid_[axis] > 1 ? (a[axis] - b[axis]) * grid_[axis] : 0;
    return length(gap);
  }

  // Patterns may set thousands of single pixels, so each must not cost a pass over the grid.
  [[nodiscard]] CellBox bounds_of(const Overlay::Shape& shape) const {
    if (shape.kind != Overlay::Shape::Kind::Pixel) return {{}, grid_};
    Capsule pixel{{}, {}, 0};
    for (int axis = 0; axis < pattern_.dimensions(); ++axis) {
      const double scale = static_cast<double>(grid_[axis]) / pattern_.cells[axis];
      pixel.from[axis] = shape.points[0][axis] * scale;
      pixel.to[axis] = pixel.from[axis] + scale;
    }
    for (int axis = pattern_.dimensions(); axis < 3; ++axis) pixel.to[axis] = grid_[axis];
    return pixel.within(grid_);
  }

  [[nodiscard]] bool is_inside(const Overlay::Shape& shape, Int3 cell) const {
    using enum Overlay::Shape::Kind;
    const Double3 p = fraction_of(cell);
    if (shape.kind == Circle) return cells_between(p, shape.points[0]) < shape.radius * longest_side();
    for (int axis = 0; axis < 3; ++axis) {
      if (grid_[axis] == 1) continue;
      if (shape.kind == Rectangle && (p[axis] < shape.points[0][axis] || p[axis] > shape.points[1][axis])) return false;
      if (shape.kind == Pixel && axis < pattern_.dimensions() && source_of(cell)[axis] != shape.points[0][axis])
        return false;
    }
    return true;
  }

  [[nodiscard]] double fill_at(const Overlay& overlay, int number, Int3 cell, const State& state) const {
    using enum Overlay::Fill;
    const auto [first, second] = overlay.numbers;
    const auto [from, to] = overlay.points;
    const Double3 p = fraction_of(cell);
    const auto along = [&, from = from, to = to] { return dot(p - from, to - from) / dot(to - from, to - from); };
    switch (overlay.fill) {
      case WhiteNoise:
        return std::lerp(first, second, draw(seed_, Stream::PatternNoise, cell_index(grid_, cell), number).uniform(0));
      case OtherChemical: return state[static_cast<int>(first)][cell_index(grid_, cell)];
      case LinearGradient: return std::lerp(first, second, along());
      case RadialGradient: return std::lerp(first, second, cells_between(p, from) / cells_between(to, from));
      case Gaussian: return first * std::exp(-std::pow(cells_between(p, from) / (second * longest_side()), 2) / 2);
      case Sine: return first * std::sin(2 * std::numbers::pi * along() - second);
      default: return first;
    }
  }

  const ReadyPattern& pattern_;
  Int3 grid_;
  std::uint64_t seed_;
};

}  // namespace

State ReadyPattern::initial_state(Int3 grid, std::uint64_t seed, const std::vector<NamedParameter>& live) const {
  const Generator generator(*this, grid, seed);
  State state(chemicals, std::vector<double>(cell_count(grid)));
  for (int chemical = 0; chemical < chemicals && !stored.empty(); ++chemical) {
    for (Index i = 0; i < cell_count(grid); ++i)
      state[chemical][i] = stored[chemical][cell_index(cells, generator.source_of(cell_at(grid, i)))];
  }
  int number = 0;
  for (Overlay overlay : overlays) {
    const auto named = std::ranges::find(live, free_name(overlay.parameter), &NamedParameter::name);
    if (named != live.end()) overlay.numbers[0] = named->value;
    generator.apply(overlay, number++, state);
  }
  return state;
}

}  // namespace dynascope::reaction
