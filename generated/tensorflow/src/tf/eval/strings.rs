//! Strings of bytes: making, joining, splitting and hashing them.

use opsmith::tensor::Bytes;
use opsmith::{Body, Tensor, Type};

use super::reductions::Runs;
use super::sparse::index_matrix;
use super::{axis_below, items_of, like, result_element};
use crate::tf::AsString;

/// The greatest width or precision that numbers are written with.
const MOST_DIGITS: i64 = 1024;

/// The bytes that C takes for white space.
fn is_space(byte: &u8) -> bool {
    byte.is_ascii_whitespace() || *byte == 0x0B
}

fn without_leading_space(text: &[u8]) -> &[u8] {
    &text[text.iter().take_while(|byte| is_space(byte)).count()..]
}

fn stripped(text: &[u8]) -> &[u8] {
    let text = without_leading_space(text);
    &text[..text.len() - text.iter().rev().take_while(|byte| is_space(byte)).count()]
}

/// As C's `%e` writes it.
fn scientific(number: f64, precision: usize) -> Option<String> {
    let text = format!("{number:.precision$e}");
    let (digits, exponent) = text.split_once('e')?;
    Some(format!("{digits}e{:+03}", exponent.parse::<i32>().ok()?))
}

/// Writes numbers as C's `printf` does, with no flag but a fill of zeros.
fn written(op: AsString, ir: &Body, x: &Tensor) -> Option<Tensor> {
    let is_zero_filled = op.fill(ir).as_str() == "0";
    let is_plain = !op.shortest(ir) && (is_zero_filled || op.fill(ir).is_empty());
    if !is_plain || op.width(ir).max(op.precision(ir)) > MOST_DIGITS {
        return None;
    }
    if x.element().float_kind().is_none() && (op.scientific(ir) || op.precision(ir) >= 0) {
        return None;
    }
    let width = usize::try_from(op.width(ir)).unwrap_or(0);
    let precision = usize::try_from(op.precision(ir)).unwrap_or(6);
    let padded = |text: String| {
        let padded = match text.strip_prefix('-') {
            _ if !is_zero_filled => format!("{text:>width$}"),
            Some(digits) => format!("-{digits:0>0$}", width.saturating_sub(1)),
            None => format!("{text:0>width$}"),
        };
        Some(Bytes::from(padded.as_bytes()))
    };
    let float = |number: f64| match number {
        // The sign of a NaN is written too, and depends on the processor that made it.
        _ if number.is_nan() => None,
        _ if number.is_infinite() => Some(Bytes::from(format!("{number:>width$}").as_bytes())),
        _ if op.scientific(ir) => padded(scientific(number, precision)?),
        _ => padded(format!("{number:.precision$}")),
    };
    let element = result_element(*op, ir);
    if x.element().int_width() == Some(1) {
        return x.map(element, |truth: i128| Some(Bytes::from((truth != 0).to_string().as_bytes())));
    }
    x.map(element, |number: i128| padded(number.to_string())).or_else(|| x.map(element, float))
}

/// The last of the axes varies slowest.
fn joined_along(x: &Tensor, axes: &[i64], keeps_dims: bool, separator: &[u8]) -> Option<Tensor> {
    let axes: Vec<usize> = axes.iter().map(|&axis| axis_below(axis, x.rank())).collect::<Option<_>>()?;
    // With the axes in the order of joining, each run is joined as it lies.
    let mut slots = axes.clone();
    slots.sort_unstable();
    let mut order = Vec::from_iter(0..x.rank() as i64);
    slots.iter().zip(axes.iter().rev()).for_each(|(&slot, &axis)| order[slot] = axis as i64);
    let ordered = super::layout::transpose(x, &order)?;
    let runs = Runs::new(&ordered, &Vec::from_iter(slots.iter().map(|&slot| slot as i64)), keeps_dims)?;
    runs.reduce::<Bytes, Bytes>(x.element(), &|run| Some(Vec::from_iter(run).join(separator).into()))
}

/// Splits at most `most` times, unless that is negative.
fn split_at<'a>(mut text: &'a [u8], separator: &[u8], most: i64) -> Vec<&'a [u8]> {
    let mut parts = Vec::new();
    while parts.len() as i64 != most {
        let Some(end) = text.windows(separator.len()).position(|window| window == separator) else { break };
        parts.push(&text[..end]);
        text = &text[end + separator.len()..];
    }
    parts.push(text);
    parts
}

