//! The progress that build tools and installers report on their way. Results and errors stay.

use rustc_hash::{FxHashMap, FxHashSet};

use super::pattern::{ALARM, Pattern, has_any, pattern, raises_alarm};
use super::runners::details;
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
        r"^\[(?:INFO|WARNING)\] ?$",
        r"^\[INFO\] (?:-{3,}(?:[<\[ ].*[>\] ]-{3,})?|Scanning for projects\.\.\.)$",
        r"^\[INFO\] (?:skip non existing|Changes detected|Nothing to compile|Copying \d+ resource|Finished at:|Using '\S+' encoding)",
        r"^\[INFO\] (?:Compiling|Recompiling the module) .*(?:source files? .*|\.)$",
        r"^(?:\[INFO\] )?Download(?:ing|ed) from \S+: ",
    ]),
};

static GRADLE: Tool = Tool {
    signs: &["> Task :"],
    progress: Pattern::any(&[
        r"^> Task \S+(?: (?:UP-TO-DATE|FROM-CACHE))?$",
        // Any other task that did not run may be the one that was wanted.
        r"^> Task \S+Resources NO-SOURCE$",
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

/// Stock advice that speaks of errors and reports none.
static ADVICE: Pattern = Pattern::any(&[
    r"^(?:Some errors have detailed explanations|For more information about (?:an|this) error, try)",
    r"^warning: build failed, waiting for other jobs",
    r"^(?:npm (?:error|ERR!|warn)|\[ERROR\])\s*$",
    r"^\[ERROR\] (?:-> \[Help \d\]|\[Help \d\] http|To see the full stack trace|Re-run Maven using|Please refer to dump files|For more information about the errors)",
]);

/// So many lines that start with a verb of progress are noise from any tool.
const FEWEST_STEPS: usize = 15;
/// A word or a wording is routine if this many steps have it.
const FEWEST_ALIKE: usize = 5;

pub fn drop_progress(text: &str) -> Option<String> {
    let tools: Vec<_> = TOOLS.iter().filter(|tool| has_any(text, tool.signs)).collect();
    let has_commands = has_any(text, &[" -c "]);
    let compile = pattern!(r"^(?:libtool: compile: +|ccache )?\S*(?:cc|[gc]\+\+|clang|clang\+\+)(?:-\d+)? (?:.* )?-c ");
    let (mut sheet, mut has_shown_flags) = (Sheet::new(text), false);
    let in_details = details::find(text, &sheet);
    let blamed = if has_commands { blamed_files(&sheet) } else { FxHashSet::default() };
    let (mut steps, mut last_package) = (Vec::new(), None);
    for at in (0..sheet.last_with_text()).filter(|&at| !in_details[at]) {
        let line = sheet.line(at);
        // The first compiler command stays, to show the flags, and so does one that failed.
        let repeats_flags = has_commands
            && compile.is_match(line)
            && std::mem::replace(&mut has_shown_flags, true)
            && !files_in(line).any(|file| blamed.contains(file));
        let is_progress = repeats_flags || tools.iter().any(|tool| tool.progress.is_match(line));
        if (is_progress && !raises_alarm(line)) || (!tools.is_empty() && ADVICE.is_match(line)) {
            sheet.drop(at);
            last_package = if line.starts_with("Collecting ") { Some(at) } else { last_package };
        } else if is_step(line) && !raises_alarm(line) && !raises_alarm(sheet.line(at + 1)) {
            steps.push(at);
        } else if let Some(package) = last_package.take_if(|_| ALARM.is_match(line)) {
            // pip's errors often leave out which package it was working on.
            sheet.replace(package, sheet.line(package));
        }
    }
    if steps.len() >= FEWEST_STEPS {
        by_wording(&sheet, &steps)
            .filter(|alike| alike.len() >= FEWEST_ALIKE)
            .for_each(|alike| sheet.cut_between_ends(&alike));
    }
    sheet.finish()
}

fn is_step(line: &str) -> bool {
    let step = pattern!(
        r"^\s*(?:[-*>] |\[ *\d+ ?(?:/ ?\d+|% ?)\] )?(?i-u:downloading|downloaded|fetching|compiling|building|extracting|inflating|copying|resolving):? (\S.*)",
        r"^\S+: (?:Refreshing|Reading|Waiting|Still [a-z]+ing)[ a-z]*(\.\.\.)(?: \[.*\])?$",
    );
    // Words after the subject and a colon tell how the step ended.
    step.group(line).is_some_and(|subject| !pattern!(r"\S: .*[a-zA-Z]{4}").is_match(subject))
}

/// Groups the steps that differ only in names: the words that few of them have.
fn by_wording(sheet: &Sheet, steps: &[usize]) -> impl Iterator<Item = Vec<usize>> + use<> {
    let words = |at: usize| sheet.line(at).split_whitespace();
    let mut counts = FxHashMap::<&str, usize>::default();
    steps.iter().flat_map(|&at| words(at)).for_each(|word| *counts.entry(word).or_default() += 1);
    let is_wording = |word: &&str| counts[word] >= FEWEST_ALIKE && !word.contains(|c: char| c.is_ascii_digit());
    let mut groups = FxHashMap::<Vec<Option<&str>>, Vec<usize>>::default();
    for &at in steps {
        groups.entry(words(at).map(|word| Some(word).filter(is_wording)).collect()).or_default().push(at);
    }
    groups.into_values().collect::<Vec<_>>().into_iter()
}

/// The sources and targets that a compiler, make or Ninja reports as failed.
fn blamed_files<'a>(sheet: &Sheet<'a>) -> FxHashSet<&'a str> {
    let blame = pattern!(r"^(\S+): (?:fatal )?error: ", r"\*\*\* \[(.+)\]", r"^FAILED: (.+)");
    sheet.lines.iter().filter_map(|line| blame.group(line)).flat_map(files_in).collect()
}

/// File names without their folders.
fn files_in(line: &str) -> impl Iterator<Item = &str> {
    line.split([' ', ':']).filter_map(|path| path.rsplit('/').next()).filter(|name| name.contains('.'))
}
