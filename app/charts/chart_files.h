// Charts as CSV, SVG and PDF.
#pragma once

#include <memory>

#include "sim/analysis/charts.h"
#include "sim/base/files.h"

class QCoreApplication;
class QImage;

namespace dynascope {

struct ChartZoom;

// The name's ending picks the format. Drawing needs a Qt application.
void write_chart(const Path& path, const Chart& chart, const ChartZoom* zoom = nullptr);

// As on paper, at 216 dots an inch.
QImage chart_image(const Chart& chart);

// Such an application, which needs no display.
class HeadlessPainting {
 public:
  HeadlessPainting();
  ~HeadlessPainting();
  HeadlessPainting(const HeadlessPainting&) = delete;
  HeadlessPainting& operator=(const HeadlessPainting&) = delete;

 private:
  std::unique_ptr<QCoreApplication> application_;
};

}  // namespace dynascope
