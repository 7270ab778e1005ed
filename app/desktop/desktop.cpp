#include "app/desktop/desktop.h"

#include "app/desktop/main_window.h"

#include <QApplication>
#include <QSurfaceFormat>
#include <clocale>

#include <QFileInfo>
#include <QProxyStyle>
#include <QSettings>
#include <QStandardPaths>
#include "app/desktop/self_timing.h"
#include "app/desktop/theme.h"
#include "kernels/core/error.h"
#include "sim/results/run_folder.h"

namespace dynascope {
namespace {

constexpr const char* kFirstScene = "angiogenesis/tumour-3d";

// Fusion, with tabs narrow enough for every panel's name to fit.
class Style : public QProxyStyle {
 public:
  Style() : QProxyStyle("Fusion") {}
  int pixelMetric(PixelMetric metric, const QStyleOption* option, const QWidget* widget) const override {
    return metric == PM_TabBarTabHSpace ? 9 : QProxyStyle::pixelMetric(metric, option, widget);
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
  apply_theme();
  QApplication::setWindowIcon(thumbnail(kFirstScene));
  return application;
}

int run_desktop(const std::string& source, Backend backend) {
  const std::unique_ptr<QApplication> application = make_application();
  MainWindow window(backend, source.empty() ? kFirstScene : source, QApplication::applicationFilePath());
  if (source.empty()) window.show_start_page(true);
  window.show();
  time_if_asked(window);
  return QApplication::exec();
}

}  // namespace dynascope
