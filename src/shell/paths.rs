//! A file's one identity, however commands and tools spell its path. It comes from the text alone, because the
//! session may have been recorded on another machine.

use std::borrow::Cow;

use regex::regex;

/// The absolute path with forward slashes, as it works where it was recorded: `/srv/a`, `C:/Users/a` or
/// `//server/share/a`. It starts with `~` if `folder` does not show where the home folder is.
pub fn resolve(folder: &str, path: &str) -> String {
    let is_share = path.starts_with(r"\\") || (path.starts_with("//") && is_on_windows(folder));
    let path = path.replace('\\', "/");
    let joined = if let Some(rest) = below_home(&path) {
        format!("{}/{rest}", home_above(folder))
    } else if let Some(translated) = from_git_bash(&path).filter(|_| is_on_windows(folder)) {
        translated
    } else if is_share || has_drive(&path) {
        path
    } else if path.starts_with('/') {
        format!("/{}", path.trim_start_matches('/'))
    } else {
        format!("{}/{path}", folder.trim_end_matches('/'))
    };
    without_dots(&joined)
}

/// What to hash and compare a resolved path by. Windows minds no case.
pub fn identity(path: &str) -> Cow<'_, str> {
    if is_on_windows(path) { path.to_lowercase().into() } else { path.into() }
}

/// The rest of `path` if it is inside `folder`, and the empty text if it is that folder. Both are resolved.
pub fn below<'a>(folder: &str, path: &'a str) -> Option<&'a str> {
    let folder = folder.trim_end_matches('/');
    let (start, rest) = path.split_at_checked(folder.len())?;
    if identity(start) != identity(folder) {
        return None;
    }
    if rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
}

/// A resolved path as a reader wants it: relative, if it is inside the working directory.
pub fn shown_path<'a>(path: &'a str, cwd: &str) -> &'a str {
    match below(cwd, path) {
        Some("") => ".",
        Some(relative) if cwd != "/" => relative,
        _ => path,
    }
}

/// Whether a resolved path names a drive or a network share.
pub fn is_on_windows(path: &str) -> bool {
    has_drive(path) || path.starts_with("//")
}

/// The home folder that `folder` lies in, or else `~`.
pub(super) fn home_above(folder: &str) -> &str {
    let home = regex!(r"^(/(?:home|Users)/[^/]+|/root|[A-Za-z]:/(?i-u:users)/[^/]+)(?:/|$)");
    home.captures(folder).and_then(|found| found.get(1)).map_or("~", |home| home.as_str())
}

fn has_drive(path: &str) -> bool {
    matches!(path.as_bytes(), [letter, b':'] | [letter, b':', b'/', ..] if letter.is_ascii_alphabetic())
}

fn below_home(path: &str) -> Option<&str> {
    ["~", "$HOME", "${HOME}"].iter().find_map(|home| below(home, path))
}

/// `/c/a`, `/mnt/c/a` and `/cygdrive/c/a` all mean `C:/a`.
fn from_git_bash(path: &str) -> Option<String> {
    let found = regex!(r"^/(?:mnt/|cygdrive/)?([A-Za-z])(/.*)?$").captures(path)?;
    Some(format!("{}:{}", &found[1], found.get(2).map_or("/", |rest| rest.as_str())))
}

fn without_dots(path: &str) -> String {
    let (root, rest) = match path {
        _ if has_drive(path) => (format!("{}/", path[..2].to_ascii_uppercase()), &path[2..]),
        _ if path.starts_with("//") => ("//".to_owned(), path),
        _ if path.starts_with("~/") => ("~/".to_owned(), &path[1..]),
        _ => ("/".to_owned(), path),
    };
    let mut parts = Vec::new();
    for part in rest.split('/').filter(|part| !matches!(*part, "" | ".")) {
        if part == ".." {
            parts.pop();
        } else {
            parts.push(part);
        }
    }
    root + &parts.join("/")
}
