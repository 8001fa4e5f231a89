//! `never` and `reachable`: proved over every configuration, or refuted with the shortest run.

use super::report;
use crate::diagnostics::Level;
use crate::diagnostics::{Applies, Diagnostics};
use crate::model::options::Lint;
use crate::model::{Claim, ClaimKind, Model};
use crate::rust::Name;
use fsm_chart::search::{Assumption, Cause, Finding, Options, Order, Search, Stage};
use fsm_chart::{Chart, MACHINE, TransitionId, Tree};
use proc_macro2::Ident;
use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};

const CAUSES_NAMED: usize = 6;

/// The assumptions under which a claim is judged.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Reading {
    /// A word in a pattern that looks like a binding may be a constant.
    Wary,
    /// Every word in a pattern that looks like a binding is one.
    Trusting,
    /// Like `Trusting`, and runs may also call `reset`.
    WithReset,
    /// Each pattern may match or not, whatever the others do.
    PatternsApart,
}

struct Prover<'m> {
    model: &'m Model,
    chart: &'m Chart<'m>,
    /// The searches so far, by their reading and by whether they fold the queue. Claims share these
    /// searches. A claim with `before` or `after` needs its own.
    searches: BTreeMap<(Reading, bool), Search<'m>>,
}

/// The result of judging one claim. If the claim doesn't hold, `Display` gives the error message.
struct Verdict<'m> {
    model: &'m Model,
    chart: &'m Chart<'m>,
    claim: &'m Claim,
    reading: Reading,
    finding: Finding,
    /// Why the search couldn't tell.
    causes: Vec<(Cause, usize)>,
}

pub fn prove(model: &Model, chart: &Chart<'_>, found: &mut Diagnostics) {
    let mut prover = Prover { model, chart, searches: BTreeMap::new() };
    let has_bare_words =
        model.transitions.iter().any(|transition| !transition.bare_words.is_empty())
            || chart.covers.iter().any(|cover| cover.has_words);
    let (levels, mut has_given_up) = (model[MACHINE].levels, false);
    for claim in &model.claims {
        let mut verdict = prover.judge(claim, Reading::Wary);
        if has_bare_words && !verdict.holds() {
            let doubt = std::mem::replace(&mut verdict, prover.judge(claim, Reading::Trusting));
            if verdict.holds() {
                rests_on_bindings(&doubt, found);
            }
        }
        let may_rest_on_patterns = matches!(claim.kind, ClaimKind::Reachable)
            && !(chart.related.is_empty() && chart.covers.is_empty());
        if !verdict.holds()
            && may_rest_on_patterns
            && prover.judge(claim, Reading::PatternsApart).holds()
        {
            report(Lint::BrokenByPatterns, levels, claim.site, found, format_args!("{verdict}"));
        } else if !verdict.holds() {
            if !verdict.run().is_empty() || !std::mem::replace(&mut has_given_up, true) {
                error!(found, claim.site, "{verdict}");
            }
        } else if levels.of(Lint::BrokenByReset) != Level::Allow && chart.reset_differs() {
            verdict = prover.judge(claim, Reading::WithReset);
            if !verdict.holds() {
                report(Lint::BrokenByReset, levels, claim.site, found, format_args!("{verdict}"));
            }
        }
    }
}

impl<'m> Prover<'m> {
    fn judge(&mut self, claim: &'m Claim, reading: Reading) -> Verdict<'m> {
        let verdict =
            self.search(claim, reading, true).or_else(|| self.search(claim, reading, false));
        verdict.expect("a search that doesn't fold gives a verdict")
    }

    /// Returns `None` if the search can't tell, and folding the queue may be the reason.
    fn search(
        &mut self,
        claim: &'m Claim,
        reading: Reading,
        folds_queue: bool,
    ) -> Option<Verdict<'m>> {
        let (model, chart) = (self.model, self.chart);
        let state = |name: &Name| model.node(&name.text).expect("the checks resolved every claim");
        let options = Options {
            limit: model.options.max_configurations,
            tries_errors: true,
            tries_reset: reading == Reading::WithReset,
            words_bind: reading != Reading::Wary,
            relates_patterns: reading != Reading::PatternsApart,
            folds_queue,
            order: None,
        };
        let conclude = |search: &Search<'_>, finding| {
            let causes = match finding {
                Finding::Unknown if search.has_folded() => return None,
                Finding::Unknown => search.causes(),
                Finding::Holds | Finding::Broken(_) => Vec::new(),
            };
            Some(Verdict { model, chart, claim, reading, finding, causes })
        };
        let condition = &model.logic(&claim.condition);
        if let ClaimKind::NeverBefore(name) | ClaimKind::NeverAfter(name) = &claim.kind {
            let is_after = matches!(claim.kind, ClaimKind::NeverAfter(_));
            let order = Some(Order { condition, awaited: state(name), is_after });
            let search = Search::new(chart, Options { order, ..options });
            return conclude(&search, search.keeps_order());
        }
        let search = self
            .searches
            .entry((reading, folds_queue))
            .or_insert_with(|| Search::new(chart, options));
        match claim.kind {
            ClaimKind::Reachable => conclude(search, search.can_always_reach(condition)),
            _ => conclude(search, search.never_settles_with(condition)),
        }
    }
}

