//! Ends a result with its marker, and accounts for what was saved.

use super::document::Document;
use super::envelope::{self, Size};
use super::request::{Compacted, Saving};
use super::stage::Stage;
use crate::store::{Handle, Store};
use crate::text::cut::char_count;

/// A cut has to save this many characters beyond its marker. A few lines are not worth a handle, and the
/// model's doubt about what went.
pub const WORTHWHILE_SAVING: usize = 300;

/// What follows a compacted text.
pub struct Sealer<'a> {
    /// With a store, the marker gives the path of its file in place of `history_get`.
    pub path_in: Option<&'a Store>,
    /// Whole lines to put above the marker.
    pub advice: &'a str,
    /// What pi appended and stays: its status line, and its footer unless we followed that.
    pub ending: &'a str,
    /// Characters that plain pi would have sent.
    pub before: usize,
    pub lists_cuts: bool,
}

impl Sealer<'_> {
    /// All that follows the text.
    pub fn closing(&self, handle: Handle, size: Size) -> String {
        let path = self.path_in.map(|store| store.path(handle));
        format!("{}{}{}", self.advice, envelope::marker(handle, path.as_deref(), size), self.ending)
    }

    /// The characters that the closing takes, with the line break before it.
    pub fn chars(&self, size: Size) -> usize {
        char_count(&self.closing(Handle::of(b""), size)) + 1
    }

    /// `body` is the text of `document`, whose original has `handle`.
    pub fn seal(&self, document: &Document, body: &str, size: Size, handle: Handle) -> Compacted {
        let gap = if body.is_empty() { "" } else { "\n" };
        let text = format!("{body}{gap}{}", self.closing(handle, size));
        let after = char_count(&text);
        Compacted {
            text,
            handle: Some(handle),
            before: self.before,
            after,
            stages: shares_of(document, self.before as i64 - after as i64),
            cuts: if self.lists_cuts { document.changes() } else { Vec::new() },
        }
    }
}

/// Splits `total` among the stages by what each removed. The stages may have worked on more
/// than pi would have sent, and the marker has a cost, so their own figures would overstate.
fn shares_of(document: &Document, total: i64) -> Vec<Saving> {
    let mut shares: Vec<Saving> = Vec::new();
    let removed: i128 = document.savings().map(|(_, saved)| saved as i128).sum();
    for (name, saved) in document.savings() {
        let saved = (i128::from(total) * saved as i128 / removed) as i64;
        match shares.iter_mut().find(|share| share.name == name) {
            Some(share) => share.saved += saved,
            None => shares.push(Saving { name, saved }),
        }
    }
    let remainder = total - shares.iter().map(|share| share.saved).sum::<i64>();
    match shares.iter_mut().max_by_key(|share| share.saved) {
        Some(largest) => largest.saved += remainder,
        None => shares.push(Saving { name: Stage::Limit, saved: total }),
    }
    shares
}
