// What the built program must never lose: a killed run's work, and a user's files.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <csignal>
#include <fstream>
#include <regex>
#include <sstream>
#include <thread>

#include "sim/engine/checkpoint.h"
#include "sim/engine/checkpoint_timer.h"
#include "sim/results/run_folder.h"
#include "sim/scene/scene_file.h"
#include "tests/support/files.h"
#include "tests/support/point_files.h"

namespace dynascope {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::Not;
using Words = std::vector<std::string>;

// Commands run in a folder of the test's own, and are split at spaces.
class LostWork : public testing::Test {
 protected:
  [[nodiscard]] Words command(const std::string& line) const {
    Words words = {"env", "-C", folder_.path(), program({})[0]};
    std::istringstream text(line);
    for (std::string word; text >> word;) words.push_back(word);
    return words;
  }
  [[nodiscard]] Outcome run(const std::string& line) const { return Process(command(line)).wait(); }
  void succeed(const std::string& line) const {
    const Outcome outcome = run(line);
    ASSERT_EQ(outcome.status, 0) << line << "\n" << outcome.err;
  }
  void refuse(const std::string& line, const std::string& cause, int status = 2) const {
    const Outcome outcome = run(line);
    EXPECT_EQ(outcome.status, status) << line;
    EXPECT_THAT(outcome.err, HasSubstr(cause)) << line;
  }
  void stop_once_there_is(const std::string& file, const std::string& line, int signal = SIGKILL) const {
    Process running(command(line));
    ASSERT_TRUE(eventually([&] { return has(file); })) << file;
    kill(running.id(), signal);
    ASSERT_EQ(running.wait().status, signal == SIGKILL ? -signal : 128 + signal);
  }
  [[nodiscard]] bool has(const std::string& name) const { return fs::exists(folder_ / name); }
  [[nodiscard]] std::string text(const std::string& name) const { return contents(folder_ / name); }
  void put(const std::string& name, const std::string& content = "mine") const {
    make_folder(Path(folder_ / name).parent_path());
    write_file(folder_ / name, content);
  }
  // Every file but those that say how and when it was run.
  void expect_same_results(const std::string& whole, const std::string& cut) const {
    for (const auto& entry : fs::recursive_directory_iterator(folder_ / whole)) {
      const Path name = entry.path().lexically_relative(folder_ / whole);
      if (!entry.is_regular_file() || name.filename() == "summary.json" || name.filename() == kManifestName ||
          name.filename() == kCheckpointName)
        continue;
      EXPECT_TRUE(contents(entry) == text(Path(cut) / name)) << name;
    }
    EXPECT_THAT(names_matching(folder_ / cut, R"((frames/)?\.partial.*)"), testing::IsEmpty());
  }

  // Kills it again and again, at moments that drift through its start, its steps, its writes and its end.
  void expect_kills_lose_nothing(const std::string& line, const std::string& again) const {
    succeed(line + " --out whole");
    const std::string often = " --out cut --checkpoint-every 0.001";
    stop_once_there_is("cut/checkpoint.h5", line + often);
    for (int kills = 0; !Manifest::read(folder_ / "cut").has_ended; ++kills) {
      Process running(command((kills % 2 == 0 ? line : again) + often));
      std::this_thread::sleep_for(std::chrono::milliseconds(30 + 9 * kills + kills * kills * kills / 100));
      kill(running.id(), SIGKILL);
      const Outcome outcome = running.wait();
      ASSERT_THAT(outcome.status, testing::AnyOf(0, -SIGKILL)) << outcome.err;
      RecordProperty("kills", kills);
    }
    expect_same_results("whole", "cut");
  }

