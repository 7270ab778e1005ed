#include "kernels/geometry/delaunay.h"

#include <algorithm>
#include <numeric>
#include <string>

#include "kernels/core/error.h"

namespace dynascope::geometry {
namespace {

// Passes of cutting: crossings come to light a share at a time, and rounding may add some.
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
      stretches_(executor),
      fences_(executor),
      lost_in_(executor),
      edge_keys_(executor),
      claims_(executor),
      missing_(executor),
      spare_(executor),
      parents_(executor),
      labels_(executor),
      spreading_(executor) {}

Fencing Delaunay::fencing() const {
  return {triangulation_.plane(), stretches_.data(), fences_.data(), keys_.data(), edge_keys_.data()};
}

Regions Delaunay::regions() const { return {triangulation_.plane().edges, {parents_.data()}, labels_.data()}; }

void Delaunay::upload_pieces() {
  const std::vector<Segment>& pieces = cut_.pieces.empty() ? outline_.segments : cut_.pieces;
  executor_.upload(pieces_.resize(std::ssize(pieces)), pieces.data(), pieces.size() * sizeof(Segment));
  const bool needs_keys = outline_.keeps_inside && std::ranges::any_of(outline_.polygons, [](int p) { return p >= 0; });
  std::vector<std::uint64_t> keys(needs_keys ? pieces.size() : 0);
  for (std::size_t i = 0; i < keys.size(); ++i)
    keys[i] = polygon_key(outline_.polygons[cut_.pieces.empty() ? i : cut_.parents[i]]);
  keys_ = Buffer<std::uint64_t>(executor_, keys);
}

void Delaunay::constrain(Outline outline) {
  outline_ = std::move(outline);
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
    if (outline_.keeps_inside) label_regions();
    stage_ = Stage::Finished;
  }
}

void Delaunay::start_segments() {
  const Index points = triangulation_.cloud().count;
  segment_round_ = 0;
  reset(fences_, 3 * points, 0);
  reset(claims_, 3 * points, 0);
  reset(lost_in_, pieces_.count, 0);
  if (has_polygons()) reset(edge_keys_, 3 * points, 0);
  stretches_.reserve_uninitialised(pieces_.count);
  for_each(executor_, pieces_.count,
           StartStretches{pieces_.data(), triangulation_.vertices(), triangulation_.homes(), static_cast<int>(points),
                          stretches_.data()});
  compact(executor_, {pieces_.count}, FollowEdges{fencing()}, missing_.reset(pieces_.count));
  missing_.size();
}

void Delaunay::insert_segments() {
  const Items missing = missing_.items();
  const Claims claims{claims_.data(), lost_in_.data(), ++segment_round_};
  compact(executor_, missing, ClaimTriangles{fencing(), claims}, spare_.reset(missing.max_count));
  if (spare_.size() > 0) note_crossings();
  compact(executor_, missing, CarveStretches{fencing(), claims, triangulation_.edges_to_check()}, {});
  triangulation_.restore_delaunay(4 * missing.max_count + 4096, fences_.data());
  compact(executor_, missing, FollowEdges{fencing()}, spare_.reset(missing.max_count));
  std::swap(missing_, spare_);
  missing_.size();
}

void Delaunay::note_crossings() {
  const Items blocked = spare_.items();
  Collection<Segment> found(executor_);
  collector_.collect(blocked.max_count, EmitCrossings{fencing(), blocked.list.items}, found);
  if (std::ssize(crossings_) + found.count + std::ssize(cut_.pieces) / 2 >
      kMaxCrossings + std::ssize(outline_.segments))
    throw InputError("the segments cross more often than the limit of " + std::to_string(kMaxCrossings) + " times");
  std::ranges::copy(found.to_host(), std::back_inserter(crossings_));
  for_each(executor_, blocked.max_count, SkipToNextVertex{fencing(), blocked.list.items});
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
      cut_ = {downloaded(executor_, cloud.points, cloud.count), outline_.segments, std::vector<int>(pieces_.count)};
      std::iota(cut_.parents.begin(), cut_.parents.end(), 0);
    }
    std::ranges::sort(crossings_, {}, [](Segment pair) { return std::pair(pair.from, pair.to); });
    cut_.cut(outline_.segments, std::exchange(crossings_, {}));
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
  spreading_.reset(has_polygons() ? edges : 1, has_polygons() ? edges : 1);
  for_each(executor_, edges, JoinRegions{regions(), fences_.data()});
  compact(executor_, {edges}, OpenRegions{regions(), fences_.data(), has_polygons()}, spreading_.input());
  const SpreadLabels spread{regions(), edge_keys_.data()};
  spreading_.run(pieces_.count, spread, spread);
  const Buffer<Double3> holes(executor_, outline_.holes);
  for_each(executor_, holes.size(), OpenHoles{regions(), triangulation_.plane(), holes.data(), triangulation_.homes()});
  executor_.wait();
}

std::vector<Double3> Delaunay::hole_seeds() {
  if (!is_trimmed()) return outline_.holes;
  Collection<Double3> seeds(executor_);
  collector_.collect(6 * triangulation_.cloud().count, EmitHoleSeeds{regions(), triangulation_.plane().points}, seeds);
  return seeds.to_host();
}

// The edges between neighbours on the line.
void Delaunay::collect_line(Figure& figure) {
  const std::vector<Double3> points = downloaded(executor_, figure.cloud.points, figure.cloud.count);
  const auto place = [&](int i) { return in_plan(points[i]); };
  std::vector<int> order(points.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::less(), place);
  order.erase(std::ranges::unique(order, {}, place).begin(), order.end());
  std::vector<Segment> lines;
  for (std::size_t i = 1; i < order.size(); ++i) lines.push_back({order[i - 1], order[i]});
  executor_.upload(figure.lines.resize(std::ssize(lines)), lines.data(), lines.size() * sizeof(Segment));
}

void Delaunay::collect(Figure& figure, bool only_kept) {
  figure.cloud = triangulation_.cloud();
  figure.dimensions = triangulation_.dimensions();
  figure.triangles.resize(0);
  figure.lines.resize(0);
  if (figure.dimensions < 2) return collect_line(figure);
  const bool is_fenced = stage_ != Stage::Points && pieces_.count > 0;
  const HalfEdges edges = triangulation_.plane().edges;
  const int* labels = triangulation_.labels();
  collector_.collect(figure.cloud.count, EmitTriangles{only_kept && is_trimmed() ? regions() : Regions{edges}, labels},
                     figure.triangles);
  if (is_fenced) collector_.collect(figure.cloud.count, EmitFences{edges, fences_.data(), labels}, figure.lines);
}

}  // namespace dynascope::geometry
