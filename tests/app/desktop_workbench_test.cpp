// Building a scene by hand.
#include <QDialogButtonBox>
#include <QPushButton>
#include <QTableWidget>
#include <QTextBrowser>
#include <QTextDocumentFragment>

#include "app/desktop/theme.h"
#include "sim/base/text.h"
#include "sim/base/time_function.h"
#include "sim/scene/shapes.h"
#include "tests/app/desktop_fixture.h"

namespace dynascope {
namespace {

using testing::HasSubstr;

// A ball and a block on a floor, before any grain has come.
constexpr const char* kTwoWalls = R"(simulation = 'granular'
parameters = {count = 50, grain.diameter = 0.02}
[objects]
ground = {role = 'wall', shape = 'cup', size = [1, 1, 0.4]}
block = {role = 'wall', shape = 'box', size = [0.2, 0.1, 0.1], at = [0.2, 0, -0.1]}
ball = {role = 'wall', shape = 'sphere', size = [0.1, 0.1, 0.1], at = [0, 0, 0.15], parent = 'block'}
feed = {role = 'source', size = [0.1, 0.1, 0.1], at = [-0.3, 0, 0]})";

class Workbench : public Desktop {
 protected:
  void open_paused(const std::string& text) {
    open(folder_.with("scene.toml", text));
    ASSERT_TRUE(soon([&] { return status().clock.step > 0; }));
    pause();
    come_to_rest();
  }
  void settle() {
    QTest::qWait(50);
    ASSERT_TRUE(soon([&] { return !window_->controller().is_busy(); }));
    QTest::qWait(250);
  }
  void click(Double3 point) {
    mouse(QTest::MouseMove, window_->viewport(), place_of(point));
    mouse(QTest::MouseClick, window_->viewport(), place_of(point));
    settle();
  }
  void undo() {
    press(Qt::Key_Z, Qt::ControlModifier);
    settle();
  }
  // Its line, in the picture.
  std::vector<QPoint> grip(Handles::Grip::Kind kind, int axis) {
    const std::optional<Handles> handles =
        window_->viewport().pointer().handles(window_->viewport().picture()->frame());
    std::vector<QPoint> points;
    for (const Handles::Grip& each : handles ? handles->grips() : std::vector<Handles::Grip>()) {
      for (const glm::vec2 p : each.line) {
        if (each.kind == kind && each.axis == axis) points.push_back(QPointF(p.x, p.y).toPoint());
      }
    }
    return points;
  }
  [[nodiscard]] const std::string& selected() const { return window_->controller().selected; }
  [[nodiscard]] Double3 vector(const char* key) const { return status().settings->vector(key); }
};

TEST_F(Workbench, TheStartPageFindsPresetsBySubjectAndWordsAndThenGetsOutOfTheWay) {
  open_small("reaction/gray-scott");
  window_->show_start_page(true);
  auto& gallery = find<QListWidget>("gallery");
  const auto shown = [&] {
    std::vector<std::string> names;
    for (int row = 0; row < gallery.count(); ++row) {
      if (!gallery.item(row)->isHidden())
        names.push_back(gallery.item(row)->data(Qt::UserRole).toString().toStdString());
    }
    return names;
  };
  EXPECT_EQ(shown(), preset_names());
  screenshot("start-page");
  auto& subjects = find<QListWidget>("subjects");
  subjects.setCurrentItem(subjects.findItems("Grains", Qt::MatchExactly).at(0));
  EXPECT_THAT(shown(),
              testing::AllOf(testing::Contains("granular/heap"), testing::Each(testing::StartsWith("granular/"))));
  type_into(find<QLineEdit>("preset search"), "TROUGH screw");
  EXPECT_THAT(shown(), testing::ElementsAre("granular/screw-conveyor"));
  QTest::keyClick(&find<QLineEdit>("preset search"), Qt::Key_Return);
  ASSERT_TRUE(soon([&] { return status().scene->title == "Screw conveyor" && !gallery.isVisible(); }));
  EXPECT_TRUE(soon([&] { return find("objects").isVisible() && find("setting search").isVisible(); }));
  EXPECT_FALSE(find<QDockWidget>("Equations").isVisible());
}

TEST_F(Workbench, HandlesMoveTurnAndScaleByRoundAmountsWithoutStartingTheRunAndCanBeUndone) {
  using enum Handles::Grip::Kind;
  open_paused(kTwoWalls);
  const Index step = status().clock.step;
  click({0.2, 0, -0.1});
  ASSERT_EQ(selected(), "block") << "it is picked through the cup";
  EXPECT_TRUE(find("block.rpm").isVisible());
  screenshot("handles");

  const QPoint tip = grip(Move, 0).at(1);
  drag(window_->viewport(), tip, tip + place_of({0.1, 0, -0.1}) - place_of({0.2, 0, -0.1}));
  settle();
  EXPECT_NEAR(vector("block.at").x, 0.1, 0.021);
  EXPECT_NEAR(std::remainder(vector("block.at").x, 0.005), 0, 1e-12);
  EXPECT_EQ(vector("block.at").z, -0.1);

  const std::vector<QPoint> ring = grip(Turn, 2);
  const auto& pointer = window_->viewport().pointer();
  const std::optional<Handles> handles = pointer.handles(window_->viewport().picture()->frame());
  ASSERT_TRUE(handles);
  const auto is_clear = [&](const Handles& all, QPoint at) {
    const Handles::Grip& under = all.grips().at(all.grip_under({at.x(), at.y()}).value_or(0));
    return under.kind == Turn && under.axis == 2;
  };
  std::size_t first = 0;
  while (handles && !is_clear(*handles, ring.at(first))) ++first;
  drag(window_->viewport(), ring.at(first), ring.at((first + 12) % 48));
  settle();
  EXPECT_EQ(number("block.yaw"), 90);

  const QPoint square = grip(Scale, 0).at(0);
  drag(window_->viewport(), square, square + (square - place_of(vector("block.at"))) / 2);
  settle();
  EXPECT_EQ(vector("block.size"), (Double3{0.3, 0.15, 0.15}));

  for (int i = 0; i < 3; ++i) undo();
  EXPECT_EQ(vector("block.size"), (Double3{0.2, 0.1, 0.1}));
  EXPECT_EQ(number("block.yaw"), 0);
  EXPECT_EQ(vector("block.at"), (Double3{0.2, 0, -0.1}));
  EXPECT_FALSE(status().playing);
  EXPECT_EQ(status().clock.step, step);
  EXPECT_EQ(banner("error"), "");
}

TEST_F(Workbench, APartThatHasTravelledIsPickedAndHandledWhereItIs) {
  open_paused(
      std::string(kTwoWalls) +
      "\ncart = {role = 'wall', shape = 'box', size = [0.1, 0.1, 0.1], at = [0, -0.3, 0.1], velocity = [1, 0, 0]}");
  go_to("0.3");
  click({0, -0.3, 0.1});
  EXPECT_NE(selected(), "cart");
  click({0.3, -0.3, 0.1});
  ASSERT_EQ(selected(), "cart");
  EXPECT_LT((grip(Handles::Grip::Kind::Move, 2).at(0) - place_of({0.3, -0.3, 0.1})).manhattanLength(), 20);
}

TEST_F(Workbench, APipeIsSetUpAndLookedRoundWithKeysAlone) {
  open_small("fluid/cavity");
  drop(folder_.with("pipe.obj", as_obj(make_shape("tube", {16, 16, 100}))));
  QTest::keyClick(&importing(), Qt::Key_Return);
  ASSERT_TRUE(soon([&] { return status().sites.size() == 2 && QApplication::activeModalWidget() == nullptr; }));
  settle();
  const Settings before = view().settings;
  press(Qt::Key_T, Qt::ControlModifier);
  for (const Qt::Key key : {Qt::Key_Escape, Qt::Key_Left, Qt::Key_Plus}) QTest::keyClick(window_->windowHandle(), key);
  EXPECT_NE(view().settings["azimuth"], before["azimuth"]);
  EXPECT_GT(view().settings.number("zoom"), before.number("zoom"));
  press(Qt::Key_T, Qt::ControlModifier);
  for (const Qt::Key key : {Qt::Key_End, Qt::Key_Return}) QTest::keyClick(QApplication::focusWidget(), key);
  ASSERT_TRUE(soon([] { return QApplication::activePopupWidget() != nullptr; }));
  for (const Qt::Key key : {Qt::Key_Down, Qt::Key_Return}) QTest::keyClick(QApplication::activePopupWidget(), key);
  ASSERT_TRUE(soon([&] { return status().sites.empty(); }));
  settle();
  press(Qt::Key_Space);
  EXPECT_TRUE(soon([&] { return status().clock.step > 0; }));
  EXPECT_GT(number("inlet.speed"), 0);
}

TEST_F(Workbench, PanelsFloatOnceTheyAreMovable) {
  open_small("fluid/cavity");
  auto& dock = find<QDockWidget>("Objects");
  find<QAction>("Movable panels").trigger();
  EXPECT_EQ(dock.titleBarWidget(), nullptr);
  dock.setFloating(true);
  find<QAction>("Movable panels").trigger();
  EXPECT_FALSE(dock.isFloating());
  EXPECT_NE(dock.titleBarWidget(), nullptr);
}

TEST_F(Workbench, TheTreeDuplicatesHidesRenamesAndDeletesAndEachCanBeUndone) {
  open_paused(kTwoWalls);
  const Settings before = *status().settings;
  click({0.2, 0, -0.1});
  press(Qt::Key_D, Qt::ControlModifier);
  settle();
  ASSERT_EQ(selected(), "block_2");
  EXPECT_EQ(vector("block_2.size"), vector("block.size"));
  EXPECT_NE(vector("block_2.at"), vector("block.at"));
  press(Qt::Key_Delete);
  settle();
  EXPECT_FALSE(status().settings->schema().has("block_2.at"));

  click({0.2, 0, -0.1});
  const Picture shown = window_->viewport().photograph({320, 200});
  press(Qt::Key_H);
  settle();
  window_->viewport().catch_up();
  EXPECT_NE(window_->viewport().photograph({320, 200}).rgb, shown.rgb);
  EXPECT_THAT(parse_scene(format_scene(window_->controller().scene(), "."), "a.toml").view.hidden,
              testing::ElementsAre("block"));

  press(Qt::Key_F2);
  auto* field = find("objects").findChild<QLineEdit*>();
  ASSERT_NE(field, nullptr);
  type_into(*field, "Arm-1");
  QTest::keyClick(field, Qt::Key_Return);
  ASSERT_TRUE(soon([&] { return selected() == "Arm-1"; })) << banner("error");
  EXPECT_EQ(status().settings->word("ball.parent"), "Arm-1");
  EXPECT_THAT(view().hidden, testing::ElementsAre("Arm-1"));
  settle();
  for (int i = 0; i < 4; ++i) undo();
  EXPECT_TRUE(*status().settings == before);
  EXPECT_TRUE(view().hidden.empty());
  EXPECT_FALSE(status().playing);
  EXPECT_EQ(banner("error"), "");
}

TEST_F(Workbench, UndoBringsBackWhichKeyHeldAndARunThatWasRestarted) {
  open_paused(format_scene(small("fluid/pipe-bend", 30), "."));
  enter("feed.speed", "0.004");
  settle();
  ASSERT_EQ(status().settings->word("feed.given"), "speed");
  undo();
  EXPECT_EQ(status().settings->word("feed.given"), "flow_rate");

  const std::string hash = live_hash();
  const Index step = status().clock.step;
  enter("resolution", "34");
  settle();
  ASSERT_EQ(status().clock.step, 0);
  undo();
  ASSERT_TRUE(soon([&] { return status().clock.step == step && !status().playing; }));
  EXPECT_EQ(live_hash(), hash);

  drop(folder_.with("two.obj", "o a\n" + std::string(kTetrahedron)));
  EXPECT_EQ(importing().findChild<QLabel*>("complaint")->text(), "") << "a scene with no stock body takes files too";
  importing().reject();
}

TEST_F(Workbench, AFormFoldsSearchesShowsWhatWasChosenAndTakesATable) {
  open_paused(kTwoWalls);
  EXPECT_TRUE(find("count").isVisible());
  EXPECT_FALSE(find("time_step").isVisible());
  type_into(find<QLineEdit>("setting search"), "time step");
  ASSERT_TRUE(soon([&] { return find("time_step").isVisible() && !find("count").isVisible(); }));
  const QString chosen = "Auto (" + qt(format_number(status().clock.time_step, 3)) + ")";
  EXPECT_EQ(find<QLineEdit>("time_step").text(), chosen);
  enter("time_step", "2 us");
  ASSERT_TRUE(soon([&] { return std::abs(number("time_step") - 2e-6) < 1e-18; }));
  enter("time_step", "auto");
  ASSERT_TRUE(soon([&] { return number("time_step") == 0 && find<QLineEdit>("time_step").text() == chosen; }));

  find<QToolButton>("block.rpm table").click();
  auto& table = *find<QDialog>("table").findChild<QTableWidget*>();
  table.setItem(1, 0, new QTableWidgetItem("1 min"));
  find<QDialog>("table").findChild<QDialogButtonBox*>()->button(QDialogButtonBox::Ok)->click();
  EXPECT_THAT(find<QLabel>("complaint").text().toStdString(), HasSubstr("row 2"));
  table.setItem(1, 1, new QTableWidgetItem("7,5"));
  find<QDialog>("table").findChild<QDialogButtonBox*>()->button(QDialogButtonBox::Ok)->click();
  settle();
  const Settings& settings = *status().settings;
  EXPECT_NEAR(TimeFunction(settings.schema()["block.rpm"], settings["block.rpm"]).at(20).x, 2.5, 1e-12);
}

TEST_F(Workbench, AWarningNamesAndMarksItsControlAndItsButtonMendsIt) {
  open_paused(R"(simulation = 'fluid'
parameters = {dimensions = 2, size = [2, 1, 1], resolution = 40, levels = 1, speed = 1, viscosity = 0.002}
objects.post = {role = 'wall', shape = 'cylinder', size = [0.2, 0.2, 2], at = [0.6, 0.5, 0]})");
  ASSERT_TRUE(soon([&] { return !banner("warnings").empty(); }));
  EXPECT_THAT(banner("warnings"), testing::AllOf(HasSubstr("“Levels”"), testing::Not(HasSubstr("levels ="))));
  EXPECT_TRUE(find("levels").parentWidget()->property("is marked").toBool());
  auto& fix = *find("warnings").findChild<QPushButton*>("fix");
  EXPECT_THAT(fix.text().toStdString(), testing::StartsWith("Set Levels to"));
  fix.click();
  ASSERT_TRUE(soon([&] { return status().settings->integer("levels") > 1; }));
  EXPECT_TRUE(soon([&] { return banner("warnings").find("too large") == std::string::npos; }));
  EXPECT_FALSE(status().playing);
}

TEST_F(Workbench, ImportOffersEveryPurposeWhateverWasOpenAndKeepsItsAnswersAfterARefusal) {
  open_small("geometry/terrain");
  drop(folder_.with("part.obj", kTetrahedron));
  EXPECT_EQ(importing().findChild<QListWidget*>("purposes")->currentItem()->text(), "Flow through it");
  choose_purpose("Grains");
  const auto set_unit = [&](const char* unit) {
    Q_EMIT importing().findChild<QComboBox*>("unit")->textActivated(unit);
  };
  set_unit("um");
  confirm_import();
  ASSERT_TRUE(soon([&] { return !importing().findChild<QLabel*>("complaint")->text().isEmpty(); }));
  EXPECT_EQ(status().scene->type->name, "geometry");
  set_unit("cm");
  EXPECT_THAT(importing().findChild<QLabel*>("facts")->text().toStdString(), HasSubstr("0.02 × 0.03 × 0.015 m"));
  confirm_import();
  ASSERT_TRUE(
      soon([&] { return status().scene->type->name == "granular" && QApplication::activeModalWidget() == nullptr; }));
  settle();
  EXPECT_EQ(status().settings->word("part.unit"), "cm");
  EXPECT_EQ(status().clock.step, 0);
}

TEST_F(Workbench, ExportPausesAtWhatIsSeenAndRefusesAFormatThatItLacks) {
  open_small("geometry/moving");
  ASSERT_TRUE(soon([&] { return status().clock.step > 3; }));
  when_asked([&](QWidget& dialog) {
    EXPECT_FALSE(status().playing);
    EXPECT_EQ(window_->viewport().picture()->frame().clock.step, status().clock.step);
    EXPECT_FALSE(dialog.findChild<QLabel*>("preview")->pixmap().isNull());
    auto& path = *dialog.findChild<QLineEdit*>("path");
    type_into(path, folder_ / "t.dxf");
    QTest::keyClick(&path, Qt::Key_Return);
    EXPECT_THAT(dialog.findChild<QLabel*>("complaint")->text().toStdString(), HasSubstr(".dxf"));
    screenshot("export", &dialog);
    auto& formats = *dialog.findChild<QComboBox*>("format");
    formats.setCurrentIndex(formats.findData("obj"));
    Q_EMIT formats.activated(formats.currentIndex());
    QTest::keyClick(&path, Qt::Key_Return);
  });
  find<QAction>("Mesh (PLY, OBJ, STL and more)").trigger();
  EXPECT_TRUE(soon([&] { return std::filesystem::exists(folder_ / "t.obj"); }));
  EXPECT_FALSE(std::filesystem::exists(folder_ / "t.dxf.ply"));
}

TEST_F(Workbench, BranchesAreNamedAndListedWithTheirDifferencesAndAReportRepeatsTheRun) {
  open_small("reaction/gray-scott");
  ASSERT_TRUE(soon([&] { return status().clock.step > 200; }));
  pause();
  go_to("step 100");
  enter("F", "0.05");
  ASSERT_TRUE(soon([&] { return status().others.size() == 1; }));
  go_to("step 150");
  Q_EMIT find<QMenu>("branches").aboutToShow();
  find<QMenu>("branches").actions().at(1)->trigger();
  auto& table = *find("branch table").findChild<QTableWidget*>();
  EXPECT_EQ(table.item(1, 0)->text(), "0.05 from step 100");
  EXPECT_NE(table.item(table.rowCount() - 1, 1)->text(), "");
  table.item(0, 1)->setText("less <feed>");
  ASSERT_TRUE(soon([&] { return status().others[0].name == "less <feed>"; }));
  screenshot("branch-table", &find("branch table"));
  find("branch table").close();

  export_to("Report", "report.html");
  const std::string page = contents(folder_ / "report.html");
  EXPECT_THAT(page, testing::Not(HasSubstr("<feed>")));
  const QString scene = QTextDocumentFragment::fromHtml(qt(page.substr(page.find("<pre")))).toPlainText();
  Executor cpu(Backend::Cpu);
  dynascope::Run again(cpu, parse_scene(scene.toStdString(), folder_ / "scene.toml"));
  again.advance_to(again.scene().end);
  EXPECT_EQ(again.state_hash(), live_hash());
  EXPECT_THAT(page, HasSubstr(live_hash()));
}

TEST_F(Workbench, OnASmallScreenTheViewHasHalfOfTheWindowAndNoFormIsCutOff) {
  for (const char* preset : {"fluid/wind-tunnel", "granular/hopper", "reaction/gray-scott", "angiogenesis/therapy",
                             "geometry/terrain", "neural-gas/cloud"}) {
    write_scene(small(preset, 24), folder_ / "small.toml");
    window_.reset();
    open(folder_ / "small.toml", {1280, 720});
    type_into(find<QLineEdit>("setting search"), "e");
    QTest::qWait(300);
    EXPECT_EQ(window_->size(), QSize(1280, 720)) << preset;
    EXPECT_GE(2 * window_->viewport().width() * window_->viewport().height(), 1280 * 720) << preset;
    for (const QScrollArea* area : find("Parameters").findChildren<QScrollArea*>())
      EXPECT_LE(area->widget()->width(), area->viewport()->width()) << preset;
  }
}

TEST_F(Workbench, HelpHasTheTutorialsAndTheThemeIsKept) {
  open_small("fluid/cavity");
  find<QAction>("Tutorials").trigger();
  EXPECT_THAT(find<QTextBrowser>("manual").toPlainText().toStdString(), HasSubstr("shedding frequency"));
  screenshot("manual", &find("manual"));
  find<QAction>("Light theme").trigger();
  QApplication::setPalette(QPalette(Qt::black, Qt::black));
  apply_theme();
  EXPECT_TRUE(is_light_theme());
  find<QAction>("Dark theme").trigger();
  EXPECT_FALSE(is_light_theme());
}

}  // namespace
}  // namespace dynascope
