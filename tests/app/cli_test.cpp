// The built program, driven as a script would drive it.
#include <gmock/gmock.h>

#include <csignal>
#include <nlohmann/json.hpp>
#include <thread>

#include "sim/engine/series.h"
#include "sim/scene/registry.h"
#include "tests/support/backends.h"
#include "tests/support/files.h"

namespace dynascope {
namespace {

using nlohmann::json;
using std::filesystem::exists;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using Words = std::vector<std::string>;

Words operator+(Words a, const Words& b) {
  a.insert(a.end(), b.begin(), b.end());
  return a;
}

class CommandLine : public testing::Test {
 protected:
  [[nodiscard]] Words cavity(const std::string& out = "out") const {
    return {"run", "fluid/cavity", "--set", "resolution=24", "--set", "reynolds=50", "--out", folder_ / out};
  }
  [[nodiscard]] json summary(const std::string& out = "out") const {
    return json::parse(contents(folder_ / (out + "/summary.json")));
  }
  [[nodiscard]] long count(const std::string& folder, const std::string& extension) const {
    return std::ranges::count(std::filesystem::directory_iterator(folder_ / folder), extension, extension_of);
  }
  static void succeed(const Words& words) {
    const Outcome outcome = run_program(words);
    ASSERT_EQ(outcome.status, 0) << outcome.err;
  }

