//! A window that slides over some axes of a tensor, as in convolutions and pooling.

use std::ops::Range;

use opsmith::tensor::position;
use opsmith::{Body, Dims, Op};

use crate::tf::{AnyDataFormat, Conv2D, FusedBatchNormV3, PaddingOrExplicit};

/// Larger strides, dilations and paddings are not computed, so that no position overflows.
const LARGEST_STEP: i64 = 1 << 31;
/// The rank of a batch of volumes with channels.
const VOLUME_RANK: usize = 5;

/// How a window moves, with an item for each axis of the tensor.
pub(super) struct Motion {
    pub strides: Vec<i64>,
    /// Empty if the taps are adjacent.
    pub dilations: Vec<i64>,
    padding: PaddingOrExplicit,
    /// What is added before and after each axis, if the padding is explicit.
    paddings: Vec<i64>,
}

struct Axis {
    size: i64,
    taps: i64,
    stride: i64,
    dilation: i64,
    before: i64,
}

pub(super) struct Window {
    axes: Vec<Axis>,
    /// In how many places the window stands along each axis.
    pub places: Dims,
}

/// Whether an op's `data_format` puts the channels just after the batch.
pub(in crate::tf) fn has_channels_first(op: Op, ir: &Body) -> bool {
    matches!(op.get(ir, FusedBatchNormV3::DATA_FORMAT), Some(AnyDataFormat::Nchw | AnyDataFormat::Ncdhw))
}

impl Motion {
    /// All ops with a window name their attributes as `Conv2D` does.
    pub(super) fn of(op: Op, ir: &Body) -> Option<Self> {
        Some(Self {
            strides: op.get(ir, Conv2D::STRIDES).unwrap_or_default(),
            dilations: op.get(ir, Conv2D::DILATIONS).unwrap_or_default(),
            padding: op.get(ir, Conv2D::PADDING)?,
            paddings: op.get(ir, Conv2D::EXPLICIT_PADDINGS).unwrap_or_default(),
        })
    }

    /// Whether there is a stride, and any dilation or padding, for each axis, and only these axes have more than the least.
    pub(super) fn keeps_to(&self, axes: Range<usize>, rank: usize) -> bool {
        let paddings = if self.padding == PaddingOrExplicit::Explicit { 2 * rank } else { 0 };
        let stays = |axis: usize| {
            self.strides[axis] == 1
                && self.dilations.get(axis).is_none_or(|&dilation| dilation == 1)
                && self.paddings.iter().skip(2 * axis).take(2).all(|&padding| padding == 0)
        };
        self.strides.len() == rank
            && [0, rank].contains(&self.dilations.len())
            && self.paddings.len() == paddings
            && (0..rank).all(|axis| axes.contains(&axis) || stays(axis))
    }

    /// A window with so many taps along these axes of a tensor.
    pub(super) fn window(&self, dims: &[i64], axes: Range<usize>, taps: &[i64]) -> Option<Window> {
        if self.strides.len() != dims.len() || taps.len() != axes.len() {
            return None;
        }
        let along = axes.zip(taps).map(|(axis, &taps)| self.along(axis, dims[axis], taps));
        let (axes, places) = along.collect::<Option<_>>()?;
        Some(Window { axes, places })
    }

    fn along(&self, axis: usize, size: i64, taps: i64) -> Option<(Axis, i64)> {
        let small = |number: &i64, least: i64| (least..LARGEST_STEP).contains(number).then_some(*number);
        let stride = small(&self.strides[axis], 1)?;
        let dilation = if self.dilations.is_empty() { 1 } else { small(self.dilations.get(axis)?, 1)? };
        let extent = (small(&taps, 1)? - 1) * dilation + 1;
        let size = small(&size, 0)?;
        let (before, places) = match self.padding {
            PaddingOrExplicit::Same => {
                let places = (size + stride - 1) / stride;
                let before = ((places - 1) * stride + extent - size) / 2;
                // Where strides leave a volume's last elements out, the CPU centers the windows and XLA does not.
                if before < 0 && self.strides.len() == VOLUME_RANK {
                    return None;
                }
                (before.max(0), places)
            }
            PaddingOrExplicit::Explicit => {
                let before = small(self.paddings.get(2 * axis)?, 0)?;
                let after = small(self.paddings.get(2 * axis + 1)?, 0)?;
                (before, (before + size + after - extent + stride) / stride)
            }
            PaddingOrExplicit::Valid => (0, (size - extent + stride) / stride),
        };
        (places >= 0).then_some((Axis { size, taps, stride, dilation, before }, places))
    }
}

impl Window {
    /// The offset, within the window's axes, that lies under each tap at one place. The padding has none.
    pub(super) fn covered(&self, place: usize) -> Vec<Option<usize>> {
        let mut offsets = vec![Some(0)];
        for (axis, place) in self.axes.iter().zip(position(place, &self.places)) {
            let deeper = |outer: Option<usize>| {
                (0..axis.taps).map(move |tap| {
                    let at = place * axis.stride + tap * axis.dilation - axis.before;
                    let outer = outer?;
                    (0..axis.size).contains(&at).then(|| outer * axis.size as usize + at as usize)
                })
            };
            offsets = offsets.into_iter().flat_map(deeper).collect();
        }
        offsets
    }
}
