// What a window builds scenes with: guides, imports, objects' names, and the words of results and messages.
#include "sim/scene/import.h"

#include <gmock/gmock.h>

#include "app/live/wording.h"
#include "sim/analysis/headlines.h"
#include "sim/analysis/object_shapes.h"
#include "sim/formats/table/axis_names.h"
#include "sim/scene/object_changes.h"
#include "sim/scene/shapes.h"
#include "tests/support/files.h"
#include "tests/support/scenes.h"

namespace dynascope {
namespace {

using testing::ElementsAre;
using testing::Field;

const Purpose& purpose_named(const std::string& label, const Path& file) {
  for (const auto& [type, purpose] : purposes_for(file)) {
    if (purpose->label == label) return *purpose;
  }
  throw InputError(label);
}

TEST(Guides, NameOnlyKeysRolesAndPresetsThatThereAre) {
  for (const SimulationType& type : simulation_types()) {
    const auto role_named = [&](const std::string& name) {
      const auto found = std::ranges::find(type.schema->roles(), name, &Role::name);
      return found == type.schema->roles().end() ? nullptr : found->get();
    };
    for (const auto& [role, keys] : type.guide.main_keys) {
      ASSERT_TRUE(role.empty() || role_named(role) != nullptr) << role;
      for (const std::string& key : keys)
        EXPECT_EQ(std::ranges::count(role.empty() ? type.schema->parameters() : role_named(role)->parameters, key,
                                     &Parameter::key),
                  1)
            << type.name << " " << role << " " << key;
    }
    for (const std::string& role : type.guide.zones) EXPECT_NE(role_named(role), nullptr) << role;
    for (const Purpose& purpose : type.guide.purposes) {
      for (const std::string& key : purpose.keys)
        EXPECT_TRUE(load_preset(purpose.preset).parameters.schema().has(key)) << key;
    }
  }
}

TEST(Import, EveryPurposeOfAMeshGivesASceneThatStartsAndSaves) {
  const TemporaryFolder folder;
  const std::string text = as_obj(make_shape("cylinder", {40, 40, 30}));
  const Path file = folder.with("3 my Tank.obj", text);
  Executor cpu(Backend::Cpu);
  for (const auto& [type, purpose] : purposes_for(file)) {
    Scene scene =
        purpose->roles.empty()
            ? load_preset(purpose->preset)
            : scene_for(*purpose, MeshImport(read_object_file("", file), parse_assembly(text, file), purpose->roles));
    if (purpose->roles.empty()) scene.set_input(file);
    scene.parameters.set(type->factory->size_key, Index{24});
    EXPECT_EQ(purpose->roles.empty(), scene.parameters.schema().find_object("my_tank") == nullptr);
    const Scene saved = parse_scene(format_scene(scene, folder.path()), folder / "saved.toml");
    EXPECT_EQ(dynascope::Run(cpu, saved).state_hash(), dynascope::Run(cpu, scene).state_hash()) << purpose->label;
  }
}

TEST(Import, PartsKeepTheirPlacesWhicheverWayIsUp) {
  const TemporaryFolder folder;
  const std::string text =
      "o far\nv 100 200 300\nv 110 200 300\nv 100 220 330\nf 1 2 3\no axle\nv -5 -5 0\nv 5 -5 0\nv 0 5 90\nf 4 5 6\n";
  const Path file = folder.with("two.obj", text);
  const Purpose& purpose = purpose_named("Grains in this machine", file);
  Executor cpu(Backend::Cpu);
  for (const auto& [up, wanted] : {std::pair("+z", Double3{0.1, 0.2, 0.3}),
                                   {"+y", {0.1, -0.3, 0.2}},
                                   {"-y", {0.1, 0.3, -0.2}},
                                   {"+x", {-0.3, 0.2, 0.1}},
                                   {"-x", {0.3, 0.2, -0.1}},
                                   {"-z", {0.1, -0.2, -0.3}}}) {
    MeshImport import(read_object_file("", file), parse_assembly(text, file), purpose.roles);
    EXPECT_EQ(import.unit, "mm");
    import.up = up;
    dynascope::Run run(cpu, scene_for(purpose, import));
    EXPECT_FALSE(run.settings().flag("axle.centred"));
    double gap = 1;
    for (const ObjectShape& shape : ObjectShapes().of(run)) {
      for (const Double3& p : shape.mesh->vertices) gap = std::min(gap, length(shape.pose.to_world(p) - wanted));
    }
    EXPECT_LT(gap, 1e-9) << up;
  }
}

TEST(Import, TheOffersAtAPipesEndsGiveAFlowWhicheverComesFirst) {
  const TemporaryFolder folder;
  const std::string text = as_obj(make_shape("tube", {10, 10, 30}));
  const Path file = folder.with("pipe.obj", text);
  const Purpose& purpose = purpose_named("Flow through it", file);
  Executor cpu(Backend::Cpu);
  for (const int offer : {0, 1}) {
    Scene scene = scene_for(purpose, MeshImport(read_object_file("", file), parse_assembly(text, file), purpose.roles));
    scene.parameters.set("resolution", Index{30});
    const std::vector<Site> sites = dynascope::Run(cpu, scene).simulation().sites();
    ASSERT_EQ(sites.size(), 2);
    for (const auto& [key, value] : sites[0].offers[offer].changes) scene.parameters.set(key, value);
    dynascope::Run run(cpu, scene);
    EXPECT_TRUE(run.simulation().sites().empty());
    run.advance(1000);
    EXPECT_NEAR(run.metric("reynolds"), 100, 5);
    EXPECT_GT(run.metric("outlet_flow_rate"), 0);
    EXPECT_TRUE(std::isnan(run.metric("drag"))) << "a pipe has none";
  }
}

TEST(Import, ATankOfTwoSkinsHoldsItsFluidWithinTheInnerAndItsSavedSpinCanBeEdited) {
  Mesh all = make_shape("box", {110, 110, 110});
  all.append(make_shape("box", {100, 100, 100}));
  all.append(make_shape("box", {70, 10, 30}));
  const TemporaryFolder folder;
  const Input file = read_object_file("", folder.with("tank.obj", as_obj(all)));
  const Purpose& purpose = purpose_named("Stir the fluid in it", file.path);
  const MeshImport import(file, {file.assembly()->pieces()}, purpose.roles);
  using Piece = MeshImport::Piece;
  EXPECT_THAT(import.pieces,
              ElementsAre(Field(&Piece::role, kNoRole), Field(&Piece::role, "vessel"), Field(&Piece::role, "wall")));
  Scene scene = scene_for(purpose, import);
  scene.parameters.set("resolution", Index{24});
  std::string text = format_scene(scene, folder.path());
  text.replace(text.rfind("rpm = 0.0"), 9, "rpm = 60");
  Executor cpu(Backend::Cpu);
  dynascope::Run run(cpu, parse_scene(text, folder / "tank.toml"));
  run.advance(100);
  EXPECT_GT(run.metric(scene.view.plotted.at(1)), 0) << "its power";
  text.insert(text.rfind("rpm = 60"), "spin = 2\n");
  EXPECT_THAT(refusal([&] { parse_scene(text, folder / "tank.toml"); }), testing::HasSubstr("disagree"));
}

TEST(Import, PickedColumnsKeepTheirUnitsAndNoOtherIsTakenForAnAxis) {
  const std::vector<std::string> names = {"X", "Depth (ft)", "a, b", "north_m", "east_m", "Level"};
  EXPECT_EQ(columns_with_axes(names, {4, 3, 1}), "column 1,z (ft),a b,y (m),x (m),column 6");
  EXPECT_THAT(named_axes(listed_columns(columns_with_axes(names, {2, 0}))), ElementsAre(2, 0));
}

TEST(ObjectShapes, FollowPartsThatTurnAndTravelAndWhatTheyCarry) {
  const Scene scene = flow_scene("size = [2, 2, 2]\nresolution = 16\nlevels = 1", R"(
      arm = {role = 'wall', shape = 'box', size = [0.6, 0.2, 0.2], at = [1, 1, 1], roll = 30, rpm = 60, velocity = [0, 0.5, 0]}
      hand = {role = 'wall', shape = 'box', size = [0.1, 0.3, 0.2], at = [0.4, 0, 0], yaw = 20, parent = 'arm'})");
  Executor cpu(Backend::Cpu);
  dynascope::Run run(cpu, scene);
  const std::vector<ObjectShape> shapes = ObjectShapes().of(run);
  run.advance_to({.time = 0.3});
  const std::vector<PlacedMesh> meshes = run.simulation().meshes("body");
  ASSERT_EQ(shapes.size(), 2);
  for (std::size_t i = 0; i < shapes.size(); ++i) {
    const Double3 corner = shapes[i].bounds.high;
    const Double3 now = meshes[i].pose.to_world(corner);
    EXPECT_GT(length(shapes[i].pose.to_world(corner) - now), 0.3);
    EXPECT_LT(length(shapes[i].moved(run.simulation().motions()).pose.to_world(corner) - now), 0.02);
  }
}

TEST(ObjectChanges, ARenamedObjectLeavesTheRunAsItWas) {
  Executor cpu(Backend::Cpu);
  for (const auto& [preset, name] : {std::pair("granular/screw-conveyor", "screw"),
                                     {"fluid/pipe-bend", "feed"},
                                     {"fluid/stirred-tank", "impeller"}}) {
    Scene scene = load_preset(preset);
    scene.set_quality("low");
    dynascope::Run before(cpu, scene);
    rename_object(scene, name, "Other-1");
    dynascope::Run after(cpu, parse_scene(format_scene(scene, "."), "saved.toml"));
    before.advance(50);
    after.advance(50);
    EXPECT_THAT(after.metrics(), testing::Pointwise(testing::NanSensitiveDoubleEq(), before.metrics())) << preset;
    EXPECT_THAT(scene.view.pinned[0], testing::StartsWith("Other-1."));
    EXPECT_THAT(refusal([&] { rename_object(scene, "Other-1", "a b"); }), testing::HasSubstr("cannot name"));
  }
}

TEST(ObjectChanges, ACopyHasAllTheValuesOfItsOriginal) {
  for (const std::string& preset : preset_names()) {
    const Settings settings = load_preset(preset).parameters;
    for (const Object& object : settings.objects_in_use()) {
      Settings more = settings;
      const std::string name = free_object_name(settings, object.name, object.role->name);
      Edit{0, name + ".role", object.role->name, {}, values_of_object(settings, object.name)}.apply_to(more);
      for (const Parameter& own : object.role->parameters)
        EXPECT_EQ(more[name + "." + own.key], settings[object.key(own.key)]) << preset << " " << object.key(own.key);
    }
  }
}

TEST(Headlines, AMeanWithItsErrorStandsInForTheValue) {
  SimulationType type;
  type.metrics = {{"drop", "Drop", "Pa"},
                  {"mean_drop", "Mean drop", "Pa"},
                  {"mean_drop_error", "± of mean drop", "Pa"},
                  {"count", "Count"}};
  const auto values = [](auto... texts) { return ElementsAre(Field(&Derived::value, texts)...); };
  EXPECT_THAT(headlines(type, {"drop", "count"}, std::vector{13.0, 12.3456, 0.26, kUndefined}),
              values("12.35 ± 0.26 Pa"));
  EXPECT_THAT(headlines(type, {"drop", "count"}, std::vector{13.0, 12.0, kUndefined, 7.0}), values("13 Pa", "7"));
  EXPECT_THAT(all_results(type, std::vector{13.0, 12.3456, 1e-9, 7.0}), values("13 Pa", "12.35 ± 0.01 Pa", "7"));
  EXPECT_EQ(format_estimate(1234.5, 230, ""), "1234 ± 230");
}

TEST(Wording, KeysBecomeLabelsAndOnlyAdviceBecomesAFix) {
  const Settings settings = load_preset("fluid/pipe-bend").parameters;
  const Wording memory = reworded("resolution = 999 needs 51 GB of memory. resolution = 75 would fit", settings);
  EXPECT_EQ(memory.text, "“Resolution” = 999 needs 51 GB of memory. “Resolution” = 75 would fit");
  EXPECT_THAT(memory.fixes, ElementsAre(Field(&Wording::Fix::value, Value(Index{75}))));
  EXPECT_THAT(reworded("They would do: set levels = 3, or resolution = 820.", settings).fixes,
              ElementsAre(Field(&Wording::Fix::label, "Set Levels to 3"), Field(&Wording::Fix::key, "resolution")));
  EXPECT_EQ(reworded("object 'feed': set its `opening`, or a flow_rate", settings).text,
            "object 'feed': set its “feed: Opening”, or a “feed: Flow rate”");
  for (const char* text :
       {"the flow speed is too high for its size", "/tmp/far_field/a.stl: unknown key 'lattice_speed'"})
    EXPECT_EQ(reworded(text, settings).text, text);
}

}  // namespace
}  // namespace dynascope
