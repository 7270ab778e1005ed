#include "app/viewer/viewer.h"

#include "app/live/live_picture.h"

#include <GLFW/glfw3.h>
#include <fmt/format.h>

#include <thread>

#include "app/live/pointer.h"
#include "app/overlay/annotations.h"
#include "app/overlay/cursor.h"
#include "app/overlay/overlay.h"
#include "app/viewer/panel.h"
#include "kernels/core/error.h"

namespace dynascope {
namespace {

using Window = std::unique_ptr<GLFWwindow, void (*)(GLFWwindow*)>;

Window open_window() {
  if (glfwInit() == GLFW_FALSE) throw ResourceError("there is no display for a window. Use 'dynascope run' instead");
  glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 4);
  glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 5);
  glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
  glfwWindowHint(GLFW_SCALE_TO_MONITOR, GLFW_TRUE);
  Window window(glfwCreateWindow(1280, 760, "Dynascope", nullptr, nullptr), [](GLFWwindow*) { glfwTerminate(); });
  if (!window)
    throw ResourceError("a window needs OpenGL 4.5. Update the graphics driver, or set LIBGL_ALWAYS_SOFTWARE=1");
  glfwMakeContextCurrent(window.get());
  glfwSwapInterval(1);
  return window;
}

class Viewer {
 public:
  explicit Viewer(Controller& controller)
      : controller_(controller),
        window_(open_window()),
        picture_(controller),
        pointer_(controller,
                 {[this](Index gesture, const Stroke&) { gestures_.push_back(gesture); },
                  [this](const Changes& picked) {
                    for (const auto& [key, value] : picked) controller_.set(key, value);
                  },
                  [this](const Probe& probe) { controller_.view().probes.push_back(probe); }},
                 [this](glm::vec2 place) { return picture_.renderer().depth_at(place); }) {
    controller.on_error = [this](const std::string& message) { error_ = message; };
    GLFWwindow* window = window_.get();
    glfwSetWindowUserPointer(window, this);
    glfwSetKeyCallback(
        window, [](GLFWwindow* w, int key, int, int action, int modifiers) { of(w).on_key(key, action, modifiers); });
    glfwSetCharCallback(window, [](GLFWwindow* w, unsigned character) { of(w).overlay_.type(character); });
    glfwSetCursorPosCallback(window, [](GLFWwindow* w, double x, double y) { of(w).on_move({x, y}); });
    glfwSetMouseButtonCallback(window, [](GLFWwindow* w, int button, int action, int modifiers) {
      of(w).on_button(button, action == GLFW_PRESS, modifiers);
    });
    glfwSetScrollCallback(window, [](GLFWwindow* w, double, double notches) { of(w).on_wheel(notches); });
    glfwSetDropCallback(window, [](GLFWwindow* w, int, const char** paths) { of(w).controller_.open(paths[0]); });
    glfwSetWindowRefreshCallback(window, [](GLFWwindow* w) { of(w); });
  }

  void run() {
    constexpr double kFrameTime = 1.0 / 60;
    for (double last = glfwGetTime(); glfwWindowShouldClose(window_.get()) == GLFW_FALSE;) {
      std::this_thread::sleep_for(std::chrono::duration<double>(last + 0.95 * kFrameTime - glfwGetTime()));
      glfwPollEvents();
      const bool was_busy = controller_.is_busy();
      controller_.poll();
      const double seconds = glfwGetTime() - last;
      last += seconds;
      if (pointer_.poll(picture_.frame()) || was_busy) frames_owed_ = kFramesToSettle;
      if (frames_owed_ > 0 || picture_.is_stale()) draw(static_cast<float>(seconds));
    }
  }

 private:
  // ImGui takes a few frames to lay itself out after an event.
  static constexpr int kFramesToSettle = 3;

  static Viewer& of(GLFWwindow* window) {
    Viewer& viewer = *static_cast<Viewer*>(glfwGetWindowUserPointer(window));
    viewer.frames_owed_ = kFramesToSettle;
    return viewer;
  }

  [[nodiscard]] glm::ivec2 size() const {
    glm::ivec2 pixels;
    glfwGetFramebufferSize(window_.get(), &pixels.x, &pixels.y);
    return glm::max(pixels, 1);
  }

  [[nodiscard]] glm::vec2 stage() const { return size() - glm::ivec2(0, picture_.strip()); }

