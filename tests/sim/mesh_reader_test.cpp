#include "sim/formats/mesh/mesh_reader.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <zlib.h>

#include <cstring>
#include <map>
#include <numbers>
#include <random>

#include "sim/base/text.h"
#include "sim/formats/mesh/assembly.h"
#include "tests/support/files.h"
#include "tests/support/point_files.h"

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

std::vector<std::string> part_names(const Assembly& assembly) {
  std::vector<std::string> names(assembly.parts.size());
  std::ranges::transform(assembly.parts, names.begin(), &Part::name);
  return names;
}

// Each edge is crossed once in each direction.
bool is_watertight(const Mesh& mesh) {
  std::map<std::pair<int, int>, int> edges;
  for (const auto& corners : mesh.triangles) {
    for (int k = 0; k < 3; ++k) ++edges[{corners[k], corners[(k + 1) % 3]}];
  }
  return std::ranges::all_of(edges, [&](const auto& edge) {
    return edge.second == 1 && edges.contains({edge.first.second, edge.first.first});
  });
}

std::string assembly_refusal(const std::string& bytes, const std::string& name) {
  return refusal([&] { parse_assembly(bytes, name); });
}

// All of these hold the tetrahedron with sides of 1, 2 and 3 along x, y and z, whose volume is 1.
constexpr const char* kOffFile =
    "OFF\n# a comment\n4 4 6\n0 0 0\n1 0 0\n0 2 0\n0 0 3\n3 0 2 1\n3 0 1 3\n3 0 3 2\n3 1 2 3";
constexpr const char* kVtkPoints =
    "# vtk DataFile Version 3.0\ntitle\nASCII\nDATASET {}\nPOINTS 5 double\n0 0 0 1 0 0 0 2 0 0 0 3 0 0 -6\n{}";

std::string vtk_polygons() {
  return fmt::format(kVtkPoints, "POLYDATA", "POLYGONS 4 16\n3 0 2 1\n3 0 1 3\n3 0 3 2\n3 1 2 3\n");
}

std::string gltf_json(const std::string& uri) {
  return R"({"asset":{"version":"2.0"},"scene":0,"scenes":[{"nodes":[0,3]}],"nodes":[
    {"name":"pump","children":[1,2],"translation":[0,10,0]},{"name":"blade","mesh":0},
    {"name":"blade","mesh":0,"scale":[-2,1,1],"translation":[-1,0,0]},{"name":"base","mesh":0}],
    "meshes":[{"primitives":[{"attributes":{"POSITION":0},"indices":1}]}],
    "accessors":[{"bufferView":0,"componentType":5126,"count":4,"type":"VEC3"},
                 {"bufferView":1,"componentType":5121,"count":12,"type":"SCALAR"}],
    "bufferViews":[{"buffer":0,"byteLength":48},{"buffer":0,"byteOffset":48,"byteLength":12}],
    "buffers":[{"byteLength":60)" +
         (uri.empty() ? "" : R"(,"uri":")" + uri + '"') + "}]}";
}

std::string gltf_buffer(char last_corner = 3) {
  return packed(0.F, 0.F, 0.F, 1.F, 0.F, 0.F, 0.F, 2.F, 0.F, 0.F, 0.F, 3.F) +
         std::string{0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, last_corner};
}

std::string glb_file(std::string json = gltf_json(""), const std::string& buffer = gltf_buffer()) {
  json.resize((json.size() + 3) / 4 * 4, ' ');
  const auto size = static_cast<int>(json.size());
  return "glTF" + packed(2, size + 88, size) + "JSON" + json + packed(60) + std::string("BIN\0", 4) + buffer;
}

std::string zip_file(const std::vector<std::pair<std::string, std::string>>& files) {
  using Short = std::uint16_t;
  std::string body;
  std::string directory;
  for (const auto& [name, text] : files) {
    const auto size = static_cast<unsigned>(text.size());
    const auto crc = static_cast<unsigned>(crc32(0, reinterpret_cast<const Bytef*>(text.data()), size));
    const std::string entry = packed(Short{20}, 0, 0, crc, size, size, static_cast<Short>(name.size()), Short{0});
    directory += fmt::format("PK\1\2{}{}{}{}", packed(Short{20}), entry,
                             packed(Short{0}, 0, 0, static_cast<int>(body.size())), name);
    body += fmt::format("PK\3\4{}{}{}", entry, name, text);
  }
  const auto count = static_cast<Short>(files.size());
  return body + directory + "PK\5\6" +
         packed(0, count, count, static_cast<int>(directory.size()), static_cast<int>(body.size()), Short{0});
}

