"""Dates, relative times and durations in English text. Each stands for a period, since "May 2023" is 31 days."""

import calendar
import re
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from functools import lru_cache
from typing import NamedTuple

from camebench_core.text.numbers import IN_WORDS, read_number
from camebench_core.text.words import Span

# Not `calendar`'s names, which follow the machine's language.
_MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905
_MONTH_NUMBERS = {name[:3].lower(): number for number, name in enumerate(_MONTHS, 1)}
_WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_SEASONS = {"spring": 3, "summer": 6, "autumn": 9, "fall": 9, "winter": 12}
_UNIT_DAYS = {"day": 1, "night": 1, "week": 7, "weekend": 7, "month": 30, "year": 365, "decade": 3650}
_ROUGH_COUNTS = {"half": 0.5, "a": 1, "an": 1, "couple": 2, "few": 3, "several": 4}
_PARTS_OF_A_MONTH = {
    **dict.fromkeys(("early", "beginning"), (1, 10)),
    **dict.fromkeys(("mid", "middle"), (10, 20)),
    **dict.fromkeys(("late", "end", "last week"), (21, 31)),
    "first week": (1, 8),
    "second week": (6, 15),
    "third week": (13, 22),
}
_DAYS_AWAY = {"day before yesterday": -2, "yesterday": -1, "last night": -1, "tomorrow": 1, "day after tomorrow": 2}

_ANY_CASE = re.IGNORECASE | re.ASCII
_MONTH = "(?:" + "|".join(f"{name[:3]}(?:{name[3:]})?" for name in _MONTHS) + r"|sept)\b\.?"
_WEEKDAY = r"(?:(?:mon|tues|wednes|thurs|fri|satur|sun)day|mon|tues?|wed|thu(?:rs?)?|fri)"
_SEASON = "|".join(_SEASONS)
_YEAR = r"(?:19|20)\d\d"
_MONTH_LIKE = rf"(?:{'|'.join(_MONTH_NUMBERS)})[a-z]{{1,6}}"
_MISTYPED_MONTH = rf"(?:(?<=\d)|(?<=\d )){_MONTH_LIKE}(?=,? {_YEAR})|{_MONTH_LIKE}(?= \d\d?, {_YEAR})"
_DAY = r"[0-3]?\d(?:st|nd|rd|th)?"
_COUNT = (
    rf"(?:(?<!\d[.,])(?:\d{{1,3}},\d{{3}}|\d{{1,3}})(?:\.\d\d?)?|{IN_WORDS}"
    r"|half an?|(?:a )?(?:couple|few)(?: of)?|several|an?)"
)
_UNIT = "|".join(sorted(_UNIT_DAYS, key=len, reverse=True))
_DATE = re.compile(
    rf"(?<![\w$€£.])(?:(?P<iso>{_YEAR})[-/](?P<iso_month>[01]?\d)(?:[-/](?P<iso_day>[0-3]?\d))?(?!\d)"
    rf"|(?P<left>[0-3]?\d)[/.](?P<right>[0-3]?\d)[/.](?P<slashed>{_YEAR})\b"
    rf"|(?:(?P<day>{_DAY})(?: ?(?:[-–]|to|and) ?(?P<until>{_DAY}))? ?(?:of )?)?(?P<month>{_MONTH}|{_MISTYPED_MONTH})"
    rf"(?: ?(?P<day_after>{_DAY})\b(?!:\d)"
    rf"(?: ?(?:[-–]|to|and) ?(?P<until_after>{_DAY})\b(?!:\d| [a-z]))?)?"
    rf"(?:(?:, ?| of | )(?P<year>{_YEAR})\b)?"
    rf"|(?:(?P<season>{_SEASON}),? (?:of )?)?(?P<alone>{_YEAR})\b(?![.,]\d))",
    _ANY_CASE,
)
_DIGIT = re.compile("[0-9]")
_YEAR_OF_A_RANGE = re.compile(rf" ?(?:[-–]|to|and|through|until) ?[\w ]{{3,16}},? ({_YEAR})\b")
_LEADS_TO_MONTH = re.compile(r"\b(?:in|of|since|during|until|by|early|late|mid|last|next|this)[ -]$", _ANY_CASE)
_CLOCK = re.compile(r"(?<![\d:+])(\d\d?):(\d\d)(?::\d\d(?:\.\d+)?)?(?: ?([ap])\.?m\b\.?|Z|[+-]\d\d:\d\d)?", _ANY_CASE)
_RELATIVE = re.compile(
    rf"\b(?:(?P<near>{'|'.join(_DAYS_AWAY)}|today|tonight|this (?:morning|afternoon|evening))"
    rf"|(?P<which>last|(?:this )?past|previous|this coming|this|next|on(?= {_WEEKDAY}\b(?!,? \d))) "
    rf"(?P<what>{_WEEKDAY}|weekend|week|month|year|{_SEASON})"
    rf"|(?P<count>{_COUNT}) (?P<unit>{_UNIT})s? (?:ago|back)"
    r"|(?P<vague>the other day|recently))\b(?! of \w+,? \d)",
    _ANY_CASE,
)
_COUNTED_FROM = re.compile(
    rf"\b(?:(?:(?P<count>{_COUNT}) )?(?P<what>{_WEEKDAY}|{_UNIT})s? |shortly |just |sometime )"
    r"(?P<way>before|prior to|preceding|after|following|of) (?:the )?$",
    _ANY_CASE,
)
_PART_OF_MONTH = re.compile(rf"\b({'|'.join(_PARTS_OF_A_MONTH)})(?:end)?(?: of| in)?[ -]$", _ANY_CASE)
_DURATION = re.compile(rf"\b(?P<count>{_COUNT})[ -](?P<unit>{_UNIT})s?\b(?P<half> and a half)?", _ANY_CASE)


