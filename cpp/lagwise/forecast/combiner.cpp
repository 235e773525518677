#include "lagwise/forecast/combiner.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "lagwise/forecast/doubts.hpp"

namespace lagwise::forecast {
namespace {

// The places of the first layers. Any hidden ones follow, then the head and the persistence.
enum Place : std::uint8_t { kTraits, kSeries, kContext, kDependence, kDecay, kStep };

// Steps go through the network this many at a time.
constexpr size_t kBlock = 8 * kRowsTogether;
// Besides a logit for each member: three gates, the median's shift, the log odds that a doubted
// level lasts, the patterns' shares below and
// above it, and the log of a factor on each gap.
constexpr size_t kGates = 3, kOtherOutputs = kGates + 2 + (2 * kPatterns) + kGaps;

constexpr size_t rounded_up(size_t count, size_t multiple) {
  return (count + multiple - 1) / multiple * multiple;
}

struct Matrix {
  Matrix(size_t count, size_t width)
      : rows(rounded_up(count, kRowsTogether)), columns(width), values(rows * width) {}

  std::span<float> operator[](size_t row) { return {&values[row * columns], columns}; }

  size_t rows, columns;
  std::vector<float> values;
};

Matrix through(const Layer& layer, const Matrix& x) {
  Matrix out(x.rows, layer.padded);
  dispatch([&]<Isa isa> {
    apply_layer<isa>(layer, {x.values.data(), x.rows, x.columns},
                     {out.values.data(), out.rows, out.columns});
  });
  return out;
}

void rectify(Matrix& x) {
  for (float& value : x.values) value = std::max(value, 0.0F);
}

// x += max(x W + b, 0)
void add_residual(const Layer& layer, Matrix& x) {
  const Matrix change = through(layer, x);
  for (size_t i = 0; i < x.values.size(); ++i) x.values[i] += std::max(change.values[i], 0.0F);
}

void subtract_largest(std::span<float> logits) {
  const float largest = std::ranges::max(logits);
  for (float& logit : logits) logit -= largest;
}

double total(std::span<const float> values) {
  return std::reduce(values.begin(), values.end(), 0.0);
}

// From the head's outputs for one step, which are overwritten, to its quantiles and weights.
void read_head(const StepFeatures& step, std::span<float> head, Output quantiles, Output weights) {
  const size_t count = step.members.size();
  const auto logits = head.first(count), gates = head.subspan(count, kGates);
  const auto shares = head.subspan(count + kGates + 2, 2 * kPatterns);
  const auto stretch = head.subspan(count + kOtherOutputs - kGaps, kGaps);
  const double shift = head[count + kGates] / 4;
  for (size_t m = 0; m < count; ++m) {
    logits[m] += (gates[0] * step.inputs[count + m]) + (gates[1] * step.inputs[(2 * count) + m]) +
                 (gates[2] * std::abs(step.inputs[m]));
  }
  for (const auto part : {logits, shares.first(kPatterns), shares.last(kPatterns)}) {
    subtract_largest(part);
  }
  for (float& value : stretch) value = std::clamp(value, -8.0F, 4.0F);
  dispatch([&]<Isa isa> { exponentiate<isa>(head); });

  const double sum = total(logits);
  const double mean = std::inner_product(logits.begin(), logits.end(), step.members.begin(), 0.0);
  for (size_t m = 0; m < weights.size(); ++m) weights[m] = logits[m] / sum;
  const auto gap = [&](size_t i) {
    const auto side = i < kMedian ? shares.first(kPatterns) : shares.last(kPatterns);
    double mixed = 0;
    for (size_t p = 0; p < kPatterns; ++p) mixed += side[p] * step.patterns[p][i];
    return step.unit * stretch[i] * mixed / total(side);
  };
  quantiles[kMedian] = step.centre + (step.unit * ((mean / sum) + shift));
  for (size_t i = kMedian; i < kGaps; ++i) quantiles[i + 1] = quantiles[i] + gap(i);
  for (size_t i = kMedian; i-- > 0;) quantiles[i] = quantiles[i + 1] - gap(i);
}

double logistic(double x) { return 1 / (1 + std::exp(-x)); }
double softplus(double x) { return std::log1p(std::exp(x)); }

}  // namespace

Layer::Layer(Table<const float> parameters)
    : inputs(parameters.rows - 1),
      outputs(parameters.columns),
      padded(rounded_up(outputs, kOutputMultiple)),
      weights(parameters.rows * padded) {
  require(parameters.rows > 1 && outputs > 0, "a layer is empty");
  for (size_t i = 0; i <= inputs; ++i) std::ranges::copy(parameters[i], &weights[i * padded]);
}

Combiner::Combiner(std::vector<Layer> layers) : layers_(std::move(layers)) {
  const size_t count = layers_.size();
  require(count >= kStep + 3 && layers_[kDecay].outputs == 3, "the combiner lacks layers");
  const size_t width = layers_[kTraits].outputs;
  for (size_t i = kSeries; i < count; ++i) {
    const size_t inputs = i == kDependence ? layers_[kTraits].inputs : width;
    const bool last = i == kDecay || i + 2 >= count;
    require((i == kStep || layers_[i].inputs == inputs) && (last || layers_[i].outputs == width),
            "the combiner's layers do not fit");
  }
}

void Combiner::combine(Features& features, Steps steps, const Combination& out) const {
  const Layer &first = layers_[kStep], &head = layers_[layers_.size() - 2];
  const char* const outdated = "the combiner was trained for other members: run training/train.py";
  require(layers_[kTraits].inputs == features.traits().size(), outdated);
  require(head.outputs == features.members().members() + kOtherOutputs, outdated);
  Matrix traits(1, layers_[kTraits].inputs);
  std::ranges::copy(features.traits(), traits.values.begin());
  Matrix series = through(layers_[kTraits], traits);
  rectify(series);
  add_residual(layers_[kSeries], series);
  Matrix context = through(layers_[kContext], series),
         dependence = through(layers_[kDependence], traits);
  rectify(dependence);
  Matrix decay = through(layers_[kDecay], dependence);

  double lasting = 1;
  std::vector<StepFeatures> block(std::min(steps.size(), kBlock));
  for (size_t start = 0; start < steps.size(); start += kBlock) {
    const size_t count = std::min(steps.size() - start, kBlock);
    Matrix inputs(count, first.inputs);
    for (size_t i = 0; i < count; ++i) {
      features.of_step(start + i, block[i]);
      require(block[i].inputs.size() == first.inputs, outdated);
      std::ranges::copy(block[i].inputs, inputs[i].begin());
    }
    Matrix state = through(first, inputs);
    for (size_t i = 0; i < count; ++i) {
      std::ranges::transform(state[i], context[0], state[i].begin(), std::plus());
    }
    rectify(state);
    for (size_t k = kStep + 1; k + 2 < layers_.size(); ++k) add_residual(layers_[k], state);
    Matrix outputs = through(head, state), persistence = through(layers_.back(), state);
    for (size_t i = 0, j = start; i < count; ++i, ++j) {
      const auto h = static_cast<double>(steps[j]);
      // A level that has not lasted does not come back.
      lasting = std::min(lasting, logistic(outputs[i][features.members().members() + kGates + 1]));
      read_head(block[i], outputs[i], out.quantiles[j],
                out.weights.rows > 0 ? out.weights[j] : Output());
      const Doubt doubt{lasting, features.furthest_error(), features.unchanged(j), block[i].centre};
      allow_for_doubts(features.series(), steps[j], doubt, out.quantiles[j]);
      out.loading[j] = logistic(persistence[i][0] + decay[0][2]);
      out.time[j] = (softplus(decay[0][0]) * std::log(h)) + (softplus(decay[0][1]) * h);
    }
  }
}

}  // namespace lagwise::forecast
