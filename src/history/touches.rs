//! Finds a session's prompts, and the calls that read or changed one file.

use crate::session::{Body, Entry, Guess, Line, Lines, Role, Scan, Session, Skipped, ToolCall};
use crate::shell::{Access, below, identity, is_on_windows, resolve, shown_path};
use crate::text::needles::Needles;
use crate::transcript::Call;
use crate::{Error, Result};

/// The result of an edit or a read that failed is a short message.
const LONGEST_FAILURE_BYTES: usize = 16 << 10;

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
    /// The result of the call with this id reports a failure.
    Failure(String),
}

/// A call that read or changed the file.
pub struct Touch {
    pub path: String,
    pub is_edit: bool,
    pub timestamp: String,
    /// Of the entry that holds the call.
    pub fingerprint: u64,
    /// Set for a call that did nothing if it failed, which is not so of a command.
    call_id: Option<String>,
}

impl Mark {
    pub fn touch(&self) -> Option<&Touch> {
        if let Kind::Touch(touch) = &self.kind { Some(touch) } else { None }
    }
}

/// Each session's marks in file order, without the calls that failed. `file` is a whole path, the end of one, or
/// a folder.
pub fn marks_of(scan: &Scan, file: &str) -> Result<(Vec<Vec<Mark>>, Skipped)> {
    let wanted = Wanted::new(file)?;
    let mut sessions: Vec<Vec<Mark>> = scan.sessions().iter().map(|_| Vec::new()).collect();
    let skipped = scan.run(
        || (),
        |(), session, lines| wanted.marks_in(&scan.sessions()[session], lines),
        |start, found| {
            for mark in found {
                let mark = Mark { line: start.first_line + mark.line, ..mark };
                add(&mut sessions[start.session], mark, &scan.sessions()[start.session]);
            }
        },
    )?;
    Ok((sessions, skipped))
}

/// The session's working directory, resolved.
pub fn folder_of(session: &Session) -> String {
    resolve("/", session.cwd.as_deref().unwrap_or_default())
}

/// A failure is not kept, but takes back the touches of its call.
fn add(marks: &mut Vec<Mark>, mark: Mark, session: &Session) {
    let Kind::Failure(id) = &mark.kind else { return marks.push(mark) };
    let has_id = |touch: &Touch| touch.call_id.as_ref() == Some(id);
    let turn = marks.iter().rposition(|it| matches!(it.kind, Kind::Prompt)).unwrap_or(0);
    if marks[turn..].iter().filter_map(Mark::touch).any(has_id) {
        // Some providers use one id again and again, so only the latest call with it has failed.
        let holds_call = |entry: &Entry| entry.calls().any(|call| *call.id == **id).then(|| entry.fingerprint(session));
        let caller = session.last_before(mark.offset, id, holds_call);
        let has_failed = |it: &mut Mark| it.touch().is_some_and(|it| has_id(it) && Some(it.fingerprint) == caller);
        marks.extract_if(turn.., has_failed).for_each(drop);
    }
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
        for line in lines {
            let mark = |kind| Mark { offset: line.offset, bytes: line.bytes.len(), line: line.index, kind };
            marks.extend(self.kinds_of(session, &line).into_iter().map(mark));
        }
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

    fn kinds_of(&self, session: &Session, line: &Line) -> Vec<Kind> {
        let may_matter = match session.agent.guess(line.bytes) {
            Guess::Bookkeeping => false,
            Guess::Role(Role::User) => return vec![Kind::Prompt],
            Guess::Role(Role::ToolResult) => {
                line.bytes.len() <= LONGEST_FAILURE_BYTES && session.agent.may_have_failed(line.bytes)
            }
            Guess::Role(Role::Assistant) => self.is_named_in(line.bytes),
            Guess::Role(_) | Guess::Unknown => true,
        };
        let Some(entry) = may_matter.then(|| session.agent.entry(line.bytes)).flatten() else { return Vec::new() };
        match &entry.body {
            Body::User(_) => vec![Kind::Prompt],
            Body::ToolResult(result) if result.is_error => vec![Kind::Failure(result.call_id.to_string())],
            _ => entry.calls().flat_map(|call| self.touches(session, &entry, call)).map(Kind::Touch).collect(),
        }
    }

    fn touches(&self, session: &Session, entry: &Entry, call: &ToolCall) -> impl Iterator<Item = Box<Touch>> {
        let is_named = self.is_named_in(call.arguments.raw().as_bytes());
        let files = is_named.then(|| Call::of(call).files(&folder_of(session)));
        files.into_iter().flatten().filter(|(path, _)| self.is(path, session)).map(|(path, access)| {
            Box::new(Touch {
                path,
                is_edit: matches!(access, Access::Edit | Access::Write),
                timestamp: entry.timestamp.to_string(),
                fingerprint: entry.fingerprint(session),
                call_id: (call.tool() != "bash" && !call.id.is_empty()).then(|| call.id.to_string()),
            })
        })
    }
}