@dataclass(frozen=True, order=True)
class Period:
    first: date
    last: date
    span: Span = field(default=(0, 0), compare=False)
    words: str = field(default="", compare=False)
    """Where and how a text names it, if it was read from one."""

    def __str__(self) -> str:
        first, last = self.first, self.last
        month = f"{_MONTHS[first.month - 1]} {first.year}"
        if first == last:
            return f"{first.day} {month}"
        if self == _months(first.year, 1, 12):
            return str(first.year)
        if self == _months(first.year, first.month):
            return month
        return f"{first.day if first.replace(day=1) == last.replace(day=1) else day_of(first)} to {day_of(last)}"

    @property
    def days(self) -> int:
        return (self.last - self.first).days + 1

    def gap(self, other: "Period") -> int:
        """The days from this period to the other: 0 if they overlap, negative if the other is earlier."""
        return max((other.first - self.last).days, 0) or min((other.last - self.first).days, 0)

    def named_at(self, text: str, start: int, end: int) -> "Period":
        return Period(self.first, self.last, (start, end), text[start:end])


class Duration(NamedTuple):
    days: int
    span: Span
    words: str


def day_of(moment: date) -> Period:
    day = moment.date() if isinstance(moment, datetime) else moment
    return Period(day, day)


def dates_in(text: str, near: date | None = None) -> list[Period]:
    """The dates that a text states outright. One without a year counts only with `near`, whose year it takes."""
    found = []
    for hit in _DATE.finditer(text) if near or _DIGIT.search(text) else ():
        with suppress(ValueError):  # such as 31 June
            if period := _stated(hit, near):
                found.append(period.named_at(text, *hit.span()))
    return found


def without_dates(text: str) -> str:
    """Also without those that lack a year."""
    return _DATE.sub(lambda hit: " " if _DIGIT.search(hit[0]) else hit[0], text) if _DIGIT.search(text) else text


def periods_meant(text: str, near: date | None = None) -> list[Period]:
    """Like `dates_in`, but "the Friday before 15 July 2023" is 14 July, and "early May" is ten days."""
    return [_with_lead_in(period, text) for period in dates_in(text, near)]


