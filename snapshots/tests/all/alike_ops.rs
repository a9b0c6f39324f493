//! An op that is like a valid one is still refused for whatever sets it apart.

use opsmith::testing::transcript;
use opsmith::{Body, Registry, Value};

opsmith::ops! {
    dialect alike;

    marker weight: i64;

    fn is_argument(x: value) -> bool;
    local fn is_scalar(x: value) -> bool;
    fn is_shared(x: value) -> bool { !has_one_use(x) }
    fn is_small(x: value) -> bool? { int(x) < 10 }

    op Const() -> (result: any) { traits ConstantLike; attr value: elements; }
    op Small(x: any) { attr limit: i64?; verify is_small(x) && is_scalar(x) && (limit or 0) < 10 else "too large"; }
    op Distinct(x: any, y: any) { verify x != y else "one value twice"; }
    op Among(x: any, others: [any]) { verify x in others else "not among them"; }
    op Given(x: any) { verify is_argument(x) else "no argument"; }
    op Shared(x: any) { verify is_shared(x) else "used once"; }
}

fn is_argument(ir: &Body, x: Value) -> bool {
    x.op(ir).is_none()
}

fn is_scalar(ir: &Body, x: Value) -> bool {
    x.ty(ir).rank() == Some(0)
}

/// What the verifier says of a function in which `good` comes first, and `bad` later.
fn verdict(good: &str, bad: &str) -> String {
    let source = format!(
        r#"func.func @f(%a: T, %b: T, %v: tensor<1xi32>) {{
          %one = "alike.Const"() {{value = dense<1> : T}} : () -> T
          %ten = "alike.Const"() {{value = dense<10> : T}} : () -> T
          %again = "alike.Const"() {{value = dense<1> : T}} : () -> T
          {good}
          {bad}
          return
        }}"#
    );
    transcript(&Registry::new(&[&LIBRARY]), "", "in.mlir", source.replace('T', "tensor<i32>").as_bytes())
}

#[test]
fn only_clauses_that_an_ops_likeness_decides_are_local() {
    let ops = [Small::DEF, Distinct::DEF, Among::DEF, Given::DEF, Shared::DEF];
    assert_eq!(ops.map(|def| def.behavior.checks[0].is_local), [true, false, false, false, false]);
}

#[test]
fn each_difference_counts() {
    let small = r#""alike.Small"(%one) : (T) -> ()"#;
    for (good, bad, message) in [
        (small, r#""alike.Small"(%ten) : (T) -> ()"#, "too large"),
        (small, r#""alike.Small"(%one) {limit = 10} : (T) -> ()"#, "too large"),
        (small, r#""alike.Small"(%one) {weight = "x"} : (T) -> ()"#, "it must be an i64"),
        (small, r#""alike.Small"(%one) : (T) -> T"#, "cannot have 1 result"),
        (small, r#""alike.Small"(%one) ({}) : (T) -> ()"#, "cannot have 1 region"),
        (r#""alike.Small"(%a) : (T) -> ()"#, r#""alike.Small"(%v) : (tensor<1xi32>) -> ()"#, "too large"),
        (r#""alike.Distinct"(%a, %b) : (T, T) -> ()"#, r#""alike.Distinct"(%a, %a) : (T, T) -> ()"#, "twice"),
        (r#""alike.Among"(%a, %a) : (T, T) -> ()"#, r#""alike.Among"(%a, %b) : (T, T) -> ()"#, "not among"),
        (
            r#""alike.Shared"(%one) : (T) -> () "alike.Shared"(%one) : (T) -> ()"#,
            r#""alike.Shared"(%again) : (T) -> ()"#,
            "used once",
        ),
    ] {
        assert!(!verdict(good, "").contains("error"), "{good}");
        assert!(verdict(good, bad).contains(message), "{bad}");
    }
}
