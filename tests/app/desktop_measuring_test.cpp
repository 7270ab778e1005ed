#include "tests/app/desktop_fixture.h"

#include <sys/stat.h>

#include <QAbstractButton>
#include <QProgressDialog>
#include <csignal>

#include "app/desktop/chart_view.h"
#include "app/desktop/transfer_editor.h"
#include "sim/base/text.h"

namespace dynascope {
namespace {

using namespace std::string_literals;
using testing::HasSubstr;

class MeasuringWindow : public Desktop {
 protected:
  void open_text(const std::string& scene) {
    open(folder_.with("scene.toml", scene));
    pause();
    come_to_rest();
  }
  [[nodiscard]] std::vector<Path> autosaves() const {
    std::vector<Path> found;
    std::error_code ignored;
    for (const auto& entry : std::filesystem::directory_iterator(folder_ / "data/dynascope/autosave", ignored)) {
      if (exists(entry.path() / "work.toml")) found.push_back(entry.path() / "work.toml");
    }
    return found;
  }
};

constexpr const char* kRamp = R"(simulation = "reaction"
parameters = {equations = "du/dt = 0*lap(u)\nu(0) = x + 10*y", size = [8, 4, 4], resolution = 64})";

TEST_F(MeasuringWindow, ThePointerReadsAValueAndDrawsLinesAndBoxes) {
  open_text(kRamp);
  const Viewport& viewport = window_->viewport();
  const auto reading = [&] {
    return viewport.pointer().reading() ? parse_number(viewport.pointer().reading()->rows[0].value).value_or(0) : 0;
  };
  mouse(QTest::MouseMove, viewport, place_of({3, 2}));
  ASSERT_TRUE(soon([&] { return reading() > 0; }));
  EXPECT_NEAR(reading(), 23, 0.2);
  mouse(QTest::MouseClick, viewport, place_of({3, 2}));
  mouse(QTest::MouseMove, viewport, place_of({6, 3}));
  QTest::qWait(600);
  EXPECT_NEAR(reading(), 23, 0.2);

  for (const Qt::Key tool : {Qt::Key_L, Qt::Key_O}) {
    press(tool);
    drag(viewport, place_of({1, 1}), place_of({5, 2}));
  }
  ASSERT_TRUE(soon([&] { return status().results.probes->size() == 2; }));
  EXPECT_NEAR(status().results.probes->at(0).curve.back().second, 25, 0.2);
  EXPECT_NEAR(status().results.probes->at(1).values[3], 4 * 18, 1.5);
  screenshot("tools");
  press(Qt::Key_Z, Qt::ControlModifier);
  EXPECT_EQ(view().probes.size(), 1);
}

TEST_F(MeasuringWindow, APlotZoomsTakesLogarithmsAndKeepsAUsersCurve) {
  open_text(std::string(kRamp) + "\nprobes.cut = {type = 'line'}");
  ASSERT_TRUE(soon([&] { return window_->findChild<QWidget*>("plot cut") != nullptr; }));
  find<QDockWidget>("Metrics").raise();
  auto& plot = static_cast<ChartView&>(find("plot cut"));
  ASSERT_TRUE(soon([&] { return plot.frame().across.high == 8; }));
  QWheelEvent wheel(plot.frame().area.center(), {}, {}, {0, 360}, Qt::NoButton, {}, Qt::NoScrollPhase, false);
  QApplication::sendEvent(&plot, &wheel);
  EXPECT_NEAR(plot.frame().across.high - plot.frame().across.low, 8 * 0.512, 1e-9);
  find<QAction>("plot cut Logarithmic up").trigger();
  plot.add_references_from(folder_.with("paper.csv", "x;u\n0;20,5\n8;28\n"));
  ASSERT_TRUE(soon([&] { return plot.chart().log_y && plot.chart().curves.size() == 2; }));
  EXPECT_TRUE(parse_scene(format_scene(window_->controller().scene(), "."), "saved").view == view());
  export_to("plot cut Export (SVG, PDF, CSV)", "cut");
  EXPECT_THAT(contents(folder_ / "cut.svg"), HasSubstr("paper"));
}

TEST_F(MeasuringWindow, AProbeIsRenamedUnlessTheNameIsTaken) {
  open_text(std::string(kRamp) + "\nprobes.a = {type = 'line'}\nprobes.b = {type = 'box'}");
  show_panel("Probes");
  const auto rename = [&](const std::string& name) {
    when_asked([&](QWidget& dialog) {
      type_into(*dialog.findChild<QLineEdit*>(), name);
      QTest::keyClick(dialog.findChild<QLineEdit*>(), Qt::Key_Return);
    });
    find<QAbstractButton>("rename probe").click();
  };
  rename("b");
  EXPECT_THAT(banner("error"), HasSubstr("nother probe is named"));
  rename("cut");
  ASSERT_TRUE(soon([&] { return window_->findChild<QWidget*>("plot cut") != nullptr; }));
  screenshot("renamed");
  press(Qt::Key_Z, Qt::ControlModifier);
  EXPECT_EQ(view().probes[0].name, "a");
}

TEST_F(MeasuringWindow, TheOpacityCurveIsShapedOverTheHistogramAndAnIsosurfaceExported) {
  open_text(R"toml(simulation = "reaction"
    layers.fog = {type = "volume"}
    layers.shell = {type = "isosurface"}
    [parameters]
    equations = "du/dt = 0*lap(u)\nu(0) = exp(-hypot(x - 2, y - 2, z - 2))"
    size = [4, 4, 4]
    resolution = 24
    dimensions = 3)toml");
  show_panel("Layers");
  auto& editor = static_cast<TransferEditor&>(find("transfer function"));
  ASSERT_TRUE(soon([&] { return !editor.histogram().empty(); }));
  drag(editor, {editor.width() / 4, editor.height() / 2}, {editor.width() / 4, 0});
  const OpacityCurve curve = parse_opacity_curve(view().layers[0].settings.word("opacity_curve"));
  ASSERT_EQ(curve.size(), 4);
  EXPECT_GT(opacity_at(curve, 0.24), 0.9);
  find<QAction>("Light background").trigger();
  screenshot("transfer");
  for (const std::string name : {"shell.stl", "shell.ply", "shell.vtp"}) {
    export_to("Isosurface (STL, PLY, VTP)", name);
    EXPECT_TRUE(eventually([&] { return contents(folder_ / name).size() > 2000; })) << name;
  }
}

TEST_F(MeasuringWindow, DraggingTheTimelineGoesBackBitForBit) {
  open_small("fluid/cavity");
  enter("reynolds", "60");
  go_to("step 4000");
  const auto& track = static_cast<TimelineTrack&>(find("timeline"));
  const QRect place = track.geometry();
  drag(track, {track.width() - 10, 10}, {static_cast<int>(track.x_of(1000)), 10});
  come_to_rest();
  EXPECT_EQ(track.geometry(), place);
  EXPECT_NEAR(status().clock.step, 1000, static_cast<double>(status().furthest_step) / 100);
  Executor executor(window_->controller().session().executor().backend());
  dynascope::Run again(executor, *status().scene);
  again.advance(status().clock.step);
  EXPECT_EQ(again.state_hash(), live_hash());
}

TEST_F(MeasuringWindow, KeysAreSetInThePanelAndAFilmCanBeCancelled) {
  open_small("fluid/cavity");
  pause();
  show_panel("Film");
  type_into(find<QLineEdit>("key time"), "2,5");
  find<QAbstractButton>("Key the camera").click();
  find<QComboBox>("key parameter").setCurrentText("reynolds");
  type_into(find<QLineEdit>("key value"), "70");
  find<QAbstractButton>("Key the value").click();
  ASSERT_EQ(view().keys.size(), 1);
  EXPECT_TRUE((parameters_in_film(view().keys, 0, 2.5) == Changes{{"reynolds", 70.0}}));
  screenshot("film");

  if (!has_program("ffmpeg")) GTEST_SKIP() << "no ffmpeg";
  export_to("Film (MP4, WebM, GIF)", "long",
            {{"seconds", "60"}, {"to", "1"}, {"orbit", "1"}, {"width", "320"}, {"height", "200"}});
  ASSERT_TRUE(soon([&] {
    const auto* progress = window_->findChild<QProgressDialog*>();
    return progress != nullptr && progress->value() > 0;
  })) << banner("error");
  window_->findChild<QProgressDialog*>()->findChild<QAbstractButton*>()->click();
  ASSERT_TRUE(soon([&] {
    QApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
    return window_->findChild<QProgressDialog*>() == nullptr;
  }));
  for (const auto& entry : std::filesystem::directory_iterator(folder_.path()))
    EXPECT_THAT(entry.path().filename().string(), testing::Not(HasSubstr("long")));
  EXPECT_EQ(banner("error"), "");
}

TEST_F(MeasuringWindow, WorkIsOfferedBackAfterAKillButNotAfterAQuit) {
  Scene scene = small("fluid/cavity");
  scene.edits = {{3, "reynolds", 60.0}};
  write_scene(scene, folder_ / "work.toml");
  {
    Process killed(program({folder_ / "work.toml"}));
    ASSERT_TRUE(eventually([&] { return autosaves().size() == 1 && read_scene(autosaves()[0]).opens_at > 3; }));
    open_small("reaction/gray-scott");
    EXPECT_EQ(banner("recovery"), "") << "a window that is open keeps its own";
    window_.reset();
    kill(killed.id(), SIGKILL);
    killed.wait();
  }
  ASSERT_EQ(autosaves().size(), 1);
  const Index step = read_scene(autosaves()[0]).opens_at.value_or(0);
  open_small("reaction/gray-scott");
  EXPECT_THAT(banner("recovery"), HasSubstr(std::to_string(step)));
  screenshot("recovery");
  find<QAbstractButton>("Recover it").click();
  ASSERT_TRUE(soon([&] { return status().scene->type->name == "fluid" && status().clock.step == step; }));
  EXPECT_EQ(number("reynolds"), 60);
  window_.reset();
  EXPECT_TRUE(autosaves().empty());
}

TEST_F(MeasuringWindow, DamagedSettingsAndAutosavesDoNotStopAStart) {
  const Path settings = folder_ / "config/dynascope/dynascope.conf";
  make_folder(settings.parent_path());
  make_folder(folder_ / "data/dynascope/autosave/old");
  write_file(folder_ / "data/dynascope/autosave/old/work.toml", "simulation = [");
  write_scene(small("fluid/cavity"), folder_ / "work.toml");
  const std::vector<std::function<void()>> damages = {
      [&] { write_file(settings, "[General\n\0\xff=@Variant(\\0\\0\\0\\v\\x7f\\xff\\xff\\xff)"s); },
      [&] { write_file(settings, "[General]\nrecent=@Variant(\\0\\0\\0\\v\\x7f\\xff\\xff\\xff)\n"); },
      [&] { mkfifo(settings.c_str(), 0600); }, [&] { make_folder(settings); }};
  for (std::size_t i = 0; i < damages.size(); ++i) {
    std::filesystem::remove_all(settings);
    damages[i]();
    std::vector<std::string> words = program({folder_ / "work.toml"});
    words.insert(words.begin(), {"env", "XDG_CONFIG_HOME=" + folder_ / "config"});
    const Process started(words);
    EXPECT_TRUE(eventually([&] { return autosaves().size() == i + 2; })) << i;
    kill(started.id(), SIGKILL);
  }
}

}  // namespace
}  // namespace dynascope
