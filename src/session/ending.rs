//! What pi puts around a tool's output: a footer that says it was cut, then a command's status line.
//! Nothing else reads these forms.

use regex::regex;

/// No footer or status line is longer, which spares the patterns an output's huge last line.
const LONGEST_LINE: usize = 4_600;
/// Opens an MCP result or a codemode script's output whose middle pi cut out.
const MIDDLE_CUT_HEADER: &str = "Warning: truncated output (original token count: ";

/// How a command failed. pi reports no success.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Exited(i64),
    TimedOut,
    Aborted,
    Killed,
}

impl Status {
    fn of(line: &str) -> Option<Self> {
        match line.strip_prefix("Command ")? {
            "aborted" => Some(Self::Aborted),
            "terminated without an exit code" => Some(Self::Killed),
            rest if rest.starts_with("timed out after ") => Some(Self::TimedOut),
            rest => rest.strip_prefix("exited with code ")?.parse().ok().map(Self::Exited),
        }
    }
}

/// `body`, `footer` and `status_line` together are the whole text. The last two are empty, or start
/// with the blank line before them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ending<'a> {
    pub body: &'a str,
    pub footer: &'a str,
    pub status_line: &'a str,
    pub status: Option<Status>,
}

/// What pi shows of an output whose middle it cut out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ends<'a> {
    pub start: &'a str,
    pub end: &'a str,
}

impl<'a> Ending<'a> {
    /// Splits the result of any tool but `read`.
    pub fn of(text: &'a str) -> Self {
        // A command that printed nothing before it was stopped leaves the status line alone.
        let (rest, status_line) = if is_status(text) { ("", text) } else { split_last_paragraph(text, is_status) };
        let (body, footer) = split_last_paragraph(rest, is_footer);
        Self { body, footer, status_line, status: Status::of(status_line.trim_start()) }
    }

    /// Splits the result of `read`. `body` is the file's own text, and a footer says that the file goes on.
    pub fn of_read(text: &'a str) -> Self {
        // pi shows nothing of a file whose first line alone is too long.
        let is_refusal = text.len() <= LONGEST_LINE && regex!(r"^\[Line [0-9]+ is .* limit\. .*\]$").is_match(text);
        let (body, footer) = if is_refusal { ("", text) } else { split_last_paragraph(text, is_read_footer) };
        Self { body, footer, status_line: "", status: None }
    }

    /// The text as pi would report it for a command that exited so.
    pub fn with_exit_code(text: &str, code: i64) -> String {
        format!("{text}\n\nCommand exited with code {code}")
    }

    /// The file that the footer names. A command can print a lookalike, so check it before reading.
    pub fn full_output(&self) -> Option<&'a str> {
        let named = regex!(r"(?:\[|\. )Full output: (.+?)(?: \(read (?:it )?with offset/limit\))?\]$");
        Some(named.captures(self.footer)?.get(1)?.as_str())
    }

    /// For an MCP result or a codemode script's output that pi cut. Of a command's, pi shows only the end.
    pub fn ends(&self) -> Option<Ends<'a>> {
        let (_, shown) = self.body.strip_prefix(MIDDLE_CUT_HEADER)?.split_once("\n\n")?;
        // The text may quote such a note, and pi's own is the one in the middle.
        let notes = regex!("…[0-9]+ (?:chars|tokens) truncated…").find_iter(shown);
        let note = notes.min_by_key(|note| (note.start() + note.end()).abs_diff(shown.len()))?;
        Some(Ends { start: &shown[..note.start()], end: &shown[note.end()..] })
    }
}

fn is_footer(line: &str) -> bool {
    let of_shell = regex!(r"^\[Showing (?:lines|last) .*\]$");
    let of_search = regex!(r"^\[.*(?:limit reached|lines truncated).*\]$");
    let of_script = regex!(r"^\[(?:Full output: .* with offset/limit\)|Could not save the full output: .*)\]$");
    line.starts_with('[') && (of_shell.is_match(line) || of_search.is_match(line) || of_script.is_match(line))
}

fn is_read_footer(line: &str) -> bool {
    line.starts_with('[') && regex!(r"^\[(?:Showing lines |[0-9]+ more lines ).*offset=[0-9]+.*\]$").is_match(line)
}

fn is_status(line: &str) -> bool {
    Status::of(line).is_some() && line.len() <= LONGEST_LINE && !line.contains('\n')
}

fn split_last_paragraph(text: &str, is_wanted: impl Fn(&str) -> bool) -> (&str, &str) {
    match text.rsplit_once('\n') {
        Some((rest, line)) if rest.ends_with('\n') && line.len() <= LONGEST_LINE && is_wanted(line) => {
            text.split_at(rest.len() - 1)
        }
        _ => (text, ""),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn the_footer_and_the_status_are_read() {
        let ending = Ending::of("out\n\n[Showing lines 8-9 of 9. Full output: /t/a.log]\n\nCommand exited with code 2");
        assert_eq!((ending.body, ending.status), ("out", Some(Status::Exited(2))));
        assert_eq!(ending.full_output(), Some("/t/a.log"));
        assert_eq!(Ending::of("Command timed out after 5 seconds").status, Some(Status::TimedOut));
        assert_eq!(Ending::of("quoted:\nCommand aborted").status, None);
    }

    #[test]
    fn a_read_is_the_files_text_and_at_most_a_footer() {
        for footer in [
            "[Showing lines 1-2 of 9 (50.0KB limit). Use offset=3 to continue.]",
            "[7 more lines in file. Use offset=3 to continue.]",
        ] {
            assert_eq!(Ending::of_read(&format!("a\nb\n\n{footer}")).body, "a\nb");
        }
        assert_eq!(Ending::of_read("[Line 1 is 60.0KB, exceeds 50.0KB limit. Use bash: sed -n '1p' a]").body, "");
        for file in ["a\n\nCommand aborted", "a\n\n[rate limit reached]", "[Line 1] says hello"] {
            assert_eq!(Ending::of_read(file).body, file);
        }
    }

    #[test]
    fn an_output_with_its_middle_cut_out_gives_its_ends_and_its_file() {
        for (unit, advice) in [("chars", "read it with"), ("tokens", "read with")] {
            let text = format!(
                "{MIDDLE_CUT_HEADER}9)\nTotal output lines: 3\n\nfirst…5 {unit} truncated…last\n\n\
                [Full output: /t/a (1).txt ({advice} offset/limit)]"
            );
            let ending = Ending::of(&text);
            assert_eq!(ending.ends(), Some(Ends { start: "first", end: "last" }));
            assert_eq!(ending.full_output(), Some("/t/a (1).txt"));
        }
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(256))]

        #[test]
        fn the_parts_make_the_whole(text in r"(\n|\n\n|é|Command aborted|\[Showing last 1\]){0,6}") {
            let ending = Ending::of(&text);
            prop_assert_eq!([ending.body, ending.footer, ending.status_line].concat(), text);
        }
    }
}
