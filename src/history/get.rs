//! Fetches one entry with its neighbours, one stowed original or one session's hand-over, a page at a time.

use std::borrow::Cow;
use std::cell::Cell;

use super::ids::{Located, resolve, session_named};
use super::reply::{REDACTION_NOTE, describe};
use super::request::{GetRequest, Scope, Secrets};
use super::searchable::{is_own_tool, searchable_text};
use super::stowed::{handles_in, is_on_branch, own_original};
use super::view::{View, view};
use crate::action::Call;
use crate::session::{Block, Ending, Entry, Extent, Node, Role, Scan, Session, Tree};
use crate::store::Handle;
use crate::text::cut::{char_count, head, one_line};
use crate::text::redact::{REDACTED, redact, redact_part};
use crate::{Cancel, Error, Result};

/// Enough to tell which call a result answers. The call's own id fetches the rest.
const CALL_CHARS: usize = 200;

#[derive(Clone, Debug, PartialEq)]
pub struct Image {
    pub mime_type: String,
    pub data: String,
}

/// What an id turned out to name.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FetchedKind {
    Entry,
    Handle,
    Session,
}

/// One page of what was asked for.
#[derive(Clone, Debug, PartialEq)]
pub struct Fetched {
    /// The whole id, or the handle.
    pub id: String,
    pub kind: FetchedKind,
    /// One page of the entry or original alone.
    pub text: String,
    pub offset: usize,
    pub next_offset: Option<usize>,
    pub total_chars: usize,
    pub images: Vec<Image>,
    pub is_redacted: bool,
    /// The page with its heading, neighbours and footer.
    pub reply: String,
}

/// The entry or original that the request names.
pub fn get(scan: &Scan, request: &GetRequest) -> Result<Fetched> {
    let fetcher = Fetcher::new(scan, request)?;
    let fetched = match request.handle() {
        Some(handle) => fetcher.handle(handle)?,
        None => fetcher.entry(resolve(scan, &request.id)?)?,
    };
    let is_redacted = fetched.is_redacted || fetcher.has_redacted.get();
    Ok(with_notes(Fetched { is_redacted, ..fetched }, request))
}

/// A page of what `hand_over` writes of the session that the request names, if it names one.
pub fn get_session(
    scan: &Scan,
    request: &GetRequest,
    hand_over: impl Fn(&Session) -> Result<String>,
) -> Result<Option<Fetched>> {
    let has_current = request.secrets == Secrets::AsSent && !scan.sessions().is_empty();
    let (current, others) = scan.sessions().split_at(usize::from(has_current));
    if current.iter().any(|session| session.id == request.id.trim()) {
        return Err(Error::invalid("That is this session. history_search finds its earlier messages."));
    }
    let Some(session) = session_named(others, &request.id)? else { return Ok(None) };
    let text = hand_over(session)?;
    // A hand-over is short, and its end matters most, so it comes whole unless less is asked for.
    let max_chars = request.max_chars.filter(|&chars| chars > 0).unwrap_or(text.len());
    let page = view(&text, true, request, max_chars, scan.cancel())?;
    let is_redacted = page.text.contains(REDACTED);
    let fetched = Fetched::of(session.id.clone(), FetchedKind::Session, page);
    Ok(Some(with_notes(Fetched { is_redacted, ..fetched }, request)))
}

impl Fetched {
    fn of(id: String, kind: FetchedKind, page: View) -> Self {
        let reply = rendered(&page);
        let View { text, offset, next_offset, total_chars, is_redacted, .. } = page;
        Self { id, kind, text, offset, next_offset, total_chars, images: Vec::new(), is_redacted, reply }
    }
}

/// Ends the reply with what it did not do as asked.
fn with_notes(mut fetched: Fetched, request: &GetRequest) -> Fetched {
    let (before, after) = request.neighbours();
    let is_entry = fetched.kind != FetchedKind::Session && request.handle().is_none();
    let notes = [
        (!is_entry && before + after > 0, "[before and after were not used: only an entry has neighbours]"),
        (is_entry && (before < request.before || after < request.after), "[only the nearest entries are shown]"),
        (request.matching.is_some() && request.text_search.is_some(), "[textSearch was not used beside matching]"),
        (fetched.is_redacted, REDACTION_NOTE),
    ];
    fetched.reply.extend(notes.iter().filter(|(applies, _)| *applies).flat_map(|(_, note)| ["\n", note]));
    fetched
}

fn rendered(page: &View) -> String {
    match &page.footer {
        Some(footer) if page.text.is_empty() || (page.text.ends_with('\n') && footer.starts_with("[lines")) => {
            format!("{}{footer}", page.text)
        }
        Some(footer) => format!("{}\n{footer}", page.text),
        None => page.text.clone(),
    }
}

fn tree_of(session: &Session, cancel: &Cancel) -> Result<Tree> {
    Ok(Tree::read(&Scan::new(std::slice::from_ref(session), cancel).hurried())?.pop().unwrap_or_default())
}

