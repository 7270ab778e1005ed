// Follows a field's features from one sample to the next, by their overlaps.
//
// Two features are one track if each is the other's largest overlap. Any other new one has split from its largest
// overlap, or is born; any other old one has merged into its own, or has died.
#pragma once

#include <memory>

#include "kernels/analysis/labelling.h"
#include "kernels/core/clock.h"
#include "sim/base/outputs.h"

namespace dynascope {

struct TrackedFeature {
  int track;  // from 1
  Index cells;
  Double3 centre;
};

struct TrackEvent {
  enum class Kind : std::uint8_t { Birth, Death, Split, Merge };
  Kind kind;
  int track;
  int other = 0;  // what it split from, or merged into
};

struct TrackSample {
  Index step;
  double time;
  double cell_size;  // a length, an area or a volume
  std::vector<TrackedFeature> features;
  std::vector<TrackEvent> events;
};

struct FeatureRule {
  analysis::Threshold threshold;
  analysis::Neighbourhood around;
  Index min_cells = 1;
};

class Tracker {
 public:
  static constexpr std::size_t kMaxFeatures = 200'000;
  static constexpr std::size_t kMaxRows = 4'000'000;
  static constexpr int kColours = 12;

  // All of its state. A copy is cheap, and later samples leave it as it was.
  struct State {
    std::shared_ptr<analysis::Labelling> labelling;
    std::vector<int> tracks;  // by label; 0 for one that is left out
    int last_track = 0;
    std::vector<std::shared_ptr<const TrackSample>> history;
    std::size_t rows = 0;
    bool has_forgotten = false;  // its earliest samples, for lack of room
  };

  struct LabelFields {
    FieldView excess;   // positive within features
    FieldView colours;  // from 1 to kColours there, and otherwise 0
  };

  explicit Tracker(Executor& executor) : executor_(executor), colours_(executor), pictures_(executor) {}

  // These throw InputError if there are too many features. `detect` compares with the last sample, and changes nothing.
  const TrackSample& detect(const analysis::Scalars& scalars, const GridShape& grid, const FeatureRule& rule,
                            const Clock& clock);
  // Records the last detection as a sample.
  void keep();
  // Of the last detection, which must have been of these values.
  LabelFields label_fields(const analysis::Scalars& scalars, const GridShape& grid, const FeatureRule& rule);

  State state;

 private:
  void match();

  Executor& executor_;
  std::shared_ptr<analysis::Labelling> labelling_;
  std::vector<int> tracks_;
  int last_track_ = 0;
  TrackSample seen_{};
  Buffer<float> colours_;
  Buffer<float> pictures_;
};

}  // namespace dynascope
