// Small dense matrices on the host.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace dynascope::linalg {

template <std::size_t Rows, std::size_t Columns = Rows>
using DenseMatrix = std::array<std::array<double, Columns>, Rows>;

// Solves A x = b, given as [A | b], by Gauss-Jordan elimination. There is no pivoting, so A should be positive
// definite.
template <std::size_t N>
std::array<double, N> solve_augmented(DenseMatrix<N, N + 1> rows) {
  for (std::size_t pivot = 0; pivot < N; ++pivot) {
    for (std::size_t i = 0; i < N; ++i) {
      const double factor = i == pivot ? 0 : rows[i][pivot] / rows[pivot][pivot];
      for (std::size_t j = 0; j <= N; ++j) rows[i][j] -= factor * rows[pivot][j];
    }
  }
  std::array<double, N> solution{};
  for (std::size_t i = 0; i < N; ++i) solution[i] = rows[i][N] / rows[i][i];
  return solution;
}

// Of the leading `size` by `size` block, which must have no negative entry: the 64th root of the norm of its 64th
// power.
template <std::size_t N>
double spectral_radius(DenseMatrix<N> matrix, int size) {
  double logarithm = 0;
  for (int power = 1; power <= 64; power *= 2) {
    double norm = 0;
    for (int row = 0; row < size; ++row)
      norm = std::max(norm, std::accumulate(matrix[row].begin(), matrix[row].begin() + size, 0.0));
    if (norm == 0 || !std::isfinite(norm)) return norm;
    logarithm += std::log(norm) / power;
    DenseMatrix<N> square{};
    for (int i = 0; i < size * size * size; ++i) {
      const int row = i / size / size;
      const int column = i / size % size;
      square[row][column] += matrix[row][i % size] / norm * (matrix[i % size][column] / norm);
    }
    matrix = square;
  }
  return std::exp(logarithm);
}

}  // namespace dynascope::linalg
