#include "app/charts/chart_painter.h"

#include <QPainter>

#include "render/colour_map.h"
#include "sim/base/text.h"

namespace dynascope {
namespace {

using Kind = ChartCurve::Kind;

QString qt(const std::string& text) { return QString::fromStdString(text); }

// In the axes' own terms, without what they cannot show.
QPolygonF scaled(const Chart& chart, std::span<const Points::value_type> given, bool is_level = false) {
  QPolygonF points;
  for (const auto& [x, y] : given) {
    const QPointF point(chart.log_x && !is_level ? std::log10(x) : x, chart.log_y ? std::log10(y) : y);
    if (std::isfinite(point.x()) && std::isfinite(point.y())) points.append(point);
  }
  return points;
}

Axis widened(Axis axis, double share) {
  if (axis.low > axis.high) return {0, 1};
  double margin = std::max(share * (axis.high - axis.low),
                           axis.high - axis.low < 1e-5 * std::abs(axis.high) ? 1e-3 * std::abs(axis.high) : 0);
  if (margin == 0 && axis.low == axis.high) margin = 0.5;
  return {axis.low - margin, axis.high + margin};
}

// A spike, at the start or after an edit, would flatten the rest. So the extreme twentieths may leave the plot.
Axis without_spikes(std::vector<double> values) {
  const auto ranked = [&](std::size_t rank) {
    std::ranges::nth_element(values, values.begin() + static_cast<Index>(rank));
    return values[rank];
  };
  const Axis most{ranked(values.size() / 20), ranked(values.size() - 1 - values.size() / 20)};
  const auto [low, high] = std::ranges::minmax(values);
  const double reach = std::max({most.high - most.low, std::abs(most.low), std::abs(most.high)});
  return reach > 0 ? Axis{std::max(low, most.low - reach), std::min(high, most.high + reach)} : Axis{low, high};
}

class ChartPainter {
 public:
  ChartPainter(QPainter& painter, const QRectF& area, const Chart& chart, const ChartLook& look)
      : painter_(painter),
        area_(area),
        chart_(chart),
        look_(look),
        line_(QFontMetricsF(painter.font(), painter.device()).height()),
        ink_(look.is_light ? QColor(Qt::black) : QColor(0xe2, 0xe6, 0xee)),
        faint_(look.is_light ? ink_ : QColor(0x94, 0x9d, 0xb0)) {
    for (const ChartCurve& curve : chart.curves)
      curves_.push_back(scaled(chart, curve.points, curve.kind == Kind::Level));
    for (const ChartTile& tile : chart.tiles) {
      corners_ += scaled(chart, Points{{tile.across.from, tile.up.from}, {tile.across.to, tile.up.to}});
      shades_ = {std::min(shades_.low, tile.value), std::max(shades_.high, tile.value)};
    }
    shades_ = widened(shades_, 0);
    frame_.across = look.zoom.across.value_or(fit_across());
    frame_.up = look.zoom.up ? *look.zoom.up : fit_up();
    // On screen, the vertical axis is named in the heading, and the horizontal one beside its numbers.
    frame_.area = look.is_for_paper ? area.adjusted(line_ * 1.8, line_, -line_, -2.8 * line_)
                                    : area.adjusted(0.5 * line_, 1.4 * line_, -line_, -1.3 * line_);
    lay_out_key();
    double widest = 2 * line_;
    for (const auto& [place, label] : ticks(frame_.up, chart.log_y, rows())) widest = std::max(widest, width_of(label));
    frame_.area.setLeft(frame_.area.left() + widest + 4);
    if (!chart.tiles.empty()) frame_.area.setRight(frame_.area.right() - 5.5 * line_);
  }

  ChartFrame paint() {
    if (frame_.area.isEmpty()) return frame_;
    if (!look_.is_for_paper)
      painter_.fillRect(frame_.area, look_.is_light ? QColor(Qt::white) : QColor(0x14, 0x18, 0x22));
    draw_axes();
    if (!chart_.tiles.empty()) draw_colour_bar();
    painter_.save();
    painter_.setClipRect(frame_.area);
    draw_tiles();
    painter_.setRenderHint(QPainter::Antialiasing);
    for (std::size_t i = curves_.size(); i-- > 0;) draw_curve(i);
    if (look_.now && chart_.is_over_time() && !chart_.log_x) {
      painter_.setPen(QPen(faint_, 1, Qt::DotLine));
      painter_.drawLine(QLineF(place({*look_.now, frame_.up.low}), place({*look_.now, frame_.up.high})));
    }
    painter_.restore();
    draw_key();
    return frame_;
  }

