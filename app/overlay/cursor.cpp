#include "app/overlay/cursor.h"

#include <fmt/format.h>

#include <numbers>

#include "app/overlay/pen.h"

namespace dynascope {

void draw_cursor(const Pointer& pointer, const Frame& frame, const View& view) {
  const std::optional<Pointer::Spot> spot = pointer.has_cursor(frame) ? pointer.spot(frame) : std::nullopt;
  if (!spot) return;
  const Pen pen(parse_colour(view.settings.word("background")));
  const Staging staging(frame.bounds);
  const Camera camera(view.settings, frame.bounds, pen.corner.x / pen.corner.y);
  const auto pixel = [&](Double3 point) { return camera.place_of(staging.point(point)) * pen.corner; };
  if (!frame.axes.empty()) {
    std::string lines;
    for (const auto& [key, value] : pointer.map_values(frame))
      lines += fmt::format("{} = {}\n", key, std::get<double>(value));
    if (lines.empty()) return;
    const glm::vec2 corner = pixel(spot->point) + pen.em;
    const ImVec2 size = ImGui::CalcTextSize(lines.c_str());
    pen.list.AddRectFilled(im(corner), im(corner + glm::vec2(size.x, size.y) + 0.8F * pen.em), packed(pen.paper),
                           pen.em / 4);
    pen.text(corner + 0.4F * pen.em, lines);
    return;
  }
  const auto outline = [&](const std::vector<ImVec2>& points, float strength) {
    pen.list.AddPolyline(points.data(), static_cast<int>(points.size()), packed(pen.paper), ImDrawFlags_Closed,
                         pen.em / 5);
    pen.list.AddPolyline(points.data(), static_cast<int>(points.size()), packed(glm::mix(pen.paper, pen.ink, strength)),
                         ImDrawFlags_Closed, pen.em / 12);
  };
  const int u = (spot->normal + 1) % 3;
  const int v = (spot->normal + 2) % 3;
  std::vector<ImVec2> ring(48);
  for (std::size_t i = 0; i < ring.size(); ++i) {
    const double angle = 2 * std::numbers::pi * static_cast<double>(i) / static_cast<double>(ring.size());
    const Double3 outwards = unit_step(u).as<double>() * std::cos(angle) + unit_step(v).as<double>() * std::sin(angle);
    ring[i] = im(pixel(spot->point + outwards * std::min(pointer.brush_radius(frame), 1 / staging.scale)));
  }
  outline(ring, 1);
  if (staging.size[spot->normal] < 0.02F) return;
  // In 3D, the plane that it paints on.
  std::vector<ImVec2> plane(4);
  for (int i = 0; i < 4; ++i) {
    Double3 corner = spot->point;
    corner[u] = (i == 1 || i == 2 ? frame.bounds.high : frame.bounds.low)[u];
    corner[v] = (i >= 2 ? frame.bounds.high : frame.bounds.low)[v];
    plane[i] = im(pixel(corner));
  }
  outline(plane, 0.6F);
}

}  // namespace dynascope
