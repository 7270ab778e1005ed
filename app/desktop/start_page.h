// What the window opens with: the presets by subject, recent scenes, and the way in for the user's own file.
#pragma once

#include <QLineEdit>
#include <QListWidget>
#include <functional>

namespace dynascope {

QPixmap thumbnail(const std::string& preset);

class StartPage : public QWidget {
 public:
  struct Callbacks {
    std::function<void(const QString& source)> on_open;
    std::function<void()> on_own_file;
    std::function<void()> on_leave;
  };
  explicit StartPage(const Callbacks& callbacks);

 protected:
  void showEvent(QShowEvent* event) override;

 private:
  void add_presets();
  void filter();

  QLineEdit* search_;
  QListWidget* subjects_;
  QListWidget* recent_;
  QListWidget* presets_;
  QWidget* recent_heading_;
  QWidget* nothing_;
};

}  // namespace dynascope
