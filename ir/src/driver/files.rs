//! Reading the input and writing the output. An error is a finished message.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use super::draft::Draft;
use crate::limits::MAX_INPUT_BYTES;

/// More links than this form a loop, which the system reports.
const MAX_LINKS: usize = 40;
/// Input of unknown length is read in pieces of this size. One buffer that doubles would need thrice the limit.
const PIECE_BYTES: u64 = 32 << 20;
/// Zeroed memory cannot be asked for without the risk of an abort, so a larger file is read by one thread.
const MOST_SHARED_BYTES: u64 = 256 << 20;
#[cfg(unix)]
const SHARE_BYTES: usize = 256 << 10;

/// The name and content of a file, or of standard input, which locations call `-`.
pub(super) fn read(path: Option<&Path>) -> Result<(String, Vec<u8>), String> {
    let name = path.map_or("-".to_owned(), |path| path.display().to_string());
    let content = match path {
        Some(path) => read_file(path),
        None => read_limited(io::stdin().lock(), size(None).unwrap_or(0)),
    };
    let content = content.map_err(|error| format!("cannot read `{name}`: {error}"))?;
    Ok((name, content))
}

/// The length of a regular file, or of the one that standard input comes from.
pub(super) fn size(path: Option<&Path>) -> Option<u64> {
    let path = path.unwrap_or(Path::new("/dev/stdin"));
    fs::metadata(path).ok().filter(fs::Metadata::is_file).map(|metadata| metadata.len())
}

fn read_file(path: &Path) -> io::Result<Vec<u8>> {
    let metadata = fs::metadata(path)?;
    if metadata.is_dir() {
        return Err(io::Error::other("it is a directory; name one of the .mlir files in it"));
    }
    let file = File::open(path)?;
    let is_shared = rayon::current_thread_index().is_some() && rayon::current_num_threads() > 1;
    if is_shared
        && metadata.is_file()
        && metadata.len() <= MOST_SHARED_BYTES
        && let Some(content) = read_in_parallel(&file, metadata.len())
    {
        return Ok(content);
    }
    read_limited(file, metadata.len())
}

/// Most of the time goes to the first touch of the buffer's pages, which threads can share.
///
/// `None` if the file does not have that length, or cannot be read. Its position stays at the start.
#[cfg(unix)]
fn read_in_parallel(file: &File, length: u64) -> Option<Vec<u8>> {
    use std::os::unix::fs::FileExt;

    use rayon::prelude::*;
    let mut content = vec![0; length as usize];
    let shares = content.par_chunks_mut(SHARE_BYTES).with_max_len(1).enumerate();
    shares.try_for_each(|(number, share)| file.read_exact_at(share, (number * SHARE_BYTES) as u64).ok())?;
    (file.read_at(&mut [0], length).ok()? == 0).then_some(content)
}

#[cfg(not(unix))]
fn read_in_parallel(_: &File, _: u64) -> Option<Vec<u8>> {
    None
}

fn read_limited(mut reader: impl Read, expected_len: u64) -> io::Result<Vec<u8>> {
    let (mut pieces, mut total) = (Vec::new(), 0);
    while total.max(expected_len) <= MAX_INPUT_BYTES {
        let (mut piece, most) = (Vec::new(), PIECE_BYTES + expected_len.saturating_sub(total));
        piece.try_reserve_exact(if pieces.is_empty() { expected_len } else { most } as usize)?;
        let length = reader.by_ref().take(most).read_to_end(&mut piece)? as u64;
        pieces.push(piece);
        total += length;
        if length < most && total <= MAX_INPUT_BYTES {
            return joined(pieces, total as usize);
        }
    }
    Err(io::Error::other(format!(
        "it is larger than the limit of {} GiB; print the program with its large constants elided",
        MAX_INPUT_BYTES >> 30
    )))
}

