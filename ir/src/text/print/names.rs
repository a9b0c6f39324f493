//! The names of values, chosen as MLIR chooses them.
//!
//! A region's own values are named before those of the regions in it. In the custom form, sibling
//! regions each go on from their parent's counters. In the generic form no number is used twice,
//! and the last region of a block is numbered first.

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use super::Printer;
use crate::def::{ListSizes, OpDef, Slot};
use crate::{Block, Body, HashMap, Member, Module, Op, Region, Str, Value};

const NONE: u32 = u32::MAX;

/// A block with more ops than this is shared among threads.
const LONG_BLOCK: usize = 1024;

/// `%3`, `%arg3`, `%cst`, `%cst_3`, each perhaps with `#1`.
#[derive(Clone, Copy)]
struct Name {
    stem: StemId,
    number: u32,
    /// The position in a group of several results.
    member: u32,
}

impl Default for Name {
    fn default() -> Self {
        Self { stem: UNDEFINED, number: NONE, member: NONE }
    }
}

type StemId = u32;

/// The stems that every [`Naming`] starts with, and their ids.
const FIRST_STEMS: [&str; 3] = ["", "arg", "<<undefined>>"];
const NUMBERED: StemId = 0;
const ARGUMENT: StemId = 1;
const UNDEFINED: StemId = 2;

/// What a name has before its number.
struct Stem {
    text: &'static str,
    /// All that precedes a number, as in `%cst_`, and its length, if it is this short.
    prefix: Option<([u8; 16], usize)>,
    /// Whether a name in scope is this stem alone.
    is_taken: bool,
}

impl Stem {
    fn new(text: &'static str) -> Self {
        let whole = format!("%{text}{}", if matches!(text, "" | "arg") { "" } else { "_" });
        let padded = std::array::from_fn(|at| whole.as_bytes().get(at).copied().unwrap_or(0));
        Self { text, prefix: (whole.len() <= 16).then_some((padded, whole.len())), is_taken: false }
    }
}

/// The names in one arena.
#[derive(Default)]
pub(super) struct Names {
    values: SecondaryMap<Value, Name>,
    blocks: SecondaryMap<Block, u32>,
    /// The ops of each long block, kept since following its list again would miss the cache at every op.
    pub(super) long_blocks: HashMap<Block, Vec<Op>>,
}

impl Names {
    #[inline]
    fn group(&mut self, values: &[Value], name: Name) {
        for (member, &value) in values.iter().enumerate() {
            self.values[value] = Name { member: if values.len() > 1 { member as u32 } else { NONE }, ..name };
        }
    }
}

/// The names in each arena, by its address.
pub(super) struct Naming {
    arenas: HashMap<usize, Names>,
    stems: Vec<Stem>,
}

impl Default for Naming {
    fn default() -> Self {
        Self { arenas: HashMap::default(), stems: FIRST_STEMS.map(Stem::new).into() }
    }
}

impl Naming {
    pub(super) fn of_module(module: &Module, generic: bool) -> Self {
        let mut namer = Namer { generic, ..Namer::default() };
        namer.module(module);
        namer.naming
    }

    pub(super) fn of_function(ir: &Body, generic: bool) -> Self {
        let mut namer = Namer { generic, ..Namer::default() };
        namer.function(ir);
        namer.naming
    }

    pub(super) fn of(&self, ir: &Body) -> &Names {
        &self.arenas[&std::ptr::from_ref(ir).addr()]
    }

    fn insert(&mut self, ir: &Body, names: Names) {
        self.arenas.insert(std::ptr::from_ref(ir).addr(), names);
    }
}

