#include "sim/formats/points/feature_reader.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cmath>

#include "sim/formats/table/axis_names.h"
#include "tests/support/files.h"
#include "tests/support/point_files.h"

namespace dynascope {
namespace {

using testing::HasSubstr;
using Texts = std::vector<std::string>;

// Features are compared as text, which is also what a failure should show.
std::string points_of(const Features& features) {
  Texts points;
  for (const Double3& p : features.points) {
    points.push_back(fmt::format("{} {}", p.x, p.y) + (features.dimensions == 3 ? fmt::format(" {}", p.z) : ""));
  }
  return fmt::to_string(fmt::join(points, ", "));
}

std::string segments_of(const Features& features) {
  Texts segments;
  for (std::size_t i = 0; const auto& [from, to] : features.segments) {
    segments.push_back(fmt::format("{}-{}:{}", from, to, features.polygons.at(i++)));
  }
  return fmt::to_string(fmt::join(segments, " "));
}

std::string text_of(const std::vector<Column>& columns) {
  Texts texts;
  for (const Column& column : columns)
    texts.push_back(fmt::format("{}: {}", column.name, fmt::join(column.values, " ")));
  return fmt::to_string(fmt::join(texts, ", "));
}

std::string warnings_of(const std::string& csv) {
  return fmt::to_string(fmt::join(parse_features(csv, "a.csv").warnings, " "));
}

void expect_refusals(const std::string& name, const std::vector<std::pair<std::string, std::string>>& cases) {
  for (const auto& bytes_and_cause : cases) {
    const std::string message = refusal([&] { parse_features(bytes_and_cause.first, name); });
    EXPECT_TRUE(message.starts_with(name + ": ")) << bytes_and_cause.first;
    EXPECT_THAT(message, HasSubstr(bytes_and_cause.second));
  }
}

std::string patched(std::string bytes, std::size_t at, const std::string& patch) {
  return bytes.replace(at, patch.size(), patch);
}

TEST(FeatureReader, ReadsTablesAsPeopleSaveThem) {
  std::string utf16 = "\xFF\xFE";
  for (const char c : std::string("x\ty\tz\r\n1.5\t-2\t3\r\n4\t5.25\t6\r\n")) utf16 += {c, '\0'};
  for (const std::string& text :
       Texts{"1.5,-2,3\n4,5.25,6",
             "  1.5   -2 \t3 \r\n\r\n+4 5.25 6e0 # last\r\n",
             "\xEF\xBB\xBF 1.5, -2, 3,\r4, 5.25, 6,\r",
             "1,5;-2;3\n;;\n4;5,25;6\n",
             "1,5 -2 3\n4 5,25 6\n",
             "1.5|-2|3\n% remark\n4|5.25|6\n",
             "sep=;\nX;Y;Z;\n1,5;-2;3;\n4;5,25;6;\n",
             "\"x\",\"y\",\"z\"\n\"1,5\",\"-2\",\"3\"\n\"4\",\"5,25\",\"6\"\n",
             "Survey of 2024, site 12\n\nid,Northing (m),EASTING [m],Elevation_m\n7,-2,1.5,3\n8,5.25,4,6\n",
             "Plot of x and y\nX (m) Y (m) Z (m)\nm m m\n1.5 -2 3\n4 5.25 6\n",
             "//X,Y,Z\n2\n1.5,-2,3\n4,5.25,6\n",
             "# made today\n# y x z\n-2 1.5 3\n5.25 4 6\n",
             "# x and y\n1.5 -2 3\n4 5.25 6\n",
             "name,lat,lon,alt\n\"a, \"\"b\"\"\nc\",-2,1.5,3\nd,5.25,4,6\n",
             "Point ID,a,b,c\n1,1.5,-2,3\n2,4,5.25,6\n",
             "pixel_x,y_px,x_in,x,y,z\n0,0,0,1.5,-2,3\n0,0,0,4,5.25,6\n",
             "P1 1.5 -2 3 oak\nP2 4 5.25 6 pine\n",
             "x,y,z\n1.5,-2,3\nx,y,z\n4,5.25,6\n",
             "2\n1.5 -2 3\n4 5.25 6\n",
             utf16}) {
    std::string points;
    EXPECT_EQ(refusal([&] { points = points_of(parse_features(text, "a.CSV")); }), "") << text;
    EXPECT_EQ(points, "1.5 -2 3, 4 5.25 6") << text;
  }
  EXPECT_EQ(points_of(parse_features("1\n1 2 3\n1\n4 5 6\n", "a.pts")), "1 2 3, 4 5 6");
  EXPECT_EQ(parse_features(repeated("1;2\n", 500) + "1,5;2\n", "a.csv").points.back().x, 1.5);
}

TEST(FeatureReader, KeepsATablesNumbersAndCountsItsGaps) {
  const Features table =
      parse_features("id,x,y,Tempé,note\n1,,0,0,a\n2,1,2,0.5,b\n3,NA,0,0,c\n4,inf,nan,0,d\n5,3,4,,e\n", "a.csv");
  EXPECT_EQ(points_of(table), "1 2, 3 4");
  EXPECT_EQ(text_of(table.point_columns), "id: 2 5, Tempé: 0.5 nan");
  EXPECT_TRUE(table.point_columns[0].is_whole && !table.point_columns[1].is_whole);
  EXPECT_EQ(table.input_indices, (std::vector{1, 4}));
  EXPECT_EQ(table.skipped_rows, 3);
  EXPECT_EQ(parse_features("NA NA\n#DIV/0! 3\n1 2\n", "a.xy").skipped_rows, 2);
}

TEST(FeatureReader, SaysWhatItAssumedOfATable) {
  EXPECT_EQ(warnings_of("Title\nx,y\n1,2\n"), "");
  EXPECT_THAT(warnings_of("x,y,note\n1,2,oak\n"), HasSubstr("'note' was ignored"));
  EXPECT_THAT(warnings_of("a,b\n1,2\n"), HasSubstr("'a', 'b'"));
}

TEST(FeatureReader, AsksWhereATableIsAmbiguous) {
  expect_refusals("a.csv", {{"1 5 5 5\n2 6 6 6\n3 7 7 7\n", "Set columns"},
                            {"17 5.5 5 5\nCP1 1.5 1 1\n4 6.5 6 6\n", "Set columns"},
                            {"1 5.5 5\n2 6.5 6\n3 7.5 7\n4 1.5 2\n", "Set columns"},
                            {"a,b,c,d\n0.5,1,2,3\n", "Set columns"},
                            {"v 0 0 0\nvn 0 0 1\nv 1 0 0\n", "set columns"},
                            {"1,234\t5\n2,345\t6\n", "input.decimal_comma"}});
  EXPECT_EQ(points_of(parse_features("1,234\t5\n2,345\t6\n", "a.csv", {.has_decimal_commas = true})),
            "1.234 5, 2.345 6");
  EXPECT_EQ(points_of(parse_features("0 0 5 9\n1 0 6 9\n0 1 7 9\n", "a.csv")), "0 0 5, 1 0 6, 0 1 7");
  for (const char* columns : {"PNEZ", "id y x z", "point, northing, easting, height (m)"}) {
    for (const char* text : {"1 5 6 7\n2 8 9 0\n", "a,b,c,d\n1,5,6,7\n2,8,9,0\n", "x,y,z,z\n1,5,6,7\n2,8,9,0\n"})
      EXPECT_EQ(points_of(parse_features(text, "a.csv", {listed_columns(columns)})), "6 5 7, 9 8 0") << columns << text;
  }
  EXPECT_THAT(refusal([] { listed_columns("a,b"); }), HasSubstr("names no x and y"));
  EXPECT_THAT(refusal([] { parse_features("1 2", "a.csv", {listed_columns("xyz")}); }), HasSubstr("has 2 columns"));
}

TEST(FeatureReader, SkipsPointsWithNoHeight) {
  const std::string table = "x,y,z\n0,0,-9999\n1,0,-3.40282e+38\n2,0,-32768.0\n3,0,-9998\n";
  EXPECT_EQ(points_of(parse_features(table, "a.csv")), "3 0 -9998");
  EXPECT_EQ(parse_features(table, "a.csv", {.no_data = {-9998}}).input_indices, (std::vector{0, 1, 2}));
  EXPECT_EQ(points_of(parse_features("v 1 2 -9999\n", "a.obj")), "1 2 -9999");
  EXPECT_EQ(points_of(parse_features(R"({"type": "MultiPoint", "coordinates": [[1, 2], [3, 4, 5]]})", "a.json")),
            "3 4 5");
  const std::string line = R"({"type": "LineString", "coordinates": [[1, 2], [3, 4, 5]]})";
  expect_refusals("a.json", {{line, "input.height_unit = none"}});
  EXPECT_EQ(points_of(parse_features(line, "a.json", {.keeps_heights = false})), "1 2, 3 4");
}

TEST(FeatureReader, LeavesOutWithheldPointsAndNoise) {
  for (const auto& [bytes, size, withheld, noise] :
       {std::tuple(las_file(2, 0), 20, "\x82", "\x07"), std::tuple(las_file(4, 6), 30, "\x04", "\x01\x12")}) {
    const std::size_t flags = value_at<std::uint32_t>(bytes, 96) + 15;
    const std::string flagged = patched(patched(bytes, flags, withheld), flags + size, noise);
    EXPECT_EQ(parse_features(flagged, "a.las").input_indices, std::vector{2});
    EXPECT_EQ(parse_features(flagged, "a.las", {.keeps_noise = true}).input_indices, (std::vector{1, 2}));
    EXPECT_EQ(parse_features(flagged, "a.las", {.keeps_withheld = true}).input_indices, (std::vector{0, 2}));
  }
}

TEST(FeatureReader, RefusesDamagedTables) {
  expect_refusals("a.csv", {{"x,y,z\r\n1,2,3\r\n\r\n4,5", "line 4: it has 2 of"},
                            {"1 2\n4 5 6\n7 8 9\n", "line 1"},
                            {"1.5\n4 5\n7 8\n", "line 1"},
                            {"1 2x 3\n4 5 6\n7 8 9\n", "line 1: '2x'"},
                            {"1 2 3\n4 5 6\n7 8 z\n", "line 3: 'z'"},
                            {"x,y\n1,5,2,5\n", "line 2: it has more cells"},
                            {"x;y\n1.5;2.5\n1,5;2\n", "line 3: '1,5'"},
                            {"id,x,y\n1,2,3\nTotal,2,3\n", "line 3: a row of 'Total'"},
                            {"name,x,y\na,2,3\nTotal,2,3\n", "line 3: a row of 'Total'"},
                            {"x,y,X\n1,2,3\n", "two columns are named"},
                            {"x,y,z\n1,2,\n", "each of its 1 points"},
                            {"x,y\n", "two numbers"},
                            {"500.102,36;4.100.056,2;52,04\n", "thousands separators"},
                            {"ncols 2\nnrows 2\n1 2\n3 4\n", "ESRI grid"},
                            {repeated("1,", 5000), "limit"},
                            {std::string("1\0,\0", 4), "not text"}});
  expect_refusals("a.pts", {{"3\n1 2 3\n4 5 6\n", "declares 3 points but holds 2"}});
  expect_refusals("a.docx", {{"1 2", "not a format"}});
}

TEST(FeatureReader, ReadsNodeAndPolyFiles) {
  const TemporaryFolder folder;
  const std::string vertices = "# three\n3 2 1 1\n0 0 0 7.5 1\n1 4 0 8 0 # second\n2 0 4 9\n";
  const std::string rest = "2 1\n0 0 1 5\n1 1 2 6\n1\n0 1 1.5\n1\n0 1 1 3 0.1\n";
  const Path beside = Path(folder.with("a.node", vertices)).replace_extension(".poly");
  for (const Features& poly : {parse_features(vertices + rest, "b.poly"), parse_features("0 2 0 1\n" + rest, beside)}) {
    EXPECT_EQ(points_of(poly), "0 0, 4 0, 0 4");
    EXPECT_EQ(segments_of(poly), "0-1:-1 1-2:-1");
    EXPECT_EQ(text_of(poly.point_columns), "attribute_1: 7.5 8 9, boundary_marker: 1 0 0");
    EXPECT_EQ(text_of(poly.segment_columns), "boundary_marker: 5 6");
    EXPECT_TRUE(poly.holes == (std::vector<Double3>{{1, 1.5, 0}}));
  }
  EXPECT_EQ(points_of(parse_features("1 3 0 0\n1 1 2 3\n", "a.node")), "1 2 3");
  expect_refusals("a.node", {{"90000000 2 0 0\n1 0 0\n", "declares 90000000 vertices but holds 1"},
                             {"1e12 2 0 0\n", "limit"},
                             {"1 2 0 0\n1 0 0\n2 1 1\n", "line 3"}});
  expect_refusals(folder / "b.poly", {{"0 2 0 0\n0\n0\n", "b.node"},
                                      {"2 2\n1 0 0\n2 1 1\n1\n1 1 3\n0\n", "line 5: a segment names vertex 3"},
                                      {"2 2\n1 0 0\n3 1 1\n1\n1 1 2\n0\n", "line 3: the vertices are not numbered"},
                                      {"2 2\n1 0 0\n2 nan 1\n1\n1 1 2\n0\n", "point 2 is not finite"},
                                      {"2 2\n1 0 0\n2 1 1\n1\n1 1 2\n", "truncated"},
                                      {"1 3\n1 0 0 0\n", "TetGen"}});
}

TEST(FeatureReader, ReadsEveryGeometryOfGeoJson) {
  const Features map = parse_features(R"({"features": [
    {"geometry": {"coordinates": [[[[0,0],[1,0],[0,1],[0,0]]], [[[5,5],[6,5],[5,6]], []]], "type": "MultiPolygon"},
     "properties": {"height": 2.5, "name": "a", "type": {"coordinates": [1, 2]}}, "type": "Feature"},
    {"type": "Feature", "geometry": null, "properties": {"height": 9}},
    {"type": "Feature", "bbox": [0, 0, 9, 9], "geometry": {"type": "GeometryCollection", "geometries": [
      {"type": "Point", "coordinates": [7, 7]}, {"type": "MultiPoint", "coordinates": [[8, 8], [null, 9]]},
      {"type": "LineString", "coordinates": [[1, 1], [2, 2]]},
      {"type": "MultiLineString", "coordinates": [[[3, 3], [4, 4]]]}]}}],
    "type": "FeatureCollection", "crs": {"type": "name", "properties": {"name": "EPSG:32617"}}})",
                                      "a.geojson");
  EXPECT_EQ(points_of(map), "0 0, 1 0, 0 1, 0 0, 5 5, 6 5, 5 6, 7 7, 8 8, 1 1, 2 2, 3 3, 4 4");
  EXPECT_EQ(segments_of(map), "0-1:0 1-2:0 2-3:0 4-5:1 5-6:1 6-4:1 9-10:-1 11-12:-1");
  EXPECT_EQ(text_of(map.point_columns),
            "feature: 0 0 0 0 0 0 0 2 2 2 2 2 2, height: 2.5 2.5 2.5 2.5 2.5 2.5 2.5 nan nan nan nan nan nan");
  EXPECT_EQ(map.coordinate_system, "EPSG:32617");
  EXPECT_EQ(map.skipped_rows, 1);

  const Features holed =
      parse_features(R"({"type": "Polygon", "coordinates": [[[0,0,1],[9,0,1]], [[1,1,2,8],[2,1,2,8]]]})", "a.json");
  EXPECT_EQ(points_of(holed), "0 0 1, 9 0 1, 1 1 2, 2 1 2");
  EXPECT_EQ(segments_of(holed), "0-1:0 1-0:0 2-3:0 3-2:0");
  expect_refusals("a.json", {{"{\n\"type\": \"Point\", \"coordinates\": [1, 2", "line 2"},
                             {std::string(100'000, '['), "limit of 64"},
                             {R"({"type": "Polygon", "coordinates": [[1, 2]]})", "3 levels"},
                             {R"({"type": "Polygon", "coordinates": [[1, 2], [[1, 2]]]})", "unevenly"},
                             {R"({"type": "Poligon", "coordinates": [[1, 2]]})", "Did you mean 'polygon'"},
                             {R"({"type": "Point", "coordinates": [1]})", "one coordinate"},
                             {R"({"name": "settings"})", "no points"}});
}

TEST(FeatureReader, BoundsTheAttributesOfFeatures) {
  std::string json =
      R"({"type": "Feature", "geometry": {"type": "Point", "coordinates": [1, 2]}, "properties": {"a": 0)";
  for (int i = 0; i < 1000; ++i) json += fmt::format(R"(, "a{}": 1)", i);
  const Features map = parse_features(json + "}}", "a.json");
  EXPECT_EQ(map.point_columns.size(), 257);
  EXPECT_EQ(map.warnings.size(), 1);
}

TEST(FeatureReader, ReadsShapefiles) {
  const std::vector<Shape> shapes = {
      {{{0, 0, 1}, {0, 9, 2}, {0, 0, 1}}, {{1, 2, 3}, {2, 2, 3}}}, {}, {{{5, 5, 4}, {6, 6, 4}}}};
  const TemporaryFolder folder;
  const Path name = Path(folder.with("a.PRJ", "PROJCS[\"a\"]\r\n")).replace_extension(".shp");
  write_file(folder / "a.dbf", dbf_file({"1.5", "2", "********"}));
  const Features polygons = parse_features(shp_file(15, shapes), name);
  EXPECT_EQ(points_of(polygons), "0 0 1, 0 9 2, 0 0 1, 1 2 3, 2 2 3, 5 5 4, 6 6 4");
  EXPECT_EQ(segments_of(polygons), "0-1:0 1-2:0 3-4:0 4-3:0 5-6:1 6-5:1");
  EXPECT_EQ(text_of(polygons.point_columns), "feature: 0 0 0 0 0 2 2, HEIGHT: 1.5 1.5 1.5 1.5 1.5 nan nan");
  EXPECT_EQ(polygons.coordinate_system, "PROJCS[\"a\"]");

  write_file(folder / "a.dbf", patched(dbf_file({"1.5", "2", "3"}), 97, "*"));
  EXPECT_EQ(points_of(parse_features(shp_file(15, shapes), name)), "5 5 4, 6 6 4") << "a deleted record";

  EXPECT_EQ(segments_of(parse_features(shp_file(3, shapes), "b.shp")), "0-1:-1 1-2:-1 3-4:-1 5-6:-1");
  EXPECT_EQ(points_of(parse_features(shp_file(28, {shapes[2]}), "b.shp")), "5 5, 6 6");
  EXPECT_EQ(points_of(parse_features(shp_file(11, {{{{1, 2, 3}}}}), "b.shp")), "1 2 3");
  expect_refusals(name, {{shp_file(5, {shapes[0]}), "a.dbf"},
                         {patched(shp_file(5, shapes), 148, packed(40'000'000)), "record 1, at byte 100"}});
}

TEST(FeatureReader, ReadsEveryFormatOfLas) {
  for (int format = 0; format <= 10; ++format) {
    const int version = format < 4 ? 2 : (format < 6 ? 3 : 4);
    Features cloud = parse_features(las_file(version, format), "a.las");
    keep_classes(cloud, {2, 9});
    const bool has_colour = format == 2 || format == 3 || format == 5 || format == 7 || format == 8 || format == 10;
    EXPECT_EQ(points_of(cloud), "612000.01 5340000.02 -0.03, 612002.01 5340000.02 -0.03");
    EXPECT_EQ(text_of(cloud.point_columns), std::string("intensity: 700 700, classification: 2 2, return_number: 3 3") +
                                                (format != 0 && format != 2 ? ", gps_time: 1.5 1.5" : "") +
                                                (has_colour ? ", red: 10 10, green: 20 20, blue: 30 30" : ""));
    EXPECT_EQ(cloud.input_indices, (std::vector{0, 2}));
    EXPECT_EQ(cloud.coordinate_system, version == 4 ? "PROJCS[]" : "EPSG:32617");
  }
  expect_refusals("a.las", {{patched(las_file(2, 1), 104, "\x81"), "compressed LAZ"},
                            {patched(las_file(2, 1), 107, packed(-1)), "declares 4294967295 points but holds 3"},
                            {patched(las_file(2, 1), 131, packed(0.0)), "scale"}});
  expect_refusals("a.LAZ", {{las_file(2, 1), "laszip"}});
}

TEST(FeatureReader, FiltersByClass) {
  Features line = parse_features(R"([
    {"properties": {"Classification": 1}, "geometry": {"type": "LineString", "coordinates": [[0, 0], [1, 1]]}},
    {"properties": {"Classification": 2}, "geometry": {"type": "LineString", "coordinates": [[2, 2], [3, 3]]}}])",
                                 "a.json");
  EXPECT_THAT(refusal([&] { keep_classes(line, {6}); }), HasSubstr("one that it has: 1, 2"));
  keep_classes(line, {2});
  EXPECT_EQ(points_of(line) + ", " + segments_of(line), "2 2, 3 3, 0-1:-1");
  Features bare = parse_features("1 2", "a.xy");
  EXPECT_THAT(refusal([&] { keep_classes(bare, {2}); }), HasSubstr("no column"));
}

