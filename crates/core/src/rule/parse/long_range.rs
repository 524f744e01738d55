//! Reads Larger than Life and HROT rules, given in lower case.

use std::ops::RangeInclusive;

use super::parse_states;
use crate::rule::{
    Rule,
    general::{Definition, Family, General, LongRange, Shape, colours},
};

const MAX_RANGE: u32 = 500;

type Counts = Vec<RangeInclusive<u32>>;

/// The fields of a long-range rule string, as written.
struct Fields<'a> {
    range: u32,
    states: u16,
    /// The M field says whether a cell counts itself. HROT strings have no M field, and never count the centre.
    middle: Option<u32>,
    survival: Counts,
    birth: Counts,
    shape: &'a str,
}

pub fn is_long_range(text: &str) -> bool {
    let starts_with_range = text.strip_prefix('r').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
    starts_with_range && text.contains(',') || text.matches(',').count() == 4 || lifelib_fields(text).is_some()
}

pub fn parse(text: &str) -> Result<Rule, String> {
    let fields: Vec<&str> = text.split(',').collect();
    let fields = match (lifelib_fields(text), &fields[..]) {
        (Some((states, numbers)), _) => five_numbers(states, numbers)?,
        (None, &[range, a, b, c, d]) if !range.starts_with('r') => five_numbers("0", [range, a, b, c, d])?,
        (None, fields) => lettered_fields(fields)?,
    };
    fields.rule()
}

/// Splits a rule in lifelib's syntax, such as `g3r5b34t45s34t58`, into its number of states and five other numbers: the
/// range, the least and most counts for birth, and the least and most counts for survival.
fn lifelib_fields(text: &str) -> Option<(&str, [&str; 5])> {
    let letters: String = text.chars().filter(|c| !c.is_ascii_digit()).collect();
    let numbers: Vec<&str> = text.split(|c: char| !c.is_ascii_digit()).collect();
    match (&*letters, &numbers[..]) {
        ("rbtst", ["", five @ ..]) => Some(("0", five.try_into().ok()?)),
        ("grbtst", ["", states, five @ ..]) => Some((states, five.try_into().ok()?)),
        _ => None,
    }
}

fn five_numbers(states: &str, [range, b_min, b_max, s_min, s_max]: [&str; 5]) -> Result<Fields<'static>, String> {
    Ok(Fields {
        range: number(range)?,
        states: parse_states(states, 0)?,
        middle: Some(1),
        survival: vec![interval(s_min, s_max)?],
        birth: vec![interval(b_min, b_max)?],
        shape: "m",
    })
}

fn lettered_fields<'a>(fields: &[&'a str]) -> Result<Fields<'a>, String> {
    let mut fields = fields.iter().copied().peekable();
    // This closure takes the field that starts with a letter, and the bare numbers that follow it.
    let mut take = |letter: char| {
        let mut items = vec![&fields.next_if(|field| field.starts_with(letter))?[1..]];
        while let Some(item) = fields.next_if(|field| field.starts_with(|c: char| c.is_ascii_digit())) {
            items.push(item);
        }
        Some(items)
    };
    let taken = ['r', 'c', 'm', 's', 'b', 'n'].map(&mut take);
    let ([Some(range), Some(states), middle, Some(survival), Some(birth), shape], None) = (taken, fields.next()) else {
        return Err("expected the fields R, C, M, S, B and N in that order, as in R5,C0,M1,S34..58,B34..45,NM".into());
    };
    let middle = match middle.as_deref() {
        None => None,
        Some(["0"]) => Some(0),
        Some(["1"]) => Some(1),
        Some(_) => return Err("M must be 0 or 1".into()),
    };
    let (survival, birth) = (counts(&survival)?, counts(&birth)?);
    if middle.is_some() && (survival.len() != 1 || birth.len() != 1) {
        return Err("with an M field, S and B each take one interval, such as S34..58".into());
    }
    let shape = match shape.as_deref() {
        None => "m",
        Some(&[shape]) => shape,
        Some(&[shape, ..]) if shape.starts_with('w') => shape,
        Some(_) => return Err("N takes one neighbourhood".into()),
    };
    let (range, states) = (number(&range.join(","))?, parse_states(&states.join(","), 0)?);
    Ok(Fields { range, states, middle, survival, birth, shape })
}

fn number(text: &str) -> Result<u32, String> {
    text.parse().map_err(|_| format!("expected a number, not '{:.20}'", text.escape_debug().to_string()))
}

fn interval(least: &str, most: &str) -> Result<RangeInclusive<u32>, String> {
    let (least, most) = (number(least)?, number(most)?);
    if least <= most { Ok(least..=most) } else { Err(format!("the counts from {least} to {most} run backwards")) }
}

/// Parses a list of counts and intervals, sorts it, and merges the intervals that touch.
fn counts(items: &[&str]) -> Result<Counts, String> {
    let mut intervals = Counts::new();
    for item in items.iter().filter(|item| !item.is_empty()) {
        let (least, most) = item.split_once("..").or(item.split_once('-')).unwrap_or((item, item));
        intervals.push(interval(least, most)?);
    }
    intervals.sort_by_key(|interval| *interval.start());
    let mut merged = Counts::new();
    for next in intervals {
        match merged.last_mut() {
            Some(last) if *next.start() <= last.end().saturating_add(1) => {
                *last = *last.start()..=*last.end().max(next.end());
            }
            _ => merged.push(next),
        }
    }
    Ok(merged)
}

