// Draws a chart with Qt, the same way on screen and in a file.
#pragma once

#include <QColor>
#include <QRectF>

#include "app/overlay/axis.h"
#include "sim/analysis/charts.h"

class QPainter;

namespace dynascope {

// The ranges that the user has zoomed to, in logarithms where an axis has those.
struct ChartZoom {
  std::optional<Axis> across;
  std::optional<Axis> up;
};

struct ChartLook {
  bool is_for_paper = false;
  std::optional<double> now;  // a time to mark
  ChartZoom zoom;
  bool is_light = is_for_paper;
};

struct ChartFrame {
  QRectF area;
  Axis across{0, 1};
  Axis up{0, 1};
};

QColor curve_colour(int number, bool is_light);
ChartFrame paint_chart(QPainter& painter, const QRectF& area, const Chart& chart, const ChartLook& look);

}  // namespace dynascope
