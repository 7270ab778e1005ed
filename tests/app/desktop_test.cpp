#include <fmt/format.h>
#include "tests/app/desktop_fixture.h"

namespace dynascope {
namespace {

using std::filesystem::exists;
using testing::HasSubstr;

TEST_F(Desktop, PickAPresetDragASliderExportAndReopen) {
  open("angiogenesis/tumour-3d");
  EXPECT_EQ(window_->viewport().picture()->path().name(), std::string(gpu_info().usable ? "interop" : "cpu"));
  press(Qt::Key_N, Qt::ControlModifier);
  QTest::qWait(100);
  auto& gallery = find<QListWidget>("gallery");
  for (int row = 0; row < gallery.count(); ++row) EXPECT_FALSE(thumbnail(preset_names()[row]).isNull());
  mouse(QTest::MouseClick, *gallery.viewport(), gallery.visualItemRect(gallery.item(0)).center());
  ASSERT_TRUE(
      soon([&] { return status().scene->title == load_preset(preset_names()[0]).title && status().clock.step > 20; }));

  const auto& slider = find<QSlider>("chemotaxis slider");
  drag(slider, {8 + (slider.width() - 16) * slider.value() / slider.maximum(), slider.height() / 2},
       {slider.width() * 3 / 4, slider.height() / 2});
  ASSERT_TRUE(
      soon([&] { return number("chemotaxis") > 1 && status().clock.step > status().scene->edits.back().step + 50; }));
  pause();
  Executor cpu(Backend::Cpu);
  dynascope::Run untouched(cpu, status().scene->from_step(-1));
  untouched.advance_to({.time = status().clock.time()});
  EXPECT_GT(status().metrics[0], untouched.metric("mean_depth") + 0.005);

  export_to("Picture (PNG)", "picture", {{"width", "700"}, {"height", "333"}});
  EXPECT_EQ(QImage(qt(folder_ / "picture.png")).size(), QSize(700, 333));
  export_to("Results now (VTK, CSV)", "results");
  ASSERT_TRUE(soon([&] { return exists(folder_ / "results/summary.json"); }));
  const std::string hash = live_hash();
  const double chemotaxis = number("chemotaxis");

  // The exported scene replays the drag, and pauses where the export was made.
  open(folder_ / "results/scene.toml");
  ASSERT_TRUE(soon([&] { return !status().playing; }));
  EXPECT_EQ(number("chemotaxis"), chemotaxis);
  EXPECT_EQ(live_hash(), hash);
}

TEST_F(Desktop, ThePinnedSlidersAndTheCameraShareTheMouse) {
  open_small("fluid/wind-tunnel");
  const Viewport& view = window_->viewport();
  const Settings& camera = window_->controller().view().settings;
  const Settings before = camera;
  drag(view, {view.width() - 150, 28}, {view.width() - 100, 28});
  EXPECT_TRUE(soon([&] { return number("speed") != 10; }));
  EXPECT_TRUE(camera == before);

  drag(view, {100, 300}, {160, 300});
  EXPECT_LT(camera.number("azimuth"), before.number("azimuth") - 10);
  if (!gpu_info().usable) {
    EXPECT_TRUE(soon([&] {
      orbit(window_->controller().view().settings, {0.01F, 0});
      return view.picture()->drawn_size().x < view.width();
    }));
  }
  press(Qt::Key_Z);
  EXPECT_EQ(camera.number("elevation"), 90);
  pause();
  EXPECT_TRUE(soon([&] { return view.picture()->drawn_size().x == qRound(view.width() * view.devicePixelRatioF()); }));
  const Index step = status().clock.step;
  press(Qt::Key_Period);
  EXPECT_TRUE(soon([&] { return view.picture()->frame().clock.step == step + 1; }));
}

TEST_F(Desktop, TypedValuesAreCheckedUndoneAndReset) {
  open_small("fluid/wind-tunnel");
  enter("speed", "2,5");
  ASSERT_TRUE(soon([&] { return number("speed") == 2.5; }));
  enter("speed", "500");
  EXPECT_THAT(banner("error"), HasSubstr("0.001 to 100"));
  EXPECT_EQ(find<QLineEdit>("speed").text(), "2.5");
  press(Qt::Key_Z, Qt::ControlModifier);
  ASSERT_TRUE(soon([&] { return number("speed") == 10; }));
  press(Qt::Key_Y, Qt::ControlModifier);
  ASSERT_TRUE(soon([&] { return number("speed") == 2.5 && find("speed reset").isEnabled(); }));
  mouse(QTest::MouseClick, find("speed reset"), {5, 5});
  EXPECT_TRUE(soon([&] { return number("speed") == 10; }));
}

TEST_F(Desktop, NumbersReadAndWriteTheSameUnderADecimalComma) {
  if (!exists(build_folder() / "locales")) GTEST_SKIP() << "no German locale";
  ASSERT_STREQ(std::setlocale(LC_TIME, nullptr), "de_DE.UTF-8");
  open_small("fluid/wind-tunnel");
  drop_input(folder_.with("body.obj", kTetrahedron));
  ASSERT_TRUE(soon([&] { return status().scene->input && status().clock.step > 5; }));
  EXPECT_THAT(find<QLabel>("derived").text().toStdString(), testing::Not(testing::ContainsRegex("[0-9],[0-9]")));
  pause();
  export_to("Results now (VTK, CSV)", "results");
  ASSERT_TRUE(soon([&] { return exists(folder_ / "results/summary.json"); }));
  ASSERT_EQ(
      Process({"env", "LC_ALL=C", program({})[0], "run", folder_ / "results/scene.toml", "--out", folder_ / "plain"})
          .wait()
          .status,
      0);
  for (const auto& file : std::filesystem::directory_iterator(folder_ / "results")) {
    if (extension_of(file) == ".csv" || extension_of(file) == ".json" || extension_of(file) == ".manifest") continue;
    EXPECT_TRUE(contents(file) == contents(Path(folder_ / "plain") / file.path().filename())) << file;
  }
}

TEST_F(Desktop, ExportedResultsReplaceNeitherAUsersSceneNorASweep) {
  open_small("fluid/cavity");
  for (const auto& [name, expected] : {std::pair{"scene.toml", "Rename it"}, {"sweep.json", "holds a sweep"}}) {
    write_file(folder_ / name, "# mine");
    std::string complaint;
    when_asked([&](QWidget& dialog) {
      type_into(*dialog.findChild<QLineEdit*>("path"), folder_.path());
      QTest::keyClick(dialog.findChild<QLineEdit*>("path"), Qt::Key_Return);
      complaint = dialog.findChild<QLabel*>("complaint")->text().toStdString();
      screenshot("export-refused", &dialog);
      dialog.close();
    });
    find<QAction>("Results now (VTK, CSV)").trigger();
    EXPECT_THAT(complaint, HasSubstr(expected));
    EXPECT_EQ(contents(folder_ / "scene.toml"), "# mine");
  }
}

TEST_F(Desktop, ABadFileLeavesTheOpenSceneUntouched) {
  open_small("fluid/cavity");
  pause();
  const std::string hash = live_hash();
  drop(folder_.with("cut.stl", "solid a\nfacet"));
  EXPECT_THAT(importing().findChild<QLabel*>("complaint")->text().toStdString(), HasSubstr("truncated"));
  importing().reject();
  for (const auto& [file, expected] :
       {std::pair{folder_.with("odd.toml", "simulation = 'fluid'\nparameters.sped = 1"), "'speed'"},
        {folder_.with("huge.toml", "simulation = 'angiogenesis'\nparameters.resolution = 2048"), "would fit"},
        {folder_.with("empty.h5", ""), "empty"}}) {
    drop(file);
    EXPECT_TRUE(soon([&, &text = expected] { return banner("error").find(text) != std::string::npos; }))
        << banner("error");
    EXPECT_EQ(live_hash(), hash);
  }
}

TEST_F(Desktop, ADivergedRunPausesAndOffersTheWayBack) {
  open_small("fluid/cavity");
  enter("reynolds", "1e6");
  ASSERT_TRUE(soon([&] { return !banner("fault").empty(); }));
  EXPECT_THAT(banner("fault"), HasSubstr("limit"));
  EXPECT_FALSE(status().playing);
  const Index sound = status().last_sound_step;
  QTest::qWait(100);
  mouse(QTest::MouseClick, find("Replay to before the fault"), {9, 9});
  EXPECT_TRUE(soon([&] { return banner("fault").empty() && !status().playing && status().clock.step == sound; }));
}

TEST_F(Desktop, ClosingWithUnsavedWorkAsksFirst) {
  open_small("fluid/cavity");
  enter("reynolds", "77");
  ASSERT_TRUE(soon([&] { return window_->isWindowModified(); }));
  press_when_asked(QMessageBox::Cancel);
  EXPECT_FALSE(window_->close());
  press_when_asked(QMessageBox::Save);
  EXPECT_TRUE(window_->close());
  EXPECT_EQ(read_scene(folder_ / "small.toml").edits.at(0).value, Value(77.0));
  EXPECT_EQ(Document::recent_files().first(), qt(folder_ / "small.toml"));
}

TEST_F(Desktop, ADroppedMeshJoinsTheOpenSceneAsUnsavedWork) {
  open_small("fluid/car");
  enter("speed", "20");
  ASSERT_TRUE(soon([&] { return number("speed") == 20; }));
  press(Qt::Key_S, Qt::ControlModifier);
  ASSERT_TRUE(soon([&] { return !window_->isWindowModified(); }));
  drop(folder_.with("body.obj", kTetrahedron));
  choose_purpose("open scene's input");
  importing();
  press_when_asked(QMessageBox::Yes);
  confirm_import();
  ASSERT_TRUE(soon([&] { return status().scene->input && window_->isWindowModified(); }));
  EXPECT_EQ(number("speed"), 20);
}

TEST_F(Desktop, LayersCanBeAddedLockedAndUndone) {
  open_small("fluid/wind-tunnel");
  const std::vector<Layer>& layers = window_->controller().view().layers;
  const std::size_t before = layers.size();
  find<QPushButton>("add layer").menu()->actions().at(2)->trigger();
  ASSERT_TRUE(soon([&] { return window_->viewport().picture()->renderer().legends().size() == 2; }));
  QTest::keyClick(&find<QComboBox>("range"), Qt::Key_Down);
  EXPECT_EQ(layers.back().settings.word("range"), "locked");
  EXPECT_GT(layers.back().settings.number("maximum"), 9);
  for (int twice = 0; twice < 2; ++twice) press(Qt::Key_Z, Qt::ControlModifier);
  EXPECT_EQ(layers.size(), before);
}

TEST_F(Desktop, ExportsThatSpanTimeRepeatTheRun) {
  open_small("fluid/cavity");
  enter("reynolds", "77");
  ASSERT_TRUE(soon([&] { return number("reynolds") == 77; }));
  pause();
  export_to("Frames (PNG)", "frames",
            {{"seconds", "0.1"}, {"to", fmt::format("{}", status().clock.time())}, {"width", "64"}, {"height", "48"}});
  export_to("Time series (VTK)", "series");
  export_to("Checkpoint (HDF5)", "saved");
  export_to("Metrics (CSV)", "metrics");
  for (const std::string name : {"frames", "series"}) {
    ASSERT_TRUE(soon([&] { return exists(folder_ / (name + "/summary.json")); })) << banner("error");
    EXPECT_THAT(contents(folder_ / (name + "/summary.json")), HasSubstr(live_hash()));
  }
  EXPECT_TRUE(exists(folder_ / "frames/frames/000002.png"));
  EXPECT_THAT(contents(folder_ / "metrics.csv"), testing::StartsWith("step,time,drag_coefficient"));
  export_to("Film (MP4, WebM, GIF)", "film");
  EXPECT_TRUE(soon([&, encodes = has_program("ffmpeg")] {
    return encodes ? exists(folder_ / "film.mp4") : banner("error").find("Install ffmpeg") != std::string::npos;
  }));

  const std::string hash = live_hash();
  window_ =
      std::make_unique<MainWindow>(window_->controller().session().executor().backend(), folder_ / "saved.h5", "");
  EXPECT_EQ(live_hash(), hash);
}

}  // namespace
}  // namespace dynascope