 private:
  [[nodiscard]] double rows() const { return frame_.area.height() / ((look_.is_for_paper ? 2.2 : 1.4) * line_); }
  [[nodiscard]] double width_of(const QString& text) const {
    return QFontMetricsF(painter_.font(), painter_.device()).horizontalAdvance(text);
  }

  [[nodiscard]] Axis fit_across() const {
    if (!corners_.isEmpty()) return {corners_.boundingRect().left(), corners_.boundingRect().right()};
    Axis all{1e308, -1e308};
    for (std::size_t i = 0; i < curves_.size(); ++i) {
      const QPolygonF& points = curves_[i];
      const double half =
          chart_.curves[i].kind == Kind::Bars && points.size() > 1 ? (points[1].x() - points[0].x()) / 2 : 0;
      for (const QPointF& point : chart_.curves[i].kind == Kind::Level ? QPolygonF() : points)
        all = {std::min(all.low, point.x() - half), std::max(all.high, point.x() + half)};
    }
    if (chart_.is_over_time() && !chart_.log_x && all.low < 0.1 * all.high) all.low = std::min(all.low, 0.0);
    return widened(all, chart_.marks_points ? 0.03 : 0);
  }

  [[nodiscard]] Axis fit_up() const {
    if (!corners_.isEmpty()) return {corners_.boundingRect().top(), corners_.boundingRect().bottom()};
    const bool has_level = std::ranges::count(chart_.curves, Kind::Level, &ChartCurve::kind) > 0;
    Axis all{1e308, -1e308};
    for (std::size_t i = 0; i < curves_.size(); ++i) {
      const Kind kind = chart_.curves[i].kind;
      const bool is_tamed =
          kind == Kind::Line && chart_.title.empty() && !chart_.log_y && !look_.zoom.across && !look_.is_for_paper;
      std::vector<double> values;
      // A level is what the result settles to, so the start need not fit.
      for (const QPointF& point : curves_[i].mid(is_tamed && has_level ? curves_[i].size() / 3 : 0)) {
        if (kind == Kind::Level || (point.x() >= frame_.across.low && point.x() <= frame_.across.high))
          values.push_back(point.y());
      }
      if (values.empty()) continue;
      if (kind == Kind::Bars) values.push_back(0);
      for (const QPointF& point : scaled(chart_, chart_.curves[i].band)) values.push_back(point.y());
      const Axis own = is_tamed ? without_spikes(values) : Axis{std::ranges::min(values), std::ranges::max(values)};
      all = {std::min(all.low, own.low), std::max(all.high, own.high)};
    }
    return widened(all, 0.06);
  }

  static std::vector<std::pair<double, QString>> ticks(const Axis& axis, bool is_logarithmic, double most) {
    std::vector<double> places = axis.ticks(most);
    const Axis plain = is_logarithmic ? Axis{std::pow(10, axis.low), std::pow(10, axis.high)} : axis;
    if (is_logarithmic && axis.high - axis.low < 0.7) {
      places = plain.ticks(most);
      for (double& each : places) each = std::log10(each);
    } else if (is_logarithmic && places.size() > 1 && places[1] - places[0] < 1) {
      places.clear();
      for (auto decade = std::llround(std::floor(axis.low)); static_cast<double>(decade) <= axis.high; ++decade) {
        for (const double factor : {1.0, 2.0, 5.0}) {
          const double each = static_cast<double>(decade) + std::log10(factor);
          if (each >= axis.low && each <= axis.high &&
              (factor == 1 || 3 * (axis.high - axis.low) <= std::max(most, 4.0)))
            places.push_back(each);
        }
      }
    }
    const double size = std::max(std::abs(plain.low), std::abs(plain.high));
    const int digits = 4 + static_cast<int>(std::clamp(std::log10(size / (plain.high - plain.low)), 0.0, 10.0));
    std::vector<std::pair<double, QString>> found;
    found.reserve(places.size());
    for (const double each : places)
      found.emplace_back(each, qt(format_number(is_logarithmic ? std::pow(10, each) : each, digits)));
    return found;
  }

