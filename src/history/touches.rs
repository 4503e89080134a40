//! Finds a session's prompts, and the calls that read or changed one file.

use crate::action::{Action, Call, Printed};
use crate::session::{Body, Entry, Guess, Line, Lines, Role, Scan, Session, Skipped, ToolResult};
use crate::shell::{Access, below, identity, is_on_windows, resolve, shown_path};
use crate::text::needles::Needles;
use crate::{Error, Result};

/// A line that matters to the search.
pub struct Mark {
    pub offset: u64,
    pub bytes: usize,
    pub line: u64,
    pub kind: Kind,
}

pub enum Kind {
    Prompt,
    Touch(Box<Touch>),
}

/// What a call did to the file, the least first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Deed {
    /// It searched the file, or may have changed it.
    Named,
    Read,
    Changed,
}

/// A call that had to do with the file.
pub struct Touch {
    pub path: String,
    pub deed: Deed,
    pub timestamp: String,
    /// Of the entry that holds the call.
    pub fingerprint: u64,
}

/// A call that names the file, until its result says what came of it.
struct Waiting {
    call: Call,
    offset: u64,
    bytes: usize,
    line: u64,
    timestamp: String,
    fingerprint: u64,
}

impl Mark {
    pub fn touch(&self) -> Option<&Touch> {
        if let Kind::Touch(touch) = &self.kind { Some(touch) } else { None }
    }
}

/// Each session's marks in file order, without the calls that did nothing. `file` is a whole path, the end of one, or
/// a folder.
pub fn marks_of(scan: &Scan, file: &str) -> Result<(Vec<Vec<Mark>>, Skipped)> {
    let wanted = Wanted::new(file)?;
    let mut sessions: Vec<Vec<Mark>> = scan.sessions().iter().map(|_| Vec::new()).collect();
    let skipped = scan.run(
        || (),
        |(), session, lines| wanted.marks_in(&scan.sessions()[session], lines),
        |start, found| {
            let numbered = found.into_iter().map(|mark| Mark { line: start.first_line + mark.line, ..mark });
            sessions[start.session].extend(numbered);
        },
    )?;
    Ok((sessions, skipped))
}

/// The session's working directory, resolved.
pub fn folder_of(session: &Session) -> String {
    resolve("/", session.cwd.as_deref().unwrap_or_default())
}

struct Wanted<'a> {
    typed: &'a str,
    /// With a slash at each end.
    part: String,
    /// The last name in the path, without which a call is not parsed. `None` if it has several spellings.
    name: Option<Needles>,
}

impl<'a> Wanted<'a> {
    fn new(file: &'a str) -> Result<Self> {
        let typed = file.trim();
        let ending = resolve("/", typed);
        let name = ending.rsplit('/').next().filter(|name| !name.is_empty());
        let name = name.ok_or_else(|| Error::invalid("file must name a file or a folder."))?;
        let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte));
        let name = is_plain.then(|| Needles::new([name.to_ascii_lowercase().as_str()]));
        Ok(Self { typed, part: format!("/{}/", ending.trim_start_matches('/')), name })
    }

    fn is_named_in(&self, json: &[u8]) -> bool {
        self.name.as_ref().is_none_or(|name| name.next(json, 0).is_some())
    }

    fn marks_in(&self, session: &Session, lines: &mut Lines) -> Vec<Mark> {
        let mut marks = Vec::new();
        let mut waiting = Vec::new();
        for line in lines {
            self.follow(session, &line, &mut waiting, &mut marks);
        }
        // Their results are past the end of this chunk.
        for caller in waiting {
            let id = &caller.call.id;
            let answer = |entry: Entry| {
                let result = entry.into_result().filter(|result| *result.call_id == **id)?;
                Some(self.touches(session, &caller, result))
            };
            marks.extend(session.first_after(caller.offset, id, answer).into_iter().flatten());
        }
        marks.sort_by_key(|mark| mark.offset);
        marks
    }

    /// Whether a resolved `path` is the file, or lies in the folder.
    fn is(&self, path: &str, session: &Session) -> bool {
        let cwd = folder_of(session);
        let whole = resolve(&cwd, self.typed);
        let in_worktree = session
            .worktree
            .as_ref()
            .and_then(|worktree| Some(resolve(&worktree.root, below(&resolve("/", &worktree.own_root), &whole)?)));
        if [Some(whole), in_worktree].iter().flatten().any(|wanted| below(wanted, path).is_some()) {
            return true;
        }
        let part = if is_on_windows(path) { self.part.to_lowercase() } else { self.part.clone() };
        let path = identity(path);
        format!("{path}/").ends_with(&part) || format!("/{}/", shown_path(&path, &cwd)).contains(&part)
    }

    fn follow(&self, session: &Session, line: &Line, waiting: &mut Vec<Waiting>, marks: &mut Vec<Mark>) {
        let prompt = Mark { offset: line.offset, bytes: line.bytes.len(), line: line.index, kind: Kind::Prompt };
        let may_matter = match session.agent.guess(line.bytes) {
            Guess::Bookkeeping => false,
            Guess::Role(Role::User) => return marks.push(prompt),
            Guess::Role(Role::ToolResult) => !waiting.is_empty(),
            Guess::Role(Role::Assistant) => self.is_named_in(line.bytes),
            Guess::Role(_) | Guess::Unknown => true,
        };
        let Some(entry) = may_matter.then(|| session.agent.entry(line.bytes)).flatten() else { return };
        if matches!(entry.body, Body::User(_)) {
            return marks.push(prompt);
        }
        for call in entry.calls().filter(|call| self.is_named_in(call.arguments.raw().as_bytes())) {
            waiting.push(Waiting {
                call: Call::of(call),
                offset: line.offset,
                bytes: line.bytes.len(),
                line: line.index,
                timestamp: entry.timestamp.to_string(),
                fingerprint: entry.fingerprint(session),
            });
        }
        if let Some(result) = entry.into_result()
            && let Some(at) = waiting.iter().rposition(|caller| caller.call.id == *result.call_id)
        {
            marks.extend(self.touches(session, &waiting.remove(at), result));
        }
    }

    fn touches(&self, session: &Session, caller: &Waiting, mut result: ToolResult) -> Vec<Mark> {
        session.agent.put_in_pi_terms(&caller.call.name, &mut result);
        let ToolResult { is_error, is_ending_unknown, .. } = result;
        let printed = Printed { text: &result.text(), is_error, is_ending_unknown, is_cut: false };
        let files = Action::of(&caller.call, printed, &folder_of(session)).files;
        let mark = |(path, access): (String, Access)| {
            let deed = match access {
                _ if access.is_change() => Deed::Changed,
                _ if access.is_read() => Deed::Read,
                _ => Deed::Named,
            };
            let touch = Touch { path, deed, timestamp: caller.timestamp.clone(), fingerprint: caller.fingerprint };
            Mark { offset: caller.offset, bytes: caller.bytes, line: caller.line, kind: Kind::Touch(Box::new(touch)) }
        };
        files.into_iter().filter(|(path, _)| self.is(path, session)).map(mark).collect()
    }
}
