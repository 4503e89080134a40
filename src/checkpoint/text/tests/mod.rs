mod code;
mod conversation;
mod rules;
mod state;
mod whole;

use super::{OnDisk, Repository, Surroundings, write};
use crate::checkpoint::Extent;
use crate::transcript::testing::Branch;

const ROOMY: usize = 400_000;
const NONE: [&str; 0] = [];

/// A checkpoint's text.
struct Page(String);

impl Page {
    /// With no turn kept, ample room and no disk.
    fn of(branch: &Branch) -> Self {
        Self::within(branch, ROOMY)
    }

    fn within(branch: &Branch, room: usize) -> Self {
        Self::with(branch, usize::MAX, room, &|_| OnDisk::Unknown)
    }

    /// Every file holds `text`.
    fn on_disk(branch: &Branch, text: &str) -> Self {
        Self::with(branch, usize::MAX, ROOMY, &|_| OnDisk::Text(text.to_owned()))
    }

    fn with(branch: &Branch, first_kept: usize, room: usize, disk: &dyn Fn(&str) -> OnDisk) -> Self {
        Self::surrounded(branch, first_kept, room, Surroundings { disk, ..Surroundings::UNKNOWN })
    }

    /// Git answers with this status and log.
    fn in_repository(branch: &Branch, status: &str, log: &str) -> Self {
        let repository = Repository::new("/home/me/app", status, log, None);
        Self::surrounded(
            branch,
            usize::MAX,
            ROOMY,
            Surroundings { repository: Some(&repository), ..Surroundings::UNKNOWN },
        )
    }

    fn surrounded(branch: &Branch, first_kept: usize, room: usize, surroundings: Surroundings) -> Self {
        let first_kept = first_kept.min(branch.lines.len());
        let extent = Extent { first_kept, room, first_unseen: usize::MAX, goes_straight_on: true };
        Self(write(&branch.transcript, extent, surroundings))
    }

    /// Labels and texts.
    fn parts(&self) -> Vec<(String, String)> {
        let key = &self.0.split_once("the key ").unwrap().1[..4];
        let opening = format!("\n\n[{key} ");
        let parts = self.0.split(&opening).skip(1).map(|part| part.split_once('\n').unwrap_or((part, "")));
        parts.map(|(label, text)| (label.trim_end_matches(']').to_owned(), text.to_owned())).collect()
    }

    /// The texts of the parts whose label holds `label`.
    fn texts(&self, label: &str) -> Vec<String> {
        self.parts().into_iter().filter(|part| part.0.contains(label)).map(|part| part.1).collect()
    }

    fn user_texts(&self) -> Vec<String> {
        self.parts().into_iter().filter(|part| part.0.starts_with("user")).map(|part| part.1).collect()
    }

    fn count(&self, text: &str) -> usize {
        self.0.matches(text).count()
    }
}
