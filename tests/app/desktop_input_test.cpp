#include <QCheckBox>
#include <QDialog>
#include <QDialogButtonBox>
#include <QPlainTextEdit>
#include <QPushButton>

#include "sim/scene/shapes.h"
#include "tests/app/desktop_fixture.h"

namespace dynascope {
namespace {

class InputWindow : public Desktop {
 protected:
  double metric(const char* name) {
    double value = 0;
    window_->controller().session().with_run([&](dynascope::Run& run) { value = run.metric(name); }).get();
    return value;
  }
};

TEST_F(InputWindow, GrainsArePouredIntoADroppedMeshAndFollowTheFriction) {
  open_small("granular/pour");
  drop_input(folder_.with("cup.obj", "v 0 0 0\nv 1 0 1\nv 0 1 1\nv -1 -1 1\nf 1 2 3\nf 1 3 4\nf 1 4 2\n"));
  ASSERT_TRUE(soon([&] { return status().scene->input && metric("wall_force_z") < 0; }));
  const Index step = status().clock.step;
  enter("grain.friction", "0,9");
  ASSERT_TRUE(soon([&] { return number("grain.friction") == 0.9; }));
  EXPECT_GE(status().clock.step, step);
  EXPECT_EQ(metric("lost"), 0);
  EXPECT_EQ(banner("error"), "");
}

TEST_F(InputWindow, ADroppedScanTakesTheTunnelsPlaceAndGivesItsPermeability) {
  open_small("fluid/sphere");
  ASSERT_TRUE(soon([&] { return !status().references.empty(); }));
  drop_input(folder_.with(
      "duct.nrrd", "NRRD0004\ntype: uchar\ndimension: 3\nsizes: 4 16 16\nencoding: raw\n\n" + std::string(1024, '\0')));
  ASSERT_TRUE(soon([&] { return status().scene->input && status().clock.is_finished && !status().playing; }));
  EXPECT_NEAR(metric("permeability_voxels"), 0.03514 * 256, 0.1);
  EXPECT_TRUE(status().references.empty());
  EXPECT_EQ(status().scene->type->length_unit, "voxels");
  enter("voxel_size", "0,5");
  EXPECT_TRUE(
      soon([&] { return std::abs(metric("permeability") - 0.03514 * 64) < 0.03 && status().clock.is_finished; }));
  EXPECT_EQ(banner("error"), "");
}

TEST_F(InputWindow, AnAmbiguousTableIsAskedAboutAndTheNextFileIsReadAfresh) {
  const Path tables = source_folder() / "tests/cases/survey-tables";
  open_small("fluid/sphere");
  drop(tables / "pnez.csv");
  EXPECT_NE(importing().findChild<QLabel*>("complaint")->text(), "");
  EXPECT_FALSE(importing().findChild<QPushButton*>("import it")->isEnabled());
  auto& columns = *importing().findChild<QLineEdit*>("columns");
  type_into(columns, "PNEZ");
  Q_EMIT columns.editingFinished();
  confirm_import();
  ASSERT_TRUE(soon([&] { return status().scene->input && status().clock.is_finished; }));
  EXPECT_NEAR(metric("surface_area"), 18'714, 1);
  drop_input(tables / "good.csv");
  ASSERT_TRUE(soon([&] { return status().scene->input->path.filename() == "good.csv" && status().clock.is_finished; }));
  EXPECT_NEAR(metric("surface_area"), 18'714, 1);
  EXPECT_EQ(banner("error"), "");
}

TEST_F(InputWindow, ATablesColumnsCanBePicked) {
  open_small("fluid/sphere");
  drop(source_folder() / "tests/cases/survey-tables/pnez.csv");
  for (const auto& [name, column] : {std::pair("x column", 3), {"y column", 2}, {"z column", 4}}) {
    auto& choices = *importing().findChild<QComboBox*>(name);
    EXPECT_EQ(choices.currentText(), "none") << "it is in doubt";
    Q_EMIT choices.textActivated(choices.itemText(column));
  }
  choose_purpose("hull");
  choose_purpose("Terrain");
  EXPECT_THAT(importing().findChild<QComboBox*>("x column")->currentText().toStdString(), testing::StartsWith("3"));
  screenshot("import-columns", &importing());
  confirm_import();
  ASSERT_TRUE(soon([&] { return status().scene->input && status().clock.is_finished; }));
  EXPECT_NEAR(metric("surface_area"), 18'714, 1);
}

TEST_F(InputWindow, AMachineInOneUnnamedMeshIsSplitIntoItsPieces) {
  Mesh both = make_shape("cup", {200, 200, 120});
  both.add_box({{-85, -4, -57}, {85, 4, -15}});
  const std::string file = folder_.with("mixer.obj", as_obj(both));
  open_small("fluid/sphere");
  drop(file);
  EXPECT_EQ(importing().findChild<QComboBox*>("part 1"), nullptr) << "a vessel's shells belong together";
  importing().findChild<QCheckBox*>("splits")->click();
  EXPECT_TRUE(soon([&] { return importing().findChild<QComboBox*>("part 1") != nullptr; }));
  choose_purpose("Grains");
  screenshot("import-pieces", &importing());
  confirm_import();
  ASSERT_TRUE(soon([&] { return status().scene->type->name == "granular"; }));
  ASSERT_EQ(status().settings->objects_in_use("wall").size(), 2);
  const auto paddle =
      std::ranges::find(*status().shapes, "piece_2", [](const auto& shape) { return shape.object.name; });
  ASSERT_NE(paddle, status().shapes->end());
  EXPECT_LT(length(paddle->bounds.size() - Double3{0.17, 0.008, 0.042}), 1e-9);
}

TEST_F(InputWindow, CancelLeavesTheOpenSceneAtOnce) {
  open_small("reaction/gray-scott");
  Controller& controller = window_->controller();
  std::promise<void> go_on;
  controller.track(controller.session().with_run([&](dynascope::Run&) { go_on.get_future().wait(); }));
  controller.open("fluid/cavity");
  EXPECT_TRUE(controller.is_opening());
  controller.cancel_opening();
  EXPECT_FALSE(controller.is_opening());
  go_on.set_value();
  controller.finish();
  EXPECT_EQ(status().scene->type->name, "reaction");
  EXPECT_TRUE(status().playing);
  EXPECT_EQ(banner("error"), "");
}

TEST_F(InputWindow, ADroppedMeshIsLearnedGrownAndExported) {
  open_small("neural-gas/cloud");
  drop_input(folder_.with("shape.obj", kTetrahedron));
  ASSERT_TRUE(soon([&] { return status().scene->input && status().clock.is_finished && !status().playing; }));
  EXPECT_EQ(metric("units"), 36);
  enter("units", "90");
  ASSERT_TRUE(soon([&] { return metric("units") == 90 && status().clock.is_finished && !status().playing; }));
  export_to("Mesh (PLY, OBJ, STL and more)", "net.graphml");
  ASSERT_TRUE(eventually([&] { return !contents(folder_ / "net.graphml").empty(); }));
  EXPECT_THAT(contents(folder_ / "net.graphml"), testing::HasSubstr("<node id=\"n89\">"));
  EXPECT_EQ(banner("error"), "");
}

TEST_F(InputWindow, ADroppedNetworkIsDosedScheduledAndExported) {
  open_small("angiogenesis/tumour-3d");
  drop_input(folder_.with("vessels.csv", "id,x,y,z\n1,0,0,0\n2,300,50,0\nfrom,to,radius\n1,2,5\n"));
  ASSERT_TRUE(soon([&] { return status().scene->input && metric("blood_flow") > 0; }));
  find<QPushButton>("antiangiogenic.doses").click();
  EXPECT_TRUE(soon([&] {
    return status().settings->integer("antiangiogenic.doses") == 1 && metric("antiangiogenic_in_blood") > 0;
  }));

  auto& schedule = find<QPlainTextEdit>("schedule");
  schedule.setPlainText("0 d cytotoxic 5 mg/kg over 9000 d\n2 moons cytotoxic 1 mg/kg");
  find<QPushButton>("schedule apply").click();
  EXPECT_THAT(banner("error"), testing::HasSubstr("line 2"));
  EXPECT_TRUE(schedule.toPlainText().contains("moons"));
  schedule.setPlainText("0 d cytotoxic 5 mg/kg over 9000 d");
  find<QPushButton>("schedule apply").click();
  EXPECT_TRUE(soon([&] { return metric("cytotoxic_in_blood") > 0; }));
  export_to("Mesh (PLY, OBJ, STL and more)", "net.csv");
  EXPECT_TRUE(eventually([&] { return contents(folder_ / "net-nodes.csv").starts_with("x,y,z,id,pressure"); }));
}

}  // namespace
}  // namespace dynascope
