//! Source text as blocks that can be quoted alone, such as a function with its comment. It goes by indentation and
//! blank lines, so it needs no grammar and works on part of a file.

use std::ops::Range;

use regex::regex;

/// A longer block is a class, a module or a long function, and is divided into what it holds.
const MOST_LINES: usize = 60;
/// Bounds the recursion.
const DEEPEST: usize = 12;

/// The byte ranges of the blocks. Together they are the whole text.
pub fn blocks(text: &str) -> Vec<Range<usize>> {
    let lines: Vec<&str> = text.split_inclusive('\n').collect();
    let mut sizes = Vec::new();
    for block in divided(&lines, 0, true) {
        add(block, 1, &mut sizes);
    }
    let mut end = 0;
    let range = |size: usize| {
        end += size;
        end - size..end
    };
    sizes.into_iter().map(range).collect()
}

fn add(lines: &[&str], depth: usize, sizes: &mut Vec<usize>) {
    let is_short = lines.len() <= MOST_LINES || depth > DEEPEST;
    // Below its heading, the block's least indentation is that of its members.
    let heading = lines.iter().position(|line| !belongs_to_next(line)).map_or(0, |at| at + 1);
    let tries = [true, false].into_iter().filter(|_| !is_short).map(|needs_gap| divided(lines, heading, needs_gap));
    match tries.into_iter().find(|parts| parts.len() > 1) {
        Some(parts) => parts.into_iter().for_each(|part| add(part, depth + 1, sizes)),
        None => sizes.push(lines.iter().map(|line| line.len()).sum()),
    }
}

/// Divides `lines` before each of their least indented ones past the first `skipped`: only after a blank line, if
/// `needs_gap`.
fn divided<'l>(lines: &'l [&'l str], skipped: usize, needs_gap: bool) -> Vec<&'l [&'l str]> {
    let may_open = |line: &str| !line.trim().is_empty() && !continues(line);
    let least = lines.iter().skip(skipped).filter(|line| may_open(line)).map(|line| indentation(line)).min();
    let is_border = |above: &str, line: &str| {
        let is_apart = above.trim().is_empty() || !(needs_gap || belongs_to_next(above));
        is_apart && may_open(line) && Some(indentation(line)) <= least
    };
    lines.chunk_by(|above, line| !is_border(above, line)).collect()
}

fn indentation(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

fn continues(line: &str) -> bool {
    regex!(r"\A(?:[]}){.*]|(?-u:(?:end|else|elif|except|finally|catch|fi|done)\b))").is_match(line.trim_start())
}

/// Whether it is a comment or an attribute.
fn belongs_to_next(line: &str) -> bool {
    ["/", "*", "#", "@"].iter().any(|mark| line.trim_start().starts_with(mark))
}

/// False for what a read has cut off at either end, as far as brackets and Python's long quotes show that.
pub fn is_whole(block: &str) -> bool {
    let depth = block.bytes().try_fold(0usize, |depth, byte| match byte {
        b'{' => Some(depth + 1),
        b'}' => depth.checked_sub(1),
        _ => Some(depth),
    });
    depth == Some(0) && block.matches("\"\"\"").count().is_multiple_of(2)
}

/// Whether the block only says what the file imports, or what package it is in.
pub fn is_imports(block: &str) -> bool {
    let import = regex!(
        r#"\A(?:import[ ({]|from \S+ import |(?:pub )?(?:use|mod) [\w:{}, *]+;?\z|using [\w.]+;|package [\w.]+;?\z|#include|require[ (]|const .* = require\()"#
    );
    let mut statements = block.lines().filter(|line| indentation(line) == 0 && !line.is_empty() && !continues(line));
    let is_import = |line: &str| import.is_match(line);
    let is_remark = |line: &str| belongs_to_next(line) || line.starts_with("\"\"\"");
    block.lines().any(is_import) && statements.all(|line| is_import(line) || is_remark(line))
}

/// The names of the functions, types and constants that the block defines.
pub fn defined_in(block: &str) -> impl Iterator<Item = &str> {
    // A name after a keyword, as in `def f` and `func (r T) f`, or before parameters and a body.
    let definition = regex!(
        r"(?mx-u) \b(?:def|fn|function|class|struct|enum|trait|interface|type|func(?:\ \([\ -(*-~]*\))?)\ (\w+)
        | ^[\w\ \t<>*&:]*?\b(\w+)(?:\ =\ (?:async\ )?)?\([\ -~]*\{$
        | ^(?:export\ |pub\ )?(?:const|static|let|var)\ (\w+)"
    );
    definition.captures_iter(block).filter_map(|found| Some(found.iter().skip(1).flatten().next()?.as_str()))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn texts(text: &str) -> Vec<&str> {
        blocks(text).into_iter().map(|bytes| &text[bytes]).collect()
    }

    #[test]
    fn a_function_is_one_block_and_a_long_class_is_its_methods() {
        let function = "// Adds.\nfn add() {\n    one();\n\n    two();\n}\n\n";
        assert_eq!(
            texts(&format!("use a::b;\n\n{function}fn sub() {{}}\n")),
            ["use a::b;\n\n", function, "fn sub() {}\n"]
        );
        let method = "    def post(self):\n        a()\n\n        b()\n\n";
        let class = format!("class Ledger:\n\n{}", method.repeat(20));
        assert_eq!(texts(&class)[1..], [method; 20]);
    }

    #[test]
    fn imports_are_told_from_code() {
        for block in [
            "import {\n  a,\n} from 'a';\n",
            "// Why.\nfrom a import b\nimport c\n",
            "\"\"\"Why.\"\"\"\nimport os\n",
            "import (\n\t\"fmt\"\n)\n",
        ] {
            assert!(is_imports(block), "{block}");
        }
        for block in ["import a\nrun(a)\n", "def f():\n    import a\n", "use the second option, please.\n"] {
            assert!(!is_imports(block), "{block}");
        }
    }

    #[test]
    fn a_block_that_ends_inside_its_docstring_is_not_whole() {
        assert!(!is_whole("def read():\n    \"\"\"Reads.\n\n"));
        assert!(is_whole("def read():\n    \"\"\"Reads.\"\"\"\n"));
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(128))]

        #[test]
        fn the_blocks_are_the_whole_text(text in "((  ){0,3}(é|\\}|// a|)\n){0,200}é?") {
            prop_assert_eq!(texts(&text).concat(), text);
        }
    }
}