  TemporaryFolder folder_;
};

TEST_F(CommandLine, GeometryRunsToItsEndAndExports) {
  const std::string input = folder_.with("survey.csv", "x,y,z\n0,0,0\n4,0,0\nnan,1,1\n4,3,0\n0,3,0\n2,1,9\n4,0,5\n");
  const Words words = {"run", "geometry/delaunay", "--input", input, "--out", folder_ / "out"};
  succeed(words + Words{"--export", folder_ / "out/tin.obj", "--frames", "3", "--size", "96x64", "--checkpoint"});
  EXPECT_EQ(summary()["metrics"]["triangles"], 4);
  EXPECT_EQ(summary()["metrics"]["area"], 12);
  EXPECT_THAT(summary()["warnings"].dump(), AllOf(HasSubstr("skipped"), HasSubstr("Duplicate points merged: 1")));
  EXPECT_EQ(count("out/frames", ".png"), 3);
  EXPECT_NE(contents(folder_ / "out/frames/000000.png"), contents(folder_ / "out/frames/000002.png"));
  EXPECT_THAT(contents(folder_ / "out/tin.obj"), HasSubstr("v 2 1 9"));
  EXPECT_TRUE(exists(folder_ / "out/tin-contours.obj"));
  for (const char* source : {"scene.toml", "checkpoint.h5"}) {
    succeed({"run", folder_ / "out/" + source, "--out", folder_ / "again", "--force"});
    EXPECT_EQ(summary("again")["state_hash"], summary()["state_hash"]) << source;
  }
  EXPECT_THAT(contents(folder_ / "out/scene.toml"), HasSubstr("finished = true"));
  succeed({"run", "geometry/hull", "--steps", "3", "--out", folder_ / "again", "--force"});
  EXPECT_THAT(summary("again")["warnings"].dump(), HasSubstr("only a part"));
  const auto refusal_of = [](const Words& given) {
    const Outcome outcome = run_program(given);
    return outcome.status == 2 ? outcome.err : "";
  };
  EXPECT_THAT(refusal_of(words + Words{"--force", "--export", folder_ / "tin.dxf"}), HasSubstr(".geojson"));
  EXPECT_THAT(refusal_of(words + Words{"--force", "--export", folder_ / "no/tin.ply"}), HasSubstr("no folder"));
  EXPECT_THAT(refusal_of({"run", "geometry/hull", "--out", folder_ / "new", "--export", folder_ / "out/tin.obj"}),
              HasSubstr("exists"));
  EXPECT_THAT(refusal_of({"run", "geometry/hull", "--input", folder_ / "out/tin.obj", "--export",
                          folder_ / "out/tin.obj", "--force"}),
              HasSubstr("replace the input"));
  EXPECT_THAT(refusal_of({"run", "reaction/gray-scott", "--out", folder_ / "spots", "--export", folder_ / "spots.ply"}),
              HasSubstr("no mesh"));
}

TEST_F(CommandLine, ReportsPrintJson) {
  EXPECT_EQ(json::parse(run_program({"list", "--json"}).out).size(), preset_names().size());
  const json described = json::parse(run_program({"describe", "fluid/cavity", "--json"}).out);
  const json& reynolds = described["parameters"][find_simulation("fluid").schema->index_of("reynolds")];
  EXPECT_EQ(reynolds["key"], "reynolds");
  EXPECT_EQ(reynolds["value"], 1000);
  EXPECT_THAT(run_program({"describe", "angiogenesis/therapy"}).out,
              testing::AllOf(HasSubstr("  cytotoxic.dose = "), testing::Not(HasSubstr("haptotaxis"))));
  EXPECT_EQ(described["metrics"][0]["name"], "drag_coefficient");
  EXPECT_EQ(json::parse(run_program({"info", "--json", "--backend", "cpu"}).out)["display_path"], "cpu");
  const json validated = json::parse(run_program({"validate", "fluid/duct-trt", "--json"}).out);
  EXPECT_EQ(validated[0]["status"], "pass");
  EXPECT_EQ(validated[0]["reference"], 0.03514425);
  EXPECT_EQ(json::parse(run_program({"bench", "angiogenesis/hybrid-201-month", "--json"}).out)[0]["unit"], "s");
}

TEST_F(CommandLine, ValidatingSeveralCasesAtOnceGivesTheSameRows) {
  const auto rows_with = [](const char* jobs) {
    return json::parse(run_program({"validate", "granular/impact", "geometry/chords", "--json", "--jobs", jobs}).out);
  };
  const json alone = rows_with("1");
  EXPECT_GT(alone.size(), 4);
  EXPECT_EQ(rows_with("3"), alone);
  EXPECT_THAT(run_program({"validate", "--jobs", "0"}).err, HasSubstr("from 1 to 64"));
}

TEST_F(CommandLine, TheReferencePageIsCurrent) {
  if (!exists(source_folder() / "docs")) GTEST_SKIP() << "no source tree";
  EXPECT_TRUE(run_program({"reference"}).out == contents(source_folder() / "docs/parameters.md"))
      << "run tools/update-generated";
}

TEST_F(CommandLine, ARunWritesItsFolderAndItsSceneRepeatsIt) {
  succeed(cavity() + Words{"--steps", "250", "--every", "100", "--frames", "3", "--size", "97x65", "--checkpoint"});
  EXPECT_EQ(summary()["status"], "done");
  EXPECT_EQ(summary()["steps"], 250);
  EXPECT_TRUE(summary()["metrics"]["drag_coefficient"].is_null());
  EXPECT_EQ(count("out", ".vti"), 4);
  EXPECT_EQ(count("out/frames", ".png"), 3);
  EXPECT_EQ(contents(folder_ / "out/frames/000002.png").substr(16, 8), std::string("\0\0\0\x61\0\0\0\x41", 8));
  const Series series = parse_csv(find_simulation("fluid").metrics, contents(folder_ / "out/series.csv"));
  EXPECT_EQ(series.back().time, summary()["time"]);
  const std::vector<Quantity>& metrics = find_simulation("fluid").metrics;
  EXPECT_EQ(series.back().metrics.at(std::ranges::find(metrics, "kinetic_energy", &Quantity::name) - metrics.begin()),
            summary()["metrics"]["kinetic_energy"]);

  succeed({"run", folder_ / "out/scene.toml", "--out", folder_ / "again", "--frames", "1", "--size", "97x65"});
  EXPECT_EQ(summary("again")["state_hash"], summary()["state_hash"]);
  // Each carries its own scene before its pixels.
  const auto pixels = [&](const std::string& name) {
    return contents(folder_ / name).substr(contents(folder_ / name).find("IDAT"));
  };
  EXPECT_TRUE(pixels("again/frames/000000.png") == pixels("out/frames/000002.png"));
}

TEST_F(CommandLine, ThereAreExactlyAsManyFramesAsAskedForEvenWithFewerSteps) {
  succeed(cavity() + Words{"--steps", "2", "--frames", "5", "--size", "32x32"});
  EXPECT_EQ(count("out/frames", ".png"), 5);
}

TEST_F(CommandLine, UntilStopsAtTheFirstStepAtOrPastIt) {
  succeed(cavity() + Words{"--until", "0.101"});
  EXPECT_EQ(summary()["steps"], 31);
}

TEST_F(CommandLine, WhatFollowsFromTheParametersIsPrintedAndKept) {
  const std::string said = run_program(cavity() + Words{"--steps", "0"}).err;
  const json derived = summary()["derived"];
  EXPECT_GT(derived.size(), 1);
  for (const auto& [label, value] : derived.items())
    EXPECT_THAT(said, HasSubstr(label + ": " + value.get<std::string>() + "\n"));
}

TEST_F(CommandLine, ResumingContinuesTheFolderAndSetIsALiveEdit) {
  succeed(cavity() + Words{"--steps", "101", "--every", "50", "--checkpoint"});
  const Words resume = {"run", folder_ / "out/checkpoint.h5", "--out", folder_ / "out", "--steps", "200", "--every",
                        "50"};
  EXPECT_EQ(run_program(resume + Words{"--set", "resolution=30"}).status, 2);
  for (int twice = 0; twice < 2; ++twice) succeed(resume + Words{"--set", "reynolds=20"});
  EXPECT_EQ(count("out", ".vti"), 6);
  EXPECT_EQ(parse_csv(find_simulation("fluid").metrics, contents(folder_ / "out/series.csv")).front().step, 0);
  EXPECT_THAT(contents(folder_ / "out/scene.toml"), HasSubstr("step = 101\nkey = \"reynolds\"\nvalue = 20.0"));
  succeed({"run", folder_ / "out/scene.toml", "--out", folder_ / "again"});
  EXPECT_EQ(summary("again")["state_hash"], summary()["state_hash"]);
}

TEST_F(CommandLine, ResumingNeverDiscardsLaterResultsAndCompletesTheFrames) {
  succeed(cavity() + Words{"--steps", "100", "--checkpoint", "--frames", "2", "--size", "48x48"});
  const std::string first = contents(folder_ / "out/frames/000000.png");
  const Words resume = {"run", folder_ / "out/checkpoint.h5", "--out", folder_ / "out"};
  succeed(resume + Words{"--steps", "200", "--frames", "4", "--size", "48x48"});
  EXPECT_EQ(count("out/frames", ".png"), 4);
  EXPECT_TRUE(contents(folder_ / "out/frames/000000.png") == first);
  EXPECT_EQ(run_program(resume + Words{"--steps", "130"}).status, 2);
  EXPECT_EQ(run_program(resume + Words{"--video", folder_.with("mine.mp4", "mine")}).status, 2);
  succeed(resume + Words{"--until", "0"});
  EXPECT_EQ(summary()["steps"], 200);

  succeed(cavity("other") + Words{"--steps", "5", "--set", "speed=2"});
  std::filesystem::copy(folder_ / "out/checkpoint.h5", folder_ / "other");
  EXPECT_EQ(run_program({"run", folder_ / "other/checkpoint.h5", "--out", folder_ / "other"}).status, 2);
}

TEST_F(CommandLine, LaterResultsThatWouldNotBeMadeAgainGoOnlyByForce) {
  succeed(cavity() + Words{"--steps", "10", "--checkpoint"});
  const Words resume = {"run", folder_ / "out/checkpoint.h5", "--out", folder_ / "out"};
  Process running(program(resume + Words{"--steps", "1000000000", "--every", "500", "--checkpoint-every", "0"}));
  ASSERT_TRUE(eventually([&] { return exists(folder_ / "out/fields_000001000.vti"); }));
  kill(running.id(), SIGKILL);
  running.wait();
  EXPECT_FALSE(exists(folder_ / "out/summary.json"));
  EXPECT_THAT(run_program(resume + Words{"--steps", "20"}).err, HasSubstr("after its checkpoint"));
  EXPECT_TRUE(exists(folder_ / "out/fields_000001000.vti"));
  EXPECT_THAT(run_program(resume + Words{"--set", "reynolds=20"}).err, HasSubstr("after its checkpoint"));
  write_file(folder_ / "out/.partial-1-fields_000000500.vti", "cut short");
  succeed(resume + Words{"--steps", "20", "--force"});
  EXPECT_EQ(count("out", ".vti"), 2);
  EXPECT_THAT(contents(folder_ / "out/results.pvd"), AllOf(HasSubstr("_000000010.vti"), Not(HasSubstr("500.vti"))));
}

TEST_F(CommandLine, AFolderIsRefusedWhileARunWritesToIt) {
  const Process running(program(cavity() + Words{"--steps", "1000000000"}));
  ASSERT_TRUE(eventually([&] { return exists(folder_ / "out/scene.toml"); }));
  for (const Words& start : {Words{"run"}, Words{"sweep", "--seeds", "2"}}) {
    const Outcome outcome =
        run_program(start + Words{"reaction/fisher-kpp", "--steps", "1", "--force", "--out", folder_ / "out"});
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr("in use"));
  }
  EXPECT_THAT(contents(folder_ / "out/scene.toml"), HasSubstr("1000000000"));
}

TEST_F(CommandLine, AReplacementThatIsCutShortCanBeRepeated) {
  succeed(cavity() + Words{"--steps", "1", "--frames", "1", "--size", "32x32"});
  // A folder that is not empty cannot be removed, so the replacement stops there.
  std::filesystem::remove(folder_ / "out/frames/000000.png");
  make_folder(folder_ / "out/frames/000000.png/inside");
  const Words replace = {"run", folder_ / "out/scene.toml", "--steps", "2", "--force", "--out", folder_ / "out"};
  EXPECT_EQ(run_program(replace).status, 3);
  std::filesystem::remove_all(folder_ / "out/frames");
  succeed(replace);
  EXPECT_THAT(contents(folder_ / "out/results.pvd"), Not(HasSubstr("_000000001.vti")));
}

TEST_F(CommandLine, AUsersOwnSceneIsNeverReplacedByTheRecord) {
  const std::string text = "simulation = 'fluid'  # mine";
  for (const std::string& source : Words{folder_.with("scene.toml", text), "fluid/cavity"}) {
    const Outcome outcome = run_program({"run", source, "--out", folder_.path(), "--steps", "1", "--force"});
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr("Rename it"));
    EXPECT_EQ(contents(folder_ / "scene.toml"), text);
  }
}

