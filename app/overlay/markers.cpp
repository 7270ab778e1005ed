#include "app/overlay/markers.h"

#include "app/live/handles.h"
#include "app/overlay/pen.h"
#include "sim/analysis/measures.h"

namespace dynascope {

void draw_markers(const Frame& frame, const View& view, const std::vector<Probe>& probes) {
  const Pen pen(parse_colour(view.settings.word("background")));
  const Projection projection(view.settings, frame.bounds, pen.corner);
  const auto pixel = [&](Double3 point) {
    return projection.pixel(lower_corner(upper_corner(point, frame.bounds.low), frame.bounds.high));
  };
  for (const Probe& probe : probes) {
    const Settings& settings = probe.settings;
    if (!settings.schema().has("visible") || !settings.flag("visible")) continue;
    if (probe.type == "point" || frame.followed.contains(probe.name)) {
      const glm::vec2 at = pixel(probe.type == "point" ? settings.vector("at") : frame.followed.at(probe.name));
      pen.ring(at);
      pen.text(at + glm::vec2(0.6F, -1.3F) * pen.em, probe.name);
    } else if (probe.type == "line") {
      const Box ends = reach_of(probe, frame.bounds);
      pen.line({im(pixel(ends.low)), im(pixel(ends.high))}, false);
      pen.ring(pixel(ends.low));
      pen.text(pixel(ends.low) + glm::vec2(0.6F, -1.3F) * pen.em, probe.name);
    } else if (probe.type == "box" && settings["from"] != settings["to"]) {
      const Box box = reach_of(probe, frame.bounds);
      const auto corner = [&](int i) { return pixel(box.corner(i)); };
      for (int i = 0; i < 8; ++i) {
        for (const int step : {1, 2, 4}) {
          if (i / step % 2 == 0) pen.line({im(corner(i)), im(corner(i + step))}, false);
        }
      }
      pen.text(glm::min(corner(0), corner(7)) - glm::vec2(0, 1.3F * pen.em), probe.name);
    }
  }
}

}  // namespace dynascope
