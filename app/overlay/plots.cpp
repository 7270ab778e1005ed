#include "app/overlay/plots.h"

#include <glm/geometric.hpp>

#include "app/overlay/axis.h"
#include "app/overlay/pen.h"
#include "render/paint.h"
#include "sim/base/text.h"

namespace dynascope {
namespace {

// A strip of the domain's width. Places in it run from 0 to 1.
class Band {
 public:
  Band(const Frame& frame, const View& view, double bottom, double top)
      : pen(parse_colour(view.settings.word("background"))),
        camera_(view.settings, frame.bounds, pen.corner.x / pen.corner.y),
        size_(DomainTransform(frame.bounds).size),
        bottom_(bottom),
        top_(top) {}

  [[nodiscard]] glm::vec2 pixel(double x, double y) const {
    return camera_.place_of((glm::vec3(x, std::lerp(bottom_, top_, y), 0) - 0.5F) * size_) * pen.corner;
  }

  void line(glm::vec2 from, glm::vec2 to, float strength) const {
    pen.list.AddLine(im(from), im(to), packed(glm::mix(pen.paper, pen.ink, strength)), pen.em / 14);
  }

  // Along its bottom (axis 0) or its left side. The ends may be in either order.
  void scale(int axis, double from, double to, const std::string& title, bool with_grid = false) const {
    const auto at = [&](double along, double across) {
      return axis == 0 ? pixel(along, across) : pixel(across, along);
    };
    const glm::vec2 inwards = at(0.5, 1) - at(0.5, 0);
    if (from == to || !(glm::length(inwards) > 1)) return;
    const glm::vec2 out = -glm::normalize(inwards) * pen.em;
    const glm::vec2 half_line(0, pen.em / 2);
    line(at(0, 0), at(1, 0), 0.5F);
    const float room = glm::distance(at(0, 0), at(1, 0)) / pen.em / (axis == 0 ? 5 : 2.2F);
    float widest = 0;
    for (const double tick : Axis{std::min(from, to), std::max(from, to)}.ticks(std::min(room, 10.0F))) {
      const double along = Axis{from, to}.fraction(tick);
      const std::string label = format_number(std::abs(tick) < 1e-9 * std::abs(to - from) ? 0 : tick, 6);
      if (with_grid) line(at(along, 0), at(along, 1), 0.12F);
      line(at(along, 0), at(along, 0) + 0.3F * out, 0.5F);
      pen.text(at(along, 0) + out * (axis == 0 ? 0.95F : 0.5F) - half_line, label, axis == 0 ? 0.5F : 1, 0.75F);
      widest = std::max(widest, ImGui::CalcTextSize(label.c_str()).x / pen.em);
    }
    pen.text(at(0.5, 0) + out * (axis == 0 ? 2.1F : widest + 1.1F) - half_line, title, axis == 0 ? 0.5F : 1);
  }

  const Pen pen;

 private:
  Camera camera_;
  glm::vec3 size_;
  double bottom_;
  double top_;
};

struct Curve {
  const Settings* settings;
  const FrameCurve* data;
  std::string label;
};

// With the past in its range, a plot does not hide growth or decay by following it.
Axis range_of(const std::vector<Curve>& curves, Statistics all) {
  for (const Curve& curve : curves) {
    if (curve.settings->word("range") == "locked")
      return {curve.settings->number("minimum"), curve.settings->number("maximum")};
    all.merge(curve.data->statistics);
  }
  const auto [low, high] = automatic_range({}, all);
  const double margin = 0.04 * (high - low);
  return {low - (low == 0 ? 0 : margin), high + margin};
}

void draw_line(const Band& band, const std::vector<glm::vec2>& points, const Settings& settings) {
  const ImU32 colour = packed(parse_colour(settings.word("colour")));
  const float dash = settings.flag("dashed") ? 0.5F * band.pen.em : std::numeric_limits<float>::infinity();
  std::vector<ImVec2> piece;
  const auto end_piece = [&] {
    band.pen.list.AddPolyline(piece.data(), static_cast<int>(piece.size()), colour, 0, band.pen.em / 6);
    piece.clear();
  };
  bool inked = true;
  float left = dash;
  for (std::size_t i = 0; i < points.size(); ++i) {
    glm::vec2 from = points[i == 0 ? 0 : i - 1];
    // A zoomed plot may lie far outside the picture.
    for (int dashes = 0; glm::distance(from, points[i]) > left && dashes < 200; ++dashes) {
      from += glm::normalize(points[i] - from) * std::exchange(left, dash);
      piece.push_back(im(from));
      if (inked) end_piece();
      inked = !inked;
    }
    left = std::max(left - glm::distance(from, points[i]), 0.0F);
    if (inked) piece.push_back(im(points[i]));
  }
  end_piece();
}

void draw_curves(const Band& band, const std::vector<Curve>& curves, const Frame& frame, const Statistics& past) {
  const Axis across{frame.bounds.low.x, frame.bounds.high.x};
  const Axis up = range_of(curves, past);
  band.scale(0, across.low, across.high, "", true);
  band.scale(1, up.low, up.high, "", true);
  // It ends at the band's foot, clear of the sliders in a window's corner.
  glm::vec2 key = band.pixel(1, 0) + glm::vec2(0.8F, 0.8F - 1.3F * static_cast<float>(curves.size())) * band.pen.em;
  for (const Curve& curve : curves) {
    std::vector<glm::vec2> points;
    for (int i = 0; i < curve.data->grid.points.x; ++i) {
      const double height = up.fraction(curve.data->values[i]);
      const double x = curve.data->grid.origin.x + i * curve.data->grid.spacing;
      if (std::isfinite(height)) points.push_back(band.pixel(across.fraction(x), std::clamp(height, 0.0, 1.0)));
    }
    draw_line(band, points, *curve.settings);
    draw_line(band, {key, key + glm::vec2(1.5F * band.pen.em, 0)}, *curve.settings);
    band.pen.text(key + glm::vec2(2, -0.55F) * band.pen.em, curve.label);
    key.y += 1.3F * band.pen.em;
  }
}

}  // namespace

void draw_plots(const Frame& frame, const View& view) {
  std::map<std::pair<double, double>, std::vector<Curve>> bands;
  Statistics past;
  for (const Layer& layer : view.layers) {
    if ((layer.type != "curve" && layer.type != "space_time") || !layer.settings.flag("visible")) continue;
    const std::string& source = layer.settings.word("source");
    const std::pair strip(layer.settings.number("bottom"), layer.settings.number("top"));
    if (layer.type == "curve" && frame.curves.contains(source)) {
      bands[strip].push_back(
          {&layer.settings, &frame.curves.at(source), frame.type->find_output(source)->quantity.label});
    } else if (frame.scalars.contains(source)) {
      const FrameField& picture = frame.scalars.at(source);
      if (layer.settings.word("range") == "auto") past.merge(picture.statistics);
      const Band band(frame, view, strip.first, strip.second);
      band.scale(0, frame.bounds.low.x, frame.bounds.high.x, "x");
      band.scale(1, 0, (picture.rows - 1) * picture.interval, "t");
    }
  }
  for (const auto& [strip, curves] : bands)
    draw_curves(Band(frame, view, strip.first, strip.second), curves, frame, past);
  for (const ParameterAxis& axis : frame.axes) {
    // Beneath a line's own axis.
    Band(frame, view, frame.type->dimensions == 1 ? -0.12 : 0, 1).scale(axis.axis, axis.from, axis.to, axis.key);
  }
}

}  // namespace dynascope