/// The words that a search takes for bindings when it trusts them.
fn trusted_words(model: &Model, chart: &Chart<'_>, id: TransitionId) -> Vec<Ident> {
    match chart.covers.iter().any(|cover| cover.transitions.contains(&id)) {
        true => model[id].words_that_may_bind(),
        false => model[id].bare_words.clone(),
    }
}

/// Handles a claim that holds only if every bare word in a pattern is a binding. It reports errors
/// that rustc raises only if one of the words is a constant.
fn rests_on_bindings(doubt: &Verdict<'_>, found: &mut Diagnostics) {
    let (model, claim) = (doubt.model, doubt.claim);
    let (mut in_run, mut others) = (Vec::new(), Vec::new());
    for id in model.all_transitions() {
        let mut is_in_run = false;
        for stage in doubt.run() {
            for assumption in &stage.assumptions {
                is_in_run |= matches!(*assumption, Assumption::Matches(transition, false) if transition == id);
            }
        }
        if is_in_run { &mut in_run } else { &mut others }.extend(trusted_words(
            model,
            doubt.chart,
            id,
        ));
    }
    found.error_if(Applies::IfAnyIsConstant, &in_run, claim.site, format_args!("{doubt}"));
    found.error_if(
        Applies::IfAnyIsConstant,
        &others,
        claim.site,
        format_args!(
            "can't tell whether `{}` holds: a constant in a pattern looks like a binding; write it \
             as a path, or in upper case",
            claim.text
        ),
    );
}

impl Verdict<'_> {
    fn holds(&self) -> bool {
        matches!(self.finding, Finding::Holds)
    }

    /// The run that breaks the claim. It is empty unless the claim is broken.
    fn run(&self) -> &[Stage] {
        if let Finding::Broken(run) = &self.finding { run } else { &[] }
    }

    fn write_refutation(&self, when: &str, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "`{}` is false{when}: ", self.claim.text)?;
        match &self.claim.kind {
            ClaimKind::Never => f.write_str("this run settles with the condition true"),
            ClaimKind::NeverBefore(name) => {
                write!(f, "this run makes the condition true before it enters `{name}`")
            }
            ClaimKind::NeverAfter(name) => {
                write!(f, "this run has the condition true once it has entered `{name}`")
            }
            ClaimKind::Reachable => write!(
                f,
                "after this run, no path leads to `{}`",
                &self.claim.text["reachable ".len()..]
            ),
        }?;
        for (number, stage) in self.run().iter().enumerate() {
            write!(f, "\n  {}. ", number + 1)?;
            self.write_stage(stage, f)?;
        }
        f.write_str(match self.claim.kind {
            ClaimKind::Reachable => "\nadd a way back, or change the claim",
            _ => "\nblock this run, say with an `is_in!` guard, or change the claim",
        })
    }

    fn write_stage(&self, stage: &Stage, f: &mut Formatter<'_>) -> fmt::Result {
        let model = self.model;
        stage.stimulus.write(self.chart, f)?;
        let mut joint = " -> ";
        for &state in &stage.active {
            if model.tree.is_leaf(state) {
                write!(f, "{}{}", std::mem::replace(&mut joint, ", "), model.name(state))?;
            }
        }
        joint = "\n     assuming ";
        for assumption in &stage.assumptions {
            f.write_str(std::mem::replace(&mut joint, ", and "))?;
            assumption.write(self.chart, f)?;
        }
        Ok(())
    }

    fn write_causes(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let named = self.causes.iter().take(CAUSES_NAMED).map(|&(cause, ways)| {
            let what = match cause {
                Cause::Region(state) => {
                    return format!("`{}` ({ways} states)", self.model.name(state));
                }
                Cause::Histories => "what histories remember",
                Cause::Timers => "which timers have fired",
                Cause::FinishedChildren => "which children have finished",
                Cause::DeferredEvents => "the deferred events that wait",
                Cause::RaisedEvents => "the raised events that wait",
                Cause::Unknowns => "the guards, patterns and events that one step may meet",
            };
            format!("{what} ({ways} ways)")
        });
        let more = (self.causes.len() > CAUSES_NAMED)
            .then(|| format!("{} more", self.causes.len() - CAUSES_NAMED));
        match Vec::from_iter(named.chain(more)).join(", ") {
            causes if causes.is_empty() => f.write_str("the states and their transitions"),
            causes => f.write_str(&causes),
        }
    }
}

impl Display for Verdict<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let when = if self.reading == Reading::WithReset { " after a `reset`" } else { "" };
        if !self.run().is_empty() {
            return self.write_refutation(when, f);
        }
        let (claim, limit) = (&self.claim.text, self.model.options.max_configurations);
        let plural = if limit == 1 { "" } else { "s" };
        write!(
            f,
            "can't tell whether `{claim}` holds{when}: the search reached its limit of {limit} \
             configuration{plural}\nthese multiply: "
        )?;
        self.write_causes(f)?;
        let more = limit.saturating_mul(4);
        write!(
            f,
            "\nmake them smaller, or raise the limit with `#[fsm(max_configurations = {more})]`"
        )
    }
}
