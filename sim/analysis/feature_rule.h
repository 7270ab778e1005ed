// What a probe of features counts as one.
#pragma once

#include "sim/analysis/tracker.h"
#include "sim/engine/run.h"

namespace dynascope {

inline FeatureRule rule_of(Run& run, const Probe& probe) {
  const Settings& settings = probe.settings;
  return {{settings.single("threshold"), settings.word("side") == "below"},
          {run.simulation().periodic_axes(settings.word("source")), settings.word("joined_by") == "corners"},
          settings.integer("least_cells")};
}

}  // namespace dynascope
