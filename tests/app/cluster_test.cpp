// Sweeps, shards and ranks, through the built program.
#include <gmock/gmock.h>
#include <vtkDataArray.h>
#include <vtkImageData.h>
#include <vtkInformation.h>
#include <vtkNew.h>
#include <vtkPointData.h>
#include <vtkStreamingDemandDrivenPipeline.h>
#include <vtkXMLImageDataReader.h>
#include <vtkXMLPImageDataReader.h>

#include <csignal>
#include <nlohmann/json.hpp>
#include <sstream>

#include <fmt/format.h>
#include "sim/scene/manifest.h"
#include "sim/sweep/folder.h"
#include "tests/support/backends.h"
#include "tests/support/files.h"

namespace dynascope {
namespace {

using nlohmann::json;
using testing::AllOf;
using testing::HasSubstr;

class Cluster : public testing::TestWithParam<Backend> {
 protected:
  void SetUp() override {
    if (GetParam() == Backend::Cuda) {
      SKIP_WITHOUT_GPU();
    }
  }
  // Words are split at spaces, and @ stands for the test's folder.
  [[nodiscard]] std::vector<std::string> command(const std::string& line, int ranks = 1) const {
    std::vector<std::string> words;
    std::istringstream text(line + " --backend " + backend_name(GetParam()));
    for (std::string word; text >> word;)
      words.push_back(word.find('@') == std::string::npos ? word : word.replace(word.find('@'), 1, folder_ / ""));
    words = program(words);
    if (ranks > 1)
      words.insert(words.begin(), {"mpirun", "--allow-run-as-root", "--oversubscribe", "--timeout", "100", "-n",
                                   std::to_string(ranks)});
    return words;
  }
  [[nodiscard]] Outcome run(const std::string& line, int ranks = 1) const {
    return Process(command(line, ranks)).wait();
  }
  void succeed(const std::string& line, int ranks = 1) const {
    const Outcome outcome = run(line, ranks);
    EXPECT_EQ(outcome.status, 0) << line << "\n" << outcome.err;
  }
  [[nodiscard]] json summary_of(const std::string& line, int ranks) const {
    succeed("run " + line + " --force --out @run", ranks);
    return json::parse(contents(folder_ / "run/summary.json"));
  }
  void expect_same_on_any_ranks(const std::string& line, const std::vector<int>& counts) const {
    const json whole = summary_of(line, 1);
    for (const int ranks : counts) {
      const json split = summary_of(line, ranks);
      EXPECT_EQ(split["ranks"], ranks);
      EXPECT_EQ(split["state_hash"], whole["state_hash"]) << line << " on " << ranks;
      for (const auto& [name, value] : whole["metrics"].items()) {
        if (value.is_null()) continue;
        EXPECT_NEAR(split["metrics"][name].get<double>(), value.get<double>(),
                    1e-6 * std::abs(value.get<double>()) + 1e-9)
            << name << " of " << line;
      }
    }
  }
  [[nodiscard]] std::string table(const std::string& name) const { return contents(folder_ / (name + "/sweep.csv")); }
  [[nodiscard]] sweep::Outcomes outcomes(const std::string& name) const {
    return sweep::read_outcomes(folder_ / name, sweep::read_plan(folder_ / name));
  }
  // Whether a journal has a few cases.
  [[nodiscard]] bool has_begun(const std::string& journal) const {
    return eventually([&] { return std::ranges::count(contents(folder_ / journal), '\n') > 2; });
  }

