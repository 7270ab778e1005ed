// Reads a measured network of vessels. A damaged file is refused, never read in part.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/core/network.h"
#include "sim/base/files.h"

namespace dynascope {

constexpr std::size_t kMaxVesselSegments = 4'000'000;

// In µm and mmHg. Numbers are as the file gives them, and so may be zero, negative or NaN.
struct MeasuredVessels {
  std::vector<Double3> points;
  std::vector<double> pressures;        // NaN where none is given; empty if the file has none
  bool pressures_are_boundary = false;  // by their name
  std::vector<Segment> segments;
  std::vector<double> radii;
  std::vector<double> lengths;     // empty if the file has none
  std::vector<std::string> names;  // of the segments, for messages
  // For each segment, whether it only retraces an earlier one. Empty if none does.
  std::vector<bool> repeats;
  int root = -1;  // the point where all of a tree's centre lines start, if there is one
  std::vector<std::string> warnings;
};

// Of a .vtp file, or of tables of nodes and segments. `unit` is that of lengths which name none, in µm. Throws
// InputError, naming the file and the place.
MeasuredVessels parse_vessels(std::string_view bytes, const Path& name, double unit = 1);

// As read_file. A table comes with its companion, as nodes.csv does with segments.csv.
std::string read_vessel_files(const Path& path, std::size_t max_bytes);
// Whether a .csv file, or its companion, has a table of segments.
bool holds_vessels(const Path& path);

// What the two formats share. Their errors leave out the file's name.

// A column's or an array's name, in lower-case letters and digits, and the unit that ended it.
struct Heading {
  explicit Heading(std::string_view text);

  // What to multiply by. These throw InputError for a unit of another kind.
  [[nodiscard]] double to_micrometres(double otherwise) const;
  [[nodiscard]] double to_mmhg() const;
  // 1 for a radius, a half for a diameter.
  [[nodiscard]] std::optional<double> to_radius() const;

  std::string stem;
  std::string unit;

 private:
  std::optional<double> micrometres_;
  std::optional<double> mmhg_;
};

// The place of the radius or diameter among these, or -1. A plain name comes before one such as "mean radius". Throws
// InputError if that leaves several.
int find_radius(const std::vector<Heading>& headings);
// Of a segment, from those of its ends. A bad one is not averaged away.
inline double mean_radius(double a, double b) { return a <= 0 || b <= 0 ? min(a, b) : (a + b) / 2; }

// Makes one node of the points that lie at the same place.
void join_equal_points(MeasuredVessels& vessels);
// Then marks the segments that join the same two nodes as an earlier one, and are as long.
void mark_repeats(MeasuredVessels& vessels);

MeasuredVessels parse_vessel_tables(const std::vector<std::string_view>& texts, double unit);
bool has_segment_table(std::string_view text);
MeasuredVessels parse_vessel_vtp(std::string_view bytes, double unit);

}  // namespace dynascope
