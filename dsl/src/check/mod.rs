//! From syntax trees to the checked model.
//!
//! Declarations may come in any order, so each unit is checked in rounds: names, then signatures,
//! then the expressions that use them. Of an imported unit only the signatures are needed. After a
//! mistake a harmless stand-in takes its place, so that one run reports all.

mod behavior;
mod build;
mod call;
mod choices;
mod class;
mod coerce;
mod directive;
mod enumeration;
mod expr;
mod extractor;
mod flow;
mod format;
mod function;
mod guard;
mod matcher;
mod message;
mod names;
mod op;
mod operators;
mod overlap;
mod pass;
mod pattern;
mod phase;
mod scope;
mod sketch;
mod statement;
mod types;

use std::collections::{HashMap, HashSet};

use crate::editor::{Index, Target};
use crate::model::{Id, Kind, Needs, Program, UnitInfo};
use crate::syntax::tree::{self, Clause, ClauseKind, Declaration, Declared, Item};
use crate::{Error, Errors, File, Span, Unit, syntax};

/// Checks `unit`. All that it imports, directly or not, must be among `available`.
pub fn check(unit: &Unit, available: &[Unit]) -> Result<Program, Errors> {
    let mut checker = Checker::default();
    checker.unit(unit, available, &mut Vec::new());
    checker.errors.or(checker.program)
}

/// Checks `unit` for an editor. Of the files that are not `wanted`, only the signatures are looked at.
pub fn index(unit: &Unit, available: &[Unit], wanted: &dyn Fn(&File) -> bool) -> Index {
    let mut checker = Checker { wanted: Some(wanted), ..Checker::default() };
    checker.unit(unit, available, &mut Vec::new());
    Index { errors: checker.errors.or(()).err().unwrap_or_default().0, mentions: checker.mentions }
}

/// What the names in the `wanted` files of all `units` stand for. A unit that several import is checked once.
///
/// The units have different names, and all that they import is among them.
pub fn mentions(units: &[Unit], wanted: &dyn Fn(&File) -> bool) -> Vec<(Span, Target)> {
    let mut checker = Checker { wanted: Some(wanted), enters_imports: true, ..Checker::default() };
    for unit in units {
        if checker.program.units.iter().all(|checked| Some(checked.name.as_str()) != unit.name()) {
            checker.unit(unit, units, &mut Vec::new());
        }
    }
    checker.mentions
}

#[derive(Default)]
struct Checker<'a> {
    /// For an editor, the files that it asks about.
    wanted: Option<&'a dyn Fn(&File) -> bool>,
    /// Whether those of imported units count too.
    enters_imports: bool,
    /// What the names in those files stand for.
    mentions: Vec<(Span, Target)>,
    program: Program,
    errors: Errors,
    /// Each unit's declarations, by name and by spelling.
    names: HashMap<(usize, Kind, String), Id>,
    /// Whether the unit being checked lost a declaration to a syntax error, so that unknown names say little.
    is_incomplete: bool,
    /// The declared types that have a type among their parameters.
    type_holders: HashSet<Id>,
    /// An extractor is checked anew wherever it is used, so it stays as it was written.
    extractors: HashMap<Id, &'a tree::Extractor>,
    /// The extractors whose text is being checked, the innermost last. Names are those of its unit.
    expanding: Vec<Id>,
    /// What the rules that have been checked take, since this was last cleared.
    needs: Needs,
    /// The `rewrite` functions that have been called, since this was last cleared.
    rewrite_calls: Vec<Id>,
    /// Whether the rules being checked are those of a conversion with `types`.
    changes_types: bool,
}

type Items<'a> = [(Id, &'a Declaration)];

