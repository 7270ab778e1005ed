// The real window, driven by mouse and key events, in a locale with a decimal comma.
#pragma once

#include "app/desktop/main_window.h"

#include <gmock/gmock.h>

#include <QApplication>
#include <QComboBox>
#include <QDialog>
#include <QLineEdit>
#include <QMenu>
#include <QMessageBox>
#include <QMimeData>
#include <QSlider>
#include <QTest>
#include <clocale>

#include <QDockWidget>
#include <QScreen>
#include "app/desktop/desktop.h"
#include "app/desktop/import_dialog.h"
#include "sim/scene/scene_file.h"
#include "tests/support/files.h"
#include "tests/support/scenes.h"

namespace dynascope {

// The thread sanitizer slows a run tenfold.
#ifdef __SANITIZE_THREAD__
constexpr int kPatienceInMilliseconds = 900'000;
#else
constexpr int kPatienceInMilliseconds = 90'000;
#endif

inline bool soon(const std::function<bool()>& holds) { return QTest::qWaitFor(holds, kPatienceInMilliseconds); }

// Through the window system's entry point, so Qt finds the widget under the pointer as it does for a real mouse.
inline void mouse(QTest::MouseAction action, const QWidget& widget, QPoint at,
                  Qt::MouseButton button = Qt::LeftButton) {
  QTest::mouseEvent(action, widget.window()->windowHandle(), action == QTest::MouseMove ? Qt::NoButton : button, {},
                    widget.mapTo(widget.window(), at));
}

inline void drag(const QWidget& widget, QPoint from, QPoint to) {
  mouse(QTest::MouseMove, widget, from);
  mouse(QTest::MousePress, widget, from);
  for (int i = 1; i <= 4; ++i) {
    mouse(QTest::MouseMove, widget, from + (to - from) * i / 4);
    QTest::qWait(30);
  }
  mouse(QTest::MouseRelease, widget, to);
}

inline void type_into(QLineEdit& field, const std::string& text) {
  QTest::keyClick(&field, Qt::Key_A, Qt::ControlModifier);
  QTest::keyClicks(&field, qt(text));
}

// Runs `answer` on the next modal dialog.
inline void when_asked(const std::function<void(QWidget&)>& answer) {
  QTimer::singleShot(20, [answer] {
    if (QWidget* dialog = QApplication::activeModalWidget()) return answer(*dialog);
    when_asked(answer);
  });
}

inline void press_when_asked(QMessageBox::StandardButton button) {
  when_asked([button](QWidget& dialog) {
    QTest::mouseClick(dynamic_cast<QMessageBox&>(dialog).button(button), Qt::LeftButton);
  });
}

class Desktop : public testing::Test {
 protected:
  static void SetUpTestSuite() {
    static const TemporaryFolder settings;
    setenv("XDG_CONFIG_HOME", settings.path().c_str(), 1);
    setenv("LOCPATH", (build_folder() / "locales").c_str(), 1);
    setenv("LC_ALL", "de_DE.UTF-8", 1);
    if (std::getenv("DISPLAY") != nullptr) application() = make_application();
  }
  static void TearDownTestSuite() { application().reset(); }
  static std::unique_ptr<QApplication>& application() {
    static std::unique_ptr<QApplication> instance;
    return instance;
  }

  void SetUp() override {
    setenv("XDG_DATA_HOME", (folder_ / "data").c_str(), 1);
    if (!application()) GTEST_SKIP() << "no display";
  }

  void open(const std::string& source, QSize size = {1280, 800}) {
    window_ = std::make_unique<MainWindow>(gpu_info().usable ? Backend::Cuda : Backend::Cpu, source, qt(program({})[0]),
                                           size);
    window_->show();
    window_->activateWindow();
    ASSERT_TRUE(QTest::qWaitForWindowActive(window_.get()));
    ASSERT_TRUE(soon(
        [&] { return window_->viewport().picture() != nullptr && window_->viewport().picture()->frames_shown() > 1; }));
  }
  void open_small(const std::string& preset) {
    write_scene(small(preset), folder_ / "small.toml");
    open(folder_ / "small.toml");
  }

  template <class Widget = QWidget>
  Widget& find(const QString& name) const {
    // Widgets of an earlier scene linger, hidden, until Qt deletes them.
    return *window_->findChildren<Widget*>(name).last();
  }
  [[nodiscard]] const SessionStatus& status() const { return window_->controller().status(); }
  [[nodiscard]] double number(const char* key) const { return status().settings->number(key); }
  [[nodiscard]] std::string banner(const char* name) const {
    return find(name).isVisible() ? find(name).findChild<QLabel*>()->text().toStdString() : "";
  }

