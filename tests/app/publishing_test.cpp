// Probes, pictures and films from the command line.
#include <gmock/gmock.h>

#include <csignal>
#include <nlohmann/json.hpp>
#include <thread>

#include <sys/wait.h>
#include <unistd.h>
#include "sim/scene/scene_file.h"
#include "tests/support/files.h"
#include "tests/support/scenes.h"

namespace dynascope {
namespace {

using std::filesystem::exists;
using testing::AllOf;
using testing::HasSubstr;
using Words = std::vector<std::string>;

class Publishing : public testing::Test {
 protected:
  Outcome attempt(const std::string& source, const std::string& out, const Words& rest = {}) {
    Words words = {"run", source, "--force", "--out", folder_ / out};
    words.insert(words.end(), rest.begin(), rest.end());
    return run_program(words);
  }
  // Returns its summary.
  nlohmann::json run(const std::string& source, const std::string& out, const Words& rest = {}) {
    const Outcome outcome = attempt(source, out, rest);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return nlohmann::json::parse(contents(folder_ / (out + "/summary.json")));
  }
  [[nodiscard]] std::string scene_of(const std::string& preset, Index size,
                                     const std::vector<std::pair<const char*, const char*>>& settings) const {
    Scene scene = small(preset, size);
    for (const auto& [key, text] : settings) scene.set(key, text);
    write_scene(scene, folder_ / "scene.toml");
    return folder_ / "scene.toml";
  }

