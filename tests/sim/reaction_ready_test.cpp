// Ready's patterns. The files here are our own, in that program's format.
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <vtkDoubleArray.h>
#include <vtkImageData.h>
#include <vtkNew.h>
#include <vtkPointData.h>
#include <vtkXMLImageDataWriter.h>

#include <numbers>
#include <random>

#include "sim/scene/scene_file.h"
#include "tests/support/files.h"
#include "tests/support/reactions.h"

namespace dynascope {
namespace {

using testing::HasSubstr;

std::string rule(const std::string& formula, int chemicals = 2, const std::string& more = "") {
  return fmt::format(R"(<rule type="formula" name="Test" wrap="1"><param name="timestep"> 0.5 </param>{}
<formula number_of_chemicals="{}">{}</formula></rule>)",
                     more, chemicals, formula);
}

std::string overlay(const std::string& chemical, const std::string& parts) {
  return fmt::format(R"(<overlay chemical="{}">{}</overlay>)", chemical, parts);
}

std::string generator(const std::string& overlays, const std::string& attributes = "") {
  return fmt::format("<initial_pattern_generator {}>{}</initial_pattern_generator>", attributes, overlays);
}

// On a grid of 8 by 4, it stores a = i and b = -i in cell i.
std::string pattern(const std::string& inside, int mode = vtkXMLWriter::Appended, bool in_one_array = false) {
  const vtkNew<vtkImageData> image;
  image->SetDimensions(8, 4, 1);
  for (int chemical = 0; chemical < (in_one_array ? 1 : 2); ++chemical) {
    const vtkNew<vtkDoubleArray> array;
    array->SetName(in_one_array ? "Scalars_" : chemical == 0 ? "a" : "b");
    array->SetNumberOfComponents(in_one_array ? 2 : 1);
    for (int i = 0; i < 32; ++i) {
      array->InsertNextValue(chemical == 0 ? i : -i);
      if (in_one_array) array->InsertNextValue(-i);
    }
    image->GetPointData()->AddArray(array);
  }
  const vtkNew<vtkXMLImageDataWriter> builder;
  builder->SetInputData(image);
  builder->SetDataMode(mode);
  builder->WriteToOutputStringOn();
  builder->Write();
  std::string text = builder->GetOutputString();
  return text.insert(text.find("<ImageData"), R"(<RD format_version="6">)" + inside + "</RD>\n");
}

class Ready : public testing::Test {
 protected:
  Scene open(const std::string& text) { return load_scene(folder_.with("pattern.vti", text)); }
  std::vector<double> after(const std::string& text, Index steps, const std::string& chemical) {
    dynascope::Run run(cpu_, open(text));
    run.advance(steps);
    return values_of(run, chemical);
  }
  std::string fault(const std::string& text) {
    return refusal([&] { after(text, 1, "a"); });
  }

