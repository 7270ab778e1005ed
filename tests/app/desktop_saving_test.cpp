// Work in the real window is kept, or given up only when the user says so.
#include "tests/app/desktop_fixture.h"

#include <QClipboard>
#include <QPlainTextEdit>
#include <QPushButton>

#include "tests/support/reactions.h"

namespace dynascope {
namespace {

using testing::HasSubstr;

constexpr const char* kFirst = "du/dt = lap(u); u(0) = noise()";
constexpr const char* kSecond = "du/dt = lap(u) - 0.01*u; u(0) = noise()";

class SavingWindow : public Desktop {
 protected:
  void open_flat() {
    Scene scene = reaction_on({40, 40, 1}, kFirst);
    scene.view = default_view(*scene.type);
    write_scene(scene, file());
    open(file());
    pause();
  }
  [[nodiscard]] std::string file() const { return folder_ / "flat.toml"; }
  [[nodiscard]] std::string equations() const { return status().settings->word("equations"); }
  void type(const QString& box, const std::string& text) const {
    QTest::keyClick(&find<QPlainTextEdit>(box), Qt::Key_A, Qt::ControlModifier);
    QTest::keyClicks(&find<QPlainTextEdit>(box), qt(text));
  }
  void trigger(const QString& action) {
    find<QAction>(action).trigger();
    window_->controller().finish();
  }
  // The next question gets Enter.
  void take_the_default(const std::string& picture) {
    question_.clear();
    when_asked([this, picture](QWidget& dialog) {
      question_ = dynamic_cast<QMessageBox&>(dialog).text().toStdString();
      screenshot(picture, &dialog);
      QTest::keyClick(&dialog, Qt::Key_Return);
    });
  }
  void change_paint_and_save() {
    open_flat();
    go_to("60");
    type("equations", kSecond);
    QTest::keyClick(&find<QPlainTextEdit>("equations"), Qt::Key_Return);
    press(Qt::Key_B);
    drag(window_->viewport(), place_of({5, 10}), place_of({25, 10}));
    go_to("70");
    trigger("Save");
  }

