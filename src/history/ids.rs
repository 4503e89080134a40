//! Finds entries and sessions by id.

use std::collections::BTreeSet;

use regex::bytes::Regex;

use crate::session::{Body, Role, Scan, Session};
use crate::text::cut::{head, one_line};
use crate::text::redact::redact_part;
use crate::{Error, Result};

/// Enough to list the candidates of an ambiguous prefix, and to bound memory for a short one.
const MAX_LOCATED: usize = 256;
/// No agent writes a longer id, and the id is compiled into a pattern.
const MAX_ID_CHARS: usize = 200;
const MAX_LISTED: usize = 10;
/// A shorter part of a session's id is more likely a mistyped entry id.
const LEAST_SESSION_ID_CHARS: usize = 6;

/// Where an entry is.
pub struct Located {
    pub session: usize,
    pub offset: u64,
    pub bytes: usize,
    pub id: String,
    role: Option<Role>,
    /// Equal for the copies that forks make.
    fingerprint: u64,
    opening: String,
}

/// The entries whose id starts with one of `prefixes`, in file order, without copies.
pub fn locate(scan: &Scan, prefixes: &[&str]) -> Result<Vec<Located>> {
    let spellings: Vec<String> = prefixes.iter().map(|prefix| regex::escape(prefix)).collect();
    let opens_string = Regex::new(&format!("\"(?:{})", spellings.join("|")))
        .map_err(|error| Error::invalid(format!("Unusable id: {error}")))?;
    let is_wanted = |id: &str| prefixes.iter().any(|prefix| id.starts_with(prefix));

    let mut located: Vec<Located> = Vec::new();
    scan.run(
        || opens_string.clone(),
        |opens_string, session, lines| {
            let agent = scan.sessions()[session].agent;
            let may_be_wanted =
                |line: &[u8]| opens_string.is_match(line) || agent.implied_id(line).is_some_and(|id| is_wanted(&id));
            let found = lines.filter(|line| may_be_wanted(line.bytes)).filter_map(|line| {
                let entry = agent.entry(line.bytes).filter(|entry| !matches!(entry.body, Body::Header))?;
                let id = Some(entry.id().into_owned()).filter(|id| is_wanted(id))?;
                let role = entry.role();
                let text = entry.text(|_| true);
                let opening = one_line(&redact_part(&text, 0..head(&text, 400).len()), 60);
                Some(Located {
                    session,
                    offset: line.offset,
                    bytes: line.bytes.len(),
                    id,
                    role,
                    fingerprint: entry.fingerprint(&scan.sessions()[session]),
                    opening,
                })
            });
            found.collect::<Vec<_>>()
        },
        |_, found| {
            for entry in found {
                let has_room = located.len() < MAX_LOCATED || prefixes.contains(&entry.id.as_str());
                if has_room
                    && !located.iter().any(|known| known.fingerprint == entry.fingerprint && known.id == entry.id)
                {
                    located.push(entry);
                }
            }
        },
    )?;
    Ok(located)
}

/// The one entry that an id, a prefix or `id@session` means.
pub fn resolve(scan: &Scan, id: &str) -> Result<Located> {
    let id = id.trim();
    let (prefix, session) = id.split_once('@').unwrap_or((id, ""));
    if prefix.is_empty() || id.len() > MAX_ID_CHARS {
        return Err(Error::invalid("entryId must be an entry id, a prefix of one, or a handle."));
    }
    let sessions = scan.sessions();
    let mut found = match sessions.iter().position(|it| !session.is_empty() && it.id == session) {
        // Looking only there also finds the copy that a fork made.
        Some(index) => {
            let own = locate(&Scan::new(&sessions[index..=index], scan.cancel()), &[prefix])?;
            own.into_iter().map(|entry| Located { session: index, ..entry }).collect()
        }
        None => locate(scan, &[prefix])?,
    };
    found.retain(|entry| sessions[entry.session].id.starts_with(session));
    if found.iter().any(|entry| entry.id == prefix) {
        found.retain(|entry| entry.id == prefix);
        if found.iter().all(|entry| entry.role.is_none()) {
            return Err(Error::invalid(format!("Entry {prefix} is not part of the conversation, so it is not shown.")));
        }
    }
    found.retain(|entry| entry.role.is_some());
    // As in pi, the later of two entries with one id in one file counts.
    found.reverse();
    found.dedup_by(|earlier, later| (earlier.session, &earlier.id) == (later.session, &later.id));
    if found.len() <= 1 {
        let message =
            || format!("No entry, handle or session matches \"{}\". history_search lists entry ids.", one_line(id, 80));
        return found.pop().ok_or_else(|| Error::not_found(message()));
    }

    let listed = found.iter().rev().take(MAX_LISTED).map(|entry| {
        let is_shared = found.iter().filter(|other| other.id == entry.id).count() > 1;
        let session = if is_shared { format!("@{}", sessions[entry.session].id) } else { String::new() };
        format!("\n{}{session} {}: {}", entry.id, entry.role.map_or("", Role::name), entry.opening)
    });
    let more = if found.len() > MAX_LISTED { "\n…" } else { "" };
    Err(Error::invalid(format!("\"{id}\" is ambiguous. Candidates:{}{more}", listed.collect::<String>())))
}

/// The session with this id, or else the only one whose id starts or ends so.
pub fn session_named<'a>(sessions: &'a [Session], id: &str) -> Result<Option<&'a Session>> {
    let id = id.trim();
    let is_exact = sessions.iter().any(|session| session.id == id);
    let is_part = |whole: &str| id.len() >= LEAST_SESSION_ID_CHARS && (whole.starts_with(id) || whole.ends_with(id));
    let named: Vec<&Session> =
        sessions.iter().filter(|it| if is_exact { it.id == id } else { is_part(&it.id) }).collect();
    let ids: BTreeSet<&str> = named.iter().map(|session| session.id.as_str()).collect();
    if ids.len() > 1 {
        let listed: Vec<String> = ids.iter().take(MAX_LISTED).map(|id| one_line(id, MAX_ID_CHARS)).collect();
        return Err(Error::invalid(format!("\"{id}\" is ambiguous. Sessions:\n{}", listed.join("\n"))));
    }
    // Several files may carry one id: a sub-agent's, a copy, or one that a later file has replaced.
    Ok(named.into_iter().max_by_key(|it| (!it.is_subagent, !it.is_superseded, it.modified)))
}
