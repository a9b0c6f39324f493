//! The checks and seeds of a TPU computation that is lowered to StableHLO.

use opsmith::Registry;
use opsmith::testing::transcript;

use crate::interpreting::read;

const PROGRAM: &str = r#"
!t = tensor<2xf32>
module attributes {tf.versions = {producer = 2000 : i32}, tf.devices = {"/job:w/replica:0/task:0/device:CPU:0",
    "/job:w/replica:0/task:0/device:TPU_SYSTEM:0", "/job:w/replica:0/task:0/device:TPU:0"}} {
  func.func @main(%x: !t) -> !t {
    %y = "tf_device.cluster_func"(%x) {func = @step, _xla_compile_device_type = "TPU", _replication_info = "step",
        num_cores_per_replica = 1, step_marker_location = "", topology = "", device_assignment = [],
        use_spmd_for_xla_partitioning = false, input_sharding_configuration = [""], output_sharding_configuration = [""]} : (!t) -> !t
    return %y : !t
  }
  func.func private @step(%x: !t) -> !t {
    %checked = "tf.CheckNumerics"(%x) {message = "x"} : (!t) -> !t
    %y = "tf.RandomShuffle"(%checked) {seed = 7} : (!t) -> !t
    return %y : !t
  }
}"#;

/// The StableHLO and the messages that `--emit=stablehlo` gives after these passes.
fn emitted(flags: &str) -> (Option<String>, Vec<String>) {
    let registry = Registry::new(opsmith_passes::LIBRARIES);
    let module = read(&transcript(&registry, flags, "input", PROGRAM.as_bytes()), &registry);
    let mut diagnostics = Vec::new();
    let text = opsmith_passes::stablehlo::emit(&module, &registry, &Default::default(), &mut diagnostics);
    (text, diagnostics.iter().map(|diagnostic| diagnostic.message().to_owned()).collect())
}

#[test]
fn a_check_is_refused() {
    let (text, messages) = emitted("-tf-tpu-rewrite");
    assert_eq!(text, None);
    assert!(
        messages.iter().any(|message| message.starts_with("`tf.CheckNumerics` may fail")),
        "{messages:?}"
    );
}

#[test]
fn a_check_can_be_dropped_and_a_seed_draws_a_warning() {
    let (text, messages) = emitted("-tf-stablehlo-drop-checks -tf-tpu-rewrite");
    assert!(text.unwrap().contains("stablehlo.rng"));
    assert!(
        matches!(&messages[..], [only] if only.contains("gives `tf.RandomShuffle` a seed")),
        "{messages:?}"
    );
}
