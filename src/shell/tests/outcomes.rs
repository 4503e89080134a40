use crate::shell::{Access, Command, Fate, Outcome};

/// The files that were changed, and those that may have been, after a `?`.
fn changes(command: &str, outcome: &Outcome) -> String {
    let accesses = Command::parse(command).accesses("/", outcome);
    let names = accesses.iter().filter_map(|(path, access)| match access {
        Access::Edit => Some(path[1..].to_owned()),
        Access::MaybeEdit => Some(format!("?{}", &path[1..])),
        _ => None,
    });
    names.collect::<Vec<_>>().join(" ")
}

#[test]
fn a_failed_command_has_changed_only_what_it_reached() {
    for (command, output, expected) in [
        ("sed -i s/x/y/ a && npm test", "1 failing", "a"),
        ("cat > a <<EOF\nx\nEOF\npython a", "Traceback", "a"),
        ("npm test && sed -i s/x/y/ a", "1 failing", "?a"),
        ("false && echo x > a", "", ""),
        ("cd gone && echo x > a", "bash: line 1: cd: gone: No such file or directory", ""),
        ("cd gone 2>/dev/null && echo x > a", "", "?gone/a"),
        ("sed -i s/x/y/ one && sed -i s/x/y/ two", "sed: can't read one: No such file or directory", "?one"),
        ("sed -i 's/x' f", "sed: -e expression #1, char 3: unterminated `s' command", "?f"),
        ("echo x > no/a", "/bin/bash: line 1: no/a: No such file or directory", "?no/a"),
        ("set -e\necho x > a\nmake\necho y > b", "make: *** Error 1", "a ?b"),
        ("make || exit 1; echo x > a", "", "?a"),
        ("exit 3; echo x > a", "", ""),
        ("bash -c 'make && echo x > a'", "", "?a"),
    ] {
        assert_eq!(changes(command, &Outcome::new(Fate::Failed, output)), expected, "{command}");
    }
    assert_eq!(changes("echo x > a; ./slow; echo y > b", &Outcome::stopped("")), "a ?b");
    assert_eq!(changes("sed -i s/x/y/ a", &Outcome::new(Fate::NotRun, "")), "");
}

#[test]
fn a_command_that_succeeded_may_have_skipped_or_failed_a_part() {
    for (command, output, expected) in [
        ("make && echo x | tee a && perl -pi -e s/x/y/ b", "", "a b"),
        ("make || exit 1; echo x > a", "", "a"),
        ("set -e\nmake\necho x > a", "", "a"),
        ("make > a || true; echo x > b", "", "a b"),
        ("grep -q x a || echo x >> a", "", "?a"),
        ("true || echo x > a", "", ""),
        ("test -f a && echo x > b; echo done", "done", "?b"),
        ("if [ -f a ]; then echo x > b; fi", "", "?b"),
        ("sed -i s/x/y/ one; echo done", "sed: can't read one: No such file or directory\ndone", "?one"),
        ("git mv one two; true", "fatal: bad source, source=one, destination=two", "?one ?two"),
    ] {
        assert_eq!(changes(command, &Outcome::new(Fate::Succeeded, output)), expected, "{command}");
    }
}

#[test]
fn output_is_sorted_only_if_all_of_it_is() {
    for command in ["git log", "cd a && echo top; du -s * | sort -n", "ls -lt", "psql <<E\nselect 1 order by 1\nE"] {
        assert!(Command::parse(command).is_sorted(), "{command}");
    }
    for command in ["git log -1 && ./deploy.sh", "ls -lt; ./x", "git commit -m 'ORDER BY id'", "echo sort"] {
        assert!(!Command::parse(command).is_sorted(), "{command}");
    }
    assert!(Command::parse("pytest | head").picks_lines());
    assert!(!Command::parse("head a; pytest -k '| head'").picks_lines());
}

#[test]
fn a_leading_cd_is_read_as_the_shell_reads_it() {
    for (text, folder, rest) in [
        ("cd 'a && b' && make", "/p/a && b", "make"),
        (" cd -- a\\ b 2>/dev/null &&\n make && ls", "/p/a b", "make && ls"),
        ("cd a; make && ls", "/p", "cd a; make && ls"),
    ] {
        assert_eq!(Command::parse(text).without_cd(text, "/p"), (folder.to_owned(), rest));
    }
}
