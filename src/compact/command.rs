//! Reads a command to learn one thing: whether it prints data, which has to stay exact.

use tree_sitter::{Node, Parser};

use super::Request;
use super::pattern::{Pattern, pattern};

/// A longer command is mostly a here-document, and its start says enough.
const PARSED_CHARS: usize = 50_000;
const DEEPEST_NESTING: usize = 64;

const SILENT: &str = "cd pushd popd echo printf export set unset source . true false : test [ sleep mkdir touch rm cp mv \
    chmod exit read wait pwd which wc date set-location write-host write-output";
const WRAPPERS: &str = "sudo env time timeout nice nohup command exec xargs stdbuf npx bunx";
/// These wrap a command after `run`.
const LAUNCHERS: &str = "uv poetry pipenv pdm hatch conda mamba micromamba docker podman docker-compose kubectl";
const COMPRESSORS: &str = "gzip gunzip bzip2 bunzip2 xz unxz zstd unzstd lz4 brotli";
const PAGERS: &str =
    "cat head tail less more tee tac bat batcat zcat bzcat xzcat zstdcat type gc get-content select-object out-string";
const EDITORS: &str = "sed awk gawk nl cut tr sort uniq column paste rev fold expand unexpand fmt iconv envsubst \
    dos2unix unix2dos";
const SEARCHERS: &str = "grep egrep fgrep rg ag ack zgrep select-string sls findstr";
const PRINTERS: &str = "jq yq xq xxd od hexdump base64 strings diff comm printenv sqlite3 psql mysql duckdb \
    sha256sum sha1sum md5sum convertto-json convertto-csv";
static INTERPRETER: Pattern = Pattern::any(&[r"(?:^|[/\\])(?:python[0-9.]*|node|ruby|perl)(?:\.exe)?$"]);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// What a tool says about its work. Every stage applies.
    Report,
    /// rtk's output.
    Filtered,
    /// Lines that a search selected.
    Matches,
    /// What a script written for this one call prints. It was asked for, so only the general stages apply.
    Script,
    /// Whole files or their ends: exact, unless they are a server's log.
    File,
    Data,
    /// Data and a report from one call. Exact until it passes the limit.
    Mixed,
    /// `PI_STOW_RAW=1`.
    Raw,
}

