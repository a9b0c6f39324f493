//! The sliding window of XLA's ops.

use opsmith::{DYNAMIC, Dims, Tensor};

/// How a window moves along each of some dimensions.
pub(super) struct Window {
    pub strides: Vec<i64>,
    /// Two amounts for each dimension.
    pub paddings: Vec<i64>,
    /// The steps between the operand's elements, and those between the window's taps.
    pub base_dilations: Vec<i64>,
    pub dilations: Vec<i64>,
}

impl Window {
    /// From the operands that hold those four lists, if they are for so many dimensions.
    pub fn of_operands(
        rank: usize,
        [strides, paddings, base_dilations, dilations]: [&Tensor; 4],
    ) -> Option<Self> {
        let list = |numbers: &Tensor, dims: &[i64]| (numbers.dims() == dims).then(|| numbers.ints())?;
        let rank = rank as i64;
        Some(Self {
            strides: list(strides, &[rank])?,
            paddings: list(paddings, &[rank, 2])?,
            base_dilations: list(base_dilations, &[rank])?,
            dilations: list(dilations, &[rank])?,
        })
    }

    /// In how many places a window of this extent fits along dimension `index`.
    pub fn count(&self, index: usize, size: i64, extent: i64) -> Option<i64> {
        if size == DYNAMIC || extent == DYNAMIC {
            return Some(DYNAMIC);
        }
        let step = |steps: &[i64]| steps.get(index).filter(|&&step| step > 0).map(|&step| i128::from(step));
        let dilated = |size: i64, by: i128| if size <= 0 { 0 } else { i128::from(size - 1) * by + 1 };
        let padding: i128 = self.paddings.get(2 * index..2 * index + 2)?.iter().map(|&n| i128::from(n)).sum();
        let room =
            dilated(size, step(&self.base_dilations)?) + padding - dilated(extent, step(&self.dilations)?);
        i64::try_from(if room < 0 { 0 } else { room / step(&self.strides)? + 1 }).ok()
    }

    /// That count for each dimension of an operand; `None` unless the window has a tap along each.
    pub fn places(&self, sizes: &[i64], extents: &[i64]) -> Option<Dims> {
        if extents.len() != sizes.len() || extents.iter().any(|&extent| extent < 1) {
            return None;
        }
        (0..sizes.len()).map(|index| self.count(index, sizes[index], extents[index])).collect()
    }

    /// The position under a tap of the window at one of its places; `None` in the padding or a gap.
    pub fn covered(&self, place: &[i64], tap: &[i64], sizes: &[i64]) -> Option<Dims> {
        let along = |index: usize| {
            let times = |count: i64, steps: &[i64]| i128::from(count) * i128::from(steps[index]);
            let at = times(place[index], &self.strides) + times(tap[index], &self.dilations)
                - i128::from(self.paddings[2 * index]);
            let step = i128::from(self.base_dilations[index]);
            (at % step == 0 && (0..sizes[index].into()).contains(&(at / step))).then(|| (at / step) as i64)
        };
        (0..sizes.len()).map(along).collect()
    }
}
