#include "app/desktop/timeline_track.h"

#include <fmt/format.h>

#include <QHelpEvent>
#include <QPainter>
#include <QToolTip>

#include "app/charts/chart_painter.h"
#include "app/desktop/qt_text.h"
#include "app/desktop/theme.h"

namespace dynascope {
namespace {

constexpr double kInset = 8;

QColor branch_colour(const BranchResults& branch) { return curve_colour(branch.colour, is_light_theme()); }

// The step of the first edit that they do not share.
Index parting_step(const Branch& other, const std::vector<Edit>& own) {
  const auto [theirs, ours] = std::ranges::mismatch(other.edits, own);
  if (theirs == other.edits.end() && ours == own.end()) return 0;
  return std::min(theirs == other.edits.end() ? other.steps : theirs->step,
                  ours == own.end() ? other.steps : ours->step);
}

}  // namespace

TimelineTrack::TimelineTrack(Controller& controller) : controller_(controller) {
  setObjectName("timeline");
  setAccessibleName("Timeline");
  setMinimumSize(80, 28);
  setFocusPolicy(Qt::TabFocus);
  setCursor(Qt::PointingHandCursor);
}

Index TimelineTrack::last_step() const {
  const SessionStatus& status = controller_.status();
  Index last = std::max<Index>(status.furthest_step, 1);
  if (!status.scene) return last;
  for (const Branch& branch : status.scene->branches) last = std::max(last, branch.steps);
  return status.scene->edits.empty() ? last : std::max(last, status.scene->edits.back().step);
}

double TimelineTrack::x_of(Index step) const {
  return kInset + (width() - 2 * kInset) * static_cast<double>(step) / static_cast<double>(last_step());
}

Index TimelineTrack::step_at(double x) const {
  return std::llround(std::clamp((x - kInset) / (width() - 2 * kInset), 0.0, 1.0) * static_cast<double>(last_step()));
}

QString TimelineTrack::describe(double x) const {
  constexpr int kMaxLines = 8;
  std::string text = fmt::format("Step {}", step_at(x));
  int lines = 0;
  for (const Edit& edit : controller_.status().scene->edits) {
    if (std::abs(x_of(edit.step) - x) < 5 && ++lines <= kMaxLines)
      text += fmt::format("\n{}: {}", edit.step,
                          edit.stroke        ? "painted " + edit.stroke->target
                          : edit.key.empty() ? "wrote " + edit.written
                                             : edit.key + " = " + to_toml(edit.value).substr(0, 40));
  }
  if (lines > kMaxLines) text += fmt::format("\nand {} more", lines - kMaxLines);
  return tooltip_text(
      lines > 0
          ? text
          : text + "\nDrag to go back. A change made there begins a branch. Triangles are edits, and dots snapshots.");
}

bool TimelineTrack::event(QEvent* event) {
  if (event->type() != QEvent::ToolTip || !controller_.has_scene()) return QWidget::event(event);
  const auto& help = *static_cast<QHelpEvent*>(event);
  QToolTip::showText(help.globalPos(), describe(help.x()), this);
  return true;
}

void TimelineTrack::paintEvent(QPaintEvent* /*event*/) {
  if (!controller_.has_scene()) return;
  const SessionStatus& status = controller_.status();
  QPainter painter(this);
  painter.setRenderHint(QPainter::Antialiasing);
  const auto line = [&](Index from, Index to, double y, const QColor& colour, double thickness) {
    painter.setPen(QPen(colour, thickness, Qt::SolidLine, Qt::RoundCap));
    painter.drawLine(QLineF(x_of(from), y, x_of(to), y));
  };
  const double middle = height() / 2.0;
  const QColor own = branch_colour(status.results);
  line(0, last_step(), middle, palette().base().color(), 6);
  line(0, status.furthest_step, middle, own.darker(230), 6);
  line(0, status.clock.step, middle, own, 6);
  const std::vector<Branch>& others = status.scene->branches;
  for (double y = middle + 7; const Branch& other : others) {
    line(parting_step(other, status.scene->edits), other.steps, y,
         branch_colour(status.others[&other - status.scene->branches.data()]), 1.5);
    y += std::min(3.0, 7 / static_cast<double>(others.size()));
  }
  painter.setPen(Qt::NoPen);
  painter.setBrush(palette().base());
  for (const Index step : status.snapshot_steps) painter.drawEllipse(QPointF(x_of(step), middle), 1.2, 1.2);
  painter.setBrush(QColor(0xf4, 0xe0, 0x6a));
  for (double last = -1; const Edit& edit : status.scene->edits) {
    const double x = std::round(x_of(edit.step));
    if (std::exchange(last, x) != x)
      painter.drawPolygon(QPolygonF{{x, middle - 4}, {x - 4, middle - 11}, {x + 4, middle - 11}});
  }
  painter.setPen(QPen(hasFocus() ? palette().highlight().color() : palette().base().color(), 1.5));
  painter.setBrush(palette().text());
  painter.drawEllipse(QPointF(x_of(held_.value_or(status.clock.step)), middle), 6, 6);
}

void TimelineTrack::mousePressEvent(QMouseEvent* event) { mouseMoveEvent(event); }

void TimelineTrack::mouseMoveEvent(QMouseEvent* event) {
  if (!controller_.has_scene() || event->buttons() != Qt::LeftButton) return;
  held_ = step_at(event->position().x());
  controller_.seek({.steps = held_});
  update();
}

void TimelineTrack::mouseReleaseEvent(QMouseEvent* /*event*/) { held_.reset(); }

void TimelineTrack::keyPressEvent(QKeyEvent* event) {
  const Index now = controller_.status().clock.step;
  const Index stride = std::max<Index>(last_step() / 100, 1);
  const std::map<int, Index> targets = {
      {Qt::Key_Left, now - stride}, {Qt::Key_Right, now + stride}, {Qt::Key_Home, 0}, {Qt::Key_End, last_step()}};
  if (!targets.contains(event->key())) return QWidget::keyPressEvent(event);
  controller_.seek({.steps = std::clamp<Index>(targets.at(event->key()), 0, last_step())});
}

}  // namespace dynascope
