use std::cmp::Ordering;
use std::fmt;
use std::ops::Deref;
use std::sync::LazyLock;

use super::intern::{Table, compare_by_address, table};

/// An interned string. As in MLIR it may hold any bytes, such as a serialized protobuf.
#[derive(Clone, Copy)]
pub struct Str(&'static Content);

struct Content {
    bytes: &'static [u8],
    text: &'static str,
}

compare_by_address!(Str);

static STRINGS: LazyLock<Table<&'static [u8], Str>> = LazyLock::new(table);

impl Str {
    /// Interns text or bytes.
    pub fn new(bytes: impl AsRef<[u8]>) -> Self {
        Self::intern(bytes.as_ref())
    }

    fn intern(bytes: &[u8]) -> Self {
        if let Some(known) = STRINGS.get(bytes) {
            return *known;
        }
        let bytes: &'static [u8] = Box::leak(bytes.into());
        let text =
            str::from_utf8(bytes).unwrap_or_else(|_| String::from_utf8_lossy(bytes).into_owned().leak());
        Self::keep(bytes, text)
    }

    fn keep(bytes: &'static [u8], text: &'static str) -> Self {
        *STRINGS.entry(bytes).or_insert_with(|| Self(Box::leak(Box::new(Content { bytes, text }))))
    }

    /// The exact content.
    pub fn as_bytes(self) -> &'static [u8] {
        self.0.bytes
    }

    /// The content as text, with U+FFFD for bytes that are not UTF-8.
    pub fn as_str(self) -> &'static str {
        self.0.text
    }
}

impl Default for Str {
    fn default() -> Self {
        Self::new("")
    }
}

impl Deref for Str {
    type Target = str;

    fn deref(&self) -> &str {
        self.0.text
    }
}

impl From<&str> for Str {
    fn from(text: &str) -> Self {
        Self::new(text)
    }
}

impl From<String> for Str {
    fn from(text: String) -> Self {
        let known = STRINGS.get(text.as_bytes()).map(|known| *known);
        known.unwrap_or_else(|| {
            // It may be the text of a whole module, which is not worth a copy.
            let text: &'static str = Box::leak(text.into_boxed_str());
            Self::keep(text.as_bytes(), text)
        })
    }
}

impl PartialEq<&str> for Str {
    #[inline(always)]
    fn eq(&self, other: &&str) -> bool {
        self.0.bytes == other.as_bytes()
    }
}

impl Ord for Str {
    fn cmp(&self, other: &Self) -> Ordering {
        // Most names differ in their first byte, which spares a call.
        self.0.bytes.first().cmp(&other.0.bytes.first()).then_with(|| self.0.bytes.cmp(other.0.bytes))
    }
}

impl PartialOrd for Str {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Str {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.0.text)
    }
}

impl fmt::Debug for Str {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self.0.text, f)
    }
}
