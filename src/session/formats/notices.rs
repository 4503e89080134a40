//! Sets apart what an agent's program or an editor puts into a prompt, around what the user typed.

use crate::session::message::Block;

/// The blocks of `text`: what was typed, if anything was, and then each notice. A notice is a whole element at either
/// end of the text whose name starts with one of `tags`.
pub fn without_notices<'a>(block: Block<'a>, tags: &[&str]) -> Vec<Block<'a>> {
    let Some(whole) = block.text() else { return vec![block] };
    let mut typed = whole;
    let mut notices = Vec::new();
    while let Some((notice, rest)) = leading(typed, tags).or_else(|| trailing(typed, tags)) {
        notices.push(Block::Notice(notice.to_owned().into()));
        typed = rest;
    }
    if notices.is_empty() {
        return vec![block];
    }
    let typed = (!typed.is_empty()).then(|| Block::Text(typed.to_owned().into()));
    typed.into_iter().chain(notices).collect()
}

/// Whether it is nothing but the report that a job in the background has ended, which comes in the user's name.
pub fn is_job_report(text: &str) -> bool {
    leading(text, &["task-notification"]).is_some_and(|(_, rest)| rest.is_empty())
}

/// Text as a notice, and any other block as it is.
pub fn as_notice(block: Block<'_>) -> Block<'_> {
    if let Block::Text(text) = block { Block::Notice(text) } else { block }
}

fn leading<'t>(text: &'t str, tags: &[&str]) -> Option<(&'t str, &'t str)> {
    let text = text.trim_start();
    let (name, _) = text.strip_prefix('<')?.split_once('>')?;
    tags.iter().find(|tag| name.starts_with(**tag))?;
    let closing = format!("</{name}>");
    let (notice, rest) = text.split_at(text.find(&closing)? + closing.len());
    Some((notice, rest.trim_start()))
}

fn trailing<'t>(text: &'t str, tags: &[&str]) -> Option<(&'t str, &'t str)> {
    let text = text.trim_end();
    let (_, name) = text.strip_suffix('>')?.rsplit_once("</")?;
    tags.iter().find(|tag| name.starts_with(**tag))?;
    // On a line of its own, since the user may be asking about such an element.
    let (rest, notice) = text.split_at(text.rfind(&format!("\n<{name}>"))?);
    Some((notice.trim_start(), rest.trim_end()))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn parts(text: &str) -> (Vec<String>, Vec<String>) {
        let blocks = without_notices(Block::Text(text.into()), &["ide_"]);
        let notice = |block: &Block| if let Block::Notice(text) = block { Some(text.to_string()) } else { None };
        (blocks.iter().filter_map(Block::text).map(str::to_owned).collect(), blocks.iter().filter_map(notice).collect())
    }

    #[test]
    fn only_whole_elements_at_either_end_are_notices() {
        let (typed, notices) = parts("<ide_a>x</ide_a>\nFix <ide_b>y</ide_b> now\n<ide_c>z</ide_c>\n");
        assert_eq!(typed, ["Fix <ide_b>y</ide_b> now"]);
        assert_eq!(notices, ["<ide_a>x</ide_a>", "<ide_c>z</ide_c>"]);
        for text in ["<div>x</div>", "<ide_a> is never closed", "What is <ide_a>x</ide_a>"] {
            assert_eq!(parts(text).0, [text]);
        }
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(256))]

        #[test]
        fn no_word_is_lost(text in "(<ide_a>|</ide_a>|\n|é| |<|>){0,12}") {
            let (typed, notices) = parts(&text);
            let count = |text: &str| text.chars().filter(|char| !char.is_whitespace()).count();
            prop_assert_eq!(count(&(typed.concat() + &notices.concat())), count(&text));
        }
    }
}