  std::string question_;
};

TEST_F(SavingWindow, ASceneReopensAsItWasSavedAndRestartAsksBeforeItDropsEdits) {
  change_paint_and_save();
  const std::string hash = live_hash();
  const std::vector<Edit> edits = read_scene(file()).edits;
  ASSERT_GE(edits.size(), 2);
  open(file());
  come_to_rest();
  EXPECT_EQ(live_hash(), hash);
  EXPECT_EQ(equations(), kSecond);
  EXPECT_FALSE(window_->isWindowModified());
  screenshot("saved-reopened");

  take_the_default("restart");
  trigger("Restart");
  EXPECT_THAT(question_, HasSubstr("strokes"));
  trigger("Save");
  EXPECT_TRUE(read_scene(file()).edits == edits);

  press_when_asked(QMessageBox::Yes);
  trigger("Restart");
  EXPECT_TRUE(soon([&] { return window_->isWindowModified(); }));
  EXPECT_EQ(status().scene->parameters.word("equations"), kSecond);
}

TEST_F(SavingWindow, EveryOtherWayToRestartAsksToo) {
  change_paint_and_save();
  const Index starts = status().starts;
  take_the_default("resolution");
  enter("resolution", "30");
  EXPECT_THAT(question_, HasSubstr("restarts"));
  take_the_default("species");
  type("equations", "da/dt = 1; a(0) = 0");
  QTest::keyClick(&find<QPlainTextEdit>("equations"), Qt::Key_Return);
  EXPECT_THAT(question_, HasSubstr("restarts"));
  window_->controller().finish();
  EXPECT_EQ(status().starts, starts);
  EXPECT_EQ(find<QPlainTextEdit>("equations").toPlainText(), "da/dt = 1; a(0) = 0");
}

TEST_F(SavingWindow, TextThatIsNotAppliedIsAskedAbout) {
  open_flat();
  type("equations", "du/dt = (");
  ASSERT_TRUE(soon([&] { return window_->isWindowModified(); }));
  press_when_asked(QMessageBox::Cancel);
  EXPECT_FALSE(window_->close());
  take_the_default("not-applied");
  trigger("Save");
  EXPECT_THAT(banner("error"), HasSubstr("not saved"));
  screenshot("not-saved");

  type("equations", kSecond);
  take_the_default("not-applied");
  trigger("Save");
  EXPECT_EQ(read_scene(file()).edits.at(0).value, Value(std::string(kSecond)));
  EXPECT_TRUE(soon([&] { return !window_->isWindowModified(); }));
}

TEST_F(SavingWindow, AFileThatWasEditedMeanwhileIsAskedAbout) {
  open_flat();
  write_file(file(), "# mine");
  take_the_default("edited");
  trigger("Save");
  EXPECT_THAT(question_, HasSubstr("another program"));
  EXPECT_EQ(contents(file()), "# mine");
}

TEST_F(SavingWindow, EditsThatLieAheadOutlastAChangeAndADivergence) {
  Scene scene = reaction_on({40, 40, 1}, "du/dt = lap(u) - r*u; u(0) = noise(); r = 1");
  scene.view = default_view(*scene.type);
  scene.edits = {{1'000'000'000, "r", 2.0}};
  write_scene(scene, file());
  open(file());
  enter("r", "3");
  trigger("Save");
  EXPECT_TRUE(read_scene(file()).branches.at(0).edits == scene.edits);

  scene.parameters.set("time_step", 50.0);
  write_scene(scene, file());
  open(file());
  ASSERT_TRUE(soon([&] { return status().fault.has_value(); }));
  enter("time_step", "0");
  trigger("Save");
  EXPECT_TRUE(read_scene(file()).branches.at(0).edits == scene.edits);
}

TEST_F(SavingWindow, ANumberAndAScheduleThatAreOnlyTypedAreSaved) {
  open_small("angiogenesis/therapy");
  pause();
  type("schedule", "900 d cytotoxic 7 mg/kg");
  find<QLineEdit>("cytotoxic.dose").setFocus();
  type_into(find<QLineEdit>("cytotoxic.dose"), "8");
  take_the_default("schedule");
  trigger("Save");
  const Scene saved = read_scene(folder_ / "small.toml");
  const Settings last = saved.parameters_after(std::ssize(saved.edits));
  EXPECT_EQ(last.number("cytotoxic.dose"), 8);
  EXPECT_EQ(last.word("schedule"), "900 d cytotoxic 7 mg/kg");
}

#ifdef DYNASCOPE_PYTHON
TEST_F(SavingWindow, WhatIsCopiedAsPythonRepeatsTheRun) {
  change_paint_and_save();
  press(Qt::Key_C, Qt::ControlModifier | Qt::ShiftModifier);
  screenshot("copied-as-python");
  const std::string script = QGuiApplication::clipboard()->text().toStdString();
  EXPECT_THAT(script, HasSubstr("run.paint("));
  const auto ended = Process({"env", "PYTHONPATH=" + (build_folder() / "python").string(), DYNASCOPE_PYTHON, "-B", "-c",
                              script + "print(run.state_hash)"})
                         .wait();
  EXPECT_THAT(ended.out, HasSubstr(live_hash())) << script << ended.err;
}
#endif

TEST_F(SavingWindow, AnotherDrugAtTheStepOfADoseTakesItsPlace) {
  open_small("angiogenesis/therapy");
  pause();
  const Index step = status().clock.step;
  const auto give_at_that_step = [&](const QString& drug) {
    go_to("step " + std::to_string(step));
    ASSERT_TRUE(soon([&] { return !window_->controller().is_busy(); }));
    QTest::qWait(150);
    find<QPushButton>(drug + ".doses").click();
    go_to("step " + std::to_string(step + 2));
  };
  give_at_that_step("cytotoxic");
  const std::string treated = live_hash();
  give_at_that_step("antiangiogenic");
  screenshot("other-drug");
  EXPECT_EQ(status().settings->integer("cytotoxic.doses"), 0);
  EXPECT_EQ(status().settings->integer("antiangiogenic.doses"), 1);
  EXPECT_EQ(status().scene->branches.at(0).edits.at(0).key, "cytotoxic.doses");
  for (int twice = 0; twice < 2; ++twice) {
    give_at_that_step("cytotoxic");
    EXPECT_EQ(live_hash(), treated);
  }
}

}  // namespace
}  // namespace dynascope
