#include "app/desktop/manual.h"

#include <QFileInfo>
#include <QShortcut>

#include "app/desktop/start_page.h"
#include "kernels/core/embedded.h"

namespace dynascope {

std::span<const EmbeddedFile> manual_files() noexcept;

Manual::Manual(QWidget& parent) : QTextBrowser(&parent) {
  setObjectName("manual");
  setWindowFlag(Qt::Window);
  setWindowTitle("Manual (Alt+Left goes back)");
  setOpenExternalLinks(true);
  document()->setDocumentMargin(18);
  new QShortcut(Qt::Key_Escape, this, this, [this] { close(); });
  resize(QSize(760, 800).boundedTo(parent.size()));
}

void Manual::show_page(const QString& name) {
  setSource(QUrl(name), QTextDocument::MarkdownResource);
  show();
  raise();
  activateWindow();
}

QVariant Manual::loadResource(int type, const QUrl& name) {
  const QString path = name.path();
  const std::string_view file = find_embedded(manual_files(), QFileInfo(path).fileName().toStdString());
  const QByteArray bytes = QByteArrayView(file).toByteArray();
  if (type != QTextDocument::ImageResource)
    return bytes.isEmpty() ? QByteArray("That page is in Dynascope's source folder.") : bytes;
  QImage picture = path.contains("thumbnails/")
                       ? thumbnail(path.section("thumbnails/", 1).chopped(4).toStdString()).toImage()
                       : QImage::fromData(bytes);
  picture.setDevicePixelRatio(std::max(picture.width() / (width() - 60.0), 1.0));
  return picture;
}

}  // namespace dynascope