def relative_times_in(text: str, said: date) -> list[Period]:
    """Such as "last Friday", with the period that it can mean on the day when it was said."""
    found = []
    for hit in _RELATIVE.finditer(text):
        with suppress(OverflowError, ValueError):  # beyond the calendar
            found.append(_relative(hit, day_of(said).first).named_at(text, *hit.span()))
    return found


def times_in(text: str, said: date) -> list[Period]:
    """Relative times and dates alike."""
    return relative_times_in(text, said) + dates_in(text, said)


def time_named(text: str, said: date, period: Period) -> Period | None:
    """The time in a text that comes nearest to a period, if it is within a week of it."""
    near = [named for named in times_in(text, said) if abs(named.gap(period)) <= 7]
    return min(near, key=lambda named: (abs(named.gap(period)), named.days), default=None)


def fits(given: Period, due: Period) -> bool:
    """Overlaps what is due, and is not much vaguer: "2023" is no answer for "7 May 2023"."""
    return not given.gap(due) and given.days <= max(4 * due.days, 14)


def relative_phrases(text: str) -> list[str]:
    """Such as "last week"."""
    return [hit[0] for hit in _RELATIVE.finditer(text)]


def durations_in(text: str) -> list[Duration]:
    counts = ((hit, _count(hit["count"]) + bool(hit["half"]) / 2) for hit in _DURATION.finditer(text))
    return [Duration(round(count * _UNIT_DAYS[hit["unit"].lower()]), hit.span(), hit[0]) for hit, count in counts]


@lru_cache(maxsize=4096)
def read_stamp(text: str) -> tuple[datetime, str] | None:
    """The first day in a short text, with its clock time, and what else the text says."""
    day = next((period for period in dates_in(text) if period.days == 1), None)
    if day is None:
        return None
    rest = f"{text[: day.span[0]]} {text[day.span[1] :].removeprefix('T')}"
    moment = time()
    if clock := _CLOCK.search(rest):
        hour = int(clock[1]) % 12 + 12 * (clock[3].lower() == "p") if clock[3] else int(clock[1])
        with suppress(ValueError):
            moment = time(hour, int(clock[2]))
    return datetime.combine(day.first, moment), _CLOCK.sub(" ", rest)


def in_words(days: int) -> str:
    """ "3 days", "2 weeks", "4 years", rounded."""
    days = abs(days)
    unit = "day" if days < 14 else "week" if days < 29 else "month" if days < 700 else "year"
    unit = {7: "week", 365: "year", 366: "year"}.get(days, unit)
    count = round(days / _UNIT_DAYS[unit])
    return f"{count} {unit}{'' if count == 1 else 's'}"


def _stated(hit: re.Match[str], near: date | None) -> Period | None:
    if hit["alone"]:
        year = int(hit["alone"])
        return _months(year, _SEASONS[hit["season"].lower()], 3) if hit["season"] else _months(year, 1, 12)
    if hit["slashed"]:
        month, day = sorted((int(hit["left"]), int(hit["right"])))
        return day_of(date(int(hit["slashed"]), month, day)) if day > 12 or day == month else None
    if hit["iso"]:
        first = date(int(hit["iso"]), int(hit["iso_month"]), int(hit["iso_day"] or 1))
        return day_of(first) if hit["iso_day"] else _months(first.year, first.month)
    days = [int(day.lower().rstrip("stndrh")) for day in hit.group("day", "until", "day_after", "until_after") if day]
    if hit["year"]:
        year = int(hit["year"])
    elif days and (shared := _YEAR_OF_A_RANGE.match(hit.string, hit.end())):
        year = int(shared[1])
    elif near and hit["month"][0].isupper() and (days or _names_month(hit)):
        year = near.year
    else:
        return None
    month = _MONTH_NUMBERS[hit["month"][:3].lower()]
    return Period(date(year, month, min(days)), date(year, month, max(days))) if days else _months(year, month)


def _names_month(hit: re.Match[str]) -> bool:
    """May and April are names too."""
    alone = hit[0].strip(".") == hit.string.strip(" .")
    return alone or bool(_LEADS_TO_MONTH.search(hit.string, max(0, hit.start() - 8), hit.start()))


