#include "app/overlay/annotations.h"

#include <fmt/format.h>

#include <glm/geometric.hpp>

#include "app/overlay/axis.h"
#include "app/overlay/markers.h"
#include "app/overlay/pen.h"
#include "app/overlay/plots.h"
#include "sim/analysis/headlines.h"
#include "sim/base/text.h"

namespace dynascope {
namespace {

// Enough to tell its ends apart, as for the heights of a plateau.
int legend_digits(const Legend& legend) {
  if (legend.is_logarithmic) return 2;
  const double span = std::abs(legend.value_at(1) - legend.value_at(0));
  return 3 + static_cast<int>(std::clamp(std::log10(std::abs(legend.value_at(0)) / std::max(span, 1e-300)), 0.0, 4.0));
}

void draw_legend(const Pen& pen, const Legend& legend, glm::vec2 top_right) {
  constexpr int kBands = 32;
  const float width = 12 * pen.em;
  const glm::vec2 bar = glm::floor(top_right + glm::vec2(-width, 1.25F * pen.em));
  const auto& colours = colour_maps()[legend.colour_map].colours;
  for (int i = 0; i < kBands; ++i) {
    const ImU32 left = packed(colours[i * (ColourMap::kEntries - 1) / kBands]);
    const ImU32 right = packed(colours[(i + 1) * (ColourMap::kEntries - 1) / kBands]);
    const float from = width * static_cast<float>(i) / kBands;
    pen.list.AddRectFilledMultiColor(im(bar + glm::vec2(from, 0)),
                                     im(bar + glm::vec2(from + width / kBands, 0.65F * pen.em)), left, right, right,
                                     left);
  }
  pen.text({bar.x, top_right.y},
           legend.unit.empty() ? legend.title : fmt::format("{} ({})", legend.title, legend.unit));
  for (const float t : {0.0F, 0.5F, 1.0F}) {
    pen.text(bar + glm::vec2(t * width, 0.8F * pen.em), format_number(legend.value_at(t), legend_digits(legend)), t,
             0.8F);
  }
}

void draw_axes(const Pen& pen, const Camera& camera) {
  const glm::vec2 origin(3.4F * pen.em, pen.corner.y - 3.4F * pen.em);
  for (int axis = 0; axis < 3; ++axis) {
    const glm::vec2 arm = glm::vec2(camera.right[axis], -camera.up[axis]) * (2 * pen.em);
    if (glm::length(arm) < 0.3F * pen.em) continue;
    pen.list.AddLine(im(origin), im(origin + arm), packed(kAxisColours[axis]), pen.em / 8);
    pen.text(origin + arm + glm::normalize(arm) * (0.6F * pen.em) - glm::vec2(0, 0.55F * pen.em),
             std::string(1, "xyz"[axis]), 0.5F);
  }
}

void draw_scale_bar(const Pen& pen, const Frame& frame, const View& view) {
  const Camera camera(view.settings, frame.bounds, pen.corner.x / pen.corner.y);
  const double pixels_per_length =
      pen.corner.y / (2 * camera.slope.y * camera.distance) * DomainTransform(frame.bounds).scale;
  const double length = Axis::round_step(3.2 * pen.em / pixels_per_length);
  if (!(length > 0 && std::isfinite(length))) return;
  const glm::vec2 from = glm::floor(glm::vec2(7.2F * pen.em, pen.corner.y - 1.3F * pen.em));
  const glm::vec2 to = from + glm::vec2(length * pixels_per_length, 0);
  const glm::vec2 tick(0, -0.35F * pen.em);
  pen.line({im(from + tick), im(from), im(to), im(to + tick)}, false);
  pen.text((from + to) / 2.0F - glm::vec2(0, 1.4F * pen.em),
           std::string(trimmed(format_number(length) + " " + frame.type->length_unit)), 0.5F);
}

}  // namespace

void draw_annotations(const Renderer& renderer, const Frame& frame, const View& view, std::span<const double> metrics,
                      const std::string& note) {
  if (frame.type == nullptr) return;
  draw_plots(frame, view);
  if (!view.settings.flag("annotations")) return;
  const Pen pen(parse_colour(view.settings.word("background")));
  draw_markers(frame, view, view.probes);
  glm::vec2 line(pen.em, 0.9F * pen.em);
  pen.text(line, frame.type->finishes
                     ? fmt::format("step {}", frame.clock.step)
                     : fmt::format("t = {} {}", format_number(frame.clock.time()), frame.type->time_unit));
  constexpr std::size_t kMaxHeadlines = 4;
  std::vector<Derived> results =
      view.settings.flag("headlines") ? headlines(*frame.type, view.plotted, metrics) : std::vector<Derived>();
  results.resize(std::min(results.size(), kMaxHeadlines));
  for (const auto& [label, value] : results)
    pen.text(line += glm::vec2(0, 1.3F * pen.em), std::string(label).append(": ").append(value));
  std::vector<std::string> captions = renderer.captions();
  if (!note.empty()) captions.insert(captions.begin(), note);
  for (const std::string& caption : captions) pen.text(line += glm::vec2(0, 1.3F * pen.em), caption, 0, 0.65F);

  glm::vec2 place(pen.corner.x - 1.2F * pen.em, pen.corner.y - 0.3F * pen.em);
  for (const Legend& legend : renderer.legends()) draw_legend(pen, legend, place -= glm::vec2(0, 3.7F * pen.em));
  if (frame.type->dimensions == 1 || !frame.axes.empty()) return;
  draw_axes(pen, Camera(view.settings, frame.bounds, 1));
  // A narrow picture has room only for its legends.
  if (view.settings.flag("scale_bar") && pen.corner.x > 30 * pen.em) draw_scale_bar(pen, frame, view);
}

}  // namespace dynascope