fn joined(pieces: Vec<Vec<u8>>, length: usize) -> io::Result<Vec<u8>> {
    let mut pieces = pieces.into_iter();
    let mut content = pieces.next().unwrap_or_default();
    content.try_reserve_exact(length - content.len())?;
    pieces.for_each(|piece| content.extend(piece));
    Ok(content)
}

/// Writes to standard output, or replaces a file so that it holds either its old content or all of the new.
///
/// A closed pipe is no error. An error is a finished message.
pub fn write(path: Option<&Path>, content: &[u8]) -> Result<(), String> {
    let mut output = Output::new(path);
    let written = output.write_all(content);
    output.finish(written)
}

/// Standard output, or a file that changes only in [`Output::finish`]. Nothing is opened until it is needed.
pub(super) struct Output<'a> {
    path: Option<&'a Path>,
    opened: Option<Destination>,
}

enum Destination {
    Stream(Box<dyn Write>),
    Draft(Draft),
}

impl<'a> Output<'a> {
    pub(super) fn new(path: Option<&'a Path>) -> Self {
        Self { path, opened: None }
    }

    /// Makes the output final, if it was `written` without an error.
    pub(super) fn finish(mut self, written: io::Result<()>) -> Result<(), String> {
        let finished = written.and_then(|()| self.flush()).and_then(|()| match self.opened {
            Some(Destination::Draft(draft)) => draft.replace_target(),
            _ => Ok(()),
        });
        match (finished, self.path) {
            (Ok(()), _) => Ok(()),
            (Err(error), _) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
            (Err(error), Some(path)) => Err(format!("cannot write `{}`: {error}", path.display())),
            (Err(error), None) => Err(format!("cannot write to standard output: {error}")),
        }
    }

    fn writer(&mut self) -> io::Result<&mut dyn Write> {
        let opened = self.opened.take().map_or_else(|| open(self.path), Ok)?;
        Ok(match self.opened.insert(opened) {
            Destination::Stream(stream) => stream,
            Destination::Draft(draft) => draft.file(),
        })
    }
}

impl Write for Output<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer()?.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer()?.flush()
    }
}

fn open(path: Option<&Path>) -> io::Result<Destination> {
    let Some(path) = path else { return Ok(Destination::Stream(Box::new(io::stdout()))) };
    // Opening proves that the file may be written, which renaming over it would not ask.
    let permissions = match File::options().write(true).open(path) {
        Ok(device) if !device.metadata()?.is_file() => return Ok(Destination::Stream(Box::new(device))),
        Ok(file) => Some(file.metadata()?.permissions()),
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        Err(error) => return Err(error),
    };
    let mut draft = Draft::new(link_target(path))?;
    if let Some(permissions) = permissions {
        draft.file().set_permissions(permissions)?;
    }
    Ok(Destination::Draft(draft))
}

/// The file that `path` leads to, which need not exist.
fn link_target(path: &Path) -> PathBuf {
    let follow = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    std::iter::successors(Some(path.to_owned()), follow).take(MAX_LINKS).last().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[cfg(unix)]
    fn threads_read_a_file_whole_or_not_at_all() {
        let (mut file, text) = (tempfile::tempfile().unwrap(), b"0123456".repeat(SHARE_BYTES / 2));
        file.write_all(&text).unwrap();
        let length = text.len() as u64;
        assert!(read_in_parallel(&file, length) == Some(text));
        assert!(read_in_parallel(&file, length - 1).is_none());
        assert!(read_in_parallel(&file, length + 1).is_none());
    }

    #[test]
    fn input_is_read_whole_whatever_length_was_expected() {
        let piece = PIECE_BYTES as usize;
        let text = b"0123456".repeat(2 * piece / 7 + 1);
        for (length, expected) in [(0, 0), (9, 100), (piece, 0), (text.len(), 0), (text.len(), 5)] {
            assert!(read_limited(&text[..length], expected).unwrap() == text[..length]);
        }
    }
}
