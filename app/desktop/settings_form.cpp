#include "app/desktop/settings_form.h"

#include <QBoxLayout>
#include <QScrollBar>
#include <QTimer>
#include <QToolButton>

#include "app/desktop/qt_text.h"

namespace dynascope {
namespace {

// Adds a heading that folds what follows it, and returns the layout for that.
QBoxLayout* add_folding_group(QWidget& box, const std::string& title) {
  auto* heading = new QToolButton;
  heading->setText("▾ " + qt(title));
  heading->setAutoRaise(true);
  heading->setStyleSheet("font-weight: bold; color: #8db8f2; border: none");
  auto* contents = new QWidget;
  QObject::connect(heading, &QToolButton::clicked, contents, [=] {
    contents->setHidden(!contents->isHidden());
    heading->setText((contents->isHidden() ? "▸ " : "▾ ") + qt(title));
  });
  auto* outer = new QVBoxLayout(&box);
  outer->setContentsMargins(0, 0, 0, 2);
  outer->setSpacing(2);
  outer->addWidget(heading);
  outer->addWidget(contents);
  auto* inner = new QVBoxLayout(contents);
  inner->setContentsMargins(4, 0, 0, 0);
  inner->setSpacing(3);
  return inner;
}

// Editors for hundreds of objects would take seconds to make.
bool shows_one_object(const Schema& schema) { return schema.objects().size() > 24; }

}  // namespace

SettingsForm::SettingsForm(ParameterEditor::Callbacks callbacks) : callbacks_(std::move(callbacks)) {
  callbacks_.check = [this](const std::string& key, const Value& value) { Settings(home_).set(key, value); };
  setWidgetResizable(true);
  setFrameShape(QFrame::NoFrame);
}

void SettingsForm::build(const Settings& home, const std::string& left_out) {
  if (QWidget* old = takeWidget()) old->deleteLater();
  home_ = home;
  left_out_ = left_out;
  groups_.clear();
  auto* page = new QWidget;
  auto* column = new QVBoxLayout(page);
  column->setContentsMargins(6, 4, 4, 4);
  QBoxLayout* rows = nullptr;
  for (const Parameter& parameter : home_.schema().parameters()) {
    if (parameter.key == left_out || home_.schema().declares_others(parameter.key)) continue;
    if (shows_one_object(home_.schema()) && !parameter.object.empty() && parameter.object != object_) continue;
    if (groups_.empty() || groups_.back().editors.back().first->group != parameter.group) {
      groups_.push_back({new QWidget});
      column->addWidget(groups_.back().box);
      rows = add_folding_group(*groups_.back().box, parameter.group);
    }
    auto* editor = new ParameterEditor(parameter, home_[parameter.key], callbacks_);
    groups_.back().editors.emplace_back(&parameter, editor);
    rows->addWidget(editor);
  }
  column->addStretch();
  setWidget(page);
  display(home_);
}

void SettingsForm::show_object(const std::string& name) {
  object_ = name;
  if (shows_one_object(home_.schema())) build(Settings(home_), std::string(left_out_));
  // Once the groups have been laid out.
  QTimer::singleShot(0, this, [this] {
    for (const Group& group : groups_) {
      if (group.editors[0].first->object == object_) verticalScrollBar()->setValue(group.box->y());
    }
  });
}

void SettingsForm::display(const Settings& settings) {
  // A text has declared other parameters, or the objects have changed.
  const Schema& schema = settings.schema();
  if (&schema != &home_.schema() && (schema.declarations() != nullptr || !schema.roles().empty())) {
    Settings home = settings;
    home.carry_over(home_);
    const int scrolled = verticalScrollBar()->value();
    build(home, left_out_);
    verticalScrollBar()->setValue(scrolled);
  }
  for (const Group& group : groups_) {
    bool any = false;
    for (const auto& [parameter, editor] : group.editors) {
      const bool active = settings.is_active(*parameter);
      editor->display(settings[parameter->key]);
      if (editor->isHidden() == active) editor->setHidden(!active);
      any = any || active;
    }
    if (group.box->isHidden() == any) group.box->setHidden(!any);
  }
}

}  // namespace dynascope
