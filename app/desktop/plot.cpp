#include "app/desktop/plot.h"

#include <QPainter>
#include <algorithm>
#include <array>

#include "app/desktop/qt_text.h"
#include "app/overlay/axis.h"
#include "sim/io/text.h"

namespace dynascope {
namespace {

// A spike, at the start or after an edit, would flatten the rest. So the extreme twentieths may leave the plot.
Axis value_axis(const QPolygonF& points, const QPolygonF& published) {
  // A level is what the result settles to, so the start need not fit.
  const qsizetype skipped = published.size() == 2 ? points.size() / 3 : 0;
  std::vector<double> sorted(points.size() - skipped);
  std::transform(points.begin() + skipped, points.end(), sorted.begin(), [](QPointF point) { return point.y(); });
  std::ranges::sort(sorted);
  const Axis most{sorted[sorted.size() / 20], sorted[sorted.size() - 1 - sorted.size() / 20]};
  const double reach = std::max({most.high - most.low, std::abs(most.low), std::abs(most.high)});
  Axis shown{sorted.front(), sorted.back()};
  if (reach > 0) shown = {std::max(shown.low, most.low - reach), std::min(shown.high, most.high + reach)};
  for (const QPointF& point : published) shown = {std::min(shown.low, point.y()), std::max(shown.high, point.y())};
  double margin = std::max(0.06 * (shown.high - shown.low), 1e-3 * std::abs(shown.high));
  if (margin == 0) margin = 0.5;
  // The lowest line is kept for the name of the source.
  return {shown.low - margin * (published.isEmpty() ? 1 : 5), shown.high + margin};
}

}  // namespace

void Plot::display(const SimulationType& type, std::shared_ptr<const Series> series, std::vector<std::size_t> metrics,
                   const std::vector<Reference>& references) {
  if (series == series_ && metrics == metrics_ && references == references_) return;
  references_ = references;
  type_ = &type;
  series_ = std::move(series);
  metrics_ = std::move(metrics);
  update();
}

void Plot::draw_metric(QPainter& painter, const QRectF& area, std::size_t metric, const QColor& colour) const {
  const Quantity& quantity = type_->metrics[metric];
  const double line = fontMetrics().height();
  const QRectF frame = area.adjusted(3.4 * line, 1.4 * line, -line, -1.3 * line);
  painter.setPen(colour);
  painter.drawText(QRectF(frame.left(), area.top() + 2, frame.width(), line),
                   qt(quantity.label + (quantity.unit.empty() ? "" : " (" + quantity.unit + ")")));
  painter.fillRect(frame, palette().base());
  QPolygonF points;
  for (const SeriesRow& row : *series_) {
    if (std::isfinite(row.metrics[metric])) points.append({row.time, row.metrics[metric]});
  }
  if (points.size() < 2 || frame.isEmpty()) return;
  const auto reference = std::ranges::find(references_, quantity.name, &Reference::metric);
  QPolygonF published;
  if (reference != references_.end()) {
    for (const auto& [time, value] : reference->points) published.append({time, value});
  }
  const Axis times{series_->front().time, std::max(points.back().x(), published.isEmpty() ? 0 : published.back().x())};
  if (published.size() == 1) published = {{times.low, published[0].y()}, {times.high, published[0].y()}};
  const Axis values = value_axis(points, published);
  const auto place = [&](QPointF p) {
    return QPointF(frame.left() + times.fraction(p.x()) * frame.width(),
                   frame.bottom() - std::clamp(values.fraction(p.y()), -9.0, 9.0) * frame.height());
  };

  const auto mark = [&](const QLineF& rule, const QRectF& label, Qt::Alignment alignment, const std::string& text) {
    painter.setPen(palette().button().color());
    painter.drawLine(rule);
    painter.setPen(palette().placeholderText().color());
    painter.drawText(label, static_cast<int>(alignment | Qt::TextDontClip), qt(text));
  };
  for (const double tick : values.ticks(frame.height() / (1.4 * line))) {
    const double y = place({0, tick}).y();
    mark({frame.left(), y, frame.right(), y}, {frame.left() - 4, y, 0, 0}, Qt::AlignRight | Qt::AlignVCenter,
         format_number(tick));
  }
  const std::vector<double> moments = times.ticks(frame.width() / (4.5 * line));
  for (const double tick : moments) {
    const double x = place({tick, 0}).x();
    mark({x, frame.top(), x, frame.bottom()}, {x, frame.bottom() + 2, 0, 0}, Qt::AlignHCenter | Qt::AlignTop,
         format_number(tick) + (tick == moments.back() ? " " + type_->time_unit : ""));
  }
  std::ranges::transform(points, points.begin(), place);
  painter.save();
  painter.setClipRect(frame);
  painter.setRenderHint(QPainter::Antialiasing);
  if (!published.isEmpty()) {
    std::ranges::transform(published, published.begin(), place);
    painter.setPen(QPen(palette().text().color(), 1, Qt::DashLine));
    painter.drawPolyline(published);
    painter.drawText(frame.adjusted(0, 0, -4, -2), Qt::AlignRight | Qt::AlignBottom, qt("- - " + reference->source));
  }
  painter.setPen(QPen(colour, 0));  // a hairline: wider pens are far slower with thousands of points
  painter.drawPolyline(points);
  painter.drawPolyline(points.translated(0.3, 0.6));
  painter.restore();
}

void Plot::paintEvent(QPaintEvent* /*event*/) {
  const std::array<QColor, 4> colours = {QColor(0x6f, 0xb4, 0xff), QColor(0xff, 0xa5, 0x66), QColor(0x7e, 0xd9, 0x9a),
                                         QColor(0xe0, 0x93, 0xe8)};
  QPainter painter(this);
  // Only as many as can be read.
  const std::size_t count = std::min<std::size_t>(metrics_.size(), std::max(1, width() / (9 * fontMetrics().height())));
  const double each = width() / static_cast<double>(std::max<std::size_t>(count, 1));
  for (std::size_t i = 0; i < count; ++i) {
    draw_metric(painter, QRectF(static_cast<double>(i) * each, 0, each, height()), metrics_[i],
                colours[i % colours.size()]);
  }
}

}  // namespace dynascope
