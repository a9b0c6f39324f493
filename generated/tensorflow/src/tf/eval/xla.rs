//! XLA's own products, convolutions and padding.

use opsmith::tensor::{element_count, offset, position};
use opsmith::{Dims, Str, Tensor, Type};
use opsmith_wire::Message;
use opsmith_wire::dimensions::{ConvolutionDimensions, DotDimensions};

use super::layout::transpose;
use super::linear::product;
use super::{Number, affords, cast, result_element};
use crate::tf::xla_window::Window;

/// `x` with its axes in this order, which counts none from the end.
fn ordered(x: &Tensor, order: &[i64]) -> Option<Tensor> {
    order.iter().all(|&axis| axis >= 0).then(|| transpose(x, order))?
}

/// A factor with one axis each for the batch, the free axes and the summed ones, and the sizes that each stands for.
fn as_matrices(x: &Tensor, batch: &[i64], summed: &[i64]) -> Option<(Tensor, [Dims; 3])> {
    let is_free = |axis: &i64| !batch.contains(axis) && !summed.contains(axis);
    let free = Vec::from_iter((0..x.rank() as i64).filter(is_free));
    let roles = [batch, &free, summed];
    let moved = ordered(x, &roles.concat())?;
    let sizes = roles.map(|axes| Dims::from_iter(axes.iter().map(|&axis| x.dims()[axis as usize])));
    let dims: Dims = sizes.iter().map(|sizes| Some(element_count(sizes)? as i64)).collect::<Option<_>>()?;
    Some((moved.reshaped(&dims)?, sizes))
}

fn dot(a: &Tensor, b: &Tensor, numbers: Str, element: Type) -> Option<Tensor> {
    let numbers = DotDimensions::decode(numbers.as_bytes()).ok()?;
    let (a, [batch, rows, depth]) =
        as_matrices(&cast(a, element, false)?, &numbers.lhs_batch, &numbers.lhs_contracting)?;
    let (b, [other_batch, columns, other_depth]) =
        as_matrices(&cast(b, element, false)?, &numbers.rhs_batch, &numbers.rhs_contracting)?;
    if batch != other_batch || depth != other_depth {
        return None;
    }
    on_numbers!(N => product::<N>((&a, false), (&b, true), false))?.reshaped(&[batch, rows, columns].concat())
}

/// How a convolution's outputs are grouped. Each group reads its own part of the features, or of the batch.
#[derive(Clone, Copy)]
struct Groups {
    of_features: i64,
    of_batch: i64,
}

/// The axes of `x` and of the result are the batch, the features and then space. The kernel's first are its outputs.
fn convolve<N: Number>(x: &Tensor, kernel: &Tensor, window: &Window, groups: Groups) -> Option<Tensor> {
    let pixels = x.elements::<N>()?;
    let weights = kernel.elements::<N>()?;
    let (&[batch, features], sizes) = x.dims().split_first_chunk()?;
    let (&[outputs, inputs], extents) = kernel.dims().split_first_chunk()?;
    let Groups { of_features, of_batch } = groups;
    if of_features.min(of_batch) != 1
        || inputs.checked_mul(of_features)? != features
        || batch % of_batch != 0
        || outputs % (of_features * of_batch) != 0
    {
        return None;
    }
    let dims = [&[batch / of_batch, outputs], &window.places(sizes, extents)?[..]].concat();
    affords(x, &[&dims, &kernel.dims()[1..]].concat())?;
    let filter = element_count(&kernel.dims()[1..])?;
    x.generate(x.element(), &dims, |at| {
        let at = position(at, &dims);
        let image = at[1] / (outputs / of_batch) * dims[0] + at[0];
        let first_feature = at[1] / (outputs / of_features) * inputs;
        let mut sum = N::ZERO;
        for weight in 0..filter {
            let tap = position(weight, &kernel.dims()[1..]);
            if let Some(under) = window.covered(&at[2..], &tap[1..], sizes) {
                let pixel = offset(&[&[image, first_feature + tap[0]], &under[..]].concat(), x.dims())?;
                sum = sum.plus(pixels.at(pixel).times(weights.at(at[1] as usize * filter + weight)));
            }
        }
        Some(sum)
    })
}

fn convolution(operands: &[Tensor], numbers: Str, batch_groups: i64, element: Type) -> Option<Tensor> {
    let [x, kernel, strides, paddings, base_dilations, dilations, groups] = operands else { return None };
    let numbers = ConvolutionDimensions::decode(numbers.as_bytes()).ok()?;
    let roles = |first: i64, second: i64, spatial: &[i64]| [&[first, second], spatial].concat();
    let input = roles(numbers.input_batch, numbers.input_feature, &numbers.input_spatial);
    let filter = roles(numbers.kernel_output_feature, numbers.kernel_input_feature, &numbers.kernel_spatial);
    let output = roles(numbers.output_batch, numbers.output_feature, &numbers.output_spatial);

    let x = ordered(&cast(x, element, false)?, &input)?;
    let kernel = ordered(&cast(kernel, element, false)?, &filter)?;
    let window = Window::of_operands(x.rank() - 2, [strides, paddings, base_dilations, dilations])?;
    let groups = Groups { of_features: groups.int().filter(|_| groups.rank() == 0)?, of_batch: batch_groups };
    let by_role = on_numbers!(N => convolve::<N>(&x, &kernel, &window, groups))?;
    let role_of = |axis: i64| Some(output.iter().position(|&own| own == axis)? as i64);
    transpose(&by_role, &(0..output.len() as i64).map(role_of).collect::<Option<Dims>>()?)
}

/// Pads before, after and between the elements. A negative amount at an end cuts.
fn pad(x: &Tensor, filler: &Tensor, amounts: [&Tensor; 3]) -> Option<Tensor> {
    if filler.rank() != 0 || amounts.iter().any(|amounts| amounts.dims() != [x.rank() as i64]) {
        return None;
    }
    let [before, after, between] = amounts.map(Tensor::ints);
    let ones = vec![1; x.rank()];
    // The result is what a window of one tap meets.
    let window = Window {
        strides: ones.clone(),
        paddings: before?.into_iter().zip(after?).flat_map(<[i64; 2]>::from).collect(),
        base_dilations: between?.iter().map(|gap| gap.checked_add(1)).collect::<Option<_>>()?,
        dilations: ones.clone(),
    };
    // A window without extent has one place more, and none if more is cut than there is.
    let size = |axis: usize| Some(window.count(axis, x.dims()[axis], 0)? - 1);
    let dims: Dims = (0..x.rank()).map(size).collect::<Option<_>>()?;
    let tap = vec![0; x.rank()];
    Tensor::assembled(&[x, filler], &dims, |at| {
        Some(window.covered(at, &tap, x.dims()).map_or((1, Dims::new()), |source| (0, source)))
    })
}

kernels! {
    XlaDot | XlaDotV2 => |op, ir, [a, b]| dot(a, b, op.dimension_numbers(ir), result_element(*op, ir));
    XlaConv => |op, ir, operands| convolution(operands, op.dimension_numbers(ir), 1, result_element(*op, ir));
    XlaConvV2 => |op, ir, operands| {
        convolution(operands, op.dimension_numbers(ir), op.batch_group_count(ir), result_element(*op, ir))
    };
    XlaPad => |_, _, [x, filler, before, after, between]| pad(x, filler, [before, after, between]);
}