  [[nodiscard]] QPointF place(QPointF p) const {
    return {frame_.area.left() + std::clamp(frame_.across.fraction(p.x()), -999.0, 999.0) * frame_.area.width(),
            frame_.area.bottom() - std::clamp(frame_.up.fraction(p.y()), -999.0, 999.0) * frame_.area.height()};
  }

  void write(QPointF at, Qt::Alignment alignment, const QString& text, const QColor& colour) const {
    painter_.setPen(colour);
    painter_.drawText(QRectF(at, QSizeF(0, 0)), static_cast<int>(alignment | Qt::TextDontClip | Qt::TextSingleLine),
                      text);
  }

  void draw_axes() const {
    const QRectF& frame = frame_.area;
    const QPen rule(look_.is_light ? QColor(0xe4, 0xe4, 0xe4) : QColor(0x2c, 0x33, 0x42), look_.is_for_paper ? 0.5 : 1);
    for (const auto& [value, label] : ticks(frame_.up, chart_.log_y, rows())) {
      const double y = place({0, value}).y();
      painter_.setPen(rule);
      painter_.drawLine(QLineF(frame.left(), y, frame.right(), y));
      write({frame.left() - 4, y}, Qt::AlignRight | Qt::AlignVCenter, label, faint_);
    }
    const QString across = qt(with_unit(chart_.across));
    auto marks = ticks(frame_.across, chart_.log_x, frame.width() / (3 * line_));
    // Time needs only its unit, and so does any axis with no room for its name.
    const bool is_named = !look_.is_for_paper && !chart_.is_over_time() && frame.width() > 3 * width_of(across);
    if (!look_.is_for_paper && !is_named && !marks.empty()) marks.back().second += " " + qt(chart_.across.unit);
    for (const auto& [value, label] : marks) {
      const double x = place({value, 0}).x();
      const double half = width_of(label) / 2;
      painter_.setPen(rule);
      painter_.drawLine(QLineF(x, frame.top(), x, frame.bottom()));
      if (!is_named || x + half < area_.right() - width_of(across) - line_)
        write({std::min(x, area_.right() - half), frame.bottom() + 2}, Qt::AlignHCenter | Qt::AlignTop, label, faint_);
    }
    if (!look_.is_for_paper) {
      write({area_.left() + line_ / 2, area_.top() + 2}, Qt::AlignLeft | Qt::AlignTop,
            painter_.fontMetrics().elidedText(heading(), Qt::ElideRight, static_cast<int>(area_.width() - 2.5 * line_)),
            ink_);
      if (is_named) write({area_.right() - line_ / 2, frame.bottom() + 2}, Qt::AlignRight | Qt::AlignTop, across, ink_);
      return;
    }
    painter_.setPen(QPen(ink_, 0.75));
    painter_.drawRect(frame);
    write({frame.center().x(), frame.bottom() + 1.4 * line_}, Qt::AlignHCenter | Qt::AlignTop, across, ink_);
    painter_.save();
    painter_.translate(area_.left() + 0.3 * line_, frame.center().y());
    painter_.rotate(-90);
    write({}, Qt::AlignHCenter | Qt::AlignTop, qt(with_unit(chart_.up)), ink_);
    painter_.restore();
  }

  static QColor shade_at(double fraction) {
    const glm::vec3 colour =
        colour_maps()[colour_map_index("ocean")].colours[std::lround(fraction * (ColourMap::kEntries - 1))];
    return QColor::fromRgbF(std::clamp(colour.r, 0.0F, 1.0F), std::clamp(colour.g, 0.0F, 1.0F),
                            std::clamp(colour.b, 0.0F, 1.0F));
  }

  void draw_tiles() const {
    for (const ChartTile& tile : chart_.tiles) {
      const QPolygonF ends = scaled(chart_, Points{{tile.across.from, tile.up.from}, {tile.across.to, tile.up.to}});
      if (ends.size() == 2)
        painter_.fillRect(QRectF(place(ends[0]), place(ends[1])).normalized(), shade_at(shades_.fraction(tile.value)));
    }
  }

