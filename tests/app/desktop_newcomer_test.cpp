// A newcomer's two first jobs, as recorded clicks and keys that an X server of 1280 x 720 gives to the program itself.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <csignal>
#include <sstream>

#include "sim/scene/shapes.h"
#include "tests/support/files.h"
#include "tests/support/scenes.h"

namespace dynascope {
namespace {

class Newcomer : public testing::Test {
 protected:
  void SetUp() override {
    if (!has_program("xvfb-run") || !has_program("xdotool")) GTEST_SKIP() << "no Xvfb, or no xdotool";
    const std::string start = R"(echo "$DISPLAY $XAUTHORITY $$" > "$0.new"; mv "$0.new" "$0"; exec "$1")";
    // A server that resets when xdotool leaves it drops a program that is just connecting.
    window_.emplace(std::vector<std::string>{"env", "--chdir", work_.path(), "XDG_CONFIG_HOME=" + folder_ / "config",
                                             "XDG_DATA_HOME=" + folder_ / "data", "xvfb-run", "-a", "-s",
                                             "-screen 0 1280x720x24 -dpi 96 -noreset", "sh", "-c", start,
                                             folder_ / "screen", program({})[0]});
    ASSERT_TRUE(eventually([&] { return !contents(folder_ / "screen").empty(); }));
    std::istringstream(contents(folder_ / "screen")) >> display_ >> authority_ >> program_;
    await(" Dynascope$");
  }
  void TearDown() override {
    if (program_ > 0) kill(program_, SIGKILL);
    if (window_) window_->wait();
  }

  std::string xdotool(std::vector<std::string> words) {
    words.insert(words.begin(),
                 {"env", "LC_ALL=C.UTF-8", "DISPLAY=" + display_, "XAUTHORITY=" + authority_, "xdotool"});
    return Process(words).wait().out;
  }
  // Until a window's title matches, and then for it to draw itself.
  void await(const std::string& title) {
    if (HasFatalFailure()) return;
    ASSERT_TRUE(eventually([&] { return !xdotool({"search", "--onlyvisible", "--name", title}).empty(); })) << title;
    xdotool({"sleep", "2"});
  }
  void click(int x, int y) {
    ++actions_;
    xdotool({"mousemove", std::to_string(x), std::to_string(y), "sleep", "0.3", "click", "1", "sleep", "1"});
  }
  void enter(const std::string& text) {
    ++actions_;
    xdotool({"key", "ctrl+a", "type", text});
    xdotool({"key", "Return"});
  }
  // No path is typed, since on a busy machine the list of completions in Qt's dialog loses keys.
  void pick_file(const std::string& name, const std::string& text) {
    std::ignore = work_.with(name, text);
    click(110, 92);
    await("^Open$");
    click(480, 185);  // the only file
    click(890, 473);  // Open
    await("^Import");
  }
  // What the window has after running for a while.
  Scene saved() {
    EXPECT_LT(actions_, 15);
    xdotool({"sleep", "3", "mousemove", "640", "400", "key", "ctrl+s"});
    await("^Save the scene");
    enter("saved.toml");
    EXPECT_TRUE(eventually([&] { return !contents(work_ / "saved.toml").empty(); }));
    Scene scene = read_scene(work_ / "saved.toml");
    EXPECT_GT(scene.view.settings.integer("opens_at"), 0) << "it was not running";
    return scene;
  }

  TemporaryFolder folder_;
  TemporaryFolder work_;
  std::optional<Process> window_;
  std::string display_;
  std::string authority_;
  pid_t program_ = 0;
  int actions_ = 0;
};

TEST_F(Newcomer, GetsThePressureDropOfTheirPipe) {
  Mesh pipe = make_shape("tube", {16, 16, 100});
  for (Double3& p : pipe.vertices) p = {p.z + 300, p.x, p.y};
  pick_file("my pipe.obj", as_obj(pipe));
  click(930, 576);  // Open
  await("^my pipe ");
  click(285, 280);  // the ring at its left end
  click(335, 292);  // Make it an inlet
  await("^my pipe[*]");
  click(95, 574);  // Play
  Scene scene = saved();
  // The same on fewer cells, against Poiseuille's law.
  scene.parameters.set("resolution", Index{77});
  Executor cpu(Backend::Cpu);
  dynascope::Run run(cpu, scene);
  run.advance_to(scene.end);
  const double drop = 32 * 998e-6 * 0.1 * scene.parameters.number("inlet.speed") / (0.016 * 0.016);
  EXPECT_GT(drop, 0);
  EXPECT_NEAR(run.metric("mean_pressure_drop"), drop, 0.05 * drop);
}

TEST_F(Newcomer, GetsGrainsMovingInTheirMachineOfTwoParts) {
  Mesh both = make_shape("cup", {200, 200, 120});
  const std::size_t of_bowl = both.triangles.size();
  both.add_box({{-85, -4, -57}, {85, 4, -15}});
  std::string text = as_obj({both.vertices, {}}) + "o Bowl\n";
  for (std::size_t i = 0; const auto& [a, b, c] : both.triangles)
    text += fmt::format("{}f {} {} {}\n", i++ == of_bowl ? "o Paddle\n" : "", a + 1, b + 1, c + 1);
  pick_file("mixer.obj", text);
  click(300, 163);  // Grains in this machine
  click(930, 576);  // Open
  await("^mixer ");
  click(490, 322);   // the paddle, through the bowl
  click(1190, 356);  // Rotation
  enter("40");
  await("^mixer[*]");
  click(95, 574);  // Play
  Executor cpu(Backend::Cpu);
  dynascope::Run run(cpu, saved());
  run.advance_to({.time = 0.4});
  EXPECT_GT(run.metric("paddle_power"), 0);
  EXPECT_EQ(run.metric("lost") + run.metric("removed"), 0);
}

}  // namespace
}  // namespace dynascope
