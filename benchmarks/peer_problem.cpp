#include "benchmarks/peer_problem.h"

#include <fmt/format.h>

#include <array>
#include <fstream>

namespace dynascope::geometry {

PeerProblem::PeerProblem(std::span<const Double3> points, std::span<const Segment> segments)
    : file_(std::filesystem::temp_directory_path() / fmt::format("dynascope-{}.points", fmt::ptr(this)),
            points.size_bytes()) {
  const std::array<Index, 2> counts = {std::ssize(points), std::ssize(segments)};
  std::ofstream stream(file_.temporary(), std::ios::binary);
  for (const std::span<const std::byte> part :
       {std::as_bytes(std::span<const Index>(counts)), std::as_bytes(points), std::as_bytes(segments)})
    stream.write(reinterpret_cast<const char*>(part.data()), std::ssize(part));
  if (!stream.flush()) file_.fail(errno);
}

}  // namespace dynascope::geometry
