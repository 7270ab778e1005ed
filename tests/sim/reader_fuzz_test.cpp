// Seeded fuzzing of the readers of points and meshes, under the sanitizers.
#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "sim/formats/mesh/mesh_reader.h"
#include "sim/formats/npy_file.h"
#include "sim/formats/points/feature_reader.h"
#include "sim/formats/volume/volume_reader.h"
#include "tests/support/files.h"
#include "tests/support/point_files.h"

namespace dynascope {
namespace {

constexpr int kTrials = 1200;

// Overwriting keeps a binary file's layout, so that the damage reaches past the checks of its size.
std::string damaged(std::string bytes, std::mt19937& random) {
  static const std::vector<std::string> patches = {
      "\n",        "\r",      " ", ",",   ";",    "\"",     "#",           "[",       "]",        "{",
      "-",         "0",       "9", "nan", "1e99", "1e-999", " 4294967296", packed(0), packed(-1), packed(1 << 30),
      packed(NAN), "\xFF\xFE"};
  for (unsigned changes = 1 + random() % 3; changes > 0; --changes) {
    const std::size_t at = random() % (bytes.size() + 1);
    const std::string& patch = patches[random() % patches.size()];
    switch (random() % 12) {
      case 0: bytes.resize(at); break;
      case 1: bytes.erase(at, random() % 12); break;
      case 2: bytes.insert(at, bytes.substr(random() % (bytes.size() + 1), random() % 60)); break;
      case 3:
      case 4: bytes.insert(at, patch); break;
      case 5:
      case 6: bytes.replace(at, 1, 1, static_cast<char>(random())); break;
      case 7: bytes.replace(at, 1, 1, static_cast<char>(random() % 32)); break;
      default: bytes.replace(at, patch.size(), patch);
    }
  }
  return bytes;
}

bool is_sound(const Features& features) {
  const std::size_t points = features.points.size();
  const auto have = [](const std::vector<Column>& columns, std::size_t size) {
    return std::ranges::all_of(columns, [&](const Column& column) { return column.values.size() == size; });
  };
  const auto is_finite = [&](Double3 p) {
    return std::isfinite(p.x) && std::isfinite(p.y) && (features.dimensions == 3 ? std::isfinite(p.z) : p.z == 0);
  };
  const auto joins_points = [&](Segment s) {
    return std::min(s.from, s.to) >= 0 && std::cmp_less(std::max(s.from, s.to), points);
  };
  return points > 0 && features.input_indices.size() == points &&
         features.polygons.size() == features.segments.size() && have(features.point_columns, points) &&
         have(features.segment_columns, features.segments.size()) && std::ranges::all_of(features.points, is_finite) &&
         std::ranges::all_of(features.segments, joins_points);
}

// Damaged copies of `seed` must be read or refused, and some of each.
void fuzz(const std::string& seed, const std::function<void(std::string_view)>& read) {
  ASSERT_EQ(refusal([&] { read(seed); }), "");
  std::mt19937 random(seed.size());
  int accepted = 0;
  for (int trial = 0; trial < kTrials; ++trial) {
    const std::string bytes = damaged(seed, random);
    // With no spare byte at its end, where a read would go unseen.
    const std::vector<char> exact(bytes.begin(), bytes.end());
    accepted += refusal([&] { read({exact.data(), exact.size()}); }).empty() ? 1 : 0;
  }
  EXPECT_GT(accepted, 0) << seed;
  EXPECT_LT(accepted, kTrials) << seed;
}

void fuzz_features(const std::string& name, const std::string& seed) {
  fuzz(seed, [&](std::string_view bytes) { EXPECT_TRUE(is_sound(parse_features(bytes, name))) << bytes; });
}

TEST(Fuzz, Tables) {
  fuzz_features("a.csv", "Title\nid;\"X (m)\";y;z;note\n1;0,5;2;3;\"a\"\"\n\"\n2;NA;5;6;b\n");
  fuzz_features("a.xyz", "// a b\n1.5 2 3 4\r\n5 6e1 7 8 # c\r\n");
  fuzz_features("a.txt", "sep=,\na,b,\n1,2,\n3,4,\n");
  fuzz_features("a.pts", "1\n1 2 3\n1\n4 5 6\n");
}

TEST(Fuzz, Outlines) {
  fuzz_features("a.node", "# coordinate_system \"a\"\n# column \"b\"\n2 3 1 1\n0 1 2 3 4 5\n1 6 7 8 9 0\n");
  fuzz_features("a.poly", "3 2 1 1\n1 0 0 7 1\n2 4 0 8 0\n3 0 4 9 1\n2 1\n1 1 2 5\n2 2 3 6\n1\n1 1 1\n");
  fuzz_features("a.json", R"({"crs":{"name":"a"},"features":[{"properties":{"a":1},"geometry":{"type":"MultiPolygon",)"
                          R"("coordinates":[[[[0,0,2],[1,0,2],[0,1,2]]],[[[5,5,1],[6,5,1]]]]}}]})");
  fuzz_features("a.json", R"({"geometries":[{"type":"Point","coordinates":[null,2]},)"
                          R"({"type":"LineString","coordinates":[[1,2],[3,4]]}]})");
}

TEST(Fuzz, Shapefiles) {
  const std::vector<Shape> shapes = {{{{0, 0, 1}, {0, 9, 2}}, {{1, 2, 3}}}, {}};
  for (const int type : {3, 15, 18}) fuzz_features("a.shp", shp_file(type, shapes));
  fuzz_features("a.shp", shp_file(11, {{{{1, 2, 3}}}}));
  const TemporaryFolder folder;
  fuzz(dbf_file({"1.5", "2"}), [&](std::string_view table) {
    const Path name = Path(folder.with("a.dbf", table)).replace_extension(".shp");
    EXPECT_TRUE(is_sound(parse_features(shp_file(5, shapes), name)));
  });
}

TEST(Fuzz, Clouds) {
  fuzz_features("a.las", las_file(2, 3));
  fuzz_features("a.las", las_file(4, 7));
  for (const char* encoding : {"ascii", "binary", "binary_compressed"}) fuzz_features("a.pcd", pcd_file(encoding));
}

TEST(Fuzz, Scans) {
  const std::vector<std::pair<std::string, std::string>> files = {
      {"a.nrrd",
       "NRRD0004\ntype: short\ndimension: 3\nsizes: 2 1 2\nendian: big\nbyte skip: 1\nspace: RAS\n"
       "space directions: (0,-1,0) (2,0,0) (0,0,1)\n"
       "encoding: raw\n\n123456789"},
      {"a.nrrd",
       "NRRD0004\ntype: int\ndimension: 2\nsizes: 2 1\nline skip: 1\nspacings: 1 1\nencoding: text\n\nx\n1 2"},
      {"a.mha",
       "NDims=3\nDimSize=1 2 2\nElementType=MET_CHAR\nHeaderSize=-1\n"
       "TransformMatrix=0 1 0 0 0 -1 1 0 0\nElementDataFile=LOCAL\nabcde"}};
  for (const auto& file : files) {
    fuzz(file.second, [&](std::string_view bytes) {
      const Volume volume = parse_volume(bytes, file.first);
      EXPECT_EQ(volume.bytes.size(), cell_count(volume.cells) * volume.type.bytes);
    });
  }
}

TEST(Fuzz, Arrays) {
  fuzz(npy_header(sizeof(float), std::array<Index, 2>{2, 30}) + std::string(240, 'a'), [](std::string_view bytes) {
    const ArrayView array = parse_npy(bytes);
    EXPECT_EQ(static_cast<const char*>(array.data) + array.size() * number_bytes(array.type),
              bytes.data() + bytes.size());
  });
}

TEST(Fuzz, Meshes) {
  const std::string vertices = " 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\n";
  const std::string corners = packed(Float3{}, Float3{1, 0, 0}, Float3{0, 1, 0});
  const std::vector<std::pair<std::string, std::string>> files = {
      {"a.obj", std::string(kTetrahedron) + "f -1/1 2//1 \\\n3 1\n"},
      {"a.stl", "solid\nfacet\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 0\nendloop\nendfacet\nendsolid\n"},
      {"a.stl", std::string(80, ' ') + packed(1, Float3{}) + corners + "  "},
      {"a.ply", "ply\nformat ascii" + vertices +
                    "property int a\nelement face 1\nproperty list uchar int vertex_indices\nend_header\n"
                    "0 0 0 1\n1.5 0 0 2\n0 1 0 3\n3 0 1 2\n"},
      {"a.ply", "ply\nformat binary_little_endian" + vertices +
                    "element tristrips 1\nproperty list int int vertex_indices\nend_header\n" + corners +
                    packed(4, 0, 1, 2, -1)}};
  for (const auto& file : files) {
    fuzz_features(file.first, file.second);
    fuzz(file.second, [&](std::string_view bytes) { EXPECT_GT(parse_mesh(bytes, file.first).triangles.size(), 0); });
  }
}

}  // namespace
}  // namespace dynascope
