use super::{Formula, Residue};
use crate::def::OpDef;
use crate::{Body, Op, Str, Type};

/// What the interpreter must know of a dialect besides its ops' hooks.
pub trait Semantics: Sync {
    /// The ops of a function that do not simply run once, wherever the code around them runs.
    fn placements(&self, _ir: &Body) -> Vec<(Op, Placement)> {
        Vec::new()
    }

    /// If `ty` is a handle, the type of what it holds; `none` if that is not known.
    fn contents(&self, _ty: Type) -> Option<Type> {
        None
    }

    /// If the op opens a variable that outlives the run, its name and the type of what it holds.
    fn named_variable(&self, _op: Op, _ir: &Body) -> Option<(Str, Type)> {
        None
    }

    /// Whether an attribute has no bearing on what an op computes. Those that are `carried` have none.
    fn is_incidental(&self, _attribute: &str) -> bool {
        false
    }

    /// Whether each element of the result depends on the operands' elements at that position alone.
    fn is_pointwise(&self, _op: &OpDef) -> bool {
        false
    }

    /// The residue of one of the dialect's terms, if algebra can say more than that it is a function.
    fn residue(&self, _term: Formula<'_>) -> Option<Residue> {
        None
    }
}

/// The semantics of a dialect that has nothing to add.
impl Semantics for () {}

/// Where and when an op runs, with all that it calls.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Placement {
    /// How many replicas run it; `None` for as many as run the code around it.
    pub replicas: Option<usize>,
    /// Its part in a loop that may be pipelined.
    pub phase: Option<Phase>,
}

/// The part of a loop's turn that an op belongs to. Pipelining keeps the order within each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Phase {
    /// May run before the previous turn's late phase, and so miss what that writes.
    Early,
    /// Sees all that earlier turns wrote.
    Middle,
    /// May run after the next turn's early phase.
    Late,
}
