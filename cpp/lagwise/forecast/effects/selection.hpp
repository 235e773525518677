// Choosing a regression's columns one by one.
#pragma once

#include "lagwise/forecast/effects/partialling.hpp"

namespace lagwise::forecast {

struct Selection {
  std::vector<Column> columns;
  // For each, the share that is added to its sum of squares: the weaker its evidence, the more.
  std::vector<double> ridges;
  // The variance of what is left, and the share of the rows that count as independent.
  double variance = 0, independent = 1;
};

// The columns to choose from, partialled out. They serve every problem with the same rows.
struct Candidates {
  Candidates(const Problem& problem, const std::vector<Column>& all);

  std::span<const Column> columns;
  std::vector<std::vector<double>> x;
};

// Forward selection by a pivoted Cholesky factorisation.
Selection select(const Problem& problem, const Candidates& from);

}  // namespace lagwise::forecast
