use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use super::*;

const SAMPLES: &[(&str, &str)] = &[
    ("cart.ts", include_str!("fixtures/cart.ts.txt")),
    ("badge.user.js", include_str!("fixtures/badge.user.js.txt")),
    ("cart.py", include_str!("fixtures/cart.py.txt")),
    ("cart.rs", include_str!("fixtures/cart.rs.txt")),
    ("cart.go", include_str!("fixtures/cart.go.txt")),
    ("Cart.java", include_str!("fixtures/Cart.java.txt")),
    ("cart.c", include_str!("fixtures/cart.c.txt")),
];

fn filtered(path: &str, text: &str, level: Level) -> String {
    let arena = Bump::new();
    let mut document = Document::new(&arena, text, 1);
    mark_source(&mut document, text, &Request { path, level, ..Request::default() });
    document.render().0 + "\n"
}

fn shortened(request: Request) -> Option<String> {
    compact_read(&request, None).unwrap().map(|result| result.text)
}

fn functions(count: usize) -> String {
    (0..count).map(|n| format!("def step_{n}(x):\n    # why {n}\n{}\n", "    x = x * 31 + 7\n".repeat(8))).collect()
}

/// In the samples, every comment that should go says "noise".
#[test]
fn minimal_removes_plain_comments_and_nothing_else() {
    for (path, source) in SAMPLES {
        for source in [source.to_string(), source.replace('\n', "\r\n")] {
            let text = filtered(path, &source, Level::Minimal);
            assert!(!text.contains("noise"), "{path}:\n{text}");
            for line in source.split_inclusive('\n').filter(|line| !line.contains("noise")) {
                assert!(text.contains(line), "{path} lost {line:?}");
            }
            assert_eq!(filtered(path, &text, Level::Minimal), text);
        }
    }
}

#[test]
fn aggressive_keeps_signatures_and_control_flow() {
    let outlines = SAMPLES.iter().map(|(path, text)| format!("== {path}\n{}", filtered(path, text, Level::Aggressive)));
    insta::assert_snapshot!(outlines.collect::<String>());
}

#[test]
fn blank_lines_in_a_string_stay() {
    assert_eq!(filtered("a.py", "a = '''\n\n\n'''\n\n\n\nb = 1\n", Level::Minimal), "a = '''\n\n\n'''\n\nb = 1\n");
}

#[test]
fn short_reads_and_other_languages_stay_exact() {
    let comments = |count| "# a comment of some length\n".repeat(count);
    let request = Request { path: "a.py", level: Level::Aggressive, max_lines: Some(40), ..Request::default() };
    assert_eq!(shortened(Request { text: &comments(80), max_chars: Some(1000), ..request }), None);
    assert!(shortened(Request { text: &comments(81), ..request }).is_some());
    assert_eq!(shortened(Request { text: &comments(200), path: "a.rb", max_lines: Some(200), ..request }), None);
}

#[test]
fn instructions_and_files_in_the_exact_folders_are_never_cut() {
    let text = &"Always check the totals first.\n".repeat(900);
    let exact_folders = &["C:\\Users\\Ana\\stow".to_owned(), "/p/@kept".to_owned()];
    let is_cut = |cwd, path| {
        shortened(Request { text, cwd, path, exact_folders, max_lines: Some(40), ..Request::default() }).is_some()
    };
    for path in ["AGENTS.md", "docs/../CLAUDE.md", ".pi/skills/ship/run.py", "@kept/a.txt"] {
        assert!(!is_cut("/p", path), "{path}");
    }
    assert!(!is_cut("C:\\Users\\Ana\\p", "c:/users/ana/STOW/a.txt"));
    assert!(is_cut("/p", "notes.md") && is_cut("/p", "kept/a.txt"));
}

#[test]
fn truncation_keeps_both_ends_the_signatures_and_pis_footer() {
    let footer = "\n\n[Showing lines 1-331 of 900 (50.0KB limit). Use offset=332 to continue.]";
    let source = format!("{}last_line(){footer}", functions(30));
    let text = shortened(Request { text: &source, path: "a.py", max_lines: Some(100), ..Request::default() }).unwrap();
    assert!(text.lines().count() <= 100 && text.ends_with(footer) && text.contains("last_line()\n"), "{text}");
    assert!((0..30).all(|n| text.contains(&format!("def step_{n}(x):"))), "{text}");
}