  TemporaryFolder folder_;
  Executor cpu_{Backend::Cpu};
};

TEST_F(Ready, TheStoredStateIsReadInEveryEncoding) {
  for (const int mode : {vtkXMLWriter::Ascii, vtkXMLWriter::Binary, vtkXMLWriter::Appended}) {
    for (const bool in_one_array : {false, true}) {
      const std::string text = pattern(rule("") + generator("", R"(apply_when_loading="false")"), mode, in_one_array);
      EXPECT_EQ(after(text, 0, "a")[21], 21);
      EXPECT_EQ(after(text, 0, "b")[31], -31);
    }
  }
  std::string windows = "\xEF\xBB\xBF";
  for (const char c : pattern(rule("delta_a = 1.0f; // one\ndelta_a += 1;"), vtkXMLWriter::Binary))
    windows += c == '\n' ? "\r\n" : std::string(1, c);
  EXPECT_EQ(after(windows, 1, "a")[21], 22);
}

TEST_F(Ready, TheRuleBringsItsParametersGridAndView) {
  const Scene scene = open(pattern(
      "<description>A &lt;b&gt;bold&lt;/b&gt;\n  one.</description>" +
      rule(
          "delta_a = D_a * laplacian_a; delta_b = size*x;", 2,
          R"(<param name="D_a">0.25f</param><param name="dx">2</param><param name="size">3</param><param name="x">4</param>)") +
      R"(<render_settings><active_chemical value="b"/><high value="7"/></render_settings>)"));
  EXPECT_EQ(scene.parameters.word("equations"),
            "da/dt = D_a*lap(a)\ndb/dt = size_*x_\nD_a = 0.25\nsize_ = 3\nx_ = 4\n");
  EXPECT_EQ(scene.parameters.vector("size"), (Double3{16, 8, 2}));
  EXPECT_EQ(scene.parameters.word("precision"), "fp64");
  EXPECT_EQ(scene.description, "A bold one.");
  EXPECT_EQ(scene.view.layers.at(0).settings.word("source"), "b");
  EXPECT_EQ(scene.view.layers.at(0).settings.number("maximum"), 7);

  // A saved scene keeps what was changed since.
  Scene changed = scene;
  changed.set("D_a", "0.1");
  write_scene(changed, folder_ / "scene.toml");
  const Scene read = read_scene(folder_ / "scene.toml");
  EXPECT_TRUE(read.parameters == changed.parameters && read.view == changed.view && read.end == changed.end);
}

TEST_F(Ready, FormulasKeepTheirMeaning) {
  // In cell 9, which is (1, 1), a is 9. The step is 0.5.
  const std::vector<std::pair<std::string, double>> rates = {
      {"delta_a = a_e + 10*a_n + 100*a_sw + a_w2;", 10 + 170 + 0 + 15},
      {"delta_a = x_gradient_a + 10*y_gradient_b + z_gradient_a + gradient_mag_squared_a;", 1 - 80 + 65},
      {"delta_a = 8*x_pos + 40*y_pos + z_pos;", 11},
      {"const float4 k = 2.0f, m = -k; k *= k + 1; /* six */ delta_a = k; delta_a -= m;", 8},
      {"delta_a = 3/2 + 3.0f/2 + 1e-1f*(float4)(10);", 3.5},
      {"delta_a = (float)1/2 + 2*1/4 + (1 + 2)/2 + 7/2/2 + a*1/2 + 7/-2 + a*-1/3 + trunc(3.0f)/2;",
       0.5 + 0 + 1 + 1 + 4.5 - 3 - 3 + 1.5},
      {"delta_a = a &gt; 5.f &amp;&amp; b &lt; 0 ? fmax(fabs(b), native_sqrt(4.0f)) : -1;", 9},
      {"b = 4; delta_a = b + laplacian_b;", 4},
      {"a = clamp(a, 0.0f, 3.0f); delta_a = a*timestep;", 2 * (3.75 - 9)}};
  for (const auto& [formula, rate] : rates)
    EXPECT_NEAR(after(pattern(rule(formula)), 1, "a")[9], 9 + rate / 2, 1e-12) << formula;
  // The Laplacian has nine points, and wraps: cell 1 has cells 24 to 26 beneath it.
  EXPECT_NEAR(after(pattern(rule("delta_a = laplacian_a;")), 1, "a")[1],
              1 + (4 * (0 + 2 + 9 + 25) + 8 + 10 + 24 + 26 - 20) / 12.0, 1e-12);
}

TEST_F(Ready, TheGeneratorAppliesItsOverlaysInOrder) {
  const std::string span = R"(<point3D x="0" y="0" z="0"/><point3D x="1" y="0" z="0"/>)";
  const std::string all = "<everywhere/>";
  const auto made = [&](const std::string& overlays, const std::string& attributes = "") {
    return after(pattern(rule("", 2, R"(<param name="p">7</param>)") + generator(overlays, attributes)), 0, "a");
  };
  const auto filled = [&](const std::string& fill) { return made(overlay("a", "<add/>" + fill + all)); };
  const auto cells_in = [&](const std::string& shapes) {
    return std::ranges::count(made(overlay("a", R"(<overwrite/><constant value="2"/>)" + shapes)), 2);
  };
  EXPECT_EQ(filled(R"(<parameter name="p"/>)")[5], 7);
  EXPECT_EQ(filled(R"(<linear_gradient val1="1" val2="9">)" + span + "</linear_gradient>")[11], 4);
  EXPECT_DOUBLE_EQ(filled(R"(<radial_gradient val1="0" val2="8">)" + span + "</radial_gradient>")[28], 5);
  EXPECT_DOUBLE_EQ(filled(R"(<sine amplitude="3" phase="0">)" + span + "</sine>")[2], 3);
  EXPECT_DOUBLE_EQ(filled(R"(<gaussian height="2" sigma="0.25"><point3D x="0.5" y="0.5" z="0.5"/></gaussian>)")[22],
                   2 * std::exp(-0.5));
  const std::vector<double> noise = filled(R"(<white_noise low="3" high="4"/>)");
  EXPECT_TRUE(std::ranges::min(noise) >= 3 && std::ranges::max(noise) < 4 &&
              std::ranges::max(noise) - std::ranges::min(noise) > 0.7);
  EXPECT_EQ(cells_in(R"(<rectangle><point3D x="0.2" y="0.2" z="0.9"/><point3D x="0.5" y="0.6" z="1"/></rectangle>)"),
            6);
  EXPECT_EQ(cells_in(R"(<circle radius="0.13"><point3D x="0.5" y="0.5" z="0.5"/></circle><pixel x="0" y="3" z="9"/>)"),
            6);
  const std::string by_b = R"(<other_chemical chemical="b"/>)" + all;
  EXPECT_EQ(made(overlay("a", "<subtract/>" + by_b) + overlay("a", "<multiply/>" + by_b) +
                     overlay("a", R"(<divide/><constant value="4"/>)" + all),
                 R"(zero_first="false")")[6],
            -18);
}

TEST_F(Ready, WhatIsNotSupportedIsRefusedByName) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {R"(<rule type="kernel" name="K"><kernel number_of_chemicals="1">__kernel void f() {}</kernel></rule>)",
       "raw OpenCL kernel"},
      {R"(<rule type="inbuilt" name="Other"/>)", "'inbuilt' rule 'Other'"},
      {rule("if (a.x > 0) delta_a = 1;"), "'if'"},
      {rule("delta_a.x = 1;"), "vector component '.x'"},
      {rule("delta_a = sobelN_a;"), "'sobelN_a'"},
      {rule("delta_a = select(a, b, a > b);"), "function 'select'"},
      {rule("delta_a = a % 2;"), "'%'"},
      {rule("delta_a = a +* b;"), "cannot be translated, at 'da/dt = a + *b'"},
      {rule("", 9), "9 chemicals"},
      {rule("", 3), "stores 2 chemicals"},
      {rule("") + generator(overlay("a", "<add/><perlin_noise/><everywhere/>")), "fill 'perlin_noise'"},
      {rule("") + generator(overlay("z", "<add/><constant value='1'/><everywhere/>")), "chemical 'z'"},
      {rule("", 2, R"(<param name="k">0,5</param>)"), "'k' is '0,5'"},
      {"", "<RD> has no <rule>"}};
  for (const auto& [inside, wanted] : cases)
    EXPECT_THAT(fault(pattern(inside)), testing::AllOf(HasSubstr("pattern.vti: "), HasSubstr(wanted)));
}

