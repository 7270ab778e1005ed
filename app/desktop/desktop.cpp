#include "app/desktop/desktop.h"

#include "app/desktop/main_window.h"

#include <QApplication>
#include <QSurfaceFormat>
#include <clocale>

#include <QFileInfo>
#include <QProxyStyle>
#include <QSettings>
#include <QStandardPaths>
#include "kernels/core/error.h"
#include "sim/results/run_folder.h"

namespace dynascope {
namespace {

constexpr const char* kFirstScene = "angiogenesis/tumour-3d";

QPalette dark_palette() {
  QPalette palette(QColor(0x2c, 0x33, 0x42), QColor(0x1d, 0x22, 0x2e));
  for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::ToolTipText}) {
    palette.setColor(role, QColor(0xe2, 0xe6, 0xee));
    palette.setColor(QPalette::Disabled, role, QColor(0x6a, 0x72, 0x84));
  }
  palette.setColor(QPalette::Base, QColor(0x14, 0x18, 0x22));
  palette.setColor(QPalette::AlternateBase, QColor(0x1d, 0x22, 0x2e));
  palette.setColor(QPalette::ToolTipBase, QColor(0x2c, 0x33, 0x42));
  palette.setColor(QPalette::PlaceholderText, QColor(0x94, 0x9d, 0xb0));
  palette.setColor(QPalette::Highlight, QColor(0x3a, 0x78, 0xc8));
  palette.setColor(QPalette::HighlightedText, Qt::white);
  return palette;
}

// Fusion, with tabs narrow enough for every panel's name to fit.
class Style : public QProxyStyle {
 public:
  Style() : QProxyStyle("Fusion") {}
  int pixelMetric(PixelMetric metric, const QStyleOption* option, const QWidget* widget) const override {
    return metric == PM_TabBarTabHSpace ? 10 : QProxyStyle::pixelMetric(metric, option, widget);
  }
};

// Qt reads past most damage, but would wait for ever on a pipe, and takes a long time over a huge file.
void set_damaged_settings_aside() {
  constexpr qint64 kLargest = 1'000'000;
  const QFileInfo file(QStandardPaths::writableLocation(QStandardPaths::GenericConfigLocation) +
                       "/dynascope/dynascope.conf");
  const auto is_readable = [&] {
    return QSettings(file.filePath(), QSettings::IniFormat).status() == QSettings::NoError;
  };
  if (!file.exists() || (file.isFile() && file.size() < kLargest && is_readable())) return;
  std::error_code ignored;
  std::filesystem::rename(file.filePath().toStdString(), file.filePath().toStdString() + ".damaged", ignored);
}

}  // namespace

std::unique_ptr<QApplication> make_application() {
  // With no display, QApplication aborts the process.
  if (qEnvironmentVariableIsEmpty("DISPLAY") && qEnvironmentVariableIsEmpty("WAYLAND_DISPLAY")) {
    throw ResourceError("there is no display for a window. Use 'dynascope run', or see 'dynascope --help'");
  }
  static const QtMessageHandler usual = qInstallMessageHandler([](QtMsgType type, const QMessageLogContext& context,
                                                                  const QString& text) {
    if (type != QtFatalMsg) return usual(type, context, text);
    std::fprintf(stderr, "dynascope: the window failed: %s\nWith no display, use 'dynascope run'.\n", qPrintable(text));
    std::_Exit(3);
  });
  QSurfaceFormat format;
  format.setRenderableType(QSurfaceFormat::OpenGL);
  format.setVersion(4, 5);
  format.setProfile(QSurfaceFormat::CoreProfile);
  QSurfaceFormat::setDefaultFormat(format);
  QApplication::setAttribute(Qt::AA_ShareOpenGLContexts);

  static int count = 1;
  static std::string name = "dynascope";
  static std::array<char*, 2> words = {name.data(), nullptr};
  auto application = std::make_unique<QApplication>(count, words.data());
  // Qt has just adopted the user's locale, under which C libraries would read and write decimal commas.
  std::setlocale(LC_NUMERIC, "C");
  QLocale::setDefault(QLocale::c());
  QApplication::setOrganizationName("dynascope");
  QApplication::setApplicationName("dynascope");
  QApplication::setDesktopFileName("dynascope");
  QApplication::setApplicationVersion(kVersion);
  set_damaged_settings_aside();
  QApplication::setStyle(new Style);
  QApplication::setPalette(dark_palette());
  // Fusion's own tick boxes all but vanish on a dark background.
  application->setStyleSheet("::indicator:unchecked { border: 1px solid #6a7284; border-radius: 2px; }");
  QApplication::setWindowIcon(thumbnail(kFirstScene));
  return application;
}

int run_desktop(const std::string& source, Backend backend) {
  const std::unique_ptr<QApplication> application = make_application();
  MainWindow window(backend, source.empty() ? kFirstScene : source, QApplication::applicationFilePath());
  window.show();
  // For `bench`.
  if (qEnvironmentVariableIsSet("DYNASCOPE_TIME_START")) {
    QObject::connect(&window.viewport(), &QOpenGLWidget::frameSwapped, &window, [&] {
      const LivePicture* picture = window.viewport().picture();
      if (picture == nullptr || picture->frame().clock.step == 0) return;
      std::printf("%.6f\n", std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count());
      window.viewport().disconnect(&window);
      QApplication::exit();
    });
  }
  return QApplication::exec();
}

}  // namespace dynascope
