#include "app/live/inspector.h"

namespace dynascope {

using namespace std::chrono_literals;

void Inspector::look_at(Double3 place, double reach, bool follows) {
  stop();
  place_ = place;
  reach_ = reach;
  follows_ = follows;
}

void Inspector::stop() {
  place_.reset();
  reading_.reset();
  answer_.reset();
  asked_revision_ = -1;
}

bool Inspector::poll() {
  if (asking_.valid()) {
    if (asking_.wait_for(0s) != std::future_status::ready) return false;
    asking_ = {};
    if (!answer_) return false;
    // It takes at most a twentieth of a running solver's time.
    next_ = Timer::now() + std::clamp<Timer::duration>(20 * answer_->took, 100ms, 2s);
    reading_ = answer_->reading.rows.empty() ? std::nullopt : std::optional(answer_->reading);
    return true;
  }
  const SessionStatus& status = controller_.status();
  if (!place_ || !controller_.has_scene() || status.revision == asked_revision_ ||
      (status.playing && Timer::now() < next_))
    return false;
  asked_revision_ = status.revision;
  answer_ = std::make_shared<Answer>();
  const PickResult last = follows_ && reading_ ? *reading_ : PickResult{*place_};
  asking_ = controller_.session().with_run(
      [answer = answer_, last, reach = reach_, layers = controller_.view().layers](Run& run) {
        const Timer::time_point start = Timer::now();
        const Output* output = last.item_number ? run.scene().type->find_output(last.item_source) : nullptr;
        const std::optional<Item> item = output != nullptr && run.simulation().offers(last.item_source)
                                             ? numbered_item(run, *output, *last.item_number)
                                             : std::nullopt;
        answer->reading = read_at(run, layers, item ? item->place : last.place, reach);
        answer->took = Timer::now() - start;
      });
  return false;
}

void Inspector::read(Double3 place, double reach, const Then& then) {
  const auto found = std::make_shared<PickResult>();
  controller_.track(controller_.session().with_run([=, layers = controller_.view().layers](Run& run) {
    *found = read_at(run, layers, place, reach);
  }),
                    [found, then] { then(*found); });
}

}  // namespace dynascope
