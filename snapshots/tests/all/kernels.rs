//! What kernels refuse, and lowerings to StableHLO on numbers and replicas that the rule checker does not try.

use opsmith::Registry;
use opsmith::interpret::Options;
use opsmith::testing::transcript;

use crate::interpreting::run;

/// A function `@f` of one op. An operand is the type of an argument, or `VALUE : TYPE` for a constant.
fn function(op: &str, operands: &[&str], attrs: &str, result: &str) -> String {
    let mut parameters = Vec::new();
    let mut constants = String::new();
    let mut types = Vec::new();
    for (at, operand) in operands.iter().enumerate() {
        let (value, ty) = operand.split_once(" : ").unwrap_or(("", operand));
        let ty = format!("tensor<{ty}>");
        if value.is_empty() {
            parameters.push(format!("%x{at}: {ty}"));
        } else {
            constants += &format!("%x{at} = \"tf.Const\"() {{value = dense<{value}> : {ty}}} : () -> {ty}\n");
        }
        types.push(ty);
    }
    let names = Vec::from_iter((0..operands.len()).map(|at| format!("%x{at}")));
    let [parameters, names, types] = [parameters, names, types].map(|list| list.join(", "));
    format!(
        "func.func @f({parameters}) -> tensor<{result}> {{
           {constants}%y = \"tf.{op}\"({names}) {{{attrs}}} : ({types}) -> tensor<{result}>
           return %y : tensor<{result}>
         }}"
    )
}

/// The functions that a module becomes.
fn lowered(source: &str) -> String {
    let registry = Registry::new(opsmith_passes::LIBRARIES);
    let output = transcript(&registry, "-tf-legalize-to-stablehlo", "input", source.as_bytes());
    let inner = output.trim().strip_prefix("module {").and_then(|rest| rest.strip_suffix('}'));
    inner.unwrap_or_else(|| panic!("{output}")).to_owned()
}

fn results(source: &str) -> Vec<opsmith::Tensor> {
    let results =
        run(source, &Options::default(), |_| 1.0).unwrap_or_else(|error| panic!("{error}\n{source}"));
    results.returned.into_iter().flatten().collect()
}

