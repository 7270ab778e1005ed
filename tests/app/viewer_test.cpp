// The light viewer, driven through the X server.
#include <gtest/gtest.h>

#include "tests/support/files.h"

namespace dynascope {
namespace {

TEST(Viewer, OpensTakesInputAndQuits) {
  if (std::getenv("DISPLAY") == nullptr || !has_program("xdotool")) GTEST_SKIP() << "no display, or no xdotool";
  Process viewer(program({"view", "angiogenesis/sprouts-2d"}));
  std::string window;
  ASSERT_TRUE(eventually([&] {
    window = Process({"xdotool", "search", "--onlyvisible", "--pid", std::to_string(viewer.id())}).wait().out;
    return !window.empty();
  }));
  window.resize(window.find('\n'));
  const Outcome input = Process({"xdotool", "windowfocus", "--sync",  window,      "mousemove", "--window",
                                 window,    "300",         "300",     "mousedown", "1",         "mousemove_relative",
                                 "60",      "40",          "mouseup", "1",         "click",     "4",
                                 "key",     "space",       "period",  "r",         "f",         "Tab",
                                 "q"})
                            .wait();
  ASSERT_EQ(input.status, 0) << input.err;
  const Outcome outcome = viewer.wait();
  EXPECT_EQ(outcome.status, 0) << outcome.err;
}

}  // namespace
}  // namespace dynascope
