//! Where everything in a picture goes. The Eclipse Layout Kernel's layered algorithm decides that.
//!
//! All text is set in a fixed-width font, so its size is known without the font.

use anyhow::{Context, Result, anyhow};
use ferrigura_elk::json::{JsonEdge, JsonLabel, JsonNode, LayoutOptions};
use fsm_chart::diagram::{Diagram, Escape, InnerLine};
use fsm_chart::{BranchId, ChildId, Kind, MACHINE, NodeId, Tree};
use std::collections::HashMap;
use std::panic::{self, AssertUnwindSafe};
use unicode_width::UnicodeWidthStr;

pub const LINE: f64 = 14.0;
pub const TITLE: f64 = 28.0;
pub const MARGIN: f64 = 10.0;
const LETTER: f64 = 6.65;
const TITLE_LETTER: f64 = 7.85;
const DOT: f64 = 12.0;
const MOST_RETRIES: usize = 2;
const LONGEST_LABEL: usize = 40;
const LONGEST_LINE: usize = 60;
const PLAIN: Escape = Escape { text: |text, out| out.write_str(text), line_break: "\n" };

#[derive(Clone, Copy, Default)]
pub struct Area {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

#[derive(Default)]
pub struct Layout {
    /// The machine, and then each state and history after the one around it.
    pub boxes: Vec<StateBox>,
    /// Where each `initial` starts.
    pub dots: Vec<Area>,
    pub routes: Vec<Route>,
}

pub struct StateBox {
    pub state: NodeId,
    pub area: Area,
    pub title: String,
    pub items: Vec<Item>,
}

/// Lines of text that belong together, and what they stand for.
#[derive(Default)]
pub struct Item {
    pub lines: Vec<String>,
    pub branch: Option<BranchId>,
    pub child: Option<ChildId>,
}

/// One arrow, with its label.
#[derive(Default)]
pub struct Route {
    /// The source and the target. `None` for an `initial` or a history's default.
    ends: Option<(NodeId, NodeId)>,
    pub points: Vec<(f64, f64)>,
    pub label: Area,
    pub items: Vec<Item>,
    /// Whether the arrow was laid out from its target to its source.
    is_turned: bool,
}

/// Builds the input for the layout library.
struct Graph<'g> {
    diagram: Diagram<'g>,
    /// By state: the padding to the left of its inner states.
    indents: &'g [f64],
    /// The edges, by the state that they run in. An edge's id is its index in `Layout::routes`.
    edges: HashMap<u16, Vec<JsonEdge>>,
    layout: Layout,
}

/// Lays a diagram out. Arrows come in at a state's top, and may cross the text there. If one does,
/// the inner states move right and the layout is made again.
pub fn of(diagram: Diagram<'_>) -> Result<Layout> {
    let mut indents = vec![16.0; diagram.chart.states.len()];
    let mut layout = with_indents(diagram, &indents)?;
    for _ in 0..MOST_RETRIES {
        let overlaps = Vec::from_iter(
            layout.boxes.iter().map(|state_box| (state_box.state, layout.overlap(state_box))),
        );
        if overlaps.iter().all(|&(_, overlap)| overlap == 0.0) {
            break;
        }
        overlaps.iter().for_each(|(state, overlap)| indents[state.index()] += overlap);
        layout = with_indents(diagram, &indents)?;
    }
    Ok(layout)
}

fn with_indents(diagram: Diagram<'_>, indents: &[f64]) -> Result<Layout> {
    let mut graph = Graph { diagram, indents, edges: HashMap::new(), layout: Layout::default() };
    for owner in diagram.nodes() {
        for target in diagram.initial(owner) {
            match diagram.chart.is_history(owner) {
                true => graph.add_edge(owner, target, Route::default()),
                false => {
                    graph.add_edge_in(owner, format!("start{}", owner.0), target, Route::default())
                }
            }
        }
    }
    for arrow in diagram.arrows() {
        let mut route = Route { ends: Some((arrow.source, arrow.target)), ..Route::default() };
        for branch in diagram.branches_of(arrow) {
            let mut text = String::new();
            diagram.write_branch(branch, &PLAIN, &mut text)?;
            let lines = wrapped(&text, LONGEST_LABEL);
            route.items.push(Item { lines, branch: Some(branch), child: None });
        }
        graph.add_edge(arrow.source, arrow.target, route);
    }
    let machine = graph.node(MACHINE)?;
    let mut root = JsonNode { id: "root".into(), children: vec![machine], ..JsonNode::default() };
    root.layout_options = Some(options(&[
        ("algorithm", "org.eclipse.elk.layered"),
        ("hierarchyHandling", "INCLUDE_CHILDREN"),
        ("padding", "[top=1,left=1,bottom=1,right=1]"),
    ]));
    let placed = without_panic(|| Ok(ferrigura_elk::layout(&root, false)?))
        .context("can't lay this chart out; a brief picture, or other folds, may work")?;
    graph.layout.place(&placed.graph.children[0], Area::default(), &mut 0);
    Ok(graph.layout)
}

