//! Lists `filters/` and the output fixtures, so that adding a file is all it takes to add a filter or a test.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

const FIXTURES: [&str; 3] = ["outputs", "more-outputs", "answers"];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (root, out) = (PathBuf::from(env::var("CARGO_MANIFEST_DIR")?), PathBuf::from(env::var("OUT_DIR")?));
    let test_name = |name: &str| name.replace(|c: char| !c.is_ascii_alphanumeric(), "_");

    let (mut filters, mut filter_tests, mut fixture_tests) = (String::new(), String::new(), String::new());
    for name in names_in(&root, "filters") {
        let Some(stem) = name.strip_suffix(".toml") else { continue };
        writeln!(filters, r#"({name:?}, include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/filters/{name}"))),"#)?;
        writeln!(filter_tests, "#[test] fn filter_{}() {{ check({name:?}) }}", test_name(stem))?;
    }
    for set in FIXTURES {
        for name in names_in(&root, &format!("__test__/fixtures/{set}")) {
            writeln!(fixture_tests, "#[test] fn case_{}() {{ check({name:?}) }}", test_name(&name))?;
        }
    }
    fs::write(out.join("filters.rs"), format!("&[{filters}]"))?;
    fs::write(out.join("filter_tests.rs"), filter_tests)?;
    Ok(fs::write(out.join("fixture_tests.rs"), fixture_tests)?)
}

fn names_in(root: &Path, folder: &str) -> Vec<String> {
    println!("cargo::rerun-if-changed={folder}");
    let entries = fs::read_dir(root.join(folder)).into_iter().flatten().flatten();
    let mut names: Vec<String> = entries.map(|entry| entry.file_name().to_string_lossy().into()).collect();
    names.retain(|name| !name.starts_with('.'));
    names.sort();
    names
}
