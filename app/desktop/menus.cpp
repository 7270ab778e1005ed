// The main window's menus, toolbar and shortcuts.
#include "app/desktop/main_window.h"
#include "app/desktop/sweep_window.h"

#include <QActionGroup>
#include <QComboBox>
#include <QDockWidget>
#include <QMenuBar>
#include <QMessageBox>
#include <QToolBar>
#include <QToolButton>

#include <QStatusBar>
#include "app/desktop/manual.h"
#include "app/desktop/theme.h"
#include "app/live/new_probe.h"
#include "sim/results/run_folder.h"

namespace dynascope {
namespace {

QAction* with_icon(const QString& name, QAction* action) {
  action->setIcon(icon(name));
  return action;
}

void add_menu_button(QToolBar& toolbar, const QString& name, QMenu& menu) {
  auto* button = new QToolButton;
  button->setIcon(icon(name));
  button->setText(menu.menuAction()->iconText());
  button->setMenu(&menu);
  button->setPopupMode(QToolButton::InstantPopup);
  button->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
  button->setFocusPolicy(Qt::NoFocus);
  toolbar.addWidget(button);
}

void toggle_lines(const SimulationType& type, const std::string& output, View& view) {
  for (Layer& layer : view.layers) {
    if (layer.settings.word("source") == output) return layer.settings.set("visible", !layer.settings.flag("visible"));
  }
  if (view.layers.size() < kMaxLayers)
    view.layers.emplace_back(make_layer(type, output, "lines")).settings.set("source", output);
}

}  // namespace

QAction* MainWindow::add_action(QMenu& menu, const QString& text, const QKeySequence& keys,
                                std::function<void()> action) {
  QAction* added = menu.addAction(text, keys, this, [this, action = std::move(action)] {
    // No exception may pass through Qt's event loop.
    controller_.report_errors(action);
  });
  added->setObjectName(added->iconText());
  added->setToolTip(keys.isEmpty() ? added->iconText() : added->iconText() + " (" + keys.toString() + ")");
  return added;
}

void MainWindow::add_file_menu() {
  QMenu& file = *menuBar()->addMenu("&File");
  toolbar_->addAction(with_icon("home", add_action(file, "S&tart page", QKeySequence::New,
                                                   [this] { show_start_page(start_page_->isHidden()); })));
  toolbar_->addAction(
      with_icon("open", add_action(file, "&Open...", QKeySequence::Open, [this] { document_.choose_and_open(); })));
  add_action(file, "A&dd a file to the scene...", QKeySequence("Ctrl+I"), [this] { document_.choose_and_add(); });
  add_action(file, "Open a &folder of clouds...", {}, [this] { document_.choose_and_open_folder(); });
  QMenu* recent = file.addMenu("Open &recent");
  recent->setObjectName("recent");
  connect(recent, &QMenu::aboutToShow, this, [this, recent] {
    recent->clear();
    for (const QString& path : Document::recent_files()) {
      recent->addAction(QString(path).replace('&', "&&"), this, [this, path] { document_.open(path); });
    }
    if (recent->isEmpty()) recent->addAction("No files yet")->setEnabled(false);
  });
  toolbar_->addAction(with_icon("save", add_action(file, "&Save", QKeySequence::Save, [this] { document_.save(); })));
  add_action(file, "Save &as...", QKeySequence("Ctrl+Shift+S"), [this] { document_.save_as(); });
  file.addSeparator();

  QMenu& exports = *file.addMenu("&Export");
  add_action(exports, "&Picture (PNG)...", QKeySequence("Ctrl+E"), [this] { exports_.picture(); });
  add_action(exports, "&Results now (VTK, CSV)...", QKeySequence("Ctrl+Shift+E"), [this] { exports_.results(); });
  export_mesh_ = add_action(exports, "Me&sh (PLY, OBJ, STL and more)...", {}, [this] { exports_.mesh(); });
  add_action(exports, "&Isosurface (STL, PLY, VTP)...", {}, [this] { exports_.isosurface(); });
  add_action(exports, "&Metrics (CSV)...", {}, [this] { exports_.metrics(); });
  add_action(exports, "Pro&bes and tracks (CSV)...", {}, [this] { exports_.probes(); });
  add_action(exports, "&Checkpoint (HDF5)...", {}, [this] { exports_.checkpoint(); });
  exports.addSeparator();
  add_action(exports, "Fi&lm (MP4, WebM, GIF)...", {}, [this] { exports_.video(); });
  add_action(exports, "&Frames (PNG)...", {}, [this] { exports_.frames(); });
  add_action(exports, "&Time series (VTK)...", {}, [this] { exports_.time_series(); });
  add_menu_button(*toolbar_, "export", exports);
  toolbar_->addAction(with_icon(
      "report", add_action(file, "Re&port...", QKeySequence::Print, [this] { exports_.report(plotted_branches()); })));
  file.addSeparator();
  add_action(file, "&Quit", QKeySequence("Ctrl+Q"), [this] { close(); });
}

void MainWindow::add_run_menu() {
  QMenu& run = *menuBar()->addMenu("&Run");
  play_ = add_action(run, "Pause", Qt::Key_Space, [this] { controller_.toggle_play(); });
  play_->setToolTip("Play or pause (Space)");
  QAction* step = add_action(run, "&Step", Qt::Key_Period, [this] { controller_.track(controller_.session().step()); });
  QAction* back = add_action(run, "Step &back", Qt::Key_Comma, [this] {
    controller_.seek({.steps = std::max<Index>(controller_.status().clock.step - 1, 0)});
  });
  QAction* restart = add_action(run, "&Restart", Qt::Key_R, [this] { document_.restart(); });
  for (QAction* action :
       {with_icon("restart", restart), with_icon("back", back), with_icon("pause", play_), with_icon("step", step)}) {
    auto* button = new QToolButton;
    button->setObjectName(action == play_ ? "play" : "");
    button->setDefaultAction(action);
    button->setAutoRaise(action != play_);
    button->setFocusPolicy(Qt::TabFocus);
    if (action == play_) button->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    if (action == play_) button->setMinimumWidth(fontMetrics().horizontalAdvance("Pause") + 40);
    timeline_->add_control(button);
  }
  add_action(run, "Replay with &edits", QKeySequence("Shift+R"), [this] { controller_.replay(); });

  auto* speed = new QComboBox;
  speed->setObjectName("playback speed");
  speed->setToolTip("Playback speed, as a multiple of the scene's pace");
  speed->setFocusPolicy(Qt::TabFocus);
  for (const double factor : {0.1, 0.25, 0.5, 1.0, 2.0, 4.0, 10.0}) speed->addItem(QString("%1×").arg(factor), factor);
  speed->addItem("Full", 0.0);
  speed->setAccessibleName("Playback speed");
  speed->setCurrentIndex(speed->findData(1.0));
  connect(speed, &QComboBox::currentIndexChanged, this,
          [this, speed] { controller_.set_speed(speed->currentData().toDouble()); });
  timeline_->add_control(speed);
  run.addSeparator();
  const auto shift_speed = [speed](int by) {
    speed->setCurrentIndex(std::clamp(speed->currentIndex() + by, 0, speed->count() - 1));
  };
  add_action(run, "&Faster", Qt::Key_BracketRight, [=] { shift_speed(1); });
  add_action(run, "S&lower", Qt::Key_BracketLeft, [=] { shift_speed(-1); });
  run.addSeparator();
  toolbar_->addSeparator();
  toolbar_->addAction(
      with_icon("sweep", add_action(run, "S&weep...", QKeySequence("Ctrl+R"), [this] { show_sweeps(); })));
  toolbar_->addAction(
      with_icon("converge", add_action(run, "Con&verge...", {}, [this] { show_sweeps().study_grid(); })));
}

void MainWindow::add_probe_menu() {
  QMenu& probe = *menuBar()->addMenu("&Probe");
  const auto add_tool = [&](const QString& text, const QKeySequence& keys, const std::string& type,
                            const QString& hint) {
    add_action(probe, text, keys, [=, this] {
      if (type.empty() && viewport_->pointer().tool().empty()) controller_.selected.clear();
      show_start_page(false);
      viewport_->take_tool(type);
      viewport_->setFocus();
      if (comparison_) comparison_->viewport.take_tool("");
      statusBar()->showMessage(hint, 6000);
    });
  };
  add_tool("&Point, grain or vessel", Qt::Key_P, "point",
           "Click where the probe goes. With the brush off, a double-click drops one too.");
  add_tool("&Line", Qt::Key_L, "line", "Drag from one end of the line to the other.");
  add_tool("B&ox", Qt::Key_O, "box", "Drag from one corner of the box to the other.");
  add_tool("&Cancel", Qt::Key_Escape, "", "");
  probe.addSeparator();
  for (const auto& [text, type] :
       {std::pair("&Features", "features"), {"&Histogram", "histogram"}, {"&Spectrum of a field", "spectrum"}}) {
    add_action(probe, text, {}, [this, type = type] {
      if (viewport_->picture() != nullptr && viewport_->picture()->frame().type == controller_.status().scene->type)
        pointer_callbacks().on_probe(new_probe(viewport_->picture()->frame(), controller_.view(), type));
    });
  }
  toolbar_->addSeparator();
  add_menu_button(*toolbar_, "probe", probe);
}

void MainWindow::add_view_menu() {
  QMenu& view = *menuBar()->addMenu("&View");
  toolbar_->addSeparator();
  toolbar_->addAction(with_icon("fit", add_action(view, "&Fit", Qt::Key_F, [this] { viewport_->fit_view(); })));
  for (int axis = 0; axis < 3; ++axis) {
    const QString letter = QChar("XYZ"[axis]);
    QAction* look = add_action(view, "Look along &" + letter.toLower(), QKeySequence(letter), [this, axis] {
      look_along(controller_.view().settings, axis);
      viewport_->fit_view();
    });
    look->setIconText(letter);
    toolbar_->addAction(look);
  }
  add_action(view, "Zoom &in", QKeySequence("+"), [this] { Pointer::turn_wheel(controller_.view().settings, 1); });
  add_action(view, "Zoom &out", QKeySequence("-"), [this] { Pointer::turn_wheel(controller_.view().settings, -1); });
  for (const auto& [text, colour] : {std::pair("&Light background", "#ffffff"), {"&Dark background", "#10141f"}}) {
    add_action(view, text, {}, [this, colour = colour] {
      document_.change_view("Background", [&](View& shown) { shown.settings.set("background", colour); });
    });
  }
  view.addSeparator();
  add_action(view, "Domain's o&utline", {}, [this] {
    document_.change_view(
        "Outline", [](View& shown) { shown.settings.set("outline", !shown.settings.flag("outline")); }, false);
  });
  QAction* blocks = add_action(view, "&Refined blocks", {}, [this] {
    document_.change_view(
        "Refined blocks", [this](View& shown) { toggle_lines(*controller_.status().scene->type, "blocks", shown); },
        false);
  });
  connect(&view, &QMenu::aboutToShow, this, [this, blocks] {
    blocks->setEnabled(controller_.has_scene() && controller_.status().scene->type->find_output("blocks") != nullptr);
  });
  view.addSeparator();
  auto* themes = new QActionGroup(this);
  for (const bool is_light : {true, false}) {
    QAction* theme =
        themes->addAction(add_action(view, is_light ? "Light &theme" : "Dark t&heme", {}, [this, is_light] {
          set_theme(is_light);
          objects_->rebuild();
        }));
    theme->setCheckable(true);
    theme->setChecked(is_light == is_light_theme());
  }
  add_action(view, "Full &screen", Qt::Key_F11, [this] { setWindowState(windowState() ^ Qt::WindowFullScreen); });
  view.addSeparator();
  for (const QDockWidget* dock : findChildren<QDockWidget*>()) view.addAction(dock->toggleViewAction());
  QAction* movable = view.addAction("&Movable panels");
  movable->setObjectName("Movable panels");
  movable->setCheckable(true);
  // Title bars are what they are dragged and floated by, but take room.
  connect(movable, &QAction::toggled, this, [this](bool is_movable) {
    for (QDockWidget* dock : findChildren<QDockWidget*>()) {
      const std::unique_ptr<QWidget> old(dock->titleBarWidget());
      if (!is_movable) dock->setFloating(false);
      dock->setTitleBarWidget(is_movable ? nullptr : new QWidget);
    }
  });
}

void MainWindow::add_edit_menu() {
  QMenu& edit = *menuBar()->addMenu("&Edit");
  QAction* undo = document_.history().createUndoAction(this, "&Undo");
  QAction* redo = document_.history().createRedoAction(this, "&Redo");
  undo->setShortcut(QKeySequence::Undo);
  redo->setShortcuts({QKeySequence("Ctrl+Shift+Z"), QKeySequence("Ctrl+Y")});
  undo->setIconText("Undo");
  redo->setIconText("Redo");
  edit.addActions({with_icon("undo", undo), with_icon("redo", redo)});
  toolbar_->addSeparator();
  toolbar_->addActions({undo, redo});
  edit.addSeparator();
  edit.addActions(objects_->commands());
  add_action(edit, "Copy as &Python", QKeySequence("Ctrl+Shift+C"), [this] { exports_.copy_as_python(); });
  add_action(edit, "Go to the &objects", QKeySequence("Ctrl+T"), [this] {
    show_start_page(false);
    objects_->parentWidget()->show();
    objects_->parentWidget()->raise();
    objects_->setFocus();
  });
  add_action(edit, "&Find a setting", QKeySequence::Find, [this] {
    if (!start_page_->isHidden()) return start_page_->setFocus();
    document_.on_reveal("");
    parameters_->begin_search();
  });
  edit.addSeparator();
  paint_ = add_action(edit, "&Paint", Qt::Key_B, [this] { controller_.view().brush.set("on", paint_->isChecked()); });
  paint_->setCheckable(true);
  paint_->setToolTip("Dragging paints (B). The Brush panel has its radius and value");
  toolbar_->addAction(with_icon("paint", paint_));
}

void MainWindow::add_menus() {
  toolbar_->setObjectName("toolbar");
  toolbar_->setMovable(false);
  toolbar_->setIconSize({18, 18});
  toolbar_->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
  add_file_menu();
  add_edit_menu();
  add_run_menu();
  add_probe_menu();
  add_view_menu();
  add_help_menu();
}

void MainWindow::add_help_menu() {
  QMenu& help = *menuBar()->addMenu("&Help");
  for (const auto& [text, page] :
       {std::pair("&Tutorials", "tutorials.md"), {"&Building a scene", "workbench.md"}, {"M&anual", "using.md"}}) {
    add_action(help, text, {}, [this, page = page] {
      auto* manual = dynamic_cast<Manual*>(findChild<QTextBrowser*>("manual"));
      (manual != nullptr ? manual : new Manual(*this))->show_page(page);
    });
  }
  add_action(help, "&Mouse and keys", Qt::Key_F1, [this] {
    QMessageBox::about(
        this, "Mouse and keys",
        QString(
            "Dynascope %1\n\nDrag to orbit. Drag with the right button, or with Shift, to pan. Scroll to zoom. In the "
            "view, the arrow keys orbit, or with Shift pan, and + and - zoom. Ctrl+T goes to the objects.\n\n"
            "Click an object to select it, and drag its arrows, rings and square to move, turn and scale it. Ctrl "
            "turns "
            "snapping off. Ctrl+D duplicates it, F2 renames it, H hides it, and Delete deletes it.\n\n"
            "Space plays and pauses, the full stop takes one step, and R restarts. [ and ] change the speed. "
            "F fits the view, and X, Y and Z look along an axis.\n\n"
            "B turns the brush on, and then Ctrl and a drag orbits. On a parameter map, a click takes the values.\n\n"
            "Rest the pointer to read a value, click to keep the reading, and double-click to drop a probe. "
            "L and O draw a line and a box.\n\n"
            "Drag the timeline to go back; the comma goes back one step. A change made there begins a branch.\n\n"
            "Drop a scene, a checkpoint, an exported picture or an input on the window to open it.")
            .arg(kVersion));
  });
}

}  // namespace dynascope