  TemporaryFolder folder_;
};

TEST_F(Publishing, AProbeInTheWakeGivesTheSheddingFrequencyAndItsPlots) {
  const std::string paper = folder_.with("a <b> & c.csv", "time,wake\n0,0\n6,1\n");
  const auto summary = run(
      "fluid/cylinder", "out",
      {"--set", "probes.wake.at=[0.5, 0.2, 0]", "--set", "probes.wake.type=point", "--set", "probes.wake.component=y",
       "--set", "quality=low", "--until", "6", "--plots", "svg,pdf", "--reference", "wake=" + paper});
  // The cylinder is 0.1 wide in a flow of 1, and its Strouhal number comes from its lift.
  EXPECT_NEAR(summary["probes"]["wake"]["frequency"], 10 * summary["metrics"]["strouhal"].get<double>(), 0.01);
  EXPECT_THAT(contents(folder_ / "out/plot.wake.svg"),
              AllOf(HasSubstr("Time (s)"), HasSubstr("(m/s)"), HasSubstr("a &lt;b&gt; &amp; c")));
  EXPECT_THAT(contents(folder_ / "out/plot.wake.pdf"), testing::StartsWith("%PDF"));
}

TEST_F(Publishing, AResumedRunGoesOnWithItsProbes) {
  const std::string scene = scene_of("fluid/cavity", 24, {{"reynolds", "50"}, {"probes.all.type", "box"}});
  run(scene, "whole", {"--steps", "200"});
  run(scene, "parts", {"--steps", "90", "--checkpoint"});
  run(folder_ / "parts/checkpoint.h5", "parts", {"--steps", "200"});
  EXPECT_EQ(contents(folder_ / "parts/probe.all.csv"), contents(folder_ / "whole/probe.all.csv"));
}

TEST_F(Publishing, APictureBringsBackItsRunItsViewAndItsInput) {
  const std::string input = folder_.with("body.obj", kTetrahedron);
  const std::string scene = scene_of("fluid/wind-tunnel", 32, {{"view.zoom", "2.5"}, {"view.transparent", "true"}});
  const auto first =
      run(scene, "a", {"--input", input, "--steps", "57", "--size", "120x90", "--picture", folder_ / "figure.png"});
  std::filesystem::remove(input);
  const auto second = run(folder_ / "figure.png", "b", {"--size", "120x90", "--picture", folder_ / "again.png"});
  EXPECT_EQ(second["state_hash"], first["state_hash"]);
  const std::string bytes = contents(folder_ / "figure.png");
  EXPECT_EQ(parse_png(contents(folder_ / "again.png"), "").rgb, parse_png(bytes, "").rgb);
  for (const std::size_t length : {std::size_t{60}, std::size_t{900}})
    EXPECT_EQ(attempt(folder_.with("cut.png", bytes.substr(0, length)), "c").status, 2) << length;
}

TEST_F(Publishing, AReportHasTheResultsAndKeepsTheUsersTextAsText) {
  const std::string scene =
      folder_.with("my.toml", "simulation = 'fluid'\ntitle = '<b>&'\nparameters.resolution = 16\n");
  const auto summary = run(scene, "a", {"--steps", "9", "--size", "120x90", "--report", folder_ / "r.html"});
  EXPECT_THAT(contents(folder_ / "r.html"),
              testing::AllOf(testing::HasSubstr("<h1>&lt;b&gt;&amp;</h1>"), testing::HasSubstr("Top speed"),
                             testing::HasSubstr(summary["state_hash"].get<std::string>())));
  run(scene, "b", {"--steps", "9", "--size", "120x90", "--report", folder_ / "r.PDF"});
  EXPECT_THAT(contents(folder_ / "r.PDF"), testing::StartsWith("%PDF"));
  EXPECT_EQ(attempt(scene, "c", {"--report", folder_ / "r.doc"}).status, 2);
}

TEST_F(Publishing, FilmsHaveTheirFramesInEachFormat) {
  if (!has_program("ffprobe")) GTEST_SKIP() << "no ffmpeg";
  const std::string scene = scene_of("fluid/cavity", 24,
                                     {{"reynolds", "50"},
                                      {"film.seconds", "0.6"},
                                      {"film.rate", "25"},
                                      {"film.to", "0.5"},
                                      {"film.orbit", "1"},
                                      {"film.width", "64"},
                                      {"film.height", "48"}});
  for (const auto& [name, codec] : {std::pair("film.mp4", "h264"), {"film.webm", "vp9"}, {"film.gif", "gif"}}) {
    run(scene, "out", {"--video", folder_ / name});
    EXPECT_EQ(probe_film(folder_ / name), std::string(codec) + ",64,48,25/1,15\n");
  }
}

TEST_F(Publishing, FramesAreEvenInTimeAndKeysChangeTheRun) {
  Scene scene = small("fluid/cavity", 24);
  for (const auto& [key, text] :
       {std::pair("reynolds", "50"), {"film.from", "1"}, {"film.to", "3"}, {"film.orbit", "0.5"}})
    scene.set(key, text);
  scene.view.keys = {{1, {{"reynolds", 50.0}}}, {3, {{"reynolds", 90.0}}}};
  write_scene(scene, folder_ / "keyed.toml");
  const auto summary = run(folder_ / "keyed.toml", "out", {"--frames", "4", "--size", "32x32"});
  const Scene second = load_scene(folder_ / "out/frames/000001.png");
  EXPECT_NEAR(second.view.settings.number("azimuth"), scene.view.settings.number("azimuth") + 90, 1e-9);
  EXPECT_NEAR(run(folder_ / "out/frames/000001.png", "second")["time"], 2, 0.01);
  EXPECT_EQ(read_scene(folder_ / "out/scene.toml").parameters_after(2).number("reynolds"), 70);
  EXPECT_EQ(run(folder_ / "out/scene.toml", "plain")["state_hash"], summary["state_hash"]);
  run(folder_ / "out/scene.toml", "again", {"--frames", "4"});
  EXPECT_EQ(parse_png(contents(folder_ / "again/frames/000002.png"), "").rgb,
            parse_png(contents(folder_ / "out/frames/000002.png"), "").rgb);
}

TEST_F(Publishing, BadRequestsAreRefusedBeforeTheRun) {
  const std::string scene = scene_of("fluid/cavity", 24, {});
  const std::vector<std::pair<Words, std::string>> cases = {
      {{"--set", "probes.a.type=pont"}, "point"},
      {{"--set", "probes.a.at=[0,0,0]"}, "type first"},
      {{"--set", "probes.../a.type=point"}, "cannot be named"},
      {{"--branch", "Z"}, "unknown branch"},
      {{"--picture", folder_ / "a.jpg"}, ".png"},
      {{"--picture", folder_ / "no/a.png"}, "no folder"},
      {{"--isosurface", folder_ / "a.dxf"}, ".stl"},
      {{"--reference", "drug=" + scene}, "unknown plot"},
      {{"--frames", "2", "--set", "film.from=9", "--until", "1"}, "film.from"}};
  for (const auto& [words, cause] : cases) {
    const Outcome outcome = attempt(scene, "out", words);
    EXPECT_EQ(outcome.status, 2) << words[1];
    EXPECT_THAT(outcome.err, HasSubstr(cause));
    EXPECT_FALSE(exists(folder_ / "out/scene.toml"));
  }
}

TEST_F(Publishing, AKillAtAnyMomentOfASaveLeavesAWholeFile) {
  Scene scene = small("fluid/cavity", 24);
  for (int i = 0; i < 3000; ++i) scene.edits.push_back({i, "reynolds", 50.0 + i});
  const Path path = folder_ / "work.toml";
  const std::string text = format_scene(scene, folder_.path());
  write_scene(scene, path);
  for (int trial = 0; trial < 60; ++trial) {
    const pid_t writer = fork();
    if (writer == 0) {
      while (true) trial % 6 == 0 ? write_scene(scene, path) : write_file(path, text);
    }
    std::this_thread::sleep_for(std::chrono::microseconds(500 + 331 * trial));
    kill(writer, SIGKILL);
    waitpid(writer, nullptr, 0);
    ASSERT_TRUE(contents(path) == text) << trial;
  }
}

}  // namespace
}  // namespace dynascope
