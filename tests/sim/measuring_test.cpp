#include <gmock/gmock.h>

#include <numbers>
#include <random>
#include <set>

#include "benchmarks/peer.h"
#include "kernels/core/error.h"
#include "sim/analysis/charts.h"
#include "sim/analysis/measures.h"
#include "sim/analysis/probe_sampler.h"
#include "sim/formats/frame_archive.h"
#include "sim/formats/volume/volume_reader.h"
#include "sim/results/isosurface_export.h"
#include "sim/scene/curve_reader.h"
#include "sim/scene/scene_file.h"
#include "tests/support/files.h"
#include "tests/support/scenes.h"

namespace dynascope {
namespace {

using std::numbers::pi;
using testing::ElementsAre;
using testing::HasSubstr;

class Measuring : public OnEachBackend {
 protected:
  analysis::Scalars upload(Int3 cells, const std::function<double(Int3)>& value) {
    std::vector<float> values(cell_count(cells));
    for (Index i = 0; i < std::ssize(values); ++i) values[i] = static_cast<float>(value(cell_at(cells, i)));
    field_.emplace(executor()).assign(values);
    return {{field_->data(), 1}, cells};
  }
  // Of a run in which nothing changes, on 8 by 4 by 4.
  static Scene still(const std::string& formula, const std::string& rest = "", int dimensions = 3) {
    return parse_scene("simulation = 'reaction'\nparameters = {equations = \"du/dt = 0*lap(u)\\nu(0) = " + formula +
                           "\", dimensions = " + std::to_string(dimensions) + ", resolution = 64, size = [8, 4, 4]}\n" +
                           rest,
                       "test");
  }
  ProbeRecords measured(const Scene& scene) {
    dynascope::Run run(executor(), scene);
    ProbeSampler sampler(executor(), 1000);
    sampler.set(run, scene.view.probes);
    sampler.refresh(run);
    return sampler.records();
  }