  TemporaryFolder folder_;
};
ON_EACH_BACKEND(Cluster);

class Ranks : public Cluster {
 protected:
  void SetUp() override {
    if (!has_program("mpirun")) GTEST_SKIP() << "no mpirun";
    Cluster::SetUp();
  }
};
ON_EACH_BACKEND(Ranks);

const std::string kSprouts =
    "sweep angiogenesis/sprouts-2d --set resolution=41 --until 3 --vary chemotaxis=0.2:0.6:3 --seeds 3 ";
// Each case takes long enough for a kill to fall among them.
const std::string kLong = "sweep reaction/gray-scott --set resolution=64 --steps 8000 --jobs 1 --vary F=0.02:0.05:40 ";

TEST_P(Cluster, ASweepHasARowForEachCaseAndEachIsItsOwnRun) {
  succeed(kSprouts + "--vary haptotaxis=0,0.3 --plots svg,csv --thumbnails --out @a");
  EXPECT_EQ(std::ranges::count(table("a"), '\n'), 19);
  const json alone = summary_of(
      "angiogenesis/sprouts-2d --set resolution=41 --until 3 --set chemotaxis=0.4 --set haptotaxis=0.3 --seed 2", 1);
  EXPECT_THAT(table("a"),
              testing::ContainsRegex("\n10,0.4,0.3,2,done,[^\n]*," + alone["state_hash"].get<std::string>()));
  EXPECT_EQ(outcomes("a").at(10).measure("vessel_length"), alone["metrics"]["vessel_length"]);
  EXPECT_THAT(contents(folder_ / "a/comparisons.csv"), HasSubstr("mean_depth,haptotaxis,\"chemotaxis = 0.6\""));
  EXPECT_THAT(contents(folder_ / "a/cases/000003.png"), HasSubstr("PNG"));
  succeed(kSprouts + "--vary haptotaxis=0,0.3 --checkpoint --out @b");
  EXPECT_EQ(table("b"), table("a"));
  EXPECT_TRUE(std::filesystem::exists(folder_ / "b/cases/000017/checkpoint.h5"));
  EXPECT_THAT(run(kSprouts + "--out @a").err, HasSubstr("--force"));
  EXPECT_EQ(table("a"), table("b"));
}

TEST_P(Cluster, ACaseThatDivergesIsMarkedAndTheRestGoOn) {
  succeed(
      "sweep reaction/gray-scott --set resolution=32 --set size=[32,32,32] --steps 400 --vary time_step=0.5,50,1 --out "
      "@a");
  EXPECT_EQ(outcomes("a").at(1).status, "diverged");
  EXPECT_EQ(outcomes("a").at(2).status, "done");
}

TEST_P(Cluster, ASweepOverResolutionFindsTheSecondOrderOfTheStencil) {
  const std::string scene = folder_.with("heat.toml", R"(format = 1
simulation = "reaction"
[parameters]
equations = """
du/dt = lap(u)
u(0) = sin(2*pi*x)^2
"""
dimensions = 1
size = [1, 1, 1]
points = "nodes"
precision = "fp64"
scheme = "rk4"
time_step = 1e-5
)");
  succeed("sweep " + scene + " --steps 500 --vary resolution=16,32,64 --out @a");
  EXPECT_THAT(contents(folder_ / "a/convergence.csv"),
              testing::ContainsRegex("u_deviation,resolution,\"\",[0-9.]+,(1\\.9[5-9]|2\\.0[0-4])"));
}

TEST_P(Cluster, ConvergeGivesAnUncertaintyThatCoversTheTrueError) {
  const std::string scene = folder_.with("duct.toml", R"(simulation = "fluid"
parameters = { dimensions = 2, size = [0.04, 0.01, 1], viscosity = 1e-4, density = 1000 }
objects.feed = { role = "inlet", face = "-x", speed = 0.1 }
objects.drain = { role = "outlet", face = "+x" }
)");
  const std::string said = run("converge " + scene + " --set resolution=64 --out @a").err;
  std::istringstream row(said.substr(said.find("\nmean_pressure_drop ") + 20));
  double finest = 0;
  double uncertainty = 0;
  row >> finest >> uncertainty;
  EXPECT_NEAR(finest, 48, uncertainty) << said;
  EXPECT_LT(uncertainty, 5);
  EXPECT_THAT(contents(folder_ / "a/convergence.csv"), HasSubstr("finest,order,extrapolated,uncertainty\n"));
  succeed("converge " + scene + " --until 0.01 --out @chosen");
  EXPECT_THAT(contents(folder_ / "chosen/sweep.csv"), HasSubstr(",100,"));
  EXPECT_THAT(run("converge " + scene + " --steps 10 --out @b").err, HasSubstr("another time on each grid"));
  EXPECT_THAT(run("converge granular/heap --out @c").err, HasSubstr("has no grid"));
}

TEST_P(Cluster, StepsThatPassTheWantedTimesBiasNeitherAnOrderNorAFit) {
  const std::string decay =
      "sweep reaction/fisher-kpp --set resolution=8 --set precision=fp64 --set equations=du/dt=-r*u;u(0)=1;r=1 ";
  EXPECT_THAT(
      run(decay + "--set scheme=euler --until 1 --vary time_step=0.12,0.06,0.03 --out @order").err,
      AllOf(testing::ContainsRegex("order in time_step is (0\\.[89]|1\\.[012])"), HasSubstr("as late as 1.08")));
  succeed(decay + "--set scheme=euler --until 1 --vary time_step=0.12,0.06,0.03 --checkpoint --out @files");
  EXPECT_EQ(contents(folder_ / "files/convergence.csv"), contents(folder_ / "order/convergence.csv"));
  EXPECT_THAT(run(decay + "--steps 10 --vary time_step=0.1,0.2 --population 8 --out @steps").err,
              AllOf(HasSubstr("times from 1 to 2"), HasSubstr("no effect without --target")));
  std::string curve = "time,u_mean\n";
  for (const double time : {0.31, 0.33, 0.92, 1.41, 2.02}) curve += fmt::format("{},{}\n", time, std::exp(-0.7 * time));
  const std::string fit =
      decay + "--set time_step=0.1 --vary r=0.1:2 --target u_mean=" + folder_.with("decay.csv", curve) + " --out @fit";
  for (const char* end : {"--until 1", "--steps 500"})
    EXPECT_THAT(run(fit + " --target u_max=0.5 " + end).err, HasSubstr("Give --until 2.02"));
  EXPECT_THAT(run(fit + " --generations 2").err,
              AllOf(HasSubstr("the column 'u_mean'"), HasSubstr("ran out of generations")));
  EXPECT_THAT(run(fit).err, HasSubstr("Resuming"));
  EXPECT_NEAR(json::parse(contents(folder_ / "fit/fit.json"))["parameters"]["r"], 0.7, 0.002);
}

TEST_P(Cluster, NeitherARunningSweepNorAUsersFileIsLost) {
  Process first(command(kLong + "--seeds 100 --out @busy"));
  ASSERT_TRUE(has_begun("busy/cases/done-0-of-1.jsonl"));
  EXPECT_THAT(run(kSprouts + "--force --out @busy").err, HasSubstr("still running"));
  const std::string own = folder_.with("comparisons.csv", "mine");
  EXPECT_EQ(run(kSprouts + "--out @").status, 2);
  EXPECT_EQ(contents(own), "mine");
  const std::string text = "format = 1  # mine\nsimulation = \"reaction\"\n";
  const std::string scene = folder_.with("scene.toml", text);
  EXPECT_THAT(run("sweep " + scene + " --steps 1 --seeds 2 --force --out @").err, HasSubstr("Rename it"));
  EXPECT_EQ(contents(scene), text);
  EXPECT_THAT(run("run " + scene + " --steps 1 --force --out @busy").err, HasSubstr("holds a sweep"));
}

TEST_P(Cluster, APatternThatVariesKeepsTheNumbersThatWereSet) {
  const std::string scene = "reaction/gray-scott --set resolution=32 --steps 20 --set k=0.055 ";
  succeed("sweep " + scene + "--vary pattern=alpha,beta --out @a");
  EXPECT_EQ(outcomes("a").at(1).state_hash,
            summary_of(scene + "--set pattern=beta", 1)["state_hash"].get<std::string>());
  EXPECT_THAT(table("a"), testing::StartsWith("case,pattern,k,seed"));
}

TEST_P(Cluster, AKilledSweepResumesAndSkipsWhatIsDone) {
  succeed(kLong + "--out @whole");
  Process first(command(kLong + "--out @cut"));
  ASSERT_TRUE(has_begun("cut/cases/done-0-of-1.jsonl"));
  kill(first.id(), SIGKILL);
  ASSERT_EQ(first.wait().status, -SIGKILL);
  // As if the kill had come in the middle of a line.
  const std::string journal = contents(folder_ / "cut/cases/done-0-of-1.jsonl");
  std::ignore = folder_.with("cut/cases/done-0-of-1.jsonl", journal.substr(0, journal.size() - 20));
  EXPECT_THAT(run(kLong + "--out @cut").err, HasSubstr("Resuming"));
  EXPECT_EQ(table("cut"), table("whole"));
  EXPECT_EQ(std::ranges::count(contents(folder_ / "cut/cases/done-0-of-1.jsonl"), '\n'), 41);
}

TEST_P(Ranks, ShardsAndRanksShareASweep) {
  succeed(kSprouts + "--out @whole");
  succeed(kSprouts + "--shard 1/2 --out @shards");
  EXPECT_EQ(outcomes("shards").size(), 4);
  succeed(kSprouts + "--shard 2/2 --out @shards");
  succeed(kSprouts + "--out @ranks", 3);
  EXPECT_EQ(table("shards"), table("whole"));
  EXPECT_EQ(table("ranks"), table("whole"));
  EXPECT_EQ(std::ranges::count(contents(folder_ / "ranks/cases/done-2-of-3.jsonl"), '\n'), 3);
  EXPECT_THAT(run(kSprouts + "--shard 3/2 --out @shards").err, HasSubstr("I/N"));
}

TEST_P(Ranks, AFitIsTheSameOnAnyRanksAndItsBestSceneMeetsTheTarget) {
  const std::string fit =
      "sweep angiogenesis/anderson-chaplain --set resolution=24 --until 3 --vary chemotaxis=0.1:1 --target "
      "mean_depth=0.3 ";
  succeed(fit + "--out @one");
  succeed(fit + "--out @two", 2);
  EXPECT_EQ(contents(folder_ / "two/fit.json"), contents(folder_ / "one/fit.json"));
  EXPECT_NEAR(summary_of("@one/best.toml", 1)["metrics"]["mean_depth"], 0.3, 1e-3);
}

TEST_P(Ranks, AFluidHasTheSameBitsOnOneTwoAndFour) {
  expect_same_on_any_ranks("fluid/wind-tunnel --set resolution=48 --steps 61", {2, 4});
  expect_same_on_any_ranks("fluid/car --set resolution=48 --set scalar=heat --steps 21", {2});
  for (const char* storage : {"fp16", "moments32", "moments16"})
    expect_same_on_any_ranks(
        "fluid/sphere --set resolution=48 --set reynolds=20 --set average=true --steps 41 --set storage=" +
            std::string(storage),
        {3});
  for (const char* preset : {"propeller", "rayleigh-benard", "taylor-green", "cylinder"})
    expect_same_on_any_ranks("fluid/" + std::string(preset) + " --set resolution=72 --steps 31", {2});
}

TEST_P(Ranks, ARefinedTurbulentFlowHasTheSameBitsOnAny) {
  expect_same_on_any_ranks(
      "fluid/car --set resolution=64 --set levels=3 --set smoke.nozzles=5 --set average=true --set body.spin=1 --steps "
      "37",
      {2, 3});
  expect_same_on_any_ranks("fluid/cylinder --set resolution=110 --set levels=3 --set turbulence=wall_model --steps 45",
                           {3});
}

TEST_P(Ranks, ASparseDuctAndRefinedHeatHaveTheSameBitsOnAny) {
  const std::string duct = R"(
    simulation = 'fluid'
    parameters = {size = [1, 1, 2], resolution = 64, scalar = 'heat', turbulence = 'wall_model', average = true}
    [objects]
    salt.role = 'species'
    pipe = {role = 'vessel', shape = 'tube', size = [0.25, 0.25, 0.8], at = [0.5, 0.5, 0.8], pitch = 30, temperature = 300}
    feed = {role = 'inlet', opening = [0, 0, -9], speed = 0.1, concentrations = 'salt = 2'}
    drain.role = 'outlet')";
  expect_same_on_any_ranks(folder_.with("duct.toml", duct) + " --steps 150", {2, 4});
  expect_same_on_any_ranks(
      "fluid/cylinder --set resolution=110 --set levels=2 --set scalar=heat --set body.spin=1 --steps 150", {3});
}

TEST_P(Ranks, ObjectsThatComeAndGoGiveTheSameBitsOnAny) {
  const std::string edits = R"(
    edits = [{step = 11, key = 'a.role', value = 'ROLE', with = {shape = 'box', size = [0.3, 0.3, 0.3], at = [0.5, 0.5, 0]}},
             {step = 20, key = 'a.scale', value = 1.5}, {step = 31, key = 'a.role', value = 'none'}])";
  for (const auto& [simulation, role] : {std::pair("fluid", "wall"), {"reaction", "region"}}) {
    std::string scene =
        "simulation = '" + std::string(simulation) + "'\nparameters = {resolution = 48, size = [1, 1, 1]}" + edits;
    scene.replace(scene.find("ROLE"), 4, role);
    expect_same_on_any_ranks(folder_.with("edits.toml", scene) + " --steps 41", {3});
  }
}

