//! Where filters come from, and which of them an output calls for.

use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use rustc_hash::FxHashMap;

use super::loaded::{Filter, MOST_BYTES};
use super::signs::Signs;
use crate::compact::command::Command;
use crate::{AtPath, Error, Result};

/// Each is read for every output, so a wrong folder must not slow them all.
const MOST_FILES: usize = 100;

/// Each file in `filters/` by name, as `build.rs` lists them.
const FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/filters.rs"));

struct BuiltIn {
    filters: Vec<Filter>,
    signs: Signs,
    /// The filter of each sign.
    owners: Vec<usize>,
}

static BUILT_IN: LazyLock<Result<BuiltIn>> = LazyLock::new(|| {
    let filters = FILES.iter().map(|(name, text)| Filter::parse(name, text)).collect::<Result<Vec<_>>>()?;
    let owners = filters.iter().enumerate().flat_map(|(index, filter)| filter.signs().map(move |_| index)).collect();
    Ok(BuiltIn { signs: Signs::new(filters.iter().flat_map(Filter::signs))?, owners, filters })
});

fn library() -> Result<&'static BuiltIn> {
    BUILT_IN.as_ref().map_err(|error| Error::invalid(format!("A built-in filter is broken: {error}")))
}

#[cfg(test)]
pub fn built_in() -> &'static [Filter] {
    &library().unwrap().filters
}

/// The filters whose tool printed some of `text`, the user's first.
pub fn recognise<'f>(text: &str, command: &Command, own: &'f [Arc<Filter>]) -> Result<Vec<&'f Filter>> {
    let BuiltIn { filters, signs, owners } = library()?;
    let mut is_seen: Vec<bool> = filters.iter().map(|filter| filter.is_run_by(command)).collect();
    signs.find(text, |sign| is_seen[owners[sign]] = true);
    let seen = filters.iter().zip(is_seen).filter_map(|(filter, is_seen)| is_seen.then_some(filter));
    Ok(own.iter().map(Arc::as_ref).filter(|filter| applies(filter, text, command)).chain(seen).collect())
}

pub(super) fn applies(filter: &Filter, text: &str, command: &Command) -> bool {
    filter.is_run_by(command) || filter.signs().any(|sign| text.contains(sign))
}

/// A user's filters.
#[derive(Default)]
pub struct Filters {
    pub loaded: Vec<Arc<Filter>>,
    /// One for each file that was left out: its name, the line and the cause.
    pub problems: Vec<String>,
}

impl Filters {
    /// Each source is a file, a folder of `.toml` files or, if it has a line break, a filter's text.
    pub fn load(sources: &[String]) -> Self {
        let mut filters = Self::default();
        for (index, source) in sources.iter().enumerate() {
            if source.contains('\n') {
                filters.add(compiled(&format!("filters[{index}]"), source));
                continue;
            }
            match files_at(Path::new(source)) {
                Ok(files) => files.iter().for_each(|file| filters.add(read(file))),
                Err(error) => filters.add(Err(error)),
            }
        }
        filters
    }

    fn add(&mut self, filter: Result<Arc<Filter>>) {
        match filter {
            Ok(filter) => self.loaded.push(filter),
            Err(error) => self.problems.push(error.to_string()),
        }
    }
}

fn files_at(path: &Path) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.into()]);
    }
    let entries = fs::read_dir(path).and_then(Iterator::collect::<io::Result<Vec<_>>>).at(path)?;
    // Editors and macOS leave hidden files beside the real ones.
    let visible = entries.iter().filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    let mut files: Vec<PathBuf> = visible.map(fs::DirEntry::path).collect();
    files.retain(|file| file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml")));
    if files.len() > MOST_FILES {
        return Err(Error::invalid(format!("{}: a folder may have at most {MOST_FILES} filters", path.display())));
    }
    files.sort();
    Ok(files)
}

fn read(path: &Path) -> Result<Arc<Filter>> {
    let name = path.display().to_string();
    let mut bytes = Vec::new();
    if !path.metadata().at(path)?.is_file() {
        return Err(Error::invalid(format!("{name}: it is not a regular file")));
    }
    fs::File::open(path).and_then(|file| file.take(2 * MOST_BYTES as u64).read_to_end(&mut bytes)).at(path)?;
    let text = str::from_utf8(&bytes).map_err(|error| {
        let line = bytes[..error.valid_up_to()].split(|&byte| byte == b'\n').count();
        Error::invalid(format!("{name}:{line}: it is not UTF-8 text, so save it as that"))
    })?;
    compiled(&name, text)
}

/// Files are read for every output, so that an edit applies at once, and compiled only when they change.
fn compiled(name: &str, text: &str) -> Result<Arc<Filter>> {
    type Cache = FxHashMap<(String, String), Arc<Filter>>;
    static CACHE: LazyLock<Mutex<Cache>> = LazyLock::new(Mutex::default);
    let mut cache = CACHE.lock().unwrap_or_else(PoisonError::into_inner);
    let key = (name.into(), text.into());
    if let Some(filter) = cache.get(&key) {
        return Ok(filter.clone());
    }
    if cache.len() > 2 * MOST_FILES {
        cache.clear();
    }
    let filter = Arc::new(Filter::load(name, text)?);
    cache.insert(key, filter.clone());
    Ok(filter)
}
