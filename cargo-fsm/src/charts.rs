//! The machines in source files, as the compiler understands them.

use crate::calls::Call;
use crate::files::Places;
use crate::names::{self, Name};
use crate::package::Packages;
use crate::source::{Located, Source};
use fsm_compiler::diagnostics::{Diagnostic, Diagnostics};
use fsm_compiler::model::{self, Model};
use fsm_compiler::rust::{Token, text, token};
use fsm_compiler::syntax::{self, Purpose, ast::File};
use fsm_compiler::{Features, checks};
use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Selection {
    /// Files or folders [default: the current package]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    packages: Packages,
    /// Only this machine, such as `Door`, or `front::Door` if several have its name
    #[arg(long, short, value_name = "NAME")]
    pub machine: Option<String>,
    /// Takes this as set, such as `test` or `feature="log"`
    #[arg(long, value_name = "OPTION")]
    cfg: Vec<String>,
}

/// A machine's model, with the errors and warnings that the compiler found in it.
pub struct Machine {
    pub name: Name,
    pub model: Model,
    pub found: Vec<Diagnostic>,
    /// Whether the machine's states and transitions are clear enough to draw. A lint or a claim may
    /// still fail.
    pub is_sound: bool,
}

/// The machines of one file.
#[derive(Default)]
pub struct Charts {
    pub machines: Vec<Machine>,
    /// Errors outside any machine.
    stray: Vec<Diagnostic>,
    /// The `cfg` options that were asked about, and taken as not set.
    unset: Vec<String>,
}

impl Charts {
    pub fn found(&self) -> impl Iterator<Item = &Diagnostic> {
        self.stray.iter().chain(self.machines.iter().flat_map(|machine| &machine.found))
    }

    pub fn notes(&self, source: &Source) -> impl Iterator<Item = String> {
        let unset = self.unset.iter().filter(|_| !self.machines.is_empty());
        unset.map(|option| {
            format!("note: {} is read without `{option}`; `--cfg` sets it\n", source.path.display())
        })
    }
}

impl Selection {
    pub fn places(&self) -> anyhow::Result<Places> {
        if !self.paths.is_empty() {
            return Ok(Places { paths: self.paths.clone(), are_packages: false });
        }
        let packages = self.packages.select()?;
        let paths = packages.iter().map(|package| package.folder().to_owned()).collect();
        Ok(Places { paths, are_packages: true })
    }

    /// Gives one result for each source. The sources are read together, since machines in different
    /// files may share a name.
    pub fn read(&self, sources: &[Source]) -> Vec<Result<Charts, Located>> {
        let mut files = Vec::from_iter(sources.iter().map(|source| self.read_file(source)));
        let machines = files.iter_mut().flatten().flat_map(|charts| &mut charts.machines);
        let mut names = Vec::from_iter(machines.map(|machine| &mut machine.name));
        names::tell_apart(&mut names);
        if let Some(wanted) = &self.machine {
            let picked = names::pick(wanted, &names);
            for charts in files.iter_mut().flatten() {
                charts.machines.retain(|machine| picked.contains(&machine.name.to_string()));
            }
        }
        files
    }

    fn read_file(&self, source: &Source) -> Result<Charts, Located> {
        let mut charts = Charts::default();
        for call in source.calls()? {
            let file = self.parse(&call, &mut charts.unset);
            charts.stray.extend(file.stray.0);
            for machine in file.machines {
                let name = Name::new(&machine.root.name.text, &call.scope, &source.path);
                if self.machine.as_ref().is_some_and(|wanted| !name.resembles(wanted)) {
                    continue;
                }
                let (mut found, mut is_sound) = (Diagnostics::default(), false);
                let model = model::build(machine, Features::default(), &mut found);
                model.with_chart(|chart| is_sound = checks::check(&model, chart, &mut found));
                // These errors depend on whether a bare word is a constant, which only rustc knows.
                found.0.retain(|diagnostic| diagnostic.words.is_empty());
                charts.machines.push(Machine { name, model, found: found.0, is_sound });
            }
        }
        Ok(charts)
    }

    fn parse(&self, call: &Call, unset: &mut Vec<String>) -> File {
        let mut known = TokenStream::new();
        loop {
            let file = syntax::parse(call.input(known.clone()), Purpose::Build);
            if file.unknown_cfg.is_empty() {
                return file;
            }
            known.extend([TokenTree::Group(Group::new(
                Delimiter::Parenthesis,
                token::stream(&file.unknown_cfg),
            ))]);
            known.extend(self.holds(&file.unknown_cfg, unset).to_string().parse::<TokenStream>());
        }
    }

    fn holds(&self, predicate: &[Token], unset: &mut Vec<String>) -> bool {
        if let [word, list] = predicate
            && list.is_parens()
        {
            let parts = token::list(list.contents());
            let holding = parts.iter().filter(|part| self.holds(part, unset)).count();
            return match word.text.as_str() {
                "all" => holding == parts.len(),
                "any" => holding > 0,
                _ => holding == 0,
            };
        }
        let (option, bare) = (text(predicate), |text: &str| text.replace([' ', '"'], ""));
        let is_set = option == "true" || self.cfg.iter().any(|given| bare(given) == bare(&option));
        if !is_set && option != "false" && !unset.contains(&option) {
            unset.push(option);
        }
        is_set
    }
}