#[test]
fn operands_that_do_not_suit_a_kernel_are_an_error() {
    let window = r#"ksizes = [1, 1, 1, 1], strides = [1, 0, 1, 1], rates = [1, 1, 1, 1], padding = "SAME""#;
    let cases: [(&str, &[&str], &str); 18] = [
        ("ClipByValue", &["f32", "2xf32", "f32"], ""),
        ("Cholesky", &["2x3xf32"], ""),
        ("Cholesky", &["4096x4096xf32"], ""),
        ("MatrixInverse", &["2x2xf32"], ""),
        ("MatrixSolve", &["2x2xf32", "3x1xf32"], ""),
        ("MatrixTriangularSolve", &["2xf32", "2x1xf32"], ""),
        ("TridiagonalMatMul", &["1x2xf32", "1x2xf32", "1x3xf32", "2x2xf32"], ""),
        ("Cross", &["2xf32", "2xf32"], ""),
        ("IRFFT", &["(1.0, 0.0) : 2xcomplex<f32>", "8 : 1xi32"], ""),
        ("IRFFT2D", &["(1.0, 0.0) : 2xcomplex<f32>", "1 : 2xi32"], ""),
        ("IRFFT", &["(1.0, 0.0) : 50001xcomplex<f32>", "100001 : 1xi32"], ""),
        ("AdjustHue", &["2x2x4xf32", "f32"], ""),
        ("LRN", &["1x1x1x2xf32"], "depth_radius = -1"),
        ("ExtractImagePatches", &["1x2x2x1xf32"], window),
        ("QuantizeAndDequantizeV4", &["2xf32", "f32", "f32"], "num_bits = 64"),
        ("XlaPad", &["2xf32", "f32", "-3 : 1xi32", "0 : 1xi32", "0 : 1xi32"], ""),
        ("XlaDot", &["2xf32", "2xf32"], r#"dimension_numbers = "\0A\01\05", precision_config = """#),
        ("XlaConcatND", &["2xf32", "2xf32"], "num_concats = [3]"),
    ];
    for (op, operands, attrs) in cases {
        let source = function(op, operands, attrs, "*xf32");
        let error = run(&source, &Options::default(), |_| 1.0).err().unwrap_or_else(|| panic!("{source}"));
        assert!(error.to_string().contains("cannot be computed for its operands"), "{error}");
    }
}

#[test]
fn lowerings_keep_the_values_of_tensorflow_at_the_edges() {
    let cases: [(&str, &[&str], &str, &[f64]); 5] = [
        ("Cumsum", &["2x0xf32", "1 : i32"], "2x0xf32", &[]),
        (
            "Ndtri",
            &["[1.0e-30, 1.0e-5, 0.0] : 3xf32"],
            "3xf32",
            &[-11.464_024, -4.264_890_7, f64::NEG_INFINITY],
        ),
        ("Ndtri", &["1.0e-30 : f64"], "f64", &[-11.464_024_69]),
        ("Digamma", &["0.0 : f32"], "f32", &[f64::NEG_INFINITY]),
        ("AdjustHue", &["[[[-1.0, -2.0, -2.0]]] : 1x1x3xf32", "0.5 : f32"], "1x1x3xf32", &[-2.0, -1.0, -1.0]),
    ];
    for (op, operands, result, wanted) in cases {
        let source = function(op, operands, "", result);
        for program in [lowered(&source), source] {
            let result = results(&program).remove(0);
            let items = result.elements::<f64>().unwrap();
            let is_near = |at: usize| items.at(at) == wanted[at] || (items.at(at) - wanted[at]).abs() < 1e-5;
            assert!((0..wanted.len()).all(is_near), "{result}\n{program}");
        }
    }
}

#[test]
fn an_empty_batch_is_gathered_from() {
    let source = function("GatherV2", &["0x2xf32", "0x1xi32", "1 : i32"], "batch_dims = 1", "0x1xf32");
    assert_eq!(results(&lowered(&source))[0].dims(), [0, 1]);
}

/// What `@f` gives on four replicas, of which replica `n` has `[[10 n, 10 n + 1], [10 n + 2, 10 n + 3]]`.
fn on_four_replicas(function: &str, result: &str) -> String {
    let result = format!("tensor<{result}>");
    let main = format!(
        r#"!x = tensor<2x2xi32>
        func.func @main() -> ({result}, {result}, {result}, {result}) {{
          %a = "tf.Const"() {{value = dense<[[0, 1], [2, 3]]> : !x}} : () -> !x
          %b = "tf.Const"() {{value = dense<[[10, 11], [12, 13]]> : !x}} : () -> !x
          %c = "tf.Const"() {{value = dense<[[20, 21], [22, 23]]> : !x}} : () -> !x
          %d = "tf.Const"() {{value = dense<[[30, 31], [32, 33]]> : !x}} : () -> !x
          %each:4 = tf_device.replicate([%a, %b, %c, %d] as %x: !x) {{n = 4 : i32}} {{
            %y = func.call @f(%x) : (!x) -> {result}
            tf_device.return %y : {result}
          }}
          return %each#0, %each#1, %each#2, %each#3 : {result}, {result}, {result}, {result}
        }}"#
    );
    let each = results(&(main + &function.replace("func.func @f", "func.func private @f")));
    Vec::from_iter(each.iter().map(ToString::to_string)).join(" ")
}

#[test]
fn collectives_exchange_the_same_when_lowered() {
    let operands = ["2x2xi32", "[[2, 0], [1, 3]] : 2x2xi32", "1 : i32"];
    let check = |op: &str, count: usize, attrs: &str, result: &str, wanted: &str| {
        let source = function(op, &operands[..count], attrs, result);
        assert_eq!(on_four_replicas(&source, result), wanted, "{op}");
        assert_eq!(on_four_replicas(&lowered(&source), result), wanted, "{op}, lowered");
    };
    let sums = "[[20, 22], [24, 26]] [[40, 42], [44, 46]] [[20, 22], [24, 26]] [[40, 42], [44, 46]]";
    check("CrossReplicaSum", 2, "", "2x2xi32", sums);
    let greatest = "[[20, 21], [22, 23]] [[30, 31], [32, 33]] [[20, 21], [22, 23]] [[30, 31], [32, 33]]";
    check("XlaAllReduce", 2, r#"reduce_op = "Max", mode = "CrossReplica""#, "2x2xi32", greatest);
    let means = "[[11], [13]] [[20], [22]] [[10], [12]] [[21], [23]]";
    check("XlaReduceScatter", 3, r#"reduce_op = "Mean""#, "2x1xi32", means);
    let rows = "[[22, 23, 2, 3]] [[10, 11, 30, 31]] [[20, 21, 0, 1]] [[12, 13, 32, 33]]";
    check("AllToAll", 2, "split_dimension = 0, concat_dimension = 1, split_count = 2", "1x4xi32", rows);
    let sent = "[[20, 21], [22, 23]] [[0, 0], [0, 0]] [[0, 0], [0, 0]] [[10, 11], [12, 13]]";
    check("CollectivePermute", 2, "", "2x2xi32", sent);
}

#[test]
fn what_stablehlo_cannot_take_is_refused_and_not_made_invalid() {
    let registry = Registry::new(opsmith_passes::LIBRARIES);
    let refusal = |source: String| transcript(&registry, "-tf-to-stablehlo", "input", source.as_bytes());
    let permute = refusal(function("CollectivePermute", &["f32", "0 : i32"], "", "f32"));
    assert!(permute.contains("needs its pairs of replicas as rows of two"), "{permute}");
    let buckets = refusal(function("Bucketize", &["2xf32"], "boundaries = [1.0 : f32, 0.5 : f32]", "2xi32"));
    assert!(buckets.contains("needs its boundaries in order"), "{buckets}");
    let attrs = r#"strides = [1, 1, 1, 1, 1], padding = "SAME""#;
    let of_integers = refusal(function("Conv", &["1x1x1x1x1xi32"; 2], attrs, "1x1x1x1x1xi32"));
    assert!(of_integers.contains("`tf.Conv` has no lowering"), "{of_integers}");
}

/// Each text in which one number, or one list, of `line` has been changed.
fn slips_in(line: &str) -> Vec<String> {
    let mut slips = Vec::new();
    for (at, digit) in line.match_indices(|c: char| c.is_ascii_digit()) {
        let (before, after) = (&line[..at], &line[at + 1..]);
        if !before.ends_with([' ', '[', '<', 'x', ':']) {
            continue;
        }
        let others =
            ["0", "1", "2", "5", "-1", "4611686018427387904", "9223372036854775807", "-9223372036854775807"];
        slips.extend(others.map(|other| format!("{before}{other}{after}")));
        for separator in [", ", "x"] {
            slips.push(format!("{before}{digit}{separator}{digit}{after}"));
            slips.push(format!("{before}{}", after.strip_prefix(separator).unwrap_or(after)));
        }
    }
    slips
}

#[test]
fn a_slip_in_a_stablehlo_op_is_refused_or_run() {
    let registry = Registry::new(opsmith_passes::LIBRARIES);
    let lines = include_str!("../../programs/stablehlo_indexing.mlir").lines();
    let definitions = lines.filter(|line| line.starts_with("  %"));
    let (constants, ops): (Vec<&str>, Vec<&str>) = definitions.partition(|line| line.contains("constant"));
    let constants = constants.join("\n");
    let mut bodies = Vec::new();
    for op in ops {
        bodies.extend(slips_in(op).into_iter().map(|slip| format!("{constants}\n{slip}")));
        // The verifier can say nothing of an operand that turns out to have another shape.
        for (open, actual) in [("tensor<*xi32>", "tensor<i32>"), ("tensor<?x?xi32>", "tensor<0x1xi32>")] {
            let op = op.replace("%x", "%open").replace("(tensor<2x3xi32>", &format!("({open}"));
            bodies.push(format!(
                "{constants}\n%actual = stablehlo.constant dense<1> : {actual}
                %open = \"tf.Identity\"(%actual) : ({actual}) -> {open}\n{op}"
            ));
        }
    }
    let mut options = Options::default();
    options.max_steps = 1000;
    let mut valid = 0;
    for body in &bodies {
        let source = format!("func.func @main() {{\n{body}\nreturn\n}}");
        if transcript(&registry, "", "input", source.as_bytes()).starts_with("module") {
            let outcome = std::panic::catch_unwind(|| run(&source, &options, |_| 1.0).is_ok());
            assert!(outcome.is_ok(), "{source}");
            valid += 1;
        }
    }
    assert!(valid > 100 && valid < bodies.len() / 2, "{valid} of {}", bodies.len());
}
