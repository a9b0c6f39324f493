//! The `.ops` language: text, syntax tree, checked model, and from that Rust or Markdown.
//!
//! The proc-macros are thin entry points over this crate. A build script can use it too: see
//! [`Program::to_rust_file`].
//!
//! ```
//! use opsmith_dsl::{Unit, check};
//!
//! let builtin = Unit::from_files(&[("builtin.ops", "dialect builtin; trait Pure;")]);
//! let toy = Unit::from_files(&[("toy.ops", "dialect toy; op Zero() -> (zero: i32) { traits Pure; }")]);
//! let program = check(&toy, &[builtin]).unwrap();
//! assert!(program.to_rust_text().contains("pub struct Zero"));
//! ```

mod check;
pub mod editor;
mod error;
mod layout;
mod markdown;
mod model;
mod rust;
mod source;
mod syntax;
mod tokens;
mod unit;

pub use check::{check, index, mentions};
pub use error::{Error, Errors};
pub use layout::format;
pub use model::Program;
pub use rust::Embedding;
pub use source::{File, Span};
pub use tokens::split as tokens;
pub use unit::{Import, Unit};
