//! What programs compute, before and after the passes.

use opsmith::interpret::{self, Options, Verdict, compare};
use opsmith::testing::transcript;
use opsmith::{Module, Registry, Str, Tensor, text};

fn registry() -> Registry {
    Registry::new(opsmith_standard::LIBRARIES)
}

fn read(source: &str, registry: &Registry) -> Module {
    let mut module = text::read(source.as_bytes(), Str::new("input"), registry, &Default::default())
        .unwrap_or_else(|error| panic!("{error}\n{source}"));
    opsmith::verify::verify(&mut module, registry).unwrap();
    module
}

fn run(source: &str, arguments: &[i128]) -> opsmith::Result<i64> {
    let registry = registry();
    let results = interpret::run(&read(source, &registry), &registry, &Options::default(), |input| {
        Ok(Tensor::new(input.ty.element(), &[], vec![arguments[input.argument.unwrap()]]))
    })?;
    Ok(results.returned[0].as_ref().unwrap().int().unwrap())
}

fn after(flags: &str, source: &str) -> String {
    transcript(&registry(), flags, "input", source.as_bytes())
}

fn verdict(first: &str, second: &str) -> Verdict {
    let registry = registry();
    compare(&read(first, &registry), &read(second, &registry), &registry, &Options::default()).verdict
}

#[test]
fn loops_and_branches_give_the_same_after_each_pass() {
    let source = include_str!("cases/pipeline.mlir");
    for flags in
        ["", "-sccp -canonicalize -cse", "-convert-scf-to-cf", "-convert-scf-to-cf -sccp -canonicalize -cse"]
    {
        let program = after(flags, source);
        // 5 + 25 + 3 + 25 is 58, which thirds to 2, and the grid adds 15.
        assert_eq!(run(&program, &[7, 5]).unwrap(), 75, "{flags}");
        assert_eq!(run(&program, &[4, -9]).unwrap(), -18, "{flags}");
    }
}

fn binary(op: &str, a: i128, b: i128) -> opsmith::Result<i64> {
    run(
        &format!("func.func @main(%a: i8, %b: i8) -> i8 {{ %r = arith.{op} %a, %b : i8\n return %r : i8 }}"),
        &[a, b],
    )
}

#[test]
fn divisions_round_as_their_names_say() {
    let expected = [
        ("divsi", -3),
        ("floordivsi", -4),
        ("ceildivsi", -3),
        ("remsi", -1),
        ("divui", 124),
        ("ceildivui", 125),
    ];
    for (op, quotient) in expected {
        assert_eq!(binary(op, -7, 2).unwrap(), quotient, "{op}");
        assert!(binary(op, 1, 0).is_err(), "{op}");
    }
    assert_eq!(binary("ceildivsi", -7, -2).unwrap(), 4);
}

#[test]
fn a_narrow_float_is_rounded_once() {
    // This is just above a tie of bf16, on which the nearest f32 falls.
    let source = "func.func @main(%a: i64) -> i64 {
        %x = arith.sitofp %a : i64 to bf16
        %r = arith.fptosi %x : bf16 to i64
        return %r : i64
    }";
    assert_eq!(run(source, &[(1 << 40) + (1 << 32) + 1]).unwrap(), (1 << 40) + (1 << 33));
}

#[test]
fn a_function_is_a_value_and_an_assertion_stops_the_run() {
    let source = r#"
        func.func private @checked(%a: i1) -> i1 { cf.assert %a, "must be set"
            return %a : i1 }
        func.func @main(%a: i1) -> i1 {
            %f = func.constant @checked : (i1) -> i1
            %r = func.call_indirect %f(%a) : (i1) -> i1
            return %r : i1
        }"#;
    assert_eq!(run(source, &[1]).unwrap(), 1);
    assert!(run(source, &[0]).unwrap_err().to_string().contains("must be set"));
}

#[test]
fn programs_on_scalars_are_compared() {
    let source = "func.func @main(%a: i32, %b: i32) -> i32 {
        %less = arith.cmpi slt, %a, %b : i32
        %r = scf.if %less -> i32 {
            %d = arith.subi %b, %a : i32
            scf.yield %d : i32
        } else {
            scf.yield %a : i32
        }
        return %r : i32
    }";
    let lowered = after("-convert-scf-to-cf", source);
    assert_eq!(verdict(source, &lowered), Verdict::Agree);
    assert_eq!(verdict(source, &lowered.replace("slt", "ult")), Verdict::Differ);
}

/// Branches that each take a constant condition from the one before, and add 1 on the way that is taken.
fn chain_of_branches(length: usize) -> String {
    let mut source = String::from(
        "func.func @main(%a: i32) -> i32 {
        %true = arith.constant true
        %one = arith.constant 1 : i32
        cf.br ^step0(%a, %true : i32, i1)",
    );
    for at in 0..length {
        let next = at + 1;
        source += &format!(
            "
        ^step{at}(%x{at}: i32, %c{at}: i1):
            %sum{at} = arith.addi %x{at}, %one : i32
            cf.cond_br %c{at}, ^step{next}(%sum{at}, %c{at} : i32, i1), ^other{at}
        ^other{at}:
            %d{at} = arith.cmpi eq, %x{at}, %one : i32
            cf.br ^step{next}(%x{at}, %d{at} : i32, i1)"
        );
    }
    source + &format!("\n^step{length}(%r: i32, %c: i1):\n return %r : i32 }}")
}

#[test]
fn a_long_chain_of_branches_is_left_to_sccp() {
    let limit = opsmith::limits::MAX_BLOCK_ROUNDS;
    let cases = [
        ("-canonicalize", limit / 2, false),
        ("-canonicalize", limit * 2, true),
        ("-sccp -canonicalize", limit * 2, false),
    ];
    for (flags, length, keeps_branches) in cases {
        let program = after(flags, &chain_of_branches(length));
        assert_eq!(program.contains("cf.cond_br"), keeps_branches, "{flags}:\n{program}");
        assert_eq!(run(&program, &[5]).unwrap(), 5 + length as i64, "{flags}");
    }
}

#[test]
fn a_counter_that_overflows_stops_the_run() {
    let source = "func.func @main(%upper: i8, %step: i8) -> i8 {
        %zero = arith.constant 0 : i8
        %last = scf.for %i = %zero to %upper step %step iter_args(%seen = %zero) -> (i8) : i8 { scf.yield %i : i8 }
        return %last : i8
    }";
    assert_eq!(run(source, &[120, 60]).unwrap(), 60);
    assert!(run(source, &[127, 60]).unwrap_err().to_string().contains("counter that overflows"));
}
