// What the geometry peers share. Usage: PEER delaunay|hull2|hull3 INPUT [OUTPUT]
//
// The input is two 64-bit counts, then three doubles for each point and two 32-bit integers for each segment. A peer
// prints the seconds that it took, and writes the corners of its triangles, or of its hull, as 32-bit integers. After
// 100 seconds it prints "inf" and stops.
#pragma once

#include <unistd.h>

#include <array>
#include <chrono>
#include <csignal>
#include <cstdint>
#include <cstdio>
#include <fstream>
#include <functional>
#include <string>
#include <vector>

struct Problem {
  std::string task;
  bool wants_corners;
  std::vector<std::array<double, 3>> points;
  std::vector<std::array<int, 2>> segments;
  std::vector<int> corners;

  // Only this part counts.
  static void timed(const std::function<void()>& work) {
    std::signal(SIGALRM, [](int) { _exit(write(STDOUT_FILENO, "inf\n", 4) == 4 ? 0 : 1); });
    alarm(100);
    const auto start = std::chrono::steady_clock::now();
    work();
    alarm(0);
    std::printf("%.6f\n", std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
};

inline int solve(int count, char** words, void (*solver)(Problem&)) {
  if (count < 3) return 2;
  try {
    std::ifstream input(words[2], std::ios::binary);
    input.exceptions(std::ios::failbit);
    const auto read = [&](auto& values) {
      input.read(reinterpret_cast<char*>(values.data()), std::ssize(values) * sizeof(values[0]));
    };
    std::array<std::int64_t, 2> counts{};
    read(counts);
    Problem problem{words[1], count > 3};
    problem.points.resize(counts[0]);
    problem.segments.resize(counts[1]);
    read(problem.points);
    read(problem.segments);
    solver(problem);
    if (problem.wants_corners) {
      std::ofstream(words[3], std::ios::binary)
          .write(reinterpret_cast<const char*>(problem.corners.data()), std::ssize(problem.corners) * 4);
    }
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s: %s\n", words[0], error.what());
    return 1;
  }
}