TEST_F(CommandLine, AUsersOwnSceneOutlastsACheckpointBesideItAndASweep) {
  succeed(cavity() + Words{"--steps", "1", "--checkpoint"});
  const TemporaryFolder own;
  std::filesystem::copy(folder_ / "out/checkpoint.h5", own.path());
  const std::string text = contents(folder_ / "out/scene.toml") + "# mine\n";
  const std::string scene = own.with("scene.toml", text);
  for (const Words& start : {Words{"run", own / "checkpoint.h5"}, Words{"sweep", scene, "--seeds", "2"}}) {
    EXPECT_THAT(run_program(start + Words{"--out", own.path(), "--steps", "2"}).err, HasSubstr("Rename it"));
    EXPECT_THAT(run_program(start + Words{"--out", scene, "--steps", "2"}).err, HasSubstr("is a file"));
  }
  EXPECT_EQ(contents(scene), text);
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(own.path()), {}), 2);
}

TEST_F(CommandLine, AKilledRunsRecordIsNotTakenForAUsersScene) {
  Process running(program(cavity() + Words{"--steps", "1000000000"}));
  ASSERT_TRUE(eventually([&] { return exists(folder_ / "out/scene.toml"); }));
  kill(running.id(), SIGKILL);
  running.wait();
  succeed({"run", folder_ / "out/scene.toml", "--out", folder_ / "out", "--steps", "5", "--force"});
  EXPECT_EQ(summary()["steps"], 5);
}

