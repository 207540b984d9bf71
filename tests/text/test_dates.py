from datetime import date, datetime, timedelta
from random import Random

import pytest

from camebench_core.text.dates import (
    dates_in,
    day_of,
    durations_in,
    in_words,
    periods_meant,
    read_stamp,
    relative_times_in,
    without_dates,
)

SATURDAY = date(2023, 7, 15)


def written(found):
    return [str(period) for period in found]


@pytest.mark.parametrize(
    ("text", "periods"),
    [
        ("on 7 May, 2023 and May 8th 2023", ["7 May 2023", "8 May 2023"]),
        ("2023-05-07T10:00:00Z, 2023/5/9", ["7 May 2023", "9 May 2023"]),
        ("15April, 2022 or 21Janury, 2022", ["15 April 2022", "21 January 2022"]),
        ("in Sept. 2021, then in 2022", ["September 2021", "2022"]),
        ("November 5-6, 2022", ["5 to 6 November 2022"]),
        ("April 5 to April 11, 2026", ["5 April 2026", "11 April 2026"]),
        ("between Octobre 19, 2023 or October 19 and 24, 2023", ["19 October 2023", "19 to 24 October 2023"]),
        ("summer of 2022", ["1 June 2022 to 31 August 2022"]),
        ("25/12/2022 but not 3/4/2022", ["25 December 2022"]),
        ("31 June 2023, $2000, 2000.50, May I, on 3 May", []),
    ],
)
def test_dates_as_people_write_them(text, periods):
    assert written(dates_in(text)) == periods


def test_a_date_without_a_year_takes_the_one_at_hand_unless_it_is_a_name():
    assert written(dates_in("April came on 3 May, and left in June. We may 4", SATURDAY)) == ["3 May 2023", "June 2023"]


@pytest.mark.parametrize(
    ("text", "period"),
    [
        ("The Friday before 15 July 2023", "14 July 2023"),
        ("the Saturday before 15 July 2023", "8 July 2023"),
        ("the weekend after 3 June 2022", "4 to 5 June 2022"),
        ("the week before 9 June 2023", "29 May 2023 to 8 June 2023"),
        ("two days before 1 March 2024", "28 February 2024"),
        ("the last week of February 2023", "21 to 28 February 2023"),
        ("a few days before 22 May 2023", "17 to 21 May 2023"),
        ("early April 2026", "1 to 10 April 2026"),
    ],
)
def test_a_date_that_is_counted_from_another(text, period):
    assert written(periods_meant(text)) == [period]


@pytest.mark.parametrize(
    ("text", "period"),
    [
        ("Yesterday", "14 July 2023"),
        ("last Fri", "14 July 2023"),
        ("this past weekend", "8 to 9 July 2023"),
        ("next month", "August 2023"),
        ("last year", "2022"),
        ("last summer", "1 June 2022 to 31 August 2022"),
        ("a couple of days ago", "13 July 2023"),
    ],
)
def test_a_relative_time_is_resolved_from_the_day_when_it_was_said(text, period):
    assert written(relative_times_in(f"We went {text}!", SATURDAY)) == [period]


def test_a_part_of_a_named_month_is_not_relative():
    assert relative_times_in("the last week of May 2023", SATURDAY) == []


def test_last_weekday_is_within_the_seven_days_before():
    for said in (SATURDAY + timedelta(days) for days in range(7)):
        for number, name in enumerate(("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")):
            (period,) = relative_times_in(f"last {name}", said)
            assert (period.first.weekday(), period.days) == (number, 1)
            assert -7 <= day_of(said).gap(period) < 0


def test_stamps_durations_and_distances():
    assert read_stamp("1:56 pm on 8 May, 2023")[0] == datetime(2023, 5, 8, 13, 56)
    assert read_stamp("2023-05-08T00:10:00+02:00")[0] == datetime(2023, 5, 8, 0, 10)
    assert read_stamp("May 2023") is None
    assert [span.days for span in durations_in("a week, three months or 2 years")] == [7, 90, 730]
    assert [in_words(days) for days in (-1, 7, 20, 30, 1400)] == ["1 day", "1 week", "3 weeks", "1 month", "4 years"]
    assert without_dates("April won on May 5").split() == ["April", "won", "on"]


@pytest.mark.parametrize(
    ("text", "days"),
    [
        ("1.5 years", 548),
        ("twenty-five days", 25),
        ("1,000 days", 1000),
        ("half a year", 182),
        ("a year and a half", 548),
        ("two and a half weeks", 18),
        ("a hundred and one nights", 101),
        ("two thousand a hundred days", 2100),
        ("a couple of weeks", 14),
    ],
)
def test_a_duration_is_read_whole(text, days):
    assert durations_in(f"For {text}.") == [(days, (4, 4 + len(text)), text)]


def test_any_jumble_gives_ordered_periods_within_the_text():
    pieces = [
        "999",
        "decades",
        "ago",
        "before",
        "of",
        "0",
        "31",
        "39",
        "2023",
        "1900-00-00",
        "Feb",
        "May",
        "fıve",
        "last",
        "week",
        "early",
        ",",
        "-",
        "to",
        "/",
        "winter",
    ]
    random = Random(0)
    for _ in range(2000):
        text = " ".join(random.choices(pieces, k=7))
        for period in (*periods_meant(text, SATURDAY), *relative_times_in(text, SATURDAY)):
            assert period.first <= period.last
            assert 0 <= period.span[0] < period.span[1] <= len(text)
