#include "sim/models/angiogenesis/measured_vessels.h"

#include <fmt/format.h>

#include "kernels/core/error.h"
#include "kernels/vasculature/sprouting.h"
#include "sim/base/text.h"
#include "sim/base/units.h"
#include "sim/formats/network/vessel_reader.h"

namespace dynascope::angiogenesis {
namespace {

using namespace vasculature;

constexpr double kMinRadius = 0.1;
constexpr double kMaxRadius = 2000;
constexpr double kMaxExtent = 1e5;
constexpr double kMaxPressure = 1000;
// Longer segments are divided, so that oxygen can fall along them and sprouts can leave them.
constexpr double kLongestTube = 2 * kTipSegmentLength;
constexpr const char* kUnitHint = "If the file is in another unit, set input.unit";

int longest_axis(Double3 size) {
  const int axis = size.y > size.x ? 1 : 0;
  return size.z > size[axis] ? 2 : axis;
}

class Importer {
 public:
  Importer(MeasuredVessels vessels, const Settings& settings)
      : vessels_(std::move(vessels)), settings_(settings), degrees_(vessels_.points.size()) {}

  InitialCondition run() {
    start_.warnings = vessels_.warnings;
    check_segments();
    fit_tissue();
    const std::vector<double> pressures = boundary_pressures();
    std::vector<int> numbers(vessels_.points.size(), kNone);
    for (std::size_t i = 0; i < numbers.size(); ++i) {
      if (degrees_[i] == 0) continue;
      numbers[i] = start_.plan.add_node(local(vessels_.points[i]));
      if (!std::isnan(pressures[i])) start_.plan.set_boundary_pressure(numbers[i], static_cast<float>(pressures[i]));
    }
    for (int i = 0; i < std::ssize(vessels_.segments); ++i) {
      if (vessels_.radii[i] > 0 && !repeats(i))
        add_segment(i, {numbers[vessels_.segments[i].from], numbers[vessels_.segments[i].to]});
    }
    return std::move(start_);
  }

 private:
  [[nodiscard]] Float3 local(Double3 point) const { return (point - start_.origin).as<float>(); }
  [[nodiscard]] bool repeats(std::size_t i) const { return !vessels_.repeats.empty() && vessels_.repeats[i]; }
  [[nodiscard]] double chord(std::size_t i) const {
    return length(vessels_.points[vessels_.segments[i].to] - vessels_.points[vessels_.segments[i].from]);
  }
  [[nodiscard]] double path(std::size_t i) const {
    return vessels_.lengths.empty() || std::isnan(vessels_.lengths[i]) ? chord(i) : vessels_.lengths[i];
  }

  void check_segments() {
    std::vector<std::string> closed;
    for (std::size_t i = 0; i < vessels_.segments.size(); ++i) {
      if (repeats(i)) continue;
      const std::string& name = vessels_.names[i];
      const double radius = vessels_.radii[i];
      if (radius == 0) {
        closed.push_back(name);
        continue;
      }
      if (std::isnan(radius)) throw InputError(name + " has no radius");
      if (radius < kMinRadius || radius > kMaxRadius) {
        throw InputError(fmt::format("{} has a radius of {} µm, outside {} to {}. {}", name, format_number(radius),
                                     kMinRadius, kMaxRadius, kUnitHint));
      }
      if (!std::isfinite(chord(i))) throw InputError(name + " has an end whose place is not finite");
      if (chord(i) == 0 || path(i) == 0)
        throw InputError(name +
                         " has no length, so its flow is not defined. Make its two ends one node, and remove it");
      if (!(path(i) >= 1e-3 && path(i) <= kMaxExtent))
        throw InputError(fmt::format("{} has a length of {} µm, outside 0.001 to {}. {}", name, format_number(path(i)),
                                     kMaxExtent, kUnitHint));
      for (const int node : {vessels_.segments[i].from, vessels_.segments[i].to}) {
        if (++degrees_[node] > graph::kMaxDegree)
          throw InputError(
              fmt::format("{} ends at a node that is over the limit of {} segments", name, graph::kMaxDegree));
      }
    }
    if (const auto count = std::count(vessels_.repeats.begin(), vessels_.repeats.end(), true); count > 0)
      start_.warnings.push_back(fmt::format("Segments that retrace an earlier one, and are counted once: {}.", count));
    if (std::ranges::count(degrees_, 0) == std::ssize(degrees_))
      throw InputError("it has no segment with a radius above 0");
    if (closed.empty()) return;
    start_.warnings.push_back(fmt::format("With a radius of 0, {}{} can carry no blood, and {} left out.", closed[0],
                                          closed.size() > 1 ? fmt::format(" and {} more", closed.size() - 1) : "",
                                          closed.size() > 1 ? "are" : "is"));
  }

  // Of the nodes with this many segments; or with any, if that is 0.
  [[nodiscard]] Box box_of(int degree) const {
    Box box{{1e300, 1e300, 1e300}, {-1e300, -1e300, -1e300}};
    for (std::size_t i = 0; i < degrees_.size(); ++i) {
      if (degrees_[i] == 0 || (degree != 0 && degrees_[i] != degree)) continue;
      box = {lower_corner(box.low, vessels_.points[i]), upper_corner(box.high, vessels_.points[i])};
    }
    return box;
  }