TEST_F(CommandLine, ResultsAreReplacedOnlyByForceAndOtherFilesNever) {
  succeed(cavity() + Words{"--steps", "9"});
  const std::string notes = folder_.with("out/notes.txt", "mine");
  const Outcome refused = run_program(cavity() + Words{"--steps", "5"});
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.err, HasSubstr("--force"));
  EXPECT_EQ(run_program(cavity() + Words{"--force", "--set", "body.shape=cube", "--set", "body.length=9"}).status, 2);
  EXPECT_EQ(summary()["steps"], 9);
  succeed(cavity() + Words{"--steps", "5", "--force"});
  EXPECT_EQ(count("out", ".vti"), 1);
  EXPECT_EQ(contents(notes), "mine");
}

TEST_F(CommandLine, BadInputExitsWithTwoAndWritesNothing) {
  const std::vector<std::pair<Words, std::string>> cases = {
      {{"--set", "reynold=5"}, "'reynolds'"},
      {{"--set", "speed=-1"}, "0.001 to 100 m/s"},
      {{"--set", "speed"}, "KEY=VALUE"},
      {{"--set", "quality=best"}, "standard"},
      {{"--set", "dimensions=3", "--set", "resolution=2048"}, "would fit"},
      {{"--input", folder_ / "absent.stl"}, "no such file"},
      {{"--input", folder_.with("empty.stl", "")}, "empty"},
      {{"--input", folder_.with("cut.stl", "solid a\nfacet")}, "truncated"},
      {{"--steps", "-4"}, "whole number"},
      {{"--steps", "4", "--until", "1"}, "excludes"},
      {{"--size", "17000x100"}, "16384"},
      {{"--video", folder_ / "film.avi"}, ".mp4"},
      {{"--backend", "opencl"}, "opencl"},
      {{"--nonsense"}, "--nonsense"}};
  for (const auto& [words, expected] : cases) {
    const Outcome outcome = run_program(cavity() + words);
    EXPECT_EQ(outcome.status, 2) << expected;
    EXPECT_THAT(outcome.err, HasSubstr(expected));
    EXPECT_FALSE(exists(folder_ / "out")) << expected;
  }
  EXPECT_THAT(run_program({"run", "fluid/cavty"}).err, HasSubstr("'fluid/cavity'"));
  EXPECT_EQ(run_program({"rnu", "fluid/cavity"}).err, "dynascope: unknown command 'rnu'. Did you mean 'run'?\n");
  EXPECT_EQ(run_program({"validate", "fluids"}).status, 2);
}

