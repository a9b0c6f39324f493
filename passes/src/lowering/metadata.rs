//! Editing a serialized `TPUCompileMetadataProto` field by field, so that what opsmith does not know of it survives.

use opsmith::HashMap;
use prost::encoding::{self, DecodeContext};
use smallvec::SmallVec;

const ARGS: u32 = 1;
const ENABLE_XLA_SHARDING: u32 = 6;
const ALLOWED: i64 = 2;
const RETVAL_INDEX_FOR_SHARDING: u32 = 8;

/// Lets XLA shard each argument in `results` together with the result that updates it.
pub(super) fn allow_sharding(metadata: &[u8], mut results: HashMap<usize, i64>) -> Option<Vec<u8>> {
    let (mut edited, mut positions) = (Vec::new(), 0..);
    for (tag, field) in fields(metadata)? {
        let Some(result) = (tag == ARGS).then(|| results.remove(&positions.next()?)).flatten() else {
            edited.extend(field);
            continue;
        };
        let (mut rest, mut arg) = (field, Vec::new());
        let (_, wire_type) = encoding::decode_key(&mut rest).ok()?;
        encoding::bytes::merge(wire_type, &mut arg, &mut rest, DecodeContext::default()).ok()?;
        let arg =
            with_int(&with_int(&arg, ENABLE_XLA_SHARDING, ALLOWED)?, RETVAL_INDEX_FOR_SHARDING, result)?;
        encoding::bytes::encode(ARGS, &arg, &mut edited);
    }
    results.is_empty().then_some(edited)
}

/// Sets a field of a message, keeping the fields in order. Zero is the default, and is not written.
fn with_int(message: &[u8], tag: u32, value: i64) -> Option<Vec<u8>> {
    let (mut before, mut after) = (Vec::with_capacity(message.len() + 16), Vec::new());
    for (other, field) in fields(message)?.into_iter().filter(|(other, _)| *other != tag) {
        if other < tag { &mut before } else { &mut after }.extend_from_slice(field);
    }
    if value != 0 {
        encoding::int64::encode(tag, &value, &mut before);
    }
    before.extend(after);
    Some(before)
}

/// A field's number and its whole encoding.
type Field<'a> = (u32, &'a [u8]);

fn fields(mut message: &[u8]) -> Option<SmallVec<[Field<'_>; 12]>> {
    let mut fields = SmallVec::new();
    while !message.is_empty() {
        let start = message;
        let (tag, wire_type) = encoding::decode_key(&mut message).ok()?;
        encoding::skip_field(wire_type, tag, &mut message, DecodeContext::default()).ok()?;
        fields.push((tag, &start[..start.len() - message.len()]));
    }
    Some(fields)
}
