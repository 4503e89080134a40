//! The lines of progress and stock advice that each known tool prints.

use crate::compact::pattern::Pattern;

pub struct Tool {
    /// The patterns apply to an output that has any of this text.
    pub signs: &'static [&'static str],
    pub progress: Pattern,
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
        r"^(?:To honour the JVM settings for this build|Daemon will be stopped at the end)",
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

static CPPCHECK: Tool = Tool {
    signs: &[" files checked "],
    progress: Pattern::any(&[r"^Checking \S+ \.\.\.$", r"^\d+/\d+ files checked \d+% done$"]),
};

/// The map of shadow memory, apart from its marked row. The report above it says the same in words.
static ADDRESS_SANITIZER: Tool = Tool {
    signs: &["Shadow bytes around the buggy address"],
    progress: Pattern::any(&[
        r"^  0x[0-9a-f]+:(?: [0-9a-f]{2}){16}$",
        r"^Shadow byte legend ",
        r"^  (?:Addressable|Partially addressable|(?:Heap|Freed|Stack|Global|Poisoned|Container|Array|Intra|ASan|Left|Right|Shadow) [a-z ]+):(?: +[0-9a-f]{2})+ ?$",
    ]),
};

pub static TOOLS: &[&Tool] =
    &[&CARGO, &MAKE, &NPM, &PIP, &GO, &MAVEN, &GRADLE, &DOTNET, &APT, &DOCKER, &CPPCHECK, &ADDRESS_SANITIZER];

/// Stock advice that speaks of errors and reports none.
pub static ADVICE: Pattern = Pattern::any(&[
    r"^(?:Some errors have detailed explanations|For more information about (?:an|this) error, try)",
    r"^warning: build failed, waiting for other jobs",
    r"^(?:npm (?:error|ERR!|warn)|\[ERROR\])\s*$",
    r"^\[ERROR\] (?:-> \[Help \d\]|\[Help \d\] http|To see the full stack trace|Re-run Maven using|Please refer to dump files|For more information about the errors)",
]);
