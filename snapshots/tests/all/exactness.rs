//! Which rewrites run by default, and which wait for `--fast-math`.

use opsmith::Registry;
use opsmith::testing::transcript;

const HEADER: &str = "
!f = tensor<4xf32>
!s = tensor<f32>
!d = tensor<?xf32>
!i = tensor<4xi32>
!b = tensor<4xi1>
!c = tensor<complex<f32>>
!v = tensor<!tf_type.resource<!f>>
func.func private @branch(!f) -> !f
func.func @main(%x: !f, %y: !f, %z: !f, %s: !s, %d: !d, %i: !i, %j: !i, %c: !c, %v: !v) {";

/// The `tf` ops that the passes leave of `ops`, without the constants. An op of unknown effects uses `%r`.
fn left(flags: &str, ops: &str, result_type: &str) -> String {
    let source = format!("{HEADER}\n{ops}\n\"tf.Keep\"(%r) : ({result_type}) -> ()\nreturn\n}}");
    let output = transcript(&Registry::new(opsmith_passes::LIBRARIES), flags, "input", source.as_bytes());
    assert!(output.starts_with("module"), "{output}");
    let names = output.split("\"tf.").skip(1).filter_map(|rest| rest.split('"').next());
    names.filter(|name| !["Const", "Keep"].contains(name)).collect::<Vec<&str>>().join(" ")
}

#[track_caller]
fn check_pass(pass: &str, ops: &str, result_type: &str, by_default: &str, with_fast_math: &str) {
    assert_eq!(left(pass, ops, result_type), by_default, "by default:\n{ops}");
    assert_eq!(left(&format!("{pass} --fast-math"), ops, result_type), with_fast_math, "fast:\n{ops}");
}

#[track_caller]
fn check(ops: &str, result_type: &str, by_default: &str, with_fast_math: &str) {
    check_pass("-canonicalize", ops, result_type, by_default, with_fast_math);
}

/// `%k`, a constant.
fn constant(value: &str, ty: &str) -> String {
    format!("%k = \"tf.Const\"() {{value = dense<{value}> : {ty}}} : () -> {ty}\n")
}

/// `%r`, which is the op applied to `operand` and a constant, all of one type.
fn with_constant(op: &str, operand: &str, value: &str, ty: &str) -> String {
    constant(value, ty) + &format!("%r = \"tf.{op}\"({operand}, %k) : ({ty}, {ty}) -> {ty}")
}

#[test]
fn adding_zero_clears_the_sign_of_a_float() {
    for op in ["AddV2", "AddN"] {
        check(&with_constant(op, "%x", "0.0", "!f"), "!f", op, "");
        check(&with_constant(op, "%i", "0", "!i"), "!i", "", "");
    }
    check(&with_constant("Sub", "%x", "0.0", "!f"), "!f", "", "");
    check(&with_constant("Sub", "%x", "-0.0", "!f"), "!f", "Sub", "Sub");
}

#[test]
fn a_quotient_rounds_unlike_a_product() {
    let by_root =
        |op: &str| format!("%q = \"tf.Sqrt\"(%y) : (!f) -> !f\n%r = \"tf.{op}\"(%x, %q) : (!f, !f) -> !f");
    check(&by_root("Div"), "!f", "Sqrt Div", "Rsqrt Mul");
    check(&by_root("RealDiv"), "!f", "Sqrt RealDiv", "Rsqrt Mul");
    check(&by_root("Xdivy"), "!f", "Sqrt Xdivy", "Rsqrt MulNoNan");
    check(&with_constant("RealDiv", "%x", "3.0", "!f"), "!f", "RealDiv", "Mul");
    // A product would not be truncated at all.
    check(&by_root("TruncateDiv"), "!f", "Sqrt TruncateDiv", "Sqrt TruncateDiv");
}

#[test]
fn a_fused_logarithm_rounds_otherwise() {
    let log = "\n%r = \"tf.Log\"(%t) : (!f) -> !f";
    check(&format!("%t = \"tf.Softmax\"(%x) : (!f) -> !f{log}"), "!f", "Softmax Log", "LogSoftmax");
    let one_plus = constant("1.0", "!s") + "%t = \"tf.AddV2\"(%x, %k) : (!f, !s) -> !f" + log;
    check(&one_plus, "!f", "AddV2 Log", "Log1p");
}

#[test]
fn a_guard_against_zero_goes_only_if_the_kernel_sees_no_zero() {
    for (guarded, plain) in [("DivNoNan", "Div"), ("MulNoNan", "Mul")] {
        check(&with_constant(guarded, "%x", "3.0", "!f"), "!f", plain, plain);
        check(&with_constant(guarded, "%x", "1.0e-40", "!f"), "!f", guarded, guarded);
        check(&with_constant(guarded, "%x", "0.0", "!f"), "!f", "", "");
        check(&with_constant(guarded, "%x", "-0.0", "!f"), "!f", guarded, guarded);
    }
    check(&with_constant("DivNoNan", "%c", "(3.0, 1.0)", "!c"), "!c", "DivNoNan", "Div");
}

#[test]
fn a_bound_becomes_a_relu_only_if_signs_and_shapes_stay() {
    check(&with_constant("Maximum", "%x", "0.0", "!f"), "!f", "Maximum", "Relu");
    check(&with_constant("Maximum", "%i", "0", "!i"), "!i", "Relu", "Relu");
    let on_gpu = constant("0", "!i") + r#"%r = "tf.Maximum"(%i, %k) {device = "GPU:0"} : (!i, !i) -> !i"#;
    check(&on_gpu, "!i", "Maximum", "Maximum");
    check(&on_gpu.replace("GPU:0", "/job:gpu/device:CPU:0"), "!i", "Relu", "Relu");
    // One element would be spread over four.
    let spread = constant("0.0", "!f") + "%r = \"tf.Maximum\"(%d, %k) : (!d, !f) -> !d";
    check(&spread, "!d", "Maximum", "Maximum");

    let relu6 = |operand: &str, six: &str, ty: &str| {
        with_constant("Minimum", operand, six, ty).replace("%r", "%m")
            + &format!("\n%r = \"tf.Relu\"(%m) : ({ty}) -> {ty}")
    };
    check(&relu6("%x", "6.0", "!f"), "!f", "Minimum Relu", "Relu6");
    check(&relu6("%i", "6", "!i"), "!i", "Relu6", "Relu6");
}

#[test]
fn a_comparison_with_nan_has_no_opposite() {
    for (op, opposite) in [
        ("Greater", "LessEqual"),
        ("GreaterEqual", "Less"),
        ("Less", "GreaterEqual"),
        ("LessEqual", "Greater"),
    ] {
        let negated = |operands: &str, ty: &str| {
            format!(
                "%t = \"tf.{op}\"({operands}) : ({ty}, {ty}) -> !b\n%r = \"tf.LogicalNot\"(%t) : (!b) -> !b"
            )
        };
        check(&negated("%x, %y", "!f"), "!b", &format!("{op} LogicalNot"), opposite);
        check(&negated("%i, %j", "!i"), "!b", opposite, opposite);
    }
}

#[test]
fn a_part_of_a_concatenation_gets_no_zero_added() {
    let ops = constant("1", "tensor<i32>")
        + r#"%p = "tf.Column"() : () -> tensor<4x1xf32>
        %a = "tf.AddV2"(%p, %s) : (tensor<4x1xf32>, !s) -> tensor<4x1xf32>
        %r = "tf.ConcatV2"(%a, %a, %p, %k) : (tensor<4x1xf32>, tensor<4x1xf32>, tensor<4x1xf32>, tensor<i32>) -> tensor<4x3xf32>"#;
    assert_eq!(left("-canonicalize", &ops, "tensor<4x3xf32>"), "Column AddV2 ConcatV2");
    assert!(left("-canonicalize --fast-math", &ops, "tensor<4x3xf32>").ends_with(" AddV2"));
}

#[test]
fn three_floats_are_added_in_the_order_given() {
    let sums = r#"%a = "tf.AddN"(%x, %y, %z) : (!f, !f, !f) -> !f
        %b = "tf.AddN"(%z, %y, %x) : (!f, !f, !f) -> !f
        %r = "tf.Sub"(%a, %b) : (!f, !f) -> !f"#;
    check_pass("-cse", sums, "!f", "AddN AddN Sub", "AddN Sub");
}

#[test]
fn a_known_branch_keeps_its_effects() {
    let case = |is_stateless: bool| {
        constant("0", "tensor<i32>")
            + &format!(
                "%r = \"tf.Case\"(%k, %x) {{branches = [@branch], is_stateless = {is_stateless}}} : (tensor<i32>, !f) -> !f"
            )
    };
    check(&case(true), "!f", "PartitionedCall", "PartitionedCall");
    check(&case(false), "!f", "StatefulPartitionedCall", "StatefulPartitionedCall");
}

#[test]
fn a_table_without_a_name_stays_one_table() {
    let ops = r#"%t = "tf.HashTable"() {key_dtype = i64, value_dtype = i64} : () -> tensor<*x!tf_type.stringref>
        %a = "tf.LookupTableSize"(%t) : (tensor<*x!tf_type.stringref>) -> tensor<i64>
        %b = "tf.LookupTableSize"(%t) : (tensor<*x!tf_type.stringref>) -> tensor<i64>
        %r = "tf.Sub"(%a, %b) : (tensor<i64>, tensor<i64>) -> tensor<i64>"#;
    assert_eq!(
        left("-canonicalize", ops, "tensor<i64>"),
        "HashTableV2 LookupTableSizeV2 LookupTableSizeV2 Sub"
    );
    let with_other_user = format!("{ops}\n\"tf.Fill2\"(%t) : (tensor<*x!tf_type.stringref>) -> ()");
    assert_eq!(
        left("-canonicalize", &with_other_user, "tensor<i64>"),
        "HashTable LookupTableSize LookupTableSize Sub Fill2"
    );
}

#[test]
fn decompositions_agree_with_the_kernels() {
    let has = |flags: &str, update: &str, op: &str| {
        let ops = format!("{update}\n%r = \"tf.Neg\"(%x) : (!f) -> !f");
        left(&format!("-tf-device-decompose-resource-ops {flags}"), &ops, "!f").contains(op)
    };
    let ftrl =
        r#""tf.ResourceApplyFtrl"(%v, %v, %v, %x, %s, %s, %s, %s) : (!v, !v, !v, !f, !s, !s, !s, !s) -> ()"#;
    assert!(has("", ftrl, "Abs Greater SelectV2") && !has("--fast-math", ftrl, "Abs"));
    for op in ["ResourceScatterAdd", "ResourceScatterUpdate"] {
        let scatter = format!("\"tf.{op}\"(%v, %i, %s) : (!v, !i, !s) -> ()");
        assert!(has("", &scatter, "BroadcastTo") && !has("--fast-math", &scatter, "BroadcastTo"), "{op}");
        // TensorFlow's kernel takes no scalar even for one element.
        let single =
            constant("1", "tensor<i32>") + &format!("\"tf.{op}\"(%v, %k, %s) : (!v, tensor<i32>, !s) -> ()");
        assert!(has("", &single, "BroadcastTo"), "{op}");
    }
}

#[test]
fn two_reshapes_stay_if_the_first_may_decide_a_size_of_the_second() {
    let twice = |operand: &str, ty: &str, dims: &str| {
        constant("[0, 1, -1, 1]", "!i")
            + &format!(
                r#"%m = "tf.Reshape"({operand}, %i) : ({ty}, !i) -> tensor<*xf32>
                %r = "tf.Reshape"(%m, {dims}) : (tensor<*xf32>, !i) -> tensor<*xf32>"#
            )
    };
    check(&twice("%d", "!d", "%k"), "tensor<*xf32>", "Reshape Reshape", "Reshape");
    check(&twice("%d", "!d", "%j"), "tensor<*xf32>", "Reshape Reshape", "Reshape");
    check(&twice("%x", "!f", "%j"), "tensor<*xf32>", "Reshape", "Reshape");
}

#[test]
fn the_truth_of_a_tensor_of_unknown_rank_is_still_computed() {
    let ops = r#"%b = "tf.Flags"() : () -> tensor<*xi1>
        %r = "tf.ToBool"(%b) : (tensor<*xi1>) -> tensor<*xi1>"#;
    check(ops, "tensor<*xi1>", "Flags ToBool", "Flags ToBool");
}

#[test]
fn an_operand_of_unknown_rank_may_widen_a_size_of_one() {
    let ops = r#"%a = "tf.Unranked"() : () -> tensor<*xf32>
        %b = "tf.One"() : () -> tensor<1xf32>
        %r = "tf.Mul"(%a, %b) : (tensor<*xf32>, tensor<1xf32>) -> !f"#;
    assert_eq!(left("", ops, "!f"), "Unranked One Mul");
}

#[test]
fn a_decomposed_scatter_takes_updates_of_unknown_rank() {
    let registry = Registry::new(opsmith_passes::LIBRARIES);
    let cases = [
        ("[2, 0]> : tensor<2xi32>", "5.0> : tensor<f32>", [6.0, 6.0, 1.0, 1.0, 6.0, 6.0]),
        ("1> : tensor<i32>", "5.0> : tensor<f32>", [1.0, 1.0, 6.0, 6.0, 1.0, 1.0]),
        ("1> : tensor<i32>", "[2.0, 3.0]> : tensor<2xf32>", [1.0, 1.0, 3.0, 4.0, 1.0, 1.0]),
        (
            "[2, 0]> : tensor<2xi32>",
            "[[2.0, 3.0], [4.0, 5.0]]> : tensor<2x2xf32>",
            [5.0, 6.0, 1.0, 1.0, 3.0, 4.0],
        ),
    ];
    for (indices, updates, expected) in cases {
        let [index_type, update_type] = [indices, updates].map(|text| text.split_once(" : ").unwrap().1);
        let source = format!(
            r#"!m = tensor<3x2xf32>
            !v = tensor<!tf_type.resource<!m>>
            func.func @main(%v: !v) -> !m {{
              %i = "tf.Const"() {{value = dense<{indices}}} : () -> {index_type}
              %u = "tf.Const"() {{value = dense<{updates}}} : () -> {update_type}
              "tf.PartitionedCall"(%v, %i, %u) {{f = @add}} : (!v, {index_type}, {update_type}) -> ()
              %r = "tf.ReadVariableOp"(%v) : (!v) -> !m
              return %r : !m
            }}
            func.func private @add(%v: !v, %i: tensor<*xi32>, %u: tensor<*xf32>) {{
              "tf.ResourceScatterAdd"(%v, %i, %u) : (!v, tensor<*xi32>, tensor<*xf32>) -> ()
              return
            }}"#
        );
        let output = transcript(&registry, "-tf-device-decompose-resource-ops", "input", source.as_bytes());
        assert!(output.contains("tf.BroadcastTo") && !output.contains("tf.ResourceScatterAdd"), "{output}");
        let results = crate::interpreting::run(&output, &Default::default(), |_| 1.0).unwrap();
        let numbers = results.returned[0].as_ref().unwrap().to_dense().floats().unwrap();
        assert_eq!(Vec::from_iter(numbers), expected, "{source}");
    }
}

/// The numbers in patterns, on a dialect made for the purpose.
mod literals {
    use super::{Registry, transcript};

    opsmith::include_ops!("literals.ops");

    fn matches(op: &str, value: &str, ty: &str) -> bool {
        let source = format!(
            "func.func @f() {{\n%k = \"n.const\"() {{value = dense<{value}> : tensor<{ty}>}} : () -> tensor<{ty}>\n\
             \"n.{op}\"(%k) : (tensor<{ty}>) -> ()\nreturn\n}}"
        );
        let output = transcript(&Registry::new(&[&LIBRARY]), "-match", "input", source.as_bytes());
        assert!(output.starts_with("module"), "{output}");
        !output.contains(&format!("n.{op}"))
    }

    #[test]
    fn a_number_is_compared_in_the_type_of_the_element() {
        assert!(matches("zero", "0.0", "f32") && !matches("zero", "-0.0", "f32"));
        assert!(matches("minus_one", "-1", "i8") && matches("minus_one", "-1.0", "f16"));
        assert!(!matches("minus_one", "true", "i1") && !matches("minus_one", "255", "ui8"));
        assert!(matches("large", "9007199254740993", "i64") && !matches("large", "9007199254740992", "i64"));
        assert!(!matches("large", "9007199254740992.0", "f64"));
        assert!(
            matches("tenth", "0.1", "f32") && matches("tenth", "0.1", "f64") && !matches("tenth", "0", "i32")
        );
    }
}
