//! Resizing batches of images, the gradients of that, and their patches.

use opsmith::tensor::position;
use opsmith::{Body, FloatKind, Tensor, Type};

use super::scatter::{Combine, scatter};
use super::unary::zeros;
use super::window::Motion;
use super::{cast, items_of, room, taken, taken_or};
use crate::tf::ExtractImagePatches;

/// How the pixels of a resized batch lie over those of the original. Positions are `f32`, as in TensorFlow.
struct Resizing {
    original: [i64; 4],
    resized: [i64; 4],
    aligns_corners: bool,
    centers_pixels: bool,
}

impl Resizing {
    /// The modes are `align_corners` and `half_pixel_centers`.
    fn new(original: &[i64], resized: &[i64], modes: (bool, bool)) -> Option<Self> {
        let original: [i64; 4] = original.try_into().ok()?;
        let resized: [i64; 4] = resized.try_into().ok()?;
        let is_valid = [0, 3].iter().all(|&axis| original[axis] == resized[axis])
            && [1, 2].iter().all(|&axis| original[axis] > 0 && resized[axis] > 0);
        is_valid.then_some(Self { original, resized, aligns_corners: modes.0, centers_pixels: modes.1 })
    }

    /// How far along an axis of the original a pixel lies.
    fn distance(&self, axis: usize, at: i64) -> f32 {
        let ends = i64::from(self.aligns_corners && self.resized[axis] > 1);
        let scale = (self.original[axis] - ends) as f32 / (self.resized[axis] - ends) as f32;
        (at as f32 + if self.centers_pixels { 0.5 } else { 0.0 }) * scale
    }

    /// The offset of a pixel of the original, or of the nearest one on its edge.
    fn offset(&self, at: &[i64], row: f32, column: f32) -> usize {
        let [_, height, width, depth] = self.original;
        let row = (row as i64).clamp(0, height - 1);
        let column = (column as i64).clamp(0, width - 1);
        (((at[0] * height + row) * width + column) * depth + at[3]) as usize
    }

    fn nearest(&self, at: usize) -> usize {
        let at = position(at, &self.resized);
        let whole = if self.aligns_corners { f32::round } else { f32::floor };
        self.offset(&at, whole(self.distance(1, at[1])), whole(self.distance(2, at[2])))
    }

    /// The offsets of the two rows of two pixels around one of the resized batch, and how far down and across it lies.
    fn neighbors(&self, at: usize) -> ([[usize; 2]; 2], [f32; 2]) {
        let at = position(at, &self.resized);
        let [y, x] =
            [1, 2].map(|axis| self.distance(axis, at[axis]) - if self.centers_pixels { 0.5 } else { 0.0 });
        let row = |y: f32| [x.floor(), x.ceil()].map(|x| self.offset(&at, y, x));
        ([row(y.floor()), row(y.ceil())], [y - y.floor(), x - x.floor()])
    }
}

fn between([from, to]: [f32; 2], share: f32) -> f32 {
    from + (to - from) * share
}

/// The shape of `images` at another height and width.
fn at_size(images: &Tensor, size: &Tensor) -> Option<[i64; 4]> {
    let &[batch, _, _, depth] = images.dims() else { return None };
    let [height, width] = size.ints()?[..] else { return None };
    Some([batch, height, width, depth])
}

/// For each place of a window, the channels of all the pixels under it.
fn patches(op: ExtractImagePatches, ir: &Body, images: &Tensor) -> Option<Tensor> {
    let &[batch, height, width, depth] = images.dims() else { return None };
    let [1, rows, columns, 1] = op.ksizes(ir)[..] else { return None };
    let mut motion = Motion::of(*op, ir)?;
    motion.dilations = op.rates(ir);
    let window = motion.window(images.dims(), 1..3, &[rows, columns]).filter(|_| motion.keeps_to(1..3, 4))?;
    let dims = [batch, window.places[0], window.places[1], (rows * columns).checked_mul(depth)?];
    let zero = zeros(images.element(), &[])?;
    if room(images, &dims)? == 0 {
        return zeros(images.element(), &dims);
    }
    let covered = Vec::from_iter((0..(dims[1] * dims[2]) as usize).flat_map(|place| window.covered(place)));
    let [area, depth] = [height * width, depth].map(|size| size as usize);
    taken_or(images, &zero, &dims, &|at| {
        let image = at / depth / covered.len();
        Some((image * area + covered[at / depth % covered.len()]?) * depth + at % depth)
    })
}

kernels! {
    ResizeNearestNeighbor => |op, ir, [images, size]| {
        let resizing = Resizing::new(images.dims(), &at_size(images, size)?, (op.align_corners(ir), op.half_pixel_centers(ir)))?;
        taken(images, &resizing.resized, &|at| resizing.nearest(at))
    };
    ResizeNearestNeighborGrad => |op, ir, [dy, size]| {
        let resizing = Resizing::new(&at_size(dy, size)?, dy.dims(), (op.align_corners(ir), op.half_pixel_centers(ir)))?;
        let target = zeros(dy.element(), &resizing.original)?;
        let places: Vec<_> = (0..room(dy, dy.dims())?).map(|at| Some(resizing.nearest(at))).collect();
        scatter(&target, &places, 1, dy, Combine::Add)
    };
    ResizeBilinear => |op, ir, [images, size]| {
        let resizing = Resizing::new(images.dims(), &at_size(images, size)?, (op.align_corners(ir), op.half_pixel_centers(ir)))?;
        let images = cast(images, Type::float(FloatKind::F32), false)?;
        let pixels = images.elements::<f64>()?;
        images.generate(images.element(), &resizing.resized, |at| {
            let (rows, [down, across]) = resizing.neighbors(at);
            Some(f64::from(between(rows.map(|row| between(row.map(|from| pixels.at(from) as f32), across)), down)))
        })
    };
    ResizeBilinearGrad => |op, ir, [dy, images]| {
        let resizing = Resizing::new(images.dims(), dy.dims(), (op.align_corners(ir), op.half_pixel_centers(ir)))?;
        let mut sums = vec![0.0; room(dy, images.dims())?];
        for (at, slope) in items_of::<f64>(dy)?.into_iter().enumerate() {
            let (rows, shares) = resizing.neighbors(at);
            let [down, across] = shares.map(f64::from);
            for ([left, right], weight) in rows.into_iter().zip([1.0 - down, down]) {
                sums[left] += slope * weight * (1.0 - across);
                sums[right] += slope * weight * across;
            }
        }
        Tensor::new(images.element(), images.dims(), sums)
    };
    ExtractImagePatches => |op, ir, [images]| patches(op, ir, images);
}
