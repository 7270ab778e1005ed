#include "sim/models/geometry/geometry.h"

#include <fmt/format.h>

#include "kernels/core/error.h"
#include "sim/base/text.h"
#include "sim/engine/run.h"
#include "sim/formats/points/point_settings.h"
#include "sim/models/geometry/builder.h"
#include "sim/models/geometry/derived_lines.h"
#include "sim/models/geometry/exported.h"

namespace dynascope::geometry {
namespace {

const std::vector<Output>& outputs() {
  using enum Quantity::Kind;
  using enum Quantity::On;
  static const std::vector<Output> all = {
      {Output::Type::Surface,
       {"mesh", "Mesh"},
       {{"height", "Height"},
        {"area", "Triangle area", "", Magnitude, false, Triangles, true},
        {"smallest_angle", "Smallest angle", "°", Magnitude, false, Triangles}}},
      {Output::Type::Surface,
       {"voronoi", "Voronoi diagram"},
       {{"left_site", "Point on the left", "", Category, false, Lines},
        {"right_site", "Point on the right", "", Category, false, Lines}}},
      {Output::Type::Surface, {"contours", "Contours"}, {{"level", "Level", "", Magnitude, false, Lines}}}};
  return all;
}

double bytes_for(const Settings& settings, double points, double segments, double corners) {
  // The points, the search for repeats, the attributes, and two frames of it all.
  double each = sizeof(Double3) + Sorter::kBytesPerItem + 22 + 110;
  if (settings.word("task") == "delaunay" && settings.flag("voronoi"))
    each += 3 * DerivedLines::kBytesPerLine + (segments > 0 ? Triangulation::kBytesPerPoint : 0);
  return points * each + Builder::bytes_needed(settings, points, segments, corners);
}

double bytes_needed(const Settings& settings) {
  const std::string& generator = settings.word("generator");
  const double points = generator == "file" ? 0 : settings.integer("count");
  return bytes_for(settings, points, generator == "islands" ? points : 0,
                   generator == "sphere" || generator == "ring" ? points : points / 20);
}

class Geometry : public Simulation {
 public:
  Geometry(Executor& executor, const Setup& setup)
      : executor_(executor),
        settings_(setup.settings),
        source_(executor, setup),
        builder_(executor, settings_, source_),
        sorter_(executor),
        is_used_(executor),
        heights_(executor),
        shapes_(executor),
        voronoi_(executor),
        contours_(executor) {
    check_room(settings_);
    clock_.set_time_step(1);
  }

  void advance(Index most) override {
    if (source_.advance_motion()) {
      clock_.is_finished = true;
      start_again();
      result_mesh();
    } else if (clock_.is_finished) {
      clock_.step += most - 1;
    }
    ++clock_.step;
    if (clock_.is_finished) return;
    cache_ = {};
    clock_.is_finished = built().is_finished();
  }

  void apply(const Settings& settings) override {
    check_room(settings);
    const Settings before = std::exchange(settings_, settings);
    cache_.contours.reset();
    if (!source_.apply(settings) && before["keep"] == settings["keep"]) return;
    builder_.constrain(settings, source_);
    start_again();
  }

  void paint(const Stroke& stroke) override {
    source_.paint(stroke);
    start_again();
  }

  // The result follows from the rest, and is listed so that the hash covers it.
  void list_state(StateVisitor& visitor) override {
    Index is_finished = clock_.is_finished ? 1 : 0;
    visitor.value("finished", is_finished);
    clock_.is_finished = is_finished != 0;
    source_.list_state(visitor);
    if (visitor.overwrites()) start_again();
    IndexedMesh& result = result_mesh();
    const Index built_triangles = result.triangles.count;
    visitor.value("triangle_count", result.triangles.count);
    if (source_.file() != nullptr && std::exchange(result.triangles.count, built_triangles) != built_triangles)
      throw InputError("its triangles are not those of its input. Repeat the run from its scene.toml");
    visitor.records("triangles", result.triangles.resize(result.triangles.count), result.triangles.count);
    visitor.value("line_count", result.lines.count);
    visitor.records("lines", result.lines.resize(result.lines.count), result.lines.count);
  }

  std::optional<std::string> fault() override {
    if (!(faults() > 0)) return std::nullopt;
    return fmt::format("the exact checker found {} faults; the first is that {}. Please report this with the scene",
                       faults(), cache_.report->first);
  }

