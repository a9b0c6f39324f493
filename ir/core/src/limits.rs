//! The sizes past which input is refused, so that no input can exhaust the stack or the memory.

/// How many bytes the command reads.
pub const MAX_INPUT_BYTES: u64 = 2 << 30;

/// How deep regions, types, attributes and locations may nest in MLIR text, all counted together.
///
/// Reading, printing and most walks recurse. The driver gives its threads the stack for this depth.
pub const MAX_NESTING: usize = 4096;

/// How many bytes of text the aliases used in one alias may stand for.
pub const MAX_ALIAS_EXPANSION: usize = 64 << 20;

/// How many bytes more than the whole input the uses of long aliases may stand for, taken together.
pub const MAX_TOTAL_EXPANSION: usize = 256 << 20;

/// How many ops one pass may copy where the copies multiply, as those of shared callees do.
pub const MAX_COPIED_OPS: usize = 4_000_000;

/// How many times one canonicalization simplifies a function's blocks. What is left then stays, and is not refused.
pub const MAX_BLOCK_ROUNDS: usize = 32;

/// How many results a custom form may ask for with a count, instead of listing their types.
pub const MAX_COUNTED_RESULTS: usize = 1 << 22;

/// How many ops one run of the interpreter takes by default, counting each replica's.
pub const MAX_INTERPRETED_STEPS: usize = 1 << 22;

/// How deep calls and regions may nest while a program runs.
pub const MAX_INTERPRETED_DEPTH: usize = 2048;

/// How many parallel regions of one op may wait for each other while a program runs.
pub const MAX_PARALLEL_REGIONS: usize = 256;

/// How many elements a computed tensor may store, unless its operands have been given another limit.
pub const MAX_TENSOR_ELEMENTS: usize = 1 << 26;

/// How many steps a kernel may take for each element that its operands' [limit](crate::Tensor::limit) allows.
pub const KERNEL_STEPS_PER_ELEMENT: usize = 64;

/// How many elements the tensors of a run on numbers may store at once. Each takes 8 or 16 bytes.
pub const MAX_HELD_ELEMENTS: usize = 1 << 28;
