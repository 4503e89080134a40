use crate::shell::Access::{Dump, Edit, Peek, Read, Search};
use crate::shell::{Command, Fate, Outcome, Span};

#[test]
fn files_are_found_behind_wrappers_and_options() {
    let whole = Read(Span::WHOLE);
    for (command, expected) in [
        ("timeout 5 cat a", vec![("/p/a", whole.clone())]),
        ("bash -lc \"cd sub && cat 'a b'\"", vec![("/p/sub/a b", whole.clone())]),
        ("cat a\\ b 2>/dev/null", vec![("/p/a b", whole.clone())]),
        ("cat < a", vec![("/p/a", whole)]),
        ("sed -n '3,9p' a", vec![("/p/a", Read(Span(3, 9)))]),
        ("sed '3,9p' a", vec![("/p/a", Peek)]),
        ("(cd sub; cat a); cat b", vec![("/p/sub/a", Dump), ("/p/b", Dump)]),
        ("x=$(cat a)", vec![("/p/a", Search)]),
        ("cd sub && cat a > b", vec![("/p/sub/a", Search), ("/p/sub/b", Edit)]),
        ("cat > a <<EOF\ncat b\nEOF", vec![("/p/a", Edit)]),
        ("grep -A 3 -e word 2>/dev/null a", vec![("/p/a", Search)]),
        ("sudo sed -i -e s/x/y/ a", vec![("/p/a", Edit)]),
        ("sed -i '' s/x/y/g a", vec![("/p/a", Edit)]),
        ("perl -pi -e s/x/y/ a", vec![("/p/a", Edit)]),
        ("git mv a b", vec![("/p/a", Edit), ("/p/b", Edit)]),
        ("docker exec app cat a", vec![]),
        ("make >&2 2>&1", vec![]),
    ] {
        let accesses = Command::parse(command).accesses("/p", &Outcome::new(Fate::Succeeded, ""));
        let found: Vec<_> = accesses.iter().map(|(path, access)| (path.as_str(), access.clone())).collect();
        assert_eq!(found, expected, "{command}");
    }
}

#[test]
fn instruction_files_are_noticed_however_they_are_printed() {
    for (command, expected) in [
        ("timeout 5 cat a/AGENTS.md", true),
        ("sh -c 'head -50 CLAUDE.md' && npm test", true),
        ("cd .pi/skills/pdf && cat forms.md", true),
        ("for f in */SKILL.md; do cat \"$f\"; done", true),
        ("f=AGENTS.md; cat $f", true),
        ("find . -name AGENTS.md -exec cat {} +", true),
        ("find . -name AGENTS.md | xargs cat", true),
        ("git show main:AGENTS.md", true),
        ("python3 -c \"print(open('AGENTS.md').read())\"", true),
        ("ls AGENTS.md", false),
        ("echo x >> AGENTS.md", false),
        ("sed -i s/a/b/ AGENTS.md", false),
        ("grep -rn AGENTS.md src", false),
        ("cat README.md", false),
    ] {
        assert_eq!(Command::parse(command).prints_instructions("/p"), expected, "{command}");
    }
}
