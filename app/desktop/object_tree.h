// The scene's objects, under what carries them. The selected one has its settings in the form, and handles in the view.
#pragma once

#include <QMenu>
#include <QTreeWidget>

#include "app/desktop/panel.h"

namespace dynascope {

// What a site can be made. It deletes itself when it closes.
QMenu* menu_for(const Site& site, Document& document, QWidget& parent);

class ObjectTree : public Panel {
 public:
  ObjectTree(Controller& controller, Document& document);

  void rebuild() override { shown_.clear(); }
  void refresh() override;
  // Add, duplicate, rename, hide and delete, for a menu.
  [[nodiscard]] const QList<QAction*>& commands() const { return commands_; }

 private:
  void add_commands();
  void fill_add_menu(QMenu& menu);
  [[nodiscard]] bool can_hide(const Object& object) const;
  void fill();
  void item_changed(const QTreeWidgetItem& item);

  QTreeWidget* tree_;
  QList<QAction*> commands_;
  QStringList shown_;  // all that the rows were made from
  std::map<std::string, QTreeWidgetItem*> items_;
};

}  // namespace dynascope