  void press(Qt::Key key, Qt::KeyboardModifiers modifiers = {}) {
    window_->activateWindow();
    ASSERT_TRUE(QTest::qWaitForWindowActive(window_.get()));
    window_->viewport().setFocus();
    QTest::keyClick(window_->windowHandle(), key, modifiers);
  }
  void pause() {
    press(Qt::Key_Space);
    ASSERT_TRUE(soon([&] { return !status().playing && !window_->controller().is_busy(); }));
  }
  void enter(const QString& key, const std::string& text) {
    type_into(find<QLineEdit>(key), text);
    QTest::keyClick(&find<QLineEdit>(key), Qt::Key_Return);
  }
  // The import dialog, once it has read its file.
  ImportDialog& importing() const {
    const auto shown = [] { return dynamic_cast<ImportDialog*>(QApplication::activeModalWidget()); };
    EXPECT_TRUE(soon([&] { return shown() != nullptr && !shown()->is_reading(); }));
    return *shown();
  }
  void choose_purpose(const QString& words) const { importing().choose(words); }
  void confirm_import() const { importing().findChild<QPushButton*>("import it")->click(); }
  // As the open scene's input if it can be that, and otherwise for what the dialog suggests.
  void drop_input(const std::string& file) {
    drop(file);
    choose_purpose("open scene's input");
    confirm_import();
  }
  void reveal(const std::string& key) const {
    dynamic_cast<ParametersPanel&>(*find<QDockWidget>("Parameters").widget()).reveal(key);
    QTest::qWait(200);
  }
  void drop(const std::string& file) {
    QMimeData data;
    data.setUrls({QUrl::fromLocalFile(qt(file))});
    QDragEnterEvent arrive({500, 300}, Qt::CopyAction, &data, Qt::LeftButton, {});
    QDropEvent release({500, 300}, Qt::CopyAction, &data, Qt::LeftButton, {});
    QApplication::sendEvent(window_->windowHandle(), &arrive);
    QApplication::sendEvent(window_->windowHandle(), &release);
  }
  void export_to(const QString& action, const std::string& name,
                 const std::vector<std::pair<QString, std::string>>& options = {}) {
    when_asked([&](QWidget& dialog) {
      for (const auto& [key, text] : options) {
        type_into(*dialog.findChild<QLineEdit*>(key), text);
        Q_EMIT dialog.findChild<QLineEdit*>(key)->editingFinished();
      }
      type_into(*dialog.findChild<QLineEdit*>("path"), folder_ / name);
      QTest::keyClick(dialog.findChild<QLineEdit*>("path"), Qt::Key_Return);
    });
    find<QAction>(action).trigger();
  }
  QPoint place_of(Double3 point) {
    const Box domain = window_->viewport().picture()->frame().bounds;
    const glm::vec2 size = window_->viewport().stage();
    const glm::vec2 at = Camera(window_->controller().view().settings, domain, size.x / size.y)
                             .place_of(DomainTransform(domain).point(point)) *
                         size;
    return QPointF(at.x, at.y).toPoint();
  }
  [[nodiscard]] View& view() const { return window_->controller().view(); }
  void show_panel(const QString& title) const { find<QDockWidget>(title).raise(); }
  void come_to_rest() {
    ASSERT_TRUE(soon([&] {
      return !window_->controller().is_busy() && !status().playing &&
             window_->viewport().picture()->frame().clock.step == status().clock.step;
    }));
  }
  void go_to(const std::string& time) {
    enter("go to", time);
    come_to_rest();
  }
  void double_click(QPoint at) const {
    mouse(QTest::MouseMove, window_->viewport(), at);
    mouse(QTest::MouseDClick, window_->viewport(), at);
  }
  // Where DYNASCOPE_SCREENSHOTS names a folder, for the manual and for looking at.
  void screenshot(const std::string& name, QWidget* other = nullptr) const {
    const char* folder = std::getenv("DYNASCOPE_SCREENSHOTS");
    if (folder == nullptr) return;
    QTest::qWait(2500);
    (other != nullptr ? other : window_.get())->grab().save(qt(Path(folder) / (name + ".png")));
  }
  std::string live_hash() {
    std::string hash;
    window_->controller().session().with_run([&](dynascope::Run& run) { hash = run.state_hash(); }).get();
    return hash;
  }

  TemporaryFolder folder_;
  std::unique_ptr<MainWindow> window_;
};

}  // namespace dynascope
