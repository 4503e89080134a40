//! `pruning.protect`: the tools and files whose results the user wants kept.

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use crate::shell::{is_on_windows, resolve};
use crate::{Error, Result};

/// Every result is matched against all of them.
const MOST_PATTERNS: usize = 500;

#[derive(Clone, Debug, Default)]
pub struct Protect {
    exact: GlobSet,
    /// The same patterns as Windows reads them: in any case, and with either slash.
    on_windows: GlobSet,
}

impl Protect {
    pub fn new(patterns: &[String]) -> Result<Self> {
        if patterns.len() > MOST_PATTERNS {
            return Err(Error::invalid(format!("pruning.protect may have at most {MOST_PATTERNS} patterns.")));
        }
        let refuse = |error: globset::Error| Error::invalid(format!("pruning.protect has a bad pattern: {error}."));
        let exact =
            compile(patterns.iter().map(|pattern| pattern.trim().trim_end_matches('\\').to_owned())).map_err(refuse)?;
        // A pattern that needs its backslashes as escapes is still matched as it stands.
        let on_windows = compile(patterns.iter().map(|pattern| as_on_windows(pattern.trim()))).unwrap_or_default();
        Ok(Self { exact, on_windows })
    }

    /// `name` is a tool's, or a file's resolved path.
    pub(super) fn covers(&self, name: &str) -> bool {
        self.exact.is_match(name) || (is_on_windows(name) && self.on_windows.is_match(name.to_lowercase()))
    }
}

fn as_on_windows(pattern: &str) -> String {
    let slashed = pattern.replace('\\', "/");
    let is_absolute = slashed.starts_with('/') || is_on_windows(&slashed);
    if is_absolute { resolve("C:/", pattern) } else { slashed }.to_lowercase()
}

fn compile(patterns: impl Iterator<Item = String>) -> std::result::Result<GlobSet, globset::Error> {
    let mut globs = GlobSetBuilder::new();
    for pattern in patterns {
        // A relative path matches at any depth, and a folder stands for all that is below it.
        let name = pattern.trim_start_matches("./").trim_start_matches("~/").trim_end_matches('/');
        let path = if name.starts_with('/') { name.to_owned() } else { format!("**/{name}") };
        for glob in [format!("{path}/**"), path].iter().filter(|_| !name.is_empty()) {
            // `app/[id]/page.tsx` is a path as well as a pattern.
            for glob in [glob.clone(), glob.replace('[', "[[]")] {
                globs.add(GlobBuilder::new(&glob).literal_separator(true).build()?);
            }
        }
    }
    globs.build()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn case_and_slashes_matter_only_off_windows() {
        let covers = |pattern: &str, path| Protect::new(&[pattern.to_owned()]).unwrap().covers(path);
        for pattern in ["Docs/SPEC.md", r"docs\*.MD", r".\docs\", r"c:\PROJ\docs", "/c/proj/Docs"] {
            assert!(covers(pattern, "C:/Proj/docs/Spec.md"), "{pattern}");
            assert!(!covers(pattern, "/proj/docs/Spec.md"), "{pattern}");
        }
    }
}
