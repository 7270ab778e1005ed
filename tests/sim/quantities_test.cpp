// Values with units, and values that vary with time.
#include <gmock/gmock.h>

#include <numbers>

#include "sim/base/time_function.h"
#include "sim/base/units.h"
#include "sim/scene/registry.h"
#include "sim/scene/scene_file.h"
#include "tests/support/files.h"

namespace dynascope {
namespace {

using testing::HasSubstr;

Parameter in_unit(const std::string& unit, const Value& initial = 0.0) {
  return {.key = "key", .initial = initial, .low = -1e9, .high = 1e9, .unit = unit, .varies_in_time = true};
}

TEST(Quantities, ConvertToTheParametersUnit) {
  const std::vector<std::tuple<const char*, const char*, double>> cases = {
      {"7 cm", "m", 0.07},        {"7cm", "m", 0.07},      {"2 IN", "m", 0.0508},     {"0.2 mm", "µm", 200},
      {"300 rpm", "rev/s", 5},    {"5 rev/s", "rpm", 300}, {"5 Hz", "rpm", 300},      {"300 rpm", "Hz", 5},
      {"3 L/min", "m³/s", 5e-5},  {"36 km/h", "m/s", 10},  {"5 MPa", "Pa", 5e6},      {"5 mPa", "Pa", 5e-3},
      {"0.5 GPa", "Pa", 5e8},     {"1 cSt", "m²/s", 1e-6}, {"2 cP", "mPa s", 2},      {"12 h", "days", 0.5},
      {"1 g/cm3", "kg/m³", 1000}, {"3.6 t/h", "kg/s", 1},  {"30 deg", "°", 30},       {"40 %", "", 0.4},
      {"1 mm^2/s", "m²/s", 1e-6}, {"2 /h", "1/day", 48},   {"64 cells", "cells", 64}, {"-1e3 mm", "m", -1}};
  for (const auto& [text, unit, wanted] : cases) {
    Parameter parameter = in_unit(unit);
    parameter.varies_in_time = false;
    EXPECT_EQ(refusal([&] { EXPECT_EQ(as_number(parameter.parsed(text)), wanted) << text; }), "");
  }
  EXPECT_NEAR(as_number(in_unit("rpm").parsed("1 rad/s")), 30 / std::numbers::pi, 1e-12);
  EXPECT_EQ(in_unit("m", Double3{}).parsed(R"(["1 cm", 2, 3 mm])"), Value(Double3{0.01, 2, 0.003}));
}

TEST(Quantities, OfAnotherDimensionAreRefused) {
  const auto refused = [](const char* text, const char* unit) {
    return refusal([&] { std::ignore = in_unit(unit).parsed(text); });
  };
  EXPECT_EQ(refused("5 kg", "m"), "key = '5 kg' is in 'kg', which does not convert to m");
  EXPECT_THAT(refused("5 s", "Hz"), HasSubstr("does not convert"));
  EXPECT_THAT(refused("20 degC", "K"), HasSubstr("does not convert"));
  EXPECT_THAT(refused("5 %", "°"), HasSubstr("does not convert"));
  EXPECT_THAT(refused("5 cm", ""), HasSubstr("takes no unit"));
  EXPECT_THAT(refused("5 blorgs", "m"), HasSubstr("unknown unit"));
  EXPECT_THAT(refused("1,5 cm", "m"), HasSubstr("has a comma"));
  EXPECT_THAT(refused("5e9 km", "m"), HasSubstr("out of range"));
}

TEST(Quantities, EveryDeclaredUnitTakesItsOwnName) {
  for (const std::string& preset : preset_names()) {
    const Scene scene = load_preset(preset);
    for (const Parameter& parameter : scene.parameters.schema().parameters()) {
      if (!std::holds_alternative<double>(parameter.initial)) continue;
      EXPECT_EQ(parameter.parsed(to_toml(parameter.initial) + " " + parameter.unit), parameter.initial)
          << parameter.key;
    }
  }
  EXPECT_EQ(parse_scene("simulation = 'angiogenesis'\nend.time = '36 h'", "a.toml").end.time, 1.5);
}

TEST(TimeFunctions, FollowFormulasAndTables) {
  const auto at = [](const Parameter& parameter, const char* text, double time) {
    return TimeFunction(parameter, parameter.parsed(text)).at(time);
  };
  const Parameter rpm = in_unit("rpm");
  EXPECT_EQ(at(rpm, "60 * min(t, 2)", 0.5).x, 30);
  EXPECT_EQ(at(rpm, "60 * min(t, 2)", 5).x, 120);
  for (const auto& [time, wanted] : {std::pair(0.0, 0), {1.5, 30}, {2.0, 60}, {32.0, 90}, {99.0, 120}})
    EXPECT_EQ(at(rpm, "[[1, 0], [2, 60], [62 s, 2 Hz]]", time).x, wanted);
  const Parameter velocity = in_unit("m/s", Double3{});
  EXPECT_EQ(at(velocity, "[t, 0, max(1, t)]", 3), (Double3{3, 0, 3}));
  EXPECT_EQ(at(velocity, "[[0, 0, 0, 0], [2, 2, 4, 6]]", 1), (Double3{1, 2, 3}));
  for (const char* bad :
       {"60 * x * t", "sin(t", "1 / t", "[[1, 0], [1, 5]]", "[[0, 1, 2]]", "[[0, 1 kg]]", "[t, t, t]"})
    EXPECT_THAT(refusal([&] { at(rpm, bad, 0); }), testing::StartsWith("key = ")) << bad;
  EXPECT_THAT(refusal([&] { at(rpm, "exp(t)", 30); }), HasSubstr("outside its range"));
}

}  // namespace
}  // namespace dynascope
