#include "app/desktop/settings_form.h"

#include <QBoxLayout>
#include <QScrollBar>
#include <QTimer>

#include "app/desktop/qt_text.h"
#include "app/live/wording.h"

namespace dynascope {
namespace {

// Editors for hundreds of objects would take seconds to make.
bool builds_one_object(const Schema& schema) { return schema.objects().size() > 24; }

void set_shown(QWidget& widget, bool is_shown) {
  if (widget.isHidden() == is_shown) widget.setVisible(is_shown);
}

}  // namespace

SettingsForm::SettingsForm(ParameterEditor::Callbacks callbacks) : callbacks_(std::move(callbacks)) {
  callbacks_.check = [this](const std::string& key, const Value& value) { Settings(home_).set(key, value); };
  setWidgetResizable(true);
  setFrameShape(QFrame::NoFrame);
}

// The scene's main group is first, then those of the objects, and then all others.
std::vector<SettingsForm::Group> SettingsForm::sorted_into_groups() const {
  const Schema& schema = home_.schema();
  std::vector<Group> groups;
  for (const Parameter& parameter : schema.parameters()) {
    if (parameter.key == left_out_ || schema.declares_others(parameter.key)) continue;
    if (builds_one_object(schema) && !parameter.object.empty() && parameter.object != object_) continue;
    const bool comes_first = is_main && is_main(parameter, schema);
    std::string title = parameter.group;
    if (comes_first) title = parameter.object.empty() ? "Main settings" : parameter.object;
    if (is_main && !comes_first && !parameter.object.empty()) title = "More of " + parameter.object;
    auto group = std::ranges::find(groups, title, &Group::title);
    if (group == groups.end()) group = groups.insert(group, {title, comes_first});
    group->editors.emplace_back(&parameter, nullptr);
  }
  std::ranges::stable_sort(
      groups, {}, [](const Group& group) { return group.is_main ? int{!group.editors[0].first->object.empty()} : 2; });
  return groups;
}

void SettingsForm::build(const Settings& home, const std::string& left_out) {
  if (QWidget* old = takeWidget()) old->deleteLater();
  home_ = home;
  left_out_ = left_out;
  groups_ = sorted_into_groups();
  auto* page = new QWidget;
  auto* column = new QVBoxLayout(page);
  column->setContentsMargins(6, 4, 4, 4);
  column->setSpacing(2);
  for (Group& group : groups_) {
    column->addWidget(group.box = new QWidget);
    auto* rows = new QVBoxLayout(group.box);
    rows->setContentsMargins(0, 0, 0, 2);
    rows->setSpacing(3);
    rows->addWidget(group.heading = new QToolButton, 0, Qt::AlignLeft);
    group.heading->setMaximumWidth(40 * fontMetrics().averageCharWidth());
    group.heading->setObjectName(qt(group.title + " heading"));
    group.heading->setStyleSheet(
        "* { font-weight: bold; color: palette(link); border: none } *:focus { text-decoration: underline }");
    connect(group.heading, &QToolButton::clicked, this, [this, title = group.title] {
      if (toggled_.erase(title) == 0) toggled_.insert(title);
      show_rows();
    });
    for (auto& [parameter, editor] : group.editors)
      rows->addWidget(editor = new ParameterEditor(*parameter, home_[parameter->key], callbacks_));
  }
  column->addStretch();
  setWidget(page);
  display(home_);
}

void SettingsForm::show_object(const std::string& name) {
  if (std::exchange(object_, name) == name) return;
  if (builds_one_object(home_.schema())) build(Settings(home_), std::string(left_out_));
  verticalScrollBar()->setValue(0);
}

ParameterEditor* SettingsForm::editor_of(const std::string& key) const {
  for (const Group& group : groups_) {
    for (const auto& [parameter, editor] : group.editors) {
      if (parameter->key == key) return editor;
    }
  }
  return nullptr;
}

void SettingsForm::reveal(const std::string& key) {
  for (const Group& group : groups_) {
    const auto is_it = [&](const auto& row) { return row.first->key == key; };
    if (!is_open(group) && std::ranges::any_of(group.editors, is_it) && toggled_.erase(group.title) == 0)
      toggled_.insert(group.title);
  }
  show_rows();
  // Once the rows have been laid out.
  QTimer::singleShot(30, this, [this, key] {
    if (ParameterEditor* editor = editor_of(key)) ensureWidgetVisible(editor, 0, 30);
  });
}

bool SettingsForm::is_open(const Group& group) const {
  return !words_.isEmpty() || (group.is_main || !is_main) != toggled_.contains(group.title);
}

bool SettingsForm::is_wanted(const Group& group, const Parameter& parameter) const {
  if (!shown_.is_active(parameter)) return false;
  if (!words_.isEmpty())
    return has_words(qt(parameter.label + " " + parameter.key + " " + group.title + " " + parameter.help), words_);
  return !is_main || parameter.object == object_;
}

void SettingsForm::show_rows() {
  for (const Group& group : groups_) {
    bool any = false;
    for (const auto& [parameter, editor] : group.editors) {
      const bool wanted = is_wanted(group, *parameter);
      editor->mark(std::ranges::count(marked_, parameter->key) > 0);
      editor->dim(is_overruled(*parameter, shown_));
      set_shown(*editor, wanted && is_open(group));
      any = any || wanted;
    }
    group.heading->setText((is_open(group) ? "▾ " : "▸ ") + qt(group.title));
    set_shown(*group.box, any);
  }
}

void SettingsForm::display(const Settings& settings) {
  // A text has declared other parameters, or the objects have changed.
  const Schema& schema = settings.schema();
  if (&schema != &home_.schema() && (schema.declarations() != nullptr || !schema.roles().empty())) {
    Settings home = settings;
    home.carry_over(home_);
    const int scrolled = verticalScrollBar()->value();
    build(home, std::string(left_out_));
    verticalScrollBar()->setValue(scrolled);
  }
  shown_ = settings;
  for (const Group& group : groups_) {
    for (const auto& [parameter, editor] : group.editors) editor->display(settings[parameter->key]);
  }
  show_rows();
}

}  // namespace dynascope
