#include "app/desktop/list_panel.h"

#include <QMenu>
#include <QPushButton>
#include <QVBoxLayout>

#include "app/desktop/qt_text.h"

namespace dynascope {

ListPanel::ListPanel(Controller& controller, Document& document, Kind kind, FrameSource frame)
    : Panel(controller, document),
      kind_(std::move(kind)),
      frame_(std::move(frame)),
      list_(new QListWidget),
      types_(new QMenu(this)),
      form_(new SettingsForm({[this](const std::string& key, const Value& value) { set(key, value); },
                              [this](const std::string& message) { controller_.on_error(message); }})),
      buttons_(new QHBoxLayout),
      column_(new QVBoxLayout(this)) {
  list_->setObjectName(kind_.noun + "s");
  list_->setMaximumHeight(6 * fontMetrics().height() + 20);
  list_->setMinimumHeight(2 * fontMetrics().height());
  connect(list_, &QListWidget::currentRowChanged, this, [this] { refresh(); }, Qt::QueuedConnection);
  connect(list_, &QListWidget::itemChanged, this, [this](const QListWidgetItem* item) {
    set_in_row(list_->row(item), kind_.ticked_key, item->checkState() == Qt::Checked);
  });
  auto* add = new QPushButton("Add");
  add->setObjectName("add " + kind_.noun);
  add->setMenu(types_);
  buttons_->addWidget(add);
  add_button("Remove", [this](const Layer& item) { remove(item); });
  column_->setContentsMargins(4, 4, 4, 0);
  column_->addWidget(list_);
  column_->addLayout(buttons_);
  column_->addWidget(form_, 1);
}

void ListPanel::insert_above_form(QWidget* widget) { column_->insertWidget(column_->count() - 1, widget); }

void ListPanel::add_button(const QString& verb, const std::function<void(const Layer&)>& action) {
  auto* button = new QPushButton(verb);
  button->setObjectName(verb.toLower() + " " + kind_.noun);
  connect(button, &QPushButton::clicked, this, [this, action] {
    if (const Layer* item = selected()) controller_.report_errors([&] { action(Layer(*item)); });
    refresh();
  });
  buttons_->addWidget(button);
}

const Frame* ListPanel::frame() const {
  const Frame* shown = frame_();
  return shown != nullptr && shown->type == controller_.status().scene->type ? shown : nullptr;
}

const Layer* ListPanel::selected() const {
  return list_->currentRow() >= 0 && list_->currentRow() < std::ssize(items()) ? &items()[list_->currentRow()]
                                                                               : nullptr;
}

void ListPanel::set(const std::string& key, const Value& value) { set_in_row(list_->currentRow(), key, value); }

void ListPanel::set_in_row(int row, const std::string& key, const Value& value) {
  if (row < 0 || row >= std::ssize(items()) || !items()[row].settings.schema().has(key)) return;
  controller_.report_errors([&] {
    document_.change_view(qt(items()[row].name + " " + key), [&](View&) { change(items()[row], key, value); });
  });
}

void ListPanel::add(const Layer& item) {
  document_.change_view("Add " + qt(item.name), [&](View&) { items().push_back(item); });
  refresh();
  list_->setCurrentRow(list_->count() - 1);
}

void ListPanel::remove(const Layer& item) {
  document_.change_view("Remove " + qt(item.name),
                        [&](View&) { items().erase(items().begin() + list_->currentRow()); });
}

void ListPanel::rebuild() {
  types_->clear();
  for (const std::string& type : kind_.types(*controller_.status().scene->type)) {
    types_->addAction(qt(type), this, [this, type] { controller_.report_errors([&] { add(make(type)); }); })
        ->setObjectName("add " + kind_.noun + " " + qt(type));
  }
  listed_ = {""};
  shown_schema_ = nullptr;
  list_->setCurrentRow(0);
}

void ListPanel::refresh() {
  const QSignalBlocker quiet(list_);
  if (!std::ranges::equal(listed_, items(), {}, {}, &Layer::name)) {
    const int row = list_->currentRow();
    list_->clear();
    listed_.clear();
    for (const Layer& item : items()) {
      listed_.push_back(item.name);
      list_->addItem(qt(item.name + "  (" + item.type + ")"));
    }
    list_->setCurrentRow(std::min(std::max(row, 0), list_->count() - 1));
  }
  for (int row = 0; row < list_->count(); ++row)
    list_->item(row)->setCheckState(items()[row].settings.flag(kind_.ticked_key) ? Qt::Checked : Qt::Unchecked);
  const Layer* item = selected();
  if (form_->widget() != nullptr) form_->widget()->setVisible(item != nullptr);
  if (item == nullptr) return;
  if (std::exchange(shown_schema_, &item->settings.schema()) != &item->settings.schema())
    form_->build(item->settings, kind_.left_out);
  form_->display(item->settings);
}

}  // namespace dynascope
