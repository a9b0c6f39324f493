//! Reading one long block on several threads, as nearly all of a model's ops stand in one.
//!
//! Indentation suggests where its ops start. Other threads read from there, each into an arena of its
//! own. A part counts only if the reader arrives exactly at its start, and its names fit those before
//! it. Otherwise the reader goes through that text itself, so results and errors never depend on threads.

use cranelift_entity::EntityRef;
use memchr::memmem;

use super::function::{BYTES_PER_OP, NAMES_PER_LINE};
use super::scope::Group;
use super::{Cursor, Parser, ValueName};
use crate::text::run_length;
use crate::{Block, Result, Value};

/// A block may be long once it has this many ops.
pub(super) const FIRST_OPS: usize = 32;
/// Less text is not worth a thread.
const SHORTEST_PART: usize = 128 << 10;
/// A thread that waits takes on other work, for which its stack must have room.
const DEEPEST_SHARED: usize = 64;
/// How far a block's ops are indented beyond the brace that ends it.
const INDENT: usize = 2;

/// What ties a part to the text before it.
#[derive(Default)]
pub(super) struct Ties {
    /// The names that it defines, each with whether that is directly in the block.
    defined: Vec<(ValueName, Group, bool)>,
    /// The placeholders of single values that it takes to be defined before it.
    borrowed: Vec<(ValueName, Value)>,
    depth: usize,
}

impl Ties {
    #[inline]
    pub(super) fn define(&mut self, name: ValueName, group: Group, depth: usize) {
        self.defined.push((name, group, depth == self.depth));
    }

    pub(super) fn borrow(&mut self, name: ValueName, placeholder: Value) {
        self.borrowed.push((name, placeholder));
    }
}

/// A stretch of a block that another thread reads.
struct Part<'a> {
    start: usize,
    end: usize,
    parser: Parser<'a>,
    /// Where its ops stand, once they have been read without an error.
    block: Option<Block>,
}

impl<'a> Part<'a> {
    fn read(&mut self, known: Cursor) {
        let parser = &mut self.parser;
        parser.cursor = parser.advanced(known, self.start);
        let names = parser.reserve_for(self.end - self.start);
        // Its names are numbered on from those before it.
        let lines_before =
            ((parser.cursor.line - known.line) as usize).min((self.start - known.offset) / BYTES_PER_OP);
        parser.scope.values.reserve(names + NAMES_PER_LINE * lines_before);
        let (defined, borrowed) = (Vec::with_capacity(names), Vec::with_capacity(names / 2));
        (parser.alone_until, parser.ties) =
            (usize::MAX, Some(Ties { defined, borrowed, depth: parser.depth }));
        let block = parser.ir.new_block();
        self.block = parser.ops_before(self.end, usize::MAX, block).is_ok().then_some(block);
    }
}

impl<'a> Parser<'a> {
    /// Reads on in `block` with the help of other threads, if much of it is left. It may stop before any op.
    pub(super) fn share_block(&mut self, block: Block) -> Result {
        if self.offset() < self.alone_until
            || self.depth > DEEPEST_SHARED
            || rayon::current_num_threads() == 1
        {
            return Ok(());
        }
        let (from, starts) = (self.cursor, self.likely_starts());
        let Some(&own_end) = starts.first().filter(|_| starts.len() > 1) else { return Ok(()) };
        let part = |ends: &[usize]| Part { start: ends[0], end: ends[1], parser: self.helper(), block: None };
        let mut parts: Vec<Part<'a>> = starts.windows(2).map(part).collect();
        rayon::in_place_scope(|scope| {
            parts.iter_mut().for_each(|part| scope.spawn(move |_| part.read(from)));
            self.ops_before(own_end, usize::MAX, block)
        })?;
        if !parts.into_iter().all(|part| self.adopt(part, block)) {
            self.alone_until = usize::MAX;
        }
        Ok(())
    }

    /// Where each other thread is to start, and then where the block seems to end.
    fn likely_starts(&mut self) -> Vec<usize> {
        let Cursor { offset, line_start, .. } = self.cursor;
        let (text, indent) = (&self.source[..offset + self.likely_length()], offset - line_start);
        if text.len() - offset < 2 * SHORTEST_PART
            || indent < INDENT
            || indentation(&text[line_start..]) != indent
        {
            return Vec::new();
        }
        let line_break = [b"\n", &text[line_start..offset]].concat();
        let closing = [&line_break[..=indent - INDENT], b"}"].concat();
        let end = memmem::find(&text[offset..], &closing).map_or(text.len(), |length| offset + length);
        // No stretch of text is searched twice.
        self.alone_until = end;
        let count = ((end - offset) / SHORTEST_PART).min(rayon::current_num_threads());
        // The others start late, with empty caches, so this thread takes a fifth more than each.
        let length = (end - offset) / (5 * count + 1) * 5;
        let start = |part: usize| {
            let [from, to] = [part, part + 1].map(|part| end - (count - part) * length);
            let mut lines =
                memmem::find_iter(&text[from..to], &line_break).map(|at| from + at + line_break.len());
            lines.find(|&at| matches!(text.get(at), Some(b'%' | b'"')))
        };
        (1..count).filter_map(start).chain([end]).collect()
    }

    /// Each placeholder of a part with the value that it stands for, if all are defined and used rightly.
    fn outer_values(&self, other: &Self, ties: &Ties) -> Option<Vec<(Value, Value)>> {
        let mut pairs = self.members_awaited_by(other)?;
        for &(name, placeholder) in &ties.borrowed {
            let name = self.spelling(name);
            // With placeholders for both `%x` and `%x#0`, the order of the uses would be lost.
            let (value, _) =
                self.scope.values.get(name).filter(|&(_, count)| count == 1 && !other.awaits(name))?;
            pairs.push((placeholder, value));
        }
        pairs
            .iter()
            .all(|(placeholder, value)| placeholder.ty(&other.ir) == value.ty(&self.ir))
            .then_some(pairs)
    }

    /// Defines the names of a part, unless one is taken. If the part ends its region, none will be used again.
    fn take_names(&mut self, ties: &Ties, ends_region: bool) -> bool {
        let (mark, first_value) = (self.scope.values.mark(), self.ir.value_count());
        let moved = |value: Value| Value::new(first_value + EntityRef::index(value));
        for &(name, (first, count), is_outermost) in &ties.defined {
            let name = self.spelling(name);
            let is_new = if is_outermost && !ends_region {
                self.scope.values.insert(name, (moved(first), count)).is_ok()
            } else {
                self.scope.values.get(name).is_none()
            };
            if !is_new {
                self.scope.values.unwind(mark);
                return false;
            }
        }
        true
    }

    /// Appends the ops of a part to `block`, if this parser would have read just those.
    fn adopt(&mut self, part: Part<'a>, block: Block) -> bool {
        let mut other = part.parser;
        let ties = other.ties.take().unwrap_or_default();
        let fits = self.offset() == part.start
            && self.may_expand_by(other.expanded)
            && other.scope.blocks.is_empty();
        let read = part.block.filter(|_| fits).zip(self.outer_values(&other, &ties));
        let Some((from, outer)) = read.filter(|_| self.take_names(&ties, other.byte() == b'}')) else {
            return false;
        };
        self.ir.absorb(other.ir, from, block, &outer);
        (self.cursor, self.line_break) = (other.cursor, other.line_break);
        self.expanded += other.expanded;
        true
    }
}

fn indentation(line: &[u8]) -> usize {
    run_length(line, |byte| byte == b' ')
}
