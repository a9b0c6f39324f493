//! XLA's ops, whose dimensions are named in serialized messages.

use opsmith::dialects::builtin::{int, ints};
use opsmith::hooks::{Infer, Inferred};
use opsmith::{Body, DYNAMIC, Op, Str};
use opsmith_wire::Message;
use opsmith_wire::dimensions::{ConvolutionDimensions, DotDimensions, GatherDimensions};

use super::set_shapes;
use crate::tf::xla_window::Window;
use crate::tf::{XlaConvV2, XlaReduceWindow};

fn size(dims: &[i64], axis: i64) -> Option<i64> {
    dims.get(usize::try_from(axis).ok()?).copied()
}

/// The sizes of the axes that are in neither list.
fn others<'a>(dims: &'a [i64], a: &'a [i64], b: &'a [i64]) -> impl Iterator<Item = i64> + 'a {
    (0..).zip(dims).filter(|(axis, _)| !a.contains(axis) && !b.contains(axis)).map(|(_, &size)| size)
}

pub(in crate::tf) fn xla_dot(lhs: &[i64], rhs: &[i64], numbers: Str) -> Option<Vec<i64>> {
    let numbers = DotDimensions::decode(numbers.as_bytes()).ok()?;
    let batch = numbers.lhs_batch.iter().zip(&numbers.rhs_batch);
    let mut shape: Vec<i64> =
        batch.map(|(&a, &b)| Some(size(lhs, a)?.max(size(rhs, b)?))).collect::<Option<_>>()?;
    shape.extend(others(lhs, &numbers.lhs_contracting, &numbers.lhs_batch));
    shape.extend(others(rhs, &numbers.rhs_contracting, &numbers.rhs_batch));
    Some(shape)
}

pub(in crate::tf) fn xla_gather(indices: &[i64], sizes: &[i64], numbers: Str) -> Option<Vec<i64>> {
    let numbers = GatherDimensions::decode(numbers.as_bytes()).ok()?;
    let vector = [numbers.index_vector];
    let rank = others(indices, &vector, &[]).count() + numbers.offsets.len();
    let mut batch = others(indices, &vector, &[]);
    let mut offsets = others(sizes, &numbers.collapsed, &numbers.operand_batch);
    (0..rank as i64)
        .map(|axis| if numbers.offsets.contains(&axis) { offsets.next() } else { batch.next() })
        .collect()
}

pub(in crate::tf) fn xla_convolution(ir: &Body, op: Op) -> Option<Vec<i64>> {
    let op = op.cast::<XlaConvV2>(ir)?;
    let (input, kernel) = (op.lhs(ir).ty(ir).static_dims()?, op.rhs(ir).ty(ir).static_dims()?);
    let numbers = ConvolutionDimensions::decode(op.dimension_numbers(ir).as_bytes()).ok()?;
    let window = Window {
        strides: ints(ir, op.window_strides(ir))?,
        paddings: ints(ir, op.padding(ir))?,
        base_dilations: ints(ir, op.lhs_dilation(ir))?,
        dilations: ints(ir, op.rhs_dilation(ir))?,
    };
    let spatial = [&numbers.input_spatial, &numbers.kernel_spatial, &numbers.output_spatial];
    let (features, group) =
        (size(input, numbers.input_feature)?, size(kernel, numbers.kernel_input_feature)?);
    let is_valid = input.len() == kernel.len()
        && spatial.iter().all(|axes| axes.len() + 2 == input.len())
        && int(ir, op.feature_group_count(ir))
            .is_none_or(|groups| group.checked_mul(groups) == Some(features));
    let mut shape = is_valid.then(|| vec![DYNAMIC; input.len()])?;
    let mut set = |axis: i64, size: i64| shape.get_mut(usize::try_from(axis).ok()?).map(|slot| *slot = size);
    set(numbers.output_batch, size(input, numbers.input_batch)?.checked_div(op.batch_group_count(ir))?)?;
    set(numbers.output_feature, size(kernel, numbers.kernel_output_feature)?)?;
    for (index, &axis) in numbers.output_spatial.iter().enumerate() {
        let extent = size(kernel, numbers.kernel_spatial[index])?;
        set(axis, window.count(index, size(input, numbers.input_spatial[index])?, extent)?)?;
    }
    Some(shape)
}

impl Infer for XlaReduceWindow {
    fn infer(self, ir: &Body, inferred: &mut Inferred) {
        let shape = || {
            let window = Window {
                strides: ints(ir, self.window_strides(ir))?,
                paddings: ints(ir, self.padding(ir))?,
                base_dilations: ints(ir, self.base_dilations(ir))?,
                dilations: ints(ir, self.window_dilations(ir))?,
            };
            let (dims, extents) = (self.input(ir).ty(ir).dims()?, ints(ir, self.window_dimensions(ir))?);
            dims.iter()
                .enumerate()
                .map(|(index, &size)| window.count(index, size, *extents.get(index)?))
                .collect()
        };
        set_shapes(ir, inferred, self.results(ir), [shape()]);
    }
}
