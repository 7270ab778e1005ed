// Networks from files, through to their flow.
#include <gmock/gmock.h>

#include <random>

#include "sim/results/shape_export.h"
#include "sim/scene/scene_file.h"
#include "tests/support/files.h"
#include "tests/support/scenes.h"

namespace dynascope {
namespace {

using testing::Contains;
using testing::HasSubstr;

const std::string kNodes = "id,x,y,z,pressure\n1,0,0,0,40\n2,100,0,0,\n3,200,50.5,0,20\n4,200,-50,10,20\n";
const std::string kSegments = "id,from,to,radius\na,1,2,6\nb,2,3,4.5\nc,2,4,4\n";
const std::string kPolyData = R"(<VTKFile type="PolyData"><PolyData><Piece NumberOfPoints="5" NumberOfLines="3">
<Points><DataArray type="Float32" NumberOfComponents="3" format="ascii">0 0 0 100 0 0 200 50.5 0 200 -50 10 100 0 0</DataArray></Points>
<PointData><DataArray type="Float64" Name="Pressure" format="ascii">40 0 20 20 0</DataArray></PointData>
<CellData><DataArray type="Float32" Name="Diameter" format="ascii">12 9 8</DataArray></CellData>
<Lines><DataArray type="Int32" Name="connectivity" format="ascii">0 1 1 2 4 3</DataArray>
<DataArray type="Int64" Name="offsets" format="ascii">2 4 6</DataArray></Lines></Piece></PolyData></VTKFile>)";

class VesselFiles : public testing::Test {
 protected:
  dynascope::Run& start(const std::string& path) {
    Scene scene = load_preset("angiogenesis/perfusion");
    scene.parameters.set("resolution", Index{12});
    scene.set_input(path);
    return run_.emplace(cpu_, scene);
  }
  double flow_of(const std::string& text, const std::string& name = "net.csv") {
    return start(folder_.with(name, text)).metric("blood_flow");
  }

  TemporaryFolder folder_;
  Executor cpu_{Backend::Cpu, 1};
  std::optional<dynascope::Run> run_;
};

TEST_F(VesselFiles, EveryWayOfWritingOneNetworkGivesOneFlow) {
  const double flow = flow_of(kNodes + kSegments);
  EXPECT_GT(flow, 10);
  for (const std::string& text : {kSegments + "\n\nThe nodes\n" + kNodes,
                                  kNodes + "from,to,radius_sd,RadiusMM\n1,2,1,.006\n2,3,1,.0045\n2,4,1,.004",
                                  std::string("\xEF\xBB\xBFMouse 3, from cortex to skin;;\r\n;;\r\nID;X;Y;Z;Pressure "
                                              "(mmHg)\r\n1;0;0;0;40\r\n2;100;0;0;\r\n"
                                              "3;200;50,5;0;20\r\n4;200;-50;10;20\r\n;;\r\nSource;Target;\"Diameter "
                                              "(µm)\"\r\n1;2;12\r\n2;3;9\r\n2;4;8\r\n"),
                                  std::string("x_mm\ty_mm\tz_mm\tp\n0\t0\t0\t40\n.1\t0\t0\tNA\n.2\t.0505\t0\t20\n.2\t-."
                                              "05\t.01\t20\nn1\tn2\tr\n0\t1\t6\n1\t2\t4.5\n1\t3\t4")})
    EXPECT_NEAR(flow_of(text) / flow, 1, 1e-6) << text;
  EXPECT_NEAR(flow_of(kPolyData, "net.vtp") / flow, 1, 1e-6);
  const std::string nodes = folder_.with("Rat_Nodes.csv", kNodes);
  EXPECT_EQ(flow_of(kSegments, "Rat_Segments.CSV"), flow);
  EXPECT_EQ(start(nodes).metric("blood_flow"), flow);
  EXPECT_EQ(load_scene(nodes).type->name, "angiogenesis");
  EXPECT_EQ(load_scene(folder_.with("survey.csv", "id,x,y,z\n1,0,0,0\n2,1,0,0\n3,0,1,0\n")).type->name, "geometry");

  // A scene keeps both tables, even once they have gone.
  const Scene scene = run_->scene();
  std::filesystem::remove(nodes);
  write_scene(scene, folder_ / "scene.toml");
  EXPECT_EQ(dynascope::Run(cpu_, read_scene(folder_ / "scene.toml")).metric("blood_flow"), flow);
}

TEST_F(VesselFiles, AnExportReadsBackWithItsFlow) {
  dynascope::Run run(cpu_, small("angiogenesis/perfusion"));
  for (const char* name : {"out.csv", "out.vtp"}) {
    EXPECT_THAT(export_shapes(run, folder_ / name), testing::IsEmpty());
    EXPECT_NEAR(start(folder_ / name).metric("blood_flow") / run.metric("blood_flow"), 1, 1e-4) << name;
    EXPECT_EQ(run_->metric("loops"), run.metric("loops"));
  }
  export_shapes(run, folder_ / "out.graphml");
  EXPECT_THAT(contents(folder_ / "out.graphml"), HasSubstr("attr.name=\"betweenness\""));
}

TEST_F(VesselFiles, AnExportNeverReplacesEitherTableOfItsInput) {
  const std::string nodes = folder_.with("net-nodes.csv", kNodes);
  const Outcome outcome =
      run_program({"run", "angiogenesis/perfusion", "--input", folder_.with("net-segments.csv", kSegments), "--out",
                   folder_ / "out", "--export", folder_ / "net.csv", "--force"});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("would replace the input"));
  EXPECT_EQ(contents(nodes), kNodes);
}