 private:
  std::optional<Buffer<float>> field_;
};
ON_EACH_BACKEND(Measuring);

TEST_P(Measuring, ProbesOfALinearFieldAreExact) {
  const ProbeRecords records = measured(still("1 + 2*x + 3*y - z", R"(
    probes.a = {type = "point", at = [1.3, 2.1, 0.7]}
    probes.b = {type = "line", from = [1, 1, 1], to = [4, 1, 1], samples = 7}
    probes.c = {type = "box", from = [1, 1, 1], to = [3, 2, 3]}
    probes.d = {type = "histogram", bins = 2}
    probes.e = {type = "point", at = [9, 1, 1]})"));
  EXPECT_NEAR(records[0].values[0], 1 + 2.6 + 6.3 - 0.7, 1e-5);
  ASSERT_EQ(records[1].curve.size(), 7);
  for (const auto& [distance, value] : records[1].curve) EXPECT_NEAR(value, 5 + 2 * distance, 1e-5);
  // The extremes are those of the cells, whose middles lie half a spacing of 1/8 within.
  EXPECT_THAT(records[2].values, testing::Pointwise(testing::DoubleNear(1e-4), {7.5, 3.375, 11.625, 30.0}));
  EXPECT_EQ(records[3].curve[0].second + records[3].curve[1].second, 64 * 32 * 32);
  EXPECT_THAT(records[4].problem, HasSubstr("outside"));
}

TEST_P(Measuring, AFieldsSpectrumPeaksAtItsWaveAndSumsToItsVariance) {
  for (const Int3 cells : {Int3{64, 1, 1}, Int3{64, 30, 1}, Int3{64, 15, 9}}) {
    const Points spectrum = field_spectrum(
        executor(), upload(cells, [](Int3 p) { return 5 + 3 * std::sin(2 * pi * 7 * p.x / 64); }), 0.5, {1, 1, 1});
    const double shell = 2 * pi / 32;
    double variance = 0;
    for (const auto& [wavenumber, density] : spectrum) variance += density * shell;
    EXPECT_NEAR(variance, 4.5, 1e-4) << cells.y;
    EXPECT_NEAR(std::ranges::max(spectrum, {}, &Points::value_type::second).first, 7 * shell, 1e-9) << cells.y;
  }
}

TEST(Spectra, ASeriesGivesItsFrequencyAndAmplitudeThoughItsStepsAreUneven) {
  Points series;
  for (int i = 0; i < 2000; ++i) {
    const double time = 0.01 * i + 0.003 * std::sin(i);
    series.emplace_back(
        time, 40 + 2 * std::sin(2 * pi * 3.137 * time) + 0.5 * std::sin(2 * pi * 7 * time) + 9 * std::exp(-3 * time));
  }
  const SeriesSpectrum spectrum = series_spectrum(series);
  EXPECT_NEAR(spectrum.frequency, 3.137, 0.002);
  EXPECT_NEAR(std::ranges::max(spectrum.amplitudes, {}, &Points::value_type::second).second, 2, 0.05);
  for (auto& [time, value] : series) value = time;
  EXPECT_TRUE(std::isnan(series_spectrum(series).frequency));
}

TEST_P(Measuring, TracksAreBornSplitMergeDieAndCrossPeriodicFaces) {
  using enum TrackEvent::Kind;
  Tracker tracker(executor());
  const auto next = [&](const std::string& row) {
    const Int3 cells{static_cast<int>(row.size()), 1, 1};
    const TrackSample sample =
        tracker.detect(upload(cells, [&](Int3 p) { return row[p.x] == '#'; }), {cells}, {{0.5F}, {{1, 0, 0}}}, {});
    tracker.keep();
    std::vector<std::tuple<TrackEvent::Kind, int, int>> events;
    events.reserve(sample.events.size());
    for (const TrackEvent& event : sample.events) events.emplace_back(event.kind, event.track, event.other);
    return events;
  };
  EXPECT_THAT(next("..######....##.."), ElementsAre(std::tuple(Birth, 1, 0), std::tuple(Birth, 2, 0)));
  EXPECT_THAT(next("#.##.###.....###"), ElementsAre(std::tuple(Split, 3, 1)));
  const TrackedFeature wrapped = tracker.state.history.back()->features[1];
  EXPECT_EQ(wrapped.cells, 4);
  EXPECT_EQ(wrapped.centre.x, 14.5);
  EXPECT_THAT(next("####......#...##"),
              ElementsAre(std::tuple(Birth, 4, 0), std::tuple(Merge, 3, 2), std::tuple(Death, 1, 0)));
}

TEST_P(Measuring, EventsAccountForEverySpot) {
  Scene scene = preset_with("reaction/gray-scott",
                            {{"resolution", Index{64}}, {"size", Double3{64, 64, 64}}, {"pattern", "epsilon"}});
  for (const auto& [key, text] :
       {std::pair("type", "features"), {"source", "v"}, {"threshold", "0.2"}, {"every", "16"}})
    scene.set(std::string("probes.spots.") + key, text);
  dynascope::Run run(executor(), scene);
  ProbeSampler sampler(executor(), 1000);
  sampler.set(run, scene.view.probes);
  sampler.advance(run, 4000);
  std::set<int> alive;
  std::set<TrackEvent::Kind> kinds;
  for (const auto& sample : sampler.tracks("spots")->history) {
    for (const TrackEvent& event : sample->events) {
      kinds.insert(event.kind);
      const bool begins = event.kind == TrackEvent::Kind::Birth || event.kind == TrackEvent::Kind::Split;
      ASSERT_TRUE(begins ? alive.insert(event.track).second : alive.erase(event.track) == 1);
    }
    ASSERT_TRUE(std::ranges::equal(alive, sample->features, {}, {}, &TrackedFeature::track)) << sample->step;
  }
  EXPECT_GE(kinds.size(), 3);
}

TEST_P(Measuring, LabelsMatchSciPysOnRealScans) {
  const TemporaryFolder folder;
  for (const auto& [name, level] : {std::pair("BallBinary30x30x30_gz.nrrd", 0.5F),
                                    {"HeadMRVolume.mhd", 60},
                                    {"berea_200.nrrd", 0.5F},
                                    {"fiberform_100.tif", 90}}) {
    const Path path = data_folder() / "volumes" / name;
    if (!exists(path)) GTEST_SKIP() << "no real scans";
    const Volume scan = parse_volume(read_input_file(path, 1U << 30U), path);
    const Int3 n = scan.cells;
    const analysis::Scalars scalars = upload(n, [&](Int3 p) { return scan[cell_index(n, p)]; });
    for (const bool below : {false, true}) {
      std::string mask(cell_count(n), 0);
      for (Index i = 0; i < std::ssize(mask); ++i)
        mask[i] = static_cast<char>(below ? scan[i] < level : scan[i] > level);
      const auto count =
          run_peer("label_scipy.py", {folder.with("mask", mask), std::to_string(n.x), std::to_string(n.y),
                                      std::to_string(n.z), below ? "1" : "3", folder / "labels"});
      if (!count) GTEST_SKIP() << "no SciPy";
      analysis::Labelling labelling(executor());
      labelling.label(scalars, {level, below}, {.includes_diagonals = !below});
      const Buffer<int> labels(executor(), std::ssize(mask));
      labelling.write(labels.data());
      EXPECT_GT(*count, 0) << name;
      EXPECT_EQ(labelling.count(), *count) << name;
      EXPECT_TRUE(contents(folder / "labels") ==
                  std::string(reinterpret_cast<const char*>(labels.to_host().data()), labels.bytes()))
          << name;
    }
  }
}

TEST_P(Measuring, AnIsosurfaceIsClosedAndHasItsVolume) {
  const auto volume_within = [&](const std::string& formula) {
    const Scene scene =
        still(formula, "layers.shell = {type = 'isosurface', level_is = 'absolute', value = 0, capped = true}");
    dynascope::Run run(executor(), scene);
    const Features mesh = isosurface_of(run, scene.view.layers[0]);
    double volume = 0;
    std::multiset<std::pair<int, int>> edges;
    for (const auto& [a, b, c] : mesh.triangles) {
      volume += dot(mesh.points[a], cross(mesh.points[b], mesh.points[c])) / 6;
      edges.insert({{a, b}, {b, c}, {c, a}});
    }
    EXPECT_TRUE(std::ranges::all_of(edges, [&](auto edge) {
      return edges.count(edge) == edges.count({edge.second, edge.first});
    })) << formula;
    return volume;
  };
  EXPECT_NEAR(volume_within("1.5 - hypot(x - 4, y - 2, z - 2)"), 4.5 * pi, 0.08);
  EXPECT_NEAR(volume_within("3 - x"), 48, 0.5);
}

TEST_P(Measuring, AGrainIsFoundAndFollowedByItsNumber) {
  Scene scene = small("granular/hopper", 300);
  dynascope::Run run(executor(), scene);
  run.advance(300);
  const Output& grains = *scene.type->find_output(scene.view.layers[0].settings.word("source"));
  const Item grain = numbered_item(run, grains, 17).value_or(Item{});
  const PickResult reading = read_at(run, scene.view.layers, grain.place, 1e-3);
  EXPECT_EQ(reading.item_number, 17);
  EXPECT_FALSE(read_at(run, scene.view.layers, grain.place + Double3{0, 0, 9}, 1e-3).item_number);
}

TEST_P(Measuring, ARenamedProbeKeepsItsSeriesItsTracksAndItsPlot) {
  Scene scene = still("x", R"(
    probes.a = {type = "features", threshold = 4, every = 1}
    probes.b = {type = "point"}
    plots.a.y_axis = "log")");
  dynascope::Run run(executor(), scene);
  ProbeSampler sampler(executor(), 100);
  sampler.set(run, scene.view.probes);
  sampler.advance(run, 5);
  for (const char* unfit : {"b", "../a", ""})
    EXPECT_THROW(scene.view.rename_probe(*scene.type, "a", unfit), InputError);
  scene.view.rename_probe(*scene.type, "a", "spots");
  sampler.set(run, scene.view.probes);
  EXPECT_EQ(sampler.records()[0].probe.name, "spots");
  EXPECT_EQ(sampler.records()[0].samples.size(), 6);
  EXPECT_EQ(sampler.tracks("spots")->history.size(), 6);
  EXPECT_EQ(sampler.tracks("a"), nullptr);
  EXPECT_EQ(parse_scene(format_scene(scene, "."), "saved").view.plots.at("spots").settings.word("y_axis"), "log");
}

using Probes = OnEachPreset;
ON_EACH_PRESET(Probes);

TEST_P(Probes, EveryKindMeasuresAndChangesNothing) {
  Scene scene = small(preset(), 24);
  dynascope::Run watched(executor(), scene);
  for (const std::string& type : probe_types(*scene.type)) {
    Settings& settings = scene.view.probes.emplace_back(make_probe(*scene.type, "any_" + type, type)).settings;
    const std::vector<std::string>& sources = settings.schema()["source"].choices;
    const auto offered =
        std::ranges::find_if(sources, [&](const std::string& name) { return watched.simulation().offers(name); });
    if (offered != sources.end()) settings.set("source", *offered);
    // The middle of a bend's box is solid.
    const Double3 inside =
        preset() == "fluid/pipe-bend" ? Double3{-0.02, -0.04, 0} : watched.simulation().bounds().centre();
    if (settings.schema().has("at")) settings.set("at", inside);
    if (settings.schema().has("every")) settings.set("every", Index{3});
    if (offered == sources.end()) scene.view.probes.pop_back();
  }
  ASSERT_FALSE(scene.view.probes.empty());
  ProbeSampler sampler(executor(), 100);
  sampler.set(watched, scene.view.probes);
  sampler.advance(watched, 12);
  sampler.refresh(watched);
  std::set<std::string> labels;
  for (const Derived& row : read_at(watched, scene.view.layers, watched.simulation().bounds().centre(), 1e9).rows)
    EXPECT_TRUE(labels.insert(row.label).second) << row.label;
  for (const ProbeRecord& record : sampler.records()) {
    if (record.probe.type == "item" && record.problem.find("has none") != std::string::npos) continue;
    EXPECT_EQ(record.problem, "") << record.probe.name;
    EXPECT_GT(record.samples.size() + record.curve.size(), 0) << record.probe.name;
    if (record.probe.type != "point") continue;
    // Where a point is read from a part of the field, it must agree with the whole.
    const FieldView field = watched.simulation().field(record.probe.settings.word("source"));
    const Double3 at = record.probe.settings.vector("at");
    EXPECT_EQ(record.values[0],
              profile(executor(), {field.samples, field.grid.points}, field.grid, {at, at}, 2).at(0).second);
  }
  dynascope::Run alone(executor(), scene);
  alone.advance(watched.clock().step);
  EXPECT_EQ(alone.state_hash(), watched.state_hash());
  EXPECT_TRUE(parse_scene(format_scene(scene, "."), "again").view == scene.view);
}

TEST_P(Measuring, APartOfEveryFluidFieldAgreesWithTheWholeField) {
  const Scene scene = small("fluid/taylor-green", 20);
  dynascope::Run run(executor(), scene);
  std::mt19937 random(4);
  for (int trial = 0; trial < 40; ++trial) {
    run.advance(1);
    Double3 at;
    for (int axis = 0; axis < 3; ++axis)
      at[axis] = run.simulation().bounds().size()[axis] * static_cast<double>(random() % 9) / 8;
    const auto value_of = [&](const FieldView& field) {
      return profile(executor(), {field.samples, field.grid.points}, field.grid, {at, at}, 2).at(0).second;
    };
    const std::string name = std::array{"velocity", "pressure", "vorticity", "q_criterion"}[trial % 4];
    const double near = value_of(run.simulation().field_near(name, std::array{Box{}, Box{at, at}}));
    EXPECT_EQ(near, value_of(run.simulation().field(name))) << name;

    run.advance(1);
    const Box domain = run.simulation().bounds();
    Double3 size;
    for (int axis = 0; axis < 3; ++axis) size[axis] = domain.size()[axis] * static_cast<double>(random() % 40) / 97;
    const Box box{at * 0.9 - size * 0.2, at * 0.9 + size * 0.8};
    const auto measured = [&](const FieldView& field) {
      const analysis::Scalars scalars{field.samples, field.grid.points};
      const analysis::Region region = box_in_grid(field.grid, box, domain).region;
      const analysis::BoxSums sums =
          reduce_cells(executor(), field.grid.points, analysis::SumBox{scalars, {}, region.low, region.high});
      return std::tuple(sums.sum, sums.low, sums.high, profile(executor(), scalars, field.grid, box, 9));
    };
    // The first overlaps it, and has its corners the other way round.
    const auto within = measured(run.simulation().field_near(name, std::array{Box{at, box.low}, box}));
    EXPECT_EQ(within, measured(run.simulation().field(name))) << name;
  }
}

TEST_P(Measuring, BoxesAndPointsReadTogetherMatchASumOverEveryCell) {
  const Int3 points{70, 33, 19};
  std::mt19937 random(11);
  std::uniform_real_distribution<double> unit(0, 1);
  std::vector<float> values(cell_count(points));
  std::ranges::generate(values, [&] { return static_cast<float>(unit(random) - 0.3); });
  const Buffer<float> field(executor(), values);
  const analysis::Scalars on_host{{values.data(), 1}, points};
  const auto anywhere = [&] { return Double3{80 * unit(random) - 5, 40 * unit(random) - 3, 24 * unit(random) - 3}; };

  analysis::RegionReader reader({field.data(), 1}, points);
  std::vector<std::pair<analysis::Region, int>> regions;
  for (int i = 0; i < analysis::RegionReader::kMaxRegions; ++i) {
    const Double3 one = i == 0 ? Double3{-1, -1, -1} : anywhere();
    const Double3 other = i == 0 ? points.as<double>() : anywhere();
    const analysis::Region region{
        .low = lower_corner(one, other), .high = upper_corner(one, other), .is_box = i % 4 != 3};
    regions.emplace_back(region, reader.add(region));
  }
  ASSERT_GT(regions[0].second, 50);
  const Buffer<analysis::BoxSums> results(executor(), reader.parts());
  reader.run(executor(), results.data());
  const std::vector<analysis::BoxSums> parts = results.to_host();

  auto part = parts.begin();
  for (const auto& [region, count] : regions) {
    analysis::BoxSums found;
    for (int i = 0; i < count; ++i) found.merge(*part++);
    analysis::BoxSums expected =
        region.is_box ? analysis::BoxSums{} : analysis::BoxSums{on_host.interpolate(region.low), 1};
    for (Index i = 0; i < cell_count(points) && region.is_box; ++i)
      analysis::SumBox{on_host, {}, region.low, region.high}(cell_at(points, i), i, expected);
    EXPECT_NEAR(found.sum, expected.sum, 1e-8);
    EXPECT_NEAR(found.weight, expected.weight, 1e-8);
    EXPECT_EQ(std::pair(found.low, found.high), std::pair(expected.low, expected.high));
  }
}

TEST(ReferenceCurves, TablesAsPeopleSaveThemReadAlike) {
  const TemporaryFolder folder;
  for (const char* text : {"time,drag\n0,1.5\n2,2.25\n", "\xEF\xBB\xBFTime;Drag\r\n0;1,5\r\n\r\n2;2,25\r\n",
                           "My run of May\n\ndrag\ttime\n1.5\t0\n2.25\t2\n", "0 1.5\n2 2.25\n",
                           "time (s),lift,drag\n0,7,1.5\n1,7,\n2,8,2.25\n"}) {
    const std::vector<Reference> curves = read_curves(folder.with("paper.csv", text), "drag", nullptr);
    ASSERT_EQ(curves.size(), 1) << text;
    EXPECT_EQ(curves[0].points, (Points{{0, 1.5}, {2, 2.25}})) << text;
  }
  EXPECT_THAT(refusal([&] { read_curves(folder.with("bad.csv", "time,drag\n0,1\n1,high\n"), "drag", nullptr); }),
              HasSubstr("high"));
  EXPECT_THAT(
      refusal([&] { read_curves(folder.with("bad.csv", "time,drag\n0,about 1\n1,2\n2,3\n3,3\n"), "drag", nullptr); }),
      HasSubstr("about 1"));
}

TEST(ReferenceCurves, AUsersLabelStaysTextInACsvFile) {
  const Chart chart{"c", "", {"time"}, {"u"}, false, false, {{"", {{0, 1}}}, {"=1+\"a\",2", {{0, 2}}}}};
  EXPECT_EQ(format_csv(chart), "curve,time,u\n\"This run\",0,1\n\"'=1+\"\"a\"\",2\",0,2\n");
}

}  // namespace
}  // namespace dynascope
