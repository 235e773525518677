"""The terms that follow from a series' own rows: the categories and holidays that it has seen."""

from collections import defaultdict
from collections.abc import Callable, Iterator

import numpy as np

from lagwise._calendar.calendar import Calendar
from lagwise._input.categories import categories_of
from lagwise._input.incomplete import leading_gap, unseen_note
from lagwise._input.observed import Observed
from lagwise._models.fitting import Fit, renumbered
from lagwise._models.history import History
from lagwise._models.terms.categories import Categories
from lagwise._models.terms.holiday_effects import HolidayEffects
from lagwise._models.terms.term import Rows, Term, Terms


def terms_for(sample: Observed, terms: Terms) -> Terms:
    """`terms`, with the sample's own in place of any other series'."""
    if not _has_own(sample.regressor_names, sample.calendar):
        return _given(terms)
    return (*_given(terms), *_own_terms(History.of_sample(sample, 1)))


def fit_alike(terms: Terms, fit: Callable[[History, Terms], Fit], history: History) -> Fit:
    """`fit` those series together that have the same terms."""
    if not _has_own(history.regressor_names, history.calendars.calendar):
        return fit(history, _given(terms))
    alike = defaultdict(list)
    for i in range(history.size):
        alike[(*_given(terms), *_own_terms(history.take(np.array([i]))))].append(i)
    found: Fit = [], {}
    for own, series in alike.items():
        groups, failures = renumbered(fit(history.take(np.array(series)), own), np.array(series))
        found[0].extend(groups)
        found[1].update(failures)
    return found


def driver_notes(sample: Observed, terms: Terms) -> Iterator[str]:
    """What a model with these terms left out, or took as average."""
    values, _, regressors = sample.batch
    if regressors.size and (rows := int(leading_gap(sample.batch)[0])):
        yield f"Rows at the start were left out, as a regressor has no value there: {rows:,}."
    for term in terms:
        if isinstance(term, Categories):
            name, codes = sample.regressor_names[term.column], regressors[:, term.column]
            if len(new := np.setdiff1d(codes[~np.isnan(values + codes)], term.codes)):
                yield unseen_note(name, new, "in rows that came after the estimates")


def _has_own(regressors: tuple[str, ...], calendar: Calendar) -> bool:
    return calendar.holidays is not None or any(categories_of(x) is not None for x in regressors)


def _given(terms: Terms) -> Terms:
    return tuple(term for term in terms if not isinstance(term, Categories | HolidayEffects))


def _own_terms(history: History) -> Iterator[Term]:
    data = history.data
    for j, name in enumerate(history.regressor_names):
        if categories_of(name) is not None:
            yield Categories.seen_in(j, name, data.regressors[~np.isnan(data.values), j])
    calendars = history.calendars
    if calendars.calendar.holidays is not None and calendars[0].axis.dated:
        yield HolidayEffects.seen_in(Rows(calendars, data.lengths, data.regressors), data.values)
