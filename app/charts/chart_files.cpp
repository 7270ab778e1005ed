#include "app/charts/chart_files.h"

#include <QBuffer>
#include <QGuiApplication>
#include <QPainter>
#include <QPdfWriter>
#include <QSvgGenerator>
#include <clocale>

#include <QLoggingCategory>
#include "app/charts/chart_painter.h"
#include "kernels/core/error.h"

namespace dynascope {
namespace {

// In points: 14 by 8.5 cm.
constexpr QSize kPage(396, 240);

void paint_page(QPaintDevice& page, const Chart& chart, const ChartZoom* zoom) {
  QPainter painter(&page);
  QFont font("DejaVu Sans");
  font.setStyleHint(QFont::SansSerif);
  font.setHintingPreference(QFont::PreferNoHinting);
  font.setPixelSize(9);
  painter.setFont(font);
  paint_chart(painter, QRectF({}, kPage), chart, {.is_for_paper = true, .zoom = zoom != nullptr ? *zoom : ChartZoom{}});
}

}  // namespace

void write_chart(const Path& path, const Chart& chart, const ChartZoom* zoom) {
  const std::string extension = extension_of(path);
  if (extension == ".csv") return write_file(path, format_csv(chart));
  QBuffer bytes;
  bytes.open(QIODevice::WriteOnly);
  if (extension == ".svg") {
    QSvgGenerator page;
    page.setOutputDevice(&bytes);
    page.setResolution(72);
    page.setSize(kPage);
    page.setViewBox(QRect({}, kPage));
    page.setTitle(QString::fromStdString(chart.name).toHtmlEscaped());
    page.setDescription("Dynascope");
    paint_page(page, chart, zoom);
  } else if (extension == ".pdf") {
    QPdfWriter page(&bytes);
    page.setResolution(72);
    page.setPageLayout({QPageSize(kPage, "", QPageSize::ExactMatch), QPageLayout::Portrait, {}});
    page.setTitle(QString::fromStdString(chart.name));
    page.setCreator("Dynascope");
    paint_page(page, chart, zoom);
  } else {
    throw InputError(path.string() + ": a plot's name must end in .svg, .pdf or .csv");
  }
  write_file(path, bytes.data().toStdString());
}

QImage chart_image(const Chart& chart) {
  QImage page(kPage * 3, QImage::Format_RGB32);
  page.fill(Qt::white);
  page.setDevicePixelRatio(3);
  paint_page(page, chart, nullptr);
  return page;
}

HeadlessPainting::HeadlessPainting() {
  static std::array<std::string, 3> words = {"dynascope", "-platform", "offscreen"};
  static std::array<char*, 4> arguments;
  static int count = 0;
  if (QCoreApplication::instance() != nullptr) return;
  QLoggingCategory::setFilterRules("default.warning=false");  // about a desktop that it has no need of
  // Qt takes its own options out of these.
  arguments = {words[0].data(), words[1].data(), words[2].data(), nullptr};
  count = words.size();
  application_ = std::make_unique<QGuiApplication>(count, arguments.data());
  std::setlocale(LC_ALL, "C");
}

HeadlessPainting::~HeadlessPainting() = default;

}  // namespace dynascope