TEST_F(VesselFiles, WhatCarriesNoBloodHasExactlyNone) {
  const double flow = flow_of(kNodes + kSegments);
  // A loose ring, a loose piece with one pressure, a dead end and a closed vessel.
  EXPECT_NEAR(flow_of(kNodes + "5,0,90,0,\n6,50,90,0,\n7,0,140,0,\n8,0,-90,0,33\n9,50,-90,0,\n10,100,0,40,\n" +
                      kSegments + "d,5,6,3\ne,6,7,3\nf,7,5,3\ng,8,9,3\nh,2,10,3\nshut,1,4,0\n") /
                  flow,
              1, 1e-8);
  EXPECT_THAT(run_->simulation().warnings(), Contains(HasSubstr("segment 'shut'")));
  const Features graph = run_->simulation().features("graph");
  for (std::size_t i = 0; i < graph.segments.size(); ++i)
    EXPECT_EQ(column(graph.segment_columns, "flow")[i] == 0, column(graph.segment_columns, "given_as")[i] >= 3);
  EXPECT_EQ(run_->metric("components"), 3);

  EXPECT_EQ(flow_of("id,x,y,pressure\n1,0,0,40\n2,100,0,\n3,200,50,\n4,200,-50,\n" + kSegments), 0);
  EXPECT_THAT(run_->simulation().warnings(), Contains(HasSubstr("No blood flows")));
  run_->advance(3);
  EXPECT_EQ(run_->metric("perfused_fraction"), 0);
  EXPECT_EQ(run_->metric("hypoxic_fraction"), 1);
  EXPECT_GT(flow_of("x1,y1,x2,y2,radius\n0,0,100,0,5\n100,0,200,9,5\n"), 0);
  EXPECT_THAT(run_->simulation().warnings(), Contains(HasSubstr("gives no pressures")));
}

TEST_F(VesselFiles, UnitsInHeadersAreConvertedOrRefused) {
  const double flow = flow_of(kNodes + kSegments);
  for (const char* header : {"radius_µm", "\"Radius\n(µm)\"", "Radius in microns", "radius [Micrometres]"})
    EXPECT_EQ(flow_of(kNodes + "from,to," + header + "\n1,2,6\n2,3,4.5\n2,4,4\n"), flow) << header;
  for (const char* header : {"radius (\xB5m)", "radius_\xB5m", "radius (mmHg)"})
    EXPECT_THAT(refusal([&] { flow_of(kNodes + "from,to," + header + "\n1,2,6\n"); }), HasSubstr("not a known length"));
  EXPECT_THAT(refusal([&] { flow_of("x1,y1,x2,y2,radius\n0,0,0.4,0,5\n"); }), HasSubstr("input.unit"));
  flow_of(kNodes + kSegments);
  EXPECT_EQ(run_->simulation().derived().at(0).value, "200 × 100.5 × 10 µm");
}

