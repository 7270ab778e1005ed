// The moving picture in a window.
//
// It draws the front set of GL objects while the solver's thread fills the back set, so a slow step never freezes the
// camera. Its GL context must be current for every call.
#pragma once

#include "render/renderer.h"

#include <array>
#include <chrono>

#include "app/live/controller.h"

namespace dynascope {

class LivePicture {
 public:
  explicit LivePicture(Controller& controller);
  ~LivePicture();
  LivePicture(const LivePicture&) = delete;
  LivePicture& operator=(const LivePicture&) = delete;

  // Trades sets with the solver, draws if anything changed, and copies the picture to `framebuffer`.
  // `scale` is the overlay's.
  void draw(GLuint framebuffer, glm::ivec2 size, float scale = 1);
  // Whether draw() has anything to do. This one needs no context.
  [[nodiscard]] bool is_stale() const;

  [[nodiscard]] bool lacks_data() const {
    return filling_.valid() || controller_.status().revision != asked_revision_ || !renderer_.is_complete();
  }

  // Shares automatic ranges with the state that `other` now shows, or with none if it is null.
  void scale_with(const LivePicture* other);

  [[nodiscard]] const Frame& frame() const { return scaled_ ? *scaled_ : own_frame(); }
  [[nodiscard]] const Renderer& renderer() const { return renderer_; }
  [[nodiscard]] const DisplayPath& path() const { return path_; }
  [[nodiscard]] glm::ivec2 drawn_size() const { return drawn_size_; }
  // In the window's pixels; see Tile::strip.
  [[nodiscard]] int strip() const { return strip_; }
  // The SessionStatus::starts of the run that it shows.
  [[nodiscard]] Index shown_start() const { return shown_start_; }
  // Counts the states drawn.
  [[nodiscard]] Index frames_shown() const { return frames_shown_; }
  // "60 frames/s, 1100 steps/s".
  [[nodiscard]] std::string rates() const;

 private:
  using Timer = std::chrono::steady_clock;

  [[nodiscard]] const Frame& own_frame() const { return sets_[front_].frame(); }
  [[nodiscard]] bool fill_has_ended() const;
  [[nodiscard]] bool needs_data() const;
  [[nodiscard]] int wanted_samples() const { return software_ ? 3 : 16; }
  [[nodiscard]] bool is_settled() const;
  [[nodiscard]] std::string progress() const;
  void trade_sets();
  void rescale();
  void render(glm::ivec2 size, int sample, RenderQuality quality = {});
  void redraw(glm::ivec2 size, bool camera_moved);
  void count_frame();

  Controller& controller_;
  DisplayPath path_;
  bool software_;
  Renderer renderer_;
  std::array<FrameSet, 2> sets_;
  int front_ = 0;
  Session::Done filling_;
  Timer::time_point next_fill_;  // the solver's thread sets it, while filling_ is valid
  Index asked_revision_ = -1;
  Index asked_start_ = 0;
  Index shown_start_ = 0;
  std::vector<Layer> asked_layers_;
  std::vector<std::string> asked_hidden_;
  Frame beside_;  // only its statistics may be read, since its slots are another picture's
  std::optional<Frame> scaled_;

  View drawn_view_;
  Index drawn_serial_ = -1;
  Index drawn_beside_ = 0;
  glm::ivec2 window_size_{};
  int strip_ = 0;
  glm::ivec2 drawn_size_{};
  int samples_ = 0;  // 0 while the picture is a draft
  float draft_pixels_ = 300'000;
  Timer::time_point last_change_;
  Timer::time_point rate_since_ = Timer::now();
  Index frames_shown_ = 0;
  int rate_frames_ = 0;
  double frames_per_second_ = 0;
};

}  // namespace dynascope
