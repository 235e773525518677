// Days that stand out year after year, and the holidays that were given.
//
// An event either changes a day by a fixed share, or takes it part of the way to the quietest day
// of the week, as a holiday makes a Monday like a Sunday. Evidence is a likelihood ratio under
// Student's t with four degrees of freedom, so one wild day proves little.
#include <algorithm>
#include <cmath>
#include <queue>

#include "lagwise/forecast/effects/daily_deviations.hpp"
#include "lagwise/forecast/effects/rules.hpp"
#include "lagwise/forecast/order_statistics.hpp"

namespace lagwise::forecast {
namespace {

using Units = std::vector<Position>;

// An event's size varies from year to year by about this share; a week's by more, since a date
// moves through it.
constexpr double kVariation = 0.2, kWeeklyVariation = 0.35;
// The evidence that a familiar day needs, and the day next to an event.
constexpr double kFamiliarPenalty = 4, kNeighbourPenalty = 3;
constexpr int kDaysBeforeEaster = 49, kDaysAfterEaster = 60;
// Longer runs of days are stretches.
constexpr int kLongestEvent = 13;

struct Estimate {
  double size = 0, spread = 0, evidence = -kInfinity;
  // The evidence without the most telling year.
  double others = -kInfinity;
  bool towards_quietest = false;
  // Σ (pattern / noise)², the precision of the size.
  double precision = 0;
  // The occurrences that were observed.
  int count = 0;
  // The share of the size that is expected again. The past loses all of it, or the members would
  // repeat the rest.
  double recurring = 1;
};

struct Event {
  Rule rule;
  Estimate estimate;
  double penalty;
  bool familiar;
  // The evidence of the run of days that it lies in, which shows what the whole run is tied to.
  double run = 0;

  // One year is enough only for a familiar day and the days next to one, while there is no second.
  double margin() const {
    const bool once = estimate.count == 1 && familiar;
    return std::min(estimate.evidence, once ? estimate.evidence - 1 : 4 * estimate.others) -
           penalty;
  }
  bool operator<(const Event& other) const {
    return estimate.evidence + run - penalty < other.estimate.evidence + other.run - other.penalty;
  }
};

double surprise(double z) { return 2.5 * std::log1p(z * z / 4); }

class Search {
 public:
  Search(const Drivers& drivers, Effects& effects)
      : drivers_(drivers),
        effects_(effects),
        data_(drivers, effects),
        almanac_(data_.first - 8, drivers.days.back() + kDaysAfterEaster + 15, drivers.holidays),
        taken_(data_.unit_of(drivers.days.back()) + 1) {}

  void run() {
    if (data_.noise == 0) return;
    add_holidays();
    if (std::ssize(data_.deviations) * data_.span > 370) propose_all();
    while (!queue_.empty()) {
      Event event = queue_.top();
      queue_.pop();
      // Its days may have been taken since, so it is judged again.
      event.estimate = estimate(units_of(event.rule));
      if (event.margin() <= 0) continue;
      event.run = evidence_around(event.rule);
      if (!queue_.empty() && event < queue_.top()) {
        queue_.push(event);
      } else {
        // What stood out once was partly chance, in that year's size and in its noise.
        const double variation = data_.span > 1 ? kWeeklyVariation : kVariation;
        if (event.estimate.count == 1 && event.estimate.size > 0)
          event.estimate.recurring = 1 - std::pow(variation, 2) - (1 / event.estimate.evidence / 4);
        accept(event.rule, event.estimate, true, event.familiar);
      }
    }
  }

 private:
  // Those that no other event has taken, past and future.
  const Units& units_of(const Rule& rule) {
    units_.clear();
    const Day shift = rule.offset + (rule.anchor == Anchor::holiday ? label_delay_ : 0);
    for (const Day day : almanac_.days(rule)) {
      const Position u = data_.span == 1 ? day + shift - data_.first : data_.unit_of(day + shift);
      if (u >= 0 && u < std::ssize(taken_) && !taken_[u]) units_.push_back(u);
    }
    return units_;
  }

  double deviation(Position u) const {
    return u < std::ssize(data_.deviations) ? data_.deviations[u] : kMissing;
  }
  double pattern(Position u, bool towards_quietest) const {
    return towards_quietest ? data_.to_quietest[u % 7] : 1;
  }

