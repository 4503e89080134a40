//! The progress that build tools and installers report on their way. Results and errors never match.

use super::pattern::{ALARM, Pattern, has_any, pattern};
use super::sheet::Sheet;

struct Tool {
    /// The patterns apply to an output that has any of this text.
    signs: &'static [&'static str],
    progress: Pattern,
}

static CARGO: Tool = Tool {
    signs: &["   Compiling ", "    Checking ", "  Downloaded ", "rustc --explain"],
    progress: Pattern::any(&[
        r"^ +(?:Compiling|Checking|Downloaded|Downloading|Fresh|Documenting) \S+ v\d",
        r"^ +(?:Downloading crates \.\.\.|Updating .* index|Blocking waiting for file lock.*)$",
        r"^(?:Some errors have detailed explanations|For more information about (?:an|this) error, try)",
        r"^warning: build failed, waiting for other jobs",
    ]),
};

static MAKE: Tool = Tool {
    signs: &["] Building ", "] Compiling ", "] Built target", "Leaving directory", "-- Detecting ", "  CC ", "  CXX "],
    progress: Pattern::any(&[
        r"^\[ *(?:\d+%|\d+/\d+)\] (?:Building|Compiling|Generating|Scanning|Automatic) ",
        r"^g?make(?:\[\d+\])?: Leaving directory ",
        r"^g?make\[\d+\]: Nothing to be done for ",
        r"^-- (?:Detecting |Check for working .* - (?:skipped|works)$|(?:Configuring|Generating) done|Up-to-date: )",
        r"^-- (?:Looking for|Performing Test) \S+(?: - (?:found|Success))?$",
        r"^(?:Scanning|Consolidate compiler generated) dependencies of target ",
        r"^  (?:CC|CXX|AR|AS) +\S+$",
    ]),
};

static NPM: Tool = Tool {
    signs: &["npm ", "Progress: resolved", "] Resolving packages"],
    progress: Pattern::any(&[
        r"^npm (?:http (?:fetch \w+ [23]\d\d|cache)|timing|sill|silly|verb|verbose) ",
        r"^npm notice(?: (?:New \w+ version|Changelog:|To update run).*)?$",
        r"^npm (?:error|ERR!|warn)\s*$",
        r"^(?:\d+ packages? (?:is|are) looking for funding|  run `npm fund` for details)$",
        r"^Progress: resolved \d+.*\d$",
        r"^\[\d/\d\] (?:Resolving|Fetching|Linking|Building) ",
    ]),
};

static PIP: Tool = Tool {
    signs: &["Collecting ", "Requirement already satisfied"],
    progress: Pattern::any(&[
        r"^\s*Collecting [\w.\[\],-]+(?:[<>=!~]\S*)?(?: \(from .*\))?$",
        r"^\s*(?:Downloading|Using cached) \S+ \([0-9.]+ (?:[kMG]B|bytes)\)$",
        r"^\s+[━╸╺ ]+ [0-9.]+/[0-9.]+ ",
        r"^Requirement already satisfied: .*\(from [^-]",
        r"^\s*(?:Installing (?:build|backend) dependencies|Getting requirements to build|Preparing \w*\s?metadata|Building wheel for).*(?:started|done'?)$",
        r"^\s*(?:Installing collected packages:|Created wheel for|Stored in directory:|Obtaining dependency information) ",
        r"^\[notice\] (?:A new release of pip|To update, run)",
    ]),
};

static GO: Tool = Tool { signs: &["go: downloading "], progress: Pattern::any(&[r"^go: downloading \S+ v\S+$"]) };

