//! Types whose integers stand for real numbers.

mod syntax;

use opsmith::Type;
use opsmith::hooks::DialectHooks;
use opsmith::interpret::Semantics;

opsmith::include_ops!("quant.ops");

impl DialectHooks for Dialect {
    fn semantics(&self) -> &'static dyn Semantics {
        &AsStored
    }
}

/// The interpreter holds a quantized number as the integer that it is stored as.
struct AsStored;

impl Semantics for AsStored {
    fn computed_as(&self, ty: Type) -> Option<Type> {
        Some(Type::scalar(UniformType::cast(ty)?.storage()))
    }
}

/// The type of the integers that a quantized type, or a tensor of it, is stored as.
pub fn stored(x: Type) -> Option<Type> {
    Some(x.with_element(UniformType::cast(x.element())?.storage()))
}

/// The type of the real numbers that a quantized type, or a tensor of it, stands for.
pub fn expressed(x: Type) -> Option<Type> {
    Some(x.with_element(UniformType::cast(x.element())?.expressed()))
}

/// The dimension along which the scales of a quantized type differ.
pub fn scale_axis(x: Type) -> Option<i64> {
    UniformType::cast(x.element())?.axis()
}

/// How many scales a quantized type has.
pub fn scale_count(x: Type) -> Option<i64> {
    Some(UniformType::cast(x.element())?.scales().len() as i64)
}

/// The least and the greatest number of an integer type of at most 32 bits.
pub fn full_range(storage: Type) -> (i64, i64) {
    let count = 1_i64 << storage.int_width().unwrap_or(8).min(32);
    if storage.is_unsigned() { (0, count - 1) } else { (-count / 2, count / 2 - 1) }
}

/// Whether an integer type holds all numbers from `least` to `greatest`.
pub fn holds_range(storage: Type, least: i64, greatest: i64) -> bool {
    let (lowest, highest) = full_range(storage);
    lowest <= least && greatest <= highest
}
