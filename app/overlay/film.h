// The frames, the video and the still of a headless run. Encoding and writing overlap with the steps that follow.
#pragma once

#include "app/overlay/offscreen_renderer.h"

#include <future>
#include <optional>

#include "render/egl_context.h"

namespace dynascope {

class Film {
 public:
  // An empty `folder` means no PNGs, and an empty `video` no video.
  Film(Backend backend, glm::ivec2 size, Path folder, const Path& video, int rate);

  // Adds the run's present state once for each view, until there is none.
  void add(Run& run, ProbeSampler& sampler, Index count, const std::function<std::optional<View>(Index)>& view_of);
  Picture still(Run& run, ProbeSampler& sampler, const View& view, bool is_transparent = false);
  void write_still(Run& run, ProbeSampler& sampler, const View& view, const Path& path, bool carries_scene = true);
  // Goes on after the first so many of the folder's frames.
  void take_over(Index frames);
  // Until every frame is on the disk.
  void wait();
  // The video is kept only if it is whole.
  void finish(bool is_whole);

  [[nodiscard]] const DisplayPath& path() const { return path_; }

 private:
  EglContext context_;
  DisplayPath path_;
  FrameSet set_;
  OffscreenRenderer offscreen_;
  Path folder_;
  std::optional<VideoWriter> video_;
  Index count_ = 0;
  std::future<void> in_flight_;  // last, so that it is waited for first
};

}  // namespace dynascope
