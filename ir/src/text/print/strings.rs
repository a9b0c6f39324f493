//! Strings in quotes. One may hold a whole module or a large constant.

use super::{CHUNK, Printer};

/// How many bytes are spelt at a time.
const RUN: usize = 32;

/// How each byte is written in a string, and in the last place the length of that.
static SPELLINGS: [[u8; 4]; 256] = {
    let (mut table, mut index) = ([[0; 4]; 256], 0);
    while index < table.len() {
        let (byte, [high, low]) = (index as u8, hex_pair(index as u8));
        table[index] = match byte {
            b'\\' => [byte, byte, 0, 2],
            _ if is_escaped(byte) => [b'\\', high, low, 3],
            _ => [byte, 0, 0, 1],
        };
        index += 1;
    }
    table
};

const fn is_escaped(byte: u8) -> bool {
    !matches!(byte, b' '..=b'~') | (byte == b'"') | (byte == b'\\')
}

const fn hex_pair(byte: u8) -> [u8; 2] {
    const fn digit(value: u8) -> u8 {
        value + if value < 10 { b'0' } else { b'A' - 10 }
    }
    [digit(byte >> 4), digit(byte & 15)]
}

impl Printer<'_> {
    /// Writes bytes as a string in quotes.
    pub fn string(&mut self, bytes: &[u8]) {
        self.in_quotes("\"", bytes, Self::text);
    }

    /// Writes bytes as `"0x..."`.
    pub fn hex_string(&mut self, bytes: &[u8]) {
        self.in_quotes("\"0x", bytes, Self::hex_digits);
    }

    /// Where it can, a long string goes to the sink piece by piece.
    #[inline(always)]
    fn in_quotes(&mut self, open: &str, bytes: &[u8], spell: impl Fn(&mut Self, &[u8])) {
        self.write(open);
        if bytes.len() > CHUNK && self.is_settled && self.sink.is_some() {
            for piece in bytes.chunks(CHUNK) {
                spell(self, piece);
                self.drain();
            }
        } else {
            spell(self, bytes);
        }
        self.write("\"");
    }

    fn text(&mut self, bytes: &[u8]) {
        // Room for a module's text, in which one byte of ten or so is escaped.
        self.out.reserve(bytes.len() + bytes.len() / 4);
        let (runs, rest) = bytes.as_chunks::<RUN>();
        for run in runs {
            // Without a branch for each byte, this is a few vector instructions.
            if run.iter().fold(false, |any, &byte| any | is_escaped(byte)) {
                self.escaped(run);
            } else {
                self.out.extend_from_slice(run);
            }
        }
        self.escaped(rest);
    }

    #[inline(always)]
    fn escaped(&mut self, run: &[u8]) {
        let (mut text, mut length) = ([0; 4 * RUN + 4], 0);
        for &byte in run {
            let spelling = SPELLINGS[usize::from(byte)];
            // The remainder only spares a bounds check.
            text[length % (4 * RUN)..][..4].copy_from_slice(&spelling);
            length += usize::from(spelling[3]);
        }
        self.write_start(&text, length);
    }

    fn hex_digits(&mut self, bytes: &[u8]) {
        let start = self.out.len();
        // With room for what follows, a large buffer need not move again.
        self.out.reserve(2 * bytes.len() + bytes.len() / 8);
        self.out.resize(start + 2 * bytes.len(), 0);
        for (pair, &byte) in self.out[start..].as_chunks_mut().0.iter_mut().zip(bytes) {
            *pair = hex_pair(byte);
        }
    }
}
