#include <deque>

#include "tests/render/photographs.h"

namespace dynascope {
namespace {

// A small triangulation is moved behind more unused points than a storage block of Mesa's holds.
class LargeSurface : public testing::Test {
 protected:
  static constexpr Index kUnused = (Index{128} << 20U) / sizeof(Float3) + 1000;

  void SetUp() override {
    if (storage_block_limit() > Index{128} << 20U) GTEST_SKIP() << gl_renderer() << " has larger storage blocks";
  }

  template <class T>
  static std::vector<T> read(const SharedResource* slot, Index count) {
    std::vector<T> values(count);
    glGetNamedBufferSubData(slot->object(), 0, count * static_cast<Index>(sizeof(T)), values.data());
    return values;
  }
  template <class T>
  const SharedResource* slot_with(Index unused, T filling, std::vector<T> values) {
    values.insert(values.begin(), unused, filling);
    SharedResource& slot = slots_.emplace_back(false);
    slot.write_bytes(executor_, values.data(), values.size() * sizeof(T));
    slot.finish();
    return &slot;
  }

  void expect_same_behind_unused_points(const std::string& type, int corners) {
    Scene scene = small("geometry/terrain", 200);
    scene.view.layers.clear();
    scene.set("layers.own.type", type);
    scene.set("layers.own.source", "mesh");
    scene.set("view.annotations", "false");
    if (corners == 1) scene.set("layers.own.thins", "false");
    dynascope::Run run(executor_, scene);
    run.advance_to({.finished = true});
    FrameSet set(choose_display_path(Backend::Cpu));
    Frame frame = set.capture(run, scene.view.layers);
    const auto take = [&] {
      frame.serial += 1'000'000;
      return OffscreenRenderer(kSize).take(frame, scene.view);
    };
    const Picture wanted = take();

    FrameSurface& surface = frame.surfaces.begin()->second;
    const Index count = run.simulation().surface("mesh").point_count;
    ASSERT_TRUE(surface.attribute && surface.attribute->quantity->on == Quantity::On::Points);
    surface.attribute->buffer = slot_with(kUnused, 0.0F, read<float>(surface.attribute->buffer, count));
    surface.points = slot_with(kUnused, Float3{0, 0, 1e6}, read<Float3>(surface.points, count));
    if (corners == 1) {
      surface.corners = surface.points;
      surface.count += kUnused;
    } else {
      std::vector<int> indices = read<int>(surface.corners, surface.count * corners);
      for (int& index : indices) index += kUnused;
      surface.corners = slot_with(0, 0, indices);
    }
    EXPECT_EQ(differing_pixels(take(), wanted), 0);
    EXPECT_EQ(glGetError(), GL_NO_ERROR);
    frame.surfaces.clear();
    EXPECT_GT(differing_pixels(take(), wanted), 100);
  }

  Executor executor_{Backend::Cpu};
  EglContext context_{Backend::Cpu};
  std::deque<SharedResource> slots_;
};

TEST_F(LargeSurface, HasAllOfItsTriangles) { expect_same_behind_unused_points("triangles", 3); }
TEST_F(LargeSurface, HasAllOfItsPoints) { expect_same_behind_unused_points("points", 1); }

}  // namespace
}  // namespace dynascope
