//! A checked unit, and what the name at a place in it stands for.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use opsmith_dsl::editor::{Index, Symbol, SymbolKind, Target};
use opsmith_dsl::{File, Span, Unit};

use super::text::{op_of_braces, path_ending, tokens_before};
use super::workspace::Loaded;

pub(super) struct Analysis {
    /// The unit, then all that it imports.
    pub units: Vec<Rc<Loaded>>,
    pub index: Index,
}

/// What a name stands for.
#[derive(Clone, Copy)]
pub(super) enum Meaning<'a> {
    Symbol(&'a Symbol),
    /// Where it is bound, and its type.
    Variable(&'a Span, &'a str),
}

impl<'a> Meaning<'a> {
    pub fn name(self) -> &'a Span {
        match self {
            Self::Symbol(symbol) => &symbol.name,
            Self::Variable(name, _) => name,
        }
    }
}

fn is_same(one: &Span, other: &Span) -> bool {
    one.range == other.range && Arc::ptr_eq(&one.file, &other.file)
}

pub(super) fn covers(span: &Span, file: &Arc<File>, word: &Range<usize>) -> bool {
    span.range.start <= word.start && word.end <= span.range.end && Arc::ptr_eq(&span.file, file)
}

fn part_named<'a>(owner: &'a Symbol, name: &str) -> Option<&'a Symbol> {
    owner.parts.iter().find(|part| part.kind == SymbolKind::Field && part.name.text() == name)
}

/// Units that can be checked together.
#[derive(Default)]
struct Group {
    /// They and their imports.
    by_name: BTreeMap<Option<String>, Rc<Loaded>>,
    /// Each, then all that it imports.
    members: Vec<Vec<Rc<Loaded>>>,
}

impl Group {
    fn key(loaded: &Loaded) -> Option<String> {
        loaded.unit.name().map(str::to_owned)
    }

    fn admits(&self, units: &[Rc<Loaded>]) -> bool {
        units.iter().all(|new| self.by_name.get(&Self::key(new)).is_none_or(|known| Rc::ptr_eq(known, new)))
    }

    fn add(&mut self, units: Vec<Rc<Loaded>>) {
        self.by_name.extend(units.iter().map(|loaded| (Self::key(loaded), loaded.clone())));
        self.members.push(units);
    }

    fn analyse(self, wanted: &dyn Fn(&File) -> bool) -> Vec<Analysis> {
        let all: Vec<Unit> = self.by_name.values().map(|loaded| loaded.unit.clone()).collect();
        let mut by_file: HashMap<*const File, Vec<(Span, Target)>> = HashMap::new();
        for mention in opsmith_dsl::mentions(&all, wanted) {
            by_file.entry(Arc::as_ptr(&mention.0.file)).or_default().push(mention);
        }
        let analysis = |units: Vec<Rc<Loaded>>| {
            let own = units[0].unit.files().filter_map(|file| by_file.get(&Arc::as_ptr(file)));
            let mut index = Index::default();
            index.mentions = own.flatten().cloned().collect();
            Analysis { units, index }
        };
        self.members.into_iter().map(analysis).collect()
    }
}

impl Analysis {
    /// Checks the first of `units`, in full only in the files that are `wanted`.
    pub fn new(units: Vec<Rc<Loaded>>, wanted: &dyn Fn(&File) -> bool) -> Self {
        let available: Vec<Unit> = units[1..].iter().map(|loaded| loaded.unit.clone()).collect();
        Self { index: opsmith_dsl::index(&units[0].unit, &available, wanted), units }
    }

    /// The same for several units, without their errors. Those that agree on what each unit's name means are
    /// checked together, since most of the work is in the imports that they share.
    pub fn of_many(each: Vec<Vec<Rc<Loaded>>>, wanted: &dyn Fn(&File) -> bool) -> Vec<Self> {
        let mut groups: Vec<Group> = Vec::new();
        for units in each {
            let position = groups.iter().position(|group| group.admits(&units)).unwrap_or_else(|| {
                groups.push(Group::default());
                groups.len() - 1
            });
            groups[position].add(units);
        }
        groups.into_iter().flat_map(|group| group.analyse(wanted)).collect()
    }

