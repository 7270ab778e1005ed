#include "app/desktop/self_timing.h"

#include "app/desktop/main_window.h"

#include <QApplication>
#include <QPushButton>

#include "app/desktop/import_dialog.h"

namespace dynascope {
namespace {

double steady_seconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

// It acts as a user does who answers at once. A stall is a gap between two turns of the event loop.
class TimedImport : public QTimer {
 public:
  TimedImport(MainWindow& window, const QString& purpose, const QString& file)
      : QTimer(&window), window_(window), starts_(window.controller().status().starts) {
    connect(this, &QTimer::timeout, this, [this] { turn(); });
    connect(&window.viewport(), &QOpenGLWidget::frameSwapped, this, [this] { note_picture(); });
    start(1);
    window.document().open(file);
    dialog_ = dynamic_cast<ImportDialog*>(window.findChild<QDialog*>("import"));
    if (dialog_ == nullptr || !dialog_->choose(purpose)) QApplication::exit(1);
  }

 private:
  void turn() {
    constexpr double kWatchedAfterwards = 1;
    const double now = steady_seconds();
    stall_ = std::max(stall_, now - std::exchange(last_turn_, now));
    if (previewed_ == 0 && dialog_ != nullptr && !dialog_->is_reading()) {
      dialog_->repaint();
      previewed_ = steady_seconds();
      dialog_->findChild<QPushButton*>("import it")->click();
    }
    // It was refused.
    if (previewed_ > 0 && !window_.controller().is_busy() && window_.controller().status().starts == starts_)
      QApplication::exit(1);
    if (pictured_ == 0 || now < pictured_ + kWatchedAfterwards) return;
    std::printf("%.4f %.4f %.4f\n", previewed_ - began_, pictured_ - previewed_, stall_);
    stop();
    QApplication::exit();
  }

  void note_picture() {
    const LivePicture& picture = *window_.viewport().picture();
    if (pictured_ == 0 && picture.shown_start() > starts_ && picture.renderer().is_complete())
      pictured_ = steady_seconds();
  }

  MainWindow& window_;
  Index starts_;
  ImportDialog* dialog_ = nullptr;
  double began_ = steady_seconds();
  double last_turn_ = began_;
  double previewed_ = 0;
  double pictured_ = 0;
  double stall_ = 0;
};

}  // namespace

void time_if_asked(MainWindow& window) {
  const QString import = qEnvironmentVariable("DYNASCOPE_TIME_IMPORT");
  if (import.isEmpty() && !qEnvironmentVariableIsSet("DYNASCOPE_TIME_START")) return;
  auto* waiting = new QObject(&window);
  QObject::connect(&window.viewport(), &QOpenGLWidget::frameSwapped, waiting, [&window, import, waiting] {
    const LivePicture* picture = window.viewport().picture();
    if (picture == nullptr || picture->frame().clock.step == 0) return;
    window.viewport().disconnect(waiting);
    if (import.isEmpty()) {
      std::printf("%.6f\n", steady_seconds());
      return QApplication::exit();
    }
    QTimer::singleShot(500, &window, [&window, import] {
      new TimedImport(window, import.section('\n', 0, 0), import.section('\n', 1));
    });
  });
}

}  // namespace dynascope