TEST_P(Ranks, AReactionHasTheSameBitsOnOneTwoAndFour) {
  expect_same_on_any_ranks("reaction/gray-scott-3d --set resolution=32 --steps 41", {2, 4});
  for (const char* rest :
       {"gray-scott-map --set stencil=isotropic", "brusselator --set scheme=rk4 --set precision=fp64", "cahn-hilliard",
        "barkley --set scheme=implicit", "schnakenberg --set boundary=fixed"})
    expect_same_on_any_ranks("reaction/" + std::string(rest) + " --set resolution=50 --steps 41", {3});
}

TEST_P(Ranks, ACheckpointResumesOnAnotherCountAndThePiecesMakeTheWhole) {
  const auto first_time = [](vtkXMLReader& reader) {
    const double* times = reader.GetOutputInformation(0)->Get(vtkStreamingDemandDrivenPipeline::TIME_STEPS());
    return times != nullptr ? *times : -1;
  };
  for (const char* source : {"fluid/wind-tunnel --set resolution=48", "reaction/gray-scott --set resolution=50"}) {
    succeed("run " + std::string(source) + " --steps 50 --force --out @whole");
    succeed("run " + std::string(source) + " --steps 21 --checkpoint --force --out @half", 2);
    EXPECT_EQ(summary_of("@half/checkpoint.h5 --steps 50", 3)["state_hash"],
              json::parse(contents(folder_ / "whole/summary.json"))["state_hash"]);
    const vtkNew<vtkXMLImageDataReader> whole;
    const vtkNew<vtkXMLPImageDataReader> pieces;
    whole->SetFileName((folder_ / "whole/fields_000000050.vti").c_str());
    pieces->SetFileName((folder_ / "run/fields_000000050.pvti").c_str());
    whole->Update();
    pieces->Update();
    EXPECT_EQ(first_time(*pieces), first_time(*whole));
    EXPECT_GT(first_time(*pieces), 0);
    vtkPointData* expected = whole->GetOutput()->GetPointData();
    ASSERT_GT(expected->GetNumberOfArrays(), 1);
    for (int i = 0; i < expected->GetNumberOfArrays(); ++i) {
      vtkDataArray* a = expected->GetArray(i);
      vtkDataArray* b = pieces->GetOutput()->GetPointData()->GetArray(a->GetName());
      ASSERT_TRUE(b != nullptr && b->GetNumberOfValues() == a->GetNumberOfValues()) << a->GetName();
      EXPECT_EQ(std::memcmp(a->GetVoidPointer(0), b->GetVoidPointer(0), a->GetNumberOfValues() * a->GetDataTypeSize()),
                0)
          << a->GetName();
    }
  }
}

