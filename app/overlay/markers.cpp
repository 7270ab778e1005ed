#include "app/overlay/markers.h"

#include "app/overlay/pen.h"
#include "render/camera.h"
#include "sim/analysis/measures.h"

namespace dynascope {

void draw_markers(const Frame& frame, const View& view, const std::vector<Probe>& probes) {
  const Pen pen(parse_colour(view.settings.word("background")));
  const DomainTransform transform(frame.bounds);
  const Camera camera(view.settings, frame.bounds, pen.corner.x / pen.corner.y);
  const auto pixel = [&](Double3 point) {
    return camera.place_of(transform.point(lower_corner(upper_corner(point, frame.bounds.low), frame.bounds.high))) *
           pen.corner;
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
      const auto corner = [&](int i) {
        return pixel({(i % 2 == 0 ? box.low : box.high).x, (i / 2 % 2 == 0 ? box.low : box.high).y,
                      (i < 4 ? box.low : box.high).z});
      };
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
