//! Sharing a long list of ops or functions among threads.

use super::{Known, Printer};
use crate::{IndexSet, Str};

/// The most items that a thread prints before their text is passed on, which bounds the text held.
const LONGEST_SHARE: usize = 1024;
/// A little more than a typical dump has for each op in a block.
const BYTES_PER_LINE: usize = 320;

/// What a thread keeps from one share to the next.
#[derive(Default)]
struct Helper<'a> {
    out: Vec<u8>,
    used_resources: IndexSet<Str>,
    known: Known<'a>,
}

impl<'a> Printer<'a> {
    /// Writes the items in order, in rounds. In each, other threads make the text of all but the first share.
    pub(super) fn in_parallel<T: Copy + Sync>(&mut self, items: &[T], item: impl Fn(&mut Self, T) + Sync) {
        let threads = rayon::current_num_threads();
        let rounds = items.len().div_ceil(threads * LONGEST_SHARE).max(1);
        let length = items.len().div_ceil(threads * rounds).max(1);
        let mut helpers: Vec<Helper<'a>> = (1..threads).map(|_| Helper::default()).collect();
        let Self { plan, indent, ir, names, default_dialect, .. } = *self;
        let item = &item;
        for round in items.chunks(threads * length) {
            let mut shares = round.chunks(length);
            let own = shares.next().unwrap_or_default();
            rayon::in_place_scope(|scope| {
                for (share, helper) in shares.zip(&mut helpers) {
                    scope.spawn(move |_| {
                        let Helper { out, known, .. } = std::mem::take(helper);
                        let mut printer =
                            Self { out, known, indent, ir, names, default_dialect, ..Self::new(plan) };
                        printer.out.reserve(share.len() * BYTES_PER_LINE);
                        share.iter().for_each(|&next| item(&mut printer, next));
                        let Self { out, used_resources, known, .. } = printer;
                        *helper = Helper { out, used_resources, known };
                    });
                }
                own.iter().for_each(|&next| item(self, next));
                self.drain();
            });
            for helper in &mut helpers {
                self.send(&helper.out);
                helper.out.clear();
                self.used_resources.extend(helper.used_resources.drain(..));
            }
        }
    }
}
