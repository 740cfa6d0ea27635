//! Shows pins and buses in the terminal: a line for each of the first events, then a summary.

use std::collections::BTreeMap;
use std::fmt::Write as _;

use itertools::Itertools;

use crate::clock;
use crate::signal::{Event, Signal, Value, shorten};

/// Virtual time makes events far faster than anyone reads, so only this many of each signal's
/// get a line.
const LINES: u64 = 16;
/// The width of the summary's strips, in characters.
const COLUMNS: u64 = 48;
/// The strips end where one of them has shown this many events.
const DRAWN: usize = 16;

#[derive(Default)]
struct Lane {
    count: u64,
    /// The time and height of the first events. Traffic has no height.
    first: Vec<(u64, Option<f32>)>,
    last: Option<f32>,
}

/// What the terminal has been told of a run.
pub struct View {
    /// Whether every event gets a line.
    paced: bool,
    /// Whether the user has been told how to see more.
    advised: bool,
    lanes: BTreeMap<Signal, Lane>,
}

impl View {
    pub fn new(paced: bool) -> Self {
        Self { paced, advised: false, lanes: BTreeMap::new() }
    }

    /// Takes note of an event, and gives the line to show for it, if any.
    pub fn line(&mut self, event: &Event) -> Option<String> {
        let Event { at, signal, value } = event;
        let lane = self.lanes.entry(*signal).or_default();
        lane.count += 1;
        lane.last = value.height();
        // A level that moves smoothly needs many events to show its shape.
        let kept = if let Value::Fraction(_) = value { 256 * DRAWN } else { DRAWN };
        if lane.first.len() <= kept {
            lane.first.push((*at, value.height()));
        }
        let is_smooth = matches!(value, Value::Fraction(_));
        let lines = if is_smooth { LINES / 4 } else { LINES };
        let text = if self.paced || lane.count <= lines {
            shorten(&value.to_string(), 72)
        } else if lane.count > lines + 1 {
            return None;
        } else if std::mem::replace(&mut self.advised, true) {
            "…".to_owned()
        } else {
            "… (--realtime shows every change as it happens; --for TIME ends the run)".to_owned()
        };
        Some(format!("{:>14}  {signal:<9}  {text}", clock::seconds(*at)))
    }

    /// A strip for each signal over the start of the run, and its totals. Empty if none moved.
    pub fn summary(&self, end: u64) -> String {
        let cut = self.lanes.values().filter(|lane| lane.count > lane.first.len() as u64);
        let shown =
            cut.filter_map(|lane| lane.first.last()).map(|&(at, _)| at).min().unwrap_or(end);
        let mut text = String::new();
        if self.lanes.is_empty() || end == 0 {
            return text;
        }
        let shown = if shown < end { clock::round_down(shown.max(1)) } else { end };
        let span = clock::short(shown);
        let width = COLUMNS as usize - 1;
        let _ = writeln!(text, "\n{:11}0{span:>width$}  after {}", "", clock::short(end));
        for (signal, lane) in &self.lanes {
            let edge =
                |column: u64| (u128::from(shown) * u128::from(column)).div_ceil(COLUMNS.into());
            // A sensor's readings fill only a sliver of an ADC's range.
            let moves = |&(low, high): &(f32, f32)| matches!(signal, Signal::Adc(_)) && low < high;
            let scale = extremes(&lane.first).filter(moves).unwrap_or((0.0, 1.0));
            let strip: String = (0..COLUMNS)
                .map(|column| lane.glyph(edge(column) as u64, edge(column + 1) as u64, scale))
                .collect();
            let counted = |count: u64, noun: &str| {
                format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
            };
            let changes = counted(lane.count - 1, "change");
            let totals = match (signal, lane.last) {
                (Signal::Pin(_), Some(last)) => format!("{}, {changes}", Value::Level(last > 0.5)),
                (_, Some(last)) => format!("{}, {changes}", Value::Fraction(last)),
                (_, None) => counted(lane.count, "transfer"),
            };
            let _ = writeln!(text, "{signal:<9}  {strip}  {totals}");
        }
        text
    }
}

impl Lane {
    /// The character for the time from `from` up to `to`: half way between its extremes.
    fn glyph(&self, from: u64, to: u64, scale: (f32, f32)) -> char {
        const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
        let before = |time: u64| self.first.partition_point(|&(at, _)| at < time);
        if self.last.is_none() {
            return if before(to) > before(from) { '▆' } else { '·' };
        }
        let start = before(from + 1).saturating_sub(1);
        let levels = self.first.get(start..before(to.max(from + 1))).unwrap_or_default();
        let Some((low, high)) = extremes(levels) else { return ' ' };
        let (floor, ceiling) = scale;
        BARS[(((low + high) / 2.0 - floor) / (ceiling - floor) * 7.0).round() as usize]
    }
}

fn extremes(levels: &[(u64, Option<f32>)]) -> Option<(f32, f32)> {
    levels.iter().filter_map(|&(_, height)| height).minmax().into_option()
}