std::string three_mf_file(const std::string& from = "unit", const std::string& to = "unit") {
  const std::string root = R"(<model unit="inch"><resources><object id="2" name="pump"><components>
    <component p:path="/3D/blade.model" objectid="1"/>
    <component p:path="/3D/blade.model" objectid="1" transform="0 2 0 1 0 0 0 0 1 5 0 0"/>
    </components></object></resources><build><item objectid="2" transform="1 0 0 0 1 0 0 0 1 0 0 10"/></build></model>)";
  const std::string blade = R"(<model unit="inch"><resources><object id="1" name="blade"><mesh><vertices>
    <vertex x="0" y="0" z="0"/><vertex x="1" y="0" z="0"/><vertex x="0" y="2" z="0"/><vertex x="0" y="0" z="3"/></vertices>
    <triangles><triangle v1="0" v2="2" v3="1"/><triangle v1="0" v2="1" v3="3"/><triangle v1="0" v2="3" v3="2"/>
    <triangle v1="1" v2="2" v3="3"/></triangles></mesh></object></resources></model>)";
  return zip_file(
      {{"_rels/.rels", R"(<Relationships><Relationship Target="/3D/a.model" Type="x/3dmodel"/></Relationships>)"},
       {"3D/a.model", replaced(root, from, to)},
       {"3D/blade.model", replaced(blade, from, to)}});
}

// A bearing of two balls of radius 2 cm, at x = 10 cm and x = -10 cm.
std::string step_file() {
  std::string text = R"(ISO-10303-21;
HEADER; FILE_DESCRIPTION((''),'2;1'); FILE_NAME('','',(''),(''),'','',''); FILE_SCHEMA(('AUTOMOTIVE_DESIGN')); ENDSEC;
DATA;
#1=APPLICATION_CONTEXT(''); #2=PRODUCT_CONTEXT('',#1,''); #3=PRODUCT_DEFINITION_CONTEXT('',#1,'design');
#4=(LENGTH_UNIT()NAMED_UNIT(*)SI_UNIT(.CENTI.,.METRE.)); #5=(NAMED_UNIT(*)PLANE_ANGLE_UNIT()SI_UNIT($,.RADIAN.));
#6=(GEOMETRIC_REPRESENTATION_CONTEXT(3)GLOBAL_UNIT_ASSIGNED_CONTEXT((#4,#5))REPRESENTATION_CONTEXT('',''));
#7=CARTESIAN_POINT('',(0.,0.,0.)); #8=DIRECTION('',(0.,0.,1.)); #9=DIRECTION('',(1.,0.,0.));
#10=AXIS2_PLACEMENT_3D('',#7,#8,#9); #11=SPHERICAL_SURFACE('',#10,2.); #12=CARTESIAN_POINT('',(0.,0.,-2.));
#13=VERTEX_POINT('',#12); #14=VERTEX_LOOP('',#13); #15=FACE_BOUND('',#14,.T.); #16=ADVANCED_FACE('',(#15),#11,.T.);
#17=CLOSED_SHELL('',(#16)); #18=MANIFOLD_SOLID_BREP('',#17);
#25=ADVANCED_BREP_SHAPE_REPRESENTATION('',(#10,#18),#6); #35=SHAPE_REPRESENTATION('',(#10,#41,#51),#6);
)";
  for (const auto& [tens, name] : {std::pair(2, "ball"), {3, "bearing"}}) {
    text += fmt::format(
        "#{0}0=PRODUCT('{1}','{1}','',(#2)); #{0}1=PRODUCT_DEFINITION_FORMATION('','',#{0}0);\n"
        "#{0}2=PRODUCT_DEFINITION('','',#{0}1,#3); #{0}3=PRODUCT_DEFINITION_SHAPE('','',#{0}2);\n"
        "#{0}4=SHAPE_DEFINITION_REPRESENTATION(#{0}3,#{0}5);\n",
        tens, name);
  }
  for (const auto& [tens, x] : {std::pair(4, 10), {5, -10}}) {
    text += fmt::format(
        "#{0}0=CARTESIAN_POINT('',({1}.,0.,0.)); #{0}1=AXIS2_PLACEMENT_3D('',#{0}0,#8,#9);\n"
        "#{0}2=NEXT_ASSEMBLY_USAGE_OCCURRENCE('{0}','','',#32,#22,$); #{0}3=PRODUCT_DEFINITION_SHAPE('','',#{0}2);\n"
        "#{0}4=ITEM_DEFINED_TRANSFORMATION('','',#10,#{0}1); #{0}5=(REPRESENTATION_RELATIONSHIP('','',#25,#35)\n"
        "REPRESENTATION_RELATIONSHIP_WITH_TRANSFORMATION(#{0}4)SHAPE_REPRESENTATION_RELATIONSHIP());\n"
        "#{0}6=CONTEXT_DEPENDENT_SHAPE_REPRESENTATION(#{0}5,#{0}3);\n",
        tens, x);
  }
  return text + "ENDSEC;\nEND-ISO-10303-21;";
}

