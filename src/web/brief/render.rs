//! Writes chosen passages under their headings. `@n` is a passage's offset in the stored text.

use std::ops::Range;

use super::budget::Budget;
use crate::text::cut::{ELLIPSIS, char_count, head, one_line};
use crate::web::markdown::{fence_for, indent_of};
use crate::web::passages::{Document, Kind, Passage};

const PARENT_TITLE_CHARS: usize = 60;
const OUTLINE_TITLE_CHARS: usize = 70;
const TABLE_HEADER_CHARS: usize = 160;

/// A section's title, after its parent's unless that is the page's title or was just shown.
pub fn heading(document: &Document, section: usize, previous: Option<usize>) -> String {
    let title = document.shown_title(section);
    let parent = &document.sections[section].parent;
    let was_shown = previous.is_some_and(|previous| previous == *parent);
    if *parent == 0 || document.sections[*parent].level == 1 || was_shown {
        return title.to_owned();
    }
    format!("{} > {title}", one_line(&document.sections[*parent].title, PARENT_TITLE_CHARS))
}

/// The row that names the columns, on one line.
pub fn table_header(document: &Document, header: usize) -> String {
    one_line(&document.visible(&document.passages[header]), TABLE_HEADER_CHARS)
}

/// A passage without the indentation of the lists around it.
pub fn body(document: &Document, passage: &Passage) -> String {
    let text = document.shown(passage);
    text.split_inclusive('\n').map(|line| &line[indent_of(line).min(passage.indent)..]).collect()
}

/// The taken passages in the order of the text, with every gap marked.
pub fn passages(document: &Document, taken: impl Iterator<Item = usize>) -> String {
    let taken: Vec<usize> = taken.collect();
    let same_block = |&left: &usize, &right: &usize| {
        right == left + 1 && document.passages[left].block == document.passages[right].block
    };
    let mut lines: Vec<String> = Vec::new();
    let mut last: Option<usize> = None;
    let mut byte = 0;
    let mut offset = 0;
    for run in taken.chunk_by(same_block) {
        let index = run[0];
        let end = run[run.len() - 1];
        let first = &document.passages[index];
        let previous = last.map(|last| document.passages[last].section);
        let follows = last.is_some_and(|last| last + 1 == index);
        if previous != Some(first.section) {
            offset += char_count(&document.text[byte..first.bytes.start]);
            byte = first.bytes.start;
            match heading(document, first.section, previous) {
                title if !title.is_empty() => lines.push(format!("## {title} @{offset}")),
                _ if offset > 0 => lines.push(format!("@{offset}")),
                _ => {}
            }
        } else if !follows && first.kind == Kind::Plain {
            offset += char_count(&document.text[byte..first.bytes.start]);
            byte = first.bytes.start;
            lines.push(format!("{ELLIPSIS} @{offset}"));
        } else if !follows && last.is_some_and(|last| document.passages[last].kind != Kind::Title) {
            lines.push(ELLIPSIS.into());
        }

        let text =
            body(document, &Passage { bytes: first.bytes.start..document.passages[end].bytes.end, ..first.clone() });
        let text = text.trim_start_matches('\n').trim_end();
        match first.kind {
            Kind::Title => {}
            Kind::Code { language } => {
                let continues = document.passages.get(end + 1).is_some_and(|next| next.block == first.block);
                let before = if index > first.block { "…\n" } else { "" };
                let after = if continues { "…\n" } else { "" };
                let fence = fence_for(text, 3);
                lines.push(format!("{fence}{language}\n{before}{text}\n{after}{fence}"));
            }
            Kind::Row { header: Some(header) } if !last.is_some_and(|last| in_table(document, last, header)) => {
                lines.push(format!("{}\n{text}", table_header(document, header)));
            }
            _ => lines.push(text.to_owned()),
        }
        last = Some(end);
    }
    lines.join("\n")
}

fn in_table(document: &Document, index: usize, header: usize) -> bool {
    index == header || document.passages[index].kind == Kind::Row { header: Some(header) }
}

/// For when not even one passage fits.
pub fn start_of(text: &str, budget: Budget, room: usize) -> String {
    let room = room.saturating_sub(1);
    let start = match budget {
        Budget::Chars(_) => head(text, room),
        Budget::Tokens(_) => &text[..(0..=room.min(text.len())).rfind(|&at| text.is_char_boundary(at)).unwrap_or(0)],
    };
    if start.len() < text.len() { format!("{start}{ELLIPSIS}") } else { start.to_owned() }
}

/// As many headings of `sections` as fit, outer levels first.
pub fn outline(document: &Document, sections: Range<usize>, budget: Budget, room: usize) -> String {
    let first = sections.start;
    let depth_of = |section: usize| document.lineage(section).take_while(|&above| above >= first).count();
    let line_of = |section: usize| {
        let title = one_line(&document.sections[section].title, OUTLINE_TITLE_CHARS);
        format!("\n{}- {title}", " ".repeat(depth_of(section) - 1))
    };
    let mut sections: Vec<usize> = sections.collect();
    sections.sort_by_cached_key(|&section| depth_of(section));
    let mut left = room.checked_sub("\n\nOutline:\n(00000 more headings)".len());
    let fitting = sections.iter().take_while(|&&section| {
        left = left.and_then(|left| left.checked_sub(budget.cost(&line_of(section))));
        left.is_some()
    });
    let mut shown: Vec<usize> = fitting.copied().collect();
    shown.sort_unstable();
    let more = match sections.len() - shown.len() {
        0 => String::new(),
        hidden => format!("\n({hidden} more headings)"),
    };
    format!("Outline:{}{more}", shown.into_iter().map(line_of).collect::<String>())
}
