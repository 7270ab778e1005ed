// Real files, against the answers that CGAL and Qhull give for them.
#include <gmock/gmock.h>

#include "tests/support/files.h"
#include "tests/support/scenes.h"

namespace dynascope {
namespace {

using Expected = std::vector<std::pair<std::string, double>>;

class GeometryData : public OnEachBackend {
 protected:
  void SetUp() override {
    if (!std::filesystem::exists(data_folder() / "outlines")) GTEST_SKIP() << "no real data";
    OnEachBackend::SetUp();
  }

  // The sizes are given to nine digits or more.
  void expect(const std::string& file, const std::string& preset, Changes changes, Expected expected) {
    changes.emplace_back("check", true);
    expected.emplace_back("faults", 0);
    Scene scene = preset_with("geometry/" + preset, changes);
    scene.set_input(data_folder() / file);
    dynascope::Run run(executor(), scene);
    run.advance_to(scene.end);
    for (const auto& [metric, value] : expected)
      EXPECT_NEAR(run.metric(metric), value, 5e-9 * value) << file << " " << preset << " " << metric;
  }
  void delaunay(const std::string& file, const Expected& expected) { expect(file, "delaunay", {}, expected); }
  void inside(const std::string& file, const Expected& expected) {
    expect(file, "delaunay", {{"keep", "inside"}}, expected);
  }
  void hull(const std::string& file, const Expected& expected) { expect(file, "hull", {}, expected); }
};
ON_EACH_BACKEND(GeometryData);

TEST_P(GeometryData, Outlines) {
  struct Row {
    std::string file;
    double points, distinct, corners, boundary, area, crossings, triangles, constrained, kept, kept_area;
  };
  for (const Row& row : std::vector<Row>{
           {"ne_110m_land.geojson", 5143, 5014, 13, 25, 61119.66008, 0, 10001, 5015, 4763, 21496.95132},
           {"ne_110m_countries.geojson", 10654, 7540, 13, 25, 61119.66008, 1, 15055, 7703, 9793, 21496.99099},
           {"ne_110m_coastline.geojson", 5128, 4999, 17, 20, 59378.33688, 0, 9976, 4992},
           {"la.poly", 141, 141, 4, 15, 479.3266931, 0, 265, 148, 265, 479.3266931},
           {"double_hex.poly", 96, 96, 4, 72, 1, 0, 118, 96, 98, 0.94824556},
           {"greenland.node", 33343, 33343, 26, 37, 85724, 0, 66647, 0},
           {"ne_50m_land.geojson", 60669, 59246, 15, 316, 61171.44526, 0, 118174, 59247, 56407, 21418.29849}}) {
    const std::string file = "outlines/" + row.file;
    hull(file, {{"vertices", row.corners}, {"area", row.area}});
    delaunay(file, {{"vertices", row.distinct + row.crossings},
                    {"duplicates", row.points - row.distinct},
                    {"boundary_points", row.boundary},
                    {"area", row.area},
                    {"crossings", row.crossings},
                    {"triangles", row.triangles},
                    {"constrained_edges", row.constrained}});
    if (row.kept > 0) inside(file, {{"triangles", row.kept}, {"area", row.kept_area}});
  }
}

TEST_P(GeometryData, Clouds) {
  struct Row {
    std::string file;
    double repeats, corners, volume, area, in_plan, triangles;
  };
  for (const Row& row :
       std::vector<Row>{{"bunny_ascii.ply", 0, 1564, 0.00124980912, 0.0631219989, 35947, 71825},
                        {"horse_big_endian.ply", 0, 1888, 0.000934357583, 0.0588574869, 48475, 96892},
                        {"igea_little_endian.ply", 0, 6002, 0.000308339074, 0.0234656613, 134268, 268445},
                        {"footbones_crlf.ply", 0, 124, 56.3001331, 100.294828, 2154, 4283},
                        {"agisoft_utm.xyz", 0, 16, 1602.79476, 1038.74356, 100, 191},
                        {"lamppost.pcd", 14, 61, 1.69029763, 11.909626, 350, 686},
                        {"milk.pcd", 0, 99, 0.0018266225, 0.0951129772, 13704, 27380},
                        {"sample_c.las", 2, 119, 37038.2372, 9202.14144, 14373, 28724},
                        {"vegetation_1_3.las", 0, 97, 38.8519754, 63.4944442, 10667, 21312},
                        {"utm17.csv", 0, 9, 0.000714833324, 0.299538003, 10, 11}}) {
    hull("clouds/" + row.file,
         {{"duplicates", row.repeats}, {"vertices", row.corners}, {"volume", row.volume}, {"area", row.area}});
    delaunay("clouds/" + row.file, {{"vertices", row.in_plan}, {"triangles", row.triangles}});
  }
}

TEST_P(GeometryData, EdgeCases) {
  const auto plane = [&](const std::string& name, double corners, const Expected& expected) {
    delaunay("edge_cases/" + name, expected);
    hull("edge_cases/" + name, {{"vertices", corners}});
  };
  plane("collinear.xy", 2, {{"triangles", 0}, {"edges", 4}});
  plane("three_collinear_one_off.xy", 3, {{"triangles", 2}, {"area", 23}});
  plane("cocircular_12.xy", 12, {{"triangles", 10}, {"area", 74}});
  plane("grid_utm.xy", 4, {{"vertices", 100}, {"triangles", 162}, {"boundary_points", 36}, {"area", 5.0625}});
  plane("duplicates.xy", 4, {{"vertices", 5}, {"duplicates", 4}, {"triangles", 4}, {"area", 35}});
  plane("one_ulp_apart.xy", 4, {{"vertices", 6}, {"triangles", 6}, {"area", 9}});
  plane("thin_hull_triangle.xy", 3, {{"triangles", 3}, {"area", 350000}});
  plane("near_line_extremes.xy", 4, {{"triangles", 4}, {"area", 24}});
  plane("crossing_diagonals.poly", 4, {{"crossings", 1}, {"triangles", 4}, {"constrained_edges", 8}, {"area", 16}});
  plane("crossing_inexact.poly", 4, {{"crossings", 1}, {"triangles", 16}, {"constrained_edges", 10}, {"area", 12}});
  plane("overlapping_constraints.poly", 4,
        {{"crossings", 0}, {"triangles", 10}, {"constrained_edges", 7}, {"area", 36}});
  inside("edge_cases/hole_on_boundary.poly", {{"triangles", 6}, {"area", 30}});
  hull("edge_cases/coplanar.xyz", {{"vertices", 4}, {"volume", 0}, {"area", 6 * std::sqrt(6)}});
  hull("edge_cases/cube_lattice.xyz",
       {{"vertices", 8}, {"triangles", 12}, {"volume", 27}, {"area", 54}, {"duplicates", 2}});
  for (const std::string name :
       {"ascii.ply", "crlf_header.ply", "bom_no_header.csv", "semicolon_decimal_comma.csv", "solid_header.stl"})
    hull("edge_cases/tetra_" + name, {{"vertices", 4}, {"volume", 1.5}});
  hull("edge_cases/tetra_first_byte_newline.ply", {{"volume", 1.49999955}});
  hull("edge_cases/tetra_with_nan.xyz", {{"volume", 1.5}, {"skipped_rows", 1}});
  EXPECT_THAT(refusal([&] { hull("edge_cases/tetra_truncated.ply", {}); }),
              testing::ContainsRegex("tetra_truncated.ply.* 4 .* 3"));
}

}  // namespace
}  // namespace dynascope