  void draw_colour_bar() const {
    const QRectF bar(frame_.area.right() + 0.6 * line_, frame_.area.top(), 0.8 * line_, frame_.area.height());
    QLinearGradient shades(bar.bottomLeft(), bar.topLeft());
    for (int i = 0; i <= 32; ++i) shades.setColorAt(i / 32.0, shade_at(i / 32.0));
    painter_.fillRect(bar, shades);
    for (const auto& [value, label] : ticks(shades_, false, rows() / 2))
      write({bar.right() + 4, bar.bottom() - shades_.fraction(value) * bar.height()}, Qt::AlignLeft | Qt::AlignVCenter,
            label, faint_);
    painter_.save();
    painter_.translate(area_.right() - 0.2 * line_, bar.center().y());
    painter_.rotate(-90);
    write({}, Qt::AlignHCenter | Qt::AlignBottom, qt(with_unit(chart_.shade)), ink_);
    painter_.restore();
  }

  [[nodiscard]] QPen pen_of(std::size_t i) const {
    const ChartCurve& curve = chart_.curves[i];
    if (curve.kind < Kind::Reference)
      return {curve_colour(curve.colour, look_.is_light), 1.2, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin};
    const auto earlier = std::count_if(chart_.curves.begin(), chart_.curves.begin() + static_cast<Index>(i),
                                       [](const ChartCurve& each) { return each.kind >= Kind::Reference; });
    return {earlier == 0 ? ink_ : curve_colour(8 - static_cast<int>(earlier), look_.is_light), 1, Qt::DashLine};
  }

  // Of the points in one column, only the first, the lowest, the highest and the last can show.
  [[nodiscard]] QPolygonF thinned(const QPolygonF& points) const {
    const double columns = look_.is_for_paper ? 4 : 1;
    const auto column = [&](QPointF p) {
      return std::floor(columns * std::clamp(p.x(), frame_.area.left() - 1, frame_.area.right() + 1));
    };
    QPolygonF kept;
    for (auto first = points.begin(); first != points.end();) {
      const auto end = std::find_if(first, points.end(), [&](QPointF p) { return column(p) != column(*first); });
      const auto [low, high] = std::minmax_element(first, end, [](QPointF a, QPointF b) { return a.y() < b.y(); });
      for (const auto each : {first, std::min(low, high), std::max(low, high), end - 1}) {
        if (kept.isEmpty() || kept.back() != *each) kept.append(*each);
      }
      first = end;
    }
    return kept;
  }

  void draw_curve(std::size_t i) const {
    const ChartCurve& curve = chart_.curves[i];
    QPolygonF band = scaled(chart_, curve.band);
    for (QPointF& point : band) point = place(point);
    QColor shade = pen_of(i).color();
    shade.setAlphaF(0.22F);
    painter_.setPen(Qt::NoPen);
    painter_.setBrush(shade);
    if (!band.isEmpty()) painter_.drawPolygon(band);
    painter_.setBrush(Qt::NoBrush);
    // A line breaks where a value is undefined.
    for (auto first = curve.points.begin(); first != curve.points.end();) {
      const auto end =
          std::find_if(first + 1, curve.points.end(), [](const auto& point) { return std::isnan(point.second); });
      draw_stretch(i, scaled(chart_, {first, end}, curve.kind == Kind::Level));
      first = end;
    }
  }

