// A run's set-up, picture, results and plots in one file, with the scene that repeats them.
#pragma once

#include "sim/analysis/charts.h"
#include "sim/base/files.h"
#include "sim/engine/run.h"
#include "sim/formats/image/picture_files.h"

namespace dynascope {

struct Report {
  // Of the run as it is now. It has no picture and no plots yet.
  Report(Run& run, const View& view);

  Scene scene;  // it ends at this step
  Settings settings;
  Clock clock;
  std::string state_hash;
  std::vector<double> metrics;
  std::vector<Derived> derived;
  std::vector<std::string> warnings;
  Picture picture;
  std::vector<Chart> charts;
};

// Throws InputError unless it ends in .html or .pdf.
void check_report_name(const Path& path);
// It needs a Qt application.
void write_report(const Path& path, const Report& report);

}  // namespace dynascope