/// The library panics where the Java that it was ported from throws.
fn without_panic<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    panic::catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str);
        let message = message.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message");
        Err(anyhow!("the layout library panicked: {message}"))
    })
}

fn options(pairs: &[(&str, &str)]) -> LayoutOptions {
    let usual = [
        ("direction", "DOWN"),
        ("spacing.nodeNode", "24"),
        ("spacing.edgeNode", "14"),
        ("spacing.edgeEdge", "12"),
        ("spacing.edgeLabel", "4"),
        ("spacing.nodeSelfLoop", "14"),
        ("layered.spacing.nodeNodeBetweenLayers", "18"),
        ("layered.spacing.edgeNodeBetweenLayers", "14"),
        ("layered.cycleBreaking.strategy", "DEPTH_FIRST"),
        ("layered.nodePlacement.bk.fixedAlignment", "BALANCED"),
        ("layered.mergeHierarchyEdges", "false"),
        ("layered.thoroughness", "20"),
    ];
    usual.iter().chain(pairs).map(|&(name, value)| (format!("elk.{name}"), value.into())).collect()
}

fn wrapped(text: &str, longest: usize) -> Vec<String> {
    let mut lines = Vec::<String>::new();
    for line in text.lines().filter(|line| !line.is_empty()) {
        lines.push(String::new());
        for word in line.split_inclusive(' ') {
            match lines.last_mut() {
                Some(last)
                    if last.is_empty() || last.width() + word.trim_end().width() <= longest =>
                {
                    *last += word
                }
                _ => lines.push(format!(" {word}")),
            }
        }
    }
    lines.iter().map(|line| line.trim_end().to_owned()).collect()
}

fn lines(items: &[Item]) -> impl Iterator<Item = &str> {
    items.iter().flat_map(|item| &item.lines).map(String::as_str)
}

fn width(items: &[Item]) -> f64 {
    (lines(items).map(|line| line.width()).max().unwrap_or(0) as f64 * LETTER).ceil()
}

fn height(items: &[Item]) -> f64 {
    lines(items).count() as f64 * LINE
}

impl StateBox {
    pub fn text_width(&self) -> f64 {
        width(&self.items).max((self.title.width() as f64 * TITLE_LETTER).ceil())
    }

    pub fn header_height(&self) -> f64 {
        TITLE + if self.items.is_empty() { 0.0 } else { height(&self.items) + MARGIN }
    }
}

