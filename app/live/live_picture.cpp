#include "app/live/live_picture.h"

#include <fmt/format.h>

#include <algorithm>

#include "app/overlay/annotations.h"
#include "sim/base/stopwatch.h"
#include "sim/base/text.h"

namespace dynascope {

using namespace std::chrono_literals;

LivePicture::LivePicture(Controller& controller)
    : controller_(controller),
      path_(choose_display_path(controller.session().executor().backend())),
      software_(gl_is_software()),
      sets_{FrameSet(path_), FrameSet(path_)} {}

LivePicture::~LivePicture() {
  if (filling_.valid()) filling_.wait();
}

bool LivePicture::fill_has_ended() const {
  return filling_.valid() && filling_.wait_for(0s) == std::future_status::ready;
}

bool LivePicture::needs_data() const {
  return !filling_.valid() && controller_.has_scene() && Timer::now() >= next_fill_ &&
         (controller_.status().revision != asked_revision_ || controller_.view().layers != asked_layers_ ||
          controller_.view().hidden != asked_hidden_);
}

// Refining in software takes long, so it waits until the user and the solver have both stopped.
bool LivePicture::is_settled() const {
  return !software_ || (!controller_.status().playing && Timer::now() - last_change_ > 300ms);
}

bool LivePicture::is_stale() const {
  return fill_has_ended() || needs_data() || controller_.view() != drawn_view_ || beside_.serial != drawn_beside_ ||
         !renderer_.is_complete() || (samples_ < wanted_samples() && is_settled());
}

void LivePicture::scale_with(const LivePicture* other) {
  if (beside_.serial == (other == nullptr ? 0 : other->own_frame().serial)) return;
  beside_ = other == nullptr ? Frame() : other->own_frame();
  rescale();
}

void LivePicture::rescale() {
  scaled_.reset();
  if (beside_.type != nullptr) scaled_ = on_common_scales(own_frame(), beside_);
}

void LivePicture::trade_sets() {
  if (fill_has_ended()) {
    const bool complete = sets_[1 - front_].unmap();
    filling_.get();
    if (complete) front_ = 1 - front_;
    if (complete) shown_start_ = asked_start_;
    if (!complete) asked_revision_ = -1;
    rescale();
  }
  if (!needs_data()) return;
  asked_revision_ = controller_.status().revision;
  asked_start_ = controller_.status().starts;
  asked_layers_ = controller_.view().layers;
  FrameSet& back = sets_[1 - front_];
  back.hide(asked_hidden_ = controller_.view().hidden);
  back.map();
  filling_ = controller_.session().with_sampler([this, &back, layers = asked_layers_](Run& run, ProbeSampler& sampler) {
    const Timer::time_point start = Timer::now();
    back.fill(run, layers, &sampler);
    // Where filling is slow, as through the host, the solver still keeps half its time.
    next_fill_ = Timer::now() + (Timer::now() - start);
  });
}

void LivePicture::render(glm::ivec2 size, int sample, RenderQuality quality) {
  // About 15 ms of work, so that a large mesh stalls no window.
  quality.new_triangles = 1'500'000;
  Tile tile(drawn_size_ = size);
  tile.strip = strip_ * size.y / window_size_.y;
  renderer_.draw(frame(), drawn_view_, tile, sample, quality);
}

void LivePicture::redraw(glm::ivec2 size, bool camera_moved) {
  if (!software_) {
    render(size, 0);
    samples_ = 1;
    return;
  }
  // In software a draft gets the pixels that can be drawn in 70 ms, and a moving camera half as many.
  constexpr float kDraftSeconds = 0.07F;
  const float wanted =
      std::min(draft_pixels_ / static_cast<float>(size.x * size.y), 1.0F) * (camera_moved ? 0.5F : 1.0F);
  const float scale = std::clamp(std::round(std::sqrt(wanted) * 8) / 8, 0.25F, 1.0F);
  const double seconds = seconds_taken([&] {
    render(glm::max(glm::ivec2(glm::vec2(size) * scale), 1), 0,
           {.coarseness = 2.5F, .volume_divisor = 3, .segment_stride = 4});
    glFinish();
  });
  const float affordable = static_cast<float>(drawn_size_.x * drawn_size_.y / seconds) * kDraftSeconds;
  draft_pixels_ *= std::pow(std::clamp(affordable / draft_pixels_, 0.5F, 2.0F), 0.3F);
  samples_ = 0;
}

void LivePicture::count_frame() {
  ++rate_frames_;
  if (const std::chrono::duration<double> elapsed = Timer::now() - rate_since_; elapsed > 1s) {
    frames_per_second_ = std::exchange(rate_frames_, 0) / elapsed.count();
    rate_since_ = Timer::now();
  }
}

void LivePicture::draw(GLuint framebuffer, glm::ivec2 size, float scale) {
  trade_sets();
  const int strip = legend_strip(frame(), controller_.view(), size, scale);
  const bool new_state = frame().serial != drawn_serial_;
  if (std::exchange(strip_, strip) != strip || new_state || size != window_size_ || !renderer_.is_complete() ||
      controller_.view() != drawn_view_ || beside_.serial != drawn_beside_) {
    const bool camera_moved = controller_.view().settings != drawn_view_.settings;
    drawn_view_ = controller_.view();
    drawn_serial_ = frame().serial;
    drawn_beside_ = beside_.serial;
    window_size_ = size;
    redraw(size, camera_moved);
    last_change_ = Timer::now();
    frames_shown_ += new_state ? 1 : 0;
    count_frame();
  } else if (samples_ < wanted_samples() && is_settled()) {
    render(size, samples_++, {.volume_divisor = software_ ? 2 : 1});
  }
  renderer_.present(framebuffer, size);
}

std::string LivePicture::rates() const {
  const SessionStatus& status = controller_.status();
  return (status.others.empty() && !controller_.follows() ? "" : "branch " + status.results.name + " · ") + progress();
}

std::string LivePicture::progress() const {
  const SessionStatus& status = controller_.status();
  if (status.is_seeking && !controller_.follows()) return fmt::format("replaying, at step {}", status.clock.step);
  if (!status.playing || controller_.follows()) {
    const bool at_end = status.scene && status.scene->end.steps_from(status.clock) == 0 &&
                        (status.clock.is_finished || !status.scene->type->finishes) &&
                        controller_.view().settings.flag("pause_at_end");
    if (controller_.follows()) return fmt::format("at step {}", status.clock.step);
    if (status.clock.step == 0 && status.obstacle.empty() && !at_end) return "press Space or Play to start";
    return fmt::format("{} at step {}{}", at_end ? "finished" : "paused", status.clock.step,
                       at_end ? " · press R to run it again" : "");
  }
  return fmt::format("{:.0f} frames/s · {} steps/s", frames_per_second_, format_number(status.steps_per_second, 3));
}

}  // namespace dynascope
