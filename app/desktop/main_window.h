// Lays out the desktop app, and keeps its parts in step with the session.
#pragma once

#include "app/desktop/viewport.h"

#include <QLabel>
#include <QMainWindow>
#include <QTimer>

#include "app/desktop/banner.h"
#include "app/desktop/document.h"
#include "app/desktop/exports.h"
#include "app/desktop/gallery.h"
#include "app/desktop/panel.h"

namespace dynascope {

class MainWindow : public QMainWindow {
 public:
  // Throws if `source` cannot be opened. `program` is the dynascope executable, which exports start.
  MainWindow(Backend backend, const std::string& source, const QString& program);
  ~MainWindow() override;

  [[nodiscard]] Controller& controller() { return controller_; }
  [[nodiscard]] Viewport& viewport() { return *viewport_; }

 protected:
  void closeEvent(QCloseEvent* event) override;
  void dragEnterEvent(QDragEnterEvent* event) override;
  void dropEvent(QDropEvent* event) override;

 private:
  void add_centre();
  void add_docks();
  void scene_opened();
  void tick();
  void refresh();

  // In menus.cpp.
  void add_menus();
  void add_file_menu();
  void add_run_menu();
  void add_view_menu();
  QAction* add_action(QMenu& menu, const QString& text, const QKeySequence& keys, std::function<void()> action);

  Controller controller_;
  Document document_;
  std::unique_ptr<Viewport> viewport_;
  Exports exports_;
  Banner* error_;
  Banner* fault_;
  QLabel* display_path_;
  QToolBar* toolbar_;
  QAction* play_ = nullptr;
  QAction* export_mesh_ = nullptr;
  QAction* paint_ = nullptr;
  QDockWidget* equations_ = nullptr;
  std::vector<Panel*> panels_;
  QTimer timer_;
  QElapsedTimer since_refresh_;
};

}  // namespace dynascope
