#include "sim/analysis/tracker.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernels/core/error.h"

namespace dynascope {
namespace {

constexpr int kUnmatched = -1;

struct Partner {
  int label = 0;
  Index cells = 0;
};

Double3 centre_of(const analysis::Moments& moments, const GridShape& grid, Int3 wraps) {
  Double3 place = moments.sum.as<double>() * (1 / static_cast<double>(moments.cells));
  for (int axis = 0; axis < 3; ++axis) {
    if (wraps[axis] != 0) place[axis] -= grid.points[axis] * std::floor((place[axis] + 0.5) / grid.points[axis]);
  }
  return grid.origin + place * grid.spacing;
}

}  // namespace

void Tracker::match() {
  using enum TrackEvent::Kind;
  std::vector<Partner> forwards(state.tracks.size());
  std::vector<Partner> backwards(tracks_.size());
  if (state.labelling && state.labelling->runs().cells == labelling_->runs().cells) {
    for (const analysis::Overlap& overlap : labelling_->overlaps(*state.labelling)) {
      if (state.tracks[overlap.earlier()] == 0 || tracks_[overlap.later()] == 0) continue;
      if (Partner& next = forwards[overlap.earlier()]; overlap.cells > next.cells)
        next = {overlap.later(), overlap.cells};
      if (Partner& last = backwards[overlap.later()]; overlap.cells > last.cells)
        last = {overlap.earlier(), overlap.cells};
    }
  }
  last_track_ = state.last_track;
  for (int label = 1; label < std::ssize(tracks_); ++label) {
    if (tracks_[label] == 0) continue;
    const int before = backwards[label].label;
    const bool goes_on = before != 0 && forwards[before].label == label;
    tracks_[label] = goes_on ? state.tracks[before] : ++last_track_;
    if (!goes_on)
      seen_.events.push_back({before == 0 ? Birth : Split, last_track_, before == 0 ? 0 : state.tracks[before]});
  }
  for (int label = 1; label < std::ssize(state.tracks); ++label) {
    const int after = forwards[label].label;
    if (state.tracks[label] != 0 && tracks_[after] != state.tracks[label])
      seen_.events.push_back({after == 0 ? Death : Merge, state.tracks[label], tracks_[after]});
  }
}

const TrackSample& Tracker::detect(const analysis::Scalars& scalars, const GridShape& grid, const FeatureRule& rule,
                                   const Clock& clock) {
  // A snapshot may still hold the one that was the state's.
  if (labelling_.use_count() != 1) labelling_ = std::make_shared<analysis::Labelling>(executor_);
  labelling_->label(scalars, rule.threshold, rule.around);
  const std::vector<analysis::Moments> moments = labelling_->moments();
  tracks_.assign(moments.size() + 1, 0);
  std::ranges::transform(moments, tracks_.begin() + 1,
                         [&](const analysis::Moments& each) { return each.cells >= rule.min_cells ? kUnmatched : 0; });
  if (const auto count = std::ranges::count(tracks_, kUnmatched); count > static_cast<Index>(kMaxFeatures)) {
    throw InputError(
        fmt::format("there are {} features, and up to {} are tracked. Raise least_cells, or move the threshold", count,
                    kMaxFeatures));
  }
  seen_ = {clock.step, clock.time(), std::pow(grid.spacing, grid.dimensions())};
  match();
  for (std::size_t i = 0; i < moments.size(); ++i) {
    if (tracks_[i + 1] != 0)
      seen_.features.push_back({tracks_[i + 1], moments[i].cells, centre_of(moments[i], grid, rule.around.periodic)});
  }
  std::ranges::sort(seen_.features, {}, &TrackedFeature::track);
  return seen_;
}

void Tracker::keep() {
  const auto rows_of = [](const TrackSample& sample) { return 1 + sample.features.size() + sample.events.size(); };
  std::swap(state.labelling, labelling_);
  state.tracks = tracks_;
  state.last_track = last_track_;
  state.history.push_back(std::make_shared<const TrackSample>(seen_));
  state.rows += rows_of(seen_);
  if (state.rows <= kMaxRows) return;
  auto first_kept = state.history.begin();
  while (state.rows > kMaxRows * 3 / 4) state.rows -= rows_of(**first_kept++);
  state.history.erase(state.history.begin(), first_kept);
  state.has_forgotten = true;
}

Tracker::LabelFields Tracker::label_fields(const analysis::Scalars& scalars, const GridShape& grid,
                                           const FeatureRule& rule) {
  std::vector<float> colours(tracks_.size());
  std::ranges::transform(tracks_, colours.begin(),
                         [](int track) { return static_cast<float>(track == 0 ? 0 : 1 + track % kColours); });
  colours_.assign(colours);
  const Index count = cell_count(grid.points);
  pictures_.reserve_uninitialised(2 * count);
  for_each_cell(executor_, grid.points,
                analysis::WriteFeatureFields{labelling_->runs(), scalars, rule.threshold, colours_.data(),
                                             pictures_.data(), pictures_.data() + count});
  return {{grid, {pictures_.data(), 1}}, {grid, {pictures_.data() + count, 1}}};
}

}  // namespace dynascope
