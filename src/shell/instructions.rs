//! The files that instruct an agent, and whose they are.

use super::paths::{below, home_above};

const NAMES: &[&str] = &[
    "skill.md",
    "agents.md",
    "agents.override.md",
    "claude.md",
    "claude.local.md",
    "gemini.md",
    "system.md",
    "append_system.md",
    "copilot-instructions.md",
    ".cursorrules",
];
/// Every file in these belongs to a skill or is a rule.
const FOLDERS: &[&str] = &["/.pi/skills/", "/agent/skills/", "/.agents/skills/", "/.claude/skills/", "/.cursor/rules/"];
/// Where agents keep their settings, in a project or in the home folder.
const SETTINGS: &[&str] = &[".pi", ".agents", ".claude", ".codex", ".gemini", ".cursor", ".github"];
/// Where a project keeps other people's code.
const DEPENDENCIES: &[&str] = &["node_modules", "vendor", "third_party", "third-party", "site-packages"];

/// Whether the resolved path is a skill or instruction file, whoever it belongs to. Such a file is never cut.
pub fn is_instruction(path: &str) -> bool {
    let path = path.to_lowercase();
    NAMES.contains(&name_of(&path)) || FOLDERS.iter().any(|folder| path.contains(folder)) || is_skill(&path)
}

/// Whether it is an instruction file of the project in `cwd`, or of the user. Another repository's is only data, and
/// so is a skill that is not installed: one outside an agent's settings and outside `skill_folders`.
/// `is_repository` says whether a folder has a `.git`.
pub fn is_own_instruction(
    path: &str,
    cwd: &str,
    skill_folders: &[String],
    is_repository: &dyn Fn(&str) -> bool,
) -> bool {
    // pi-stow's own folder holds the repositories that `web_fetch` has cloned.
    if !is_instruction(path) || path.contains("/stow/clones/") {
        return false;
    }
    if skill_folders.iter().any(|folder| below(folder, path).is_some()) {
        return true;
    }
    let governed = governed_folder(path);
    let lower_case = path.to_lowercase();
    let is_installed =
        governed != parent(path) && !lower_case.contains("/plugins/") && !lower_case.contains("/agent/git/");
    if is_skill(&lower_case) && !is_installed {
        return false;
    }
    let is_home = governed == "~" || governed == home_above(governed);
    if is_home || below(governed, cwd).is_some() {
        return true;
    }
    let project = ancestors(cwd).find(|folder| is_repository(folder)).unwrap_or(cwd);
    let Some(inside) = below(project, governed) else { return false };
    let is_dependency = inside.split('/').any(|folder| DEPENDENCIES.contains(&folder));
    let mut between = ancestors(governed).take_while(|folder| folder.len() > project.len());
    !is_dependency && !between.any(is_repository)
}

fn is_skill(lower_case_path: &str) -> bool {
    name_of(lower_case_path) == "skill.md" || (lower_case_path.contains("/skills/") && lower_case_path.ends_with(".md"))
}

/// The folder that the file gives instructions for: its own, or the one that holds its folder of settings.
fn governed_folder(path: &str) -> &str {
    let is_settings = |folder: &&str| SETTINGS.contains(&name_of(folder));
    // Claude Code keeps whole checkouts below `.claude/worktrees`.
    let settings = ancestors(path).take_while(|folder| name_of(folder) != "worktrees").find(is_settings);
    parent(settings.unwrap_or(path))
}

fn name_of(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// The path itself, and then each folder above it.
fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| Some(parent(path))).take_while(|path| !path.is_empty())
}
