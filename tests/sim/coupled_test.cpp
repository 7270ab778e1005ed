// The coupled form of angiogenesis, part by part.
#include <gmock/gmock.h>

#include "sim/models/angiogenesis/schedule.h"
#include "tests/support/files.h"
#include "tests/support/scenes.h"

namespace dynascope {
namespace {

using angiogenesis::Dose;
using angiogenesis::parse_schedule;
using testing::HasSubstr;

class Coupled : public OnEachBackend {
 protected:
  // A small bed with a tumour in it, and only these parts on.
  static Scene with_only(const std::vector<std::string>& parts, const Changes& more = {}) {
    Scene scene = scene_with("angiogenesis", {{"model", "coupled"},
                                              {"resolution", Index{20}},
                                              {"network", "bed"},
                                              {"tissue.size", Double3{700, 700, 700}},
                                              {"bed.spacing", 200.0}});
    for (const std::string part : {"flow", "oxygen", "growth", "sprouting", "adaptation", "regression"})
      scene.parameters.set(part + ".on", std::ranges::count(parts, part) > 0);
    for (const auto& [key, value] : more) scene.parameters.set(key, value);
    return scene;
  }
  double after(const Scene& scene, double days, const char* metric) {
    dynascope::Run run(executor(), scene);
    run.advance_to({.time = days});
    return run.metric(metric);
  }
};
ON_EACH_BACKEND(Coupled);

TEST_P(Coupled, EachPartWorksAloneAndChangesOnlyWhatItShould) {
  const auto change = [&](const std::vector<std::string>& parts, const char* metric) {
    return after(with_only(parts), 3, metric) / after(with_only(parts), 0, metric) - 1;
  };
  for (const char* metric : {"tumour_volume", "vessel_length", "volume_density"})
    EXPECT_EQ(change({"flow", "oxygen"}, metric), 0);
  EXPECT_GT(after(with_only({"flow"}), 0, "perfused_fraction"), 0.5);
  EXPECT_GT(after(with_only({"oxygen"}), 0, "mean_oxygen"), after(with_only({"oxygen", "flow"}), 0, "mean_oxygen"));
  EXPECT_GT(change({"growth"}, "tumour_volume"), 0.3);
  EXPECT_GT(change({"sprouting"}, "vessel_length"), 0.2);
  EXPECT_GT(std::abs(change({"flow", "adaptation"}, "volume_density")), 0.05);
  EXPECT_EQ(change({"flow", "adaptation"}, "vessel_length"), 0);
  const Scene withering = with_only({"flow", "regression"}, {{"implants", Index{0}}});
  EXPECT_LT(after(withering, 1.9, "perfused_fraction"), 1);
  EXPECT_EQ(after(withering, 2.3, "perfused_fraction"), 1);
  EXPECT_EQ(after(withering, 2.3, "end_points"), 0);
}

TEST_P(Coupled, TheTumourStallsCallsVesselsAndGrowsAgain) {
  Scene scene = preset_with("angiogenesis/vascular-tumour", {{"resolution", Index{36}}});
  const double with_vessels = after(scene, 24, "tumour_volume");
  scene.parameters.set("sprouting.on", false);
  dynascope::Run run(executor(), scene);
  run.advance_to({.time = 20});
  const double stalled = run.metric("tumour_volume");
  run.advance_to({.time = 24});
  EXPECT_LT(run.metric("tumour_volume"), 1.08 * stalled);
  EXPECT_GT(run.metric("necrotic_fraction"), 0.1);
  EXPECT_GT(run.metric("hypoxic_fraction"), 0.2);
  EXPECT_GT(with_vessels, 2 * run.metric("tumour_volume"));
}

TEST_P(Coupled, ADoseByHandEqualsAScheduledOneAndARestartForgetsIt) {
  const Scene scene = with_only({"flow", "growth"});
  dynascope::Run run(executor(), scene);
  run.advance_to({.time = 1});
  run.edit("cytotoxic.doses", Index{1});
  run.advance_to({.time = 2});
  EXPECT_NEAR(run.metric("cytotoxic_in_blood"), 5.0 / 4, 1e-9);
  const Scene scheduled = with_only({"flow", "growth"}, {{"schedule", "1 d cytotoxic 5 mg/kg"}});
  EXPECT_NEAR(run.metric("drug_exposure") / after(scheduled, 2, "drug_exposure"), 1, 1e-5);
  EXPECT_LT(run.metric("tumour_volume"), 0.95 * after(scene, 2, "tumour_volume"));
  EXPECT_EQ(after(run.scene().from_step(run.clock().step), 2, "drug_exposure"), 0);
}

TEST_P(Coupled, AnyNumberOfDrugsActTogether) {
  const Scene one = with_only({"flow", "growth"}, {{"schedule", "0 d cytotoxic 5 mg/kg"}});
  // Three with a third of the killing each, and one that does nothing.
  Scene several = with_only({"flow", "growth"});
  std::string schedule;
  for (const std::string name : {"E7080", "dox", "five-FU", "dye"}) {
    several.set(name + ".role", "drug");
    several.set(name + (name == "dye" ? ".action" : ".kill"), name == "dye" ? "none" : "0.5");
    schedule += "0 d " + name + " 5 mg/kg;";
  }
  several.set("schedule", schedule);
  dynascope::Run run(executor(), several);
  run.advance_to({.time = 1});
  EXPECT_NEAR(run.metric("tumour_volume") / after(one, 1, "tumour_volume"), 1, 1e-5);
  EXPECT_NEAR(run.metric("drug_exposure") / after(one, 1, "drug_exposure"), 3, 1e-3);
  EXPECT_NEAR(run.metric("five-FU_in_blood"), 5.0 / 4, 1e-9);
  EXPECT_EQ(run.metric("cytotoxic_in_blood"), 0);
  const std::string before = run.state_hash();
  const Features graph = run.simulation().features("graph");
  // The inlets have the body's level, and the tissue takes up little on the way.
  EXPECT_NEAR(std::ranges::max(column(graph.segment_columns, "dye")), 5.0 / 4, 0.02);
  EXPECT_EQ(std::ranges::max(column(graph.segment_columns, "cytotoxic")), 0);
  EXPECT_EQ(run.state_hash(), before);
  EXPECT_GT(std::ranges::max(fetch_field(run, "dye")), 0.1);
  for (const std::string taken : {"necrotic", "radius", "DOX"})
    EXPECT_THAT(refusal([&] { several.set(taken + ".role", "drug"); }), HasSubstr("has that name")) << taken;
}

TEST_P(Coupled, TheAntiangiogenicDrugStopsSprouting) {
  const auto segments = [&](const char* schedule) {
    return after(preset_with("angiogenesis/vascular-tumour", {{"resolution", Index{24}}, {"schedule", schedule}}), 5,
                 "segments");
  };
  EXPECT_LT(segments("0 d antiangiogenic 5 mg/kg"), 0.6 * segments(""));
}

TEST_P(Coupled, ATumourCannotOutgrowItsTissue) {
  const Scene scene = with_only({"growth"}, {{"growth.division", 3.0}, {"growth.depth", 1e5}});
  EXPECT_NEAR(after(scene, 6, "tumour_volume") / 0.343, 1, 0.1);
}

TEST_P(Coupled, ANetworkThatWithersAwayLeavesASoundRun) {
  dynascope::Run run(executor(), with_only({"flow", "oxygen", "regression", "sprouting"},
                                           {{"inlet_pressure", 15.0}, {"implants", Index{0}}}));
  EXPECT_THAT(run.simulation().warnings(), testing::Contains(HasSubstr("No blood flows")));
  run.advance_to({.time = 3});
  EXPECT_EQ(run.metric("segments"), 0);
  EXPECT_GT(run.metric("mean_oxygen"), 30);
  EXPECT_TRUE(run.simulation().features("graph").points.empty());
  EXPECT_EQ(dynascope::Run(executor(), run.scene(), run.snapshot()).state_hash(), run.state_hash());
}

TEST_P(Coupled, PathsLeadToAPelletAndExportsDropThePartsThatAreOff) {
  dynascope::Run run(executor(), preset_with("angiogenesis/corneal-pocket", {{"resolution", Index{48}}}));
  EXPECT_TRUE(std::isnan(run.metric("shortest_path")));
  run.advance_to({.time = 9});
  EXPECT_NEAR(run.metric("shortest_path"), 1300, 200);
  EXPECT_GT(run.metric("minimum_cut"), 1);
  run.edit("flow.on", false);
  EXPECT_TRUE(std::isnan(column(run.simulation().features("graph").segment_columns, "flow")[0]));
}

TEST(Schedule, ReadsAsPeopleWriteIt) {
  const std::vector<Dose> expected = {{1, 1, 0.5, 0.0625}, {14, 0, 5}, {17, 0, 5}};
  for (const char* text : {"1 d antiangiogenic 0.5 mg/kg over 90 min\n14 d cytotoxic 5 mg/kg every 3 d 2 times",
                           "# plan\r\n\r\nDay 1: Anti-angiogenic, 500 µg/kg over 1.5h\r\n2 weeks CYTOTOXIC 5mg/kg; 17d "
                           "cytotoxic 5 mg/kg # last"})
    EXPECT_EQ(parse_schedule(text, {"cytotoxic", "antiangiogenic"}), expected) << text;
}

TEST(Schedule, IsRefusedWithItsLine) {
  for (const auto& [line, cause] :
       std::vector<std::pair<std::string, std::string>>{{"2 d cytotoxic 1 mg/kg", "in order"},
                                                        {"9 moons cytotoxic 1 mg/kg", "'moons' is not a unit"},
                                                        {"9 d cytotoxic 1 mg", "'mg' is not a unit"},
                                                        {"9 d cytotoxc 1 mg/kg", "Did you mean 'cytotoxic'"},
                                                        {"9 d cytotoxic -1 mg/kg", "'-1'"},
                                                        {"9 d cytotoxic 1,5 mg/kg", "with a point"},
                                                        {"9 d cytotoxic nan mg/kg", "'nan'"},
                                                        {"9 d cytotoxic", "a dose is missing"},
                                                        {"9 d cytotoxic 1 mg/kg every 0 d 3 times", "above 0"},
                                                        {"9 d cytotoxic 1 mg/kg every 1 d 10000 times", "limit"},
                                                        {"9 d cytotoxic 1 mg/kg daily", "'daily'"}}) {
    const std::string text = "3 d cytotoxic 1 mg/kg\n\n" + line;
    EXPECT_THAT(refusal([&] { scene_with("angiogenesis", {{"schedule", text}}); }),
                testing::AllOf(HasSubstr("line 3"), HasSubstr(cause)));
  }
}

}  // namespace
}  // namespace dynascope