  Estimate estimate(const Units& units, bool towards_quietest) const {
    Estimate found{.towards_quietest = towards_quietest};
    const double least = towards_quietest ? 0.4 * std::abs(std::ranges::min(data_.to_quietest)) : 0;
    std::vector<double> sizes;
    for (const Position u : units) {
      const double g = pattern(u, towards_quietest);
      if (std::isnan(deviation(u)) || std::abs(g) <= least) continue;
      sizes.push_back(deviation(u) / g);
      found.precision += std::pow(g / data_.local_noise[u], 2);
    }
    if (sizes.empty()) return found;
    found.size = median(sizes);
    double total = 0, most = 0, squares = 0;
    for (const Position u : units) {
      if (std::isnan(deviation(u))) continue;
      const double noise = data_.local_noise[u];
      const double z = deviation(u) / noise,
                   mean = found.size * pattern(u, towards_quietest) / noise;
      const double scale = std::sqrt(1 + std::pow(kVariation * mean, 2));
      const double gain = surprise(z) - surprise((z - mean) / scale) - std::log(scale);
      total += gain;
      ++found.count;
      most = std::max(most, gain);
    }
    for (const double size : sizes) squares += std::pow(size - found.size, 2);
    const auto count = static_cast<double>(sizes.size());
    found.spread = std::sqrt((squares + std::pow(kVariation * found.size / 2, 2)) / count);
    found.evidence = total - (towards_quietest ? 0.5 : 0);
    found.others = total - most;
    return found;
  }

  Estimate estimate(const Units& units) const {
    const Estimate plain = estimate(units, false);
    if (data_.to_quietest.empty()) return plain;
    const Estimate other = estimate(units, true);
    return other.evidence > plain.evidence && other.size > 0 ? other : plain;
  }

  void propose(const Rule& rule, double penalty, bool familiar) {
    const Units& units = units_of(rule);
    // Most rules fail this bound on their evidence, which takes no logarithm.
    double up = 0, down = 0;
    for (const Position u : units) {
      const double z = deviation(u) / data_.noise;
      if (!std::isnan(z)) (z > 0 ? up : down) += std::min(0.625 * z * z, 1.25 * std::abs(z));
    }
    if (std::max(up, down) <= penalty) return;
    Event event{rule, estimate(units), penalty, familiar};
    if (event.margin() <= 0 || (!familiar && only_on_familiar_dates(rule))) return;
    event.run = evidence_around(rule);
    queue_.push(event);
  }

  // "The 4th Tuesday of December" has no evidence of its own while it has always been Christmas.
  bool only_on_familiar_dates(const Rule& rule) {
    return data_.span == 1 && rule.anchor >= Anchor::nth_weekday &&
           std::ranges::all_of(units_of(rule), [&](Position u) {
             return std::isnan(deviation(u)) || rule_for(Date(data_.first + u)).familiar();
           });
  }

  // Days before count a little less, so that among equals a run is tied to its first day.
  double evidence_around(const Rule& rule) {
    double total = 0;
    for (const int side : {-1, 1}) {
      for (int days = 1; days <= kLongestEvent && data_.span == 1; ++days) {
        const double evidence = estimate(units_of(rule.moved(side * days))).evidence;
        if (evidence < kNeighbourPenalty) break;
        total += (evidence - kNeighbourPenalty) * (side < 0 ? 0.99 : 1);
      }
    }
    return total;
  }

  bool observed(const Rule& rule) {
    return std::ranges::any_of(units_of(rule),
                               [&](Position u) { return !std::isnan(deviation(u)); });
  }

  // The eve of a familiar day on which a shop is closed is next to an event, though none is seen.
  double familiar_penalty(const Rule& rule) {
    const bool eve =
        rule.anchor == Anchor::date && !observed(rule.moved(static_cast<int>(data_.span)));
    return eve ? kNeighbourPenalty - 1 : kFamiliarPenalty;
  }

  void propose_all() {
    const auto each = [&](Anchor anchor, std::initializer_list<int> offsets) {
      for (int key = 0; key < almanac_.keys(anchor); ++key) {
        for (const int offset : offsets) {
          const Rule rule{anchor, key, offset};
          const bool familiar = rule.familiar();
          // A week that holds a date stands for the nth weekday too.
          if (data_.span > 1 && anchor >= Anchor::nth_weekday && !familiar) continue;
          propose(rule, familiar ? familiar_penalty(rule) : rule.penalty(), familiar);
        }
      }
    };
    each(Anchor::date, {0});
    for (int offset = -kDaysBeforeEaster; offset <= kDaysAfterEaster; ++offset)
      each(Anchor::easter, {offset});
    each(Anchor::nth_weekday, {0, 1, 4});
    each(Anchor::last_weekday, {0});
  }

