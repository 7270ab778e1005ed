// A whole simulation in one file: each object is a lamp, whose light is the area of its mesh. Nothing else names it.
#include "sim/engine/kinematics.h"
#include "sim/engine/simulation.h"
#include "sim/scene/registry.h"

namespace dynascope::fireflies {
namespace {

class Fireflies : public Simulation {
 public:
  explicit Fireflies(const Setup& setup)
      : lamps_(setup.settings.objects_in_use("lamp")), kinematics_(setup.settings, lamps_) {
    ObjectMeshes mesh_of(setup.settings, setup.files);
    for (const Object& lamp : lamps_) meshes_.push_back(std::make_shared<const Mesh>(mesh_of(lamp)));
    clock_.set_time_step(0.01);
  }

  void advance(Index /*max_steps*/) override {
    kinematics_.advance(clock_.time(), clock_.time_step);
    ++clock_.step;
  }
  void apply(const Settings& settings) override { kinematics_.apply(settings, clock_.time()); }
  void list_state(StateVisitor& visitor) override { kinematics_.list_state(visitor); }
  std::vector<double> metrics() override {
    std::vector<double> values = {static_cast<double>(lamps_.size())};
    for (const auto& mesh : meshes_) values.push_back(mesh->area());
    return values;
  }
  [[nodiscard]] std::vector<Derived> derived() const override { return {}; }
  [[nodiscard]] Box bounds() const override { return {{-4, -4, -4}, {4, 4, 4}}; }
  [[nodiscard]] bool offers(const std::string& /*output*/) const override { return true; }
  std::vector<PlacedMesh> meshes(const std::string& /*name*/) override {
    std::vector<PlacedMesh> all(lamps_.size());
    for (std::size_t i = 0; i < all.size(); ++i) all[i] = {meshes_[i], kinematics_.pose(i), lamps_[i].name};
    return all;
  }

 private:
  std::vector<Object> lamps_;
  Kinematics kinematics_;
  std::vector<std::shared_ptr<const Mesh>> meshes_;
};

SimulationType simulation_type() {
  auto schema = std::make_shared<Schema>();
  schema->add_role({"lamp",
                    "It shines.",
                    joined({geometry_parameters("m", 1), placement_parameters("m"), motion_parameters()}),
                    {{"light", "light", "m²"}}});
  static const SimulationFactory factory{
      .bytes_needed = [](const Settings& /*settings*/) { return 0.0; },
      .create = [](Executor& /*executor*/, const Setup& setup) { return std::make_unique<Fireflies>(setup); }};
  return {.name = "fireflies",
          .time_unit = "s",
          .length_unit = "m",
          .schema = schema,
          .metrics = {{"lamps", "Lamps"}},
          .outputs = {{Output::Type::Mesh, {"lamps", "Lamps"}}},
          .factory = &factory};
}

const Registration kFireflies({simulation_type});

}  // namespace
}  // namespace dynascope::fireflies
