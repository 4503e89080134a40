//! pi's sessions, in formats 1 to 3: where they are, and what a line shows without being read whole.

use std::fmt;
use std::path::{Path, PathBuf};

use serde::Deserializer as _;
use serde::de::{IgnoredAny, MapAccess, Visitor};

use super::pi_entries::{self, Record, text};
use crate::session::entry::{Entry, Role};
use crate::session::folders::Lookup;
use crate::session::format::{Format, Guess, Header, Holds, Links, Name, Parent, link, string_after};
use crate::session::json::JsonText;

pub struct Pi;

/// What pi calls the folder of a working directory's sessions.
fn folder_name(cwd: &str) -> String {
    let path = cwd.strip_prefix(['/', '\\']).unwrap_or(cwd);
    format!("--{}--", path.replace(['/', '\\', ':'], "-"))
}

/// The `sessionDir` of the settings in `folder`. A damaged file is pi's to complain about.
fn session_dir_in(folder: &Path) -> Option<String> {
    let text = std::fs::read(folder.join("settings.json")).ok()?;
    let settings: serde_json::Value = serde_json::from_slice(&text).ok()?;
    settings["sessionDir"].as_str().map(str::to_owned)
}

impl Format for Pi {
    fn folders(&self, lookup: &Lookup) -> Vec<PathBuf> {
        let cwd = Path::new(lookup.cwd);
        let sessions = lookup.pi_home.join("sessions");
        let mut folders =
            if lookup.all_projects { vec![sessions] } else { lookup.project_folders(&sessions, folder_name) };
        let chosen = lookup
            .variable("PI_CODING_AGENT_SESSION_DIR")
            .or_else(|| session_dir_in(&cwd.join(".pi")))
            .or_else(|| session_dir_in(lookup.pi_home))
            .filter(|folder| !folder.is_empty());
        folders.extend(chosen.map(|folder| cwd.join(lookup.expanded(&folder))));
        folders
    }

    fn header(&self, line: &[u8]) -> Option<Header> {
        let record = serde_json::from_slice::<Record>(line).ok().filter(|record| &*record.kind == "session")?;
        Some(Header {
            id: record.id.0.into_owned(),
            cwd: record.cwd.text().map(|cwd| cwd.0.into_owned()),
            ..Header::default()
        })
    }

    fn entry<'a>(&self, line: &'a [u8]) -> Option<Entry<'a>> {
        pi_entries::entry(line)
    }

    /// Stops after the two ids, which pi writes before the message.
    fn links(&self, line: &[u8]) -> Option<Links> {
        if let Some((id, parent, _)) = usual_start(line) {
            return Some(Links { id: Some(link(id)), parent: Parent::Id(link(parent)), ..Links::default() });
        }
        let mut head = Head::default();
        // serde reports the unread rest as an error; `is_read` says whether we got what we need.
        let _ = serde_json::Deserializer::from_slice(line).deserialize_map(&mut head);
        (head.is_read && !head.is_header).then_some(head.links)
    }

    fn guess(&self, line: &[u8]) -> Guess {
        let role = || {
            if let start @ 1.. = self.envelope_bytes(line) {
                return Some(string_after(&line[start..], br#"{"role":""#)?.0);
            }
            let rest = usual_start(line).map(|start| start.2).or(line.strip_prefix(br#"{"type":"message""#))?;
            Some(string_after(string_after(rest, br#","timestamp":""#)?.1, br#","message":{"role":""#)?.0)
        };
        match role() {
            Some(b"user") if memchr::memmem::find(line, b"<task-notification>").is_none() => Guess::Role(Role::User),
            Some(b"assistant") => Guess::Role(Role::Assistant),
            Some(b"toolResult") => Guess::Role(Role::ToolResult),
            _ => Guess::Unknown,
        }
    }

    /// pi's ids and times have one length, so its message nearly always starts at one place.
    fn envelope_bytes(&self, line: &[u8]) -> usize {
        const USUAL: &str = r#"{"type":"message","id":"12345678","parentId":"12345678","timestamp":"2026-01-01T00:00:00.000Z","message":"#;
        let is_usual = line.get(..USUAL.len()).is_some_and(|start| {
            start.starts_with(br#"{"type":"message","id":""#) && start.ends_with(br#"Z","message":"#)
        });
        if is_usual { USUAL.len() } else { 0 }
    }

    fn holds(&self, key: &[u8]) -> Holds {
        match key {
            b"message" | b"content" | b"text" | b"thinking" | b"name" | b"errorMessage" => Holds::Text,
            b"arguments" => Holds::Arguments,
            _ => Holds::Other,
        }
    }

    fn name(&self, line: &[u8]) -> Option<Name> {
        let record = (self.guess(line) == Guess::Unknown).then(|| serde_json::from_slice::<Record>(line).ok())??;
        (&*record.kind == "session_info")
            .then(|| Name { text: text(&record.name).to_string(), is_chosen_by_user: true })
    }
}

/// The id, the parent's id and the rest of a message that is spelled as pi spells it.
fn usual_start(line: &[u8]) -> Option<(&[u8], &[u8], &[u8])> {
    let (id, rest) = string_after(line, br#"{"type":"message","id":""#)?;
    let (parent, rest) = string_after(rest, br#","parentId":""#)?;
    Some((id, parent, rest))
}

#[derive(Default)]
struct Head {
    links: Links,
    is_header: bool,
    is_read: bool,
}

impl<'de> Visitor<'de> for &mut Head {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a session entry")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        while self.links.id.is_none() || matches!(self.links.parent, Parent::Previous) {
            let Some(key) = map.next_key::<JsonText>()? else { break };
            match &*key {
                "type" => self.is_header = &*map.next_value::<JsonText>()? == "session",
                "id" => self.links.id = Some(link(map.next_value::<JsonText>()?.as_bytes())),
                "parentId" => {
                    self.links.parent = map
                        .next_value::<Option<JsonText>>()?
                        .map_or(Parent::Root, |id| Parent::Id(link(id.as_bytes())));
                }
                _ => drop(map.next_value::<IgnoredAny>()?),
            }
        }
        self.is_read = true;
        Ok(())
    }
}
