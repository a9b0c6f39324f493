//! The globals, assets and initializers of a SavedModel.

mod assets;
mod bindings;
mod constant_globals;
mod exports;
pub mod freeze;
mod handles;
mod immutable_globals;
mod initializers;
mod islands;
mod local_handles;
mod passthrough;
pub mod storage;
mod to_ml_program;

pub(crate) use bindings::global_tensors;
pub(crate) use initializers::initializer_functions;
pub use initializers::initializers;

opsmith::include_ops!("saved_model.ops");
