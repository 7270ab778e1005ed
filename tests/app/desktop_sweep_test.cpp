// The sweep window.
#include <gmock/gmock.h>

#include <QComboBox>
#include <QListWidget>
#include <QPushButton>
#include <QSpinBox>

#include "app/desktop/sweep_window.h"
#include "sim/sweep/folder.h"
#include "tests/app/desktop_fixture.h"

namespace dynascope {
namespace {

using testing::HasSubstr;

class Sweeping : public Desktop {
 protected:
  void open_sweeps() {
    press(Qt::Key_R, Qt::ControlModifier);
    ASSERT_TRUE(QTest::qWaitForWindowExposed(&sweeps()));
    find<QLineEdit>("sweep folder").setText(qt(folder_ / "out"));
  }
  [[nodiscard]] SweepWindow& sweeps() const { return dynamic_cast<SweepWindow&>(find("sweep window")); }
  [[nodiscard]] const ChartView& plot(const QString& name) const {
    return dynamic_cast<ChartView&>(find("plot " + name));
  }
  [[nodiscard]] std::string text(const QString& name) const { return find<QLabel>(name).text().toStdString(); }
  void vary(int row, const QString& key, const std::string& values) const {
    find<QComboBox>(QString("sweep key %1").arg(row)).setCurrentText(key);
    if (!values.empty()) type_into(find<QLineEdit>(QString("sweep values %1").arg(row)), values);
  }
  void run_to_the_end() const {
    QTest::mouseClick(&find("sweep start"), Qt::LeftButton);
    ASSERT_TRUE(soon([&] { return !sweeps().is_running(); }));
    EXPECT_EQ(banner("sweep error"), "");
    sweeps().repaint();
  }
};

TEST_F(Sweeping, ShowsCurvesAMapAndPicturesAndAClickOpensItsCase) {
  Scene scene = load_preset("angiogenesis/sprouts-2d");
  scene.parameters.set("resolution", Index{101});
  scene.view.plotted = {"mean_depth"};
  write_scene(scene, folder_ / "sprouts.toml");
  open(folder_ / "sprouts.toml");
  open_sweeps();
  EXPECT_FALSE(find("sweep start").isEnabled());
  vary(1, "chemotaxis", "0.2:0.6:1000000");
  EXPECT_THAT(text("sweep count"), HasSubstr("1000000 cases"));
  vary(1, "chemotaxis", "0.2:0.6:5");
  vary(2, "haptotaxis", "0,0.15,0.3");
  find<QSpinBox>("sweep seeds").setValue(4);
  type_into(find<QLineEdit>("sweep until"), "4,5");
  EXPECT_THAT(text("sweep count"), HasSubstr("60 cases"));
  run_to_the_end();
  ASSERT_EQ(plot("sweep").chart().curves.size(), 3);
  EXPECT_EQ(plot("sweep").chart().curves[0].band.size(), 10);
  EXPECT_EQ(plot("sweep map").chart().tiles.size(), 15);
  const auto& sheet = find<QListWidget>("contact sheet");
  ASSERT_EQ(sheet.count(), 15);
  // A picture for the manual should not name a temporary folder.
  find<QLineEdit>("sweep folder").setText("taxis");
  screenshot("sweep", &sweeps());
  find<QLineEdit>("sweep folder").setText(qt(folder_ / "out"));

  mouse(QTest::MouseClick, plot("sweep map"), plot("sweep map").pixel_of(0.52, 0.17).toPoint());
  ASSERT_TRUE(soon([&] { return number("chemotaxis") == 0.5 && number("haptotaxis") == 0.15; }));
  mouse(QTest::MouseClick, *sheet.viewport(), sheet.visualItemRect(sheet.item(2)).center());
  ASSERT_TRUE(soon(
      [&] { return number("chemotaxis") == 0.2 && number("haptotaxis") == 0.3 && !window_->controller().is_busy(); }));
  go_to("4.5");
  EXPECT_EQ(live_hash(), sweep::read_outcomes(folder_ / "out", sweep::read_plan(folder_ / "out")).at(8).state_hash);

  // It is still the same sweep, so nothing is asked, and nothing is left to run.
  run_to_the_end();
  vary(2, "haptotaxis", "0,0.3");
  press_when_asked(QMessageBox::Yes);
  run_to_the_end();
  EXPECT_EQ(sheet.count(), 10);
  EXPECT_THAT(text("sweep findings"), HasSubstr("Hedges"));
}

TEST_F(Sweeping, ConvergeRunsThreeGridsAndGivesAnUncertainty) {
  Scene scene = load_preset("fluid/cavity");
  scene.parameters.set("resolution", Index{32});
  scene.parameters.set("reynolds", 20.0);
  scene.end = {.time = 2};
  scene.view.plotted = {"kinetic_energy"};
  write_scene(scene, folder_ / "cavity.toml");
  open(folder_ / "cavity.toml");
  open_sweeps();
  find<QAction>("Converge").trigger();
  EXPECT_EQ(find<QLineEdit>("sweep values 1").text(), "16,23,32");
  ASSERT_TRUE(soon([&] { return !sweeps().is_running(); }));
  EXPECT_EQ(banner("sweep error"), "");
  EXPECT_THAT(text("sweep findings"), HasSubstr("the finest gives"));
}

TEST_F(Sweeping, OpensTheFolderOfACommandAndStopsAndFits) {
  ASSERT_EQ(run_program({"sweep", "reaction/fisher-kpp", "--set", "resolution=16", "--seeds", "3", "--steps", "5",
                         "--out", folder_ / "made"})
                .status,
            0);
  open_small("angiogenesis/anderson-chaplain");
  drop(folder_ / "made");
  ASSERT_TRUE(soon([&] { return window_->findChild<QListWidget*>("contact sheet") != nullptr; }));
  EXPECT_EQ(find<QListWidget>("contact sheet").count(), 3);
  EXPECT_THAT(text("sweep count"), HasSubstr("3 cases"));

  find<QAction>("Restart").trigger();
  ASSERT_TRUE(soon([&] { return find<QComboBox>("sweep key 1").findText("chemotaxis") > 0; }));
  open_sweeps();
  vary(1, "chemotaxis", "");
  EXPECT_EQ(find<QLineEdit>("sweep values 1").text(), "0.19:0.57:5");
  find<QSpinBox>("sweep seeds").setValue(20'000);
  QTest::mouseClick(&find("sweep start"), Qt::LeftButton);
  ASSERT_TRUE(soon([&] { return find<QListWidget>("contact sheet").count() > 0; }));
  run_to_the_end();  // the button now stops it
  EXPECT_THAT(contents(folder_ / "out/sweep.csv"), HasSubstr(",pending,"));

  find<QSpinBox>("sweep seeds").setValue(1);
  vary(1, "chemotaxis", "0.1:1");
  type_into(find<QLineEdit>("sweep until"), "3");
  type_into(find<QLineEdit>("sweep fit to"), "mean_depth=0.3");
  press_when_asked(QMessageBox::Yes);
  run_to_the_end();
  EXPECT_THAT(text("sweep findings"), HasSubstr("chemotaxis = "));
  screenshot("fit", &sweeps());
}

TEST_F(Sweeping, GoesOnWithAFitThatHasTwoTargets) {
  ASSERT_EQ(run_program({"sweep", "angiogenesis/sprouts-2d", "--set", "resolution=41", "--until", "1", "--vary",
                         "chemotaxis=0.1:1", "--generations", "2", "--target", "mean_depth=0.1", "--target", "tips=5",
                         "--out", folder_ / "made"})
                .status,
            0);
  const std::string table = contents(folder_ / "made/sweep.csv");
  open_small("reaction/fisher-kpp");
  drop(folder_ / "made");
  ASSERT_TRUE(soon([&] { return window_->findChild<QLineEdit*>("sweep fit to") != nullptr; }));
  EXPECT_EQ(find<QLineEdit>("sweep fit to").text().toStdString(), "mean_depth=0.1; tips=5.0");
  run_to_the_end();
  EXPECT_EQ(contents(folder_ / "made/sweep.csv"), table);
}

}  // namespace
}  // namespace dynascope
