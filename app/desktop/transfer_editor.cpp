#include "app/desktop/transfer_editor.h"

#include <QMouseEvent>
#include <QPainter>
#include <QToolButton>

#include "app/desktop/qt_text.h"
#include "render/colour_map.h"
#include "sim/analysis/measures.h"
#include "sim/base/text.h"

namespace dynascope {
namespace {

constexpr int kBins = 96;
constexpr double kGrip = 9;

// What the layer's threshold amounts to, as a curve to start from.
OpacityCurve curve_of_threshold(double threshold, bool is_signed) {
  OpacityCurve curve;
  for (const double strength : {0.0, 0.5, 1.0}) {
    const double place = std::lerp(threshold, 1, strength);
    curve.emplace_back(is_signed ? 0.5 + place / 2 : place, strength * strength);
    if (is_signed) curve.emplace(curve.begin(), 0.5 - place / 2, strength * strength);
  }
  return curve;
}

}  // namespace

TransferEditor::TransferEditor(Controller& controller, std::function<void(const OpacityCurve&)> on_change)
    : controller_(controller), on_change_(std::move(on_change)) {
  setObjectName("transfer function");
  setAccessibleName("Opacity curve");
  setToolTip(
      tooltip_text("Opacity against value, over the logarithm of the histogram. Drag a point, click to add one, and "
                   "right-click to remove one."));
  setFixedHeight(8 * fontMetrics().height());
  auto* reset = new QToolButton(this);
  reset->setObjectName("opacity_curve reset");
  reset->setText("↺");
  reset->setToolTip("Back to the threshold");
  reset->setAutoRaise(true);
  reset->setFixedSize(fontMetrics().height() + 6, fontMetrics().height() + 2);
  connect(reset, &QToolButton::clicked, this, [this] { on_change_({}); });
  since_asked_.start();
}

void TransferEditor::display(const DrawableLayer& volume) {
  range_ = {volume.source_range().x, volume.source_range().y};
  title_ = with_unit(*volume.source);
  legend_ = volume.colour_field == volume.field ? volume.legend : std::nullopt;
  if (held_ < 0) curve_ = parse_opacity_curve(volume.settings().word("opacity_curve"));
  if (curve_.empty())
    curve_ = curve_of_threshold(volume.settings().number("threshold"), volume.source->kind == Quantity::Kind::Signed);
  if (isVisible()) ask_for_histogram(volume.source->name);
  update();
}

void TransferEditor::ask_for_histogram(const std::string& source) {
  if (asking_.valid() && asking_.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return;
  if (std::exchange(asking_, {}).valid()) histogram_ = *answer_;
  const std::tuple wanted(source, controller_.status().revision, range_.low, range_.high);
  if (wanted == asked_ || (controller_.status().playing && answer_ && since_asked_.elapsed() < 500)) return;
  asked_ = wanted;
  since_asked_.start();
  answer_ = std::make_shared<Points>();
  asking_ = controller_.session().with_run([answer = answer_, source, range = range_](Run& run) {
    if (run.scene().type->find_output(source) == nullptr || !run.simulation().offers(source)) return;
    const FieldView field = run.simulation().field(source);
    analysis::Histogram counter(run.executor());
    *answer = dynascope::histogram(counter, {field.samples, field.grid.points}, kBins, range);
  });
}

QRectF TransferEditor::area() const {
  return QRectF(rect()).adjusted(6, fontMetrics().height() + 6, -6, -fontMetrics().height() - 10);
}

QPointF TransferEditor::pixel(std::pair<double, double> point) const {
  return area().bottomLeft() + QPointF(point.first * area().width(), -point.second * area().height());
}

void TransferEditor::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  const QRectF frame = area();
  painter.fillRect(frame, palette().base());
  double highest = 1;
  for (const auto& [value, count] : histogram_) highest = std::max(highest, std::log1p(count));
  for (int i = 0; i < kBins; ++i) {
    const double from = static_cast<double>(i) / kBins;
    const double to = from + 1.0 / kBins;
    if (i < std::ssize(histogram_))
      painter.fillRect(QRectF(pixel({from, std::log1p(histogram_[i].second) / highest}), pixel({to, 0})),
                       QColor(0x3a, 0x45, 0x5c));
    if (!legend_) continue;
    const glm::vec3 colour = colour_maps()[legend_->colour_map].colours[i * (ColourMap::kEntries - 1) / (kBins - 1)];
    painter.fillRect(QRectF(pixel({from, 0}) + QPointF(0, 2), pixel({to, 0}) + QPointF(0, 9)),
                     QColor::fromRgbF(colour.r, colour.g, colour.b));
  }
  const QRectF labels = QRectF(rect()).adjusted(6, 0, -6, 0);
  painter.drawText(labels, Qt::AlignTop | Qt::AlignHCenter, "Opacity curve");
  painter.setPen(palette().placeholderText().color());
  painter.drawText(labels, Qt::AlignBottom | Qt::AlignLeft, qt(format_number(range_.low, 3)));
  painter.drawText(labels, Qt::AlignBottom | Qt::AlignHCenter, qt(title_));
  painter.drawText(labels, Qt::AlignBottom | Qt::AlignRight, qt(format_number(range_.high, 3)));
  if (curve_.empty()) return;
  QPolygonF line = {pixel({0, curve_.front().second})};
  for (const auto& point : curve_) line << pixel(point);
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(QPen(palette().text().color(), 1.5));
  painter.drawPolyline(line << pixel({1, curve_.back().second}));
  painter.setBrush(palette().highlight());
  for (const auto& point : curve_) painter.drawEllipse(pixel(point), 4, 4);
}

void TransferEditor::mousePressEvent(QMouseEvent* event) {
  const auto gap = [&](const auto& point) { return QLineF(pixel(point), event->position()).length(); };
  auto point = std::ranges::min_element(curve_, {}, gap);
  const bool hits = point != curve_.end() && gap(*point) < kGrip;
  if (event->button() != Qt::LeftButton) {
    if (!hits || curve_.size() <= 2) return;
    curve_.erase(point);
    on_change_(curve_);
    return update();
  }
  if (!hits) {
    if (curve_.size() >= kMaxOpacityPoints) return;
    const double place = std::clamp((event->position().x() - area().left()) / area().width(), 0.0, 1.0);
    point = curve_.emplace(std::ranges::upper_bound(curve_, place, {}, &OpacityCurve::value_type::first), place, 0);
  }
  held_ = static_cast<int>(point - curve_.begin());
  mouseMoveEvent(event);
}

void TransferEditor::mouseMoveEvent(QMouseEvent* event) {
  if (held_ < 0) return;
  const QPointF at = event->position() - area().bottomLeft();
  curve_[held_] = {std::clamp(at.x() / area().width(), held_ > 0 ? curve_[held_ - 1].first : 0,
                              held_ + 1 < std::ssize(curve_) ? curve_[held_ + 1].first : 1),
                   std::clamp(-at.y() / area().height(), 0.0, 1.0)};
  on_change_(curve_);
  update();
}

void TransferEditor::mouseReleaseEvent(QMouseEvent* /*event*/) { held_ = -1; }

}  // namespace dynascope
