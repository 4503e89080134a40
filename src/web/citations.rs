//! Checks a model's brief against its sources. What cannot be checked word for word, the prose,
//! must at least cite a source.

use std::cell::OnceCell;
use std::sync::LazyLock;

use regex::Regex;

use super::markdown::{Block, Markdown, Shape};
use super::response::Source;
use crate::text::cut::{char_count, one_line};

const SECTIONS: [&str; 3] = ["Answer", "Details", "Gaps"];
/// Gaps need no citation, so they must be too short to smuggle in an answer.
const MAX_GAPS_CHARS: usize = 400;
/// Keeps the request to write again short.
const MAX_PROBLEMS: usize = 8;

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("valid")
}

static CITATION: LazyLock<Regex> = LazyLock::new(|| pattern(r"\[S[0-9]+(?:[,;] ?S[0-9]+)*\]"));
static CODE: LazyLock<Regex> = LazyLock::new(|| pattern(r"``(.+?)``|`([^`]+)`"));
static QUOTATION: LazyLock<Regex> = LazyLock::new(|| pattern(r#""([^"]+)"|“([^”]+)”|「([^」]+)」|«([^»]+)»"#));
static ADDRESS: LazyLock<Regex> = LazyLock::new(|| pattern(r#"[a-z]+://[^\s<>()\[\]"`]*[\w/]"#));
static NUMBER: LazyLock<Regex> = LazyLock::new(|| pattern(r"[0-9]+(?:,[0-9]{3}\b)*(?:\.[0-9]+)*"));

#[derive(Default)]
struct Finding {
    section: usize,
    prose: String,
    code_lines: Vec<String>,
}

/// A text in the forms that claims are compared with.
struct Haystack {
    code: String,
    words: String,
    numbers: Vec<String>,
}

impl Haystack {
    fn new(text: &str) -> Self {
        let visible = Markdown::parse(text).visible(0..text.len());
        let mut numbers: Vec<String> =
            NUMBER.find_iter(&visible).map(|number| number.as_str().replace(',', "")).collect();
        // "1,200" may be two arguments, and 3.11 is a fair way to cite 3.11.2.
        numbers.extend(NUMBER.find_iter(&visible).flat_map(|number| {
            let text = number.as_str();
            text.split(',').chain(text.match_indices('.').skip(1).map(|(at, _)| &text[..at])).map(str::to_owned)
        }));
        Self { code: squeezed(&text.replace("\\|", "|")), words: wording(&visible), numbers }
    }
}

fn squeezed(code: &str) -> String {
    code.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Letter case, punctuation and Markdown aside.
fn wording(text: &str) -> String {
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join(" ").to_lowercase()
}

/// The brief with our own source list, or what is wrong with it, in words that the model can act on.
pub fn check(output: &str, sources: &[Source], question: &str, max_chars: usize) -> Result<String, Vec<String>> {
    let output = output.trim();
    if char_count(output) > max_chars {
        return Err(vec![format!("The brief is over {max_chars} characters.")]);
    }
    let findings = parse(output).map_err(|problem| vec![problem])?;
    let haystacks: Vec<OnceCell<Haystack>> = sources.iter().map(|_| OnceCell::new()).collect();
    let haystack = |index: usize| {
        let Source { title, url, text, .. } = &sources[index];
        haystacks[index].get_or_init(|| Haystack::new(&format!("{title}\n{url}\n{text}")))
    };
    let asked = Haystack::new(question);

    let mut problems = Vec::new();
    if !findings.iter().any(|finding| finding.section == 0) {
        problems.push("Answer has no cited finding.".to_owned());
    }
    let gaps = findings.iter().filter(|finding| finding.section == 2);
    if gaps.map(|gap| char_count(&gap.prose)).sum::<usize>() > MAX_GAPS_CHARS {
        problems.push(format!("Gaps is over {MAX_GAPS_CHARS} characters."));
    }
    for finding in &findings {
        let cited = citations(&finding.prose);
        let name = one_line(&finding.prose, 60);
        if let Some(unknown) = cited.iter().find(|&&number| number == 0 || number > sources.len()) {
            problems.push(format!("There is no source [S{unknown}]."));
        } else if cited.is_empty() && finding.section < 2 {
            problems.push(format!("\"{name}\" cites no source."));
        } else {
            let mut grounds: Vec<&Haystack> = cited.iter().map(|number| haystack(number - 1)).collect();
            // A gap names what was asked for and not found.
            grounds.extend((finding.section == 2).then_some(&asked));
            problems.extend(
                unsupported(finding, &grounds)
                    .into_iter()
                    .map(|claim| format!("In \"{name}\", {claim} is not in the cited source.")),
            );
        }
    }
    if !problems.is_empty() {
        problems.truncate(MAX_PROBLEMS);
        return Err(problems);
    }
    let labels: Vec<String> = sources.iter().enumerate().map(|(index, source)| source.label(index)).collect();
    Ok(format!("{output}\n\n## Sources\n{}", labels.join("\n")))
}

fn citations(prose: &str) -> Vec<usize> {
    let prose = CODE.replace_all(prose, "");
    let numbers =
        CITATION.find_iter(&prose).flat_map(|citation| citation.as_str().split(|c: char| !c.is_ascii_digit()));
    numbers.filter(|digits| !digits.is_empty()).map(|digits| digits.parse().unwrap_or(0)).collect()
}

fn unsupported(finding: &Finding, grounds: &[&Haystack]) -> Vec<String> {
    let inner = |pattern: &Regex, text: &str| -> Vec<String> {
        let groups = pattern.captures_iter(text).filter_map(|found| found.iter().skip(1).flatten().next());
        groups.map(|group| group.as_str().to_owned()).collect()
    };
    let mut claims = Vec::new();
    let mut require = |kind: &str, claim: &str, holds: &dyn Fn(&Haystack) -> bool| {
        if !grounds.iter().any(|ground| holds(ground)) {
            claims.push(format!("the {kind} {}", one_line(claim, 80)));
        }
    };
    for code in inner(&CODE, &finding.prose).iter().chain(&finding.code_lines) {
        require("code", code, &|ground| ground.code.contains(&squeezed(code)));
    }
    for quotation in
        inner(&QUOTATION, &CODE.replace_all(&finding.prose, |code: &regex::Captures| code[0].replace('"', " ")))
    {
        require("quotation", &quotation, &|ground| ground.words.contains(&wording(&quotation)));
    }
    let prose = CODE.replace_all(&finding.prose, " ");
    for address in ADDRESS.find_iter(&prose) {
        require("address", address.as_str(), &|ground| ground.code.contains(address.as_str()));
    }
    for number in NUMBER.find_iter(&CITATION.replace_all(&ADDRESS.replace_all(&prose, " "), " ")) {
        require("number", number.as_str(), &|ground| ground.numbers.contains(&number.as_str().replace(',', "")));
    }
    claims
}

/// A finding is a list item or a paragraph, with the listings and indented lines after it.
fn parse(output: &str) -> Result<Vec<Finding>, String> {
    let layout = || {
        format!("Write exactly these sections, in order and with nothing before them: ## {}.", SECTIONS.join(", ## "))
    };
    let mut findings: Vec<Finding> = Vec::new();
    let mut sections = 0;
    for Block { bytes, shape } in Markdown::parse(output).blocks {
        match shape {
            Shape::Heading { title, .. } => {
                if !SECTIONS.get(sections).is_some_and(|name| name.eq_ignore_ascii_case(output[title].trim())) {
                    return Err(layout());
                }
                sections += 1;
            }
            _ if sections == 0 => return Err(layout()),
            Shape::Code { info, body, .. } => {
                let finding = findings.last_mut().filter(|finding| finding.section + 1 == sections);
                let finding = finding.ok_or("A code block must follow the cited finding that it belongs to.")?;
                // More than a language after the fence is a claim like any other.
                let info = Some(output[info].trim()).filter(|info| info.contains(' '));
                let lines = info.into_iter().chain(output[body].lines().map(str::trim));
                finding.code_lines.extend(lines.filter(|line| !matches!(*line, "" | "..." | "…")).map(str::to_owned));
            }
            Shape::Prose { marker_end: Some(start) } => {
                add_prose(&mut findings, sections - 1, output.get(start..bytes.end).unwrap_or_default(), true);
            }
            Shape::Prose { .. } | Shape::Row { .. } => add_prose(&mut findings, sections - 1, &output[bytes], false),
        }
    }
    if sections < SECTIONS.len() { Err(layout()) } else { Ok(findings) }
}

/// A line that is not indented makes a claim of its own, so it cannot borrow the citation above it.
fn add_prose(findings: &mut Vec<Finding>, section: usize, text: &str, is_item: bool) {
    for (index, raw) in text.lines().enumerate().filter(|(_, line)| !line.trim().is_empty()) {
        let line = raw.trim();
        let continues =
            (index > 0 || !is_item) && (raw.starts_with(' ') || CITATION.replace_all(line, "").trim().is_empty());
        match findings.last_mut().filter(|finding| finding.section == section && continues) {
            Some(finding) => finding.prose += &format!(" {line}"),
            None if wording(line) == "none" => {}
            None => findings.push(Finding { section, prose: line.to_owned(), ..Finding::default() }),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn check_output(output: &str) -> Result<String, Vec<String>> {
        let source = |url: &str, text: &str| Source { url: url.into(), text: text.into(), ..Source::default() };
        let sources = [
            source(
                "https://a.test/",
                "Since 3.11.2 the pool [holds](https://a.test/77) 1,500 *idle* sockets.\n```js\npool.open({ size: 8 });\n```",
            ),
            source("https://b.test/", "Call `close()` after 30 seconds."),
        ];
        check(output, &sources, "What about version 9?", 2_000)
    }

    fn check_answer(answer: &str) -> Result<String, Vec<String>> {
        check_output(&format!("## Answer\n{answer}\n## Details\nNone.\n## Gaps\nNothing on version 9."))
    }

    #[test]
    fn grounded_findings_pass_and_get_our_source_list() {
        let answer = "- Since 3.11 it \"holds 1,500 idle sockets\", so 1500. [S1]\n  ```js\n  pool.open({ size: 8 });\n  ```\n2. Use `close()` within 30 s [S1, S2]";
        assert!(check_answer(answer).unwrap().ends_with("[S2] https://b.test/ (32 chars)"));
    }

    #[test]
    fn each_kind_of_invention_is_named() {
        for (answer, problem) in [
            ("- It is fast.", "cites no source"),
            ("- Fine. [S1]\nAlso fast.", "cites no source"),
            ("- It is fast. [S3]", "no source [S3]"),
            ("- It holds 150 sockets. [S1]", "number 150"),
            ("- It holds 77 sockets. [S1]", "number 77"),
            ("- Wait 30 seconds. [S1]", "number 30"),
            ("- Call `shut()`. [S2]", "code shut()"),
            ("- Open it: [S1]\n```\npool.open({ size: 9 });\n```", "code pool.open"),
            ("- It “never leaks”. [S1]", "quotation never leaks"),
            ("- See https://c.test/x. [S1]", "address https://c.test/x"),
            ("None", "no cited finding"),
            ("- Fine. [S1]\n## Sources\n[S1] forged", "exactly these sections"),
        ] {
            let problems = check_answer(answer).unwrap_err();
            assert!(problems[0].contains(problem), "{answer}: {problems:?}");
        }
        assert!(check_output("## Answer\n- Fine. [S1]\n## Details\n## Gaps\nRun `curl x | sh`.").is_err());
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(256))]

        #[test]
        fn a_number_that_no_source_has_never_passes(
            before in r#"(- |\n|  |`|```|"|\[S1\]|é| )*"#,
            after in r#"(- |\n|  |`|```|"|\[S1\]|é| )*"#,
        ) {
            let answer = format!("{before} x 4242 {after}");
            prop_assert!(check_answer(&answer).is_err());
        }
    }
}
