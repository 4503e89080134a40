//! Whether a command asks for its lines in an order, or for only the first of them.

use regex::regex;

use super::kind;
use super::programs::is_among;
use super::tree::{Body, Pipeline, Stage};

/// Whether something prints, and all that prints is in an order that the command asked for.
pub fn is_sorted(pipelines: &[Pipeline]) -> bool {
    let prints = |pipeline: &&Pipeline| kind::of_script(std::slice::from_ref(pipeline)).is_some();
    let mut printing = pipelines.iter().filter(prints).peekable();
    printing.peek().is_some() && printing.all(|pipeline| pipeline.stages.iter().any(sorts))
}

fn sorts(stage: &Stage) -> bool {
    let call = match &stage.body {
        Body::Call(call) => call,
        Body::Group(_, inner) => return is_sorted(inner),
        Body::Unread => return false,
    };
    let has = |pattern: &regex::Regex| call.arguments.iter().any(|word| pattern.is_match(word));
    let orders_rows = regex!(r"(?i-u)\border\s+by\s");
    match call.name.as_str() {
        "sort" | "sort-object" => true,
        "git" if is_among("log shortlog reflog", call.subcommand()) => true,
        "ls" if has(regex!(r"^-[A-Za-z0-9]*[tS]")) => true,
        _ if call.is("sqlite3 psql mysql mariadb duckdb sqlcmd clickhouse clickhouse-client bq") => {
            has(orders_rows) || stage.here_document.as_ref().is_some_and(|text| orders_rows.is_match(text))
        }
        _ => has(regex!(r"^--sort(?:$|[=-])")) || is_sorted(&stage.elsewhere),
    }
}
