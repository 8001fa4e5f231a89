//! `never` and `reachable`: proved over every configuration, or refuted with the shortest run.

use super::report;
use crate::diagnostics::{Applies, Diagnostics};
use crate::model::Model;
use crate::model::options::{Level, Lint};
use crate::syntax::ast::{Claim, ClaimKind, Name};
use fsm_explore::graph::Graph;
use fsm_explore::{Assumption, Before, Exploration, MACHINE, Reset, Stage, Stimulus};
use std::cell::OnceCell;
use std::fmt::Write;

const REGIONS_NAMED: usize = 6;

enum Verdict {
    Holds,
    Broken(Vec<Stage>),
    /// With what made the search so large.
    Unknown(String),
}

/// One reading of the chart, with the searches that several claims can share.
struct Prover<'g> {
    model: &'g Model<'g>,
    graph: &'g Graph<'g>,
    /// Without `reset`, and with it.
    searches: [OnceCell<Exploration<'g>>; 2],
}

pub fn prove(model: &Model<'_>, found: &mut Diagnostics) {
    let claims = &model.ast.headers.claims;
    if claims.is_empty() {
        return;
    }
    let graphs = [model.graph(false), model.graph(true)];
    let [wary, trusting] =
        graphs.each_ref().map(|graph| Prover { model, graph, searches: Default::default() });
    let has_bare_words =
        model.transitions.iter().flat_map(|t| &t.events).any(|m| !m.bare_words.is_empty());
    let levels = model.states[MACHINE].levels;
    let tries_reset = levels.of(Lint::BrokenByReset) != Level::Allow && graphs[0].reset_differs();
    let mut has_given_up = false;
    for claim in claims {
        let mut verdict = wary.judge(claim, Reset::Never);
        if has_bare_words && !matches!(verdict, Verdict::Holds) {
            let doubt = std::mem::replace(&mut verdict, trusting.judge(claim, Reset::Never));
            if matches!(verdict, Verdict::Holds) {
                rests_on_bindings(model, claim, &doubt, found);
            }
        }
        match verdict {
            Verdict::Broken(run) => found.error(claim.site, refuted(model, claim, &run, "")),
            Verdict::Unknown(_) if has_given_up => {}
            Verdict::Unknown(causes) => {
                has_given_up = true;
                found.error(claim.site, too_large(model, claim, &causes, ""));
            }
            Verdict::Holds if !tries_reset => {}
            Verdict::Holds => {
                let when = " after a `reset`";
                let message = match trusting.judge(claim, Reset::AnyTime) {
                    Verdict::Holds => continue,
                    Verdict::Broken(run) => refuted(model, claim, &run, when),
                    Verdict::Unknown(causes) => too_large(model, claim, &causes, when),
                };
                report(Lint::BrokenByReset, levels, claim.site, &message, found);
            }
        }
    }
}

impl Prover<'_> {
    fn judge(&self, claim: &Claim, reset: Reset) -> Verdict {
        let (model, limit) = (self.model, self.model.options.max_configurations);
        let state = |name: &Name| model.node(&name.text).expect("the checks resolved every claim");
        let whole = || {
            self.searches[reset as usize]
                .get_or_init(|| Exploration::new(self.graph, limit, None, reset))
        };
        let verdict = |search: &Exploration<'_>, run: Option<Vec<Stage>>| match run {
            Some(run) => Verdict::Broken(run),
            None if search.is_complete() => Verdict::Holds,
            None => Verdict::Unknown(causes(model, search)),
        };
        match &claim.kind {
            ClaimKind::Never { condition, before: None } => {
                verdict(whole(), whole().settles_with(&model.logic(condition)))
            }
            ClaimKind::Never { condition, before: Some(name) } => {
                let before = Before { condition: model.logic(condition), state: state(name) };
                let search = Exploration::new(self.graph, limit, Some(&before), reset);
                verdict(&search, search.too_early())
            }
            ClaimKind::Reachable(name) => {
                let run = whole().is_complete().then(|| whole().cut_off_from(state(name)));
                verdict(whole(), run.flatten())
            }
        }
    }
}

