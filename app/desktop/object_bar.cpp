#include "app/desktop/object_bar.h"

#include <QHBoxLayout>
#include <QInputDialog>
#include <QMenu>

#include "app/desktop/qt_text.h"

namespace dynascope {

ObjectBar::ObjectBar(Document& document, std::function<void(const std::string&)> on_pick)
    : document_(document),
      on_pick_(std::move(on_pick)),
      names_(new QComboBox),
      add_(new QToolButton),
      remove_(new QToolButton) {
  names_->setObjectName("objects");
  names_->setAccessibleName("Objects");
  names_->setPlaceholderText("Pick one");
  names_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  connect(names_, &QComboBox::textActivated, this, [this](const QString& name) { on_pick_(name.toStdString()); });
  add_->setObjectName("add object");
  add_->setText("Add");
  add_->setPopupMode(QToolButton::InstantPopup);
  add_->setMenu(new QMenu(add_));
  add_->menu()->setToolTipsVisible(true);
  remove_->setObjectName("remove object");
  remove_->setText("Remove");
  connect(remove_, &QToolButton::clicked, this,
          [this] { document_.set_parameter(names_->currentText().toStdString() + ".role", kNoRole); });
  auto* row = new QHBoxLayout(this);
  row->setContentsMargins(0, 0, 0, 0);
  row->addWidget(names_, 1);
  row->addWidget(add_);
  row->addWidget(remove_);
}

void ObjectBar::ask_to_add(const std::string& role) {
  QString name;
  for (int number = 1; name.isEmpty() || names_->findText(name) >= 0; ++number)
    name = qt(role) + "_" + QString::number(number);
  auto* dialog = new QInputDialog(this);
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setWindowTitle("Add an object");
  dialog->setLabelText("Its name");
  dialog->setTextValue(name);
  connect(dialog, &QInputDialog::textValueSelected, this, [this, role](const QString& given) {
    document_.add_object((awaited_ = given.trimmed()).toStdString(), role);
  });
  dialog->open();
}

bool ObjectBar::display(const Settings& settings) {
  QStringList roles;
  for (const auto& role : settings.schema().roles()) {
    if (settings.is_active({.when = role->when})) roles << qt(role->name) << qt(role->help);
  }
  if (std::exchange(roles_, roles) != roles) {
    add_->menu()->clear();
    for (qsizetype i = 0; i < roles.size(); i += 2)
      add_->menu()
          ->addAction(roles[i], this, [this, role = roles[i].toStdString()] { ask_to_add(role); })
          ->setToolTip(tooltip_text(roles[i + 1].toStdString()));
  }
  QStringList names;
  for (const Object& object : settings.objects_in_use()) names << qt(object.name);
  QStringList listed;
  for (int i = 0; i < names_->count(); ++i) listed << names_->itemText(i);
  if (names != listed) {
    const QString picked = names.contains(awaited_) ? awaited_ : names_->currentText();
    names_->clear();
    names_->addItems(names);
    names_->setCurrentIndex(names_->findText(picked));
    if (std::exchange(awaited_, {}) == picked && !picked.isEmpty()) on_pick_(picked.toStdString());
  }
  remove_->setEnabled(names_->currentIndex() >= 0);
  return !roles.isEmpty();
}

}  // namespace dynascope
