//! The tensors that `eval` hooks compute with.
//!
//! ```
//! # use opsmith_core as opsmith;
//! use opsmith::{Dense, Tensor, Type};
//!
//! let x = Tensor::from_dense(Dense::vector(Type::int(8), &[1, 100])).unwrap();
//! let doubled = x.map(x.element(), |item: i128| Some(2 * item)).unwrap();
//! assert_eq!(doubled.ints(), Some(vec![2, -56]));
//! ```

mod display;
mod philox;
mod scalar;
mod shape;
pub mod special;
mod storage;

pub use philox::philox;
use scalar::Data;
pub use scalar::{Bytes, Complex, Scalar};
pub use shape::{broadcast_dims, element_count, offset, position};
use storage::Storage;

use crate::limits::MAX_TENSOR_ELEMENTS;
use crate::{Dense, Dims, Str, Type, TypeKind};

/// A tensor's value. It is cheap to clone and, unlike a [`Dense`], is freed when dropped.
///
/// A splat stores one element, whatever its shape. A tensor has a **limit**: the most elements that
/// one computed from it may store. Past that, computing gives `None` before it allocates.
#[derive(Clone, Debug)]
pub struct Tensor {
    element: Type,
    dims: Dims,
    len: usize,
    storage: Storage,
    limit: usize,
}

/// The elements of a [`Tensor`], in row-major order.
pub struct Elements<'a, S>(&'a [S]);

impl<S: Scalar> Elements<'_, S> {
    /// The element at an offset below the tensor's length.
    pub fn at(&self, offset: usize) -> S {
        self.0[if self.0.len() == 1 { 0 } else { offset }].clone()
    }
}

impl Tensor {
    /// A tensor from all its elements, or from one for a splat. They are wrapped or rounded to `element`.
    pub fn new<S: Scalar>(element: Type, dims: &[i64], mut items: Vec<S>) -> Option<Self> {
        let len = element_count(dims).filter(|&len| items.len() == len || items.len() == 1)?;
        items.truncate(len);
        Some(Self {
            element,
            dims: dims.into(),
            len,
            storage: Storage::Decoded(S::store(items, element)?),
            limit: MAX_TENSOR_ELEMENTS,
        })
    }

    /// A vector of integers.
    pub fn vector(element: Type, items: &[i64]) -> Option<Self> {
        Self::new(element, &[items.len() as i64], items.iter().map(|&item| i128::from(item)).collect())
    }

    /// A tensor that is `value` throughout, converted to whatever number it holds.
    pub fn filled(element: Type, dims: &[i64], value: i32) -> Option<Self> {
        Self::new(element, dims, vec![i128::from(value)])
            .or_else(|| Self::new(element, dims, vec![f64::from(value)]))
            .or_else(|| Self::new(element, dims, vec![Complex::from(f64::from(value))]))
    }

    /// The value of a constant; `None` if its numbers are wider than 64 bits.
    pub fn from_dense(dense: Dense) -> Option<Self> {
        let dims = dense.ty().static_dims()?;
        Some(Self {
            element: dense.ty().element(),
            dims: dims.into(),
            len: element_count(dims)?,
            storage: Storage::of(dense)?,
            limit: MAX_TENSOR_ELEMENTS,
        })
    }

    /// The value as a constant, which lives as long as the process.
    pub fn to_dense(&self) -> Dense {
        let ty = Type::tensor(&self.dims, self.element);
        match self.storage.data() {
            Data::Ints(items) => Dense::from_bits(ty, items.iter().map(|&item| item as u128)),
            Data::Floats(items) => Dense::from_floats(ty, items.iter().copied()),
            Data::Complexes(items) => {
                Dense::from_floats(ty, items.iter().flat_map(|item| [item.re, item.im]))
            }
            Data::Strings(items) => Dense::from_strings(ty, items.iter().map(Str::new)),
        }
    }

    /// The same value with another limit.
    #[must_use]
    pub fn with_limit(self, limit: usize) -> Self {
        Self { limit, ..self }
    }

    /// The most elements that a tensor computed from this one may store.
    pub fn limit(&self) -> usize {
        self.limit
    }