  // Each holiday's size is drawn towards that of all, as far as they are alike (empirical Bayes).
  void add_holidays_at(int offset) {
    std::vector<Rule> rules;
    Units all;
    for (int key = 0; key < almanac_.keys(Anchor::holiday); ++key) {
      const Units& units = units_of(rules.emplace_back(Rule{Anchor::holiday, key, offset}));
      all.insert(all.end(), units.begin(), units.end());
    }
    const Estimate common = estimate(all);
    if (common.precision == 0) return;
    const double between =
        std::max(std::pow(common.spread, 2) - (common.count / common.precision / 2), 0.0);
    const double mean = common.evidence > (offset == 0 ? 1 : 3) ? common.size : 0;
    for (const Rule& rule : rules) {
      const Units& units = units_of(rule);
      Estimate own = estimate(units);
      if (own.evidence < kNeighbourPenalty + (offset == 0 ? 0 : 2)) {
        own = estimate(units, common.towards_quietest);
        const double trust = own.precision * between / (1 + (own.precision * between));
        own.size = std::lerp(mean, own.size, trust);
        if (mean == 0 || own.size == 0) continue;
        own.spread = std::sqrt((between * (1 - trust)) + (1 / common.precision));
      }
      accept(rule, own, own.evidence > 0, true);
    }
  }

  void add_holidays() {
    if (data_.span > 1) {
      // A week may be labelled by its first day or by its last. The holidays show which.
      std::array<double, 2> sums{};
      for (size_t end = 0; end < 2; ++end) {
        label_delay_ = end == 1 ? data_.span - 1 : 0;
        for (int key = 0; key < almanac_.keys(Anchor::holiday); ++key) {
          sums[end] += std::max(estimate(units_of({Anchor::holiday, key})).evidence, 0.0);
        }
      }
      label_delay_ = sums[1] > sums[0] ? data_.span - 1 : 0;
    }
    add_holidays_at(0);
    if (data_.span == 1 && almanac_.keys(Anchor::bridge) > 0) {
      const Estimate bridge = estimate(units_of({Anchor::bridge, 0}));
      if (bridge.evidence > 2) accept({Anchor::bridge, 0}, bridge, true, false);
    }
    for (const int side : {-1, 1}) add_holidays_at(side * static_cast<int>(data_.span));
  }

  void accept(const Rule& rule, const Estimate& found, bool named, bool familiar) {
    const Indices days = drivers_.days;
    for (const Position u : Units(units_of(rule))) {
      taken_[u] = true;
      const Day start = data_.first + (u * data_.span);
      for (auto at = std::ranges::lower_bound(days, start);
           at != days.end() && *at < start + data_.span; ++at) {
        write(at - days.begin(), found);
      }
    }
    if (named && found.count > 0)
      effects_.patterns.push_back((data_.span > 1 ? "the week of " : "") + rule.name());
    if (rule.anchor == Anchor::bridge || found.count == 0) return;
    for (const int side : {-1, 1}) {
      // The next day that has been observed: a shop may have been closed in between.
      Rule next = rule;
      for (int tries = 0; tries < 3; ++tries) {
        next = next.moved(side * static_cast<int>(data_.span));
        if (observed(next)) break;
      }
      if (std::abs(next.offset) <= kDaysAfterEaster) propose(next, kNeighbourPenalty, familiar);
    }
  }

  void write(Position t, const Estimate& found) {
    const std::vector<double>& by_position = data_.to_quietest_by_position;
    const double g = found.towards_quietest ? by_position[t % std::ssize(by_position)] : 1;
    const double effect = found.size * g * (t < effects_.size() ? 1 : found.recurring);
    const double spread = found.spread * std::abs(g);
    // A large effect is too uncertain to take out of a day, or of a week that sets the level.
    const bool kept =
        data_.span > 1 && t + 3 < effects_.size() && (!data_.proportional || effect > -0.5);
    if (t < effects_.size() && !kept && std::abs(effect) > 4 * data_.noise) {
      effects_.scale(t, effects_.calendar(), 0);
    } else if (data_.proportional) {
      const double factor = std::max(1 + effect, 0.0);
      effects_.scale(t, effects_.calendar(), factor, std::min(spread, factor));
    } else {
      effects_.shift(t, effects_.calendar(), effect, spread);
    }
  }

  const Drivers& drivers_;
  Effects& effects_;
  DailyDeviations data_;
  Almanac almanac_;
  std::vector<bool> taken_;
  std::priority_queue<Event> queue_;
  Units units_;
  Day label_delay_ = 0;
};

}  // namespace

void find_events(const Drivers& drivers, Effects& effects) {
  if (drivers.days.empty() || (drivers.span() != 1 && drivers.span() != 7)) return;
  const bool a_year = drivers.days[effects.size() - 1] - drivers.days[0] > 370;
  if (a_year || drivers.holidays.rows > 0) Search(drivers, effects).run();
}

}  // namespace lagwise::forecast
