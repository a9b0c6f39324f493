//! One run of the command, from text to text.

use std::io::{self, Write};

use super::render::Source;
use super::watch::{Dumps, Timer};
use super::{Settings, expected};
use crate::text::{self, ReadOptions};
use crate::verify::verify;
use crate::{Diagnostic, Module, Registry, Str};

const SEPARATOR: &str = "// -----";

pub(crate) struct Session<'a> {
    pub(crate) registry: &'a Registry,
    pub(crate) settings: &'a Settings,
    /// Whether the process ends with the run, so that freeing the module would only waste time.
    pub(crate) exits_after: bool,
}

/// A part of the input that holds one module.
struct Part<'a> {
    text: &'a [u8],
    first_line: u32,
}

impl Session<'_> {
    /// Says how writing to `output` went, and whether the run succeeded. Messages and dumps go to `log`.
    pub(crate) fn run(
        &self,
        name: &str,
        input: &[u8],
        output: &mut dyn Write,
        log: &mut dyn Write,
    ) -> (io::Result<()>, bool) {
        let (file, mut timer) = (Str::new(name), Timer::start());
        let source = Source::new(file, input);
        let parts =
            if self.settings.split { split(input) } else { vec![Part { text: input, first_line: 1 }] };
        let (mut written, mut succeeded) = (Ok(()), true);
        for (index, part) in parts.into_iter().enumerate() {
            let (module, mut diagnostics) = self.transform(&part, file, &mut timer, log);
            if self.settings.verify_diagnostics {
                diagnostics = expected::mismatches(part.text, file, part.first_line, &diagnostics);
                succeeded &= diagnostics.is_empty();
            } else {
                succeeded &= module.is_some();
            }
            for diagnostic in &diagnostics {
                let _ = writeln!(log, "{}\n", source.render(diagnostic));
            }
            if index > 0 {
                written = written.and_then(|()| writeln!(output, "{SEPARATOR}"));
            }
            if let Some(module) = module {
                written = written.and_then(|()| {
                    timer.time("Print", || text::write(&module, &self.settings.print, output))
                });
                if self.exits_after && !self.settings.split {
                    std::mem::forget(module);
                }
            }
        }
        if self.settings.timing {
            let _ = log.write_all(timer.report().as_bytes());
        }
        (written, succeeded)
    }

    /// What one part becomes, unless it fails, and its messages.
    fn transform(
        &self,
        part: &Part<'_>,
        file: Str,
        timer: &mut Timer,
        log: &mut dyn Write,
    ) -> (Option<Module>, Vec<Diagnostic>) {
        let Self { registry, settings, .. } = *self;
        let options = ReadOptions {
            allow_unregistered_dialects: settings.allow_unregistered_dialects,
            first_line: part.first_line,
        };
        let read = timer.time("Read", || text::read(part.text, file, registry, &options));
        let verified = read
            .and_then(|mut module| timer.time("Verify", || verify(&mut module, registry)).map(|()| module));
        let mut module = match verified {
            Ok(module) => module,
            Err(error) => return (None, vec![error]),
        };
        let outcome = settings.pipeline.run(&mut module, registry, (Dumps { settings, log }, &mut *timer));
        ((!outcome.failed()).then_some(module), outcome.diagnostics)
    }
}

fn split(input: &[u8]) -> Vec<Part<'_>> {
    let (mut parts, mut start, mut first_line, mut at) = (Vec::new(), 0, 1, 0);
    for (next_line, line) in (2..).zip(input.split_inclusive(|&byte| byte == b'\n')) {
        if line.trim_ascii() == SEPARATOR.as_bytes() {
            parts.push(Part { text: &input[start..at], first_line });
            (start, first_line) = (at + line.len(), next_line);
        }
        at += line.len();
    }
    parts.push(Part { text: &input[start..], first_line });
    parts
}