impl Kind {
    pub fn of(request: &Request) -> Self {
        let command = crate::text::cut::head(request.command.unwrap_or_default(), PARSED_CHARS);
        if asks_for_raw(command) {
            return Self::Raw;
        }
        // If only `echo` prints, a variable that the command fills may hold a file.
        let fills_variable = pattern!(r#"\w="?(?:\$\(|`)|\b(?:read|readarray|mapfile) |in "?\$\((?:cat |<)"#);
        let echoed = || if fills_variable.is_match(command) { Self::Mixed } else { Self::Report };
        match (request.tool, of_script(command, 0).unwrap_or_else(echoed)) {
            (Some("grep"), _) => Self::Matches,
            (Some("read"), _) => Self::Raw,
            (_, Self::Report | Self::Matches) if request.filtered_by_rtk => Self::Filtered,
            (_, Self::File | Self::Mixed) if request.filtered_by_rtk => Self::Data,
            (_, kind) => kind,
        }
    }

    pub fn is_data(self) -> bool {
        matches!(self, Self::File | Self::Data | Self::Mixed)
    }

    /// The kind of two outputs, one after the other.
    fn and(self, other: Self) -> Self {
        match (self, other) {
            _ if self == other => self,
            (Self::Report | Self::Mixed, _) | (_, Self::Report | Self::Mixed) if self.is_data() || other.is_data() => {
                Self::Mixed
            }
            _ if self.is_data() || other.is_data() => Self::Data,
            (Self::Filtered, _) | (_, Self::Filtered) => Self::Filtered,
            _ => Self::Mixed,
        }
    }
}

/// Whether the command starts by setting `PI_STOW_RAW=1`.
pub fn asks_for_raw(command: &str) -> bool {
    pattern!(r#"^\s*(?:export\s+|\$env:)?(?:\w+=\S*\s+)*PI_STOW_RAW ?= ?["']?1["']?(?:[\s;&]|$)"#).is_match(command)
}

/// `None` for what prints nothing, or only headings.
fn of_script(script: &str, depth: usize) -> Option<Kind> {
    let mut parser = Parser::new();
    parser.set_language(&tree_sitter_bash::LANGUAGE.into()).ok()?;
    of_node(parser.parse(script, None)?.root_node(), script, depth)
}

fn of_node(node: Node, script: &str, depth: usize) -> Option<Kind> {
    if depth > DEEPEST_NESTING {
        return Some(Kind::Mixed);
    }
    let children: Vec<Node> = node.named_children(&mut node.walk()).collect();
    let of_child = |child: &Node| of_node(*child, script, depth + 1);
    match node.kind() {
        "command" => match words_of(node, script).as_slice() {
            ["echo" | "printf", ..] => of_substitutions(node, script, depth),
            words => of_words(words, depth),
        },
        "pipeline" => children.iter().skip(1).fold(children.first().and_then(of_child), |input, child| {
            let command = child.child_by_field_name("body").unwrap_or(*child);
            of_filter(input, &words_of(command, script)).unwrap_or_else(|| of_child(child))
        }),
        // The grammar hangs `a && b > file` on the whole list, so only a single command counts as silenced.
        "redirected_statement" if is_silenced(&children, script) => {
            children.iter().skip(1).filter_map(of_child).reduce(Kind::and)
        }
        "redirected_statement" if runs_its_input(&children, script) => Some(Kind::Mixed),
        // A loop that reads a file and only echoes.
        "redirected_statement" if children.first().is_some_and(|body| body.kind() == "while_statement") => {
            let reads = children.iter().skip(1).any(|redirect| script[redirect.byte_range()].starts_with('<'));
            children.iter().filter_map(of_child).reduce(Kind::and).or(reads.then_some(Kind::Data))
        }
        "command_substitution" | "process_substitution" | "variable_assignment" | "heredoc_body" => None,
        _ => children.iter().filter_map(of_child).reduce(Kind::and),
    }
}

/// Data, if `node` has a `$(…)` that gives some.
fn of_substitutions(node: Node, script: &str, depth: usize) -> Option<Kind> {
    let is_data = |child: Node| match node.kind() {
        "command_substitution" => {
            child.kind() == "file_redirect" || of_node(child, script, depth + 1).is_some_and(Kind::is_data)
        }
        _ => depth < DEEPEST_NESTING && of_substitutions(child, script, depth + 1).is_some(),
    };
    node.named_children(&mut node.walk()).any(is_data).then_some(Kind::Data)
}

/// Whether a here-document is the program of an interpreter or a shell. It may print anything.
fn runs_its_input(children: &[Node], script: &str) -> bool {
    let program = children
        .first()
        .and_then(|body| script[body.byte_range()].split_whitespace().rfind(|word| !word.starts_with('-')));
    program.is_some_and(|program| INTERPRETER.is_match(program) || is_among("sh bash zsh", program))
        && children.iter().any(|child| child.kind() == "heredoc_redirect")
}

fn is_silenced(children: &[Node], script: &str) -> bool {
    let writes_file = |node: &Node| {
        let redirect = &script[node.byte_range()];
        node.kind() == "file_redirect"
            && pattern!(r"^[1&]?>>?\s*[^&\s>]").is_match(redirect)
            && !redirect.contains("/dev/std")
    };
    let redirects = |node: &Node| writes_file(node) || node.named_children(&mut node.walk()).any(|n| writes_file(&n));
    children.first().is_some_and(|body| body.kind() == "command" && !is_report_with_errors(*body, script))
        && children.iter().skip(1).any(redirects)
}

/// A tool whose output goes to a file still prints its errors.
fn is_report_with_errors(command: Node, script: &str) -> bool {
    of_words(&words_of(command, script), DEEPEST_NESTING) == Some(Kind::Report)
}

/// The program and its arguments, unquoted.
fn words_of<'a>(command: Node, script: &'a str) -> Vec<&'a str> {
    let mut cursor = command.walk();
    let words = command.named_children(&mut cursor).filter(|word| word.kind() != "variable_assignment");
    words.map(|word| unquote(&script[word.byte_range()])).collect()
}

fn unquote(word: &str) -> &str {
    ['"', '\''].iter().find_map(|&quote| word.strip_prefix(quote)?.strip_suffix(quote)).unwrap_or(word)
}

fn is_among(names: &str, word: &str) -> bool {
    let program = word.rsplit(['/', '\\']).next().unwrap_or(word).trim_end_matches(".exe");
    names.split(' ').any(|name| name.eq_ignore_ascii_case(program))
}

/// What `input` becomes in a pipe, if `words` only passes its lines on.
fn of_filter(input: Option<Kind>, words: &[&str]) -> Option<Option<Kind>> {
    let program = words.first()?;
    let selects = is_among(SEARCHERS, program) && !words.iter().any(|word| pattern!(r"^-[a-zA-Z]*v").is_match(word));
    match input {
        Some(Kind::Report) if selects => Some(Some(Kind::Matches)),
        Some(Kind::File) if selects || is_among(EDITORS, program) => Some(Some(Kind::Data)),
        _ => [PAGERS, EDITORS, SEARCHERS].iter().any(|names| is_among(names, program)).then_some(input),
    }
}