fn shape(name: &str, r: i64) -> Result<Shape, String> {
    let is_member: fn(i64, i64, i64) -> bool = match name {
        "m" => return Ok(Shape::Moore),
        "n" => return Ok(Shape::VonNeumann),
        "c" => |x, y, r| x * x + y * y <= r * r + r,
        "2" => |x, y, r| x * x + y * y <= r * r,
        "+" => |x, y, _| x == 0 || y == 0,
        "x" => |x, y, _| x.abs() == y.abs(),
        "*" => |x, y, _| x == 0 || y == 0 || x.abs() == y.abs(),
        "#" => |x, y, _| x.abs() == 1 || y.abs() == 1,
        "b" => |x, y, _| (x + y) % 2 != 0,
        "d" => |x, y, _| (x + y) % 2 == 0,
        "h" => |x, y, r| (x - y).abs() <= r,
        "a" => |x, y, _| x == 0 || y == 0 || x == y,
        "3" => |x, y, _| x == 0 && y < 0 || y == 0 && x < 0 || x == y && x > 0,
        "l" => return Err("the triangular neighbourhood (NL) is not supported".into()),
        "g" => return Err("the Gaussian neighbourhood (NG) is not supported".into()),
        _ if name.starts_with('w') => return Err("weighted neighbourhoods (NW) are not supported".into()),
        _ if let Some(digits) = name.strip_prefix('@') => return custom_shape(digits, r),
        _ => return Err("N must be followed by one of M N C 2 + X * # B D H A 3, or by @ and hex digits".into()),
    };
    Ok(Shape::from_fn(r, |x, y| is_member(x, y, r)))
}

/// Parses the hex digits of an `N@` neighbourhood, which have a bit for each cell but the centre, in reading order. A
/// final `h` only asks for the cells to be drawn as hexagons.
fn custom_shape(digits: &str, range: i64) -> Result<Shape, String> {
    if digits.ends_with('l') {
        return Err("the triangular grid (L after the hex digits) is not supported".into());
    }
    let digits = digits.strip_suffix('h').unwrap_or(digits);
    let side = 2 * range + 1;
    let expected = (side * side / 4) as usize;
    let digits: Option<Vec<u32>> = digits.chars().map(|digit| digit.to_digit(16)).collect();
    let digits = digits.filter(|digits| digits.len() == expected);
    let digits = digits.ok_or(format!("at range {range}, N@ takes {expected} hex digits"))?;
    Ok(Shape::from_fn(range, |x, y| {
        let cell = ((y + range) * side + x + range) as usize - usize::from((y, x) > (0, 0));
        digits[cell / 4] >> (3 - cell % 4) & 1 == 1
    }))
}

impl Fields<'_> {
    fn rule(self) -> Result<Rule, String> {
        if !(1..=MAX_RANGE).contains(&self.range) {
            return Err(format!("the range must be from 1 to {MAX_RANGE}, not {}", self.range));
        }
        let range = i64::from(self.range);
        let mut rule = LongRange {
            range,
            shape: shape(self.shape, range)?,
            birth: self.birth.clone(),
            survival: vec![],
            odd: None,
        };
        let uncounted = 1 - self.middle.unwrap_or(0);
        let cells = rule.area() - uncounted;
        if let Some(counts) = self.survival.iter().chain(&self.birth).find(|counts| *counts.end() > cells) {
            return Err(format!("the neighbourhood has {cells} cells to count, not {}", counts.end()));
        }
        if rule.lives(false, 0) && self.states > 2 {
            return Err("birth on 0 neighbours (B0) is supported only with two states".into());
        }
        rule.survival =
            self.survival.iter().map(|counts| counts.start() + uncounted..=counts.end() + uncounted).collect();
        let rule = rule.with_dead_background();
        let colours = colours::gradient(self.states, colours::YELLOW, colours::RED);
        Ok(Rule::of_general(General::intern(Definition::new(self.name(), Family::LongRange(rule), colours))))
    }

    fn name(&self) -> String {
        let list = |counts: &Counts| {
            let item = |counts: &RangeInclusive<u32>| match (counts.start(), counts.end()) {
                (least, most) if self.middle.is_some() => format!("{least}..{most}"),
                (least, most) if least == most => least.to_string(),
                (least, most) => format!("{least}-{most}"),
            };
            counts.iter().map(item).collect::<Vec<_>>().join(",")
        };
        let states = if self.states == 2 { 0 } else { self.states };
        let middle = self.middle.map_or(String::new(), |middle| format!(",M{middle}"));
        let shape = match self.shape {
            "m" if self.middle.is_none() => String::new(),
            custom if custom.starts_with('@') => format!(",N{}", custom.replace('h', "H")),
            letter => format!(",N{}", letter.to_uppercase()),
        };
        format!("R{},C{states}{middle},S{},B{}{shape}", self.range, list(&self.survival), list(&self.birth))
    }
}
