//! Spreading values and variables over the cores of a replica.

mod bounds;
mod broadcast;
mod identification;
mod metadata;
mod replicas;
mod shardings;
mod variables;

pub use opsmith_generated::wire::sharding;
pub(crate) use shardings::{layout_attrs, stated_sharding};

opsmith::include_ops!("partitioning.ops");
