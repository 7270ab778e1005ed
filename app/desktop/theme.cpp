#include "app/desktop/theme.h"

#include <QApplication>
#include <QIconEngine>
#include <QPainter>
#include <QPalette>
#include <QSettings>
#include <QSvgRenderer>

namespace dynascope {
namespace {

QPalette palette_for(bool is_light) {
  const auto pick = [&](QRgb dark, QRgb light) { return QColor(is_light ? light : dark); };
  QPalette palette(pick(0x2c3342, 0xe6e9ef), pick(0x1d222e, 0xf1f3f6));
  for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::ToolTipText}) {
    palette.setColor(role, pick(0xe2e6ee, 0x1b2029));
    palette.setColor(QPalette::Disabled, role, pick(0x6a7284, 0x9aa1ae));
  }
  palette.setColor(QPalette::Base, pick(0x141822, 0xffffff));
  palette.setColor(QPalette::AlternateBase, pick(0x1d222e, 0xf1f3f6));
  palette.setColor(QPalette::ToolTipBase, pick(0x2c3342, 0xffffff));
  palette.setColor(QPalette::PlaceholderText, pick(0x949db0, 0x5c6576));
  palette.setColor(QPalette::Highlight, QColor(0x3a78c8));
  palette.setColor(QPalette::HighlightedText, Qt::white);
  palette.setColor(QPalette::Link, pick(0x8db8f2, 0x1c5aa8));
  palette.setColor(QPalette::BrightText, pick(0xf0c060, 0x9a5a00));
  palette.setColor(QPalette::LinkVisited, pick(0xff9a90, 0xb3261e));
  return palette;
}

// SVG paths on a square of 24.
const QHash<QString, const char*>& icon_paths() {
  static const QHash<QString, const char*> paths = {
      {"home", "M3 12 12 4 21 12M6 10V20H10V14H14V20H18V10"},
      {"open", "M3 19V5H9L11 8H19V11M3 19 6 11H22L19 19Z"},
      {"save", "M4 4H17L20 7V20H4ZM8 4V9H15V4M8 20V14H16V20"},
      {"export", "M12 15V3M8 7 12 3 16 7M4 13V20H20V13"},
      {"report", "M6 3H15L19 7V21H6ZM9 17V14M12.5 17V10M16 17V12"},
      {"undo", "M9 5 4 10 9 15M4 10H15A5 5 0 0 1 15 20H11"},
      {"redo", "M15 5 20 10 15 15M20 10H9A5 5 0 0 0 9 20H13"},
      {"paint", "M20 4 10 14M10 14C6 13 7 19 3 20 9 21 12 18 10 14"},
      {"play", "M7 4 20 12 7 20Z"},
      {"pause", "M8 5V19M16 5V19"},
      {"step", "M6 6 15 12 6 18ZM19 5V19"},
      {"back", "M18 6 9 12 18 18ZM5 5V19"},
      {"restart", "M5 4V10H11M5.5 10A7.5 7.5 0 1 1 5 15"},
      {"sweep", "M4 4H10V10H4ZM14 4H20V10H14ZM4 14H10V20H4ZM14 14H20V20H14Z"},
      {"converge", "M3 4C6 17 10 18 21 18M3 21H21"},
      {"probe", "M12 2V8M12 16V22M2 12H8M16 12H22M18 12A6 6 0 1 1 18 11.9Z"},
      {"fit", "M4 9V4H9M15 4H20V9M20 15V20H15M9 20H4V15"},
      {"add", "M12 5V19M5 12H19"},
      {"duplicate", "M9 9H20V20H9ZM5 15H4V4H15V5"},
      {"rename", "M4 20 5 15 16 4 20 8 9 19ZM13 7 17 11"},
      {"delete", "M4 7H20M9 7V4H15V7M6 7 7 20H17L18 7"},
      {"table", "M4 5H20V19H4ZM4 10H20M4 14.5H20M11 5V19"},
      {"search", "M16 10A6 6 0 1 1 16 9.9ZM14.5 14.5 20 20"}};
  return paths;
}

class LineIcon : public QIconEngine {
 public:
  explicit LineIcon(const char* path) : path_(path) {}

  void paint(QPainter* painter, const QRect& area, QIcon::Mode mode, QIcon::State /*state*/) override {
    const QColor ink =
        QApplication::palette().color(mode == QIcon::Disabled ? QPalette::Disabled : QPalette::Active, QPalette::Text);
    QSvgRenderer(QString("<svg viewBox='0 0 24 24'><path d='%1' fill='none' stroke='%2' stroke-width='2' "
                         "stroke-linecap='round' stroke-linejoin='round'/></svg>")
                     .arg(path_, ink.name())
                     .toUtf8())
        .render(painter, area);
  }
  QPixmap pixmap(const QSize& size, QIcon::Mode mode, QIcon::State state) override {
    QPixmap picture(size);
    picture.fill(Qt::transparent);
    QPainter painter(&picture);
    paint(&painter, picture.rect(), mode, state);
    return picture;
  }
  [[nodiscard]] QIconEngine* clone() const override { return new LineIcon(path_); }

 private:
  const char* path_;
};

}  // namespace

bool is_light_theme() { return QApplication::palette().color(QPalette::Base).lightness() > 128; }

void set_theme(bool is_light) {
  QSettings().setValue("theme", is_light ? "light" : "dark");
  apply_theme();
}

void apply_theme() {
  QApplication::setPalette(palette_for(QSettings().value("theme") == "light"));
  // Fusion's own tick boxes all but vanish on a dark background. Setting it again has every widget take the palette.
  qApp->setStyleSheet(
      "::indicator:unchecked { border: 1px solid #6a7284; border-radius: 2px; } QTableView { gridline-color: #6a7284 "
      "}");
}

QIcon icon(const QString& name) {
  return icon_paths().contains(name) ? QIcon(new LineIcon(icon_paths()[name])) : QIcon();
}

}  // namespace dynascope
