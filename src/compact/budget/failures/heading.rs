//! The line that starts a test's report. A filter's `failure` key marks those of a known runner. Others are
//! known by their wording, which also serves a runner that has no filter.

use crate::compact::document::{Document, Role};
use crate::compact::pattern::pattern;

/// How surely a line starts the report of a failed test.
#[derive(Clone, Copy, PartialEq)]
pub enum Heading {
    /// A filter's `failure` key matched it.
    Known,
    /// It says that a test failed.
    Verdict,
    /// It only names a failed test, as a summary does.
    Mention,
    /// It is nothing but the name of a test that is known to have failed.
    Title,
    /// It says that a test starts, whatever becomes of it.
    Start,
    /// Any list can look like this, so it counts only above a message.
    Item,
}

impl Heading {
    pub fn says_failed(self) -> bool {
        matches!(self, Self::Known | Self::Verdict | Self::Mention | Self::Title)
    }
}

/// `None` for any other line, and for one that is not shown.
pub fn heading_at(document: &Document, at: usize) -> Option<Heading> {
    let wordings = pattern!(
        r"^\s*(?:✖ |✘ |✗ |\[-\] |not ok \d|--- FAIL: |\(fail\) |FAIL  \S|Failed \S+ \[|# +Failed test )",
        r"^(?:FAIL|FAILED|FAILURE):? +\S|^---- .+ stdout ----$|^\[  FAILED  \] \D|^ +(?:FAIL|SIG[A-Z]+|TIMEOUT) \[",
        r"\S FAILED(?: \(.{1,12}\))?$|\*\*\* FAILED \*\*\*|\| FAIL \|$|Test +#\d+: .*\*\*\*",
        r"^=== (?:RUN|CONT|NAME) |^\[ RUN      \] |^ +Scenario(?: Outline)?: ",
        r"^_{2,} \S.* _{2,}$|^ {0,8}\d+\) \S|^\s*● |^\S.* => \S+:\d+:\d+$",
    );
    // One for each of the wordings.
    const KINDS: [Heading; 5] = [Heading::Verdict, Heading::Verdict, Heading::Verdict, Heading::Start, Heading::Item];
    let line = document.shown(at)?;
    match document.role(at) {
        Role::Failure => Some(Heading::Known),
        Role::Mention => Some(Heading::Mention),
        // A failure's own output may look like anything.
        _ if document.heading(at).is_some_and(|heading| document.role(heading) == Role::Failure) => None,
        _ => wordings.which(line).map(|wording| KINDS[wording]),
    }
}

/// A heading without its marks, its time and what it says of the outcome.
pub fn name_in(heading: &str) -> &str {
    let opening = pattern!(
        r"^\s*(?:\[gw\d+\] \[ *\d+%\] )?(?:FAIL(?:ED)?:? |ERROR:? |--- FAIL: |=== \w+ |\[ +[A-Z]+ +\] |\(fail\) |[✖✘✗✕×] (?:\[fail\]: )?|test )?\s*"
    );
    let closing = pattern!(r" - .*| \.\.\. [A-Z]+$| (?:FAILED|ERROR)(?: +\[ *\d+%\])?$| [(\[]?[0-9.]+ ?m?s[)\]]?$");
    let name = &heading[opening.find(heading).map_or(0, |found| found.end)..];
    name[..closing.find(name).map_or(name.len(), |found| found.start)].trim_end()
}
