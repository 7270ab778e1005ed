#include "sim/models/neural_gas/source.h"

#include <fmt/format.h>

#include "kernels/core/error.h"

namespace dynascope::neural_gas {
namespace {

constexpr Index kWobbleFrames = 240;

Shape shape_of(const Settings& settings) {
  const std::vector<std::string>& choices = settings.schema()["shape"].choices;
  return static_cast<Shape>(std::ranges::find(choices, settings.word("shape")) - choices.begin());
}

}  // namespace

Index generated_points(const Settings& settings) {
  const Index given = settings.integer("points");
  return given > 0 ? given : std::max<Index>(Index{30} * settings.integer("units"), 20'000);
}

Source::Source(Executor& executor, const Setup& setup)
    : settings_(setup.settings),
      seed_(setup.seed),
      scan_(setup.input ? std::optional(Scan(*setup.input, setup.first_settings, setup.seed)) : std::nullopt),
      frames_(scan_ ? std::ssize(scan_->frames) : settings_.integer("frames")),
      cloud_(executor, frames_ > 1) {
  check(settings_);
  load();
}

void Source::check(const Settings& settings) const {
  if (!scan_ && settings.word("shape") == "file")
    throw InputError("shape = file needs an input. Give one with --input, or drop it on the window");
}

void Source::apply(const Settings& settings) {
  check(settings);
  const Settings before = std::exchange(settings_, settings);
  const bool looks_same = std::ranges::all_of(std::array{"shape", "noise", "wobble"},
                                              [&](const char* key) { return before[key] == settings[key]; });
  if (scan_ || (looks_same && generated_points(before) == generated_points(settings))) return count_room();
  load();
}

void Source::next_frame() {
  ++frame_;
  place_ = place_ + on_circle(static_cast<float>(turns_)).as<double>() * settings_.number("travel");
  turns_ = std::remainder(turns_ + settings_.number("turn") / 360, 1.0);
  load();
}

void Source::list_state(StateVisitor& visitor) {
  visitor.value("frame", frame_);
  visitor.value("sensor_turns", turns_);
  visitor.host_array("sensor_place", &place_.x, 3);
  if (frame_ < 0 || (scan_ && frame_ >= frames_))
    throw InputError(fmt::format("its frame {} is not in the input", frame_));
  if (visitor.overwrites() && frame_ > 0) load();
}

void Source::load() {
  if (scan_) {
    cloud_.assign(read_frame()->points);
  } else {
    cloud_.generate({shape_of(settings_), settings_.single("noise"), settings_.single("wobble"),
                     static_cast<float>(frame_ % kWobbleFrames) / kWobbleFrames, on_circle(static_cast<float>(turns_)),
                     place_.as<float>(), seed_, frame_},
                    generated_points(settings_));
  }
  count_room();
}

void Source::count_room() {
  const int wanted = settings_.integer("units");
  max_units_ =
      scan_ ? count_distinct(read_frame()->points, wanted) : static_cast<int>(std::min<Index>(wanted, cloud().count));
}

Box Source::bounds() const {
  if (scan_) return scan_->bounds;
  const Shape shape = shape_of(settings_);
  double height = shape == Shape::Sphere ? 1 : 0.5;
  if (shape >= Shape::Square) height = 0;
  return {{-1, -1, -height}, {1, 1, height}};
}

}  // namespace dynascope::neural_gas