TEST(Assembly, ObjGroupsAndStlSolidsAreParts) {
  using Names = std::vector<std::string>;
  const std::string obj = replaced(
      replaced(replaced(kTetrahedron, "f 1 2 4", "o duct\ng side wall\nf 1 2 4"), "f 1 4 3", "g inlet\nf 1 4 3"),
      "f 2 3 4", "g side wall\nf 2 3 4\ng empty");
  const Assembly duct = parse_assembly(obj, "folder/a.obj");
  EXPECT_EQ(part_names(duct), (Names{"a", "duct/side wall", "duct/inlet"}));
  EXPECT_FALSE(duct.metres);
  EXPECT_DOUBLE_EQ(duct.mesh_of("inlet").area(), 2.25);
  EXPECT_EQ(duct.mesh_of("duct").triangles.size(), 3);
  EXPECT_TRUE(is_watertight(duct.mesh_of("")));
  EXPECT_EQ(parse_mesh(obj, "a.obj").triangles, parse_mesh(kTetrahedron, "a.obj").triangles);
  EXPECT_THAT(refusal([&] { std::ignore = duct.mesh_of("let"); }), HasSubstr("no part 'let'"));

  const auto solid = [](const char* name, int side) {
    return fmt::format(
        "solid {0}\nfacet\nouter loop\nvertex 0 0 0\nvertex {1} 0 0\nvertex 0 2 0\nendloop\nendfacet\nendsolid {0}\n",
        name, side);
  };
  const Assembly solids = parse_assembly(solid("top lid", 3) + solid("floor", 5), "a.STL");
  EXPECT_EQ(part_names(solids), (Names{"top lid", "floor"}));
  EXPECT_EQ(solids.mesh_of("floor").area(), 5);
}

TEST(Assembly, GltfKeepsItsTreeInMetresWithZUp) {
  const std::string embedded = gltf_json(
      "data:application/"
      "octet-stream;base64,AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAAEAAAAAAAAAAAAAAAAAAAEBAAAIBAAEDAAMCAQID");
  for (const Assembly& read : {parse_assembly(glb_file(), "a.glb"), parse_assembly(embedded, "a.gltf")}) {
    EXPECT_THAT(part_names(read), testing::ElementsAre("pump/blade/1", "pump/blade/2", "base"));
    EXPECT_EQ(read.metres, 1);
    EXPECT_DOUBLE_EQ(volume(read.mesh_of("blade/2")), 2);  // mirrored, and still wound outwards
    EXPECT_EQ(read.mesh_of("pump").bounds(), (Box{{-3, -3, 10}, {1, 0, 12}}));
  }
  EXPECT_THAT(assembly_refusal(glb_file(gltf_json(""), gltf_buffer(9)), "a.glb"), HasSubstr("damaged"));
  EXPECT_THAT(assembly_refusal(glb_file(replaced(gltf_json(""), "[1,2]", "[1,0]")), "a.glb"), HasSubstr("damaged"));
  EXPECT_THAT(assembly_refusal(kOffFile, "a.gltf"), HasSubstr("not glTF"));
}

