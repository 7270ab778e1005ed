// What a sweep is to run: a scene, the parameters that vary, and the cases that follow from them.
#pragma once

#include "sim/analysis/spectra.h"
#include "sim/scene/scene.h"

namespace dynascope::sweep {

constexpr Index kMaxCases = 100'000;

struct Factor {
  std::string key;
  std::vector<Value> values;  // none if it is sampled or searched between these two
  double low = 0;
  double high = 0;
  bool is_logarithmic = false;

  // Whether it has an order of convergence.
  [[nodiscard]] bool refines() const {
    return values.size() >= 3 && (key == "resolution" || key.ends_with("time_step"));
  }
};

// "KEY=A,B,C", "KEY=FROM:TO:COUNT" or "KEY=FROM:TO". Either range may end in ":log". Throws InputError.
Factor parse_factor(const std::string& text, const Settings& parameters);

// A text or a pattern that varies would set some of the `chosen` numbers anew. Each of those becomes a list of one
// value.
std::vector<std::string> with_kept_values(std::vector<std::string> vary, const Settings& parameters,
                                          const Changes& chosen);

// What a fit aims at: a metric's value at the end, or its curve over time.
struct Target {
  std::string metric;
  double value = 0;
  Points curve;
  std::string column;  // of the table that the curve was read from
};

// "METRIC=VALUE" or "METRIC=FILE". Throws InputError.
Target parse_target(const std::string& text, const SimulationType& type);

struct Request {
  std::vector<std::string> vary;
  Index samples = 0;
  Index seeds = 1;
  // With targets it is a fit.
  std::vector<Target> targets;
  Index population = 0;  // 0 to suit the number of factors
  Index generations = 30;
};

struct Case {
  Index number;
  Changes values;
  std::uint64_t seed;
};

class Plan {
 public:
  // Each case runs to the scene's end. Throws InputError for an empty or an enormous sweep, or a bad factor.
  Plan(Scene scene, Request request);

  [[nodiscard]] const Scene& scene() const { return scene_; }
  [[nodiscard]] const Request& request() const { return request_; }
  [[nodiscard]] const std::vector<Factor>& factors() const { return factors_; }
  [[nodiscard]] bool is_fit() const { return !request_.targets.empty(); }
  // Of a fit, the most.
  [[nodiscard]] Index count() const { return count_; }
  // None for a fit. Seeds change fastest, then the samples, and then the last list.
  [[nodiscard]] std::vector<Case> cases() const;
  // That fraction of the way along a factor's range.
  [[nodiscard]] Value value_at(const Factor& factor, double fraction) const;
  // Throws InputError if its values do not go together.
  [[nodiscard]] Scene scene_of(const Case& one) const;
  // The metrics, and then "PROBE.COLUMN" for each probe's values.
  [[nodiscard]] std::vector<Quantity> measures() const;
  [[nodiscard]] std::vector<std::string> warnings() const;
  // Whether it gets a thumbnail: with the first seed, unless only the seed varies.
  [[nodiscard]] bool is_pictured(const Case& one) const { return factors_.empty() || one.seed == scene_.seed; }

 private:
  void count_cases();
  void check_targets();

  Scene scene_;
  Request request_;
  std::vector<Factor> factors_;
  Index count_ = 0;
};

// As a person would type it, with no quotes round a word.
std::string plain_text(const Value& value);

}  // namespace dynascope::sweep
