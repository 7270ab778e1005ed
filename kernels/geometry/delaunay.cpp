#include "kernels/geometry/delaunay.h"

#include <algorithm>
#include <numeric>
#include <string>

#include "kernels/core/error.h"

namespace dynascope::geometry {
namespace {

// The limit on passes that split segments: each finds only some of the crossings, and rounding may add more.
constexpr int kMaxPasses = 200;

template <class T>
void reset(Buffer<T>& buffer, Index size, int byte) {
  buffer.reserve_uninitialised(size);
  buffer.fill_bytes(byte);
}

// Random, so that the keys of different polygons do not cancel, and with the lowest bit left for Regions.
std::uint64_t polygon_key(int polygon) {
  const RandomWords words = philox({{static_cast<std::uint32_t>(polygon)}}, 0);
  return polygon < 0 ? 0 : (std::uint64_t{words.word[0]} << 32U | words.word[1]) << 1U;
}

}  // namespace

Delaunay::Delaunay(Executor& executor)
    : executor_(executor),
      triangulation_(executor),
      collector_(executor),
      cut_points_(executor),
      pieces_(executor),
      keys_(executor),
      subsegments_(executor),
      edge_segments_(executor),
      lost_in_(executor),
      edge_keys_(executor),
      reservations_(executor),
      missing_(executor),
      spare_(executor),
      parents_(executor),
      labels_(executor),
      propagation_(executor) {}

ConstraintEdges Delaunay::constraint_edges() const {
  return {triangulation_.view(), subsegments_.data(), edge_segments_.data(), keys_.data(), edge_keys_.data()};
}

Regions Delaunay::regions() const { return {triangulation_.view().edges, {parents_.data()}, labels_.data()}; }

void Delaunay::upload_pieces() {
  const std::vector<Segment>& pieces = cut_.pieces.empty() ? constraints_.segments : cut_.pieces;
  executor_.upload(pieces_.resize(std::ssize(pieces)), pieces.data(), pieces.size() * sizeof(Segment));
  const bool needs_keys =
      constraints_.keeps_inside && std::ranges::any_of(constraints_.polygons, [](int p) { return p >= 0; });
  std::vector<std::uint64_t> keys(needs_keys ? pieces.size() : 0);
  for (std::size_t i = 0; i < keys.size(); ++i)
    keys[i] = polygon_key(constraints_.polygons[cut_.pieces.empty() ? i : cut_.parents[i]]);
  keys_ = Buffer<std::uint64_t>(executor_, keys);
}

void Delaunay::constrain(Constraints constraints) {
  constraints_ = std::move(constraints);
  cut_ = {};
  upload_pieces();
}

void Delaunay::start(Cloud cloud) {
  if (!std::exchange(cut_, {}).pieces.empty()) upload_pieces();
  crossings_.clear();
  triangulation_.start(cloud, pieces_.count > 0);
  stage_ = triangulation_.dimensions() < 2 ? Stage::Finished : Stage::Points;
}

void Delaunay::take_round() {
  if (stage_ == Stage::Points) {
    triangulation_.insert_round();
    if (!triangulation_.has_all_points()) return;
    stage_ = pieces_.count > 0 ? Stage::Segments : Stage::Finished;
    if (stage_ == Stage::Segments) start_segments();
  } else if (missing_.items().max_count > 0) {
    insert_segments();
  } else {
    cut_until_none_cross();
    if (constraints_.keeps_inside) label_regions();
    stage_ = Stage::Finished;
  }
}

void Delaunay::start_segments() {
  const Index points = triangulation_.cloud().count;
  segment_round_ = 0;
  reset(edge_segments_, 3 * points, 0);
  reset(reservations_, 3 * points, 0);
  reset(lost_in_, pieces_.count, 0);
  if (has_polygons()) reset(edge_keys_, 3 * points, 0);
  subsegments_.reserve_uninitialised(pieces_.count);
  for_each(executor_, pieces_.count,
           StartSubsegments{pieces_.data(), triangulation_.vertices(), triangulation_.containers(),
                            static_cast<int>(points), subsegments_.data()});
  compact(executor_, {pieces_.count}, FollowEdges{constraint_edges()}, missing_.reset(pieces_.count));
  missing_.size();
}

void Delaunay::insert_segments() {
  const Items missing = missing_.items();
  const Reservations reservations{reservations_.data(), lost_in_.data(), ++segment_round_};
  compact(executor_, missing, ReserveTriangles{constraint_edges(), reservations}, spare_.reset(missing.max_count));
  if (spare_.size() > 0) record_crossings();
  compact(executor_, missing, InsertSubsegments{constraint_edges(), reservations, triangulation_.edges_to_check()}, {});
  triangulation_.restore_delaunay(4 * missing.max_count + 4096, edge_segments_.data());
  compact(executor_, missing, FollowEdges{constraint_edges()}, spare_.reset(missing.max_count));
  std::swap(missing_, spare_);
  missing_.size();
}

void Delaunay::record_crossings() {
  const Items blocked = spare_.items();
  Collection<Segment> found(executor_);
  collector_.collect(blocked.max_count, EmitCrossings{constraint_edges(), blocked.list.items}, found);
  if (std::ssize(crossings_) + found.count + std::ssize(cut_.pieces) / 2 >
      kMaxCrossings + std::ssize(constraints_.segments))
    throw InputError("the segments cross more often than the limit of " + std::to_string(kMaxCrossings) + " times");
  std::ranges::copy(found.to_host(), std::back_inserter(crossings_));
  for_each(executor_, blocked.max_count, SkipToNextVertex{constraint_edges(), blocked.list.items});
}

// A rounded crossing can lie on either side of any edge near it, so everything is triangulated afresh around them.
void Delaunay::cut_until_none_cross() {
  for (int pass = 0; !crossings_.empty(); ++pass) {
    if (pass == kMaxPasses) {
      throw InputError("segments that almost coincide still cross after " + std::to_string(kMaxPasses) +
                       " passes of cutting. Round the coordinates, or remove the near repeats");
    }
    if (pass == 0) {
      const Cloud cloud = triangulation_.cloud();
      cut_ = {downloaded(executor_, cloud.points, cloud.count), constraints_.segments, std::vector<int>(pieces_.count)};
      std::iota(cut_.parents.begin(), cut_.parents.end(), 0);
    }
    std::ranges::sort(crossings_, {}, [](Segment pair) { return std::pair(pair.from, pair.to); });
    cut_.cut(constraints_.segments, std::exchange(crossings_, {}));
    cut_points_.assign(cut_.points);
    upload_pieces();
    triangulation_.start({cut_points_.data(), std::ssize(cut_.points)}, true);
    triangulation_.insert_all();
    for (start_segments(); missing_.items().max_count > 0;) insert_segments();
  }
}

void Delaunay::label_regions() {
  const Index edges = 3 * triangulation_.cloud().count;
  parents_.reserve_uninitialised(2 * edges);
  for_each(executor_, 2 * edges, graph::MakeSets{parents_.data()});
  reset(labels_, 2 * edges, 0);
  propagation_.reset(has_polygons() ? edges : 1, has_polygons() ? edges : 1);
  for_each(executor_, edges, JoinRegions{regions(), edge_segments_.data()});
  compact(executor_, {edges}, LabelOutside{regions(), edge_segments_.data(), has_polygons()}, propagation_.input());
  const PropagateLabels propagate{regions(), edge_keys_.data()};
  propagation_.run(pieces_.count, propagate, propagate);
  const Buffer<Double3> holes(executor_, constraints_.holes);
  for_each(executor_, holes.size(),
           LabelHoles{regions(), triangulation_.view(), holes.data(), triangulation_.containers()});
  executor_.wait();
}

std::vector<Double3> Delaunay::hole_seeds() {
  if (!is_trimmed()) return constraints_.holes;
  Collection<Double3> seeds(executor_);
  collector_.collect(6 * triangulation_.cloud().count, EmitHoleSeeds{regions(), triangulation_.view().points}, seeds);
  return seeds.to_host();
}

// The edges between neighbours on the line.
void Delaunay::collect_line(IndexedMesh& mesh) {
  const std::vector<Double3> points = downloaded(executor_, mesh.cloud.points, mesh.cloud.count);
  const auto place = [&](int i) { return project_xy(points[i]); };
  std::vector<int> order(points.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::less(), place);
  order.erase(std::ranges::unique(order, {}, place).begin(), order.end());
  std::vector<Segment> lines;
  for (std::size_t i = 1; i < order.size(); ++i) lines.push_back({order[i - 1], order[i]});
  executor_.upload(mesh.lines.resize(std::ssize(lines)), lines.data(), lines.size() * sizeof(Segment));
}

void Delaunay::collect(IndexedMesh& mesh, bool only_kept) {
  mesh.cloud = triangulation_.cloud();
  mesh.dimensions = triangulation_.dimensions();
  mesh.triangles.resize(0);
  mesh.lines.resize(0);
  if (mesh.dimensions < 2) return collect_line(mesh);
  const bool is_constrained = stage_ != Stage::Points && pieces_.count > 0;
  const HalfEdges edges = triangulation_.view().edges;
  const int* labels = triangulation_.labels();
  collector_.collect(mesh.cloud.count, EmitTriangles{only_kept && is_trimmed() ? regions() : Regions{edges}, labels},
                     mesh.triangles);
  if (is_constrained)
    collector_.collect(mesh.cloud.count, EmitConstraintEdges{edges, edge_segments_.data(), labels}, mesh.lines);
}

}  // namespace dynascope::geometry
