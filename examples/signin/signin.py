"""Monthly sign-in calendars with streaks: a bitmap for each user and month, a bit for each day."""

import calendar
import os
from datetime import date, timedelta

import redis

server = redis.Redis.from_url("redis://" + os.environ.get("REDIS_ADDR", "localhost:6379"))


def key(uid: str, day: date) -> str:
    return f"sign:{uid}:{day:%Y%m}"


def sign_in(uid: str, day: date) -> bool:
    """Reports whether this is the user's first sign-in of the day."""
    return server.setbit(key(uid, day), day.day - 1, 1) == 0


def month_so_far(uid: str, day: date) -> str:
    """Returns a 0 or a 1 for each day of the month up to this one."""
    [bits] = server.bitfield(key(uid, day)).get(f"u{day.day}", 0).execute()
    return f"{bits:0{day.day}b}"


def streak(uid: str, day: date) -> int:
    """Counts the consecutive sign-ins that end on this day, into earlier months if need be."""
    days = month_so_far(uid, day)
    run = len(days) - len(days.rstrip("1"))
    if run < day.day:
        return run
    return run + streak(uid, day - timedelta(days=run))


def show(uid: str, day: date) -> None:
    days = month_so_far(uid, day)
    print(f"{day:%B %Y}: signed in on {server.bitcount(key(uid, day))} days")
    print("Mo Tu We Th Fr Sa Su")
    for week in calendar.monthcalendar(day.year, day.month):
        cells = ("" if not 0 < n <= day.day else n if days[n - 1] == "1" else "." for n in week)
        if row := " ".join(f"{cell:>2}" for cell in cells).rstrip():
            print(row)


def main() -> None:
    uid, may_31, today = "example", date(2026, 5, 31), date(2026, 6, 9)
    server.delete(key(uid, may_31), key(uid, today))
    for days_ago in [35, 34, 33, 26, 20, 19, *range(13, 0, -1)]:
        sign_in(uid, today - timedelta(days=days_ago))

    print("first sign-in today:", sign_in(uid, today))
    print("first sign-in today:", sign_in(uid, today))
    show(uid, may_31)
    show(uid, today)
    print("streak:", streak(uid, today), "days")


if __name__ == "__main__":
    main()
