use napi::bindgen_prelude::AsyncTask;
use napi_derive::napi;

use crate::guard::{Job, job};
use crate::store::StoreOptions;
use pi_stow::Error;
use pi_stow::store::{Handle, Store};
use pi_stow::text::compare::{Mark, Row, compare};

#[napi(string_enum = "lowercase")]
pub enum RowMark {
    Kept,
    Removed,
    /// Not a line of the original: a marker, or lines in a shorter form.
    Added,
    /// Stands for the middle of a long run of removed lines.
    Folded,
}

#[napi(object)]
pub struct ComparedRow {
    pub mark: RowMark,
    /// In the original, from 1.
    pub line: f64,
    /// How many lines of the original it stands for.
    pub lines: f64,
    pub text: String,
}

impl From<Row> for ComparedRow {
    fn from(row: Row) -> Self {
        let mark = match row.mark {
            Mark::Kept => RowMark::Kept,
            Mark::Removed => RowMark::Removed,
            Mark::Added => RowMark::Added,
            Mark::Folded => RowMark::Folded,
        };
        Self { mark, line: row.line as f64, lines: row.lines as f64, text: row.text }
    }
}

/// A stored original, each line marked by whether `shown` has it. Longer runs of removed lines are folded.
#[napi(ts_return_type = "Promise<ComparedRow[]>")]
pub fn compare_with_original(
    store: StoreOptions,
    handle: String,
    shown: String,
    longest_run: Option<u32>,
) -> AsyncTask<Job<Vec<ComparedRow>>> {
    job(move || {
        let handle = Handle::parse(&handle).ok_or_else(|| Error::invalid(format!("{handle} is not a handle.")))?;
        let original = Store::from(store).get_text(handle)?;
        let rows = compare(&original, &shown, longest_run.map_or(usize::MAX, |run| run as usize));
        Ok(rows.into_iter().map(ComparedRow::from).collect())
    })
}