TEST_P(Ranks, AKilledSplitRunGoesOnByTheSameCommand) {
  const std::string line = "run reaction/gray-scott --set resolution=48 --steps 2000 --every 500 --out @";
  succeed(line + "whole");
  std::vector<std::string> words = command(line + "cut --checkpoint-every 0.001", 2);
  // Each rank notes its process, so that it can be killed as a scheduler would.
  words.insert(std::ranges::find(words, program({})[0]), {"sh", "-c", R"(echo $$ >>"$0"; exec "$@")", folder_ / "ids"});
  Process first(words);
  ASSERT_TRUE(eventually([&] { return std::filesystem::exists(folder_ / "cut/fields_000000500.pvti"); }));
  std::istringstream ids(contents(folder_ / "ids"));
  for (pid_t id = 0; ids >> id;) kill(id, SIGKILL);
  ASSERT_NE(first.wait().status, 0);
  EXPECT_THAT(run(line + "cut", 3).err, AllOf(HasSubstr("Resuming"), HasSubstr("Done")));
  const auto summary = [&](const std::string& out) { return json::parse(contents(folder_ / (out + "/summary.json"))); };
  EXPECT_EQ(summary("cut")["state_hash"], summary("whole")["state_hash"]);
  const auto rows = [&](const std::string& out) {
    return std::ranges::count(contents(folder_ / (out + "/series.csv")), '\n');
  };
  EXPECT_EQ(rows("cut"), rows("whole"));
  succeed("run fluid/cavity --set resolution=24 --steps 1 --force --out @cut");
  EXPECT_FALSE(std::filesystem::exists(folder_ / "cut/fields_rank1_000000000.vti"));
}

