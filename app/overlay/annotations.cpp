#include "app/overlay/annotations.h"

#include <fmt/format.h>

#include <glm/geometric.hpp>

#include "app/overlay/axis.h"
#include "app/overlay/legends.h"
#include "app/overlay/markers.h"
#include "app/overlay/pen.h"
#include "app/overlay/plots.h"
#include "sim/analysis/headlines.h"
#include "sim/base/text.h"

namespace dynascope {
namespace {

// These two stand on `foot`.
void draw_axes(const Pen& pen, const Camera& camera, float foot) {
  const glm::vec2 origin(3.4F * pen.em, foot - 3.4F * pen.em);
  for (int axis = 0; axis < 3; ++axis) {
    const glm::vec2 arm = glm::vec2(camera.right[axis], -camera.up[axis]) * (2 * pen.em);
    if (glm::length(arm) < 0.3F * pen.em) continue;
    pen.list.AddLine(im(origin), im(origin + arm), packed(kAxisColours[axis]), pen.em / 8);
    pen.text(origin + arm + glm::normalize(arm) * (0.6F * pen.em) - glm::vec2(0, 0.55F * pen.em),
             std::string(1, "xyz"[axis]), 0.5F);
  }
}

void draw_scale_bar(const Pen& pen, const Frame& frame, const View& view, float foot) {
  const Camera camera(view.settings, frame.bounds, pen.corner.x / pen.corner.y);
  const double pixels_per_length =
      pen.corner.y / (2 * camera.slope.y * camera.distance) * DomainTransform(frame.bounds).scale;
  const double length = Axis::round_step(3.2 * pen.em / pixels_per_length);
  if (!(length > 0 && std::isfinite(length))) return;
  const glm::vec2 from = glm::floor(glm::vec2(7.2F * pen.em, foot - 1.3F * pen.em));
  const glm::vec2 to = from + glm::vec2(length * pixels_per_length, 0);
  const glm::vec2 tick(0, -0.35F * pen.em);
  pen.line({im(from + tick), im(from), im(to), im(to + tick)}, false);
  pen.text((from + to) / 2.0F - glm::vec2(0, 1.4F * pen.em),
           std::string(trimmed(format_number(length) + " " + frame.type->length_unit)), 0.5F);
}

}  // namespace

glm::vec2 draw_annotations(const Renderer& renderer, const Frame& frame, const View& view,
                           std::span<const double> metrics, const std::string& note) {
  if (frame.type == nullptr) return {};
  draw_plots(frame, view);
  if (!view.settings.flag("annotations")) return {};
  const Pen pen(parse_colour(view.settings.word("background")));
  draw_markers(frame, view, view.probes);
  glm::vec2 taken(0, 0.9F * pen.em);
  const auto write = [&](const std::string& words, float strength = 1) {
    pen.text({pen.em, taken.y}, words, 0, strength);
    taken = {std::max(taken.x, pen.em + ImGui::CalcTextSize(words.c_str()).x), taken.y + 1.3F * pen.em};
  };
  write(frame.type->finishes ? fmt::format("step {}", frame.clock.step)
                             : fmt::format("t = {} {}", format_number(frame.clock.time()), frame.type->time_unit));
  constexpr std::size_t kMaxHeadlines = 4;
  std::vector<Derived> results =
      view.settings.flag("headlines") ? headlines(*frame.type, view.plotted, metrics) : std::vector<Derived>();
  results.resize(std::min(results.size(), kMaxHeadlines));
  for (const auto& [label, value] : results) write(std::string(label).append(": ").append(value));
  std::vector<std::string> captions = renderer.captions();
  if (!note.empty()) captions.insert(captions.begin(), note);
  for (const std::string& caption : captions) write(caption, 0.65F);

  const bool has_room = draw_legends(pen, renderer.legends()) > 16 * pen.em;
  if (frame.type->dimensions == 1 || !frame.axes.empty()) return taken;
  const float foot = has_room ? ImGui::GetIO().DisplaySize.y : pen.corner.y;
  draw_axes(pen, Camera(view.settings, frame.bounds, 1), foot);
  if (view.settings.flag("scale_bar") && pen.corner.x > 16 * pen.em) draw_scale_bar(pen, frame, view, foot);
  return taken;
}

}  // namespace dynascope
