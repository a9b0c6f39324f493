//! What there is to check: rules, folds and shape rules.

use std::fmt;
use std::path::Path;

use opsmith_core::__private::{RuleDef, Sketch};
use opsmith_core::def::{Library, OpDef};
use opsmith_core::pass::PassDef;
use opsmith_core::rewrite::{PatternSet, Progress, Trial};
use opsmith_core::{Loc, Registry, Str};

/// One rule, or the folds or shape rules of one op. `Display` gives its name, as in `arith.sums.AddZero`.
#[derive(Clone, Copy)]
pub struct Subject {
    pub(super) library: &'static Library,
    pub(super) what: What,
}

/// The kinds of [`Subject`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A rule of a pattern set or pass.
    Rule,
    /// The `fold` hooks of an op and of its traits.
    Fold,
    /// Their `shape` and `type` clauses and `infer` hooks.
    Shape,
}

#[derive(Clone, Copy)]
pub(super) enum What {
    Rule(Rule),
    Fold(&'static OpDef),
    Shape(&'static OpDef),
}

#[derive(Clone, Copy)]
pub(super) struct Rule {
    pub def: &'static RuleDef,
    pub set: &'static PatternSet,
    /// The pass without which the rule means nothing: it is written there, or is part of its conversion.
    pub pass: Option<&'static PassDef>,
}

/// All that the registry's libraries declare, in their order.
pub fn subjects(registry: &Registry) -> Vec<Subject> {
    let mut all = Vec::new();
    for &library in registry.libraries() {
        let sets = library.patterns.iter().map(|&set| (set, converting_pass(registry, set)));
        let phases = library
            .passes
            .iter()
            .flat_map(|&pass| pass.phases.iter().map(move |it| (it.rules(), Some(pass))));
        let rules = sets
            .chain(phases)
            .flat_map(|(set, pass)| set.rules.iter().map(move |def| Rule { def, set, pass }));
        let ops = || library.ops.iter().copied();
        let folds = ops().filter(|def| def.behaviors().any(|it| it.fold.is_some()));
        let shapes = ops().filter(|def| def.behaviors().any(|it| it.rules.is_some() || it.infer.is_some()));
        let whats = rules.map(What::Rule).chain(folds.map(What::Fold)).chain(shapes.map(What::Shape));
        all.extend(whats.map(|what| Subject { library, what }));
    }
    all
}

/// A rule that is marked `unchecked` and has changed the program in one of these trials.
pub(super) fn unchecked_among(trials: &[Trial], registry: &Registry) -> Option<Subject> {
    let has_changed = |rule: Rule| {
        trials.iter().any(|trial| trial.progress == Progress::Changed && trial.is_of(rule.set, rule.def.name))
    };
    let is_wanted = |subject: &Subject| matches!(subject.what, What::Rule(rule) if rule.def.is_unchecked && has_changed(rule));
    subjects(registry).into_iter().find(is_wanted)
}

fn converting_pass(registry: &Registry, set: &'static PatternSet) -> Option<&'static PassDef> {
    registry
        .passes()
        .find(|pass| pass.phases.iter().any(|phase| phase.is_conversion() && uses(phase.rules(), set)))
}

impl Rule {
    /// Whether it, its set, or a set or phase that uses that is marked `approximate`.
    pub fn is_approximate(&self, registry: &Registry) -> bool {
        let sets = registry.libraries().iter().flat_map(|library| library.patterns).copied();
        let mut users = sets.chain(registry.passes().flat_map(|pass| pass.phases).map(|phase| phase.rules()));
        self.def.is_approximate || users.any(|user| user.is_approximate && uses(user, self.set))
    }
}

fn uses(user: &PatternSet, set: &PatternSet) -> bool {
    user.uses.iter().any(|&used| std::ptr::eq(used, set) || uses(used, set))
}

impl Subject {
    /// Which kind it is.
    pub fn kind(&self) -> Kind {
        match self.what {
            What::Rule(_) => Kind::Rule,
            What::Fold(_) => Kind::Fold,
            What::Shape(_) => Kind::Shape,
        }
    }

    /// The library that declares it.
    pub fn library(&self) -> &'static Library {
        self.library
    }

    /// Where the rule or op is declared, and the text of that file if it is an `.ops` file.
    pub fn place(&self) -> (Loc, &'static str) {
        let (file, line) = match self.what {
            What::Rule(rule) => (rule.def.file, rule.def.line),
            What::Fold(def) | What::Shape(def) => self.declaration(def).unwrap_or(("", 1)),
        };
        let text = self.library.sources.iter().find(|(name, _)| *name == file).map_or("", |(_, text)| text);
        let home = Path::new(self.library.home);
        let path = if file.is_empty() { home.to_owned() } else { home.with_file_name(file) };
        let written = text.lines().nth(line as usize - 1).unwrap_or_default();
        let column = (written.len() - written.trim_start().len() + 1) as u32;
        (Loc { file: Some(Str::new(&*path.to_string_lossy())), line, column, debug: None }, text)
    }

    /// Tables hold no lines, since there are thousands of ops and only a failure needs one.
    fn declaration(&self, def: &OpDef) -> Option<(&'static str, u32)> {
        let mnemonic = def.name.split_once('.')?.1;
        let declares = |line: &str| {
            let rest = line.trim_start_matches("plain ").strip_prefix("op ");
            let head = rest.and_then(|rest| rest.split(['<', '(']).next());
            head.and_then(|head| head.split_whitespace().last())
                .is_some_and(|last| last.trim_matches('"') == mnemonic)
        };
        let mut files = self.library.sources.iter().filter(|(name, _)| name.ends_with(".ops"));
        files.find_map(|&(name, text)| Some((name, text.lines().position(declares)? as u32 + 1)))
    }

    /// The dialect of the op that it starts from, if that is one op.
    pub(super) fn root_dialect(&self) -> Option<&'static Library> {
        match self.what {
            What::Rule(rule) => first_op(&rule.def.sketch)?.dialect,
            What::Fold(def) | What::Shape(def) => def.dialect,
        }
    }
}

fn first_op(sketch: &Sketch) -> Option<&'static OpDef> {
    match sketch {
        Sketch::Named(_, inner) => first_op(inner),
        Sketch::Either(options) => first_op(options.first()?),
        Sketch::Op(op) if let opsmith_core::__private::Root::Op(def) = op.class => Some(def),
        _ => None,
    }
}

impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.what {
            What::Rule(rule) => write!(f, "{}.{}.{}", self.library.name, rule.set.name, rule.def.name),
            What::Fold(def) | What::Shape(def) => f.write_str(def.name),
        }
    }
}
