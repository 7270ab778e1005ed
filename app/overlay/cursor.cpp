#include "app/overlay/cursor.h"

#include <fmt/format.h>

#include <numbers>

#include "app/overlay/markers.h"
#include "app/overlay/pen.h"
#include "sim/base/text.h"

namespace dynascope {

namespace {

void draw_reading(const PickResult& reading, const Frame& frame, const View& view) {
  const Pen pen(parse_colour(view.settings.word("background")));
  const glm::vec2 at = Camera(view.settings, frame.bounds, pen.corner.x / pen.corner.y)
                           .place_of(DomainTransform(frame.bounds).point(reading.place)) *
                       pen.corner;
  const auto coordinate = [&](int axis) {
    return format_number(
        reading.place[axis],
        4 + static_cast<int>(std::clamp(
                std::log10(std::abs(reading.place[axis]) * DomainTransform(frame.bounds).scale) + 1, 0.0, 10.0)));
  };
  std::string place = coordinate(0);
  for (int axis = 1; axis < 3; ++axis) {
    if (frame.bounds.size()[axis] > 0 && frame.type->dimensions != 1) place += ", " + coordinate(axis);
  }
  std::vector<Derived> rows = reading.rows;
  rows.push_back({"At", place + " " + frame.type->length_unit});
  glm::vec2 widths{};
  for (const Derived& row : rows)
    widths = glm::max(widths, {ImGui::CalcTextSize(row.label.c_str()).x, ImGui::CalcTextSize(row.value.c_str()).x});
  const glm::vec2 size(widths.x + widths.y + 1.8F * pen.em, (1.2F * static_cast<float>(rows.size()) + 0.6F) * pen.em);
  glm::vec2 corner =
      glm::max(glm::mix(at + pen.em, at - pen.em - size, glm::greaterThan(at + pen.em + size, pen.corner)), 0.0F);
  pen.ring(at);
  pen.list.AddRectFilled(im(corner), im(corner + size), packed(glm::mix(pen.paper, pen.ink, 0.08F)), pen.em / 4);
  for (corner += 0.4F * pen.em; const Derived& row : rows) {
    pen.text(corner, row.label, 0, 0.7F);
    pen.text(corner + glm::vec2(widths.x + pen.em, 0), row.value);
    corner.y += 1.2F * pen.em;
  }
}

}  // namespace

void draw_cursor(const Pointer& pointer, const Frame& frame, const View& view) {
  if (frame.type == nullptr) return;
  if (const std::optional<Probe>& probe = pointer.probe_in_hand()) draw_markers(frame, view, {*probe});
  if (const std::optional<PickResult>& reading = pointer.reading()) draw_reading(*reading, frame, view);
  const std::optional<Pointer::Spot> spot = pointer.has_cursor(frame) ? pointer.spot(frame) : std::nullopt;
  if (!spot) return;
  const Pen pen(parse_colour(view.settings.word("background")));
  const DomainTransform transform(frame.bounds);
  const Camera camera(view.settings, frame.bounds, pen.corner.x / pen.corner.y);
  const auto pixel = [&](Double3 point) { return camera.place_of(transform.point(point)) * pen.corner; };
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
  const int u = (spot->normal + 1) % 3;
  const int v = (spot->normal + 2) % 3;
  std::vector<ImVec2> ring(48);
  for (std::size_t i = 0; i < ring.size(); ++i) {
    const double angle = 2 * std::numbers::pi * static_cast<double>(i) / static_cast<double>(ring.size());
    const Double3 outwards = unit_step(u).as<double>() * std::cos(angle) + unit_step(v).as<double>() * std::sin(angle);
    ring[i] = im(pixel(spot->point + outwards * std::min(pointer.brush_radius(frame), 1 / transform.scale)));
  }
  pen.line(ring, true);
  if (transform.size[spot->normal] < 0.02F) return;
  // In 3D, the plane that it paints on.
  std::vector<ImVec2> plane(4);
  for (int i = 0; i < 4; ++i) {
    Double3 corner = spot->point;
    corner[u] = (i == 1 || i == 2 ? frame.bounds.high : frame.bounds.low)[u];
    corner[v] = (i >= 2 ? frame.bounds.high : frame.bounds.low)[v];
    plane[i] = im(pixel(corner));
  }
  pen.line(plane, true, 0.6F);
}

}  // namespace dynascope