TEST(Assembly, AFileThatAnotherNamesIsNotOpened) {
  const TemporaryFolder folder;
  EXPECT_THAT(assembly_refusal(gltf_json(folder.with("a.bin", gltf_buffer())), folder / "a.gltf"),
              HasSubstr("other files"));
}

TEST(Assembly, ThreeMfKeepsItsComponentsAndUnit) {
  const Assembly read = parse_assembly(three_mf_file(), "a.3mf");
  EXPECT_THAT(part_names(read), testing::ElementsAre("pump/blade/1", "pump/blade/2"));
  EXPECT_EQ(read.metres, 0.0254);
  EXPECT_DOUBLE_EQ(volume(read.mesh_of("pump")), 3);
  EXPECT_EQ(read.mesh_of("blade/2").bounds(), (Box{{5, 0, 10}, {7, 2, 13}}));
  EXPECT_EQ(parse_assembly(three_mf_file("unit=\"inch\"", ""), "a.3mf").metres, 0.001);
  EXPECT_THAT(assembly_refusal(three_mf_file("v3=\"3\"", "v3=\"4\""), "a.3mf"), HasSubstr("not there"));
  EXPECT_THAT(assembly_refusal(three_mf_file("objectid=\"1\"", "objectid=\"7\""), "a.3mf"), HasSubstr("object 7"));
  EXPECT_THAT(assembly_refusal(three_mf_file("p:path=\"/3D/blade.model\" objectid=\"1\"", "objectid=\"2\""), "a.3mf"),
              HasSubstr("holds itself"));
  // Only the archive's checksum can tell.
  EXPECT_THAT(assembly_refusal(replaced(three_mf_file(), "z=\"3\"", "z=\"4\""), "a.3mf"), HasSubstr("damaged"));
}

TEST(Assembly, StepKeepsItsProductsAndUnit) {
  const Assembly read = parse_assembly(step_file(), "a.stp");
  EXPECT_THAT(part_names(read), testing::ElementsAre("bearing/ball/1", "bearing/ball/2"));
  EXPECT_DOUBLE_EQ(read.metres.value_or(0), 0.01);
  const Mesh ball = read.mesh_of("ball/2");
  EXPECT_TRUE(is_watertight(ball));
  // The stated deflection, over the whole surface.
  const double deflection = 2e-4 * 4 * std::numbers::sqrt3;
  EXPECT_NEAR(volume(ball), 32 * std::numbers::pi / 3, 16 * std::numbers::pi * deflection);
  EXPECT_NEAR(ball.bounds().centre().x, -10, deflection);
  EXPECT_THAT(assembly_refusal(replaced(step_file(), "#40=CARTESIAN_POINT('',(10.,0.,0.));", ""), "a.stp"),
              HasSubstr("damaged"));
}

TEST(Assembly, ReadsOffAndLegacyVtk) {
  EXPECT_DOUBLE_EQ(volume(parse_mesh(kOffFile, "a.off")), 1);
  EXPECT_DOUBLE_EQ(volume(parse_mesh(replaced(kOffFile, "OFF\n# a comment\n", "COFF"), "a.off")), 1);
  EXPECT_THAT(assembly_refusal(replaced(kOffFile, "3 1 2 3", "3 1 2 4"), "a.off"), HasSubstr("line 11"));
  EXPECT_DOUBLE_EQ(volume(parse_mesh(vtk_polygons(), "a.vtk")), 1);
  EXPECT_THAT(assembly_refusal(replaced(vtk_polygons(), "3 1 2 3", "3 1 2 5"), "a.vtk"), HasSubstr("not there"));
  const Mesh outside = parse_mesh(
      fmt::format(kVtkPoints, "UNSTRUCTURED_GRID", "CELLS 2 10\n4 0 1 2 3\n4 0 2 1 4\nCELL_TYPES 2\n10 10\n"), "a.vtk");
  EXPECT_EQ(outside.triangles.size(), 6);
  EXPECT_DOUBLE_EQ(volume(outside), 3);
}

