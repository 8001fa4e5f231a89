//! The laid-out chart as SVG. It has attributes and no style sheet, so that it can stand inside any
//! page, and no empty line, so that it can in Markdown.

use super::branch_key;
use super::layout::{Area, Item, LINE, Layout, MARGIN, Route, StateBox, TITLE};
use fsm_chart::diagram::Diagram;
use fsm_chart::{Kind, Tree};
use std::fmt::{self, Write};

const INK: &str = "#1f2937";
const FAINT: &str = "#4b5563";
const BORDER: &str = "#64748b";
/// The backgrounds of states with others inside, which alternate by depth. Each is a class and a
/// colour.
const GROUNDS: [(&str, &str); 2] = [("plain", "#ffffff"), ("shaded", "#f3f6fa")];
const LEAF: (&str, &str) = ("leaf", "#e3edfb");
const BEND: f64 = 6.0;
const FONTS: &str = "ui-monospace,Menlo,'DejaVu Sans Mono','Liberation Mono',Consolas,monospace";

pub fn write(diagram: Diagram<'_>, layout: &Layout, out: &mut String) -> fmt::Result {
    let machine = &layout.boxes[0];
    let (width, height) = ((machine.area.width + 2.0).ceil(), (machine.area.height + 2.0).ceil());
    writeln!(
        out,
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" role="img" aria-label="The states of {}" font-family="{FONTS}" font-size="11" fill="{INK}">"#,
        escaped(&machine.title)
    )?;
    layout.boxes.iter().try_for_each(|state_box| write_box(diagram, state_box, out))?;
    for Area { x, y, width, .. } in &layout.dots {
        let radius = width / 2.0;
        writeln!(out, r#"<circle cx="{:.1}" cy="{:.1}" r="{radius}"/>"#, x + radius, y + radius)?;
    }
    layout.routes.iter().try_for_each(|route| write_route(route, out))?;
    // Text comes last, since an arrow may run through it.
    for state_box in &layout.boxes {
        write_header(diagram, state_box, out)?;
    }
    for route in layout.routes.iter().filter(|route| !route.items.is_empty()) {
        let Area { x, y, width, .. } = route.label;
        out.write_str("<g class=\"label\">\n")?;
        write_rectangle(route.label, r##"rx="4" fill="#ffffff" stroke="#d5dbe3""##, out)?;
        write_items(&route.items, (x + 5.0, y + 3.0), width - 10.0, out)?;
        out.write_str("</g>\n")?;
    }
    out.write_str("</svg>\n")
}

fn ground(diagram: Diagram<'_>, state_box: &StateBox) -> (&'static str, &'static str) {
    if diagram.is_leaf(state_box.state) {
        LEAF
    } else {
        GROUNDS[(diagram.chart.outward(state_box.state).count() + 1) % 2]
    }
}

fn write_box(diagram: Diagram<'_>, state_box: &StateBox, out: &mut String) -> fmt::Result {
    let (chart, (class, fill)) = (diagram.chart, ground(diagram, state_box));
    let (Area { x, y, width, height }, kind) = (state_box.area, chart.node(state_box.state).kind);
    let dashes = if chart.is_region(state_box.state) && !kind.is_history() {
        r#" stroke-dasharray="6 4""#
    } else {
        ""
    };
    let radius = if kind.is_history() { height / 2.0 } else { 8.0 };
    writeln!(
        out,
        r#"<g class="state {class}" data-state="{}" stroke="{BORDER}">"#,
        state_box.state.0
    )?;
    write_rectangle(state_box.area, &format!(r#"rx="{radius}" fill="{fill}"{dashes}"#), out)?;
    if kind == Kind::Final {
        let inner = Area { x: x + 3.0, y: y + 3.0, width: width - 6.0, height: height - 6.0 };
        write_rectangle(inner, r#"rx="5" fill="none""#, out)?;
    }
    let mut rule = |below: f64| {
        writeln!(out, r#"<path d="M{x:.1} {:.1}h{width:.1}" stroke-opacity="0.35"/>"#, y + below)
    };
    if !state_box.items.is_empty() {
        rule(TITLE)?;
    }
    if !state_box.items.is_empty() && !diagram.is_leaf(state_box.state) {
        rule(state_box.header_height())?;
    }
    out.write_str("</g>\n")
}

fn write_header(diagram: Diagram<'_>, state_box: &StateBox, out: &mut String) -> fmt::Result {
    let (Area { x, y, width, .. }, is_leaf) = (state_box.area, diagram.is_leaf(state_box.state));
    let (class, fill) = ground(diagram, state_box);
    let halo = format!(
        r#" stroke="{fill}" stroke-width="4" stroke-linejoin="round" paint-order="stroke""#
    );
    writeln!(
        out,
        r#"<g class="header {class}" data-state="{}"{}>"#,
        state_box.state.0,
        if is_leaf { "" } else { &halo }
    )?;
    let (left, anchor) = if is_leaf { (x + width / 2.0, "middle") } else { (x + MARGIN, "start") };
    writeln!(
        out,
        r#"<text x="{left:.1}" y="{:.1}" text-anchor="{anchor}" font-size="13" font-weight="bold">{}</text>"#,
        y + TITLE / 2.0 + 4.5,
        escaped(&state_box.title)
    )?;
    write_items(&state_box.items, (x + MARGIN, y + TITLE + 4.0), state_box.text_width(), out)?;
    out.write_str("</g>\n")
}

fn write_rectangle(
    Area { x, y, width, height }: Area,
    more: &str,
    out: &mut String,
) -> fmt::Result {
    writeln!(out, r#"<rect x="{x:.1}" y="{y:.1}" width="{width:.1}" height="{height:.1}" {more}/>"#)
}

/// An item that stands for a branch or a child becomes a group with a rectangle, which the page can
/// colour.
fn write_items(
    items: &[Item],
    (x, mut y): (f64, f64),
    width: f64,
    out: &mut String,
) -> fmt::Result {
    for item in items {
        let height = item.lines.len() as f64 * LINE;
        let branch = item.branch.map(|branch| format!(r#"data-branch="{}""#, branch_key(branch)));
        let child = item.child.map(|child| format!(r#"data-child="{}""#, child.0));
        if let Some(subject) = branch.or(child) {
            writeln!(out, r#"<g class="item" {subject}>"#)?;
            let area = Area { x: x - 3.0, y: y + 1.0, width: width + 6.0, height };
            write_rectangle(area, r#"rx="3" fill="none" stroke="none""#, out)?;
            write_lines(&item.lines, x, y, out)?;
            out.write_str("</g>\n")?;
        } else {
            write_lines(&item.lines, x, y, out)?;
        }
        y += height;
    }
    Ok(())
}

fn write_lines(lines: &[String], x: f64, top: f64, out: &mut String) -> fmt::Result {
    for (number, line) in lines.iter().enumerate() {
        let y = top + number as f64 * LINE + 11.0;
        let x = if line.starts_with(' ') { x + 6.0 } else { x };
        let faint = format!(r#" class="faint" fill="{FAINT}""#);
        writeln!(
            out,
            r#"<text x="{x:.1}" y="{y:.1}"{}>{}</text>"#,
            if line.starts_with([' ', '[', '/']) { &faint } else { "" },
            escaped(line.trim_start())
        )?;
    }
    Ok(())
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
    let branches =
        Vec::from_iter(route.items.iter().filter_map(|item| item.branch).map(branch_key));
    writeln!(out, r#"<g class="arrow" data-branches="{}" stroke="{INK}">"#, branches.join(" "))?;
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

/// Escapes text for XML. It also escapes what Markdown would read, since a picture may stand in a
/// doc comment.
fn escaped(text: &str) -> String {
    let escape = |letter: char| match letter {
        '<' | '>' | '&' | '"' | '*' | '`' | '\\' | '[' | ']' => format!("&#{};", u32::from(letter)),
        '\u{fffe}' | '\u{ffff}' => " ".into(),
        _ if letter.is_control() => " ".into(),
        _ => letter.into(),
    };
    text.chars().map(escape).collect()
}