/// The words between runs of white space. After `most` of them the rest is one more part, even if it is empty.
fn words(mut text: &[u8], most: i64) -> Vec<&[u8]> {
    let mut parts = Vec::new();
    while parts.len() as i64 != most {
        text = without_leading_space(text);
        if text.is_empty() {
            return parts;
        }
        let (word, rest) = text.split_at(text.iter().position(is_space).unwrap_or(text.len()));
        parts.push(word);
        text = without_leading_space(rest);
    }
    parts.push(text);
    parts
}

/// The parts of each string of a vector, as a sparse matrix.
fn split_each(x: &Tensor, separator: &[u8], most: i64) -> Option<Vec<Tensor>> {
    let &[rows] = x.dims() else { return None };
    let mut positions = Vec::new();
    let mut parts = Vec::new();
    for (row, text) in (0..).zip(items_of::<Bytes>(x)?) {
        let own = if separator.is_empty() { words(&text, most) } else { split_at(&text, separator, most) };
        for (column, part) in (0..).zip(own) {
            positions.push(vec![row, column]);
            parts.push(Bytes::from(part));
        }
        super::room(x, &[parts.len() as i64])?;
    }
    let width = positions.iter().map(|at| at[1] + 1).max().unwrap_or(0);
    let values = like(x, &[parts.len() as i64], parts)?;
    Some(vec![index_matrix(&positions, 2)?, values, Tensor::vector(Type::int(64), &[rows, width])?])
}

/// Changes the case of ASCII letters. With an encoding, other letters would change too.
fn recased(x: &Tensor, encoding: &str, change: fn(&[u8]) -> Vec<u8>) -> Option<Tensor> {
    x.map(x.element(), |text: Bytes| {
        (encoding.is_empty() || text.is_ascii()).then(|| Bytes::from(change(&text)))
    })
}

fn parsed(x: &Tensor, element: Type) -> Option<Tensor> {
    fn number<N: std::str::FromStr>(text: &[u8]) -> Option<N> {
        str::from_utf8(stripped(text)).ok()?.parse().ok()
    }
    match super::int_range(element) {
        Some(_) if element.is_unsigned() && items_of::<Bytes>(x)?.iter().any(|text| text.contains(&b'-')) => {
            None
        }
        Some(range) => {
            x.map(element, |text: Bytes| number::<i128>(&text).filter(|whole| range.contains(whole)))
        }
        None if element.bit_width() == Some(32) => {
            x.map(element, |text: Bytes| number::<f32>(&text).map(f64::from))
        }
        None => x.map(element, |text: Bytes| number::<f64>(&text)),
    }
}

kernels! {
    AsString => |op, ir, [x]| written(op, ir, x);
    StringJoin => |op, ir, [first, rest @ ..]| {
        let separator = op.separator(ir).as_bytes();
        let join = |a: Bytes, b: Bytes| Some(Bytes::from([&a, separator, &b].concat()));
        rest.iter().try_fold(first.clone(), |joined, x| {
            // Only a scalar is broadcast.
            (joined.rank() == 0 || x.rank() == 0 || joined.dims() == x.dims()).then(|| joined.zip(x, x.element(), join))?
        })
    };
    ReduceJoin => |op, ir, [x, axes]| joined_along(x, &axes.ints()?, op.keep_dims(ir), op.separator(ir).as_bytes());
    StringStrip => |_, _, [x]| x.map(x.element(), |text: Bytes| Some(Bytes::from(stripped(&text))));
    StringToHashBucketFast => |op, ir, [x]| {
        x.map(Type::int(64), |text: Bytes| i128::from(farmhash::fingerprint64(&text)).checked_rem(op.num_buckets(ir).into()))
    };
    StringSplitV2 => |op, ir, [x, separator]| {
        let [separator] = &items_of::<Bytes>(separator)?[..] else { return None };
        split_each(x, separator, op.maxsplit(ir))
    };
    StringLower => |op, ir, [x]| recased(x, op.encoding(ir).as_str(), <[u8]>::to_ascii_lowercase);
    StringUpper => |op, ir, [x]| recased(x, op.encoding(ir).as_str(), <[u8]>::to_ascii_uppercase);
    StringToNumber => |op, ir, [x]| parsed(x, result_element(*op, ir));
    StringLength => |op, ir, [x]| x.map(Type::int(32), |text: Bytes| match op.unit(ir).as_str() {
        "BYTE" => Some(text.len() as i128),
        "UTF8_CHAR" => Some(str::from_utf8(&text).ok()?.chars().count() as i128),
        _ => None,
    });
}
