//! The constants of `-tf-xla-broadcast`.

use opsmith::{Attr, Dense, Type};

pub(super) fn negative_zeros(x: Type) -> Option<Attr> {
    Some(Dense::splat(x, -0.0)?.into())
}
