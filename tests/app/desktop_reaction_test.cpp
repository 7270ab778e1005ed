// Typing equations, painting and picking from a map, in the real window.
#include "tests/app/desktop_fixture.h"

#include <QPlainTextEdit>

#include "tests/support/reactions.h"

namespace dynascope {
namespace {

using testing::HasSubstr;

class ReactionWindow : public Desktop {
 protected:
  void open_flat(const std::string& equations, const Changes& changes = {}) {
    Scene scene = reaction_on({40, 40, 1}, equations, changes);
    scene.view = default_view(*scene.type);
    write_scene(scene, folder_ / "flat.toml");
    open(folder_ / "flat.toml");
  }
  void type_equations(const std::string& text) {
    auto& editor = find<QPlainTextEdit>("equations");
    QTest::keyClick(&editor, Qt::Key_A, Qt::ControlModifier);
    QTest::keyClicks(&editor, qt(text));
    QTest::keyClick(&editor, Qt::Key_Return);
  }
  [[nodiscard]] std::string typed() const { return find<QPlainTextEdit>("equations").toPlainText().toStdString(); }
  [[nodiscard]] bool runs(const std::string& equations) const {
    return status().settings->word("equations") == equations && !window_->controller().is_busy();
  }
  // Where a point of the domain is shown.
  [[nodiscard]] QPoint place_of(double x, double y) const {
    const Viewport& view = window_->viewport();
    const Box& bounds = view.picture()->frame().bounds;
    const glm::vec2 size = view.stage();
    const glm::vec2 p = size * Camera(window_->controller().view().settings, bounds, size.x / size.y)
                                   .place_of(DomainTransform(bounds).point({x, y, 0}));
    return {qRound(p.x), qRound(p.y)};
  }
  double value_at(int x, int y) {
    double value = 0;
    window_->controller().finish();
    window_->controller()
        .session()
        .with_run([&](dynascope::Run& run) { value = values_of(run, "u")[40 * y + x]; })
        .get();
    return value;
  }
};

TEST_F(ReactionWindow, EquationsAreTypedCorrectedSteeredAndUndone) {
  const std::string first = "du/dt = lap(u); u(0) = noise()";
  open_flat(first, {{"u.x_low", "fixed"}});
  type_equations("du/dt = lap(u) + r*u; u(0) = noise()");
  EXPECT_THAT(find<QLabel>("equations message").text().toStdString(), HasSubstr("column 18: unknown name 'r'"));
  EXPECT_EQ(find<QPlainTextEdit>("equations").textCursor().position(), 17);
  const Index step = status().clock.step;
  ASSERT_TRUE(soon([&] { return status().clock.step > step + 100; }));
  EXPECT_TRUE(runs(first));
  EXPECT_THAT(typed(), HasSubstr("r*u"));

  type_equations("du/dt = lap(u) - r*u; u(0) = noise(); r = 2");
  ASSERT_TRUE(soon([&] { return !window_->findChildren<QSlider*>("r slider").empty(); }));
  EXPECT_GT(status().clock.step, step);
  enter("r", "0,5");
  const std::string second = "du/dt = lap(u) - r*u; u(0) = noise(); r = 0.5";
  ASSERT_TRUE(soon([&] { return runs(second) && typed() == second; }));

  type_equations("da/dt = b; db/dt = -a; a(0) = x");
  ASSERT_TRUE(soon([&] { return window_->viewport().picture()->frame().scalars.contains("a"); }));
  EXPECT_EQ(find<QComboBox>("paints").count(), 2);
  press(Qt::Key_Z, Qt::ControlModifier);
  ASSERT_TRUE(soon([&] { return runs(second) && window_->viewport().picture()->frame().scalars.contains("u"); }));
  EXPECT_EQ(status().settings->word("u.x_low"), "fixed");
  EXPECT_EQ(typed(), second);
  EXPECT_EQ(banner("error"), "");
}

TEST_F(ReactionWindow, StrokesPaintWhereThePointerIsAndUndo) {
  open_flat("du/dt = 0; u(0) = 0");
  pause();
  const std::string clean = live_hash();
  press(Qt::Key_B);
  enter("radius", "2");
  enter("value", "7");
  drag(window_->viewport(), place_of(5, 10), place_of(25, 10));
  EXPECT_EQ(value_at(15, 11), 7);
  EXPECT_EQ(value_at(15, 13), 0);
  EXPECT_EQ(value_at(29, 10), 0);
  const std::string painted = live_hash();
  press(Qt::Key_Z, Qt::ControlModifier);
  EXPECT_EQ(value_at(15, 11), 0);
  EXPECT_EQ(live_hash(), clean);
  EXPECT_TRUE(status().scene->edits.empty());
  press(Qt::Key_Y, Qt::ControlModifier);
  EXPECT_EQ(value_at(15, 11), 7);
  EXPECT_EQ(live_hash(), painted);
}

TEST_F(ReactionWindow, AClickOnTheMapTakesItsValues) {
  open_flat("du/dt = a - b*u; a = 1 in [0, 8]; b = 1 in [1, 2]", {{"map.on", true}});
  const QPoint at = place_of(10, 30);
  drag(window_->viewport(), at, at);
  ASSERT_TRUE(soon([&] { return !status().settings->flag("map.on"); }));
  EXPECT_NEAR(number("a"), 2, 0.05);
  EXPECT_NEAR(number("b"), 1.75, 0.01);
  press(Qt::Key_Z, Qt::ControlModifier);
  ASSERT_TRUE(soon([&] { return status().settings->flag("map.on"); }));
  EXPECT_EQ(number("a"), 1);
}

}  // namespace
}  // namespace dynascope