TEST_F(Ready, DamagedFilesAreRefused) {
  const std::string whole = pattern(rule("delta_a = b;"));
  std::string deep;
  for (int i = 0; i < 100'000; ++i) deep += "<a b='/>'>";
  std::string huge = whole;
  huge.replace(huge.find("0 7 0 3 0 0"), 11, "0 99999 0 99999 0 99999");
  EXPECT_THAT(fault(pattern(deep)), HasSubstr("limit of 32"));
  EXPECT_THAT(fault(huge), HasSubstr("past the limit"));
  EXPECT_THAT(fault("<?xml version='1.0'?><!DOCTYPE a [<!ENTITY b 'c'>]><VTKFile/>"), HasSubstr("DOCTYPE"));
  EXPECT_THAT(fault("<VTKFile/>"), HasSubstr("not a Ready pattern"));
  for (std::size_t length = 1; length < whole.rfind("</AppendedData") - 12; length += 7)
    EXPECT_NE(fault(whole.substr(0, length)), "") << length;
  // Any outcome but a crash, or an error of another kind, will do.
  std::mt19937 random(3);
  for (int trial = 0; trial < 300; ++trial) {
    std::string text = pattern(rule("delta_a = b;"), static_cast<int>(trial % 3));
    text[text.size() - 1 - random() % 700] = "A/9<\"-"[random() % 6];
    EXPECT_NO_THROW(fault(text)) << text;
  }
}

}  // namespace
}  // namespace dynascope
