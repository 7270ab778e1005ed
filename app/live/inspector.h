// Keeps a reading of one place up to date, without holding the solver up.
#pragma once

#include "app/live/controller.h"
#include "sim/analysis/picking.h"

namespace dynascope {

class Inspector {
 public:
  using Then = std::function<void(const PickResult&)>;

  explicit Inspector(Controller& controller) : controller_(controller) {}

  // Items count within `reach` of the place. If it `follows`, it stays with the numbered item that it first finds.
  void look_at(Double3 place, double reach, bool follows);
  void stop();
  // Call once a frame. Returns whether the reading has changed.
  bool poll();
  [[nodiscard]] const std::optional<PickResult>& reading() const { return reading_; }
  // One reading, apart from that.
  void read(Double3 place, double reach, const Then& then);

 private:
  using Timer = std::chrono::steady_clock;
  struct Answer {
    PickResult reading;
    Timer::duration took{};
  };

  Controller& controller_;
  std::optional<Double3> place_;
  double reach_ = 0;
  bool follows_ = false;
  std::optional<PickResult> reading_;
  Session::Done asking_;
  std::shared_ptr<Answer> answer_;  // null if it is no longer wanted
  Index asked_revision_ = -1;
  Timer::time_point next_;
};

}  // namespace dynascope