#[derive(Default)]
struct Namer {
    generic: bool,
    naming: Naming,
    next_value: u32,
    next_argument: u32,
    /// Each stem's id, by its text and, quicker to find, by the place of a text.
    ids: HashMap<&'static str, StemId>,
    ids_by_address: HashMap<(usize, usize), StemId>,
    /// The definition whose results were last named one by one, and their stems.
    latest_stems: (Option<&'static OpDef>, SmallVec<[StemId; 8]>),
    /// The names in scope that got no suffix.
    plain: Vec<StemId>,
    /// Whether any of those ever looked like one with a suffix.
    has_lookalike: bool,
    /// The stem that each suffix in scope went to.
    suffixed: Vec<StemId>,
    /// The ops in scope whose regions have no names yet.
    holders: Vec<Op>,
    /// Those of the block being named.
    ops: Vec<Op>,
}

impl Namer {
    #[inline]
    fn scoped(&mut self, name: impl FnOnce(&mut Self)) {
        let (counters, plain, suffixed) =
            ((self.next_value, self.next_argument), self.plain.len(), self.suffixed.len());
        name(self);
        if !self.generic {
            (self.next_value, self.next_argument) = counters;
        }
        if self.plain.len() > plain {
            self.plain.drain(plain..).for_each(|stem| self.naming.stems[stem as usize].is_taken = false);
        }
        self.suffixed.truncate(suffixed);
    }

    fn module(&mut self, module: &Module) {
        let (ir, mut names) = (module.globals(), Names::default());
        self.scoped(|namer| {
            ir.entry().ops(ir).for_each(|op| namer.results(op, ir, &mut names));
            for member in module.members().collect::<Vec<_>>().into_iter().rev() {
                match member {
                    Member::Function(_, function) => namer.function(function),
                    Member::Module(inner) => namer.module(inner),
                    Member::Op(op) => namer.regions(op, ir, &mut names),
                }
            }
        });
        self.naming.insert(ir, names);
    }

    fn function(&mut self, ir: &Body) {
        let mut names = Names::default();
        names.values.resize(ir.value_count());
        if !ir.is_declaration() {
            self.regions(ir.root(), ir, &mut names);
        }
        self.naming.insert(ir, names);
    }

    #[inline]
    fn regions(&mut self, op: Op, ir: &Body, names: &mut Names) {
        for &region in op.regions(ir).iter().rev() {
            if self.generic || !self.short_region(region, ir, names) {
                self.scoped(|namer| namer.region(region, ir, names));
            }
        }
    }

    /// Names a region that only wraps one op with a plain number, as most of a graph's do. Says whether it is one.
    #[inline(always)]
    fn short_region(&self, region: Region, ir: &Body, names: &mut Names) -> bool {
        let &[block] = region.blocks(ir) else { return false };
        let Some((op, end)) = block.first_op(ir).zip(block.last_op(ir)) else { return false };
        let is_short = op.next(ir) == Some(end)
            && block.args(ir).is_empty()
            && [op, end].iter().all(|op| op.regions(ir).is_empty())
            && end.results(ir).is_empty()
            && is_numbered(op.def(ir));
        if is_short {
            names.group(op.results(ir), Name { stem: NUMBERED, number: self.next_value, member: NONE });
        }
        is_short
    }

    fn region(&mut self, region: Region, ir: &Body, names: &mut Names) {
        let outer = self.holders.len();
        for (index, &block) in region.blocks(ir).iter().enumerate() {
            if index > 0 {
                names.blocks[block] = index as u32;
            }
            for &argument in block.args(ir) {
                names.values[argument] = if index == 0 { self.argument() } else { self.numbered() };
            }
            self.ops.clear();
            for op in block.ops(ir) {
                self.results(op, ir, names);
                self.ops.push(op);
                if !op.regions(ir).is_empty() {
                    self.holders.push(op);
                }
            }
            if self.ops.len() > LONG_BLOCK {
                names.long_blocks.insert(block, std::mem::take(&mut self.ops));
            }
        }
        for at in (outer..self.holders.len()).rev() {
            self.regions(self.holders[at], ir, names);
        }
        self.holders.truncate(outer);
    }

    #[inline(always)]
    fn results(&mut self, op: Op, ir: &Body, names: &mut Names) {
        let (def, results) = (op.def(ir), op.results(ir));
        if results.is_empty() {
            return;
        }
        if self.generic || is_numbered(def) {
            names.group(results, self.numbered());
        } else {
            self.named_results(op, ir, names);
        }
    }

