#include "sim/formats/mesh/mesh_reader.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cstring>
#include <random>

#include "sim/base/text.h"
#include "tests/support/files.h"

namespace dynascope {
namespace {

using testing::AllOf;
using testing::HasSubstr;

double volume(const Mesh& mesh) {
  double total = 0;
  for (const auto& [a, b, c] : mesh.triangles)
    total += dot(mesh.vertices[a], cross(mesh.vertices[b], mesh.vertices[c])) / 6;
  return total;
}

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
    text.replace(at, from.size(), to);
  return text;
}

template <class T>
std::string raw(T value, bool big_endian = false) {
  std::string bytes(sizeof(T), '\0');
  std::memcpy(bytes.data(), &value, sizeof(T));
  if (big_endian) std::ranges::reverse(bytes);
  return bytes;
}

std::string stl(bool binary) {
  const Mesh mesh = parse_obj(kTetrahedron);
  std::string bytes = binary ? fmt::format("{:80}", "solid, though binary") + raw(4) : "solid one\n";
  for (const auto& triangle : mesh.triangles) {
    bytes += binary ? raw(Float3{}) : " facet normal 0 0 0\n  outer loop\n";
    for (const int corner : triangle) {
      const Double3 p = mesh.vertices[corner];
      bytes += binary ? raw(p.as<float>()) : fmt::format("   vertex {} {} {}\n", p.x, p.y, p.z);
    }
    bytes += binary ? raw(short{0}) : "  endloop\n endfacet\n";
  }
  return binary ? bytes : bytes + "endsolid";
}

std::string ply(const std::string& format) {
  const Mesh mesh = parse_obj(kTetrahedron);
  const auto put = [&](auto value) {
    return format == "ascii" ? fmt::format("{} ", value) : raw(value, format == "binary_big_endian");
  };
  std::string bytes = "ply\nformat " + format +
                      " 1.0\ncomment x\nelement vertex 4\nproperty double x\nproperty float y\nproperty float z\n"
                      "property uchar red\nelement face 4\nproperty list uchar int vertex_indices\nend_header\n";
  for (const Double3 p : mesh.vertices)
    bytes += put(p.x) + put(static_cast<float>(p.y)) + put(static_cast<float>(p.z)) + put(std::uint8_t{9});
  for (const auto& [a, b, c] : mesh.triangles) bytes += put(std::uint8_t{3}) + put(a) + put(b) + put(c);
  return std::string(format == "ascii" ? trimmed(bytes) : bytes);
}

std::vector<std::pair<std::string, std::string>> whole_files() {
  return {{"a.stl", stl(false)},
          {"a.STL", stl(true)},
          {"a.ply", ply("ascii")},
          {"a.ply", ply("binary_little_endian")},
          {"a.ply", ply("binary_big_endian")}};
}

TEST(MeshReader, ReadsEveryFormatAsPeopleSaveIt) {
  auto files = whole_files();
  for (const auto& [name, text] : {files[0], files[2], std::pair<std::string, std::string>{"a.obj", kTetrahedron}}) {
    for (const std::string& variant :
         {replaced(text, "\n", "\r\n"), replaced(text, "\n", "\r"), replaced(text, "\n", " \n\n"),
          replaced(text, " ", "\t"), replaced(text, ".", ","), "\xEF\xBB\xBF" + text}) {
      files.emplace_back(name, variant);
    }
  }
  files.emplace_back("a.stl", replaced(replaced(stl(false), "vertex", "VERTEX"), "solid", "SOLID"));
  files.emplace_back("a.obj", replaced(kTetrahedron, "f 2 3 4", "vt 0 0\nf -3/1 -2/1/1 \\\n -1//1 # last"));
  for (const auto& [name, bytes] : files) {
    const Mesh mesh = parse_mesh(bytes, name);
    EXPECT_EQ(mesh.vertices.size(), 4) << bytes;
    EXPECT_DOUBLE_EQ(volume(mesh), 1.5) << bytes;
  }
}

TEST(MeshReader, RefusesAFileCutAnywhere) {
  for (const auto& file : whole_files()) {
    for (std::size_t size = 0; size < file.second.size(); ++size) {
      EXPECT_THAT(refusal([&] { parse_mesh(file.second.substr(0, size), file.first); }), HasSubstr(file.first))
          << file.second.substr(0, size);
    }
  }
}

TEST(MeshReader, DamagedFilesNeverGiveABrokenMesh) {
  std::mt19937 random(6);
  for (const auto& file : whole_files()) {
    for (int trial = 0; trial < 1000; ++trial) {
      std::string bytes = file.second;
      bytes[random() % bytes.size()] = static_cast<char>(random());
      refusal([&] { EXPECT_TRUE(std::isfinite(parse_mesh(bytes, file.first).area())); });
    }
  }
}

TEST(MeshReader, NamesTheCause) {
  const auto message = [](const std::string& bytes, const char* name) {
    return refusal([&] { parse_mesh(bytes, name); });
  };
  EXPECT_THAT(message(stl(true).substr(0, 200), "a.stl"), HasSubstr("declares 4 triangles but holds 2"));
  EXPECT_THAT(message("v 0 0 0\nv 1 0 0\nv 0 1 0\n", "a.obj"), HasSubstr("no faces"));
  EXPECT_THAT(message("v 0 0 0\nf 1 2 3\n", "a.obj"), AllOf(HasSubstr("line 2"), HasSubstr("'2'")));
  EXPECT_THAT(message(replaced(kTetrahedron, "2.5", "nan"), "a.obj"), HasSubstr("not finite"));
  EXPECT_THAT(message(replaced(ply("ascii"), "vertex 4", "vertex 99999999999"), "a.ply"), HasSubstr("limit"));
}

TEST(MeshReader, SplitsAConcavePolygonWithinItsOutline) {
  EXPECT_DOUBLE_EQ(parse_mesh("v 0 0 0\nv 2 1 0\nv 4 0 0\nv 2 4 0\nf 1 2 3 4\n", "a.obj").area(), 6);
}

TEST(MeshReader, MatchesThePublishedFiguresOfRealFiles) {
  if (!std::filesystem::exists(data_folder())) GTEST_SKIP() << "no real data";
  const std::vector<std::tuple<std::string, std::size_t, double>> files = {
      {"meshes/plate_holes_solid_header.STL", 1252, 133343},
      {"meshes/teapot.stl", 894, 4941.37},
      {"meshes/multibody.stl", 32, 0.367239},
      {"meshes/ahmed_body.stl", 856, 1.53555e6},
      {"meshes/chute.stl", 1616, 0.146323},
      {"meshes/funnel.obj", 532, 378898},
      {"meshes/negative_indices.obj", 12, 24},
      {"edge_cases/concave_quad.obj", 2, 6}};
  for (const auto& [name, triangles, area] : files) {
    const Mesh mesh = parse_mesh(contents(data_folder() / name), name);
    EXPECT_EQ(mesh.triangles.size(), triangles) << name;
    EXPECT_NEAR(mesh.area(), area, 1e-5 * area) << name;
  }
  EXPECT_THAT(refusal([] { parse_mesh(contents(data_folder() / "edge_cases/tetra_truncated.ply"), "t.ply"); }),
              HasSubstr("declares 4 of 'vertex' but holds 3"));
}

}  // namespace
}  // namespace dynascope
