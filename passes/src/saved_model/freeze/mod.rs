//! Turning one signature of a SavedModel into a function that needs nothing else.

mod signature;
mod variables;

pub use signature::{chosen as chosen_signature, key_of, signatures};
pub(crate) use variables::bound_global;

opsmith::include_ops!("freeze.ops");