#[test]
fn userscript_metadata_outlasts_every_limit() {
    let block = format!("// ==UserScript==\n{}// ==/UserScript==\n", "// @match https://a.test/*\n".repeat(60));
    let source = format!("{0}{block}{0}", "run();\n".repeat(100));
    let request = Request { text: &source, path: "a.js", level: Level::Aggressive, ..Request::default() };
    assert!(shortened(Request { max_lines: Some(40), max_chars: Some(1000), ..request }).unwrap().contains(&block));
}

#[test]
fn deep_nesting_and_huge_files_are_safe() {
    for source in ["f(() => {\n".repeat(20_000), "{\n".repeat(50_000) + &"}\n".repeat(50_000), "a\n".repeat(300_000)] {
        let request = Request { text: &source, path: "a.js", level: Level::Aggressive, ..Request::default() };
        assert!(shortened(Request { max_chars: Some(2000), ..request }).unwrap().len() <= 2000);
    }
}

#[test]
fn the_original_is_stored_or_nothing_is_cut() {
    let folder = tempfile::tempdir().unwrap();
    let source = functions(90);
    let request = Request { text: &source, path: "a.py", level: Level::Minimal, ..Request::default() };
    let store = Store::new(folder.path(), 1 << 20);
    let handle = compact_read(&request, Some(&store)).unwrap().unwrap().handle.unwrap();
    assert_eq!(store.get_text(handle).unwrap(), source);
    assert!(compact_read(&request, Some(&Store::new(folder.path(), 10))).is_err());
}

fn scrambled_source() -> impl Strategy<Value = String> {
    let real = SAMPLES.iter().flat_map(|(_, source)| source.lines()).filter(|line| !line.contains("UserScript"));
    let line = prop_oneof![9 => select(real.collect::<Vec<_>>()).prop_map(String::from), 1 => "[^\\[]{0,60}"];
    vec(line, 70..200).prop_map(|lines| format!("start\n{}\nend", lines.join("\n")))
}

fn gap_in(line: &str) -> Option<(usize, usize)> {
    let range = line.strip_prefix("[… ")?.strip_suffix(']')?.rsplit(' ').next()?;
    let (first, last) = range.split_once('-').unwrap_or((range, range));
    Some((first.parse().ok()?, last.parse().ok()?))
}

proptest! {
    #![proptest_config(crate::testing::seeded(200))]

    #[test]
    fn any_text_shrinks_within_the_limits_and_invents_nothing(
        source in scrambled_source(),
        (path, _) in select(SAMPLES),
        level in select(&[Level::None, Level::Minimal, Level::Aggressive][..]),
        max_lines in proptest::option::of(40..150usize),
        max_chars in proptest::option::of(1000..4000usize),
    ) {
        let request = Request { text: &source, path, level, max_lines, max_chars, ..Request::default() };
        let Some(result) = compact_read(&request, None).unwrap() else { return Ok(()) };
        prop_assert!(result.after < result.before && result.after <= max_chars.unwrap_or(usize::MAX));
        prop_assert!(result.text.lines().count() <= max_lines.unwrap_or(usize::MAX));
        prop_assert_eq!(result.stages.iter().map(|stage| stage.saved).sum::<i64>(), (result.before - result.after) as i64);
        prop_assert_eq!(shortened(Request { text: &result.text, ..request }), None);

        let original: Vec<&str> = source.lines().collect();
        let mut row = 0;
        for line in result.text.lines().take(result.text.lines().count() - 2) {
            if let Some((first, last)) = gap_in(line) {
                prop_assert!(first == row + 1 || (first > row && level != Level::None));
                row = last;
            } else {
                let skipped = original[row..].iter().position(|source| source.starts_with(line));
                prop_assert!(skipped == Some(0) || (skipped.is_some() && level != Level::None), "{line:?}");
                row += skipped.unwrap() + 1;
            }
        }
        prop_assert!(level != Level::None || row == original.len());
    }
}