    /// The type of the elements.
    pub fn element(&self) -> Type {
        self.element
    }

    /// The dimensions.
    pub fn dims(&self) -> &[i64] {
        &self.dims
    }

    /// The number of dimensions.
    pub fn rank(&self) -> usize {
        self.dims.len()
    }

    /// How many elements the shape holds.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether the shape holds no element.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Whether one stored element stands for all.
    pub fn is_splat(&self) -> bool {
        self.storage.is_single()
    }

    /// Whether the two have one type and, bit for bit, the same elements, stored in the same way.
    pub fn is_identical(&self, other: &Self) -> bool {
        let splats = (self.is_splat(), other.is_splat());
        (self.element, &self.dims, splats.0) == (other.element, &other.dims, splats.1)
            && self.storage.data().is_identical(other.storage.data())
    }

    /// The stored elements, one for a splat, if they are of this kind.
    pub fn stored<S: Scalar>(&self) -> Option<&[S]> {
        S::within(self.storage.data())
    }

    /// The elements, if they are of this kind.
    pub fn elements<S: Scalar>(&self) -> Option<Elements<'_, S>> {
        self.stored().map(Elements)
    }

    /// All the elements of an integer tensor, if they are within the limit.
    pub fn ints(&self) -> Option<Vec<i64>> {
        let items = self.elements::<i128>().filter(|_| self.len <= self.limit)?;
        (0..self.len).map(|offset| items.at(offset).try_into().ok()).collect()
    }

    /// The integer in a tensor of one element.
    pub fn int(&self) -> Option<i64> {
        (*self.stored::<i128>().filter(|_| self.len == 1)?.first()?).try_into().ok()
    }

    /// The same elements in another shape of the same size.
    pub fn reshaped(&self, dims: &[i64]) -> Option<Self> {
        (element_count(dims)? == self.len).then(|| Self { dims: dims.into(), ..self.clone() })
    }

    /// A tensor within this one's limit, whose element at each offset is what `item` gives.
    pub fn generate<S: Scalar>(
        &self,
        element: Type,
        dims: &[i64],
        item: impl FnMut(usize) -> Option<S>,
    ) -> Option<Self> {
        self.generate_if(false, element, dims, item)
    }

    fn generate_if<S: Scalar>(
        &self,
        is_splat: bool,
        element: Type,
        dims: &[i64],
        item: impl FnMut(usize) -> Option<S>,
    ) -> Option<Self> {
        let len = element_count(dims)?;
        let stored = Some(if is_splat { len.min(1) } else { len }).filter(|&stored| stored <= self.limit)?;
        Some(Self::new(element, dims, (0..stored).map(item).collect::<Option<_>>()?)?.with_limit(self.limit))
    }

    /// Applies `f` to each element.
    pub fn map<S: Scalar, R: Scalar>(&self, element: Type, f: impl Fn(S) -> Option<R>) -> Option<Self> {
        let items = self.elements::<S>()?;
        self.generate_if(self.is_splat(), element, &self.dims, |offset| f(items.at(offset)))
    }

    /// Applies `f` to each pair of elements, with broadcasting.
    pub fn zip<S: Scalar, R: Scalar>(
        &self,
        other: &Self,
        element: Type,
        f: impl Fn(S, S) -> Option<R>,
    ) -> Option<Self> {
        self.stored::<S>().filter(|_| self.element == other.element)?;
        let dims = broadcast_dims(&self.dims, &other.dims)?;
        let (left, right) = (self.broadcast(&dims)?, other.broadcast(&dims)?);
        let (is_splat, left, right) =
            (left.is_splat() && right.is_splat(), left.elements()?, right.elements()?);
        self.generate_if(is_splat, element, &dims, |offset| f(left.at(offset), right.at(offset)))
    }

    /// The tensor stretched to `dims`.
    pub fn broadcast(&self, dims: &[i64]) -> Option<Self> {
        if self.dims() == dims {
            return Some(self.clone());
        }
        broadcast_dims(&self.dims, dims).filter(|both| both.as_slice() == dims)?;
        self.rearranged(dims, |at| {
            let own = at[dims.len() - self.rank()..].iter().zip(&self.dims);
            own.map(|(&at, &size)| if size == 1 { 0 } else { at }).collect()
        })
    }

    /// A tensor whose element at each position is this one's at the position that `source` gives.
    ///
    /// A splat stays one, and `source` is then asked once at most.
    pub fn rearranged(&self, dims: &[i64], source: impl Fn(&[i64]) -> Dims) -> Option<Self> {
        Self::assembled(&[self], dims, |at| Some((0, source(at))))
    }

    /// Like [`Tensor::rearranged`], but `source` also picks one of several tensors of one element type.
    pub fn assembled(
        parts: &[&Self],
        dims: &[i64],
        source: impl Fn(&[i64]) -> Option<(usize, Dims)>,
    ) -> Option<Self> {
        match parts.first()?.element.kind() {
            TypeKind::Integer { .. } | TypeKind::Index => Self::assembled_from::<i128>(parts, dims, &source),
            TypeKind::Float(_) => Self::assembled_from::<f64>(parts, dims, &source),
            TypeKind::Complex(_) => Self::assembled_from::<Complex>(parts, dims, &source),
            _ => Self::assembled_from::<Bytes>(parts, dims, &source),
        }
    }

    fn assembled_from<S: Scalar>(
        parts: &[&Self],
        dims: &[i64],
        source: &impl Fn(&[i64]) -> Option<(usize, Dims)>,
    ) -> Option<Self> {
        let first = parts[0];
        if parts.iter().any(|part| part.element != first.element) {
            return None;
        }
        let is_like_first =
            |part: &&Self| part.is_splat() && part.storage.data().is_identical(first.storage.data());
        first.generate_if(parts.iter().all(is_like_first), first.element, dims, |at| {
            let (part, at) = source(&position(at, dims))?;
            let part = parts.get(part)?;
            part.storage.item::<S>(offset(&at, &part.dims)?)
        })
    }
}

