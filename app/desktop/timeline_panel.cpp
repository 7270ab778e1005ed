#include "app/desktop/timeline_panel.h"

#include <fmt/format.h>

#include <QHBoxLayout>
#include <QMenu>
#include <QToolButton>

#include "app/desktop/branches_dialog.h"
#include "app/desktop/qt_text.h"
#include "sim/base/text.h"

namespace dynascope {

TimelinePanel::TimelinePanel(Controller& controller, Document& document,
                             std::function<void(const std::string&)> on_compare)
    : Panel(controller, document),
      on_compare_(std::move(on_compare)),
      track_(new TimelineTrack(controller)),
      time_(new QLineEdit),
      memory_(new QLabel),
      branch_(new QToolButton),
      compare_(new QToolButton) {
  time_->setObjectName("go to");
  time_->setAccessibleName("Go to a time");
  time_->setToolTip("Type a time to go to, or a step, as in: step 500");
  time_->setFixedWidth(fontMetrics().horizontalAdvance("t = 000.00 days") + 12);
  connect(time_, &QLineEdit::returnPressed, this, [this] { controller_.report_errors([this] { go_to_typed(); }); });
  memory_->setObjectName("snapshot memory");
  memory_->setForegroundRole(QPalette::PlaceholderText);
  memory_->setToolTip("The memory that snapshots take, and their budget. The View panel sets that");
  // Otherwise the track would change its length under the pointer.
  memory_->setFixedWidth(fontMetrics().horizontalAdvance("0.0000 MB of 00.0 GB") + 4);
  memory_->setAlignment(Qt::AlignCenter);

  auto* menu = new QMenu(this);
  menu->setObjectName("branches");
  connect(menu, &QMenu::aboutToShow, this, [this, menu] { fill_branch_menu(*menu); });
  branch_->setMenu(menu);
  branch_->setPopupMode(QToolButton::InstantPopup);
  branch_->setToolTip("Go back and change something to begin a branch. Plots show them all");
  compare_->setObjectName("compare");
  compare_->setText("Compare");
  compare_->setCheckable(true);
  compare_->setToolTip("Shows the last other branch beside this one, at the same time and with the same camera");
  connect(compare_, &QToolButton::clicked, this, [this](bool is_on) {
    const std::vector<BranchResults>& others = controller_.status().others;
    on_compare_(is_on && !others.empty() ? others.back().name : "");
  });

  auto* row = new QHBoxLayout(this);
  row->setContentsMargins(4, 1, 4, 1);
  row->setSpacing(3);
  row->addWidget(time_);
  row->addWidget(track_, 1);
  for (QWidget* widget : std::initializer_list<QWidget*>{memory_, branch_, compare_}) row->addWidget(widget);
}

void TimelinePanel::add_control(QWidget* control) {
  qobject_cast<QBoxLayout*>(layout())->insertWidget(controls_++, control);
}

void TimelinePanel::go_to_typed() {
  QString text = time_->text().trimmed().toLower();
  time_->clearFocus();
  if (text.startsWith("step"))
    return controller_.seek({.steps = std::get<Index>(Parameter{"step", "Step", Index{0}, 0, 9e15}.parsed(
                                 text.mid(4).trimmed().toStdString()))});
  const QString unit = qt(controller_.status().scene->type->time_unit);
  if (text.endsWith(unit)) text.chop(unit.size());
  controller_.seek({.time = typed_time(*controller_.status().scene->type, text.section('=', -1))});
}

void TimelinePanel::fill_branch_menu(QMenu& menu) {
  menu.clear();
  Session& session = controller_.session();
  const auto change = [this](Session::Done done) {
    controller_.track(std::move(done), [this] { document_.history().resetClean(); });
  };
  menu.addAction("Begin a branch here", this, [=, &session] { change(session.begin_branch()); });
  menu.addAction("Names, differences and results…", this,
                 [this] { (new BranchesDialog(*window(), controller_, document_))->show(); });
  for (const BranchResults& other : controller_.status().others) {
    const std::string name = other.name;
    const QString shown = qt(name).replace('&', "&&");
    menu.addSeparator();
    menu.addAction("Go to " + shown, this, [=, this, &session] { controller_.track(session.switch_branch(name)); });
    menu.addAction("Compare with " + shown, this, [=, this] { on_compare_(name); });
    menu.addAction("Delete " + shown, this, [=, this, &session] {
      if (confirms(*this, "Delete?", "Delete branch " + qt(name) + "? This cannot be undone."))
        change(session.delete_branch(name));
    });
  }
}

void TimelinePanel::refresh() {
  const SessionStatus& status = controller_.status();
  const SimulationType& type = *status.scene->type;
  track_->update();
  // The present is only a placeholder, so that typing replaces it.
  time_->setPlaceholderText(qt(type.finishes
                                   ? fmt::format("step {}", status.clock.step)
                                   : fmt::format("t = {} {}", format_number(status.clock.time()), type.time_unit)));
  if (!time_->hasFocus()) time_->clear();
  memory_->setText(qt(format_bytes(static_cast<double>(status.snapshot_bytes)) + " of " +
                      format_bytes(static_cast<double>(status.snapshot_budget))));
  memory_->setHidden(width() < 56 * fontMetrics().height());
  branch_->setText(
      QString((status.results.name.size() > 1 ? "" : "Branch ") + qt(status.results.name)).replace('&', "&&"));
  compare_->setEnabled(!status.others.empty());
  compare_->setChecked(!compared_.empty());
}

}  // namespace dynascope
