"""Terms in saved files."""

from typing import Any

from lagwise._models.terms.categories import Categories
from lagwise._models.terms.events import Event
from lagwise._models.terms.fourier import Fourier
from lagwise._models.terms.holiday_effects import HolidayEffects
from lagwise._models.terms.term import Term, Terms

#: Every kind of term that a model can be given.
KINDS: tuple[type[Term], ...] = (Categories, Event, Fourier, HolidayEffects)


def terms_to_json(terms: Terms) -> list[dict[str, Any]]:
    return [{"kind": term.kind, **vars(term)} for term in terms]


def terms_from_json(saved: Any) -> Terms:
    kinds = {term.kind: term for term in KINDS}
    return tuple(kinds[fields.pop("kind")].checked(**fields) for fields in map(dict, saved))
