//! What the rules read from attributes and types.

use opsmith::{Attr, Body, Key, Op, Str, Type};
use opsmith_generated::tf::RandomUniform;
use opsmith_generated::wire::Message;
use opsmith_generated::wire::dimensions::{ConvolutionDimensions, DotDimensions};
use opsmith_generated::wire::sharding::{Sharding, Subgroup};

const UNSPECIFIED_DIMS: Key<Vec<i64>> = Key::new("unspecified_dims");

pub(super) fn is_dense(x: Attr) -> bool {
    x.dense().is_some() || matches!(x.kind(), opsmith::AttrKind::DenseResource { .. })
}

pub(super) fn is_all_finite(x: Attr) -> Option<bool> {
    let numbers = x.dense()?;
    let distinct = if numbers.is_splat() { 1 } else { numbers.len() };
    Some(numbers.floats()?.take(distinct).all(f64::is_finite))
}

pub(super) fn has_seed(ir: &Body, x: Op) -> bool {
    [RandomUniform::SEED, RandomUniform::SEED2]
        .into_iter()
        .any(|key| x.get(ir, key).is_some_and(|seed| seed != 0))
}

pub(super) fn largest_float(x: Type) -> Option<f64> {
    let kind = x.element().float_kind()?;
    Some(kind.decode(kind.encode(f64::INFINITY).checked_sub(1)?))
}

pub(super) fn printed_sharding(sharding: Str) -> Option<Str> {
    if sharding.as_bytes().starts_with(b"{") {
        return Some(sharding);
    }
    xla_text(&Sharding::parse(sharding.as_bytes()).ok()?).map(Str::from)
}

fn commas<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<String>>().join(",")
}

fn xla_text(sharding: &Sharding) -> Option<String> {
    let inner = match sharding {
        Sharding::Replicated => "replicated".to_owned(),
        Sharding::Maximal(core) => format!("maximal device={core}"),
        Sharding::Manual => "manual".to_owned(),
        Sharding::Unknown => "unknown".to_owned(),
        Sharding::Tuple(parts) => commas(parts.iter().map(xla_text).collect::<Option<Vec<String>>>()?),
        Sharding::Tiled(tiling) => {
            let role =
                |subgroup: &Subgroup| if *subgroup == Subgroup::Manual { "manual" } else { "replicated" };
            let last = match tiling.subgroups() {
                [] => String::new(),
                [Subgroup::Replicated] => " last_tile_dim_replicate".to_owned(),
                subgroups => format!(" last_tile_dims={{{}}}", commas(subgroups.iter().map(role))),
            };
            format!("devices=[{}]{}{last}", commas(tiling.grid()), commas(tiling.cores()))
        }
        _ => return None,
    };
    Some(format!("{{{inner}}}"))
}

pub(super) fn open_dimensions(ir: &Body, x: Op) -> Vec<i64> {
    x.get(ir, UNSPECIFIED_DIMS).unwrap_or_default()
}

pub(super) fn unspecified(dims: &[i64]) -> Str {
    if dims.is_empty() {
        return Str::default();
    }
    format!("{UNSPECIFIED_DIMS}=[{}]", commas(dims)).into()
}

pub(super) fn dot_numbers(serialized: Str) -> Option<Vec<Vec<i64>>> {
    let numbers = DotDimensions::decode(serialized.as_bytes()).ok()?;
    Some(vec![numbers.lhs_batch, numbers.rhs_batch, numbers.lhs_contracting, numbers.rhs_contracting])
}

pub(super) fn convolution_numbers(serialized: Str) -> Option<Vec<Vec<i64>>> {
    let numbers = ConvolutionDimensions::decode(serialized.as_bytes()).ok()?;
    Some(vec![
        [vec![numbers.input_batch, numbers.input_feature], numbers.input_spatial].concat(),
        [vec![numbers.kernel_input_feature, numbers.kernel_output_feature], numbers.kernel_spatial].concat(),
        [vec![numbers.output_batch, numbers.output_feature], numbers.output_spatial].concat(),
    ])
}