/// The claim holds if every bare word in a pattern binds, so rustc is to check that they do.
fn rests_on_bindings(model: &Model<'_>, claim: &Claim, doubt: &Verdict, found: &mut Diagnostics) {
    let run = if let Verdict::Broken(run) = doubt { &run[..] } else { &[] };
    let (mut in_run, mut others) = (Vec::new(), Vec::new());
    for (index, transition) in model.transitions.iter().enumerate() {
        let fails = Assumption::Matches(index, false);
        let is_in_run = run.iter().any(|stage| stage.assumptions.contains(&fails));
        let words = transition.events.iter().flat_map(|named| named.bare_words.clone());
        if is_in_run { &mut in_run } else { &mut others }.extend(words);
    }
    found.error_if(Applies::IfAnyIsConstant(in_run), claim.site, refuted(model, claim, run, ""));
    let message = format!(
        "can't tell whether `{}` holds: a constant in a pattern looks like a binding; write it \
         as a path, or in upper case",
        claim.text
    );
    found.error_if(Applies::IfAnyIsConstant(others), claim.site, message);
}

fn refuted(model: &Model<'_>, claim: &Claim, run: &[Stage], when: &str) -> String {
    let why = match &claim.kind {
        ClaimKind::Never { before: None, .. } => "this run settles with the condition true".into(),
        ClaimKind::Never { before: Some(name), .. } => {
            format!("this run makes the condition true before it enters `{name}`")
        }
        ClaimKind::Reachable(name) => format!("after this run, no path leads to `{name}`"),
    };
    let mut message = format!("`{}` is false{when}: {why}", claim.text);
    for (number, stage) in run.iter().enumerate() {
        let stimulus = match stage.stimulus {
            Stimulus::Start => "start".to_owned(),
            Stimulus::Event(event) => format!("on {}", model.events[event].name),
            Stimulus::Timer(timer) => {
                let transition = &model.transitions[timer];
                format!("{} in {}", transition.ast.trigger_text(), model.name(transition.source))
            }
            Stimulus::Update | Stimulus::UpdateBlocks => "update".to_owned(),
            Stimulus::Recheck => "any call".to_owned(),
            Stimulus::Reset => "reset".to_owned(),
        };
        let leaves = stage.active.iter().filter(|&&state| model.tree.is_leaf(state));
        let leaves: Vec<&str> = leaves.map(|&state| model.name(state).text.as_str()).collect();
        let _ = write!(message, "\n  {}. {stimulus} -> {}", number + 1, leaves.join(", "));
        let told = stage.assumptions_told(&|assumption| subject(model, assumption));
        if !told.is_empty() {
            let _ = write!(message, "\n     assuming {}", told.join(", and "));
        }
    }
    let advice = match claim.kind {
        ClaimKind::Never { .. } => {
            "block this run, say with an `is_in!` guard, or change the claim"
        }
        ClaimKind::Reachable(_) => "add a way back, or change the claim",
    };
    format!("{message}\n{advice}")
}

fn subject(model: &Model<'_>, assumption: Assumption) -> String {
    let ast = |index: usize| model.transitions[index].ast;
    match assumption {
        Assumption::Guard(index, _) => {
            ast(index).guard.as_ref().map(|guard| guard.code.text()).unwrap_or_default()
        }
        Assumption::Arm(index, arm) => {
            ast(index).arm_text(&ast(index).branches[arm]).unwrap_or_default()
        }
        Assumption::Matches(index, _) | Assumption::Fails(index) | Assumption::DueFirst(index) => {
            ast(index).trigger_text()
        }
        Assumption::Raised(event, _) => model.events[event].name.clone(),
        Assumption::Deferred(state) => model.name(state).text.clone(),
    }
}

fn causes(model: &Model<'_>, search: &Exploration<'_>) -> String {
    let regions = search.busiest_regions();
    let named = regions.iter().take(REGIONS_NAMED);
    let mut causes: Vec<String> = named
        .map(|&(region, count)| format!("`{}` ({count} states)", model.name(region)))
        .collect();
    causes.extend(
        (regions.len() > REGIONS_NAMED)
            .then(|| format!("{} more regions", regions.len() - REGIONS_NAMED)),
    );
    causes
        .extend((!model.used_histories().is_empty()).then(|| "what histories remember".to_owned()));
    causes.extend(
        model.states.iter().any(|s| !s.defers.is_empty()).then(|| "deferred events".to_owned()),
    );
    if causes.is_empty() {
        causes.push("states, timers, guards and raised events".to_owned());
    }
    causes.join(", ")
}

fn too_large(model: &Model<'_>, claim: &Claim, causes: &str, when: &str) -> String {
    let limit = model.options.max_configurations;
    format!(
        "can't tell whether `{}` holds{when}: the search reached its limit of {limit} configurations\n\
         these multiply: {causes}\n\
         make them smaller, or raise the limit with `#[fsm(max_configurations = {})]`",
        claim.text,
        limit.saturating_mul(4)
    )
}