  std::vector<double> metrics() override {
    const IndexedMesh& result = result_mesh();
    const auto vertices = static_cast<double>(count_vertices());
    const auto triangles = static_cast<double>(result.triangles.count);
    const auto lines = static_cast<double>(result.lines.count);
    const Delaunay* delaunay = builder_.delaunay();
    const auto only_if = [](bool applies, double value) { return applies ? value : kUndefined; };
    // Euler's formula gives these for a disc or a sphere, which the inside of a boundary need not be.
    const bool is_whole = delaunay == nullptr || !delaunay->constraints().keeps_inside || lines == 0;
    const bool has_z = source_.file() != nullptr ? source_.file()->dimensions == 3 : source_.has_heights();
    double edges = result.dimensions == 3 ? 1.5 * triangles : lines;
    if (delaunay != nullptr) edges = vertices + triangles - 1;
    return {vertices,
            triangles,
            totals().area,
            only_if(delaunay == nullptr, result.dimensions == 3 ? totals().volume : 0),
            only_if(delaunay != nullptr && has_z, totals().surface_area),
            only_if(is_whole, edges),
            only_if(is_whole && result.dimensions == 2, 2 * vertices - 2 - triangles),
            only_if(delaunay != nullptr, result.dimensions == 2 ? lines : 0),
            only_if(delaunay != nullptr, static_cast<double>(count_crossings())),
            static_cast<double>(count_repeats()),
            source_.file() != nullptr ? static_cast<double>(source_.file()->skipped_rows) : 0,
            only_if(triangles > 0, totals().smallest_angle),
            faults()};
  }

  [[nodiscard]] Changes chosen() const override {
    return offers("contours") && cache_.totals ? Changes{{"contour_interval", interval()}} : Changes{};
  }
  [[nodiscard]] std::map<std::string, std::vector<std::string>> choices() const override {
    if (source_.file() == nullptr) return {};
    return {{"class", class_choices(source_.file()->classes)}};
  }

  [[nodiscard]] std::vector<Derived> derived() const override {
    const Double3 size = bounds().size();
    std::vector<Derived> rows = {
        {"Input points", std::to_string(source_.own_count())},
        {"Extent", fmt::format("{} × {} × {}", format_number(size.x), format_number(size.y), format_number(size.z))}};
    if (source_.file() != nullptr) rows.push_back({"Unit", source_.scale().unit});
    if (builder_.delaunay() != nullptr)
      rows.push_back({"Segments", std::to_string(builder_.delaunay()->constraints().segments.size())});
    if (offers("contours") && cache_.totals) rows.push_back({"Contour interval", format_number(interval())});
    if (source_.file() != nullptr && !source_.file()->coordinate_system.empty())
      rows.push_back({"Coordinate system", quote(source_.file()->coordinate_system)});
    return rows;
  }

  // Of the result as the metrics last saw it.
  [[nodiscard]] std::vector<std::string> warnings() const override {
    std::vector<std::string> found;
    if (const PointFile* file = source_.file()) {
      found = file->warnings;
      std::ranges::copy(omission_warnings(file->skipped_rows, std::ssize(file->flagged_points)),
                        std::back_inserter(found));
      if (file->dimensions == 2 && file->segments.empty() && !file->point_columns.empty())
        found.emplace_back("The points have no heights. If a column holds them, name it z, in the file or in columns.");
    }
    if (cache_.repeats > 0) {
      found.push_back(fmt::format("Duplicate points merged: {}.{}", *cache_.repeats,
                                  source_.is_planar() && source_.has_heights()
                                      ? " Of those with the same x and y, the first gives the height."
                                      : ""));
    }
    if (const int spanned = cache_.dimensions.value_or(3);
        clock_.is_finished && spanned < (source_.is_planar() ? 2 : 3)) {
      constexpr std::array kCases = {"there is only one distinct point, so that is the result",
                                     "the points are collinear, so there are edges but no triangles",
                                     "the points are coplanar, so the hull is a flat polygon with no volume"};
      found.push_back(fmt::format("Degenerate input: {}.", kCases.at(spanned)));
    }
    if (const Delaunay* delaunay = builder_.delaunay(); delaunay != nullptr && delaunay->constraints().keeps_inside) {
      if (delaunay->constraints().segments.empty())
        found.emplace_back("There are no segments to be inside, so the whole hull is kept.");
      if (cache_.dimensions == 2 && cache_.triangles == 0)
        found.emplace_back("The segments enclose nothing, so keep = inside leaves no triangles.");
    }
    if (const double wanted = settings_.number("contour_interval");
        offers("contours") && cache_.totals && wanted > 0 && wanted < interval())
      found.push_back(
          fmt::format("contour_interval = {} would give too many lines, so {} is used.", wanted, interval()));
    return found;
  }

