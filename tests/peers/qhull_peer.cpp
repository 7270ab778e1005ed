// Qhull's Delaunay triangulation and hulls, with SciPy's options. It has no constraints, and writes no corners. See
// geometry_peer.h.
#include <libqhull_r/qhull_ra.h>

#include "geometry_peer.h"

namespace {

void solve_with_qhull(Problem& problem) {
  const int dimensions = problem.task == "hull3" ? 3 : 2;
  std::vector<double> coordinates;
  for (const auto& point : problem.points)
    coordinates.insert(coordinates.end(), point.begin(), point.begin() + dimensions);
  std::string options = problem.task == "delaunay" ? "qhull d Qbb Qc Qz Q12 Qt" : "qhull Qt";
  qhT state;
  qh_zero(&state, stderr);
  Problem::timed([&] {
    const auto count = static_cast<int>(problem.points.size());
    if (qh_new_qhull(&state, dimensions, count, coordinates.data(), 0, options.data(), nullptr, stderr) != 0)
      throw std::runtime_error("Qhull failed");
  });
}

}  // namespace

int main(int count, char** words) { return solve(count, words, solve_with_qhull); }
