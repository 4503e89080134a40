//! Tells from a file's start which agent wrote it.

use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use memchr::memmem;

use super::agent::Agent;
use super::format::Header;
use super::json::{BOM, is_json};
use crate::{AtPath, Error, Result};

/// The line that tells the format has to be within this many bytes, and this many records of unknown
/// kinds. They keep a large file that is no session from being read to its end.
const HEADER_WINDOW: u64 = 4 << 20;
const UNKNOWN_OPENING_LINES: usize = 16;

/// The agent that wrote `source` and what its first records say, or an error that names why it is no session.
pub(super) fn read_header(source: impl Read, path: &Path) -> Result<(Agent, Header)> {
    let refuse = |cause: &str| Err(Error::invalid(format!("{} {cause}.", path.display())));
    let mut reader = BufReader::with_capacity(4_096, source.take(HEADER_WINDOW));
    match reader.fill_buf().at(path)? {
        [] => return refuse("is not a session: it is empty"),
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [b'{', 0, ..] | [0, b'{', ..] => {
            return refuse("is UTF-16, and sessions are UTF-8: save it again as UTF-8");
        }
        start if start.starts_with(b"[{") || start.starts_with(b"[\n") || start.starts_with(b"[\r") => {
            return refuse("is a JSON array, and a session has one JSON object on each line");
        }
        start if memmem::find(start, b"}\r{").is_some() && !start.contains(&b'\n') => {
            return refuse("has lines that end in CR alone: save it again with LF or CRLF");
        }
        _ => {}
    }
    let mut partial = None;
    let mut objects = 0;
    for line in reader.split(b'\n') {
        let line = line.at(path)?;
        let line = line.strip_prefix(BOM).unwrap_or(&line).trim_ascii();
        match Agent::ALL.into_iter().find_map(|agent| Some((agent, agent.format().header(line)?))) {
            Some((agent, header)) if !header.is_partial => return Ok((agent, header)),
            Some(found) => partial = Some(found),
            None => objects += usize::from(line.starts_with(b"{") && is_json(line)),
        }
        if objects > UNKNOWN_OPENING_LINES && partial.is_none() {
            break;
        }
    }
    let cause = match objects {
        0 => "no line at its start is a JSON object",
        _ => "its first records are of none of their formats",
    };
    let others = Agent::ALL.map(Agent::title)[1..].join(" or ");
    partial.map_or_else(|| refuse(&format!("is not a pi session, nor one of {others}: {cause}")), Ok)
}