TEST_P(Ranks, WhatCannotSplitIsRefusedByName) {
  for (const auto& [line, cause] : {std::pair("granular/heap", "granular cannot be split"),
                                    {"fluid/porous", "porous"},
                                    {"reaction/gray-scott --set resolution=6", "fewer ranks"}}) {
    const Outcome outcome = run("run " + std::string(line) + " --steps 1 --out @a", 2);
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr(cause));
  }
}

TEST_P(Ranks, ARankThatFailsEndsTheJobAndFinishedCasesStay) {
  // The second rank cannot write its journal.
  succeed(kLong + "--shard 0/40 --out @a");
  std::filesystem::create_directory(claim_file(folder_ / "a", "cases/done-1-of-2.jsonl"));
  const Outcome failed = run(kLong + "--out @a", 2);
  EXPECT_EQ(failed.status, 3);
  EXPECT_THAT(failed.err, AllOf(HasSubstr("rank 1"), HasSubstr("cannot write")));
  EXPECT_TRUE(outcomes("a").contains(0));
  const Outcome diverged = run(
      "run reaction/gray-scott --set resolution=32 --set size=[32,32,32] --set time_step=50 --steps 400 --out @b", 2);
  EXPECT_EQ(diverged.status, 3);
  EXPECT_THAT(diverged.err, HasSubstr("diverged"));
}

}  // namespace
}  // namespace dynascope
