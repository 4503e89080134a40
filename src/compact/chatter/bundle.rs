//! The files that Vite and similar bundlers list after a build. Only the large ones are of interest.

use crate::compact::pattern::{has_any, pattern};
use crate::compact::sheet::Sheet;

const FEWEST_ASSETS: usize = 20;
const LARGEST_KEPT: usize = 8;

pub fn cut_small_assets(text: &str, sheet: &mut Sheet) {
    if !has_any(text, &[" kB │ gzip: "]) {
        return;
    }
    let asset = pattern!(r"^\S+/\S+ +([0-9,]+\.\d+) kB(?: │ (?:gzip|map): +[0-9,.]+ kB)*$");
    let size_at = |at: usize| asset.group(sheet.line(at))?.replace(',', "").parse::<f64>().ok();
    let mut assets: Vec<(f64, usize)> = (0..sheet.len()).filter_map(|at| Some((size_at(at)?, at))).collect();
    if assets.len() >= FEWEST_ASSETS {
        assets.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut small: Vec<usize> = assets[LARGEST_KEPT..].iter().map(|&(_, at)| at).collect();
        small.sort_unstable();
        sheet.cut_between_ends(&small);
    }
}