TEST(FeatureReader, ReadsEveryEncodingOfPcd) {
  for (const char* encoding : {"ascii", "binary", "binary_compressed"}) {
    const Features cloud = parse_features(pcd_file(encoding), "a.pcd");
    EXPECT_EQ(points_of(cloud), "0.5 2 3, 2.5 2 3, 3.5 2 3");
    EXPECT_EQ(text_of(cloud.point_columns),
              "red: 10 10 10, green: 20 20 20, blue: 30 30 30, pair_0: 7 7 7, pair_1: 8 8 8");
    EXPECT_EQ(cloud.input_indices, (std::vector{0, 2, 3}));
  }
  const std::string header = "FIELDS x y z\nSIZE 4 4 4\nTYPE F F F\nPOINTS 90000000\nDATA ";
  expect_refusals("a.pcd", {{header + "binary\n" + std::string(24, 'a'), "declares 90000000 points but holds 2"},
                            {header + "binary_compressed\n" + packed(4, 1'080'000'000, 0), "cannot hold"}});
}

TEST(FeatureReader, ReadsMeshesAsClouds) {
  const std::string header =
      "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\n"
      "property uchar Label\nend_header\n0.1 0 0 7\nnan 0 0 8\n";
  const Features small = parse_features(header + "1 2.5e-3 3 9", "a.ply");
  EXPECT_EQ(small.points[0].x, 0.1F);
  EXPECT_EQ(text_of(small.point_columns), "Label: 7 9");
  EXPECT_EQ(points_of(parse_features(header + "1 5340000.02 3 9", "a.ply")), "0.1 0 0, 1 5340000.02 3");
  EXPECT_EQ(points_of(parse_features("v 1 2 3\nv 1 2 3\n", "a.obj")), "1 2 3, 1 2 3");
}

TEST(FeatureReader, RefusesAFileCutAnywhere) {
  const std::vector<std::pair<std::string, std::string>> files = {{"a.las", las_file(2, 3)},
                                                                  {"a.las", las_file(4, 7)},
                                                                  {"a.pcd", pcd_file("ascii")},
                                                                  {"a.pcd", pcd_file("binary_compressed")},
                                                                  {"a.pcd", pcd_file("binary")},
                                                                  {"a.shp", shp_file(3, {{{{1, 2}, {3, 4}}}, {}})},
                                                                  {"a.poly", "2 2 0 0\n1 0 0\n2 1 1\n1 0\n1 1 2\n0"}};
  for (const auto& [name, bytes] : files) {
    for (std::size_t size = 0; size < bytes.size(); ++size) expect_refusals(name, {{bytes.substr(0, size), ""}});
  }
}

TEST(FeatureReader, MatchesThePublishedCountsOfRealFiles) {
  if (!std::filesystem::exists(data_folder())) GTEST_SKIP() << "no real data";
  struct Counts {
    const char* name;
    std::size_t points;
    std::size_t segments = 0;
  };
  const std::vector<Counts> files = {{"outlines/ne_110m_land.geojson", 5143, 5015},
                                     {"outlines/ne_110m_countries.geojson", 10654, 10365},
                                     {"outlines/ne_110m_coastline.geojson", 5128, 4994},
                                     {"outlines/ne_50m_land.geojson", 60669, 59247},
                                     {"outlines/la.poly", 141, 148},
                                     {"outlines/double_hex.poly", 96, 96},
                                     {"outlines/greenland.node", 33343},
                                     {"clouds/bunny_ascii.ply", 35947},
                                     {"clouds/horse_big_endian.ply", 48485},
                                     {"clouds/igea_little_endian.ply", 134345},
                                     {"clouds/footbones_crlf.ply", 2154},
                                     {"clouds/agisoft_utm.xyz", 100},
                                     {"clouds/lamppost.pcd", 1771},
                                     {"clouds/milk.pcd", 13704},
                                     {"clouds/sample_c.las", 14408},
                                     {"clouds/vegetation_1_3.las", 10683},
                                     {"clouds/utm17.csv", 10},
                                     {"meshes/propeller.stl", 5521},
                                     {"meshes/chute.stl", 863},
                                     {"meshes/funnel.obj", 342},
                                     {"edge_cases/duplicates.xy", 9},
                                     {"edge_cases/hole_on_boundary.poly", 8, 8},
                                     {"edge_cases/tetra_with_nan.xyz", 4},
                                     {"edge_cases/tetra_bom_no_header.csv", 4},
                                     {"edge_cases/tetra_semicolon_decimal_comma.csv", 4}};
  for (const auto& [name, points, segments] : files) {
    const Features features = parse_features(contents(data_folder() / name), name);
    EXPECT_EQ(features.points.size(), points) << name;
    EXPECT_EQ(features.segments.size(), segments) << name;
    EXPECT_EQ(features.warnings, Texts{}) << name;
  }
}

}  // namespace
}  // namespace dynascope