fn of_words(words: &[&str], depth: usize) -> Option<Kind> {
    let (program, arguments) = words.split_first()?;
    let has = |flags: &[&str]| arguments.iter().any(|word| flags.contains(word));
    // The command that another one runs, as in `xargs cat` or `docker exec app cat x`.
    let inner = || {
        let known = [PAGERS, EDITORS, SEARCHERS, PRINTERS, COMPRESSORS, "git sh bash zsh rtk curl wget gh tar unzip"];
        let is_program = |word: &str| {
            (!word.contains('/') || word.contains("bin/"))
                && (INTERPRETER.is_match(word) || known.iter().any(|names| is_among(names, word)))
        };
        // The first such word may be the name of an image, as in `docker run node cat x`.
        let starts = (0..arguments.len()).filter(|&at| depth < DEEPEST_NESTING && is_program(arguments[at])).take(2);
        starts.filter_map(|at| of_words(&arguments[at..], depth + 16)).find(|kind| *kind != Kind::Report)
    };
    let is_table = |word: &&str| pattern!(r"(?i-u)\.(?:csv|tsv|psv|sql)(?:\.\w+)?$").is_match(word);
    Some(match program {
        _ if is_among(SILENT, program) => return None,
        // rtk passes files on as they are, and `rtk read` is its name for `cat`.
        _ if is_among("rtk", program) => {
            let wrapped = (depth < DEEPEST_NESTING).then(|| of_words(arguments, depth + 1)).flatten();
            let is_data = arguments.first() == Some(&"read") || wrapped.is_some_and(Kind::is_data);
            if is_data { Kind::Data } else { Kind::Filtered }
        }
        _ if is_among(PAGERS, program) && arguments.iter().any(is_table) => Kind::Data,
        _ if is_among(PAGERS, program) || unpacks_to_output(program, arguments) => Kind::File,
        _ if is_among("gh glab", program) && arguments.first() == Some(&"api") => Kind::Data,
        _ if is_among("sed", program) && arguments.iter().any(|word| word.starts_with("-i")) => return None,
        _ if is_among(EDITORS, program) || is_among(PRINTERS, program) || asks_for_data(arguments) => Kind::Data,
        _ if is_among(SEARCHERS, program) => Kind::Matches,
        _ if is_among("env", program) && arguments.is_empty() => Kind::Data,
        _ if is_among("make", program) && has(&["-n", "--dry-run", "--just-print"]) => Kind::Data,
        _ if INTERPRETER.is_match(program) && has_inline_script(arguments) => {
            let reads = pattern!(r"^-[a-z]*[np][a-z]?e$|^-$|open\(|[rR]ead|stdin|STDIN|argv|ARGF|<>");
            if arguments.iter().any(|word| reads.is_match(word)) { Kind::Data } else { Kind::Script }
        }
        _ if is_among("git", program) => of_git(arguments),
        _ if is_among("curl wget http", program) => Kind::File,
        _ if is_among("sh bash zsh ssh", program) && depth < DEEPEST_NESTING => {
            let script = arguments.last().filter(|script| script.contains(' '));
            script.map_or_else(inner, |script| of_script(script, depth + 16)).unwrap_or(Kind::Report)
        }
        _ if is_among(WRAPPERS, program) || has(&["exec", "-exec"]) => inner().unwrap_or(Kind::Report),
        _ if is_among(LAUNCHERS, program) && has(&["run"]) => inner().unwrap_or(Kind::Report),
        // A last `-` that is no option's value names the output, as in `pdftotext a.pdf -`.
        _ if matches!(arguments, [.., source, "-"] if !source.starts_with('-')) => Kind::Data,
        _ => Kind::Report,
    })
}

/// Whether the interpreter's own options, which end at a script's or a module's name, give the program.
fn has_inline_script(arguments: &[&str]) -> bool {
    let end = first_operand(arguments, &["-W", "-X", "-r", "--require", "--import"]).unwrap_or(arguments.len());
    arguments[..end].iter().any(|option| pattern!(r"^-(?:[uBIlanpw]*[ceE]|p|-eval|-print)?$").is_match(option))
}

/// The position of the first word that is neither an option nor an option's value.
fn first_operand(arguments: &[&str], options_with_values: &[&str]) -> Option<usize> {
    let is_value = |at: usize| at > 0 && options_with_values.contains(&arguments[at - 1]);
    (0..arguments.len()).find(|&at| !arguments[at].starts_with('-') && !is_value(at))
}

