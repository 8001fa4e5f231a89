//! `never` and `reachable`: proved over every configuration, or refuted with the shortest run.

use super::report;
use crate::diagnostics::Level;
use crate::diagnostics::{Applies, Diagnostics};
use crate::model::options::Lint;
use crate::model::{Claim, ClaimKind, Model};
use crate::rust::Name;
use fsm_chart::search::{Assumption, Options, Order, Search, Stage};
use fsm_chart::{Chart, MACHINE, NodeId, Tree};
use std::fmt::{self, Display, Formatter};

const REGIONS_NAMED: usize = 6;

/// Which runs a search follows.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Reading {
    /// A word in a pattern that looks like a binding may be a constant.
    Wary,
    Trusting,
    WithReset,
    /// Equal patterns may disagree, and disjoint ones may both match.
    PatternsApart,
}

struct Prover<'m> {
    model: &'m Model,
    chart: &'m Chart<'m>,
    /// By reading. All claims share these, but those with `before` or `after`.
    searches: [Option<Search<'m>>; 4],
}

/// Prints as the message for a claim that doesn't hold.
struct Verdict<'m> {
    model: &'m Model,
    chart: &'m Chart<'m>,
    claim: &'m Claim,
    reading: Reading,
    /// The run that breaks the claim, if there is one.
    run: Vec<Stage>,
    /// If the search reached its limit: by state, how many leaves it saw in each region.
    leaves_seen: Vec<usize>,
}

pub fn prove(model: &Model, chart: &Chart<'_>, found: &mut Diagnostics) {
    let mut prover = Prover { model, chart, searches: [None, None, None, None] };
    let mut has_bare_words = false;
    for transition in &model.transitions {
        has_bare_words |= !transition.bare_words.is_empty();
    }
    let (levels, mut has_given_up) = (model[MACHINE].levels, false);
    for claim in &model.claims {
        let mut verdict = prover.judge(claim, Reading::Wary);
        if has_bare_words && !verdict.holds() {
            let doubt = std::mem::replace(&mut verdict, prover.judge(claim, Reading::Trusting));
            if verdict.holds() {
                rests_on_bindings(&doubt, found);
            }
        }
        let may_rest_on_patterns =
            matches!(claim.kind, ClaimKind::Reachable) && !chart.related.is_empty();
        if !verdict.holds()
            && may_rest_on_patterns
            && prover.judge(claim, Reading::PatternsApart).holds()
        {
            report(Lint::BrokenByPatterns, levels, claim.site, found, format_args!("{verdict}"));
        } else if !verdict.holds() {
            if !verdict.run.is_empty() || !std::mem::replace(&mut has_given_up, true) {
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
        let (model, chart) = (self.model, self.chart);
        let state = |name: &Name| model.node(&name.text).expect("the checks resolved every claim");
        let options = Options {
            limit: model.options.max_configurations,
            tries_errors: true,
            tries_reset: reading == Reading::WithReset,
            words_bind: reading != Reading::Wary,
            relates_patterns: reading != Reading::PatternsApart,
            order: None,
        };
        let mut verdict =
            Verdict { model, chart, claim, reading, run: Vec::new(), leaves_seen: Vec::new() };
        let condition = &model.logic(&claim.condition);
        if let ClaimKind::NeverBefore(name) | ClaimKind::NeverAfter(name) = &claim.kind {
            let is_after = matches!(claim.kind, ClaimKind::NeverAfter(_));
            let order = Some(Order { condition, awaited: state(name), is_after });
            let search = Search::new(chart, Options { order, ..options });
            verdict.conclude(&search, search.out_of_order());
            return verdict;
        }
        let search = match &mut self.searches[reading as usize] {
            Some(search) => search,
            empty => empty.insert(Search::new(chart, options)),
        };
        let run = match &claim.kind {
            ClaimKind::Reachable if search.is_complete() => search.cut_off_from(condition),
            ClaimKind::Reachable => Vec::new(),
            _ => search.settles_with(condition),
        };
        verdict.conclude(search, run);
        verdict
    }
}

/// The claim holds if every bare word in a pattern binds, so rustc is to check that they do.
fn rests_on_bindings(doubt: &Verdict<'_>, found: &mut Diagnostics) {
    let (model, claim) = (doubt.model, doubt.claim);
    let (mut in_run, mut others) = (Vec::new(), Vec::new());
    for id in model.all_transitions() {
        let mut is_in_run = false;
        for stage in &doubt.run {
            for assumption in &stage.assumptions {
                is_in_run |= matches!(*assumption, Assumption::Matches(own, false) if own == id);
            }
        }
        for word in &model[id].bare_words {
            if is_in_run { &mut in_run } else { &mut others }.push(word.clone());
        }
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
        self.run.is_empty() && self.leaves_seen.is_empty()
    }

    fn conclude(&mut self, search: &Search<'_>, run: Vec<Stage>) {
        let tree = self.model.tree.as_slice();
        if run.is_empty() && !search.is_complete() {
            for state in tree.states() {
                let is_region = tree.is_region(state) && !tree.is_parallel(state);
                self.leaves_seen.push(if is_region { search.leaves_seen(state) } else { 0 });
            }
        }
        self.run = run;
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
        for number in 0..self.run.len() {
            write!(f, "\n  {}. ", number + 1)?;
            self.write_stage(&self.run[number], f)?;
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

    /// Names the largest regions first.
    fn write_causes(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (model, mut counts) = (self.model, self.leaves_seen.clone());
        let (mut joint, mut regions) = ("", 0);
        let mut cause =
            |text: fmt::Arguments<'_>| write!(f, "{}{text}", std::mem::replace(&mut joint, ", "));
        loop {
            let mut most = 0;
            for state in 0..counts.len() {
                most = if counts[state] > counts[most] { state } else { most };
            }
            if counts[most] < 2 {
                break;
            }
            if regions < REGIONS_NAMED {
                cause(format_args!(
                    "`{}` ({} states)",
                    model.name(NodeId::at(most)),
                    counts[most]
                ))?;
            }
            (counts[most], regions) = (0, regions + 1);
        }
        let (has_histories, mut defers) = (!model.used_histories().is_empty(), false);
        for state in &model.states {
            defers |= !state.defers.is_empty();
        }
        if regions > REGIONS_NAMED {
            cause(format_args!("{} more regions", regions - REGIONS_NAMED))?;
        }
        if has_histories {
            cause(format_args!("what histories remember"))?;
        }
        if defers {
            cause(format_args!("deferred events"))
        } else if regions == 0 && !has_histories {
            cause(format_args!("states, timers, guards and raised events"))
        } else {
            Ok(())
        }
    }
}

impl Display for Verdict<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let when = if self.reading == Reading::WithReset { " after a `reset`" } else { "" };
        if !self.run.is_empty() {
            return self.write_refutation(when, f);
        }
        let (claim, limit) = (&self.claim.text, self.model.options.max_configurations);
        write!(
            f,
            "can't tell whether `{claim}` holds{when}: the search reached its limit of {limit} \
             configurations\nthese multiply: "
        )?;
        self.write_causes(f)?;
        let more = limit.saturating_mul(4);
        write!(
            f,
            "\nmake them smaller, or raise the limit with `#[fsm(max_configurations = {more})]`"
        )
    }
}
