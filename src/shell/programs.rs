//! The one table of programs. Every list in it is separated by spaces.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Prints nothing, or only what the command itself says.
    Silent,
    /// Prints files, or their ends.
    Pager,
    /// Prints its input, changed or in part.
    Editor,
    Searcher,
    /// Prints data of its own making.
    Printer,
    Compressor,
    Fetcher,
    Interpreter,
    Shell,
    /// Tests, builds or lints.
    Checker(Checker),
    Other,
}

/// How a test runner, build tool or linter is told what to work on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Checker {
    pub operands: Operands,
    /// The subcommands that check. If there are none, the program itself does.
    pub subcommands: &'static str,
    /// Options that select a part of what would be checked without them.
    pub narrowing: &'static str,
    /// Options that change only what is printed, or how fast.
    pub neutral: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operands {
    /// Files, or folders with all that is below them.
    Paths,
    /// Go's: a folder includes those below it only with `/...`.
    Packages,
    /// Parts of the names of tests.
    Names,
    /// Named tasks, as make has.
    Tasks,
    /// One of a package's scripts, and then the script's own paths.
    Script,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wraps {
    Nothing,
    /// Runs the command that follows this many operands.
    Rest(usize),
    /// Runs the command that follows one of these subcommands.
    After(&'static str),
    /// Runs a command, after one of these words, on files that the command line does not name or that are not ours.
    Elsewhere(&'static str),
}

#[derive(Clone, Copy, Debug)]
pub struct Program {
    names: &'static str,
    pub role: Role,
    pub wraps: Wraps,
    /// Options whose value is the next word.
    pub valued: &'static str,
    /// Options whose value is the folder to work in.
    pub chdir: &'static str,
}

const fn program(role: Role, names: &'static str) -> Program {
    Program { names, role, wraps: Wraps::Nothing, valued: "", chdir: "" }
}

const fn wrapper(wraps: Wraps, names: &'static str) -> Program {
    program(Role::Other, names).wraps(wraps)
}

const fn checker(operands: Operands, names: &'static str, options: [&'static str; 3]) -> Program {
    let [subcommands, narrowing, neutral] = options;
    program(Role::Checker(Checker { operands, subcommands, narrowing, neutral }), names)
}

impl Program {
    const fn wraps(self, wraps: Wraps) -> Self {
        Self { wraps, ..self }
    }

    const fn valued(self, valued: &'static str) -> Self {
        Self { valued, ..self }
    }

    const fn chdir(self, chdir: &'static str) -> Self {
        Self { chdir, ..self }
    }

    /// `name` is in lower case, with no folder.
    pub fn named(name: &str) -> &'static Self {
        static UNKNOWN: Program = program(Role::Other, "");
        static BY_NAME: LazyLock<FxHashMap<&str, &Program>> = LazyLock::new(|| {
            PROGRAMS.iter().flat_map(|program| program.names.split(' ').map(move |name| (name, program))).collect()
        });
        BY_NAME.get(name).copied().unwrap_or(&UNKNOWN)
    }
}

pub fn is_among(list: &str, word: &str) -> bool {
    !word.is_empty() && list.split(' ').any(|listed| listed == word)
}

/// Options that are neutral for every checker.
pub const NEUTRAL: &str = "-v -vv -vvv -q -qq --verbose --quiet --silent --color --colors --no-color --no-colors \
    --reporter --reporters --format --output-format --message-format --no-progress --fail-fast --no-fail-fast --bail";

const JS_NARROWING: &str = "-t --testNamePattern --testPathPattern --testPathPatterns --test-name-pattern -g --grep \
    --project --shard --changed --onlyChanged --onlyFailures --last-failed --exclude -w --workspace --filter -F";
const JS_NEUTRAL: &str = "--run -s -i --runInBand --ci --no-coverage --no-cache --maxWorkers --workers --forceExit \
    --watch --watchAll --no-watch --test-reporter --loglevel --if-present --pretty --noEmit --no-pretty";
const JS_VALUED: &str = "-t --testNamePattern --testPathPattern --testPathPatterns --test-name-pattern -g --grep \
    --project --shard --exclude -w --workspace --filter -F --reporter --reporters --maxWorkers --workers --loglevel \
    -c --config -p --package --timeout --testTimeout --format --ext --max-warnings --require";

static PROGRAMS: &[Program] = {
    use Operands::{Names, Packages, Paths, Script, Tasks};
    use Role::{Compressor, Editor, Fetcher, Interpreter, Other, Pager, Printer, Searcher, Shell, Silent};
    use Wraps::{After, Elsewhere, Rest};
    &[
        program(Silent, "cd pushd popd echo printf export set unset source . true false : test [ sleep mkdir touch"),
        program(Silent, "rm cp mv chmod exit read readarray mapfile wait disown pwd which wc date"),
        program(Silent, "set-location write-host write-output"),
        program(Silent, "set-content add-content out-file").valued("-Value -Encoding"),
        program(Pager, "cat less more tee tac bat batcat zcat bzcat xzcat zstdcat"),
        program(Pager, "type gc get-content select-object out-string"),
        program(Pager, "head tail").valued("-n -c"),
        program(Editor, "sed").valued("-e -f --expression"),
        program(Editor, "awk gawk").valued("-F -v -f"),
        program(Editor, "nl cut tr sort uniq column paste rev fold expand unexpand fmt iconv envsubst"),
        program(Editor, "dos2unix unix2dos"),
        program(Searcher, "grep egrep fgrep rg ag ack zgrep select-string sls findstr")
            .valued("-e -f -A -B -C -m -g -t --glob --type --include --exclude --exclude-dir --regexp"),
        program(Printer, "jq yq xq xxd od hexdump base64 strings diff comm printenv sqlite3 psql mysql duckdb"),
        program(Printer, "sha256sum sha1sum md5sum convertto-json convertto-csv json.tool"),
        program(Compressor, "gzip gunzip bzip2 bunzip2 xz unxz zstd unzstd lz4 brotli"),
        program(Fetcher, "curl wget http"),
        program(Interpreter, "python").valued("-W -X"),
        program(Interpreter, "node").valued("-r --require --import --test-name-pattern --test-reporter"),
        program(Interpreter, "ruby perl").valued("-r -I"),
        program(Shell, "sh bash zsh dash").valued("-o -O"),
        program(Other, "git").valued("-c --git-dir --work-tree --namespace").chdir("-C"),
        wrapper(Rest(0), "time command builtin exec nohup setsid unbuffer rtk cross-env chronic caffeinate"),
        wrapper(Rest(0), "sudo doas").valued("-u -g --user --group"),
        wrapper(Rest(0), "env").valued("-u --unset").chdir("-C --chdir"),
        wrapper(Rest(0), "nice ionice stdbuf").valued("-n -c -i -o -e"),
        wrapper(Rest(0), "xvfb-run").valued("-s -n --server-args"),
        wrapper(Rest(0), "xargs").valued("-I -n -P -d -L -a -s"),
        wrapper(Rest(0), "npx bunx pnpx uvx").valued("-p --package --from --with --python"),
        wrapper(Rest(1), "timeout gtimeout").valued("-s -k --signal --kill-after"),
        wrapper(After("run"), "uv poetry pipenv pdm hatch rye pipx pixi conda mamba micromamba")
            .valued("-n -p -e --name --prefix --with --python --extra --group --package --project --env-file --spec")
            .chdir("--directory -C --cwd"),
        wrapper(After("exec"), "bundle"),
        wrapper(Elsewhere("run exec"), "docker podman docker-compose kubectl"),
        wrapper(Elsewhere("-exec -execdir"), "find"),
        wrapper(Elsewhere(""), "ssh"),
        checker(Script, "npm pnpm yarn bun", ["", JS_NARROWING, JS_NEUTRAL])
            .wraps(After("exec dlx x"))
            .valued(JS_VALUED)
            .chdir("--prefix -C --dir --cwd"),
        checker(
            Paths,
            "vitest jest mocha ava tsc tsgo eslint oxlint stylelint prettier",
            ["", JS_NARROWING, JS_NEUTRAL],
        )
        .valued(JS_VALUED),
        checker(Paths, "playwright biome deno vite next", ["test check lint ci build", JS_NARROWING, JS_NEUTRAL])
            .valued(JS_VALUED),
        checker(
            Paths,
            "pytest",
            [
                "",
                "-k -m --lf --last-failed --deselect --ignore",
                "-x -s -l -n -r -ra -rA -rf -rs -rfE --tb --maxfail --exitfirst --no-header --durations --ff \
                 --capture --disable-warnings --showlocals --no-cov --no-summary",
            ],
        )
        .valued("-k -m -n -r -p -c -o -W --deselect --ignore --tb --maxfail --durations --color --timeout --capture"),
        checker(Names, "unittest", ["", "-k", "-f -b --failfast --buffer"]).valued("-k -s -p -t"),
        checker(Paths, "mypy pyright flake8 pylint black shellcheck rubocop", ["", "--select", "--pretty"])
            .valued("--select --config --config-file --format"),
        checker(Paths, "ruff", ["check format", "--select", "--statistics --no-cache"])
            .valued("--select --config --output-format"),
        checker(Paths, "rspec phpunit pest", ["", "-e --example -t --tag --filter --only-failures", "-f -fd -b"])
            .valued("-e --example -t --tag --filter -f --format"),
        checker(Paths, "mix", ["test compile", "--only --failed", "--trace"]).valued("--only"),
        checker(
            Names,
            "cargo",
            [
                "test nextest build check clippy fmt doc",
                "-p --package --lib --test --tests --bin --doc --exact --skip -E",
                "-j --jobs --nocapture --no-capture --show-output --test-threads --offline --locked",
            ],
        )
        .valued(
            "-p --package --test --bin --skip -E -j --jobs --test-threads --features -F --target --profile \
             --manifest-path --message-format --color -D -W -A",
        ),
        checker(
            Packages,
            "go",
            ["test build vet", "-run -skip -short", "-count -timeout -json -failfast -p -o -cover"],
        )
        .valued("-run -skip -count -timeout -p -o -tags -bench")
        .chdir("-C"),
        checker(Packages, "golangci-lint", ["run", "", "--timeout"]).valued("--timeout -c --config"),
        checker(Names, "dotnet swift", ["test build", "--filter", "--nologo --no-restore --verbosity --logger"])
            .valued("--filter --verbosity --logger -c"),
        checker(Names, "ctest", ["", "-R -E -L --rerun-failed", "-j -V --output-on-failure"])
            .valued("-R -E -L -j")
            .chdir("--test-dir"),
        checker(Tasks, "make gmake ninja just task mise rake tox nox", ["", "", "-j -k -s --no-print-directory"])
            .valued("-f -e")
            .chdir("-C --directory"),
        checker(
            Tasks,
            "mvn gradle",
            ["", "-Dtest -pl --tests", "-B -ntp -i --info --console --no-daemon --stacktrace"],
        )
        .valued("-pl --tests --console -P -f -x"),
    ]
};

/// The name that the table has for a program, however its path is spelled.
pub fn name_of(word: &str) -> String {
    let file = word.rsplit(['/', '\\']).next().unwrap_or(word).to_ascii_lowercase();
    let name = [".exe", ".cmd"].iter().find_map(|suffix| file.strip_suffix(suffix)).unwrap_or(&file);
    match name {
        "py.test" => "pytest",
        "gradlew" => "gradle",
        "mvnw" => "mvn",
        _ if name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.') == "python" => "python",
        _ => name,
    }
    .to_owned()
}
