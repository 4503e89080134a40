//! The images on a branch: what they weigh in a request, and which belong to the task in hand.

/// A refusal for size is put down to images only if they weigh this much. Else the text was too long.
const LEAST_TELLING_BYTES: usize = 1_000_000;

/// The images that the user attached to one prompt.
#[derive(Debug)]
pub struct Attachment {
    pub id: String,
    pub count: usize,
    pub bytes: usize,
}

#[derive(Debug, Default)]
pub struct Pictures {
    /// The position of each entry that has images, and their size as base64.
    weights: Vec<(usize, usize)>,
    /// Of the latest prompt and those that it interrupted, each after its position.
    of_task: Vec<(usize, Attachment)>,
    /// The least that images weighed in a request which the provider refused as too large.
    pub refused_bytes: Option<usize>,
}

impl Pictures {
    /// Also for an edit, whose replacement weighs something else.
    pub(super) fn weigh(&mut self, position: usize, bytes: usize) {
        match self.weights.binary_search_by_key(&position, |weight| weight.0) {
            Ok(index) => self.weights[index].1 = bytes,
            Err(index) if bytes > 0 => self.weights.insert(index, (position, bytes)),
            Err(_) => {}
        }
    }

    pub(super) fn hear_prompt(&mut self, position: usize, attachment: Attachment, is_same_task: bool) {
        if !is_same_task {
            self.of_task.clear();
        }
        if attachment.count > 0 {
            self.of_task.push((position, attachment));
        }
    }

    /// What another extension took out of the context must not come back through us.
    pub(super) fn forget(&mut self, id: &str) {
        self.of_task.retain(|(_, attachment)| attachment.id != id);
    }

    /// `start` is the first position in a request that had too many bytes. Returns whether images are the cause.
    pub(super) fn hear_refusal(&mut self, start: usize) -> bool {
        let bytes = self.bytes_from(start);
        if bytes >= LEAST_TELLING_BYTES {
            self.refused_bytes = Some(self.refused_bytes.map_or(bytes, |earlier| earlier.min(bytes)));
        }
        bytes >= LEAST_TELLING_BYTES
    }

    pub fn bytes_from(&self, position: usize) -> usize {
        let first = self.weights.partition_point(|weight| weight.0 < position);
        self.weights[first..].iter().map(|weight| weight.1).sum()
    }

    /// The task's pictures that would leave the context with everything before `first_kept`.
    pub(super) fn of_task_before(&self, first_kept: usize) -> Vec<&Attachment> {
        let leaving = self.of_task.iter().filter(|(position, _)| *position < first_kept);
        leaving.map(|(_, attachment)| attachment).collect()
    }
}
