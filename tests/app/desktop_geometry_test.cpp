#include "tests/app/desktop_fixture.h"

#include "sim/formats/points/feature_reader.h"

namespace dynascope {
namespace {

class GeometryWindow : public Desktop {
 protected:
  Features mesh() {
    window_->controller().finish();
    Features found;
    window_->controller()
        .session()
        .with_run([&](dynascope::Run& run) { found = run.simulation().features("mesh"); })
        .get();
    return found;
  }
};

TEST_F(GeometryWindow, ASurveyIsDroppedEditedAndExported) {
  open_small("geometry/delaunay");
  drop_input(folder_.with("plot.xy", "612000 5340000\n612010 5340000\n612010 5340010\n612000 5340010\n"));
  const Double3 corner{612000, 5340000};
  ASSERT_TRUE(soon([&] {
    const Frame& frame = window_->viewport().picture()->frame();
    return frame.bounds.low == corner && frame.clock.is_finished && !status().playing;
  }));
  // A drag only looks round a survey until the brush is turned on.
  const Settings camera = view().settings;
  drag(window_->viewport(), place_of(corner), place_of(corner + Double3{1, 2}));
  EXPECT_TRUE(mesh().points[0] == corner);
  EXPECT_TRUE(status().scene->edits.empty());
  view().settings = camera;
  press(Qt::Key_B);
  drag(window_->viewport(), place_of(corner + Double3{3, 3}), place_of(corner + Double3{6.5, 4.25}));
  ASSERT_EQ(mesh().triangles.size(), 4);
  EXPECT_LT(length(mesh().points[4] - corner - Double3{6.5, 4.25}), 0.05);
  drag(window_->viewport(), place_of(corner), place_of(corner + Double3{1, 2}));
  EXPECT_LT(length(mesh().points[0] - corner - Double3{1, 2}), 0.05);
  EXPECT_TRUE(window_->controller().scene().end.finished);
  press(Qt::Key_Z, Qt::ControlModifier);
  EXPECT_TRUE(mesh().points[0] == corner);

  export_to("Mesh (PLY, OBJ, STL and more)", "plot.obj");
  ASSERT_TRUE(eventually([&] { return !contents(folder_ / "plot.obj").empty(); }));
  EXPECT_TRUE(parse_features(contents(folder_ / "plot.obj"), "plot.obj").points == mesh().points);
  EXPECT_EQ(banner("error"), "");
}

}  // namespace
}  // namespace dynascope
