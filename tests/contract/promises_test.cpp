// What users' files and scripts rely on: stored files open whole, and public names stay.
#include <gmock/gmock.h>

#include <regex>
#include <set>
#include <sstream>

#include "sim/engine/checkpoint.h"
#include "sim/scene/scene_file.h"
#include "sim/sweep/folder.h"
#include "tests/support/files.h"
#include "tests/support/scenes.h"

namespace dynascope {
namespace {

using Lines = std::set<std::string>;

Path stored() { return source_folder() / "tests/stored"; }

Lines lines_of(const std::string& text) {
  Lines lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.insert(line);
  return lines;
}

std::string lacking(const Lines& wanted, const Lines& found) {
  std::string text;
  for (const std::string& line : wanted) text += found.contains(line) ? "" : line + "\n";
  return text;
}

std::vector<Path> stored_files(const std::string& extension) {
  std::vector<Path> found;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(stored())) {
    if (entry.path().extension() == extension) found.push_back(entry.path());
  }
  return found;
}

using Stored = OnEachBackend;
ON_EACH_BACKEND(Stored);

// Resuming compares the state with the hash that the file holds.
TEST_P(Stored, CheckpointsOfEverySimulationResume) {
  Lines simulations;
  for (const Path& path : stored_files(".h5")) {
    SCOPED_TRACE(path);
    const auto run = resume(executor(), path);
    EXPECT_GT(run->clock().step, 0);
    run->advance(3);
    EXPECT_TRUE(run->check_health());
    simulations.insert(run->scene().type->name);
  }
  for (const SimulationType& type : simulation_types()) EXPECT_THAT(simulations, testing::Contains(type.name));
}

TEST_P(Stored, CheckpointsWhoseInputsAreNowReadOtherwiseMigrate) {
  const auto resumed = [&](const std::string& name) { return resume(executor(), stored() / "format-1" / name); };
  // These read their inputs as they did.
  EXPECT_EQ(resumed("withheld.h5")->metric("vertices"), 10);
  EXPECT_NEAR(resumed("no-data.h5")->metric("surface_area"), 1'174'129, 1);
  EXPECT_EQ(resumed("swapped-axes.h5")->metric("permeability"), 0);
  Scene other = resumed("no-data.h5")->scene();
  other.set_input(source_folder() / "tests/cases/survey-tables/mixed_units.csv");
  EXPECT_NEAR(dynascope::Run(executor(), other).metric("surface_area"), 18'714, 5);
  // This keeps its flow, with other links.
  const auto cube = resumed("cube-on-corners.h5");
  cube->advance(50);
  EXPECT_FALSE(cube->settings().flag("smooth_start"));
  dynascope::Run unbroken(executor(), cube->scene());
  unbroken.advance(cube->clock().step);
  EXPECT_NEAR(cube->metric("drag"), unbroken.metric("drag"), 0.05 * unbroken.metric("drag"));
  EXPECT_NE(cube->state_hash(), unbroken.state_hash());
  // This is run again.
  const auto scan = resumed("channels.h5");
  EXPECT_EQ(scan->clock().step, 20);
  scan->advance_to({.finished = true});
  EXPECT_NEAR(scan->metric("permeability"), 4.717e-13, 1e-15);
}

// As format 1 had them, with an object's name before each of its keys.
Lines flat_lines_of(const std::string& scene) {
  Lines lines;
  std::istringstream stream(scene);
  std::string object;
  for (std::string line; std::getline(stream, line);) {
    if (line.starts_with('[')) object = line.starts_with("[objects.") ? line.substr(9, line.size() - 10) + "." : "";
    if (!line.starts_with("format = ")) lines.insert(line.empty() || line[0] == '[' ? line : object + line);
  }
  return lines;
}

TEST(StoredFiles, ScenesLoseNoLine) {
  const std::vector<Path> paths = stored_files(".toml");
  ASSERT_FALSE(paths.empty());
  for (const Path& path : paths)
    EXPECT_EQ(lacking(flat_lines_of(contents(path)), flat_lines_of(format_scene(read_scene(path), path.parent_path()))),
              "")
        << path;
}

TEST(StoredFiles, ASweepGivesItsTableAgain) {
  const Path folder = stored() / "format-1/sweep";
  const sweep::Plan plan = sweep::read_plan(folder);
  const sweep::Outcomes outcomes = sweep::read_outcomes(folder, plan);
  EXPECT_EQ(outcomes.size(), 4);
  EXPECT_EQ(sweep::format_table(plan, outcomes), contents(folder / "sweep.csv"));
}

Lines public_names() {
  Lines names;
  const auto add_keys = [&](const std::string& owner, const Settings& settings) {
    for (const Parameter& parameter : settings.schema().parameters()) names.insert(owner + " key " + parameter.key);
  };
  for (const std::string& preset : preset_names()) {
    const Scene scene = load_preset(preset);
    const SimulationType& type = *scene.type;
    names.insert("preset " + preset);
    add_keys(type.name, scene.parameters);
    add_keys("view", scene.view.settings);
    add_keys("film", scene.view.film);
    for (const Quantity& metric : type.metrics) names.insert(type.name + " metric " + metric.name);
    for (const Output& output : type.outputs) {
      const std::string name = type.name + " output " + output.quantity.name;
      names.insert(name);
      for (const Quantity& attribute : output.attributes) names.insert(name + " " + attribute.name);
    }
    for (const std::string& kind : layer_types(type)) add_keys("layer " + kind, make_layer(type, kind, kind).settings);
    for (const std::string& kind : probe_types(type)) add_keys("probe " + kind, make_probe(type, "any", kind).settings);
  }
  const std::regex flag(" (--[a-z][a-z-]*)");
  for (const std::string command :
       {"view", "run", "sweep", "converge", "list", "describe", "validate", "bench", "info", "reference"}) {
    const std::string help = run_program({command, "--help"}).out;
    for (std::sregex_iterator match(help.begin(), help.end(), flag); match != std::sregex_iterator(); ++match)
      names.insert("command " + command + " " + match->str(1));
  }
  return names;
}

TEST(PublicNames, NoneIsLostAndEachIsListed) {
  const Lines listed = lines_of(contents(stored() / "names.txt"));
  const Lines present = public_names();
  EXPECT_EQ(lacking(listed, present), "") << "Users' scripts rely on these";
  EXPECT_TRUE(std::ranges::includes(listed, present)) << "Add to names.txt:\n" << lacking(present, listed);
}

}  // namespace
}  // namespace dynascope
