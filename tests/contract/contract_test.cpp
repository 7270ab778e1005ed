// What every simulation promises, checked on every preset.
#include <random>

#include "kernels/core/error.h"
#include "sim/engine/checkpoint.h"
#include "sim/scene/scene_file.h"
#include "tests/support/files.h"
#include "tests/support/scenes.h"

namespace dynascope {
namespace {

using Contract = OnEachPreset;
ON_EACH_PRESET(Contract);

// A text or a role stays, since it decides which other parameters there are.
bool is_free(const Parameter& parameter) { return !parameter.is_text && parameter.key != parameter.object + ".role"; }

Value random_value(const Parameter& parameter, std::mt19937& random) {
  const auto number = [&] { return std::uniform_real_distribution(parameter.low, parameter.high)(random); };
  if (std::holds_alternative<bool>(parameter.initial)) return random() % 2 == 0;
  if (std::holds_alternative<Index>(parameter.initial)) return Index{std::llround(number())};
  if (std::holds_alternative<double>(parameter.initial)) return number();
  if (std::holds_alternative<Double3>(parameter.initial)) return Double3{number(), number(), number()};
  return parameter.choices.empty() ? "#12ab" + std::to_string(10 + random() % 90)
                                   : parameter.choices[random() % parameter.choices.size()];
}

std::vector<Value> extremes(const Parameter& p) {
  if (p.is_text) return {};
  if (!p.choices.empty()) return {p.choices.begin(), p.choices.end()};
  if (std::holds_alternative<bool>(p.initial)) return {false, true};
  if (std::holds_alternative<Double3>(p.initial)) {
    return {Double3{p.low, p.low, p.low}, Double3{p.high, p.high, p.high}, Double3{p.low, p.high, p.low},
            Double3{p.high, p.low, p.high}};
  }
  if (std::holds_alternative<double>(p.initial)) return {p.low, p.high, std::nextafter(p.low, p.high)};
  return {p.low, p.high};
}

// Paints, if there is a brush, and nudges each pinned number, with some steps in between.
void steer(Run& run) {
  run.advance(5);
  if (const std::vector<std::string>& targets = run.scene().type->brush.targets; !targets.empty()) {
    const Double3 size = run.simulation().bounds().size();
    for (const std::string& target : {targets.front(), targets.back()})
      run.paint({target, 0.5, size.x / 30, {size * 0.6, size * 0.7}});
  }
  for (const std::string& key : run.scene().view.pinned) {
    run.advance(37);
    const Parameter& parameter = run.settings().schema()[key];
    Value value = run.settings()[key];
    if (std::holds_alternative<std::string>(value) || std::holds_alternative<bool>(value)) continue;
    if (std::holds_alternative<Index>(value)) {
      run.edit(key, std::get<Index>(value) + 1);
      continue;
    }
    double& number = std::holds_alternative<double>(value) ? std::get<double>(value) : std::get<Double3>(value).y;
    number = parameter.slider_number(parameter.slider_position(number) + (number > parameter.low ? -0.03 : 0.03));
    run.edit(key, value);
  }
  run.advance(41);
}

// Reads every output, and returns whether all the fields are finite.
bool read_outputs(Run& run) {
  bool finite = true;
  Simulation& simulation = run.simulation();
  EXPECT_EQ(simulation.metrics().size(), run.scene().type->metrics.size());
  EXPECT_FALSE(simulation.derived().empty());
  for (const Output& output : run.scene().type->outputs) {
    const std::string& name = output.quantity.name;
    if (!simulation.offers(name)) continue;
    if (output.is_field()) {
      // An exact solution is the user's formula, which may overflow while the run is sound.
      finite &= std::ranges::all_of(fetch_field(run, name), [](float v) { return std::isfinite(v); }) ||
                name.ends_with("_exact");
    }
    if (output.type == Output::Type::Network) {
      EXPECT_EQ(simulation.network(name).attributes.size(), output.attributes.size());
    }
    if (output.type == Output::Type::Surface) {
      EXPECT_EQ(simulation.surface(name).attributes.size(), output.attributes.size());
      finite &=
          std::ranges::all_of(simulation.features(name).points, [](Double3 p) { return std::isfinite(length(p)); });
    }
    if (output.type == Output::Type::SpaceTime) {
      EXPECT_GT(simulation.space_time(name).rows, 0);
    }
    if (output.type == Output::Type::Mesh) {
      EXPECT_FALSE(simulation.mesh(name)->triangles.empty());
    }
  }
  return finite;
}

std::string hash_after(Executor& executor, const Scene& scene, Index steps) {
  Run run(executor, scene);
  run.advance(steps);
  return run.state_hash();
}

// The stated bound between the back ends is zero: on the GPU, this compares it with the CPU bit for bit.
TEST_P(Contract, EveryThreadCountAndBackEndGivesTheSameBits) {
  dynascope::Run run(executor(), small(preset()));
  const std::string at_start = run.state_hash();
  steer(run);
  run.advance(300);
  EXPECT_NE(run.state_hash(), at_start);
  for (const int threads : {1, 3}) {
    Executor cpu(Backend::Cpu, threads);
    EXPECT_EQ(hash_after(cpu, run.scene(), run.clock().step), run.state_hash()) << threads;
  }
}

TEST_P(Contract, BatchesAndLookingChangeNothing) {
  dynascope::Run run(executor(), small(preset()));
  for (const Index steps : {1, 2, 46, 1, 100, 3, 78}) {
    run.advance(steps);
    read_outputs(run);
    run.check_health();
    if (steps % 2 == 1) run.snapshot();
  }
  EXPECT_EQ(run.state_hash(), hash_after(executor(), small(preset()), 231));
}

TEST_P(Contract, AResumedRunEqualsAnUnbrokenOne) {
  const TemporaryFolder folder;
  dynascope::Run run(executor(), small(preset()));
  steer(run);
  write_checkpoint(run, run.scene(), folder / "saved.h5");
  const auto resumed = resume(executor(), folder / "saved.h5");
  dynascope::Run restored(executor(), run.scene(), run.snapshot());
  for (dynascope::Run* each : {&run, resumed.get(), &restored}) steer(*each);
  const std::string unbroken = hash_after(executor(), run.scene(), run.clock().step);
  EXPECT_EQ(resumed->state_hash(), unbroken);
  EXPECT_EQ(restored.state_hash(), unbroken);
  EXPECT_EQ(resumed->clock().time(), run.clock().time());
}

TEST_P(Contract, TheSavedSceneRepeatsARunWithLiveEdits) {
  const TemporaryFolder folder;
  dynascope::Run run(executor(), small(preset()));
  steer(run);
  // Friction shows only once grains have landed.
  if (run.scene().type->name == "granular") run.advance(2500);
  write_scene(run.scene(), folder / "scene.toml");
  EXPECT_EQ(hash_after(executor(), read_scene(folder / "scene.toml"), run.clock().step), run.state_hash());
  EXPECT_NE(hash_after(executor(), small(preset()), run.clock().step), run.state_hash());
}

TEST_P(Contract, NoValueInRangeCrashes) {
  const Scene base = small(preset(), 12);
  const auto exercise = [&](const std::function<void()>& work, const std::string& what) {
    SCOPED_TRACE(what);
    EXPECT_NO_THROW(refusal(work));
  };
  const auto finish = [](dynascope::Run& run) {
    run.advance(12);
    EXPECT_GT(run.clock().time_step, 0);
    EXPECT_TRUE(read_outputs(run) || !run.check_health());
  };
  for (const Parameter& parameter : base.parameters.schema().parameters()) {
    for (const Value& value : extremes(parameter)) {
      Scene scene = base;
      const auto change = [&] {
        scene.parameters.set(parameter.key, value);
        scene.follow_parameters();
      };
      // Only an object's keys depend on each other, and on its name.
      if (const std::string why = refusal(change); !why.empty()) {
        EXPECT_NE(parameter.object, "") << why;
        continue;
      }
      // Each form of angiogenesis has presets of its own, which try its parameters. An object that is not in use is
      // never read.
      if ((scene.type->name == "angiogenesis" || !parameter.object.empty()) && !base.parameters.is_active(parameter))
        continue;
      // The largest sizes are for the memory check, whose own test needs no memory.
      exercise(
          [&] {
            if (scene.type->factory->bytes_needed(scene.parameters) > 1e8) return;
            dynascope::Run run(executor(), scene);
            finish(run);
          },
          parameter.key + " = " + to_toml(value));
      if (parameter.applies != Applies::Live || scene.type->factory->bytes_needed(scene.parameters) > 1e8) continue;
      exercise(
          [&] {
            dynascope::Run run(executor(), base);
            run.advance(3);
            run.edit(parameter.key, value);
            finish(run);
          },
          "live " + parameter.key + " = " + to_toml(value));
    }
  }
  std::mt19937 random(std::hash<std::string>()(preset()));
  for (int trial = 0; trial < 10; ++trial) {
    Scene scene = base;
    for (const Parameter& parameter : scene.parameters.schema().parameters()) {
      if (parameter.key != scene.type->factory->size_key && is_free(parameter) && random() % 2 == 0)
        scene.parameters.set(parameter.key, random_value(parameter, random));
    }
    if (scene.type->name == "angiogenesis") scene.follow_parameters();
    if (is_coupled(scene) && scene.type->factory->bytes_needed(scene.parameters) > 5e6) continue;
    // A cloud's size is a second measure of a run's.
    if (scene.type->name == "neural-gas") scene.parameters.set("points", Index(random() % 5000));
    exercise(
        [&] {
          dynascope::Run run(executor(), scene);
          finish(run);
        },
        format_scene(scene, "."));
  }
}

TEST_P(Contract, ThePresetStaysFiniteToItsEnd) {
  Scene scene = load_preset(preset());
  scene.set_quality(backend() == Backend::Cuda ? "high" : "low");
  dynascope::Run run(executor(), scene);
  run.advance_to(scene.end);
  EXPECT_TRUE(run.check_health()) << run.fault().value_or("");
  EXPECT_TRUE(run.reached(scene.end));
  EXPECT_TRUE(read_outputs(run));
  for (const std::string& metric : scene.view.plotted) EXPECT_TRUE(std::isfinite(run.metric(metric))) << metric;
  EXPECT_LE(static_cast<double>(executor().allocated_bytes()),
            1.05 * scene.type->factory->bytes_needed(scene.parameters) + 2e7);
}

TEST(Declarations, EveryParameterSurvivesSaveAndLoad) {
  std::mt19937 random(4);
  for (const std::string& name : preset_names()) {
    Scene scene = load_preset(name);
    std::vector<Settings*> all = {&scene.parameters, &scene.view.settings, &scene.view.brush};
    for (Layer& layer : scene.view.layers) all.push_back(&layer.settings);
    for (Settings* settings : all) {
      for (const Parameter& parameter : settings->schema().parameters()) {
        // With another of these, the layers or the plotted metrics would be others too.
        if (is_free(parameter) && parameter.key != "dimensions" && parameter.key != "problem" &&
            parameter.key != "scalar" && parameter.key != "container" && parameter.key != "model")
          settings->set(parameter.key, random_value(parameter, random));
      }
    }
    scene.title = "\"quoted\" \\ [table]\n# µ";
    const Scene loaded = parse_scene(format_scene(scene, "."), "scene.toml");
    EXPECT_TRUE(loaded.parameters == scene.parameters && loaded.view == scene.view && loaded.end == scene.end) << name;
    EXPECT_EQ(loaded.title, scene.title);
    EXPECT_EQ(format_scene(loaded, "."), format_scene(scene, "."));
  }
}

TEST(Declarations, AreCompleteAndPresetsHaveEveryTier) {
  for (const SimulationType& type : simulation_types()) {
    for (const Parameter& parameter : type.schema->parameters()) {
      EXPECT_EQ(parameter.checked(parameter.initial), parameter.initial) << parameter.key;
      EXPECT_FALSE(parameter.help.empty() || parameter.label.empty()) << parameter.key;
    }
  }
  for (const std::string& name : preset_names()) {
    Scene scene = load_preset(name);
    const Settings own = scene.parameters;
    EXPECT_TRUE(name.starts_with(scene.type->name + "/") && scene.end.is_set() && scene.qualities.size() == 4) << name;
    scene.set_quality("standard");
    EXPECT_TRUE(scene.parameters == own) << name;
  }
}

TEST(Declarations, ARunTooLargeIsRefusedWithASizeThatFits) {
  for (const std::string& name : preset_names()) {
    const SimulationType& type = *load_preset(name).type;
    Scene scene = small(name, static_cast<Index>((*type.schema)[type.factory->size_key].high));
    const std::string message = refusal([&] { check_fits(*scene.type, scene.parameters, Backend::Cpu, 20'000'000); });
    ASSERT_TRUE(message.find("20 MB is free") != std::string::npos && message.ends_with("would fit")) << message;
    scene.parameters.set(scene.type->factory->size_key, Index{std::stol(message.substr(message.rfind('=') + 1))});
    EXPECT_NO_THROW(check_fits(*scene.type, scene.parameters, Backend::Cpu, 20'000'000));
  }
}

}  // namespace
}  // namespace dynascope