  [[nodiscard]] Box bounds() const override { return source_.bounds(); }
  [[nodiscard]] bool offers(const std::string& output) const override {
    if (output == "mesh") return true;
    return builder_.delaunay() != nullptr && settings_.flag(output) && (output == "voronoi" || source_.has_heights());
  }

  SurfaceView surface(const std::string& name) override {
    if (name == "voronoi") return remembered(cache_.voronoi, [&] { return trace_voronoi(); });
    if (name == "mesh") return remembered(cache_.mesh, [&] { return describe_mesh(); });
    totals();
    return remembered(cache_.contours,
                      [&] { return contours_.contours(result_mesh(), interval() * source_.scale().factors.z); });
  }

  Features features(const std::string& name) override {
    Features fetched = fetch_features(executor_, output_named(outputs(), name), surface(name));
    if (name != "mesh") return with_ends_joined(std::move(fetched), source_);
    if (builder_.delaunay() != nullptr) fetched.holes = builder_.delaunay()->hole_seeds();
    return with_input_columns(std::move(fetched), source_);
  }

 private:
  // Cached properties of the current result.
  struct Cache {
    std::optional<int> dimensions;
    std::optional<Index> triangles, vertices, repeats;
    std::optional<Totals> totals;
    std::optional<CheckResult> report;
    std::optional<SurfaceView> mesh, voronoi, contours;
  };

  template <class T, class Make>
  static T& remembered(std::optional<T>& slot, Make make) {
    return slot ? *slot : slot.emplace(make());
  }

  void check_room(const Settings& settings) const {
    const Features* file = source_.file();
    const auto points = static_cast<double>(source_.own_count());
    const double needed = file != nullptr
                              ? bytes_for(settings, points, static_cast<double>(file->segments.size()), points / 20)
                              : bytes_needed(settings);
    const std::size_t room = free_memory(executor_.backend()) + executor_.allocated_bytes();
    if (needed <= static_cast<double>(room)) return;
    if (file == nullptr) check_fits(simulation_type(), settings, executor_.backend(), room);
    throw TooLargeError(fmt::format("the input's {} points need {} of memory, and {} is free. About {:.0f} would fit",
                                    source_.own_count(), format_bytes(needed), format_bytes(static_cast<double>(room)),
                                    0.95 * points * static_cast<double>(room) / needed));
  }

  // The construction is deferred until the result is next needed, so a burst of edits costs one construction.
  void start_again() {
    is_started_ = false;
    cache_ = {};
  }

  // Once a result has been finished, it stays so through edits.
  Builder& built() {
    if (!is_started_) builder_.start(source_.cloud());
    // If a round fails, the next call starts afresh.
    is_started_ = false;
    builder_.take_rounds(clock_.is_finished ? std::numeric_limits<Index>::max() : clock_.step);
    is_started_ = true;
    return builder_;
  }

  IndexedMesh& result_mesh() {
    IndexedMesh& result = built().result_mesh();
    cache_.dimensions = result.dimensions;
    cache_.triangles = result.triangles.count;
    return result;
  }

  ProjectedPoints places() { return {result_mesh().cloud.points, source_.is_planar()}; }
  const Totals& totals() {
    return remembered(cache_.totals, [&] {
      return reduce(executor_, result_mesh().triangles.count, SumTriangles{places(), result_mesh().triangles.data()});
    });
  }
  // In the unit of the file's heights.
  [[nodiscard]] double interval() const {
    const CoordinateScale& scale = source_.scale();
    Totals totals = *cache_.totals;
    totals.rise /= scale.factors.z;
    return contour_interval(settings_.number("contour_interval"),
                            {scale.undone(bounds().low), scale.undone(bounds().high)}, totals, *cache_.triangles);
  }

  Index count_vertices() {
    return remembered(cache_.vertices, [&] {
      const IndexedMesh& result = result_mesh();
      is_used_.reserve_uninitialised(result.cloud.count);
      is_used_.fill_bytes(0);
      for_each(executor_, 3 * result.triangles.count,
               MarkCorners{reinterpret_cast<const int*>(result.triangles.data()), is_used_.data()});
      for_each(executor_, 2 * result.lines.count,
               MarkCorners{reinterpret_cast<const int*>(result.lines.data()), is_used_.data()});
      return std::max<Index>(reduce(executor_, result.cloud.count, CountMarked{is_used_.data()}).value, 1);
    });
  }