struct Fetcher<'a> {
    scan: &'a Scan<'a>,
    request: &'a GetRequest,
    /// The branch whose calls and results come back as pi sent them.
    sent: Option<Extent>,
    has_redacted: Cell<bool>,
}

impl<'a> Fetcher<'a> {
    fn new(scan: &'a Scan<'a>, request: &'a GetRequest) -> Result<Self> {
        let current = scan.sessions().first().filter(|_| request.secrets == Secrets::AsSent);
        let tree = current.map(|session| tree_of(session, scan.cancel())).transpose()?;
        let sent = tree.and_then(|tree| tree.extent(request.leaf.as_deref()));
        Ok(Self { scan, request, sent, has_redacted: Cell::new(false) })
    }

    fn original(&self, handle: Handle, is_exact: bool, max_chars: usize) -> Result<View> {
        let store = self.request.store.as_ref().ok_or_else(|| Error::invalid("A handle needs a store."))?;
        view(&store.read_text(handle, self.scan.cancel())?, is_exact, self.request, max_chars, self.scan.cancel())
    }

    fn handle(&self, handle: Handle) -> Result<Fetched> {
        let is_exact = match (&self.sent, self.scan.sessions().first()) {
            (Some(branch), Some(session)) => is_on_branch(handle, session, branch, self.scan.cancel())?,
            _ => self.request.secrets == Secrets::Shown,
        };
        let page = self.original(handle, is_exact, self.request.budget())?;
        Ok(Fetched::of(handle.to_string(), FetchedKind::Handle, page))
    }

    fn is_exact(&self, session: usize, offset: u64) -> bool {
        self.request.secrets == Secrets::Shown
            || (session == 0 && self.sent.as_ref().is_some_and(|it| it.holds(offset)))
    }

