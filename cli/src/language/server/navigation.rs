//! Going to a definition, and finding references.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use lsp_types::Location;
use opsmith_dsl::editor::{RustName, SymbolKind};
use opsmith_dsl::{File, Span};

use super::analysis::{Analysis, Meaning, covers};
use super::text::{Lines, occurrences, tokens_before, uri_of};
use super::workspace::beside;
use super::{Server, rust};

fn location(path: &Path, text: &str, range: &Range<usize>) -> Option<Location> {
    Some(Location::new(uri_of(path)?, Lines::new(text).range(range)))
}

impl Server {
    pub(super) fn definition(
        &mut self,
        analysis: &Analysis,
        file: &Arc<File>,
        word: &Range<usize>,
    ) -> Option<Location> {
        let is_here = |name: &&RustName| match name {
            RustName::Function(span) | RustName::Implementation(span, _) => covers(span, file, word),
        };
        if let Some(name) = analysis.enclosing(file, word).and_then(|symbol| symbol.rust.iter().find(is_here))
        {
            let (path, text, range) = rust::find(name, analysis.units[0].first.as_ref()?)?;
            return location(&path, &text, &range);
        }
        let line_end = file.text[word.end..].find('\n').map_or(file.text.len(), |length| word.end + length);
        match *tokens_before(&file.text, line_end) {
            ["include", name, ..] => {
                location(&beside(&analysis.path_of(file)?, name.trim_matches('"')), "", &(0..0))
            }
            ["import", .., name, ";"] => {
                let first = analysis
                    .visible()
                    .find(|loaded| loaded.unit.name() == Some(name))?
                    .unit
                    .files()
                    .next()?;
                self.location_of(analysis, &Span { file: first.clone(), range: 0..0 })
            }
            _ => self.location_of(analysis, analysis.likely_meaning_at(file, word)?.name()),
        }
    }

    fn location_of(&mut self, analysis: &Analysis, span: &Span) -> Option<Location> {
        let path = analysis.path_of(&span.file).or_else(|| self.copy_of_built_in(analysis, &span.file))?;
        location(&path, &span.file.text, &span.range)
    }

    /// An editor can only open files, so a unit of the command's own is written to a temporary folder.
    fn copy_of_built_in(&mut self, analysis: &Analysis, wanted: &Arc<File>) -> Option<PathBuf> {
        if self.copies.is_none() {
            self.copies = tempfile::Builder::new().prefix("opsmith-").tempdir().ok();
        }
        let unit = &analysis.unit_of(wanted)?.unit;
        let folder = self.copies.as_ref()?.path().join(unit.name()?);
        for file in unit.files().filter(|file| !file.name.starts_with("..")) {
            let path = folder.join(&file.name);
            std::fs::create_dir_all(path.parent()?).and_then(|()| std::fs::write(&path, &file.text)).ok()?;
        }
        Some(folder.join(&wanted.name))
    }

    pub(super) fn references(
        &mut self,
        analysis: &Analysis,
        meaning: Meaning<'_>,
        with_declaration: bool,
    ) -> Vec<Location> {
        let name = meaning.name();
        let mut found = BTreeSet::new();
        match meaning {
            Meaning::Variable(..) => found.extend(uses(analysis, meaning)),
            Meaning::Symbol(symbol) => {
                // An op may also be named by its mnemonic.
                let head = symbol.span.text().split(['(', '<', ':']).next().unwrap_or_default();
                let spelling = head.split('"').nth(1).unwrap_or(name.text());
                let has_name = |file: &File| file.text.contains(name.text()) || file.text.contains(spelling);
                let mut units = self.workspace.all_units();
                units.retain(|loaded| loaded.unit.files().any(|file| has_name(file)));
                let units = units.into_iter().map(|loaded| self.workspace.with_imports(loaded)).collect();
                for analysis in Analysis::of_many(units, &has_name) {
                    found.extend(uses(&analysis, meaning));
                }
            }
        }
        if let Some(path) = analysis.path_of(&name.file) {
            let own = (path, place(&Lines::new(&name.file.text), &name.range));
            if with_declaration {
                found.insert(own)
            } else {
                found.remove(&own)
            };
        }
        let located = |(path, (start, end)): (PathBuf, Place)| {
            Some(Location::new(uri_of(&path)?, lsp_types::Range::new(start, end)))
        };
        found.into_iter().filter_map(located).collect()
    }
}

type Place = (lsp_types::Position, lsp_types::Position);

fn place(lines: &Lines<'_>, range: &Range<usize>) -> Place {
    (lines.position(range.start), lines.position(range.end))
}

/// Where the first unit of `analysis` names something, which another analysis may have found.
fn uses(analysis: &Analysis, wanted: Meaning<'_>) -> Vec<(PathBuf, Place)> {
    let name = wanted.name();
    let is_it = |meaning: Option<Meaning<'_>>| {
        meaning.is_some_and(|meaning| meaning.name().range == name.range && meaning.name().file == name.file)
    };
    let may_be_it = |(used, target): &&(Span, opsmith_dsl::editor::Target)| match target {
        opsmith_dsl::editor::Target::Declaration(declared) => declared.range == name.range,
        _ => used.text() == name.text(),
    };
    let mentions =
        analysis.index.mentions.iter().filter(may_be_it).filter(|it| is_it(analysis.meaning_of(it)));
    let mut spans: Vec<Span> = mentions.map(|(used, _)| used.clone()).collect();
    let mut found = Vec::new();
    for file in analysis.units[0].unit.files() {
        // The checker does not record the fields in formats and braces.
        if matches!(wanted, Meaning::Symbol(symbol) if symbol.kind == SymbolKind::Field) {
            let is_code =
                |word: &Range<usize>| tokens_before(&file.text, word.end).last() == Some(&name.text());
            let words = occurrences(&file.text, name.text())
                .filter(|word| is_it(analysis.meaning_at(file, word)) && is_code(word));
            spans.extend(words.map(|range| Span { file: file.clone(), range }));
        }
        let own: Vec<&Span> = spans.iter().filter(|span| Arc::ptr_eq(&span.file, file)).collect();
        if let Some(path) = analysis.path_of(file).filter(|_| !own.is_empty()) {
            let lines = Lines::new(&file.text);
            found.extend(own.into_iter().map(|span| (path.clone(), place(&lines, &span.range))));
        }
    }
    found
}
