// The 3D view and its overlay.
#pragma once

#include "app/live/live_picture.h"

#include <QElapsedTimer>
#include <QOpenGLWidget>

#include "app/live/pointer.h"
#include "app/overlay/controls.h"
#include "app/overlay/overlay.h"
#include "sim/formats/image/picture_files.h"

namespace dynascope {

class Viewport : public QOpenGLWidget {
 public:
  // `on_change` gets what the pinned sliders set.
  Viewport(Controller& controller, OnChange on_change, Pointer::Callbacks callbacks);
  ~Viewport() override;

  // Asks for a repaint if there is anything new to show.
  void tick();
  void fit_view();
  // See LivePicture::scale_with.
  void scale_with(const Viewport* other) {
    if (picture_) picture_->scale_with(other == nullptr ? nullptr : other->picture());
  }
  // Waits until the state on screen is that of the paused run.
  void catch_up();
  // The state on screen, at any size.
  Picture photograph(glm::ivec2 size, bool is_transparent = false);
  // See Pointer::take_tool.
  void take_tool(const std::string& type) {
    pointer_.take_tool(type);
    frames_owed_ = 1;
  }
  [[nodiscard]] const Pointer& pointer() const { return pointer_; }
  // The size of what the camera frames, in pixels.
  [[nodiscard]] glm::ivec2 stage() const;
  // Null until OpenGL is up.
  [[nodiscard]] const LivePicture* picture() const { return picture_.get(); }

 protected:
  void initializeGL() override;
  void paintGL() override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;
  void leaveEvent(QEvent* event) override;

 private:
  [[nodiscard]] glm::ivec2 pixels() const;
  [[nodiscard]] std::vector<double> metrics() const;
  void release_gl();
  void fail(const std::string& message);

  Controller& controller_;
  OnChange on_change_;
  std::unique_ptr<LivePicture> picture_;
  std::unique_ptr<Overlay> overlay_;
  Pointer pointer_;
  QElapsedTimer frame_timer_;
  QMetaObject::Connection context_lost_;
  int frames_owed_ = 0;  // to draw for the overlay, which takes a few to lay itself out after an event
  bool was_playing_ = false;
  std::string selected_;
  std::string last_failure_;
};

}  // namespace dynascope