static MAVEN: Tool = Tool {
    signs: &["[INFO] "],
    progress: Pattern::any(&[
        r"^\[(?:INFO|ERROR|WARNING)\] ?$",
        r"^\[INFO\] (?:-{3,}(?:[<\[ ].*[>\] ]-{3,})?|Scanning for projects\.\.\.)$",
        r"^\[INFO\] (?:skip non existing|Changes detected|Nothing to compile|Copying \d+ resource|Finished at:|Using '\S+' encoding)",
        r"^\[INFO\] (?:Compiling|Recompiling the module) .*(?:source files? .*|\.)$",
        r"^(?:\[INFO\] )?Download(?:ing|ed) from \S+: ",
        r"^\[ERROR\] (?:-> \[Help \d\]|\[Help \d\] http|To see the full stack trace|Re-run Maven using|Please refer to dump files|For more information about the errors)",
    ]),
};

static GRADLE: Tool = Tool {
    signs: &["> Task :"],
    progress: Pattern::any(&[
        r"^> Task \S+(?: (?:UP-TO-DATE|NO-SOURCE|FROM-CACHE|SKIPPED))?$",
        r"^(?:\* Try:$|> Run with --|> Get more help at |Starting a Gradle Daemon)",
    ]),
};

static DOTNET: Tool = Tool {
    signs: &["Determining projects to restore"],
    progress: Pattern::any(&[r"^  (?:Determining projects to restore|All projects are up-to-date|Restored \S+proj )"]),
};

static APT: Tool = Tool {
    signs: &["Reading package lists", "Preparing to unpack "],
    progress: Pattern::any(&[
        r"^(?:Get|Hit):\d+ ",
        r"^(?:Selecting previously unselected|Preparing to unpack|Unpacking|Processing triggers for|\(Reading database) ",
        r"^(?:Reading package lists|Building dependency tree|Reading state information)",
    ]),
};

static DOCKER: Tool = Tool {
    signs: &["load build definition", ": Pulling fs layer"],
    progress: Pattern::any(&[
        r"^#\d+ (?:DONE [0-9.]+s$|CACHED$|(?:extracting )?sha256:\w+ |transferring \w+: )",
        r"^[0-9a-f]{12}: (?:Pulling fs layer|Waiting|Verifying Checksum|Download complete|Pull complete|Already exists)$",
    ]),
};

static TOOLS: &[&Tool] = &[&CARGO, &MAKE, &NPM, &PIP, &GO, &MAVEN, &GRADLE, &DOTNET, &APT, &DOCKER];

/// So many lines that start with a verb of progress are noise from any tool.
const FEWEST_STEPS: usize = 15;

pub fn drop_progress(text: &str) -> Option<String> {
    let tools: Vec<_> = TOOLS.iter().filter(|tool| has_any(text, tool.signs)).collect();
    let has_commands = has_any(text, &[" -c "]);
    let compile = pattern!(r"^(?:libtool: compile: +|ccache )?\S*(?:cc|[gc]\+\+|clang|clang\+\+)(?:-\d+)? (?:.* )?-c ");
    let step = pattern!(
        r"^\s*(?:[-*>] |\[ *\d+ ?(?:/ ?\d+|% ?)\] )?(?i-u:downloading|downloaded|fetching|compiling|building|extracting|inflating|copying|resolving):? \S"
    );
    let (mut sheet, mut has_shown_flags) = (Sheet::new(text), false);
    let (mut steps, mut last_package) = (Vec::new(), None);
    for at in 0..sheet.last_with_text() {
        let line = sheet.line(at);
        // The first compiler command stays, to show the flags.
        let repeats_flags = has_commands && compile.is_match(line) && std::mem::replace(&mut has_shown_flags, true);
        if repeats_flags || tools.iter().any(|tool| tool.progress.is_match(line)) {
            sheet.drop(at);
            last_package = if line.starts_with("Collecting ") { Some(at) } else { last_package };
        } else if step.is_match(line) && !ALARM.is_match(line) && !ALARM.is_match(sheet.line(at + 1)) {
            steps.push(at);
        } else if let Some(package) = last_package.take_if(|_| ALARM.is_match(line)) {
            // pip's errors often leave out which package it was working on.
            sheet.replace(package, sheet.line(package));
        }
    }
    if steps.len() >= FEWEST_STEPS {
        sheet.cut_between_ends(&steps);
    }
    sheet.finish()
}