  void draw_stretch(std::size_t i, QPolygonF points) const {
    const Kind kind = chart_.curves[i].kind;
    if (points.isEmpty()) return;
    if (kind == Kind::Level) points = {{frame_.across.low, points[0].y()}, {frame_.across.high, points[0].y()}};
    for (QPointF& point : points) point = place(point);
    QPen pen = pen_of(i);
    if (kind == Kind::Bars) {
      const double gap = points.size() > 1 ? frame_.area.width() / static_cast<double>(chart_.curves[i].points.size())
                                           : frame_.area.width();
      const Points& bins = chart_.curves[i].points;
      const double width =
          bins.size() > 1 && !chart_.log_x
              ? (bins[1].first - bins[0].first) / (frame_.across.high - frame_.across.low) * frame_.area.width()
              : gap;
      QColor fill = pen.color();
      fill.setAlphaF(curves_.size() > 1 ? 0.55F : 0.9F);
      for (const QPointF& top : points)
        painter_.fillRect(QRectF(QPointF(top.x() - 0.46 * width, top.y()),
                                 QPointF(top.x() + 0.46 * width, place({0, chart_.log_y ? frame_.up.low : 0}).y())),
                          fill);
      return;
    }
    const bool is_sparse =
        kind == Kind::Dots || points.size() <= (kind == Kind::Reference || chart_.marks_points ? 40 : 1);
    if (kind != Kind::Dots) points = thinned(points);
    // Two hairlines: wider pens are far slower with thousands of points.
    if (!look_.is_for_paper && kind == Kind::Line) pen.setWidth(0);
    painter_.setPen(pen);
    if (kind != Kind::Dots) painter_.drawPolyline(points);
    if (pen.widthF() == 0) painter_.drawPolyline(points.translated(0.3, 0.6));
    painter_.setPen(QPen(pen.color(), 1));
    for (const QPointF& point : is_sparse ? points : QPolygonF()) painter_.drawEllipse(point, 2.2, 2.2);
  }

  // In the corner that the curves leave emptiest.
  // Above the curves, in as many lines as it takes. On screen it starts beside the heading.
  void lay_out_key() {
    const double left = area_.left() + (look_.is_for_paper ? 3 : 0.5) * line_;
    const double right = area_.right() - (look_.is_for_paper ? 1 : 2) * line_;
    QPointF at(look_.is_for_paper ? left : left + width_of(heading()) + line_, area_.top() + line_ / 2 + 2);
    const auto add = [&](const std::string& text, std::optional<std::size_t> curve) {
      const double width = width_of(qt(text)) + (curve ? 1.8 * line_ : 0);
      if (at.x() + width > right && at.x() > left) at = {left, at.y() + line_};
      if (at.y() > area_.center().y()) return;
      key_.push_back({qt(text), curve, at});
      frame_.area.setTop(std::max(frame_.area.top(), at.y() + 0.8 * line_));
      at.rx() += width + line_;
    };
    if (!chart_.note.empty()) add(chart_.note, std::nullopt);
    for (std::size_t i = 0; i < curves_.size(); ++i) {
      if (chart_.curves[i].label.empty() && look_.is_for_paper && curves_.size() > 1) add("This run", i);
      if (!chart_.curves[i].label.empty()) add(chart_.curves[i].label, i);
    }
  }

  void draw_key() const {
    for (const auto& [text, curve, at] : key_) {
      if (curve) {
        painter_.setPen(pen_of(*curve));
        painter_.drawLine(QLineF(at, at + QPointF(1.4 * line_, 0)));
      }
      write(at + QPointF(curve ? 1.8 * line_ : 0, 0), Qt::AlignLeft | Qt::AlignVCenter, text, ink_);
    }
  }

  [[nodiscard]] QString heading() const {
    return qt((chart_.title.empty() ? "" : chart_.title + ": ") + with_unit(chart_.up));
  }

  struct KeyEntry {
    QString text;
    std::optional<std::size_t> curve;
    QPointF at;
  };

  QPainter& painter_;
  QRectF area_;
  const Chart& chart_;
  const ChartLook& look_;
  double line_;
  QColor ink_;
  QColor faint_;
  std::vector<QPolygonF> curves_;
  QPolygonF corners_;  // of the tiles
  Axis shades_{1e308, -1e308};
  ChartFrame frame_;
  std::vector<KeyEntry> key_;
};

}  // namespace

QColor curve_colour(int number, bool is_light) {
  constexpr std::array<QRgb, 8> kOnScreen = {0x6fb4ff, 0xffa566, 0x7ed99a, 0xe093e8,
                                             0xf4e06a, 0x7fe0e0, 0xff8080, 0xb9a8ff};
  constexpr std::array<QRgb, 8> kOnPaper = {0x0a64b0, 0xd55e00, 0x00875f, 0xb0509a,
                                            0xa88400, 0x2596b8, 0xc02b2b, 0x6a50c8};
  return (is_light ? kOnPaper : kOnScreen)[static_cast<unsigned>(number) % kOnScreen.size()];
}

ChartFrame paint_chart(QPainter& painter, const QRectF& area, const Chart& chart, const ChartLook& look) {
  return ChartPainter(painter, area, chart, look).paint();
}

}  // namespace dynascope