TEST_F(VesselFiles, ATreeIsFedAtItsRootAndItsTrunkCountsOnce) {
  // Its ends spread most across the trunk.
  flow_of(R"(<VTKFile type="PolyData"><PolyData><Piece NumberOfPoints="6" NumberOfLines="2">
<Points><DataArray type="Float32" NumberOfComponents="3" format="ascii">0 0 0 100 0 0 100 300 0 0 0 0 100 0 0 100 -300 0</DataArray></Points>
<PointData><DataArray type="Float64" Name="Radius" format="ascii">8 8 8 8 8 8</DataArray></PointData>
<Lines><DataArray type="Int32" Name="connectivity" format="ascii">0 1 2 3 4 5</DataArray>
<DataArray type="Int64" Name="offsets" format="ascii">3 6</DataArray></Lines></Piece></PolyData></VTKFile>)",
          "tree.vtp");
  const double flow = run_->metric("blood_flow");
  EXPECT_NEAR(
      flow_of("id,x,y,pressure\n1,0,0,55\n2,100,0,\n3,100,300,15\n4,100,-300,15\nfrom,to,radius\n1,2,8\n2,3,8\n2,4,8") /
          flow,
      1, 1e-6);
  flow_of("x1,y1,x2,y2,radius\n0,0,100,0,5\n100,0,200,0,5\n100,0,0,0,5\n");
  EXPECT_NEAR(run_->metric("vessel_length"), 200, 1e-3);
}

TEST_F(VesselFiles, AFaultIsNamed) {
  for (const auto& fault : std::vector<std::pair<std::string, std::string>>{
           {kNodes + kSegments + "z,2,2,4", "segment 'z' (line 10) has no length"},
           {kNodes + "5,100,0,0,\n" + kSegments + "z,2,5,4", "segment 'z' (line 11) has no length"},
           {kNodes + kSegments + "z,3,4,-4", "segment 'z' (line 10) has a radius of -4"},
           {kNodes + kSegments + "z,3,4,0.000004", "input.unit"},
           {kNodes + kSegments + "z,3,4", "has no radius"},
           {kNodes + kSegments + "z,3,9,4", "line 10 of the segments: node '9'"},
           {kNodes + kSegments + "z,3,4,4,5", "5 cells under 4 names"},
           {kNodes + "4,1,1,1,\n" + kSegments, "node '4' is there twice"},
           {kNodes + "5,1,inf,1,\n" + kSegments, "line 6 of the nodes: 'inf'"},
           {kNodes + "5,1,1,1,#DIV/0!\n" + kSegments, "'#DIV/0!'"},
           {kNodes + "from,to,radius_px\n1,2,3", "'px'"},
           {kNodes + "from,to,min radius,max radius\n1,2,3,4", "could be the vessels' size"},
           {"id,x,y,radius\n1,0,0,5\n2,90,0,-3\nfrom,to\n1,2", "a radius of -3"},
           {kNodes + "from,to,radius (px)\n1,2,3", "'px'"},
           {kNodes, "no table of segments"},
           {kSegments, "no table of nodes"}})
    EXPECT_THAT(refusal([&] { flow_of(fault.first); }), testing::AllOf(HasSubstr("net.csv"), HasSubstr(fault.second)));
}

TEST_F(VesselFiles, NoDamageGivesACrashOrANaN) {
  std::mt19937 random(8);
  constexpr std::string_view kBytes = "0123456789-e.,;\n\" <>x";
  for (int trial = 0; trial < 400; ++trial) {
    std::string text = trial % 2 == 0 ? kNodes + kSegments : kPolyData;
    for (int k = 0; k <= trial % 3; ++k) text[random() % text.size()] = kBytes[random() % kBytes.size()];
    refusal([&] {
      EXPECT_TRUE(std::isfinite(flow_of(text, trial % 2 == 0 ? "net.csv" : "net.vtp") + run_->metric("mean_oxygen")))
          << text;
    });
  }
}

}  // namespace
}  // namespace dynascope
