// Small pictures of runs, and ways to look at them.
#pragma once

#include "app/overlay/offscreen_renderer.h"

#include <glm/geometric.hpp>

#include "render/colour_map.h"
#include "render/egl_context.h"
#include "sim/scene/scene_file.h"
#include "tests/support/scenes.h"

namespace dynascope {

constexpr glm::ivec2 kSize{240, 160};

inline glm::vec3 pixel(const Picture& picture, int x, int y) {
  const std::uint8_t* rgb = &picture.rgb[std::size_t{3} * (y * picture.width + x)];
  return glm::vec3(rgb[0], rgb[1], rgb[2]) / 255.0F;
}
inline glm::vec3 middle(const Picture& picture) { return pixel(picture, kSize.x / 2, kSize.y / 2); }

inline int differing_pixels(const Picture& a, const Picture& b) {
  int count = 0;
  for (int i = 0; i < a.width * a.height; ++i) count += glm::distance(pixel(a, i, 0), pixel(b, i, 0)) > 0.03F ? 1 : 0;
  return count;
}

class Photographs : public OnEachBackend {
 protected:
  Picture photograph(dynascope::Run& run, View view, const std::optional<DisplayPath>& path = {}) {
    if (!context_) context_ = std::make_unique<EglContext>(GetParam());
    view.settings.set("annotations", false);
    FrameSet set(path.value_or(choose_display_path(GetParam())));
    Picture picture =
        OffscreenRenderer(kSize).take(set.capture(run, view.layers, nullptr, /*with_metrics=*/false), view);
    EXPECT_EQ(glGetError(), GL_NO_ERROR);
    return picture;
  }

  // With annotations, and whatever the probes show.
  Picture figure(dynascope::Run& run, const View& view, glm::ivec2 size = kSize, int largest_tile = 4096) {
    if (!context_) context_ = std::make_unique<EglContext>(GetParam());
    ProbeSampler sampler(executor(), 10);
    sampler.set(run, view.probes);
    FrameSet set(choose_display_path(GetParam()));
    return OffscreenRenderer(size, largest_tile)
        .take(set.capture(run, view.layers, &sampler), view, view.settings.flag("transparent"));
  }

 private:
  std::unique_ptr<EglContext> context_;
};

// Seen from above: a red ball of radius 400 in the middle of the tissue.
inline Scene ball_with(const std::string& layers) {
  return parse_scene(R"(simulation = "angiogenesis"
                        parameters = {resolution = 41, tumour = {shape = "round", position = [1000, 1000, 1000], radius = 400}}
                        view = {elevation = 90, azimuth = -90, outline = false, field_of_view = 1}
                        layers.ball = {type = "mesh", source = "tumours", colour = "#ff0000"}
                        )" +
                         layers,
                     "test");
}

}  // namespace dynascope
