#include "app/desktop/object_tree.h"

#include <QBoxLayout>
#include <QHeaderView>
#include <QTimer>
#include <QToolButton>

#include "app/desktop/qt_text.h"
#include "app/desktop/theme.h"
#include "sim/base/text.h"

namespace dynascope {
namespace {

constexpr int kName = Qt::UserRole;
constexpr int kSite = Qt::UserRole + 1;

std::string parent_of(const Settings& settings, const Object& object) {
  return settings.schema().has(object.key("parent")) ? settings.word(object.key("parent")) : "";
}

}  // namespace

QMenu* menu_for(const Site& site, Document& document, QWidget& parent) {
  auto* menu = new QMenu(&parent);
  menu->setObjectName("site");
  menu->setAttribute(Qt::WA_DeleteOnClose);
  for (const Site::Offer& offer : site.offers)
    menu->addAction(qt(offer.label), &parent, [&document, offer] { document.take_offer(offer); });
  return menu;
}

ObjectTree::ObjectTree(Controller& controller, Document& document)
    : Panel(controller, document), tree_(new QTreeWidget) {
  tree_->setObjectName("objects");
  tree_->setAccessibleName("Objects");
  setFocusProxy(tree_);
  tree_->setColumnCount(2);
  tree_->setHeaderHidden(true);
  tree_->setRootIsDecorated(false);
  tree_->setItemsExpandable(false);
  tree_->setIndentation(12);
  tree_->setFrameShape(QFrame::NoFrame);
  tree_->setUniformRowHeights(true);
  tree_->setEditTriggers(QAbstractItemView::NoEditTriggers);
  tree_->setContextMenuPolicy(Qt::ActionsContextMenu);
  tree_->header()->setStretchLastSection(false);
  tree_->header()->setSectionResizeMode(0, QHeaderView::Stretch);
  tree_->header()->setSectionResizeMode(1, QHeaderView::ResizeToContents);
  tree_->setMinimumHeight(3 * fontMetrics().height());
  connect(tree_, &QTreeWidget::currentItemChanged, this, [this](const QTreeWidgetItem* item) {
    if (item != nullptr) controller_.selected = item->data(0, kName).toString().toStdString();
  });
  const auto offer = [this](const QTreeWidgetItem* item) {
    const QVariant site = item->data(0, kSite);
    if (site.isValid() && site.toUInt() < controller_.status().sites.size())
      menu_for(controller_.status().sites[site.toUInt()], document_, *this)
          ->popup(tree_->viewport()->mapToGlobal(tree_->visualItemRect(item).bottomLeft()));
  };
  connect(tree_, &QTreeWidget::itemClicked, this, offer);
  connect(tree_, &QTreeWidget::itemActivated, this, [this, offer](const QTreeWidgetItem* item) {
    item->data(0, kSite).isValid() ? offer(item) : commands_[2]->trigger();
  });
  connect(tree_, &QTreeWidget::itemChanged, this, [this](const QTreeWidgetItem* item) { item_changed(*item); });
  add_commands();
  auto* buttons = new QVBoxLayout;
  buttons->setSpacing(0);
  for (QAction* command : std::as_const(commands_)) {
    if (command->icon().isNull()) continue;
    auto* button = new QToolButton;
    button->setObjectName(command->objectName());
    button->setDefaultAction(command);
    button->setAutoRaise(true);
    button->setPopupMode(QToolButton::InstantPopup);
    buttons->addWidget(button);
  }
  buttons->addStretch();
  auto* row = new QHBoxLayout(this);
  row->setContentsMargins(0, 0, 0, 0);
  row->setSpacing(0);
  row->addWidget(tree_, 1);
  row->addLayout(buttons);
}

void ObjectTree::add_commands() {
  auto* roles = new QMenu("&Add an object", this);
  roles->setToolTipsVisible(true);
  connect(roles, &QMenu::aboutToShow, this, [this, roles] { fill_add_menu(*roles); });
  commands_ << roles->menuAction();
  commands_[0]->setIcon(icon("add"));
  commands_[0]->setObjectName("add object");
  const auto add = [this](const QString& name, const QString& text, const QKeySequence& keys,
                          const std::function<void(const std::string&)>& act) {
    auto* command = new QAction(icon(name), text, this);
    command->setObjectName(name + " object");
    command->setShortcut(keys);
    command->setToolTip(command->iconText() + " (" + keys.toString() + ")");
    connect(command, &QAction::triggered, this,
            [this, act] { controller_.report_errors([&] { act(std::string(controller_.selected)); }); });
    commands_ << command;
  };
  add("duplicate", "&Duplicate", QKeySequence("Ctrl+D"),
      [this](const std::string& name) { document_.duplicate_object(name); });
  add("rename", "Re&name", Qt::Key_F2, [this](const std::string& name) { tree_->editItem(items_.at(name)); });
  add("hide", "&Hide or show", Qt::Key_H, [this](const std::string& name) { document_.toggle_hidden(name); });
  add("delete", "De&lete", Qt::Key_Delete,
      [this](const std::string& name) { document_.set_parameter(name + ".role", kNoRole); });
  tree_->addActions(commands_);
}

void ObjectTree::fill_add_menu(QMenu& menu) {
  menu.clear();
  if (!controller_.has_scene()) return;
  const Settings& settings = *controller_.status().settings;
  for (const auto& role : settings.schema().roles()) {
    if (!settings.is_active({.when = role->when})) continue;
    menu.addAction(qt(role->name), this, [this, name = role->name] { document_.add_object(name); })
        ->setToolTip(tooltip_text(role->help));
  }
  menu.addSeparator();
  menu.addAction("From a file…", this, [this] { document_.choose_and_add(); });
}

void ObjectTree::item_changed(const QTreeWidgetItem& item) {
  const std::string name = item.data(0, kName).toString().toStdString();
  const std::string typed = item.text(0).trimmed().toStdString();
  // Once the tree has done with the item.
  QTimer::singleShot(0, this, [=, this] {
    shown_.clear();
    controller_.report_errors(
        [&] { typed == name ? document_.toggle_hidden(name) : document_.rename_object(name, typed); });
  });
}

bool ObjectTree::can_hide(const Object& object) const {
  return find_simulation(controller_.status().scene->type->name).guide.can_hide(object.role->name);
}

void ObjectTree::fill() {
  const SessionStatus& status = controller_.status();
  const Settings& settings = *status.settings;
  tree_->clear();
  items_ = {{"", new QTreeWidgetItem(tree_, {"Scene"})}};
  const std::vector<Object> objects = settings.objects_in_use();
  for (const Object& object : objects) {
    auto* item = items_[object.name] = new QTreeWidgetItem({qt(object.name), qt(object.role->name)});
    item->setData(0, kName, qt(object.name));
    item->setToolTip(1, tooltip_text(object.role->help));
    item->setForeground(1, palette().placeholderText());
    if (!object.is_stock) item->setFlags(item->flags() | Qt::ItemIsEditable);
  }
  for (const ObjectShape& shape : *status.shapes) {
    if (!can_hide(shape.object)) continue;
    const bool is_hidden = std::ranges::count(controller_.view().hidden, shape.object.name) > 0;
    items_.at(shape.object.name)->setCheckState(0, is_hidden ? Qt::Unchecked : Qt::Checked);
    items_.at(shape.object.name)->setToolTip(0, "The tick shows it. A hidden object still takes part.");
  }
  for (const Object& object : objects) {
    const std::string parent = parent_of(settings, object);
    items_.at(items_.contains(parent) ? parent : "")->addChild(items_.at(object.name));
  }
  for (unsigned i = 0; i < status.sites.size(); ++i) {
    const Site& site = status.sites[i];
    auto* item = new QTreeWidgetItem(items_.at(""), {qt(site.label) + " " + QString::number(i + 1), "choose…"});
    item->setData(0, kSite, i);
    item->setForeground(1, palette().brightText());
  }
  tree_->expandAll();
}

void ObjectTree::refresh() {
  const SessionStatus& status = controller_.status();
  const Settings& settings = *status.settings;
  QStringList wanted{QString::number(status.sites.size()), QString::number(status.shapes->size())};
  for (const Object& object : settings.objects_in_use())
    wanted << qt(object.name) << qt(object.role->name) << qt(parent_of(settings, object));
  for (const std::string& name : controller_.view().hidden) wanted << qt(name);
  const QSignalBlocker quiet(tree_);
  if (std::exchange(shown_, wanted) != wanted) fill();
  if (!items_.contains(controller_.selected) && !controller_.is_busy()) controller_.selected.clear();
  const std::string selected = items_.contains(controller_.selected) ? controller_.selected : "";
  if (const QTreeWidgetItem* current = tree_->currentItem();
      current == nullptr || current->data(0, kName).toString() != qt(selected))
    tree_->setCurrentItem(items_.at(selected));
  const Object* object = settings.schema().find_object(selected);
  commands_[0]->setEnabled(!settings.schema().roles().empty());
  for (QAction* command : commands_.mid(1)) command->setEnabled(object != nullptr);
  commands_[2]->setEnabled(object != nullptr && !object->is_stock);
  commands_[3]->setEnabled(object != nullptr && can_hide(*object));
}

}  // namespace dynascope
