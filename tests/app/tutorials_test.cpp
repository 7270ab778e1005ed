// The tutorials of docs/tutorials.md, step by step.
#include "tests/app/desktop_fixture.h"

#include <QAbstractButton>

#include <fmt/format.h>
#include "app/desktop/chart_view.h"
#include "sim/formats/mesh/mesh_reader.h"

namespace dynascope {
namespace {

using std::filesystem::exists;
using testing::HasSubstr;

class Tutorials : public Desktop {
 protected:
  void click(const QString& name) const {
    QTest::mouseClick(&find<QAbstractButton>(name), Qt::LeftButton, {}, {8, find(name).height() / 2});
  }
  void open_at(const std::string& preset, const char* quality) {
    Scene scene = load_preset(preset);
    scene.set_quality(quality);
    write_scene(scene, folder_ / "start.toml");
    open(folder_ / "start.toml");
  }
  void compare() {
    ASSERT_TRUE(soon([&] { return find("compare").isEnabled(); }));
    click("compare");
    ASSERT_TRUE(soon([&] {
      return window_->compared()->has_scene() && window_->compared()->status().clock.step == status().clock.step &&
             !window_->compared()->status().playing;
    }));
    QTest::qWait(300);
  }
  // Over the last fifth of a curve.
  [[nodiscard]] double late_mean(const QString& plot, int branch) const {
    const Points& points = static_cast<ChartView&>(find("plot " + plot)).chart().curves.at(branch).points;
    double sum = 0;
    int count = 0;
    for (const auto& [time, value] : points) {
      if (time >= 0.8 * points.back().first) sum += value, ++count;
    }
    return sum / count;
  }
};

class TutorialsAtTwiceTheScale : public Tutorials {
 protected:
  static void SetUpTestSuite() {
    setenv("QT_SCALE_FACTOR", "2", 1);
    Tutorials::SetUpTestSuite();
    unsetenv("QT_SCALE_FACTOR");
  }
};

TEST_F(TutorialsAtTwiceTheScale, PaintBreakAndRewindGrayScott) {
  open_at("reaction/gray-scott", "low");
  ASSERT_EQ(window_->devicePixelRatio(), 2);
  EXPECT_LE(window_->height(), window_->screen()->size().height());
  EXPECT_GE(window_->viewport().height(), 200);
  enter("k", "0.064");
  drag(window_->viewport(), place_of({60, 60}), place_of({150, 90}));
  ASSERT_TRUE(soon([&] { return status().scene->edits.size() > 1 && status().clock.time() > 1500; }));
  enter("k", "0.06");
  ASSERT_TRUE(soon([&] { return number("k") == 0.06 && !window_->controller().is_busy(); }));
  press(Qt::Key_Z, Qt::ControlModifier);
  ASSERT_TRUE(soon([&] { return number("k") == 0.064; }));

  enter("time_step", "5");
  ASSERT_TRUE(soon([&] { return !banner("fault").empty(); }));
  screenshot("blow-up");
  click("Back to the last snapshot");
  come_to_rest();
  EXPECT_FALSE(status().fault);
  EXPECT_EQ(number("time_step"), 0);

  const std::string hash = live_hash();
  const Index step = status().clock.step;
  press(Qt::Key_S, Qt::ControlModifier);
  open(folder_ / "start.toml");
  go_to("step " + std::to_string(step));
  EXPECT_EQ(live_hash(), hash);
  screenshot("reopened");
}

TEST_F(Tutorials, MeasureTheSheddingFrequencyOfACylinder) {
  open_at("fluid/cylinder", "low");
  double_click(place_of({0.5, 0.2, window_->viewport().picture()->frame().bounds.centre().z}));
  ASSERT_TRUE(soon([&] { return view().probes.size() == 1; }));
  EXPECT_EQ(view().probes[0].settings.word("source"), "vorticity_z");
  EXPECT_NEAR(view().probes[0].settings.vector("at").x, 0.5, 0.01);
  go_to("7 s");
  click("spectrum");
  ASSERT_TRUE(soon([&] { return find<QLabel>("probe values").text().contains(QRegularExpression(R"(2\.9\d* Hz)")); }))
      << find<QLabel>("probe values").text().toStdString();
  ASSERT_TRUE(soon([&] { return window_->findChild<QWidget*>("plot point.spectrum") != nullptr; }));
  screenshot("cylinder");

  export_to("plot point Export (SVG, PDF, CSV)", "wake.csv");
  EXPECT_THAT(contents(folder_ / "wake.csv"), testing::StartsWith("time (s),vorticity_z (1/s)\n"));
  export_to("Picture (PNG)", "figure", {{"width", "7680"}, {"height", "4320"}});
  EXPECT_EQ(parse_png(contents(folder_ / "figure.png"), "").width, 7680);

  const std::string hash = live_hash();
  open_small("fluid/cavity");
  drop(folder_ / "figure.png");
  ASSERT_TRUE(soon([&] { return view().probes.size() == 1; }));
  come_to_rest();
  EXPECT_EQ(live_hash(), hash);
}

TEST_F(Tutorials, CompareTheDischargeOfTwoFrictions) {
  open_at("granular/hopper", "low");
  go_to("0.3");
  double_click(place_of(window_->viewport().picture()->frame().bounds.centre()));
  ASSERT_TRUE(soon([&] { return view().probes.size() == 1; }));
  EXPECT_GE(view().probes[0].settings.integer("id"), 0);
  go_to("0.8");
  go_to("0.3");
  show_panel("Parameters");
  enter("grain.friction", "0.05");
  go_to("0.8");
  compare();
  EXPECT_EQ(window_->compared()->status().settings->number("grain.friction"), 0.4);
  EXPECT_GT(late_mean("discharge_rate", 0), 1.1 * late_mean("discharge_rate", 1));
  screenshot("hopper");

  // The faster flow must not look like the slower one.
  Settings& grains = window_->controller().view().layer("grains").settings;
  grains.set("colour_by", "speed");
  grains.set("range", "auto");
  const auto top_speed = [&](const char* name) {
    const std::vector<DrawableLayer> layers = drawables(dynamic_cast<Viewport&>(find(name)).picture()->frame(), view());
    return layers.empty() ? kUndefined : layers[0].legend.value_or(Legend{}).range.y;
  };
  EXPECT_TRUE(
      soon([&] { return top_speed("viewport") > 0 && top_speed("viewport") == top_speed("compared viewport"); }));

  const double azimuth = view().settings.number("azimuth");
  drag(find("compared viewport"), {50, 200}, {150, 200});
  EXPECT_LT(view().settings.number("azimuth"), azimuth - 10);
}

TEST_F(Tutorials, TreatATumourAndFilmIt) {
  std::getenv("DYNASCOPE_SCREENSHOTS") != nullptr ? open_at("angiogenesis/vascular-tumour", "low")
                                                  : open_small("angiogenesis/vascular-tumour");
  go_to("14 days");
  go_to("10");
  EXPECT_NEAR(status().clock.time(), 10, 0.03);
  click("cytotoxic.doses");
  go_to("14");
  compare();
  EXPECT_LT(late_mean("tumour_volume", 0), 0.9 * late_mean("tumour_volume", 1));
  screenshot("tumour");

  if (!has_program("ffprobe")) GTEST_SKIP() << "no ffmpeg";
  export_to("Film (MP4, WebM, GIF)", "orbit",
            {{"seconds", "20"}, {"from", "10"}, {"to", "14"}, {"orbit", "1"}, {"width", "48"}, {"height", "32"}});
  ASSERT_TRUE(QTest::qWaitFor([&] { return exists(folder_ / "orbit.mp4") || !banner("error").empty(); }, 400'000));
  EXPECT_EQ(probe_film(folder_ / "orbit.mp4"), "h264,48,32,30/1,600\n") << banner("error");
  EXPECT_EQ(view().film.number("orbit"), 1);
}

TEST_F(Tutorials, FromAScanToItsHullAndATruncatedFileLosesNothing) {
  std::string scan =
      "ply\nformat ascii 1.0\nelement vertex 4000\nproperty float x\nproperty float y\nproperty float z\nend_header\n";
  for (int i = 0; i < 4000; ++i) {
    const double z = (i + 0.5) / 2000 - 1;
    scan += fmt::format("{} {} {}\n", std::sqrt(1 - z * z) * std::cos(2.399963 * i),
                        std::sqrt(1 - z * z) * std::sin(2.399963 * i), z);
  }
  open_small("neural-gas/cloud");
  drop_input(folder_.with("scan.ply", scan));
  ASSERT_TRUE(soon([&] { return status().scene->input.has_value() && !window_->controller().is_busy(); }));
  enter("units", "200");
  go_to("step 1500");
  screenshot("gas");
  export_to("Mesh (PLY, OBJ, STL and more)", "fit.ply");
  ASSERT_TRUE(eventually([&] { return !contents(folder_ / "fit.ply").empty(); }));
  EXPECT_GT(parse_mesh(contents(folder_ / "fit.ply"), "fit.ply").triangles.size(), 300);

  open_small("geometry/hull");
  drop_input(folder_ / "fit.ply");
  ASSERT_TRUE(soon([&] { return status().scene->input && status().clock.is_finished; }));
  come_to_rest();
  const std::vector<Quantity>& metrics = status().scene->type->metrics;
  EXPECT_NEAR(status().metrics.at(std::ranges::find(metrics, "volume", &Quantity::name) - metrics.begin()), 4.0, 0.2);

  const std::string hash = live_hash();
  drop(folder_.with("cut.ply", scan.substr(0, scan.size() / 2)));
  EXPECT_THAT(importing().findChild<QLabel*>("complaint")->text().toStdString(), HasSubstr("cut.ply"));
  importing().reject();
  EXPECT_EQ(live_hash(), hash);
  screenshot("hull");
}

}  // namespace
}  // namespace dynascope