  void fit_tissue() {
    const Box box = box_of(0);
    const double extent = box.size()[longest_axis(box.size())];
    if (extent > kMaxExtent) {
      throw InputError(fmt::format("it is {} mm across, and the limit is {} mm. {}", format_number(extent / 1000),
                                   kMaxExtent / 1000, kUnitHint));
    }
    const auto [thinnest, widest] = std::ranges::minmax(vessels_.radii);
    if (extent < 2 * widest) {
      throw InputError(
          fmt::format("it is {} µm across, less than its widest vessel. {}, or name the units in its header",
                      format_number(extent), kUnitHint));
    }
    start_.input_sizes = {
        {"Network's size", fmt::format("{} × {} × {} µm", format_number(box.size().x), format_number(box.size().y),
                                       format_number(box.size().z))},
        {"Network's radii", fmt::format("{} to {} µm", format_number(thinnest), format_number(widest))},
        {"Unit where the file names none", settings_.word("input.unit")}};
    const int resolution = settings_.integer("resolution");
    const double margin = settings_.number("input.margin");
    // Rounding to whole cells must leave every vessel inside.
    const double rim = 2 * std::max(margin, (extent + 2 * margin) / resolution / 2);
    start_.grid = grid_over(box.size() + Double3{rim, rim, rim}, resolution);
    start_.origin = (box.low + box.high - start_.grid.size().as<double>()) * 0.5;
  }

  // NaN where the pressure is free.
  std::vector<double> boundary_pressures() {
    std::vector<double> pressures = vessels_.pressures;
    const auto given = std::ranges::count_if(pressures, [](double p) { return !std::isnan(p); });
    if (given == 0) return guessed_pressures();
    // Pressures at every node are a solution, of which only those at the ends are boundary conditions.
    const bool is_result = !vessels_.pressures_are_boundary && given == std::ssize(pressures);
    for (std::size_t i = 0; i < pressures.size(); ++i) {
      if (is_result && degrees_[i] != 1) pressures[i] = kUndefined;
      if (std::abs(pressures[i]) > kMaxPressure) {
        throw InputError(
            fmt::format("the pressure of the node in place {} is {:g} mmHg, beyond {}. If it is in Pa, name its column "
                        "'pressure (Pa)'",
                        i + 1, pressures[i], kMaxPressure));
      }
    }
    return pressures;
  }

  std::vector<double> guessed_pressures() {
    std::vector<double> pressures(degrees_.size(), kUndefined);
    if (std::ranges::count(degrees_, 1) < 2) return pressures;
    if (const int root = vessels_.root; root >= 0) {
      for (std::size_t i = 0; i < pressures.size(); ++i) {
        if (degrees_[i] == 1) pressures[i] = settings_.number("outlet_pressure");
      }
      pressures[root] = settings_.number("inlet_pressure");
      start_.warnings.emplace_back(
          "The file gives no pressures, so the point where its lines start is taken as the inlet, and their ends as "
          "outlets. To choose them, give the points an array boundary_pressure.");
      return pressures;
    }
    const Box ends = box_of(1);
    const int axis = longest_axis(ends.size());
    int inlets = 0;
    int outlets = 0;
    for (std::size_t i = 0; i < pressures.size(); ++i) {
      const double along = (vessels_.points[i][axis] - ends.low[axis]) / ends.size()[axis];
      if (degrees_[i] != 1 || !(along <= 0.1 || along >= 0.9)) continue;
      pressures[i] = settings_.number(along < 0.5 ? "inlet_pressure" : "outlet_pressure");
      ++(along < 0.5 ? inlets : outlets);
    }
    start_.warnings.push_back(
        fmt::format("The file gives no pressures, so ends at low {0} are taken as inlets ({1}) and ends at high {0} as "
                    "outlets ({2}). "
                    "To choose them, give the nodes a column boundary_pressure.",
                    "xyz"[axis], inlets, outlets));
    return pressures;
  }

  void add_segment(int source, Segment ends) {
    NetworkBuilder& plan = start_.plan;
    const Double3 from = vessels_.points[vessels_.segments[source].from];
    const Double3 run = vessels_.points[vessels_.segments[source].to] - from;
    const double pieces = std::ceil(chord(source) / kLongestTube - 1e-6);
    if (static_cast<double>(plan.tubes.size()) + pieces > kMaxVesselSegments)
      throw InputError(fmt::format("in pieces of {} µm it is over the limit of {} segments. {}", kLongestTube,
                                   kMaxVesselSegments, kUnitHint));
    for (int k = 1, last = ends.from; last != ends.to; ++k) {
      const int next = k >= pieces ? ends.to : plan.add_node(local(from + run * (k / pieces)));
      plan.add_tube(std::exchange(last, next), next, static_cast<float>(vessels_.radii[source]), source).length =
          static_cast<float>(path(source) / std::max(pieces, 1.0));
    }
  }

  MeasuredVessels vessels_;
  const Settings& settings_;
  std::vector<int> degrees_;
  InitialCondition start_{};
};

}  // namespace

InitialCondition measured_vessels(const Input& input, const Settings& settings) {
  MeasuredVessels vessels = parse_vessels(*input.bytes, input.path, *unit_ratio(settings.word("input.unit"), "um"));
  try {
    return Importer(std::move(vessels), settings).run();
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", input.path.string(), error.what()));
  }
}

}  // namespace dynascope::angiogenesis