fn unpacks_to_output(program: &str, arguments: &[&str]) -> bool {
    let has = |wanted: &Pattern| arguments.iter().any(|word| wanted.is_match(word));
    let is_filter = arguments.iter().all(|word| word.starts_with('-'));
    (is_among(COMPRESSORS, program) && (is_filter || has(pattern!(r"^-[a-z]*c[a-z]*$|^--(?:to-)?stdout$"))))
        || (is_among("unzip", program) && has(pattern!(r"^-[a-z]*[pc][a-z]*$")))
        || (is_among("tar bsdtar", program) && has(pattern!(r"^-?[xzjJvf]*O[xzjJvf]*$|^--to-stdout$")))
}

fn asks_for_data(arguments: &[&str]) -> bool {
    let flag = pattern!(
        r"^--?(?:json|porcelain|csv|xml|yaml|print0|null|name-only|name-status|numstat|help|jq)(?:=|$)",
        r"^json\.tool$",
    );
    let format = pattern!(
        r"^(?:-o|-f|--(?:[a-z]+-)?(?:format|output|reporter|formatter))[= ]?(?:(?:nd)?json|yaml|csv|tsv|xml|sarif|junit)"
    );
    arguments.iter().any(|word| flag.is_match(word) || format.is_match(word))
        || arguments.windows(2).any(|pair| pair[0].starts_with('-') && format.is_match(&pair.join(" ")))
}

fn of_git(arguments: &[&str]) -> Kind {
    let Some(at) = first_operand(arguments, &["-C", "-c", "--git-dir", "--work-tree", "--namespace"]) else {
        return Kind::Report;
    };
    let has = |wanted: &Pattern| arguments[at + 1..].iter().any(|word| wanted.is_match(word));
    match arguments[at] {
        "grep" => Kind::Matches,
        "diff" | "cat-file" | "blame" | "config" | "ls-tree" | "rev-list" | "for-each-ref" | "format-patch" => {
            Kind::Data
        }
        "show" if has(pattern!(r"^[^-]*:|^[^-].*:")) => Kind::Data,
        "show" | "log" | "status" | "ls-files" if has(pattern!(r"^(?:--format|--pretty|--short$|-sb?$|-z$)")) => {
            Kind::Data
        }
        _ => Kind::Report,
    }
}

#[cfg(test)]
mod tests {
    use super::Kind::*;
    use super::*;

    #[test]
    fn data_is_told_from_reports() {
        for (command, kind) in [
            ("cd app && npm test 2>&1 | tail -50", Report),
            ("cargo test | sed -n 1,80p | cat", Report),
            ("cat input.txt | python run.py", Report),
            ("cat > a.py <<'EOF'\ncat x\nEOF\npytest", Report),
            ("sed -i s/a/b/ x.py && pytest $(cat args)", Report),
            ("git log --stat", Report),
            ("npx vitest run src/sort", Report),
            ("python3 -c 'print(open(0).read())' < a.log", Data),
            ("node -e 'console.log(1)'", Script),
            ("for i in $(seq 300); do echo step $i; done", Report),
            ("cargo test | grep -v warning", Report),
            ("cargo test 2>&1 | grep parse", Matches),
            ("find . -name '*.ts' | xargs grep -n x | head", Matches),
            ("echo '== a'; /bin/cat a; tail -n 5 b | head -2", File),
            ("for f in *.log; do cat \"$f\"; done", File),
            ("docker exec app cat /etc/hosts", File),
            ("Get-Content notes.txt", File),
            ("sudo bash -c 'cd /x && sed -n 1,9p y'", Data),
            ("nl -ba a.py | sed -n 10,20p", Data),
            ("./api.sh | jq .items", Data),
            ("git -C app show HEAD~1:src/a.ts", Data),
            ("git status --porcelain=v2", Data),
            ("kubectl get pods -o yaml", Data),
            ("cargo build --message-format=json", Data),
            ("cat setup.cfg && pytest", Mixed),
            ("pytest > out.txt 2>&1; cat out.txt", Mixed),
            ("cd x && rtk cargo test", Filtered),
            ("CI=1 PI_STOW_RAW=1 pytest", Raw),
            ("$env:PI_STOW_RAW=1; dotnet test", Raw),
            ("PI_STOW_RAW=10 pytest", Report),
        ] {
            assert_eq!(Kind::of(&Request { command: Some(command), ..Request::default() }), kind, "{command}");
        }
    }

    #[test]
    fn deep_nesting_does_not_overflow_the_stack() {
        let command = format!("{}cat x{}", "( ".repeat(10_000), " )".repeat(10_000));
        assert!(Kind::of(&Request { command: Some(&command), ..Request::default() }).is_data());
    }
}