  TemporaryFolder folder_;
};

const std::string kCavity = "fluid/cavity --set resolution=24 --set reynolds=50 ";
const std::string kSpots =
    "reaction/gray-scott --set resolution=48 --set size=[96,96,96] --set F=0.03 --set k=0.06 --set "
    "probes.spots.type=features --set "
    "probes.spots.source=v --set probes.spots.threshold=0.2 --set probes.spots.every=7 --set probes.at.type=point "
    "--set "
    "probes.at.every=3 --set probes.along.type=line ";

TEST_F(LostWork, KillsLoseNoRowOfSeriesProbesOrTracks) {
  expect_kills_lose_nothing("run " + kSpots + "--until 3000 --every 450", "run cut/checkpoint.h5");
  EXPECT_THAT(text("cut/probe.spots.events.csv"), HasSubstr("split"));
}

TEST_F(LostWork, KillsLoseNoFrameOrExport) {
  const std::string line = "run granular/heap --set quality=low --steps 600 --frames 6 --size 48x32 ";
  succeed(line + "--out whole --export whole.ply");
  stop_once_there_is("cut/frames/000002.png", line + "--out cut --export cut.ply --checkpoint-every 0.001");
  const fs::file_time_type drawn = fs::last_write_time(folder_ / "cut/frames/000000.png");
  succeed(line + "--out cut --export cut.ply");
  EXPECT_EQ(fs::last_write_time(folder_ / "cut/frames/000000.png"), drawn);
  expect_same_results("whole", "cut");
  // As a kill between the export and the end leaves it.
  const std::string manifest = text("cut/dynascope.manifest");
  put("cut/dynascope.manifest", manifest.substr(0, manifest.rfind("ended")));
  succeed(line + "--out cut --export cut.ply");
  EXPECT_EQ(text("cut.ply"), text("whole.ply"));
  refuse(line + "--out cut --export cut.ply", "--force");
}

TEST_F(LostWork, AResumedFilmHasAllOfItsFrames) {
  if (!has_program("ffprobe")) GTEST_SKIP() << "no ffmpeg";
  const std::string line = "run " + kCavity + "--steps 600 --frames 6 --size 48x32 --video film.mp4 --out out";
  stop_once_there_is("out/frames/000002.png", line + " --checkpoint-every 0.001");
  EXPECT_THAT(run(line).err, HasSubstr("Resuming"));
  EXPECT_THAT(probe_film(folder_ / "film.mp4"), testing::EndsWith(",6\n"));
}

TEST_F(LostWork, AHangUpLeavesNoExtraRow) {
  const std::string line = "run " + kSpots + "--steps 3001 --out ";
  succeed(line + "whole");
  stop_once_there_is("cut/checkpoint.h5", line + "cut --checkpoint-every 0.001", SIGHUP);
  succeed(line + "cut");
  for (const std::string name : {"series.csv", "probe.at.csv", "probe.spots.tracks.csv"})
    EXPECT_TRUE(text("cut/" + name) == text("whole/" + name)) << name;
}

TEST_F(LostWork, ARunCheckpointsUnaskedAndOnlyTheSameCommandTakesItUp) {
  const std::string line = "run " + kCavity + "--steps 1000000000";
  stop_once_there_is("dynascope-out/checkpoint.h5", line);
  const Index step = read_checkpoint_step(folder_ / "dynascope-out/checkpoint.h5");
  refuse(line + " --set speed=2 --out dynascope-out", "--force");
  succeed("run " + kCavity + "--steps 1");
  EXPECT_TRUE(has("dynascope-out-2/summary.json"));
  Process again(command(line + " --checkpoint-every 0.001"));
  ASSERT_TRUE(eventually([&] { return read_checkpoint_step(folder_ / "dynascope-out/checkpoint.h5") != step; }));
  EXPECT_GT(read_checkpoint_step(folder_ / "dynascope-out/checkpoint.h5"), step);
  EXPECT_FALSE(has("dynascope-out-3"));
}

TEST_F(LostWork, ASweepsCaseWithFilesGoesOnFromItsCheckpoint) {
  const std::string line = "sweep " + kSpots + "--steps 2000 --seeds 2 --checkpoint --out ";
  succeed(line + "whole");
  stop_once_there_is("cut/cases/000001/checkpoint.h5", line + "cut --checkpoint-every 0.001");
  EXPECT_THAT(run(line + "cut").err, HasSubstr("Resuming from the checkpoint"));
  EXPECT_EQ(text("cut/sweep.csv"), text("whole/sweep.csv"));
  expect_same_results("whole/cases/000001", "cut/cases/000001");
}

TEST_F(LostWork, ALongCaseOfASweepOrAFitGoesOnFromItsCheckpoint) {
  put("curve.csv", "time,v_mean\n100,0.1\n4000,0.1\n8000,0.1\n");
  for (const char* kind :
       {"--until 12000 --seeds 2", "--vary F=0.03:0.04 --target v_mean=curve.csv --population 4 --generations 1"}) {
    const std::string line = "sweep " + kSpots + kind + " --jobs 1 --out ";
    succeed(line + "whole --force");
    fs::remove_all(folder_ / "cut");
    const std::string saved = folder_ / "cut/cases/000001.h5";
    Process running(command(line + "cut --checkpoint-every 0.0001"));
    ASSERT_TRUE(eventually([&] {
      kill(running.id(), SIGSTOP);
      const bool is_under_way = fs::exists(saved) && read_checkpoint_step(saved) >= 600;
      kill(running.id(), is_under_way ? SIGKILL : SIGCONT);
      return is_under_way;
    }));
    running.wait();
    // A damaged one must show, or the case might only have been run again.
    const std::string bytes = contents(saved);
    write_file(saved, bytes.substr(0, bytes.size() / 2));
    refuse(line + "cut", "damaged", 3);
    write_file(saved, bytes);
    succeed(line + "cut");
    EXPECT_EQ(text("cut/sweep.csv"), text("whole/sweep.csv"));
    EXPECT_EQ(text("cut/fit.json"), text("whole/fit.json"));
    EXPECT_THAT(names_matching(folder_ / "cut", R"(cases/.*\.h5)"), testing::IsEmpty());
  }
}

TEST(CheckpointTimer, CheckpointsCostUnderTwoPerCentWithTheLastOne) {
  for (const double cost : {0.001, 0.05, 2.0, 60.0}) {
    CheckpointTimer timer({}, static_cast<std::size_t>(cost * 4e8));
    double spent = 0;
    for (double now = 0; now < 1e5; now += 0.5) {
      if (!timer.is_due(now)) continue;
      spent += cost;
      timer.note(now, now + cost);
      now += cost;
      EXPECT_LT((spent + cost) / now, 0.02) << cost;
    }
    EXPECT_GT(spent, 10 * cost);
  }
  EXPECT_FALSE(CheckpointTimer(0.0, 1).is_due(1e9));
}

TEST_F(LostWork, ForceRemovesWhatARunWroteAndNothingElse) {
  const Words mine = {"plot.paper.pdf", "probe.lab.csv", "best_000000005.vti", "frames/000009.png", "cases/notes.txt"};
  for (const std::string& first : {"run " + kCavity + "--set probes.a.type=point --frames 1 --size 32x32",
                                   "sweep " + kCavity + "--vary speed=1,2"}) {
    const std::string out = first.substr(0, 3);
    succeed(first + " --steps 5 --plots csv --out " + out);
    EXPECT_FALSE(names_matching(folder_ / out, R"(plot\..*\.csv)").empty());
    for (const std::string& name : mine) put(out + "/" + name);
    succeed("sweep reaction/fisher-kpp --steps 1 --seeds 2 --force --out " + out);
    for (const std::string& name : mine) EXPECT_EQ(text(out + "/" + name), "mine") << name;
    EXPECT_THAT(names_matching(folder_ / out, R"((plot|probe)\..*\.csv|fields.*|frames/.*)"),
                testing::UnorderedElementsAre("probe.lab.csv", "frames/000009.png"));
  }
}

TEST_F(LostWork, AUsersFileOfANameThatTheRunNeedsStopsIt) {
  for (const auto& [name, line] : {std::pair("probe.lab.csv", "run --set probes.lab.type=point"),
                                   {"series.csv", "run"},
                                   {"checkpoint.h5", "run"},
                                   {"fields_000000001.vti", "run"},
                                   {"frames/000000.png", "run --frames 1"},
                                   {"sweep.csv", "sweep --seeds 2"}}) {
    put(std::string("out/") + name);
    refuse(line + (" " + kCavity) + "--steps 1 --force --out out", std::string(name) + " was not written by a run");
    EXPECT_EQ(text(std::string("out/") + name), "mine");
    fs::remove_all(folder_ / "out");
  }
}

TEST_F(LostWork, AManifestCannotReachOutsideItsFolder) {
  put("notes.txt");
  put("out/dynascope.manifest", "file ../notes.txt\nfile " + (folder_ / "notes.txt") + "\n");
  succeed("run " + kCavity + "--steps 1 --force --out out");
  EXPECT_EQ(text("notes.txt"), "mine");
}

TEST_F(LostWork, AnEditedSceneOutlastsResumingReplacingAndSweeping) {
  succeed("run " + kCavity + "--steps 5 --checkpoint --out out");
  const std::string edited = std::regex_replace(text("out/scene.toml"), std::regex("reynolds = 50"), "reynolds = 20");
  ASSERT_NE(edited, text("out/scene.toml"));
  put("out/scene.toml", edited);
  for (const char* line : {"run out/checkpoint.h5 --steps 6", "run out/scene.toml --steps 7 --force",
                           "sweep out/scene.toml --steps 8 --seeds 2 --force"}) {
    succeed(line + std::string(" --out out"));
    EXPECT_EQ(text("out/scene.toml"), edited) << line;
    const Scene record = read_scene(folder_ / "out/scene.2.toml");
    EXPECT_THAT(line, HasSubstr("--steps " + std::to_string(record.end.steps.value_or(0))));
    EXPECT_EQ(record.parameters.number("reynolds"), record.end.steps == 6 ? 50 : 20);
  }
}

TEST_F(LostWork, ASweepOfItsOwnEditedSceneIsAnotherSweep) {
  succeed("sweep " + kCavity + "--steps 2 --seeds 2 --out out");
  put("out/scene.toml", std::regex_replace(text("out/scene.toml"), std::regex("reynolds = 50"), "reynolds = 20"));
  refuse("sweep out/scene.toml --seeds 2 --out out", "--force");
}

TEST_F(LostWork, ResultsWithNoManifestAreStillResumedAndReplaced) {
  succeed("run " + kCavity + "--steps 5 --checkpoint --out out");
  put("out/plot.paper.pdf");
  for (const std::string& line : Words{"run out/checkpoint.h5 --steps 6", "run " + kCavity + "--steps 7 --force"}) {
    fs::remove(folder_ / "out/dynascope.manifest");
    refuse("run " + kCavity + "--steps 1 --out out", "--force");
    succeed(line + " --out out");
  }
  EXPECT_THAT(names_matching(folder_ / "out", R"(scene.*|fields.*|plot.*)"),
              testing::UnorderedElementsAre("scene.toml", "fields_000000007.vti", "plot.paper.pdf"));
  fs::copy(source_folder() / "tests/stored/format-1/sweep", folder_ / "sweep", fs::copy_options::recursive);
  refuse("sweep " + kCavity + "--steps 1 --seeds 2 --out sweep", "--force");
  succeed("sweep " + kCavity + "--steps 1 --seeds 2 --force --out sweep");
  EXPECT_EQ(std::ranges::count(text("sweep/sweep.csv"), '\n'), 3);
}

// Nothing can be made in /proc, even by root. These runs would not end.
TEST_F(LostWork, AnUnwritableTargetIsFoundBeforeTheRun) {
  make_folder(folder_ / "taken.png");
  const std::string grains = "run granular/heap --set quality=low --steps 1000000000 ";
  for (const char* target : {"--out /proc", "--out /proc/new", "--export /proc/a.ply", "--picture /proc/a.png",
                             "--video /proc/a.mp4", "--picture taken.png --force"})
    refuse(grains + target, "cannot", 3);
  refuse("run reaction/gray-scott-3d --steps 1000000000 --set layers.a.type=isosurface --isosurface /proc/a.stl",
         "cannot write", 3);
  refuse("sweep " + kCavity + "--steps 1000000000 --seeds 2 --out /proc", "cannot", 3);
  EXPECT_FALSE(has("dynascope-out"));
}

TEST_F(LostWork, PicturesAndFramesNameNoFolderAndStillOpen) {
  put("secret/client/plot.xy", "0 0\n4 0\n4 3\n0 3\n");
  fs::create_symlink(folder_ / "secret/client/plot.xy", folder_ / "plot.xy");
  for (const char* input : {"plot.xy", "secret/client/plot.xy"}) {
    succeed(
        std::string("run geometry/delaunay --frames 1 --size 32x32 --picture still.png --force --out out --input ") +
        input);
    for (const char* name : {"still.png", "out/frames/000000.png"})
      EXPECT_THAT(read_png_metadata(folder_ / name).scene, HasSubstr("path = \"plot.xy\"\n")) << name;
  }
  fs::remove(folder_ / "plot.xy");
  succeed("run out/frames/000000.png --out again");
  put("sent/frame.png", text("out/frames/000000.png"));
  put("sent/plot.xy", "0 0\n1 0\n0 1\n");
  refuse("run sent/frame.png --out far", "Put that beside it");
  put("sent/plot.xy", text("secret/client/plot.xy"));
  succeed("run sent/frame.png --out far");
}

TEST_F(LostWork, TheReadmesCommandsWorkInTheirOrder) {
  std::ifstream readme(source_folder() / "README.md");
  if (!readme) GTEST_SKIP() << "no source tree";
  // Small stand-ins for the reader's own files.
  std::string cloud;
  for (int i = 0; i < 400; ++i) cloud += fmt::format("{} {} {}\n", i % 20, i / 20, i * i % 7 / 7.0);
  put("cloud.xyz", cloud);
  succeed("run geometry/hull --input cloud.xyz --export body.stl --export scan.ply --out inputs");
  std::string pores(std::size_t{16} * 16 * 16, '\1');
  for (std::size_t i = 0; i < pores.size(); ++i)
    pores[i] = static_cast<char>(i % 8 < 4 && i / 16 % 8 < 4 && i / 256 % 8 < 4 ? 1 : 0);
  put("sandstone.nrrd", "NRRD0004\ntype: uint8\ndimension: 3\nsizes: 16 16 16\nencoding: raw\n\n" + pores);
  put("survey.las", las_file(2, 0));
  int runs = 0;
  const std::regex example(R"(    \./run ((run|sweep) [^#]*).*)");
  for (std::string line; std::getline(readme, line);) {
    std::smatch found;
    if (!std::regex_match(line, found, example)) continue;
    // Only shortened.
    succeed(std::regex_replace(found.str(1), std::regex(R"(--(frames|seeds) \d+)"), "--$1 1") +
            " --set quality=low --steps 2 --size 32x32");
    ++runs;
  }
  EXPECT_GE(runs, 4);
  EXPECT_TRUE(has("dynascope-out/summary.json"));
  EXPECT_TRUE(has("dynascope-out-2/summary.json"));
}

TEST_F(LostWork, ASweepFindsItsOwnDefaultFolderAgain) {
  succeed("run " + kCavity + "--steps 1");
  const std::string line = "sweep " + kCavity + "--steps 1 --seeds 2";
  EXPECT_THAT(run(line).err, testing::AllOf(HasSubstr("dynascope-out-2/sweep.csv"), Not(HasSubstr("Resuming"))));
  EXPECT_FALSE(has("dynascope-out/cases"));
  fs::remove_all(folder_ / "dynascope-out");
  EXPECT_THAT(run(line).err, testing::AllOf(HasSubstr("dynascope-out-2/sweep.csv"), HasSubstr("Resuming")));
}

}  // namespace
}  // namespace dynascope
