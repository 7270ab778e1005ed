#include "app/cli/film.h"

#include "sim/io/run_folder.h"

namespace dynascope {

Film::Film(Backend backend, glm::ivec2 size, Path folder, const Path& video)
    : context_(backend),
      path_(choose_display_path(backend)),
      set_(path_),
      photographer_(size),
      folder_(std::move(folder)) {
  if (!video.empty()) video_.emplace(video, size.x, size.y);
}

void Film::add(Run& run, const View& view, Index copies) {
  Picture picture = photographer_.take(set_.capture(run, view.layers), view);
  if (in_flight_.valid()) in_flight_.get();
  in_flight_ = std::async(std::launch::async, [this, copies, picture = std::move(picture)] {
    if (!folder_.empty()) make_folder(frame_path(folder_, 0).parent_path());
    for (Index i = 0; i < copies; ++i, ++count_) {
      if (!folder_.empty()) write_png(frame_path(folder_, count_), picture);
      if (video_) video_->add(picture);
    }
  });
}

void Film::finish(bool is_whole) {
  if (in_flight_.valid()) in_flight_.get();
  if (video_ && is_whole) video_->finish();
}

}  // namespace dynascope
