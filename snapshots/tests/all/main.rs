//! All snapshot tests.

mod aliasing;
mod alike_ops;
mod arena;
mod computations;
mod dialects;
mod effects;
mod exactness;
mod imported;
mod interpreting;
mod kernels;
mod language;
mod limits;
mod mutations;
mod patterns;
mod pipelining;
mod properties;
mod regions;
mod rule_checker;
mod rules;
mod support;
mod text;
mod verifier;

use opsmith_passes::LIBRARIES;

#[test]
fn cases() {
    opsmith::assert_case_snapshots!("cases", LIBRARIES);
}

#[test]
fn examples_in_the_docs_of_passes() {
    assert!(opsmith::testing::assert_pass_examples(LIBRARIES) > 0);
}
