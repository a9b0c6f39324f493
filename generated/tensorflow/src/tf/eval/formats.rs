//! Axes and sizes in another data format, such as `NCHW` for `NHWC`.

use opsmith::{Str, Tensor};

use super::{axis_below, rows_of};

/// Where each letter of one format stands in the other, if both have the same ones, each once.
fn places(letters: &[u8], among: &[u8]) -> Option<Vec<i64>> {
    let places = letters.iter().map(|letter| Some(among.iter().position(|own| own == letter)? as i64));
    let places: Vec<i64> = places.collect::<Option<_>>()?;
    (letters.len() == among.len() && (0..among.len() as i64).all(|at| places.contains(&at))).then_some(places)
}

/// The same for whole formats, which are of images or of volumes.
fn format_places(format: Str, among: Str) -> Option<Vec<i64>> {
    matches!(format.as_bytes().len(), 4 | 5).then(|| places(format.as_bytes(), among.as_bytes()))?
}

/// `x` has a row for each axis, or for each spatial one.
fn permuted(x: &Tensor, from: Str, to: Str) -> Option<Tensor> {
    let mut order = format_places(to, from)?;
    let (&count, [] | [2]) = x.dims().split_first()? else { return None };
    if count + 2 == order.len() as i64 {
        let spatial = |format: Str| Vec::from_iter(format.bytes().filter(|letter| b"DHW".contains(letter)));
        order = places(&spatial(to), &spatial(from))?;
    }
    (count == order.len() as i64).then(|| rows_of(x, &order))?
}

kernels! {
    DataFormatDimMap => |op, ir, [x]| {
        let places = format_places(op.src_format(ir), op.dst_format(ir))?;
        x.map(x.element(), |axis: i128| Some(i128::from(places[axis_below(axis as i64, places.len())?])))
    };
    DataFormatVecPermute => |op, ir, [x]| permuted(x, op.src_format(ir), op.dst_format(ir));
}