TEST_F(CommandLine, ADivergedRunExitsWithThreeAndSaysWhatToChange) {
  const Outcome outcome = run_program(cavity() + Words{"--set", "reynolds=1e6", "--checkpoint"});
  EXPECT_EQ(outcome.status, 3);
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("diverged"), HasSubstr("limit"), HasSubstr("smagorinsky")));
  EXPECT_EQ(summary()["status"], "diverged");
}

TEST_F(CommandLine, AskingForAMissingGpuOrDisplayExitsWithThree) {
  const Outcome no_gpu =
      Process(Words{"env", "CUDA_VISIBLE_DEVICES="} + program(cavity() + Words{"--backend", "cuda"})).wait();
  EXPECT_EQ(no_gpu.status, 3);
  EXPECT_THAT(no_gpu.err, HasSubstr("--backend cpu"));
  for (const Words& words : {Words{}, Words{"view", "fluid/cavity"}}) {
    const Outcome no_display = Process(Words{"env", "DISPLAY=", "WAYLAND_DISPLAY="} + program(words)).wait();
    EXPECT_EQ(no_display.status, 3);
    EXPECT_THAT(no_display.err, HasSubstr("no display"));
  }
}

// A limit on the size of files makes writes fail part way, as a full disk does.
TEST_F(CommandLine, AFailedWriteExitsWithThreeAndDamagesNothing) {
  succeed(cavity() + Words{"--steps", "5", "--checkpoint"});
  const std::string saved = contents(folder_ / "out/checkpoint.h5");
  // Given a temporary folder, the thread sanitizer maps a file of its own there, which the limit would cut short.
  const Words limited = {"env", "TMPDIR=" + (folder_ / "missing"), "prlimit", "--fsize=9000"};
  for (const Words& words : {Words{"run", folder_ / "out/checkpoint.h5", "--out", folder_ / "out"}, cavity("fields"),
                             cavity("frames") + Words{"--frames", "1"}}) {
    const Outcome outcome = Process(limited + program(words + Words{"--steps", "9"})).wait();
    EXPECT_EQ(outcome.status, 3) << outcome.err;
    EXPECT_THAT(outcome.err, HasSubstr("cannot write"));
  }
  EXPECT_EQ(count("fields", ".vti") + count("frames/frames", ".png"), 0);
  EXPECT_TRUE(contents(folder_ / "out/checkpoint.h5") == saved);
  EXPECT_EQ(count("out", ".vti") + count("out", ".h5"), 2);
  EXPECT_EQ(summary()["status"], "failed");
}

TEST_F(CommandLine, ASignalWritesACheckpointThatResumes) {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    const std::string out = std::to_string(signal);
    Process running(program(cavity(out) + Words{"--steps", "1000000000"}));
    ASSERT_TRUE(eventually([&] { return exists(folder_ / (out + "/scene.toml")); }));
    // As `timeout` sends it: to the child, and then to its group.
    kill(running.id(), signal);
    std::this_thread::sleep_for(std::chrono::microseconds(300));
    kill(running.id(), signal);
    EXPECT_EQ(running.wait().status, 128 + signal);
    EXPECT_EQ(summary(out)["status"], "interrupted");
    const std::string steps = std::to_string(summary(out)["steps"].get<Index>() + 33);
    succeed({"run", folder_ / (out + "/checkpoint.h5"), "--out", folder_ / out, "--steps", steps});
    succeed(cavity() + Words{"--steps", steps, "--force"});
    EXPECT_EQ(summary(out)["state_hash"], summary()["state_hash"]);
  }
}

TEST_F(CommandLine, AFilmHasItsFramesWhateverItsName) {
  if (!has_program("ffprobe")) GTEST_SKIP() << "no ffmpeg";
  const std::string film = folder_ / "-a $(b) c:%d.mp4";
  succeed(cavity() + Words{"--steps", "60", "--frames", "7", "--size", "65x49", "--video", film});
  const Outcome probed = Process({"ffprobe", "-v", "error", "-count_frames", "-show_entries",
                                  "stream=width,nb_read_frames", "-of", "csv=p=0", "file:" + film})
                             .wait();
  EXPECT_EQ(probed.out, "66,7\n");
}

}  // namespace
}  // namespace dynascope
