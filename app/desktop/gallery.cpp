#include "app/desktop/gallery.h"

#include <QShortcut>

#include "app/desktop/qt_text.h"
#include "kernels/core/embedded.h"
#include "sim/scene/registry.h"

namespace dynascope {

std::span<const EmbeddedFile> thumbnail_files() noexcept;

QPixmap thumbnail(const std::string& preset) {
  const std::string_view png = find_embedded(thumbnail_files(), preset + ".png");
  QPixmap picture;
  picture.loadFromData(reinterpret_cast<const uchar*>(png.data()), png.size());
  return picture;
}

Gallery::Gallery(const std::function<void(const QString&)>& on_pick) {
  setObjectName("gallery");
  setViewMode(QListView::IconMode);
  setMovement(QListView::Static);
  setResizeMode(QListView::Adjust);
  setVerticalScrollMode(QAbstractItemView::ScrollPerPixel);
  setSelectionMode(QAbstractItemView::NoSelection);
  setFrameShape(QFrame::NoFrame);
  setWordWrap(true);
  setIconSize({176, 99});
  setGridSize({184, 104 + 2 * fontMetrics().height()});
  viewport()->setCursor(Qt::PointingHandCursor);
  for (const std::string& name : preset_names()) {
    const Scene scene = load_preset(name);
    auto* item = new QListWidgetItem(thumbnail(name), qt(scene.title), this);
    item->setToolTip(tooltip_text(scene.description + "\n" + name));
    item->setData(Qt::UserRole, qt(name));
    item->setSizeHint(gridSize() - QSize(2, 2));
  }
  const auto pick = [on_pick](const QListWidgetItem* item) {
    if (item != nullptr) on_pick(item->data(Qt::UserRole).toString());
  };
  connect(this, &QListWidget::itemClicked, this, pick);
  new QShortcut(Qt::Key_Return, this, this, [this, pick] { pick(currentItem()); }, Qt::WidgetShortcut);
}

}  // namespace dynascope
