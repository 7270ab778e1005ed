// Points and segments in a temporary file, as the peers in tests/peers read them.
#pragma once

#include <span>

#include "kernels/core/network.h"
#include "sim/base/files.h"

namespace dynascope::geometry {

class PeerProblem {
 public:
  PeerProblem(std::span<const Double3> points, std::span<const Segment> segments);

  [[nodiscard]] std::string path() const { return file_.temporary(); }

 private:
  AtomicFile file_;  // never committed
};

}  // namespace dynascope::geometry
