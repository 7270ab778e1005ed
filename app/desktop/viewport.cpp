#include "app/desktop/viewport.h"

#include <QDeadlineTimer>
#include <QMouseEvent>
#include <QOpenGLContext>
#include <QThread>

#include "app/overlay/annotations.h"
#include "app/overlay/cursor.h"
#include "app/overlay/object_marks.h"
#include "app/overlay/offscreen_renderer.h"
#include "kernels/core/error.h"

namespace dynascope {
namespace {

constexpr int kFramesToSettle = 3;

int button_number(Qt::MouseButton button) {
  if (button == Qt::LeftButton) return 0;
  return button == Qt::RightButton ? 1 : 2;
}

}  // namespace

Viewport::Viewport(Controller& controller, OnChange on_change, Pointer::Callbacks callbacks)
    : controller_(controller),
      on_change_(std::move(on_change)),
      pointer_(controller, std::move(callbacks), [this](glm::vec2 place) {
        makeCurrent();
        return picture_->renderer().depth_at(place);
      }) {
  setObjectName(controller.follows() ? "compared viewport" : "viewport");
  setAccessibleName("3D view");
  setMouseTracking(true);
  setFocusPolicy(Qt::StrongFocus);
  setMinimumSize(240, 160);
}

Viewport::~Viewport() {
  disconnect(context_lost_);
  release_gl();
}

void Viewport::release_gl() {
  makeCurrent();
  picture_.reset();
  overlay_.reset();
  doneCurrent();
}

void Viewport::fail(const std::string& message) {
  if (std::exchange(last_failure_, message) == message) return;
  // Not from within a paint event: showing the message changes the layout.
  QMetaObject::invokeMethod(this, [this, message] { controller_.on_error(message); }, Qt::QueuedConnection);
}

void Viewport::initializeGL() {
  context_lost_ = connect(context(), &QOpenGLContext::aboutToBeDestroyed, this, [this] { release_gl(); });
  try {
    require_gl_version();
    overlay_ = std::make_unique<Overlay>();
    picture_ = std::make_unique<LivePicture>(controller_);
  } catch (const std::exception& error) {
    fail(error.what());
  }
  frame_timer_.start();
}

glm::ivec2 Viewport::pixels() const {
  const QSize scaled = size() * devicePixelRatioF();
  return {scaled.width(), scaled.height()};
}

glm::ivec2 Viewport::stage() const { return pixels() - glm::ivec2(0, picture_ ? picture_->strip() : 0); }

void Viewport::tick() {
  if (isVisible() && !isValid())
    fail("drawing needs OpenGL 4.5. Update the graphics driver, or set LIBGL_ALWAYS_SOFTWARE=1");
  if (std::exchange(was_playing_, controller_.status().playing) != controller_.status().playing) frames_owed_ = 1;
  if (std::exchange(selected_, controller_.selected) != controller_.selected) frames_owed_ = 1;
  if (picture_ && pointer_.poll(picture_->frame())) frames_owed_ = std::max(frames_owed_, 1);
  if (const auto shape = pointer_.tool().empty() ? Qt::ArrowCursor : Qt::CrossCursor; shape != cursor().shape())
    setCursor(shape);
  if (picture_ && (frames_owed_ > 0 || picture_->is_stale())) update();
}

void Viewport::paintGL() {
  if (!picture_) return;
  frames_owed_ = std::max(frames_owed_ - 1, 0);
  const auto scale = static_cast<float>(devicePixelRatioF());
  try {
    picture_->draw(defaultFramebufferObject(), pixels(), scale);
  } catch (const std::exception& error) {
    fail(error.what());
    glBindFramebuffer(GL_FRAMEBUFFER, defaultFramebufferObject());
  }
  overlay_->begin(pixels(), picture_->strip(), scale, static_cast<float>(frame_timer_.restart()) / 1000);
  pointer_.resize(stage());
  draw_object_marks(pointer_, picture_->frame(), controller_.status(), controller_.view());
  const glm::vec2 taken =
      draw_annotations(picture_->renderer(), picture_->frame(), controller_.view(), metrics(), picture_->rates());
  if (!overlay_->wants_mouse()) draw_cursor(pointer_, picture_->frame(), controller_.view());
  // They would fill a narrow picture.
  if (controller_.has_scene() && !controller_.follows() && width() > 420)
    pinned_controls(*controller_.status().settings, controller_.view().pinned, taken, on_change_);
  overlay_->end();
}

void Viewport::fit_view() {
  if (picture_)
    fit(controller_.view().settings, picture_->frame().bounds,
        static_cast<float>(stage().x) / static_cast<float>(stage().y));
}

Picture Viewport::photograph(glm::ivec2 size, bool is_transparent) {
  if (!picture_) throw ResourceError("there is no picture to export, because OpenGL could not start");
  makeCurrent();
  Frame frame = picture_->frame();
  frame.metrics = metrics();
  return OffscreenRenderer(size).take(frame, controller_.view(), is_transparent);
}

std::vector<double> Viewport::metrics() const {
  const bool are_its_own = controller_.has_scene() && picture_->frame().type == controller_.status().scene->type;
  return are_its_own ? controller_.status().metrics : std::vector<double>();
}

void Viewport::catch_up() {
  const QDeadlineTimer limit(20'000);
  while (picture_ && isVisible() && last_failure_.empty() && picture_->lacks_data() && !limit.hasExpired()) {
    makeCurrent();
    paintGL();
    QThread::msleep(2);
  }
  update();
}

void Viewport::mousePressEvent(QMouseEvent* event) {
  if (!picture_) return;
  mouseMoveEvent(event);
  overlay_->press_mouse(button_number(event->button()), true);
  if (!overlay_->wants_mouse()) {
    const Qt::KeyboardModifiers keys = event->modifiers();
    return pointer_.press(button_number(event->button()), keys.testFlag(Qt::ShiftModifier),
                          keys.testFlag(Qt::ControlModifier), picture_->frame());
  }
  // ImGui must see the press where it happened, before the pointer moves on.
  repaint();
}

void Viewport::mouseDoubleClickEvent(QMouseEvent* event) {
  if (!picture_ || overlay_->wants_mouse() || event->button() != Qt::LeftButton ||
      pointer_.has_cursor(picture_->frame()))
    return mousePressEvent(event);
  pointer_.drop_probe(picture_->frame());
}

void Viewport::mouseReleaseEvent(QMouseEvent* event) {
  if (!picture_) return;
  if (!pointer_.is_dragging()) repaint();
  overlay_->press_mouse(button_number(event->button()), false);
  pointer_.release(picture_->frame());
  frames_owed_ = kFramesToSettle;
}

void Viewport::mouseMoveEvent(QMouseEvent* event) {
  if (!picture_) return;
  const QPointF at = event->position() * devicePixelRatioF();
  const glm::vec2 position(at.x(), at.y());
  const bool was_over_controls = overlay_->wants_mouse();
  overlay_->move_mouse(pointer_.is_dragging() ? glm::vec2(-1e6F) : position);
  const bool had_reading = pointer_.reading().has_value();
  pointer_.move(position, stage(), picture_->frame());
  if (overlay_->wants_mouse()) pointer_.leave();
  if (had_reading || was_over_controls || overlay_->wants_mouse() || event->buttons() != Qt::NoButton ||
      pointer_.selected_shape() != nullptr || pointer_.has_cursor(picture_->frame()))
    frames_owed_ = kFramesToSettle;
}

void Viewport::wheelEvent(QWheelEvent* event) {
  Pointer::turn_wheel(controller_.view().settings, event->angleDelta().y() / 120.0);
}

void Viewport::keyPressEvent(QKeyEvent* event) {
  constexpr float kStride = 0.05F;
  static const std::map<int, glm::vec2> drags = {{Qt::Key_Left, {-kStride, 0}},
                                                 {Qt::Key_Right, {kStride, 0}},
                                                 {Qt::Key_Up, {0, -kStride}},
                                                 {Qt::Key_Down, {0, kStride}}};
  Settings& view = controller_.view().settings;
  const int key = event->key();
  if (!drags.contains(key) || !picture_) return QOpenGLWidget::keyPressEvent(event);
  if (!event->modifiers().testFlag(Qt::ShiftModifier)) return orbit(view, drags.at(key));
  pan(view, picture_->frame().bounds, static_cast<float>(stage().x) / static_cast<float>(stage().y), drags.at(key));
}

void Viewport::leaveEvent(QEvent* /*event*/) {
  if (overlay_) overlay_->move_mouse(glm::vec2(-1e6F));
  pointer_.leave();
  frames_owed_ = kFramesToSettle;
}

}  // namespace dynascope