impl Graph<'_> {
    fn add_edge(&mut self, source: NodeId, target: NodeId, mut route: Route) {
        let chart = self.diagram.chart;
        let holds_both = |&state: &NodeId| chart.holds(state, source) && chart.holds(state, target);
        let around = chart.outward(source).find(holds_both).unwrap_or(MACHINE);
        if source == target {
            return self.add_edge_in(chart.parent(source), format!("s{}", source.0), target, route);
        }
        // Arrows leave a state at its foot, so one that leads back up is shorter if it is turned.
        route.is_turned = source != around
            && target != around
            && chart.inner_towards(around, target).0 < chart.inner_towards(around, source).0
            && !self.diagram.is_leaf(chart.inner_towards(around, source));
        let (source, target) = if route.is_turned { (target, source) } else { (source, target) };
        self.add_edge_in(around, format!("s{}", source.0), target, route);
    }

    fn add_edge_in(&mut self, state: NodeId, source: String, target: NodeId, route: Route) {
        let label = JsonLabel {
            text: Some(lines(&route.items).collect()),
            width: Some(width(&route.items) + 10.0),
            height: Some(height(&route.items) + 6.0),
            layout_options: Some([("elk.edgeLabels.inline".into(), "true".into())].into()),
            ..JsonLabel::default()
        };
        self.edges.entry(state.0).or_default().push(JsonEdge {
            id: self.layout.routes.len().to_string(),
            sources: vec![source],
            targets: vec![format!("s{}", target.0)],
            labels: Vec::from_iter((!route.items.is_empty()).then_some(label)),
            ..JsonEdge::default()
        });
        self.layout.routes.push(route);
    }

    fn node(&mut self, state: NodeId) -> Result<JsonNode> {
        let (diagram, mut items) = (self.diagram, Vec::new());
        for line in diagram.inner_lines(state) {
            let mut text = String::new();
            diagram.write_inner_line(line, &PLAIN, &mut text)?;
            let item = Item { lines: wrapped(&text, LONGEST_LINE), ..Item::default() };
            items.push(match line {
                InnerLine::Stay(branch) => Item { branch: Some(branch), ..item },
                InnerLine::Child(child) => Item { child: Some(child), ..item },
                _ => item,
            });
        }
        let declared = &diagram.chart.states[state.index()];
        let title = match declared.node.kind {
            Kind::History => format!("H {}", declared.name),
            Kind::DeepHistory => format!("H* {}", declared.name),
            _ => declared.name.to_owned(),
        };
        let state_box = StateBox { state, area: Area::default(), title, items };
        let ends = self.layout.routes.iter().filter_map(|route| route.ends);
        let arrows = ends.filter(|&(source, target)| source == state || target == state).count();
        let width = (state_box.text_width() + 2.0 * MARGIN).max(60.0).max(arrows as f64 * 14.0);
        let height = state_box.header_height();
        self.layout.boxes.push(state_box);

        let mut node = JsonNode { id: format!("s{}", state.0), ..JsonNode::default() };
        if diagram.initial(state).next().is_some() && !diagram.chart.is_history(state) {
            let id = format!("start{}", state.0);
            node.children.push(JsonNode {
                id,
                width: Some(DOT),
                height: Some(DOT),
                ..JsonNode::default()
            });
        }
        for child in diagram.inner_states(state) {
            node.children.push(self.node(child)?);
        }
        node.edges = self.edges.remove(&state.0).unwrap_or_default();
        if node.children.is_empty() {
            (node.width, node.height) = (Some(width), Some(height));
            return Ok(node);
        }
        node.layout_options = Some(options(&[
            (
                "padding",
                &format!(
                    "[top={},left={},bottom=16,right=16]",
                    height + 12.0,
                    self.indents[state.index()]
                ),
            ),
            ("nodeSize.constraints", "MINIMUM_SIZE"),
            // The library lays out from left to right and then turns the result, but it doesn't
            // turn this size.
            ("nodeSize.minimum", &format!("({height},{width})")),
        ]));
        Ok(node)
    }
}

impl Layout {
    /// How far the arrows must move to clear a state's text.
    fn overlap(&self, state_box: &StateBox) -> f64 {
        let (middle, right) =
            (state_box.area.y + TITLE / 2.0, state_box.area.x + state_box.text_width() + MARGIN);
        let lines = self.routes.iter().flat_map(|route| route.points.array_windows());
        let crossing = lines.filter(|&&[(x, from_y), (_, to_y)]| {
            (from_y < middle) != (to_y < middle) && (state_box.area.x..right).contains(&x)
        });
        crossing.map(|[(x, _), _]| (right + MARGIN - x).ceil()).fold(0.0, f64::max)
    }

    /// The nodes come in the order in which their boxes were made.
    fn place(&mut self, node: &JsonNode, around: Area, count: &mut usize) {
        let area = around.inner([node.x, node.y, node.width, node.height]);
        if node.id.starts_with("start") {
            return self.dots.push(area);
        }
        self.boxes[*count].area = area;
        *count += 1;
        for edge in &node.edges {
            let Some(route) =
                edge.id.parse().ok().and_then(|place: usize| self.routes.get_mut(place))
            else {
                continue;
            };
            for section in &edge.sections {
                let points = section
                    .start_point
                    .iter()
                    .chain(&section.bend_points)
                    .chain(&section.end_point);
                route.points.extend(points.map(|point| (area.x + point.x, area.y + point.y)));
            }
            if route.is_turned {
                route.points.reverse();
            }
            for label in &edge.labels {
                route.label = area.inner([label.x, label.y, label.width, label.height]);
            }
        }
        node.children.iter().for_each(|child| self.place(child, area, count));
    }
}

impl Area {
    fn inner(self, numbers: [Option<f64>; 4]) -> Area {
        let [x, y, width, height] = numbers.map(Option::unwrap_or_default);
        Area { x: self.x + x, y: self.y + y, width, height }
    }
}

#[cfg(test)]
#[test]
fn a_panic_becomes_an_error_with_its_message() {
    let error = without_panic::<()>(|| panic!("no layer {}", String::from("3"))).unwrap_err();
    assert_eq!(error.to_string(), "the layout library panicked: no layer 3");
}