impl<'a> Checker<'a> {
    /// Checks a unit after its imports, and returns its position. `importers` are waiting for it.
    fn unit(&mut self, unit: &'a Unit, available: &'a [Unit], importers: &mut Vec<String>) -> usize {
        let name = unit.name().unwrap_or_default();
        let is_root = importers.is_empty();
        importers.push(name.to_owned());
        let mut imports = Vec::new();
        for import in unit.imports() {
            let wanted = import.name();
            let known = self.program.units.iter().position(|unit| unit.name == wanted);
            if importers.iter().any(|importer| importer == wanted) {
                self.error(&import.span, format!("`{wanted}` imports itself"))
                    .help("move what both need to a third unit");
            } else if let Some(position) = known {
                imports.push((position, import.path));
            } else if let Some(found) = available.iter().find(|unit| unit.name() == Some(wanted)) {
                imports.push((self.unit(found, available, importers), import.path));
            } else {
                self.error(&import.span, format!("no unit called `{wanted}` is at this path"))
                    .help("an import's path ends with the name after `dialect` or `library`")
                    .suggest(wanted, available.iter().filter_map(Unit::name));
            }
        }
        importers.pop();

        self.errors.0.extend_from_slice(&unit.errors.0);
        self.is_incomplete = !unit.errors.0.is_empty();
        self.header(unit, imports);
        let mut items = self.declare(unit);
        self.sets(&items);
        self.signatures(&items);
        if is_root || self.enters_imports {
            items.retain(|(_, item)| self.wanted.is_none_or(|wanted| wanted(&item.span.file)));
            self.bodies(&items);
        }
        self.current()
    }

    fn header(&mut self, unit: &Unit, imports: Vec<(usize, String)>) {
        let header = unit.header();
        let mut info = UnitInfo {
            name: unit.name().unwrap_or_default().to_owned(),
            doc: header.map(|header| header.doc.clone()).unwrap_or_default(),
            files: unit.files().cloned().collect(),
            imports,
            is_dialect: header.is_none_or(|header| header.is_dialect),
            is_open: false,
            is_lenient: false,
            has_hooks: false,
            carries: Vec::new(),
        };
        for clause in header.into_iter().flat_map(|header| &header.clauses) {
            match &clause.kind {
                ClauseKind::Flag(flag) if flag.text() == "open" => info.is_open = true,
                ClauseKind::Flag(flag) if flag.text() == "lenient" => info.is_lenient = true,
                ClauseKind::Hooks(hooks) if hooks.is_empty() => info.has_hooks = true,
                ClauseKind::Carries(names) => info.carries.extend(names.iter().map(|name| self.string(name))),
                _ => self.misplaced(clause, "a dialect"),
            }
        }
        if header.is_none() && !self.is_incomplete {
            self.error(&unit.start(), "a unit starts with `dialect NAME;` or `library NAME;`");
        }
        for item in unit.items().skip(usize::from(header.is_some())) {
            if let Item::Header(extra) = item {
                self.error(&extra.name, "a unit is named once, at the start of its first file");
            }
        }
        self.program.units.push(info);
    }

    /// The sets of strings, types and ops, which signatures are made of.
    fn sets(&mut self, items: &Items<'a>) {
        for &(id, item) in items {
            if let Declared::Type(declared) = &item.kind
                && declared.params.iter().any(|param| types::holds_types(&param.kind))
            {
                self.type_holders.insert(id);
            }
        }
        for &(id, item) in items {
            match &item.kind {
                Declared::Enum(written) => self.enumeration(id, written, item.spelling.as_ref()),
                Declared::Alias(set) => self.alias(id, set),
                Declared::OpSet(members) => self.op_set(id, members),
                Declared::Extractor(extractor) => _ = self.extractors.insert(id, extractor),
                _ => {}
            }
        }
        for &(id, item) in items {
            match &item.kind {
                Declared::Alias(_) => self.refuse_alias_cycle(id),
                Declared::OpSet(_) => self.refuse_op_set_cycle(id),
                _ => {}
            }
        }
    }

