// Lays out the desktop app, and keeps its parts in step with the session.
#pragma once

#include "app/desktop/viewport.h"

#include <QLabel>
#include <QMainWindow>
#include <QTimer>

#include <QSplitter>
#include "app/desktop/autosave.h"
#include "app/desktop/banner.h"
#include "app/desktop/document.h"
#include "app/desktop/exports.h"
#include "app/desktop/object_tree.h"
#include "app/desktop/parameters_panel.h"
#include "app/desktop/probes_panel.h"
#include "app/desktop/start_page.h"
#include "app/desktop/timeline_panel.h"

namespace dynascope {

class SweepWindow;

class MainWindow : public QMainWindow {
 public:
  // Throws if `source` cannot be opened. `program` is the dynascope executable, which exports start.
  MainWindow(Backend backend, const std::string& source, const QString& program, QSize size = {1560, 940});
  ~MainWindow() override;

  [[nodiscard]] Controller& controller() { return controller_; }
  [[nodiscard]] Document& document() { return document_; }
  [[nodiscard]] Viewport& viewport() { return *viewport_; }
  // It takes the place of the panels, and leaves the picture a strip.
  void show_start_page(bool is_shown);
  // Null unless a branch is shown beside the open one.
  [[nodiscard]] Controller* compared() { return comparison_ ? &comparison_->controller : nullptr; }

 protected:
  void closeEvent(QCloseEvent* event) override;
  void dragEnterEvent(QDragEnterEvent* event) override;
  void dropEvent(QDropEvent* event) override;

 private:
  struct Comparison {
    Comparison(Controller& leader, const std::string& name, const Pointer::Callbacks& callbacks)
        : branch(name), starts(leader.status().starts), controller(leader, name), viewport(controller, {}, callbacks) {}

    std::string branch;
    Index starts;
    Controller controller;
    Viewport viewport;
  };

  [[nodiscard]] Pointer::Callbacks pointer_callbacks();
  void set_from_overlay(const std::string& key, const Value& value);
  void compare(const std::string& branch);
  [[nodiscard]] std::vector<BranchResults> plotted_branches() const;
  SweepWindow& show_sweeps();
  void offer_recovery();
  void add_centre();
  void add_docks();
  void add_opening_bar();
  void scene_opened();
  void show_equations();
  void tick();
  void refresh();

  // In menus.cpp.
  void add_menus();
  void add_file_menu();
  void add_run_menu();
  void add_probe_menu();
  void add_edit_menu();
  void add_view_menu();
  void add_help_menu();
  QAction* add_action(QMenu& menu, const QString& text, const QKeySequence& keys, std::function<void()> action);

  Controller controller_;
  Document document_;
  std::unique_ptr<Viewport> viewport_;
  std::unique_ptr<Comparison> comparison_;
  QString program_;
  Exports exports_;
  std::unique_ptr<SweepWindow> sweeps_;
  Autosave autosave_;
  Banner* error_;
  Banner* fault_;
  Banner* obstacle_;
  Banner* sites_;
  Banner* recovery_;
  StartPage* start_page_ = nullptr;
  QList<QWidget*> behind_start_page_;
  QWidget* opening_ = nullptr;
  QElapsedTimer since_idle_;
  ObjectTree* objects_ = nullptr;
  ParametersPanel* parameters_ = nullptr;
  QSplitter* pictures_ = nullptr;
  TimelinePanel* timeline_ = nullptr;
  ProbesPanel* probes_ = nullptr;
  QDockWidget* metrics_ = nullptr;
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
