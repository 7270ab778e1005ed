// The manual and the tutorials, inside the window.
#pragma once

#include <QTextBrowser>

namespace dynascope {

class Manual : public QTextBrowser {
 public:
  explicit Manual(QWidget& parent);

  // By its file's name in docs/.
  void show_page(const QString& name);
  QVariant loadResource(int type, const QUrl& name) override;
};

}  // namespace dynascope