def _months(year: int, month: int, count: int = 1) -> Period:
    """`month` may lie outside 1 to 12."""
    (first_year, first), (last_year, last) = (divmod(year * 12 + month - 1 + step, 12) for step in (0, count - 1))
    return Period(
        date(first_year, first + 1, 1), date(last_year, last + 1, calendar.monthrange(last_year, last + 1)[1])
    )


def _days(day: date, first: int, last: int) -> Period:
    return Period(day + timedelta(min(first, last)), day + timedelta(max(first, last)))


def _count(text: str) -> float:
    word = re.sub(r"^a | (?:of|an?)$", "", text.lower())
    return _ROUGH_COUNTS.get(word) or float(read_number(text))


def _relative(hit: re.Match[str], said: date) -> Period:
    if hit["near"]:
        return day_of(said + timedelta(_DAYS_AWAY.get(hit["near"].lower(), 0)))
    if hit["vague"]:
        return _days(said, -30, 0)
    if hit["count"]:
        return _away(said, hit["unit"].lower(), hit["count"], -1)
    which = hit["which"].lower()
    way = 0 if which in ("this", "on") else 1 if which in ("next", "this coming") else -1
    return _step(said, hit["what"].lower(), way)


def _with_lead_in(period: Period, text: str) -> Period:
    """A date together with the words before it."""
    first, last, (start, end) = period.first, period.last, period.span
    if first == last and (lead := _COUNTED_FROM.search(text, max(0, start - 50), start)):
        with suppress(OverflowError):
            return _counted(lead, first).named_at(text, lead.start(), end)
    if period == _months(first.year, first.month) and (lead := _PART_OF_MONTH.search(text, max(0, start - 50), start)):
        since, until = _PARTS_OF_A_MONTH[lead[1].lower()]
        return Period(first.replace(day=since), last.replace(day=min(until, last.day))).named_at(
            text, lead.start(), end
        )
    return period


def _counted(lead: re.Match[str], day: date) -> Period:
    way = {"of": 0, "after": 1, "following": 1}.get(lead["way"].lower(), -1)
    what, count = (lead["what"] or "week").lower(), lead["count"] or "1"
    if _count(count) != 1 and what in _UNIT_DAYS:
        return _away(day, what, count, way)
    return _step(day, what, way)


def _away(day: date, unit: str, count: str, way: int) -> Period:
    """So many units from a day, give or take half a unit; or two, for "a few"."""
    size = _UNIT_DAYS[unit]
    slack = 2 * size if count.lower().endswith(("few", "several")) else size // 2
    middle = round(way * _count(count) * size)
    return _days(day, middle - slack, middle + slack)


def _step(day: date, what: str, way: int) -> Period:
    """The last, this or the next week, Friday or summer, for a `way` of -1, 0 or 1."""
    if what in ("day", "night", "decade"):
        return _away(day, what, "1", way)
    if what == "year":
        return _months(day.year + way, 1, 12)
    if what == "month":
        return _months(day.year, day.month + way)
    if what in _SEASONS:
        seasons = [_months(day.year + step, _SEASONS[what], 3) for step in range(-2, 2)]
        fitting = [season for season in seasons if not way or day_of(day).gap(season) * way > 0]
        return min(fitting, key=lambda season: abs(day_of(day).gap(season)))
    if what == "week":  # the calendar's week, or the seven days
        monday = 7 * way - day.weekday()
        return _days(day, *{-1: (monday, -1), 0: (monday, monday + 6), 1: (1, monday + 6)}[way])
    weekday = 5 if what == "weekend" else _WEEKDAYS.index(what[:3])
    more = int(what == "weekend")
    back, ahead = -((day.weekday() - weekday - more - 1) % 7 + 1) - more, (weekday - day.weekday() - 1) % 7 + 1
    return _days(day, *{-1: (back, back + more), 0: (back, ahead + more), 1: (ahead, ahead + more)}[way])
