#include "app/overlay/object_marks.h"

#include <glm/geometric.hpp>
#include <numbers>

#include "app/overlay/pen.h"
#include "sim/base/time_function.h"
#include "sim/scene/registry.h"

namespace dynascope {
namespace {

constexpr glm::vec3 kSelected{1, 0.68F, 0.2F};
constexpr glm::vec3 kFlow{0.35F, 0.7F, 0.95F};
constexpr glm::vec3 kMotion{0.95F, 0.5F, 0.9F};

void stroke(const Pen& pen, const std::vector<glm::vec2>& line, glm::vec3 colour, float width, bool has_head = false) {
  std::vector<ImVec2> points;
  std::ranges::transform(line, std::back_inserter(points), im);
  pen.list.AddPolyline(points.data(), static_cast<int>(points.size()), packed(colour), 0, width * pen.em);
  if (!has_head || line.back() == line[line.size() - 2]) return;
  const glm::vec2 ahead = glm::normalize(line.back() - line[line.size() - 2]) * (0.75F * pen.em);
  const glm::vec2 side = glm::vec2(-ahead.y, ahead.x) * 0.45F;
  pen.list.AddTriangleFilled(im(line.back() + ahead), im(line.back() + side), im(line.back() - side), packed(colour));
}

void draw_box(const Pen& pen, const Projection& projection, const ObjectShape& shape, glm::vec3 colour) {
  const auto corner = [&](int i) { return shape.pose.to_world(shape.bounds.corner(i)); };
  glm::vec2 top(0, HUGE_VALF);
  for (int i = 0; i < 8; ++i) {
    if (projection.pixel_length(corner(i)) <= 0) continue;
    if (projection.pixel(corner(i)).y < top.y) top = projection.pixel(corner(i));
    for (const int step : {1, 2, 4}) {
      if (i / step % 2 == 0 && projection.pixel_length(corner(i + step)) > 0)
        stroke(pen, {projection.pixel(corner(i)), projection.pixel(corner(i + step))}, colour, 0.08F);
    }
  }
  if (std::isfinite(top.y)) pen.text(top - glm::vec2(0, 1.2F * pen.em), shape.object.name, 0.5F, 0.8F);
}

// A faint copy, for an object whose own picture has yet to follow.
void draw_ghost(const Pen& pen, const Projection& projection, const ObjectShape& shape, double scale) {
  // The overlay's indices have 16 bits.
  constexpr std::size_t kMaxTriangles = 4000;
  const Mesh& mesh = *shape.mesh;
  const ImU32 colour = ImGui::ColorConvertFloat4ToU32({kSelected.r, kSelected.g, kSelected.b, 0.3F});
  const ImDrawListFlags flags = std::exchange(pen.list.Flags, pen.list.Flags & ~ImDrawListFlags_AntiAliasedFill);
  for (std::size_t i = 0; i < mesh.triangles.size(); i += mesh.triangles.size() / kMaxTriangles + 1) {
    std::array<Double3, 3> corners;
    for (int k = 0; k < 3; ++k) corners[k] = shape.pose.to_world(mesh.vertices[mesh.triangles[i][k]] * scale);
    if (std::ranges::any_of(corners, [&](Double3 p) { return projection.pixel_length(p) <= 0; })) continue;
    const glm::vec2 first = projection.pixel(corners[0]);
    // A sample of small triangles would not show.
    if (mesh.triangles.size() >= kMaxTriangles)
      pen.list.AddRectFilled(im(first - pen.em / 10), im(first + pen.em / 10), colour);
    pen.list.AddTriangleFilled(im(first), im(projection.pixel(corners[1])), im(projection.pixel(corners[2])), colour);
  }
  pen.list.Flags = flags;
}

void draw_motion(const Pen& pen, const Projection& projection, const ObjectShape& shape, const Settings& settings,
                 double time) {
  const Object& object = shape.object;
  const Double3 centre = shape.pose.to_world(shape.bounds.centre());
  if (projection.pixel_length(centre) <= 0) return;
  const double reach = std::max(length(shape.bounds.size()) / 4, 2 * pen.em * projection.pixel_length(centre));
  const auto now = [&](const char* own) {
    const std::string key = object.key(own);
    try {
      return settings.schema().has(key) ? TimeFunction(settings.schema()[key], settings[key]).at(time) : Double3{};
    } catch (const InputError&) {
      return Double3{};  // the run reports it
    }
  };
  if (const Double3 velocity = now("velocity"); length(velocity) > 0)
    stroke(pen, {projection.pixel(centre), projection.pixel(centre + velocity * (reach / length(velocity)))}, kMotion,
           0.14F, true);
  const double rpm = now("rpm").x;
  if (rpm == 0) return;
  const int axis = settings.word(object.key("axis"))[0] - 'x';
  std::vector<glm::vec2> arc;
  for (int k = 0; k <= 24; ++k) {
    const double angle = std::copysign(1.5 * std::numbers::pi * k / 24, rpm);
    Double3 point;
    point[axis] = shape.bounds.high[axis];
    point[(axis + 1) % 3] = reach / 2 * std::cos(angle);
    point[(axis + 2) % 3] = reach / 2 * std::sin(angle);
    arc.push_back(projection.pixel(shape.pose.to_world(point)));
  }
  stroke(pen, arc, kMotion, 0.14F, true);
}

void draw_handles(const Pen& pen, const Handles& handles, std::optional<std::size_t> active) {
  using enum Handles::Grip::Kind;
  for (std::size_t i = handles.grips().size(); i-- > 0;) {
    const Handles::Grip& grip = handles.grips()[i];
    const glm::vec3 colour = i == active ? pen.ink : grip.kind == Scale ? kSelected : kAxisColours[grip.axis];
    if (grip.kind == Scale) {
      pen.list.AddRectFilled(im(grip.line[0] - 0.4F * pen.em), im(grip.line[0] + 0.4F * pen.em), packed(colour));
    } else {
      stroke(pen, grip.line, colour, grip.kind == Move ? 0.2F : 0.12F, grip.kind == Move);
    }
  }
}

}  // namespace

void draw_object_marks(const Pointer& pointer, const Frame& frame, const SessionStatus& status, const View& view) {
  constexpr int kMaxMarked = 40;
  if (!pointer.handles_objects(frame)) return;
  const Pen pen(parse_colour(view.settings.word("background")));
  const Projection projection(view.settings, frame.bounds, pen.corner);
  const ObjectShape* selected = pointer.selected_shape();
  const std::vector<std::string>& zones = find_simulation(frame.type->name).guide.zones;
  for (const ObjectShape& at_rest :
       std::span(*status.shapes).first(std::min<std::size_t>(status.shapes->size(), kMaxMarked))) {
    const ObjectShape shape = at_rest.moved(frame.motions);
    const Object& object = shape.object;
    if (!view.settings.flag("annotations") || std::ranges::count(view.hidden, object.name) > 0 ||
        (selected != nullptr && selected->object.name == object.name))
      continue;
    if (!object.is_stock && std::ranges::count(zones, object.role->name) > 0)
      draw_box(pen, projection, shape, glm::mix(pen.paper, pen.ink, 0.45F));
    if (!status.playing) draw_motion(pen, projection, shape, *status.settings, frame.clock.time());
  }
  for (const auto& [label, from, to] : status.arrows) {
    if (status.playing || !view.settings.flag("annotations") || projection.pixel_length(from) <= 0 ||
        projection.pixel_length(to) <= 0)
      continue;
    const double stretch = std::max(3 * pen.em * projection.pixel_length(to) / length(to - from), 1.0);
    const Double3 head = to - (to - from) * (0.25 * (stretch - 1));
    const std::vector<glm::vec2> line = {projection.pixel(head - (to - from) * stretch), projection.pixel(head)};
    stroke(pen, line, pen.paper, 0.3F);
    stroke(pen, line, kFlow, 0.16F, true);
    pen.text((line[0] + line[1]) / 2.0F + glm::vec2(0, 0.7F * pen.em), label, 0.5F);
  }
  for (const Site& site : status.sites) {
    if (projection.pixel_length(site.place) <= 0) continue;
    const glm::vec2 at = projection.pixel(site.place);
    const float radius = ring_radius(site, projection);
    pen.list.AddCircle(im(at), radius, packed(kSelected), 32, pen.em / 6);
    pen.text(at + glm::vec2(0, radius + 0.2F * pen.em),
             site.label + " " + std::to_string(&site - status.sites.data() + 1), 0.5F);
  }
  if (selected == nullptr) return;
  const std::vector<Edit>& edits = status.scene->edits;
  const bool waits = !status.playing && !edits.empty() && edits.back().step == status.clock.step &&
                     edits.back().object() == selected->object.name;
  const ObjectShape shown = selected->moved(frame.motions);
  for (const ObjectShape& shape : *status.shapes) {
    if (shape.mesh == selected->mesh && (waits || &shape != selected))
      draw_ghost(pen, projection, shown, length(selected->bounds.size()) / length(shape.bounds.size()));
  }
  draw_box(pen, projection, shown, kSelected);
  draw_motion(pen, projection, shown, *status.settings, frame.clock.time());
  if (const std::optional<Handles> handles = pointer.handles(frame))
    draw_handles(pen, *handles, pointer.active_grip(*handles));
}

}  // namespace dynascope
