//! Dates and times, as days since 1970.

use chrono::{FixedOffset, Month, NaiveDate, NaiveDateTime, NaiveTime, Timelike};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Date {
    /// The order of day and month is not in doubt.
    Plain(f64),
    /// A date in one order only, such as `13/02/2024`.
    Ordered {
        days: f64,
        day_first: bool,
    },
    Either {
        day_first: f64,
        month_first: f64,
    },
}

/// The spelling that [`parse`] reads back.
pub(super) fn spell(clock: NaiveDateTime, offset: Option<FixedOffset>) -> String {
    match offset {
        // Early zones are odd seconds from UTC, which no file would show.
        Some(offset) => format!("{clock}{:.6}", offset.to_string()),
        None => clock.to_string(),
    }
}

/// A time is that of the wall clock, whatever offset follows it.
pub(super) fn parse(text: &str) -> Option<Date> {
    read(text, false)
}

pub(super) fn parse_to_utc(text: &str) -> Option<Date> {
    read(text, true)
}

/// The first day of a month or a quarter: `2024-03`, `03/2024`, `Mar 2024`, `2024Q1` or `Q1 2024`.
pub(super) fn parse_period(text: &str) -> Option<f64> {
    let text = text.to_uppercase().replace('Q', " Q");
    let mut parts = text
        .split(['-', '/', '.', ' '])
        .filter(|part| !part.is_empty());
    let (first, second) = (parts.next()?, parts.next()?);
    // `2024.5` is a number.
    let (year, part) = match first.len() == 4 && first.parse::<u16>().is_ok() && !text.contains('.')
    {
        true => (first, second),
        false => (second, first),
    };
    let month = match part.strip_prefix('Q') {
        Some(quarter) => 3 * u32::from(quarter.parse::<u8>().ok()?.checked_sub(1)?) + 1,
        None => (part.parse().ok()).or(part
            .parse::<Month>()
            .ok()
            .map(|month| month.number_from_month()))?,
    };
    let year = year
        .parse()
        .ok()
        .filter(|year| (1900..2200).contains(year) && parts.next().is_none())?;
    Some(
        NaiveDate::from_ymd_opt(year, month, 1)?
            .to_epoch_days()
            .into(),
    )
}

fn read(text: &str, to_utc: bool) -> Option<Date> {
    if !(6..=80).contains(&text.len()) {
        return None;
    }
    let (date, time) = match text.find(':') {
        Some(colon) => {
            let start = text[..colon].rfind([' ', 'T'])?;
            let (time, offset) = time_of_day(&text[start + 1..])?;
            let seconds = f64::from(time.num_seconds_from_midnight());
            let offset = if to_utc { offset } else { 0 };
            (
                &text[..start],
                (seconds - f64::from(offset * 60)) / 86_400.0,
            )
        }
        None => (text, 0.0),
    };
    let mut parts = date
        .split(['-', '/', '.', ' ', ','])
        .filter(|part| !part.is_empty());
    let (a, b, c) = (parts.next()?, parts.next()?, parts.next()?);
    if parts.next().is_some() {
        return None;
    }
    let small = |part: &str| part.parse::<u32>().ok().filter(|_| part.len() <= 2);
    let named = |part: &str| {
        part.parse::<Month>()
            .ok()
            .map(|month| month.number_from_month())
    };
    let days = |year: &str, month: Option<u32>, day: &str| {
        let year = match (year.len(), year.parse::<i32>().ok()?) {
            (4, year) => year,
            (2, year) => year + if year < 69 { 2000 } else { 1900 },
            _ => return None,
        };
        Some(f64::from(NaiveDate::from_ymd_opt(year, month?, small(day)?)?.to_epoch_days()) + time)
    };
    if named(a).is_some() {
        return days(c, named(a), b).map(Date::Plain);
    }
    if a.len() == 4 {
        return days(a, small(b).or_else(|| named(b)), c).map(Date::Plain);
    }
    if named(b).is_some() {
        return days(c, named(b), a).map(Date::Plain);
    }
    // With a short year and no slashes, only padding tells a date from a version such as 1.2.10.
    if c.len() == 2 && !date.contains('/') && date.len() != 8 {
        return None;
    }
    match (days(c, small(b), a), days(c, small(a), b)) {
        (Some(one), Some(other)) if one == other || date.contains('.') => Some(Date::Plain(one)),
        (Some(day_first), Some(month_first)) => Some(Date::Either {
            day_first,
            month_first,
        }),
        (Some(days), None) => Some(Date::Ordered {
            days,
            day_first: true,
        }),
        (None, Some(days)) => Some(Date::Ordered {
            days,
            day_first: false,
        }),
        (None, None) => None,
    }
}

/// The time on the clock, and its offset in minutes. A zone's name counts for no offset.
pub(super) fn time_of_day(text: &str) -> Option<(NaiveTime, i32)> {
    let text = text.split_once('[').map_or(text, |(before, _)| before);
    let unzoned = text.trim_end_matches(|c: char| c.is_ascii_uppercase());
    let text = match &text[unzoned.len()..] {
        "AM" | "PM" => text,
        _ => unzoned,
    };
    let (clock, offset) = text.split_at(text.find(['+', '-']).unwrap_or(text.len()));
    let offset_minutes = match offset.replace(':', "").trim() {
        "" => 0,
        hours if hours.len() == 3 => i32::from(hours.parse::<i16>().ok()?) * 60,
        both => both
            .parse::<i16>()
            .ok()
            .map(|both| i32::from(both / 100 * 60 + both % 100))?,
    };
    let formats = ["%H:%M:%S%.f", "%H:%M", "%I:%M:%S %p", "%I:%M %p"];
    let time = formats
        .iter()
        .find_map(|format| NaiveTime::parse_from_str(clock.trim(), format).ok())?;
    Some((time, offset_minutes))
}
