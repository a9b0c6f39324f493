//! MLIR text, read and printed as MLIR does.
//!
//! ```
//! use opsmith::text::{self, PrintOptions, ReadOptions};
//! use opsmith::{Registry, Str};
//!
//! let source = b"func.func @id(%x: i32) -> i32 { return %x : i32 }";
//! let module = text::read(source, Str::new("id.mlir"), &Registry::new(&[]), &ReadOptions::default())?;
//! assert!(text::print(&module, &PrintOptions::default()).contains("return %arg0 : i32"));
//! # Ok::<(), opsmith::Diagnostic>(())
//! ```
//!
//! [`Parser`] and [`Printer`] are what a `syntax` hook works with.

mod implied;
mod print;
mod read;

pub use print::{PrintOptions, Printer, print, print_function, write};
pub use read::{Argument, Parser, ReadOptions, ValueName, read};

use crate::{Attr, Key};

/// The `<{...}>` of an undeclared op, kept whole under a name that no attribute can have.
const UNDECLARED_PROPERTIES: Key<Attr> = Key::new("");

/// Whether `byte` may follow the first of a bare identifier.
#[inline(always)]
fn continues_identifier(byte: u8) -> bool {
    (byte | 0x20).is_ascii_lowercase()
        | byte.is_ascii_digit()
        | (byte == b'_')
        | (byte == b'$')
        | (byte == b'.')
}

/// Whether `text` needs no quotes as the name of an attribute or symbol.
fn is_identifier(text: &[u8]) -> bool {
    text.first().is_some_and(|&first| first.is_ascii_alphabetic() || first == b'_')
        && text.iter().all(|&byte| continues_identifier(byte))
}