  Index count_repeats(Cloud cloud) {
    const ProjectedPoints all{cloud.points, source_.is_planar()};
    for_each(executor_, cloud.count, KeyByHash{all, sorter_.prepare(cloud.count)});
    return reduce(executor_, cloud.count, CountRepeats{all, sorter_.sort()}).value;
  }
  Index count_repeats() {
    return remembered(cache_.repeats, [&] { return count_repeats(source_.cloud()); });
  }
  // A crossing may round to a point that is already there.
  Index count_crossings() {
    const Index made = result_mesh().cloud.count - source_.cloud().count;
    return made == 0 ? 0 : made - (count_repeats(result_mesh().cloud) - count_repeats());
  }

  double faults() {
    if (!settings_.flag("check") || !clock_.is_finished) return kUndefined;
    return static_cast<double>(remembered(cache_.report, [&] { return built().prepare_check()(); }).faults);
  }

  SurfaceView describe_mesh() {
    const IndexedMesh& result = result_mesh();
    const Index triangles = result.triangles.count;
    float* heights = source_.has_heights() ? heights_.resize(result.cloud.count) : nullptr;
    float* areas = shapes_.resize(2 * triangles);
    if (heights != nullptr) for_each(executor_, result.cloud.count, WriteHeights{result.cloud.points, heights});
    for_each(executor_, triangles, WriteShapes{places(), result.triangles.data(), areas, areas + triangles});
    return {result.cloud.count,
            result.lines.count,
            triangles,
            result.cloud.points,
            result.lines.data(),
            result.triangles.data(),
            {heights, areas, areas + triangles}};
  }

  SurfaceView trace_voronoi() {
    const Delaunay& delaunay = *built().delaunay();
    if (delaunay.constraints().segments.empty()) return voronoi_.voronoi(delaunay.triangulation(), bounds());
    if (!unconstrained_) unconstrained_.emplace(executor_);
    unconstrained_->start(source_.cloud(), false);
    unconstrained_->insert_all();
    return voronoi_.voronoi(*unconstrained_, bounds());
  }

  Executor& executor_;
  Settings settings_;
  PointSource source_;
  Builder builder_;
  bool is_started_ = false;
  Cache cache_;
  Sorter sorter_;
  Buffer<std::uint8_t> is_used_;
  Collection<float> heights_, shapes_;
  DerivedLines voronoi_, contours_;
  std::optional<Triangulation> unconstrained_;
};

void adopt_input(Scene& scene) {
  scene.parameters.set("generator", "file");
  // Constrained inputs are maps, so they are seen from above.
  const std::array flat = {".xy", ".node", ".poly", ".geojson", ".json", ".shp"};
  const bool is_map = std::ranges::count(flat, extension_of(scene.input->path)) > 0;
  if (is_map) look_from_above(scene.view.settings);
  scene.view.settings.set("zoom", 1.0);
  // A cloud is seen through its hull, and a dense survey is not speckled with its own points.
  const bool wraps = scene.parameters.word("task") == "hull";
  for (Layer& layer : scene.view.layers) {
    if (layer.type == "triangles" && wraps) layer.settings.set("filled", is_map);
    if (layer.type == "triangles" && wraps) layer.settings.set("edges", 0.0);
    if (layer.type == "points" && !wraps) layer.settings.set("visible", scene.input->bytes->size() < 50'000);
  }
}

}  // namespace

SimulationType simulation_type() {
  std::vector<InputKind> inputs;
  for (const std::string& extension : feature_extensions())
    inputs.push_back({extension, extension == ".pcd" ? "geometry/hull" : "geometry/delaunay"});
  static const SimulationFactory factory{
      .size_key = "count", .bytes_needed = bytes_needed, .create = [](Executor& executor, const Setup& setup) {
        return std::make_unique<Geometry>(executor, setup);
      }};
  return {
      .name = "geometry",
      .schema = schema(),
      .metrics = {{"vertices", "Vertices"},
                  {"triangles", "Triangles"},
                  {"area", "Area"},
                  {"volume", "Volume"},
                  {"surface_area", "Area with heights"},
                  {"edges", "Edges"},
                  {"boundary_points", "Boundary points"},
                  {"constrained_edges", "Constrained edges"},
                  {"crossings", "Crossings"},
                  {"duplicates", "Duplicates merged"},
                  {"skipped_rows", "Rows skipped"},
                  {"smallest_angle", "Smallest angle", "°"},
                  {"faults", "Checker faults"}},
      .outputs = outputs(),
      .guide = guide(),
      .input = {.kinds = inputs, .reading_keys = point_file_keys(), .replaced_key = "generator", .adopt = adopt_input},
      .added_keys = {.reading = first_point_file_reading()},
      .brush = {{"drag", "add"}, "", wants_planar},
      .finishes = true,
      .factory = &factory,
  };
}

}  // namespace dynascope::geometry
