#include <QMenu>
#include <QToolButton>

#include "sim/engine/checkpoint.h"
#include "tests/app/desktop_fixture.h"

namespace dynascope {
namespace {

class ObjectWindow : public Desktop {
 protected:
  void add(int role) {
    QMenu& menu = *find<QAction>("add object").menu();
    Q_EMIT menu.aboutToShow();
    menu.actions()[role]->trigger();
  }
  [[nodiscard]] bool has_form(const QString& key) const {
    const auto found = window_->findChildren<QWidget*>(key);
    return status().settings->schema().has(key.toStdString()) && !found.isEmpty() && found.last()->isVisible();
  }
};

// See toy/fireflies.cpp.
TEST_F(ObjectWindow, ASimulationFromOneFolderGetsFilesFormsDrawingAndCheckpoints) {
  std::ignore = folder_.with("lamp.obj", kTetrahedron);
  open(folder_.with("toy.toml", "simulation = 'fireflies'\n[objects.big]\nrole = 'lamp'\nfile = 'lamp.obj'\n"));
  enter("big.rpm", "30 * min(t, 1)");
  ASSERT_TRUE(
      soon([&] { return (*status().settings)["big.rpm"] == Value("30 * min(t, 1)") && status().clock.step > 5; }));
  pause();
  come_to_rest();
  const QImage with_lamp = window_->viewport().grabFramebuffer();
  enter("big.at z", "-300 cm");
  ASSERT_TRUE(soon([&] { return status().settings->vector("big.at").z == -3; }));
  EXPECT_TRUE(soon([&] { return window_->viewport().grabFramebuffer() != with_lamp; }));
  EXPECT_EQ(window_->viewport().picture()->frame().meshes.at("lamps").at(0).mesh->triangles.size(), 4);

  window_->controller()
      .session()
      .with_run([&](dynascope::Run& run) { write_checkpoint(run, run.scene(), folder_ / "toy.h5"); })
      .get();
  std::filesystem::remove(folder_ / "lamp.obj");
  Executor cpu(Backend::Cpu);
  const auto resumed = resume(cpu, folder_ / "toy.h5");
  EXPECT_EQ(resumed->state_hash(), live_hash());
  EXPECT_NEAR(resumed->metric("big_light"), 6.75 + std::sqrt(3.0 * 3 + 1.5 * 1.5 + 2.25 * 2.25), 1e-9);
  EXPECT_EQ(banner("error"), "");
}

TEST_F(ObjectWindow, ObjectsAreAddedRefusedRemovedAndBroughtBack) {
  Scene scene = load_preset("granular/screw-conveyor");
  scene.set_quality("low");
  write_scene(scene, folder_ / "conveyor.toml");
  open(folder_ / "conveyor.toml");
  ASSERT_TRUE(soon([&] { return status().clock.time() > 0.5; }));
  screenshot("conveyor");
  const Index starts = status().starts;
  enter("screw.file", folder_ / "gone.stl");
  ASSERT_TRUE(soon([&] { return banner("error").find("'screw'") != std::string::npos; }));
  EXPECT_EQ(status().starts, starts);

  add(0);
  ASSERT_TRUE(soon([&] { return has_form("wall_2.rpm"); }));
  EXPECT_EQ(status().scene->type->metrics.back().name, "wall_2_power");
  ASSERT_TRUE(soon([&] { return find<QTreeWidget>("objects").currentItem()->text(0) == "wall_2"; }));
  screenshot("added-object");
  find<QToolButton>("delete object").click();
  ASSERT_TRUE(soon([&] { return !status().settings->schema().has("wall_2.rpm") && !window_->controller().is_busy(); }));
  press(Qt::Key_Z, Qt::ControlModifier);
  ASSERT_TRUE(soon([&] { return status().settings->schema().has("wall_2.rpm"); }));
  EXPECT_EQ(status().settings->word("wall_2.shape"), "box");
  EXPECT_EQ(status().starts, starts);
  EXPECT_EQ(status().scene->edits.size(), 3);

  // Before it was added, there is nothing to undo, and the run keeps its history.
  window_->controller().seek({.steps = 1});
  ASSERT_TRUE(soon([&] { return status().clock.step == 1 && !status().playing && !window_->controller().is_busy(); }));
  EXPECT_TRUE(soon([&] { return !find<QToolButton>("delete object").isEnabled(); }));
  press(Qt::Key_Z, Qt::ControlModifier);
  ASSERT_TRUE(soon([&] { return !window_->controller().is_busy(); }));
  EXPECT_EQ(status().starts, starts);
  EXPECT_EQ(status().scene->edits.size(), 3);
}

}  // namespace
}  // namespace dynascope