    fn noting<'t>(&self, redacted: Cow<'t, str>) -> Cow<'t, str> {
        self.has_redacted.set(self.has_redacted.get() || matches!(redacted, Cow::Owned(_)));
        redacted
    }

    /// Even where calls and results are exact, what the user and the model said is redacted.
    fn text_of<'e>(&self, entry: &'e Entry, is_exact: bool, shows_call: impl Fn(&str) -> bool) -> Cow<'e, str> {
        let hides_prose = is_exact && self.request.secrets == Secrets::AsSent && entry.tool_result().is_none();
        entry.text_with(shows_call, |prose| if hides_prose { self.noting(redact(prose)) } else { prose.into() })
    }

    fn start_of<'t>(&self, text: &'t str, chars: usize, is_exact: bool) -> Cow<'t, str> {
        let start = head(text, chars);
        if is_exact { start.into() } else { self.noting(redact_part(text, 0..start.len())) }
    }

    fn entry(&self, target: Located) -> Result<Fetched> {
        let session = &self.scan.sessions()[target.session];
        let line = session.read_line(target.offset, target.bytes)?;
        let entry = session.agent.entry(&line).filter(|entry| entry.id() == target.id && entry.role().is_some());
        let entry = entry.ok_or_else(|| {
            Error::invalid(format!("{} changed while it was read. Try again.", session.path.display()))
        })?;

        let (before, after) = self.neighbours(&target)?;
        let budget = self.request.budget();
        let others = before.len() + after.len();
        let is_exact = self.is_exact(target.session, target.offset);
        let text = self.whole_text(session, &entry, target.offset, is_exact);
        let own_budget = if others == 0 { budget } else { budget.div_ceil(2) };
        let (page, origin) = self.page(&entry, &text, is_exact, own_budget)?;
        let call = entry.tool_result().and_then(|result| {
            session.call_of(result, target.offset, |caller, call| {
                let shown = one_line(&self.start_of(&call.text(), 2 * CALL_CHARS, is_exact), CALL_CHARS);
                format!("; called in {}: {shown}", caller.id())
            })
        });
        let own = format!("[{}{}{}]\n{}", heading(&entry), origin.remark, call.unwrap_or_default(), rendered(&page));

        let share = budget.saturating_sub(char_count(&page.text)) / others.max(1);
        let shown =
            |nodes: &[Node]| nodes.iter().filter_map(|node| self.neighbour(target.session, node, share)).collect();
        let reply = [shown(&before), vec![own], shown(&after)].concat().join("\n\n");
        let images = if self.request.offset == 0 && !self.request.is_by_line() { images(&entry) } else { Vec::new() };
        let fetched = match origin.found_in {
            Some(handle) => Fetched::of(handle.to_string(), FetchedKind::Handle, page),
            None => Fetched::of(target.id, FetchedKind::Entry, page),
        };
        Ok(Fetched { reply, images, ..fetched })
    }

    /// The entry's text, with what belongs to it and is recorded elsewhere.
    fn whole_text<'e>(&self, session: &Session, entry: &'e Entry, offset: u64, is_exact: bool) -> Cow<'e, str> {
        let text = session.saved_result(entry).map_or_else(|| self.text_of(entry, is_exact, |_| true), Cow::Owned);
        let Some(result) = entry.tool_result().filter(|_| self.request.original) else { return text };
        // The result of an edit says only that it was made. What was changed is in the call.
        let edit = session.call_of(result, offset, |_, call| Call::of(call).writes_file().then(|| call.text()));
        match edit.flatten() {
            Some(edit) => format!("{text}\n→ {edit}").into(),
            None => text,
        }
    }

    /// A page of the entry, or of the original that it stands for.
    fn page(&self, entry: &Entry, text: &str, is_exact: bool, max_chars: usize) -> Result<(View, Origin)> {
        let request = self.request;
        let own_page = || view(text, is_exact, request, max_chars, self.scan.cancel());
        if let Some(handle) = own_original(entry).filter(|_| request.original || request.is_by_line()) {
            return match self.original(handle, is_exact, max_chars) {
                Ok(page) => {
                    let status = Ending::of(text).status_line.trim_start();
                    let status = if status.is_empty() { String::new() } else { format!(": {status}") };
                    Ok((page, Origin { remark: format!("{status}; its original, {handle}"), found_in: None }))
                }
                // The compacted text has other line numbers.
                Err(error) if request.is_by_line() || matches!(error, Error::Aborted) => Err(error),
                Err(error) => {
                    let remark = format!("; as compacted. The original: {error}");
                    own_page().map(|page| (page, Origin { remark, found_in: None })).map_err(|_| error)
                }
            };
        }
        let mut miss = match own_page() {
            Ok(page) => return Ok((page, Origin::default())),
            Err(miss) => miss,
        };
        // A search may have found this entry by text that only an original holds.
        let is_search = entry.tool_result().is_some() && request.text_search.is_some();
        let is_exact = is_exact && (request.secrets == Secrets::Shown || !entry.tool_name().is_some_and(is_own_tool));
        for handle in if is_search { handles_in(text) } else { Vec::new() } {
            match self.original(handle, is_exact, max_chars) {
                Ok(page) => {
                    return Ok((
                        page,
                        Origin { remark: format!("; in the original, {handle}"), found_in: Some(handle) },
                    ));
                }
                Err(gone @ Error::NotFound(_)) => miss = gone,
                Err(_) => {}
            }
        }
        Err(miss)
    }

    /// The nearest entries on each side that a search could find.
    fn neighbours(&self, target: &Located) -> Result<(Vec<Node>, Vec<Node>)> {
        let (wanted_before, wanted_after) = self.request.neighbours();
        if wanted_before + wanted_after == 0 {
            return Ok(Default::default());
        }
        let session = &self.scan.sessions()[target.session];
        let tree = tree_of(session, self.scan.cancel())?;
        let branch = (self.request.scope == Scope::Branch).then(|| {
            let current = tree.branch(self.request.leaf.as_deref().filter(|_| target.session == 0));
            current.filter(|it| it.position(target.offset).is_some()).or_else(|| tree.branch_through(target.offset))
        });
        let branch = branch.flatten().unwrap_or_else(|| tree.into_all());
        let Some(at) = branch.position(target.offset) else { return Ok(Default::default()) };
        let says_something = |node: &&Node| {
            let line = session.read_line(node.offset, node.bytes()).unwrap_or_default();
            session
                .agent
                .entry(&line)
                .is_some_and(|entry| entry.role().is_some() && !searchable_text(&entry).is_empty())
        };
        let earlier = &branch.nodes()[..at];
        let later = &branch.nodes()[at + 1..];
        let mut before: Vec<Node> = earlier.iter().rev().filter(says_something).take(wanted_before).copied().collect();
        before.reverse();
        Ok((before, later.iter().filter(says_something).take(wanted_after).copied().collect()))
    }

    fn neighbour(&self, index: usize, node: &Node, max_chars: usize) -> Option<String> {
        let session = &self.scan.sessions()[index];
        let is_exact = self.is_exact(index, node.offset);
        let line = session.read_line(node.offset, node.bytes()).ok()?;
        let entry = session.agent.entry(&line).filter(|entry| entry.role().is_some())?;
        let text = self.text_of(&entry, is_exact, |name| !is_own_tool(name));
        let total = char_count(&text);
        let rest = if total > max_chars { format!("\n[first {max_chars} of {total} chars]") } else { String::new() };
        Some(format!("[{}]\n{}{rest}", heading(&entry), self.start_of(&text, max_chars, is_exact)))
    }
}

/// Where a page is from, if not from the entry itself.
#[derive(Default)]
struct Origin {
    remark: String,
    /// Offsets then belong to this handle, and not to the entry's id.
    found_in: Option<Handle>,
}

fn heading(entry: &Entry) -> String {
    let failed = if entry.tool_result().is_some_and(|result| result.is_error) { ", failed" } else { "" };
    format!(
        "{} {}{failed}",
        entry.id(),
        describe(entry.role().unwrap_or(Role::Custom), entry.tool_name(), &entry.timestamp)
    )
}

fn images(entry: &Entry) -> Vec<Image> {
    let image = |block: &Block| match block {
        Block::Image { mime_type, data } => Some(Image { mime_type: mime_type.to_string(), data: data.to_string() }),
        _ => None,
    };
    entry.blocks().iter().filter_map(image).collect()
}