    /// Each round needs only what those before it have found.
    fn signatures(&mut self, items: &Items<'a>) {
        for &(id, item) in items {
            match &item.kind {
                Declared::Type(parametric) | Declared::Attribute(parametric) => {
                    self.parametric(id, parametric)
                }
                Declared::Marker(kind) => self.marker(id, kind),
                Declared::Trait(declared) => self.trait_signature(id, declared),
                Declared::Pass(pass) => self.pass(id, pass),
                _ => {}
            }
        }
        for &(id, item) in items {
            match &item.kind {
                Declared::Op(op) => self.op_signature(id, op),
                Declared::Interface(members) => self.interface(id, members),
                Declared::Pipeline(pipeline) => self.pipeline(id, pipeline),
                _ => {}
            }
        }
        for &(id, item) in items {
            match &item.kind {
                Declared::Function(function) => self.function_signature(id, function),
                Declared::Flow(flow) => self.flow_signature(id, flow),
                Declared::Pipeline(_) => self.refuse_pipeline_cycle(id),
                _ => {}
            }
        }
        for &(id, item) in items {
            if let Declared::Interface(members) = &item.kind {
                self.interface_defaults(id, members);
            }
        }
    }

    fn bodies(&mut self, items: &Items<'a>) {
        for &(id, item) in items {
            match &item.kind {
                Declared::Function(function) => self.function_body(id, function),
                Declared::Type(parametric) | Declared::Attribute(parametric) => {
                    self.param_checks(id, parametric)
                }
                Declared::Trait(declared) => self.trait_body(id, declared),
                Declared::Op(op) => self.op_body(id, op),
                Declared::Extractor(_) => self.extractor_alone(id),
                Declared::Flow(flow) => self.flow_body(id, flow),
                Declared::Patterns(set) => self.pattern_set(id, set),
                _ => {}
            }
        }
        for &(id, item) in items {
            match &item.kind {
                Declared::Patterns(_) => self.refuse_use_cycle(id),
                Declared::Pass(pass) => self.phases(id, pass),
                _ => {}
            }
        }
    }

    /// The position of the unit being checked.
    fn current(&self) -> usize {
        self.program.units.len() - 1
    }

    /// Notes what a name stands for, if an editor wants to know.
    fn mention(&mut self, name: &Span, target: impl FnOnce(&Program) -> Target) {
        if self.wanted.is_some_and(|wanted| wanted(&name.file)) {
            self.mentions.push((name.clone(), target(&self.program)));
        }
    }

    fn mention_declaration(&mut self, name: &Span, id: Id) {
        self.mention(name, |program| Target::Declaration(program.decl(id).name_span.clone()));
    }

    /// Notes that a name stands for a part of the declaration `owner`.
    fn mention_part(&mut self, name: &Span, owner: Option<Id>) {
        if let Some(id) = owner {
            self.mention(name, |program| Target::Part(program.decl(id).name_span.clone()));
        }
    }

    fn error(&mut self, at: &Span, message: impl Into<String>) -> &mut Error {
        self.errors.add(at, message)
    }

    /// An error at the name of a declaration.
    fn error_in(&mut self, id: Id, message: impl Into<String>) -> &mut Error {
        self.errors.add(&self.program.decl(id).name_span, message)
    }

    fn misplaced(&mut self, clause: &Clause, owner: &str) {
        self.error(&clause.span, format!("this clause does not belong in {owner}"));
    }

    fn string(&mut self, literal: &tree::Text) -> String {
        syntax::content(literal).unwrap_or_else(|| self.bad_escape(literal))
    }

    fn bad_escape(&mut self, literal: &tree::Text) -> String {
        self.error(literal, "this string has an escape that Rust does not know");
        String::new()
    }

    fn integer(&mut self, number: &tree::Number) -> i64 {
        number.text().replace(|c: char| c == '_' || c.is_whitespace(), "").parse().unwrap_or_else(|_| {
            self.error(number, "this number does not fit in 64 bits");
            0
        })
    }
}

/// A count with its noun: "1 operand", "2 operands".
fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
