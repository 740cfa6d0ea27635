//! Draws a trace as a timing diagram in SVG.

use std::fmt::Write as _;
use std::io::{self, Write};

use itertools::Itertools;

use crate::clock;
use crate::signal::{Event, Signal, shorten};
use crate::trace::Trace;

const WIDTH: f64 = 960.0;
const LEFT: f64 = 132.0;
const RIGHT: f64 = WIDTH - 32.0;
const TOP: f64 = 52.0;
const GAP: f64 = 22.0;
/// The width of a character of traffic.
const CHARACTER: f64 = 6.7;

const STYLE: &str = "text{font:12px 'DejaVu Sans Mono',Menlo,Consolas,monospace;fill:#24292f}\
.title{font-size:14px;font-weight:bold}.scale{font-size:10px;fill:#6e7781}\
.time{font-size:11px;fill:#57606a;text-anchor:middle}.data{font-size:11px}\
.grid{stroke:#e4e8ec}path{stroke-linejoin:round}";

/// Draws what happened up to the time `end`.
pub fn write(trace: &Trace, end: u64, title: &str, out: &mut dyn Write) -> io::Result<()> {
    let plot = Plot { end: end.max(1) };
    let bottom = TOP + trace.lanes.keys().map(|&signal| look(signal).0 + GAP).sum::<f64>();
    let height = bottom + 30.0;
    writeln!(
        out,
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" viewBox="0 0 {WIDTH} {height}">
<style>{STYLE}</style>
<rect width="100%" height="100%" rx="6" fill="#fff"/>
<text class="title" x="16" y="26">{}</text>"##,
        escape(title)
    )?;
    let tick = clock::round_times().find(|step| plot.end / step <= 10).unwrap_or(plot.end);
    for time in (0..=plot.end / tick).map(|count| count * tick) {
        let x = plot.x(time);
        writeln!(out, r#"<path class="grid" d="M{x:.1} {}V{bottom}"/>"#, TOP - GAP / 2.0)?;
        let label = clock::short(time);
        writeln!(out, r#"<text class="time" x="{x:.1}" y="{}">{label}</text>"#, bottom + 16.0)?;
    }
    let mut top = TOP;
    for (&signal, events) in &trace.lanes {
        let (height, colour) = look(signal);
        let lane = Lane { plot: &plot, top, height, colour };
        writeln!(out, r#"<text x="16" y="{}">{signal}</text>"#, top + height / 2.0 + 4.0)?;
        match signal {
            Signal::Pin(_) | Signal::Pwm(_) => lane.levels(signal, events, (0.0, 1.0), out)?,
            Signal::Adc(_) => lane.levels(signal, events, range(events), out)?,
            _ => lane.traffic(events, out)?,
        }
        top += height + GAP;
    }
    writeln!(out, "</svg>")
}

/// A signal's height and colour.
fn look(signal: Signal) -> (f64, &'static str) {
    match signal {
        Signal::Pin(_) => (24.0, "#1a7f37"),
        Signal::Pwm(_) => (48.0, "#bc4c00"),
        Signal::Adc(_) => (72.0, "#0969da"),
        Signal::UartRx(_) | Signal::UartTx(_) => (20.0, "#8250df"),
        Signal::I2c(_) | Signal::Spi(_) => (20.0, "#bf3989"),
    }
}

/// The hundredths that enclose all of a signal's values.
fn range(events: &[Event]) -> (f32, f32) {
    let heights = events.iter().filter_map(|event| event.value.height());
    match heights.minmax().into_option() {
        Some((low, high)) if low < high => {
            ((low * 100.0).floor() / 100.0, (high * 100.0).ceil() / 100.0)
        }
        _ => (0.0, 1.0),
    }
}

/// Makes any text safe between XML tags.
fn escape(text: &str) -> String {
    let allowed = |&c: &char| !c.is_control() && !matches!(c, '\u{FFFE}' | '\u{FFFF}');
    let text: String = text.chars().filter(allowed).collect();
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

struct Plot {
    end: u64,
}

impl Plot {
    fn x(&self, time: u64) -> f64 {
        LEFT + (RIGHT - LEFT) * time.min(self.end) as f64 / self.end as f64
    }
}

struct Lane<'a> {
    plot: &'a Plot,
    top: f64,
    height: f64,
    colour: &'static str,
}

impl Lane<'_> {
    fn levels(
        &self,
        signal: Signal,
        events: &[Event],
        (low, high): (f32, f32),
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let Self { plot, top, height, colour } = *self;
        let bottom = top + height;
        let y = |value: f32| bottom - height * f64::from((value - low) / (high - low));
        // Changes within half a pixel make one stroke, so the file's size does not follow the run's.
        let columns = events.iter().chunk_by(|event| (plot.x(event.at) * 2.0).round() as u32);
        let mut path = String::new();
        let mut start = None;
        for (column, events) in &columns {
            let x = f64::from(column) / 2.0;
            let values: Vec<_> = events.filter_map(|event| event.value.height()).collect();
            let Some(&last) = values.last() else { continue };
            let (least, most) = values.iter().fold((last, last), |(a, b), &v| (a.min(v), b.max(v)));
            let _ = match start.replace(start.unwrap_or(x)) {
                None => write!(path, "M{x} {:.1}", y(values[0])),
                Some(_) => write!(path, "H{x}"),
            };
            for value in [least, most, last].into_iter().dedup() {
                let _ = write!(path, "V{:.1}", y(value));
            }
        }
        let start = start.unwrap_or(LEFT);
        writeln!(
            out,
            r#"<path d="{path}H{RIGHT}V{bottom}H{start}Z" fill="{colour}" fill-opacity=".12"/>
<path d="{path}H{RIGHT}" fill="none" stroke="{colour}" stroke-width="1.5"/>"#
        )?;
        if !matches!(signal, Signal::Pin(_)) {
            for (value, y) in [(high, top + 7.0), (low, bottom)] {
                let x = LEFT - 6.0;
                writeln!(
                    out,
                    r#"<text class="scale" x="{x}" y="{y}" text-anchor="end">{value:.2}</text>"#
                )?;
            }
        }
        Ok(())
    }

    fn traffic(&self, events: &[Event], out: &mut dyn Write) -> io::Result<()> {
        let Self { plot, top, height, colour } = *self;
        let middle = top + height / 2.0;
        writeln!(out, r#"<path d="M{LEFT} {middle}H{RIGHT}" stroke="{colour}" opacity=".35"/>"#)?;
        // Transfers that would touch make one block, named after the first of them.
        let blocks = events.iter().map(|event| {
            let left = plot.x(event.at);
            (left, plot.x(event.at + event.value.duration()).max(left + 2.0), event)
        });
        let blocks: Vec<_> = blocks
            .coalesce(|a, b| if b.0 < a.1 { Ok((a.0, a.1.max(b.1), a.2)) } else { Err((a, b)) })
            .collect();
        for (index, &(left, right, event)) in blocks.iter().enumerate() {
            let (label, width) = (event.value.to_string(), right - left);
            let after = blocks.get(index + 1).map_or(RIGHT, |next| next.0) - right;
            let inside = width >= after.min(label.chars().count() as f64 * CHARACTER + 8.0);
            let opacity = if width > 8.0 { 0.15 } else { 1.0 };
            writeln!(
                out,
                r#"<rect x="{left:.1}" y="{top}" width="{width:.1}" height="{height}" rx="2" fill="{colour}" fill-opacity="{opacity}" stroke="{colour}"><title>{}</title></rect>"#,
                escape(&shorten(&label, 200))
            )?;
            let (x, room) = if inside { (left, width) } else { (right, after) };
            let room = ((room - 8.0) / CHARACTER) as usize;
            if room < 4 {
                continue;
            }
            let label = shorten(&label, room);
            if !inside {
                let width = label.chars().count() as f64 * CHARACTER + 6.0;
                let (x, y) = (x + 1.0, middle - 1.0);
                writeln!(
                    out,
                    r##"<rect x="{x:.1}" y="{y}" width="{width:.1}" height="2" fill="#fff"/>"##
                )?;
            }
            let (x, y) = (x + 4.0, middle + 4.0);
            writeln!(out, r#"<text class="data" x="{x:.1}" y="{y}">{}</text>"#, escape(&label))?;
        }
        Ok(())
    }
}
