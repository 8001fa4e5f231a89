//! The laid-out chart as SVG. It has attributes and no style sheet, so that it can stand inside any
//! page, and no empty line, so that it can in Markdown.

use super::layout::{Area, LINE, Layout, MARGIN, Route, StateBox, TITLE};
use fsm_chart::{Chart, Kind, Tree};
use std::fmt::{self, Write};

const INK: &str = "#1f2937";
const FAINT: &str = "#4b5563";
const BORDER: &str = "#64748b";
/// By depth, for states with others inside.
const GROUNDS: [&str; 2] = ["#ffffff", "#f3f6fa"];
const LEAF: &str = "#e3edfb";
const BEND: f64 = 6.0;
const FONTS: &str = "ui-monospace,Menlo,'DejaVu Sans Mono','Liberation Mono',Consolas,monospace";

pub fn write(chart: &Chart<'_>, layout: &Layout, out: &mut String) -> fmt::Result {
    let machine = &layout.boxes[0];
    let (width, height) = ((machine.area.width + 2.0).ceil(), (machine.area.height + 2.0).ceil());
    writeln!(
        out,
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" role="img" aria-label="The states of {}" font-family="{FONTS}" font-size="11" fill="{INK}">"#,
        escaped(&machine.title)
    )?;
    layout.boxes.iter().try_for_each(|own| write_box(chart, own, out))?;
    for Area { x, y, width, .. } in &layout.dots {
        let radius = width / 2.0;
        writeln!(out, r#"<circle cx="{:.1}" cy="{:.1}" r="{radius}"/>"#, x + radius, y + radius)?;
    }
    layout.routes.iter().try_for_each(|route| write_route(route, out))?;
    // Text comes last, since an arrow may run through it.
    for own in &layout.boxes {
        write_header(chart, own, out)?;
    }
    for route in layout.routes.iter().filter(|route| !route.lines.is_empty()) {
        let Area { x, y, .. } = route.label;
        writeln!(out, r#"<g class="label"{}>"#, ends(route))?;
        write_rectangle(route.label, r##"rx="4" fill="#ffffff" stroke="#d5dbe3""##, out)?;
        write_lines(&route.lines, x + 5.0, y + 3.0, out)?;
        out.write_str("</g>\n")?;
    }
    out.write_str("</svg>\n")
}

fn ground(chart: &Chart<'_>, own: &StateBox) -> &'static str {
    if chart.is_leaf(own.state) {
        LEAF
    } else {
        GROUNDS[(chart.outward(own.state).count() + 1) % 2]
    }
}

fn write_box(chart: &Chart<'_>, own: &StateBox, out: &mut String) -> fmt::Result {
    let (Area { x, y, width, height }, kind) = (own.area, chart.node(own.state).kind);
    let dashes = if chart.is_region(own.state) && !kind.is_history() {
        r#" stroke-dasharray="6 4""#
    } else {
        ""
    };
    let leaf = if chart.is_leaf(own.state) { " leaf" } else { "" };
    let radius = if kind.is_history() { height / 2.0 } else { 8.0 };
    writeln!(out, r#"<g class="state{leaf}" data-state="{}" stroke="{BORDER}">"#, own.state.0)?;
    write_rectangle(
        own.area,
        &format!(r#"rx="{radius}" fill="{}"{dashes}"#, ground(chart, own)),
        out,
    )?;
    if kind == Kind::Final {
        let inner = Area { x: x + 3.0, y: y + 3.0, width: width - 6.0, height: height - 6.0 };
        write_rectangle(inner, r#"rx="5" fill="none""#, out)?;
    }
    let mut rule = |below: f64| {
        writeln!(out, r#"<path d="M{x:.1} {:.1}h{width:.1}" stroke-opacity="0.35"/>"#, y + below)
    };
    if !own.lines.is_empty() {
        rule(TITLE)?;
    }
    if !own.lines.is_empty() && !chart.is_leaf(own.state) {
        rule(own.header_height())?;
    }
    out.write_str("</g>\n")
}

fn write_header(chart: &Chart<'_>, own: &StateBox, out: &mut String) -> fmt::Result {
    let (Area { x, y, width, .. }, is_leaf) = (own.area, chart.is_leaf(own.state));
    let halo = format!(
        r#" stroke="{}" stroke-width="4" stroke-linejoin="round" paint-order="stroke""#,
        ground(chart, own)
    );
    writeln!(
        out,
        r#"<g class="header" data-state="{}"{}>"#,
        own.state.0,
        if is_leaf { "" } else { &halo }
    )?;
    let (left, anchor) = if is_leaf { (x + width / 2.0, "middle") } else { (x + MARGIN, "start") };
    writeln!(
        out,
        r#"<text x="{left:.1}" y="{:.1}" text-anchor="{anchor}" font-size="13" font-weight="bold">{}</text>"#,
        y + TITLE / 2.0 + 4.5,
        escaped(&own.title)
    )?;
    write_lines(&own.lines, x + MARGIN, y + TITLE + 4.0, out)?;
    out.write_str("</g>\n")
}

fn write_rectangle(
    Area { x, y, width, height }: Area,
    more: &str,
    out: &mut String,
) -> fmt::Result {
    writeln!(out, r#"<rect x="{x:.1}" y="{y:.1}" width="{width:.1}" height="{height:.1}" {more}/>"#)
}

fn write_lines(lines: &[String], x: f64, top: f64, out: &mut String) -> fmt::Result {
    for (number, line) in lines.iter().enumerate() {
        let y = top + number as f64 * LINE + 11.0;
        let (x, color) = match line.chars().next() {
            Some(' ') => (x + 6.0, FAINT),
            Some('[' | '/') => (x, FAINT),
            _ => (x, INK),
        };
        writeln!(
            out,
            r#"<text x="{x:.1}" y="{y:.1}" fill="{color}">{}</text>"#,
            escaped(line.trim_start())
        )?;
    }
    Ok(())
}

fn ends(route: &Route) -> String {
    route
        .ends
        .map(|(source, target)| format!(r#" data-arrow="{}-{}""#, source.0, target.0))
        .unwrap_or_default()
}

/// The point at this distance on the way from one to the other, or half way if that is nearer.
fn towards(from: (f64, f64), to: (f64, f64), distance: f64) -> (f64, f64) {
    let share = (distance / (to.0 - from.0).hypot(to.1 - from.1)).min(0.5);
    (from.0 + (to.0 - from.0) * share, from.1 + (to.1 - from.1) * share)
}

fn write_route(route: &Route, out: &mut String) -> fmt::Result {
    let mut points = route.points.clone();
    points.dedup();
    let [start, ..] = points[..] else { return Err(fmt::Error) };
    let [.., last, end] = points[..] else { return Err(fmt::Error) };
    writeln!(out, r#"<g class="arrow"{} stroke="{INK}">"#, ends(route))?;
    write!(out, r#"<path fill="none" d="M{:.1} {:.1}"#, start.0, start.1)?;
    for &[before, (x, y), after] in points.array_windows() {
        let [from, to] = [before, after].map(|other| towards((x, y), other, BEND));
        write!(out, "L{:.1} {:.1}Q{x:.1} {y:.1} {:.1} {:.1}", from.0, from.1, to.0, to.1)?;
    }
    writeln!(out, r#"L{:.1} {:.1}"/>"#, end.0, end.1)?;
    let angle = (end.1 - last.1).atan2(end.0 - last.0).to_degrees();
    writeln!(
        out,
        r#"<path d="M-1 0l-7 -3v6z" transform="translate({:.1} {:.1}) rotate({angle:.0})"/>"#,
        end.0, end.1
    )?;
    out.write_str("</g>\n")
}

/// Also what Markdown would read, where the picture stands in a doc comment.
fn escaped(text: &str) -> String {
    let escape = |own: char| match own {
        '<' | '>' | '&' | '"' | '*' | '`' | '\\' | '[' | ']' => format!("&#{};", u32::from(own)),
        '\u{fffe}' | '\u{ffff}' => " ".into(),
        _ if own.is_control() => " ".into(),
        _ => own.into(),
    };
    text.chars().map(escape).collect()
}