TEST(Assembly, AnAerofoilBecomesAClosedWingOfUnitSpan) {
  // A concave section: the triangle under its upper surface, less that under its lower one.
  for (const char* text : {"NACA 0012\n1.0 0.0\n0.3 0.1\n0.0 0.0\n0.5 0.02\n1.0 0.0\n",
                           "Lednicer\r\n3. 3.\r\n\r\n0 0\r\n.3 .1\r\n1 0\r\n\r\n0 0\r\n.5 .02\r\n1 0\r\n",
                           "100 0\n50 2\n0 0\n30 10\n100 0\n"}) {
    const Mesh wing = parse_mesh(text, "a.dat");
    EXPECT_TRUE(is_watertight(wing)) << text;
    EXPECT_NEAR(volume(wing), 0.05 - 0.01, 1e-15) << text;
    EXPECT_EQ(wing.bounds(), (Box{{0, 0, -0.5}, {1, 0.1, 0.5}})) << text;
  }
  EXPECT_THAT(assembly_refusal("a\n1 0\n.3 .1\n0 0\n.5 .02\n", "a.dat"), HasSubstr("truncated"));
  EXPECT_THAT(assembly_refusal("a\n3 3\n0 0\n.3 .1\n1 0\n0 0\n.5 .02\n", "a.dat"), HasSubstr("holds 5"));
}

TEST(Assembly, RefusesACutFile) {
  const std::vector<std::pair<std::string, std::string>> files = {{"a.off", kOffFile},
                                                                  {"a.glb", glb_file()},
                                                                  {"a.3mf", three_mf_file()},
                                                                  {"a.step", step_file()},
                                                                  {"a.vtk", vtk_polygons()}};
  for (const auto& [name, bytes] : files) {
    for (const std::size_t size : {std::size_t{0}, bytes.size() / 2, bytes.size() - 9, bytes.size() - 2})
      EXPECT_THAT(assembly_refusal(bytes.substr(0, size), name), HasSubstr(name)) << size;
  }
}

TEST(Assembly, WithoutTheImporterOnlyItsFormatsAreRefused) {
  const TemporaryFolder folder;
  std::filesystem::copy_file(build_folder() / "dynascope", folder / "dynascope");
  const auto run_with = [&](const std::string& file) {
    return Process({folder / "dynascope", "run", "granular/hopper", "--backend", "cpu", "--set", "quality=low", "--set",
                    "part.role=wall", "--set", "part.file=" + file, "--set", "part.scale=0.01", "--steps", "1", "--out",
                    file + ".out"})
        .wait();
  };
  EXPECT_EQ(run_with(folder.with("a.off", kOffFile)).status, 0);
  EXPECT_THAT(run_with(folder.with("a.glb", glb_file())).err,
              AllOf(HasSubstr("'part'"), HasSubstr("dynascope-import")));
}

TEST(Assembly, ReadsRealFiles) {
  if (!std::filesystem::exists(data_folder())) GTEST_SKIP() << "no real data";
  const auto read = [](const char* name) { return parse_assembly(contents(data_folder() / name), name); };
  EXPECT_THAT(part_names(read("meshes/multibody.stl")), testing::ElementsAre("bodyB", "bodyA"));
  EXPECT_THAT(part_names(read("parts/nested.glb")),
              testing::ElementsAre("block01", "block01/block02", "block01/block02/block03"));
  EXPECT_EQ(read("parts/ballA.off").mesh_of("").triangles.size(), 3796);
  for (const char* name : {"parts/pins.glb", "parts/pyramids.3mf"})
    EXPECT_GT(volume(read(name).mesh_of("")), 0) << name;
  // One part, as its CAD program saved it and as that program tessellated it.
  const Assembly exact = read("parts/featuretype.STEP");
  const Assembly meshed = read("parts/featuretype.3MF");
  EXPECT_DOUBLE_EQ(exact.metres.value_or(0), 0.0254);
  EXPECT_EQ(meshed.metres, 0.0254);
  EXPECT_TRUE(is_watertight(exact.mesh_of("")));
  // The stated deflection, over the whole surface.
  const Mesh reference = meshed.mesh_of("Cut-Extrude6");
  EXPECT_NEAR(volume(exact.mesh_of("")), volume(reference),
              2e-4 * length(reference.bounds().size()) * reference.area());
}

}  // namespace
}  // namespace dynascope
