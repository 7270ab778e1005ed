#include "sim/analysis/spectra.h"

#include <algorithm>
#include <bit>
#include <kissfft/kissfft.hh>
#include <numbers>
#include <numeric>

#include "kernels/analysis/spectrum_kernels.h"
#include "kernels/core/buffer.h"

namespace dynascope {
namespace {

using analysis::Complex;
using Line = std::vector<std::complex<double>>;

constexpr std::size_t kMinSamples = 16;
// Of the variance in fixed point. A window can gather up to 19 times the variance, and the sum must stay below 2^63.
constexpr double kUnits = 0x1p58;

double hann(double i, double count) { return 1 - std::cos(2 * std::numbers::pi * (i + 0.5) / count); }

std::vector<double> evenly_spread(const Points& series, double from, double interval, std::size_t count) {
  std::vector<double> values(count);
  auto after = series.begin() + 1;
  for (std::size_t i = 0; i < count; ++i) {
    const double time = from + static_cast<double>(i) * interval;
    while (after->first < time && after + 1 != series.end()) ++after;
    values[i] = std::lerp(after[-1].second, after->second, (time - after[-1].first) / (after->first - after[-1].first));
  }
  return values;
}

void transform_on_cpu(const Executor& executor, Int3 points, Complex* values) {
  for (int axis = 0; axis < 3; ++axis) {
    const int length = points[axis];
    if (length == 1) continue;
    const Index stride = cell_index(points, unit_step(axis));
    const Index lines = cell_count(points) / length;
#pragma omp parallel num_threads(executor.threads())
    {
      const kissfft<double> fourier(length, false);
      Line in(length);
      Line out(length);
#pragma omp for
      for (Index line = 0; line < lines; ++line) {
        Complex* first = values + line / stride * stride * length + line % stride;
        for (int i = 0; i < length; ++i) in[i] = {first[i * stride].real, first[i * stride].imaginary};
        fourier.transform(in.data(), out.data());
        for (int i = 0; i < length; ++i)
          first[i * stride] = {static_cast<float>(out[i].real()), static_cast<float>(out[i].imag())};
      }
    }
  }
}

void transform(Executor& executor, Int3 points, Complex* values) {
  if constexpr (kCudaBuilt) {
    if (executor.on_gpu()) return analysis::transform_on_gpu(executor, points, values);
  }
  transform_on_cpu(executor, points, values);
}

// Each has a mean square of 1.
std::vector<float> tapers_for(Int3 points, Int3 periodic) {
  std::vector<float> tapers;
  for (int axis = 0; axis < 3; ++axis) {
    const bool is_tapered = periodic[axis] == 0 && points[axis] > 2;
    for (int i = 0; i < points[axis]; ++i)
      tapers.push_back(is_tapered ? static_cast<float>(hann(i, points[axis]) / std::sqrt(1.5)) : 1);
  }
  return tapers;
}

}  // namespace

SeriesSpectrum series_spectrum(const Points& series) {
  if (series.size() < 2 * kMinSamples) return {};
  const double from = (series.front().first + series.back().first) / 2;
  const std::size_t count = std::ranges::count_if(series, [&](const auto& point) { return point.first >= from; });
  if (count < kMinSamples) return {};
  const double interval = (series.back().first - from) / static_cast<double>(count - 1);
  const std::vector<double> values = evenly_spread(series, from, interval, count);
  const double mean = std::reduce(values.begin(), values.end()) / static_cast<double>(count);
  // Padding draws the peaks finely enough for a parabola to find their tops.
  Line in(std::bit_ceil(3 * count));
  Line out(in.size());
  for (std::size_t i = 0; i < count; ++i)
    in[i] = (values[i] - mean) * hann(static_cast<double>(i), static_cast<double>(count));
  kissfft<double>(in.size(), false).transform(in.data(), out.data());
  const double gap = 1 / (interval * static_cast<double>(in.size()));
  SeriesSpectrum spectrum;
  for (std::size_t i = 1; i <= in.size() / 2; ++i)
    spectrum.amplitudes.emplace_back(static_cast<double>(i) * gap, 2 * std::abs(out[i]) / static_cast<double>(count));
  const auto top = std::ranges::max_element(spectrum.amplitudes, {}, &Points::value_type::second);
  const bool swings = top->second > 1e-6 * std::abs(mean) && top->first * (series.back().first - from) >= 2;
  if (!swings || top + 1 == spectrum.amplitudes.end()) return spectrum;
  const double below = std::log(top[-1].second / top->second);
  const double above = std::log(top[1].second / top->second);
  spectrum.frequency = top->first + gap * (below - above) / (2 * (below + above));
  return spectrum;
}

Points field_spectrum(Executor& executor, const analysis::Scalars& scalars, double spacing, Int3 periodic) {
  const Int3 points = scalars.points;
  const int longest = std::max({points.x, points.y, points.z});
  const double width = 2 * std::numbers::pi / (longest * spacing);
  const Buffer<float> tapers(executor, tapers_for(points, periodic));
  const Buffer<Complex> modes(executor, cell_count(points));
  Buffer<std::int64_t> shells(executor, longest + 1);
  Points spectrum;
  for (int shell = 1; shell <= longest; ++shell) spectrum.emplace_back(shell * width, 0);
  for (int component = 0; component < scalars.samples.components; ++component) {
    if (scalars.samples.components > 1 && scalars.component != analysis::Scalars::kLength &&
        scalars.component != component)
      continue;
    const analysis::Scalars part{scalars.samples, points, component};
    const analysis::BoxSums sums =
        reduce_cells(executor, points, analysis::SumBox{part, {}, {-1, -1, -1}, points.as<double>()});
    if (!(sums.high > sums.low)) continue;
    const double span = double{sums.high} - sums.low;
    for_each_cell(executor, points,
                  analysis::ApplyWindow{part, sums.sum / sums.weight, 1 / span, tapers.data(), modes.data()});
    transform(executor, points, modes.data());
    shells.fill_bytes(0);
    for_each_cell(executor, points,
                  analysis::AddToShells{modes.data(), points, kUnits / std::pow(modes.size(), 2), shells.data()});
    const std::vector<std::int64_t> found = shells.to_host();
    for (int shell = 1; shell <= longest; ++shell)
      spectrum[shell - 1].second += static_cast<double>(found[shell]) / kUnits * span * span / width;
  }
  // No mode lies beyond the grid's corner.
  spectrum.resize(std::lround(longest * std::sqrt(GridShape{points}.dimensions()) / 2));
  return spectrum;
}

}  // namespace dynascope