    fn named_results(&mut self, op: Op, ir: &Body, names: &mut Names) {
        let (def, results) = (op.def(ir), op.results(ir));
        let slots = (0..def.results.len()).map(|index| op.slot(ir, Slot::Result(index)));
        if let Some(hook) = def.result_name {
            let stem = super::op::fits_declaration(op, ir).then(|| hook(op, ir)).flatten();
            names.group(results, self.named(stem.map_or("", Str::as_str)));
        } else if def.result_lists == ListSizes::Equal && def.results.len() == results.len() {
            self.find_stems(def);
            for (at, &value) in results.iter().enumerate() {
                names.values[value] = self.with_stem(self.latest_stems.1[at]);
            }
        } else if slots.clone().map(<[Value]>::len).sum::<usize>() == results.len() {
            for (values, declared) in slots.zip(def.results).filter(|(values, _)| !values.is_empty()) {
                names.group(values, self.named(declared.name));
            }
        } else {
            names.group(results, self.numbered());
        }
    }

    fn argument(&mut self) -> Name {
        self.next_argument += 1;
        Name { stem: ARGUMENT, number: self.next_argument - 1, member: NONE }
    }

    fn numbered(&mut self) -> Name {
        self.next_value += 1;
        Name { stem: NUMBERED, number: self.next_value - 1, member: NONE }
    }

    #[inline(always)]
    fn named(&mut self, text: &'static str) -> Name {
        let stem = self.stem_of(text);
        self.with_stem(stem)
    }

    #[inline(always)]
    fn stem_of(&mut self, text: &'static str) -> StemId {
        let known = self.ids_by_address.get(&(text.as_ptr().addr(), text.len())).copied();
        known.unwrap_or_else(|| self.stem_id(text))
    }

    #[inline(always)]
    fn find_stems(&mut self, def: &'static OpDef) {
        if self.latest_stems.0 != Some(def) {
            self.latest_stems =
                (Some(def), def.results.iter().map(|result| self.stem_of(result.name)).collect());
        }
    }

    #[inline(always)]
    fn with_stem(&mut self, stem: StemId) -> Name {
        if stem == NUMBERED {
            return self.numbered();
        }
        if self.naming.stems[stem as usize].is_taken && !self.has_lookalike {
            return self.suffixed(stem);
        }
        self.first_or_suffixed(stem)
    }

    #[inline(never)]
    fn first_or_suffixed(&mut self, stem: StemId) -> Name {
        let Stem { text, is_taken, .. } = self.naming.stems[stem as usize];
        if !is_taken && !self.is_generated(text) {
            self.naming.stems[stem as usize].is_taken = true;
            self.plain.push(stem);
            self.has_lookalike |= split_suffix(text).is_some();
            return Name { stem, number: NONE, member: NONE };
        }
        while self.has_lookalike && self.is_taken(&format!("{text}_{}", self.suffixed.len())) {
            self.suffixed.push(NUMBERED);
        }
        self.suffixed(stem)
    }

    #[inline(always)]
    fn suffixed(&mut self, stem: StemId) -> Name {
        self.suffixed.push(stem);
        Name { stem, number: self.suffixed.len() as u32 - 1, member: NONE }
    }

    #[cold]
    fn stem_id(&mut self, given: &'static str) -> StemId {
        let (text, stems) = (sanitized(given), &mut self.naming.stems);
        let id = *self.ids.entry(text).or_insert_with(|| {
            if text.is_empty() {
                return NUMBERED;
            }
            stems.push(Stem::new(text));
            stems.len() as StemId - 1
        });
        self.ids_by_address.insert((given.as_ptr().addr(), given.len()), id);
        id
    }

    fn is_taken(&self, name: &str) -> bool {
        self.ids.get(name).is_some_and(|&stem| self.naming.stems[stem as usize].is_taken)
    }

