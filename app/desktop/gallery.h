// The presets, as pictures to click.
#pragma once

#include <QListWidget>
#include <functional>
#include <string>

namespace dynascope {

QPixmap thumbnail(const std::string& preset);

class Gallery : public QListWidget {
 public:
  explicit Gallery(const std::function<void(const QString& preset)>& on_pick);

  [[nodiscard]] QSize sizeHint() const override { return {gridSize().width() + 24, 400}; }
};

}  // namespace dynascope
