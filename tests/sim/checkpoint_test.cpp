#include "sim/engine/checkpoint.h"

#include <gmock/gmock.h>

#include <random>

#include "tests/support/files.h"
#include "tests/support/scenes.h"

namespace dynascope {
namespace {

TEST(Checkpoint, EmbedsItsInput) {
  const TemporaryFolder folder;
  Executor executor(Backend::Cpu);
  Scene scene = small("fluid/wind-tunnel", 24);
  scene.set_input(folder.with("body.obj", kTetrahedron));
  dynascope::Run run(executor, scene);
  run.advance(7);
  write_checkpoint(run, scene, folder / "saved.h5");
  std::filesystem::remove(folder / "body.obj");
  const auto resumed = resume(executor, folder / "saved.h5");
  run.advance(9);
  resumed->advance(9);
  EXPECT_EQ(resumed->state_hash(), run.state_hash());
}

TEST(Checkpoint, DamageIsRefusedUnlessItIsHarmless) {
  const TemporaryFolder folder;
  Executor executor(Backend::Cpu);
  dynascope::Run run(executor, small("angiogenesis/tumour-3d", 16));
  run.advance(500);
  write_checkpoint(run, run.scene(), folder / "saved.h5");
  const std::string whole = contents(folder / "saved.h5");
  std::mt19937 random(7);
  int refused = 0;
  for (int trial = 0; trial < 200; ++trial) {
    std::string bytes = whole;
    const std::size_t at = random() % bytes.size();
    bytes[at] = static_cast<char>(~bytes[at]);
    if (trial % 4 == 0) bytes.resize(at + 1);
    const std::string message =
        refusal([&] { EXPECT_EQ(resume(executor, folder.with("bad.h5", bytes))->state_hash(), run.state_hash()); });
    if (message.empty()) continue;
    EXPECT_THAT(message, testing::HasSubstr("bad.h5: the checkpoint is truncated or damaged"));
    ++refused;
  }
  EXPECT_GT(refused, 170);
}

}  // namespace
}  // namespace dynascope
