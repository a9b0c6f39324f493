//! A slip in a valid input gets a message or an output, never a panic.

use std::fs;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use opsmith::Registry;
use opsmith::testing::transcript;
use opsmith_passes::LIBRARIES;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;

use crate::limits::PIPELINES;

/// How many mutants go through a case's own passes. One more goes through each pipeline.
const MUTANTS_PER_CASE: usize = 10;
const LARGEST_CASE: usize = 6000;

#[derive(Clone, Copy, Debug)]
enum Slip {
    DropLine,
    /// Changes one place.
    Once(&'static str, &'static str),
    /// Changes every place, so that types still agree.
    Everywhere(&'static str, &'static str),
}

const SLIPS: &[Slip] = &[
    Slip::DropLine,
    Slip::Once(" = 1", " = 0"),
    Slip::Once(" = 2", " = 3"),
    Slip::Once(" = 0", " = -1"),
    Slip::Once(" = 2", " = 2000000000"),
    Slip::Once(" = [", " = [], was = ["),
    Slip::Once(" = \"", " = \"\", was = \""),
    Slip::Once(" = \"", "_misspelt = \""),
    Slip::Once(" = @", " = @main, was = @"),
    Slip::Once(" = @", " = @no_"),
    Slip::Once("  \"tf.", "  %extra = \"tf."),
    Slip::Everywhere("tensor<f32>", "tensor<*xf32>"),
    Slip::Everywhere("tensor<i32>", "i32"),
    Slip::Everywhere("<4x", "<?x"),
    Slip::Everywhere("<4x", "<0x"),
    Slip::Everywhere("<4x", "<4000000000000x"),
];

impl Slip {
    /// `None` if the text has no place for it.
    fn apply(self, text: &str, place: Index) -> Option<String> {
        let find = |old: &str| {
            let places: Vec<usize> = text.match_indices(old).map(|(at, _)| at).collect();
            (!places.is_empty()).then(|| *place.get(&places))
        };
        match self {
            Self::DropLine => {
                let (before, after) = text.split_at(find("\n")? + 1);
                Some(before.to_owned() + after.split_once('\n')?.1)
            }
            Self::Once(old, new) => {
                let (before, after) = text.split_at(find(old)?);
                Some(before.to_owned() + &after.replacen(old, new, 1))
            }
            Self::Everywhere(old, new) => find(old).map(|_| text.replace(old, new)),
        }
    }
}

#[test]
fn no_slip_in_a_case_panics() {
    let (registry, slips) = (Registry::new(LIBRARIES), (select(SLIPS), any::<Index>()));
    let groups = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("cases")).unwrap();
    let files = groups.flat_map(|group| fs::read_dir(group.unwrap().path()).into_iter().flatten());
    let mut count = 0;
    for path in files.map(|file| file.unwrap().path()) {
        let text = fs::read_to_string(&path).unwrap_or_default();
        let flags = text.lines().next().and_then(|line| line.strip_prefix("// passes: -"));
        let Some(flags) = flags.filter(|_| text.len() <= LARGEST_CASE) else { continue };
        let mut runner = TestRunner::deterministic();
        let drawn = std::iter::repeat_with(|| slips.new_tree(&mut runner).unwrap().current()).take(100);
        let mutants = drawn.filter_map(|(slip, place)| slip.apply(&text, place));
        let own = std::iter::repeat_n(format!("-{flags}"), MUTANTS_PER_CASE);
        let pipelines = PIPELINES.map(|pipeline| format!("{pipeline} --split-input-file"));
        for (mutant, flags) in mutants.zip(own.chain(pipelines)) {
            let run = || transcript(&registry, &flags, "mutant.mlir", mutant.as_bytes());
            assert!(
                catch_unwind(AssertUnwindSafe(run)).is_ok(),
                "{flags} from {}:\n{mutant}",
                path.display()
            );
            count += 1;
        }
    }
    assert!(count > 500, "only {count} mutants ran");
}