    /// Whether a name is one that an argument or a suffix may have produced.
    fn is_generated(&self, name: &str) -> bool {
        name.strip_prefix("arg").is_some_and(|rest| rest.bytes().all(|byte| byte.is_ascii_digit()))
            || split_suffix(name).is_some_and(|(stem, suffix)| {
                self.suffixed.get(suffix).is_some_and(|&id| self.naming.stems[id as usize].text == stem)
            })
    }
}

#[inline(always)]
fn is_numbered(def: &OpDef) -> bool {
    def.result_name.is_none() && def.results.len() <= 1
}

fn split_suffix(name: &str) -> Option<(&str, usize)> {
    let (stem, suffix) = name.rsplit_once('_')?;
    Some((stem, suffix.parse().ok()?))
}

/// `name`, changed as far as it must be to follow `%`.
fn sanitized(name: &'static str) -> &'static str {
    let is_allowed = |letter: char| letter.is_ascii_alphanumeric() || "_$.-".contains(letter);
    let prefix = if name.starts_with(|first: char| first.is_ascii_digit()) { "_" } else { "" };
    if prefix.is_empty() && name.chars().all(is_allowed) {
        return name;
    }
    Str::new(format!("{prefix}{}", name.replace(|letter| !is_allowed(letter), "_"))).as_str()
}

/// The digits of a number below 10^8, padded, and their count. Each step halves all groups of digits at once.
#[inline]
fn eight_digits(number: u32) -> ([u8; 8], usize) {
    let fours = u64::from(number / 10_000) | u64::from(number % 10_000) << 32;
    let hundreds = ((fours * 10_486) >> 20) & 0x0000_007F_0000_007F;
    let twos = hundreds | (fours - 100 * hundreds) << 16;
    let tens = ((twos * 103) >> 10) & 0x000F_000F_000F_000F;
    let digits = tens | (twos - 10 * tens) << 8;
    let zeros = (digits.trailing_zeros() / 8).min(7);
    (((digits | u64::from_le_bytes([b'0'; 8])) >> (8 * zeros)).to_le_bytes(), 8 - zeros as usize)
}

impl Printer<'_> {
    /// Writes the name of a value.
    #[inline]
    pub fn value(&mut self, value: Value) {
        let name = self.names.values[value];
        self.group_name(name);
        if name.member != NONE {
            self.write("#");
            self.integer(name.member.into());
        }
    }

    /// Writes the names of values, with commas between them.
    pub fn values(&mut self, values: &[Value]) {
        self.separated(values.iter().copied(), Self::value);
    }

    /// Writes the label of a block.
    pub fn successor(&mut self, block: Block) {
        self.write("^bb");
        self.integer(self.names.blocks[block].into());
    }

    #[inline(always)]
    fn group_name(&mut self, name: Name) {
        let stem = &self.plan.naming.stems[name.stem as usize];
        if let Some((prefix, length)) = stem.prefix.as_ref().filter(|_| name.number < 100_000_000) {
            self.write_start(prefix, *length);
            let (digits, count) = eight_digits(name.number);
            self.write_start(&digits, count);
        } else {
            self.unusual_name(stem.text, name.number);
        }
    }

    #[cold]
    fn unusual_name(&mut self, stem: &str, number: u32) {
        self.list("%", "", [stem], Self::write);
        if number != NONE {
            self.write(if matches!(stem, "" | "arg") { "" } else { "_" });
            self.integer(number.into());
        }
    }

    /// Writes `%a, %b:2 = `.
    pub(super) fn result_names(&mut self, results: &[Value]) {
        let names = &self.names.values;
        let groups = results.chunk_by(|_, &next| !matches!(names[next].member, 0 | NONE));
        self.list("", " = ", groups, |printer, group| {
            printer.group_name(names[group[0]]);
            if group.len() > 1 {
                printer.write(":");
                printer.integer(group.len() as i64);
            }
        });
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn eight_digits_spell_the_number() {
        for number in (0..20_000).chain((0..100_000_000).step_by(9973)).chain([99_999_999]) {
            let (digits, count) = super::eight_digits(number);
            assert_eq!(&digits[..count], number.to_string().as_bytes());
        }
    }
}