  void draw(float seconds) {
    frames_owed_ = std::max(frames_owed_ - 1, 0);
    float scale = 1;
    glfwGetWindowContentScale(window_.get(), &scale, nullptr);
    try {
      picture_.draw(0, size(), scale);
    } catch (const std::exception& error) {
      error_ = error.what();
    }
    overlay_.begin(size(), picture_.strip(), scale, seconds);
    draw_annotations(picture_.renderer(), picture_.frame(), controller_.view(), controller_.status().metrics,
                     fmt::format("{} · {}", picture_.rates(), picture_.path().name()));
    if (!overlay_.wants_mouse()) draw_cursor(pointer_, picture_.frame(), controller_.view());
    if (shows_panel_) draw_panel(controller_, equations_);
    draw_messages(controller_, error_);
    overlay_.end();
    glfwSwapBuffers(window_.get());
  }

  void toggle_full_screen() const {
    GLFWmonitor* monitor = glfwGetPrimaryMonitor();
    if (glfwGetWindowMonitor(window_.get()) != nullptr || monitor == nullptr) {
      return glfwSetWindowMonitor(window_.get(), nullptr, 80, 80, 1280, 760, GLFW_DONT_CARE);
    }
    const GLFWvidmode* mode = glfwGetVideoMode(monitor);
    glfwSetWindowMonitor(window_.get(), monitor, 0, 0, mode->width, mode->height, mode->refreshRate);
  }

  void on_key(int key, int action, int modifiers) {
    if (!overlay_.wants_keyboard()) {
      if (action == GLFW_PRESS) on_shortcut(key);
    } else if (action != GLFW_RELEASE) {
      // ImGui sees one state of the keys in a frame, so each press gets frames of its own.
      draw(0);
      overlay_.press_key(key, (modifiers & GLFW_MOD_CONTROL) != 0, (modifiers & GLFW_MOD_SHIFT) != 0);
      draw(0);
    }
  }

  void on_shortcut(int key) {
    if (Settings& brush = controller_.view().brush; key == GLFW_KEY_B && brush.schema().has("on"))
      brush.set("on", !brush.flag("on"));
    if (key == GLFW_KEY_U && !gestures_.empty()) {
      controller_.take_back(gestures_.back());
      gestures_.pop_back();
    }
    Settings& view = controller_.view().settings;
    const bool looks = key >= GLFW_KEY_X && key <= GLFW_KEY_Z;
    if (looks) look_along(view, key - GLFW_KEY_X);
    if (looks || key == GLFW_KEY_F) fit(view, picture_.frame().bounds, stage().x / stage().y);
    if (key == GLFW_KEY_P) pointer_.drop_probe(picture_.frame());
    if (key == GLFW_KEY_SPACE) controller_.toggle_play();
    if (key == GLFW_KEY_PERIOD) controller_.track(controller_.session().step());
    if (key == GLFW_KEY_R) controller_.restart();
    if (key == GLFW_KEY_TAB) shows_panel_ = !shows_panel_;
    if (key == GLFW_KEY_F11) toggle_full_screen();
    if (key == GLFW_KEY_ESCAPE || key == GLFW_KEY_Q) glfwSetWindowShouldClose(window_.get(), GLFW_TRUE);
  }

  void on_move(glm::vec2 position) {
    glm::ivec2 logical;
    glfwGetWindowSize(window_.get(), &logical.x, &logical.y);
    position *= glm::vec2(size()) / glm::vec2(glm::max(logical, 1));
    overlay_.move_mouse(position);
    pointer_.move(position, stage(), picture_.frame());
    if (overlay_.wants_mouse() && !pointer_.is_dragging()) pointer_.leave();
  }

  void on_button(int button, bool down, int modifiers) {
    if (button > GLFW_MOUSE_BUTTON_MIDDLE) return;
    // ImGui must see the pointer arrive, and the press where it happened, before the pointer moves on.
    if (overlay_.wants_mouse()) draw(0);
    overlay_.press_mouse(button, down);
    if (overlay_.wants_mouse()) draw(0);
    if (!down) pointer_.release(picture_.frame());
    if (!down || overlay_.wants_mouse()) return;
    pointer_.press(button, (modifiers & GLFW_MOD_SHIFT) != 0, (modifiers & GLFW_MOD_CONTROL) != 0, picture_.frame());
  }

  void on_wheel(double notches) {
    if (overlay_.wants_mouse()) return overlay_.turn_wheel(static_cast<float>(notches));
    Pointer::turn_wheel(controller_.view().settings, notches);
  }

  Controller& controller_;
  Window window_;
  LivePicture picture_;
  Overlay overlay_;
  Pointer pointer_;
  std::vector<Index> gestures_;
  EquationsBox equations_;
  std::string error_;
  bool shows_panel_ = true;
  int frames_owed_ = kFramesToSettle;
};

}  // namespace

void run_viewer(const std::string& source, Backend backend) {
  Controller controller(backend);
  controller.open_or_throw(source);
  Viewer(controller).run();
}

}  // namespace dynascope