impl Data {
    /// Equality that tells zero from negative zero.
    fn is_identical(&self, other: &Self) -> bool {
        let same = |a: f64, b: f64| a.to_bits() == b.to_bits();
        match (self, other) {
            (Self::Floats(a), Self::Floats(b)) => a.iter().zip(b.iter()).all(|(a, b)| same(*a, *b)),
            (Self::Complexes(a), Self::Complexes(b)) => {
                a.iter().zip(b.iter()).all(|(a, b)| same(a.re, b.re) && same(a.im, b.im))
            }
            _ => self == other,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Tensor;
    use crate::{FloatKind, Type};

    #[test]
    fn splats_stay_splats_whatever_their_shape() {
        let huge = Tensor::filled(Type::int(32), &[1 << 30, 1 << 30], 3).unwrap();
        let squared = huge.zip(&huge, huge.element(), |a: i128, b| Some(a * b)).unwrap();
        assert_eq!(squared.stored::<i128>(), Some(&[9][..]));
    }

    #[test]
    fn nothing_grows_past_the_limit() {
        let pair = Tensor::vector(Type::int(32), &[1, 2]).unwrap().with_limit(8);
        assert_eq!(pair.broadcast(&[2, 2]).unwrap().ints(), Some(vec![1, 2, 1, 2]));
        assert!(pair.broadcast(&[1 << 40, 2]).is_none());
    }

    #[test]
    fn a_part_of_a_large_constant_is_read_alone() {
        let table =
            Tensor::from_dense(crate::Dense::vector(Type::int(8), &Vec::from_iter(-100..100))).unwrap();
        let part = table.rearranged(&[2], |at| [at[0] * 150].into_iter().collect()).unwrap();
        assert_eq!(part.ints(), Some(vec![-100, 50]));
        assert!(matches!(&table.storage, super::Storage::Constant(_, all) if all.get().is_none()));
        assert_eq!(table.ints(), Some(Vec::from_iter(-100..100)));
    }

    #[test]
    fn floats_are_rounded_to_their_type() {
        let tie = Tensor::new(Type::float(FloatKind::BF16), &[], vec![257.0]).unwrap();
        assert_eq!(tie.stored::<f64>(), Some(&[256.0][..]));
    }
}
