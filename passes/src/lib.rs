//! TensorFlow's TF2XLA bridge, written with opsmith.
//!
//! Each group of passes is a `library` of the `.ops` language, declared and documented in
//! `GROUP/GROUP.ops`, with one Rust file for each pass. `analysis` and `support` hold what the
//! groups share. Those two are public for the tests alone, and `overview` for the command's report. All
//! three may change in any release.

#[doc(hidden)]
pub mod analysis;
pub mod bridge;
pub mod clustering;
pub mod decompose;
pub mod export;
pub mod import;
pub mod lowering;
pub mod outside;
#[doc(hidden)]
pub mod overview;
pub mod partitioning;
pub mod pipelining;
pub mod resources;
pub mod runtime;
pub mod shapes;
#[doc(hidden)]
pub mod support;
pub mod tpu_rewrite;

use opsmith::def::Library;
use opsmith_generated::{arith, cf, mhlo, tensor, tf_saved_model};

/// Every group of passes, and the dialects that none of them imports, for
/// [`Registry::new`](opsmith::Registry::new).
pub static LIBRARIES: &[&Library] = &[
    &arith::LIBRARY,
    &cf::LIBRARY,
    &mhlo::LIBRARY,
    &tensor::LIBRARY,
    &tf_saved_model::LIBRARY,
    &bridge::LIBRARY,
    &export::LIBRARY,
    &import::LIBRARY,
    &lowering::LIBRARY,
    &shapes::LIBRARY,
    &clustering::LIBRARY,
    &outside::LIBRARY,
    &decompose::LIBRARY,
    &partitioning::LIBRARY,
    &pipelining::LIBRARY,
    &resources::LIBRARY,
    &runtime::LIBRARY,
    &tpu_rewrite::LIBRARY,
];