    /// The unit's own file that is at `path`.
    pub fn file(&self, path: &Path) -> Option<&Arc<File>> {
        self.units[0].unit.files().find(|file| self.units[0].path_of(file).as_deref() == Some(path))
    }

    pub fn unit_of(&self, file: &Arc<File>) -> Option<&Loaded> {
        self.units.iter().find(|loaded| loaded.unit.files().any(|own| Arc::ptr_eq(own, file))).map(Rc::as_ref)
    }

    /// `None` for a file that is built into the command.
    pub fn path_of(&self, file: &Arc<File>) -> Option<PathBuf> {
        self.unit_of(file)?.path_of(file)
    }

    /// The units whose names can be used, the own one first.
    pub fn visible(&self) -> impl Iterator<Item = &Loaded> {
        let imports = self.units[0].unit.imports();
        let is_imported = move |loaded: &&Rc<Loaded>| {
            imports.iter().any(|import| Some(import.name()) == loaded.unit.name())
        };
        self.units[..1].iter().chain(self.units[1..].iter().filter(is_imported)).map(Rc::as_ref)
    }

    /// The declarations that `NAME` or `UNIT.NAME` may mean.
    pub fn named<'a>(&'a self, path: Vec<&'a str>) -> impl Iterator<Item = &'a Symbol> {
        let unit = Some(path.first().copied()).filter(|_| path.len() == 2);
        let units = self.visible().filter(move |loaded| unit.is_none_or(|name| loaded.unit.name() == name));
        units.flat_map(Loaded::symbols).filter(move |symbol| path.last() == Some(&symbol.name.text()))
    }

    /// The op or interface that a path names.
    pub fn view_named<'a>(&'a self, path: Vec<&'a str>) -> Option<&'a Symbol> {
        self.named(path).find(|symbol| matches!(symbol.kind, SymbolKind::Op | SymbolKind::Interface))
    }

    /// The own declaration that a place is in.
    pub fn enclosing(&self, file: &Arc<File>, word: &Range<usize>) -> Option<&Symbol> {
        self.units[0].symbols().iter().find(|symbol| covers(&symbol.span, file, word))
    }

    fn declared_at(&self, name: &Span) -> Option<&Symbol> {
        self.unit_of(&name.file)?.symbols().iter().find(|symbol| is_same(&symbol.name, name))
    }

    pub fn meaning_of<'a>(&'a self, (used, target): &'a (Span, Target)) -> Option<Meaning<'a>> {
        match target {
            Target::Declaration(name) => self.declared_at(name).map(Meaning::Symbol),
            Target::Part(owner) => part_named(self.declared_at(owner)?, used.text()).map(Meaning::Symbol),
            Target::Variable(name, ty) => Some(Meaning::Variable(name, ty)),
        }
    }

    /// What the word at a place certainly stands for, or declares.
    pub fn meaning_at<'a>(&'a self, file: &'a Arc<File>, word: &Range<usize>) -> Option<Meaning<'a>> {
        let mentions = &self.index.mentions;
        if let Some(mention) = mentions.iter().find(|(used, _)| covers(used, file, word)) {
            return self.meaning_of(mention);
        }
        let text = &file.text[word.clone()];
        let enclosing = self.enclosing(file, word)?;
        let declared =
            [enclosing].into_iter().chain(&enclosing.parts).find(|it| covers(&it.name, file, word));
        let in_braces =
            || part_named(self.view_named(op_of_braces(&tokens_before(&file.text, word.start))?)?, text);
        let binds = |(_, target): &&(Span, Target)| matches!(target, Target::Variable(name, _) if covers(name, file, word));
        let bound = || self.meaning_of(mentions.iter().find(binds)?);
        let in_format = || part_named(enclosing, text).map(Meaning::Symbol);
        declared.or_else(in_braces).map(Meaning::Symbol).or_else(bound).or_else(in_format)
    }

    /// The same, or else a declaration of that name: the text around it may not parse yet.
    pub fn likely_meaning_at<'a>(&'a self, file: &'a Arc<File>, word: &Range<usize>) -> Option<Meaning<'a>> {
        self.meaning_at(file, word).or_else(|| {
            let path = path_ending(&tokens_before(&file.text, word.end));
            let is_code = path.last() == Some(&&file.text[word.clone()]);
            self.named(path).next().filter(|_| is_code).map(Meaning::Symbol)
        })
    }
}
