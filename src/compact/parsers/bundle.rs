//! The files that Vite and similar bundlers list after a build. Only the large ones are of interest.

use super::claims::Claims;
use crate::compact::pattern::pattern;

/// A shorter list is worth seeing whole.
const FEWEST_ASSETS: usize = 20;
const LARGEST_KEPT: usize = 8;

pub fn read(claims: &mut Claims) {
    let asset = pattern!(r"^\S+/\S+ +([0-9,]+\.\d+) kB(?: │ (?:gzip|map): +[0-9,.]+ kB)*$");
    let size_of = |(at, line)| Some((asset.group(line)?.replace(',', "").parse::<f64>().ok()?, at));
    let mut assets: Vec<(f64, usize)> = claims.lines.numbered().filter_map(size_of).collect();
    if assets.len() >= FEWEST_ASSETS {
        assets.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut small: Vec<usize> = assets[LARGEST_KEPT..].iter().map(|&(_, at)| at).collect();
        small.sort_unstable();
        claims.sum_up(&small, "smaller files");
    }
}
