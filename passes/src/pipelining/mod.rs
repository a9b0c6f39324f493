//! Overlapping or separating the embedding and dense parts of a SparseCore training step.
//!
//! Both passes find the marked steps (`marks`), give each op a stage (`split`) and cut the stages
//! apart (`stages`), all on a copy of the function. They differ only in the schedule.

mod hazards;
mod marks;
pub(crate) mod outline;
mod pipeline;
mod reasons;
mod schedule;
mod sequence;
mod short_loops;
mod split;
mod stages;
mod stitch;
mod switches;
mod terms;
mod trip_count;

opsmith::include_ops!("pipelining.ops");

/// The parts of a step, in the order in which they run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Stage {
    /// What does not touch the TPU, such as counting steps.
    Host,
    /// The table lookups, with all that feeds them.
    Forward,
    /// The layers between the lookups and the updates.
    Dense,
    /// The table updates, with all that they feed.
    Backward,
}

impl Stage {
    const ALL: [Self; 4] = [Self::Host, Self::Forward, Self::Dense, Self::Backward];

    fn name(self) -> &'static str {
        ["host", "forward", "dense", "backward"][self as usize]
    }

    /// TensorFlow's name for the stage's function.
    fn function_name(self) -> &'static str {
        ["non_tpu", "sc_forward", "core_tpu", "sc_backward"][self as usize]
    }
}
