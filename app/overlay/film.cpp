#include "app/overlay/film.h"

#include "sim/results/run_folder.h"
#include "sim/scene/scene_file.h"

namespace dynascope {

namespace {

bool has_headlines(const View& view) { return view.settings.flag("annotations") && view.settings.flag("headlines"); }

Scene seen_as(const Run& run, const View& view) {
  Scene scene = run.scene();
  scene.view = view;
  return scene;
}

}  // namespace

Film::Film(Backend backend, glm::ivec2 size, Path folder, const Path& video, int rate)
    : context_(backend),
      path_(choose_display_path(backend)),
      set_(path_),
      offscreen_(size),
      folder_(std::move(folder)) {
  if (!video.empty()) video_.emplace(video, size.x, size.y, rate);
}

void Film::add(Run& run, ProbeSampler& sampler, Index count, const std::function<std::optional<View>(Index)>& view_of) {
  std::optional<View> last;
  std::shared_ptr<const Picture> picture;
  for (Index i = 0; i < count; ++i) {
    const std::optional<View> wanted = view_of(i);
    if (!wanted) return;
    const View& view = *wanted;
    set_.hide(view.hidden);
    if (!last || last->layers != view.layers || has_headlines(*last) != has_headlines(view))
      set_.capture(run, view.layers, &sampler, has_headlines(view));
    if (view != last)
      picture =
          std::make_shared<Picture>(offscreen_.take(set_.frame(), view, view.settings.flag("transparent") && !video_));
    last = view;
    wait();
    in_flight_ = std::async(std::launch::async, [this, picture, scene = seen_as(run, view), step = run.clock().step] {
      if (!folder_.empty()) {
        const Path file = claim_file(folder_, frame_name(count_));
        make_folder(file.parent_path());
        // With the input in each, frames would be many times their size.
        write_png(file, *picture, png_metadata_of(scene, step, file.parent_path(), 0));
      }
      if (video_) video_->add(*picture);
      ++count_;
    });
  }
}

Picture Film::still(Run& run, ProbeSampler& sampler, const View& view, bool is_transparent) {
  set_.hide(view.hidden);
  return offscreen_.take(set_.capture(run, view.layers, &sampler, has_headlines(view)), view, is_transparent);
}

void Film::write_still(Run& run, ProbeSampler& sampler, const View& view, const Path& path, bool carries_scene) {
  const Picture picture = still(run, sampler, view, view.settings.flag("transparent"));
  write_png(path, picture,
            carries_scene ? png_metadata_of(seen_as(run, view), run.clock().step, path.parent_path()) : PngMetadata{});
}

void Film::take_over(Index frames) {
  for (; count_ < frames; ++count_) {
    const Path file = folder_ / frame_name(count_);
    if (video_) video_->add(parse_png(read_file(file, std::size_t{1} << 31U), file));
  }
}

void Film::wait() {
  if (in_flight_.valid()) in_flight_.get();
}

void Film::finish(bool is_whole) {
  wait();
  if (video_ && is_whole) video_->finish();
}

}  // namespace dynascope
