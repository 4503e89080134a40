use crate::shell::{identity, is_own_instruction, resolve, shown_path};

#[test]
fn a_file_on_windows_is_one_file_however_it_is_spelt() {
    let cwd = resolve("/", r"c:\Users\Ana\proj");
    for path in [r"src\Pay.ts", r"c:\users\ana\PROJ\src\pay.ts", "/c/Users/Ana/proj/src/Pay.ts", r"~\proj\src\Pay.ts"] {
        let path = resolve(&cwd, path);
        assert_eq!(identity(&path), "c:/users/ana/proj/src/pay.ts");
        assert_eq!(shown_path(&path, &cwd).to_lowercase(), "src/pay.ts");
    }
}

#[test]
fn a_resolved_path_works_where_it_was_recorded() {
    for (cwd, path, expected) in [
        ("C:/p", r"D:\other\..\..\x.ts", "D:/x.ts"),
        ("C:/p", "/cygdrive/d/x", "D:/x"),
        ("C:/p", r"\\nas\share\x", "//nas/share/x"),
        ("/p", "/c/X", "/c/X"),
        ("/p", "@types/a.d.ts", "/p/@types/a.d.ts"),
        ("/", "a", "/a"),
        ("/p", "//a/./b/", "/a/b"),
        ("/home/me/p", "$HOME/a", "/home/me/a"),
        ("/p", "~/a", "~/a"),
    ] {
        assert_eq!(resolve(cwd, path), expected);
        assert_eq!(resolve(cwd, expected), expected);
    }
    assert_ne!(identity("/p/A"), identity("/p/a"));
    assert_eq!(shown_path("/p2/a", "/p"), "/p2/a");
}

#[test]
fn only_the_projects_and_the_users_instruction_files_are_their_own() {
    let is_repository = |folder: &str| ["/home/me/shop", "/home/me/shop/web/cloned", "/tmp/lib"].contains(&folder);
    for (path, expected) in [
        ("/home/me/shop/web/a/AGENTS.md", true),
        ("/home/me/shop/api/AGENTS.md", true),
        ("/home/me/shop/.github/copilot-instructions.md", true),
        ("/home/me/.pi/agent/skills/pdf/forms.md", true),
        ("~/.claude/CLAUDE.md", true),
        ("/usr/lib/node_modules/tools/skills/pdf/SKILL.md", true),
        ("/home/me/shop/skills/pdf/SKILL.md", false),
        ("/usr/lib/node_modules/other/skills/pdf/SKILL.md", false),
        ("/home/me/shop/web/README.md", false),
        ("/home/me/other/CLAUDE.md", false),
        ("/home/me/other/.claude/skills/pdf/SKILL.md", false),
        ("/tmp/lib/skills/pdf/SKILL.md", false),
        ("/home/me/shop/web/cloned/docs/CLAUDE.md", false),
        ("/home/me/shop/web/node_modules/a/AGENTS.md", false),
        ("/home/me/.pi/agent/stow/clones/v1/a/CLAUDE.md", false),
    ] {
        let loaded = ["/usr/lib/node_modules/tools/skills/pdf".to_owned()];
        assert_eq!(is_own_instruction(path, "/home/me/shop/web", &loaded, &is_repository), expected, "{path}");
    }
}
