// Peaks that stand out from the spectrum around them.
#pragma once

#include <vector>

#include "lagwise/types.hpp"

namespace lagwise {

struct SpectralLine {
  double cycles = 0;    // over the whole series; one unit is one bin of the periodogram
  double power = 0;     // in proportion to the variance that it explains
  double contrast = 0;  // its power over the background's

  // The standard error of `cycles` for a sinusoid in noise, by the Cramér-Rao bound.
  double error() const;
};

// The periodogram of a series whose broad slope was first filtered away.
class WhitenedSpectrum {
 public:
  // `x` has no trend, and may have gaps.
  explicit WhitenedSpectrum(Input x);

  // The series' own power at this many cycles, with the filter undone.
  double power(double cycles) const;

  // The peaks that noise with a smooth spectrum would give in at most the share `level` of
  // series, less the shoulders of higher ones. Strongest first.
  std::vector<SpectralLine> lines(double level) const;

 private:
  double whitened(double cycles) const;
  SpectralLine line_at(size_t index, double level, std::vector<double>& around) const;

  double length_;
  double per_cycle_ = 0;  // grid points
  std::vector<double> grid_;
  std::vector<double> filters_;  // each stands for a factor 1 - φB
};

}  // namespace lagwise
