//! The kernels that are one `UniformQuantized` op, whose attributes are not those of the op that it stands for.

use opsmith::{Attr, AttrValue, Body, Key, Op, Str, Type};
use opsmith_generated::tf::{
    Conv2D, UniformQuantizedConvolutionHybrid as Convolution, UniformQuantizedDotHybrid as Dot,
};

use super::kernels::Handed;

/// A `UniformQuantizedConvolutionDimensionNumbersAttr` for inputs and outputs in NHWC, and filters in HWIO.
const DIMENSIONS: &[u8] = b"\x10\x03\x1a\x02\x01\x02\x20\x02\x28\x03\x32\x02\x00\x01\x40\x03\x4a\x02\x01\x02";
const OUTPUT_AXIS: Key<i64> = Key::new("output_quantization_axis");

/// The op of such a kernel.
pub(super) fn product_in(kernel: &Body) -> Option<Op> {
    kernel.walk().find(|op| op.is::<Convolution>(kernel) || op.is::<Dot>(kernel))
}

/// Whether the op can do what a spot with these attributes does to an input of this type.
pub(super) fn takes(product: Op, kernel: &Body, handed: &[Handed], input: Type) -> bool {
    if product.is::<Dot>(kernel) {
        // It cannot transpose.
        return handed.iter().all(|attr| attr.is_default);
    }
    channels(input).is_some() && find(handed, Conv2D::STRIDES).is_some()
}

fn channels(input: Type) -> Option<i64> {
    input.dims()?.get(3).copied().filter(|&count| count > 0)
}

fn find<T: AttrValue>(handed: &[Handed], key: Key<T>) -> Option<T> {
    handed.iter().find(|attr| attr.name == key.name())?.value.to()
}

/// Gives the op the attributes of the spot, once the kernel's arguments have their types.
pub(super) fn fill(product: Op, kernel: &mut Body, handed: &[Handed]) {
    let types = product.operand_types(kernel);
    let derived: Vec<&str> = product.derived_attrs(kernel).map(|(name, _)| name).collect();
    kernel.attrs_mut(product).retain(|name, _| !derived.contains(&name.as_str()));
    if product.is::<Dot>(kernel) {
        kernel.set(product, OUTPUT_AXIS, -1_i64);
        return;
    }
    // Of the numbers for N, H, W and C, it takes those for H and W.
    let spatial = |key: Key<Vec<i64>>| {
        let all = find(handed, key).unwrap_or_default();
        all[all.len() / 4..all.len() - all.len() / 4].to_vec()
    };
    kernel.set(product, Convolution::WINDOW_STRIDES, spatial(Conv2D::STRIDES));
    kernel.set(product, Convolution::RHS_DILATION, spatial(Conv2D::DILATIONS));
    kernel.set(product, Convolution::EXPLICIT_PADDING, spatial(Conv2D::EXPLICIT_PADDINGS));
    kernel.set(product, Convolution::LHS_DILATION, vec![1_i64, 1]);
    let padding = find(handed, Conv2D::PADDING.untyped()).and_then(Attr::to::<Str>);
    kernel.set(product, Convolution::PADDING, padding.unwrap_or_default());
    kernel.set(product, Convolution::DIMENSION_NUMBERS, Str::new(DIMENSIONS));
    let per_group = types[1].dims().and_then(|dims| dims.get(2).copied());
    let groups = channels(types[0]).zip(per_group).and_then(|(all, each)| all.checked_div(each));
    kernel.set(product, Convolution::FEATURE_GROUP_COUNT, groups.unwrap_or(1));
    let has_channel_scales = types[2].rank() == Some(1);
    let axis: i64 = if has_channel_scales { 3 } else { -1 };
    kernel.set(product, Convolution::RHS_QUANTIZATION_AXIS, axis);
    kernel.set(product, OUTPUT_AXIS, axis);
}
