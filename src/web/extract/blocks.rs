//! A page as the runs of text that a reader sees, each with the measures by which it is judged.

use std::hash::Hasher;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::{FxHashSet, FxHasher};

use super::dom::Dom;
use super::node::{Node, holds};
use super::panels::Panels;

/// Less text outside links is a label, unless it ends as a sentence does.
pub const PROSE_BYTES: usize = 40;
/// A link of this many words is a title, where a shorter one may be an author's name or a date.
const TITLE_WORDS: usize = 3;
/// A `<header>` with more text in links is the site's menu, and not an article's byline.
const MENU_BYTES: usize = 200;
/// A form with less text for each field is a form, and with more it wraps content.
const BYTES_PER_FIELD: usize = 150;

static COOKIE_NOTICE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r"(?i-u)\b(we|(this|our) (web ?)?site)\b[ a-z]{1,24}\buses? ([a-z]+ )?cookies|\b(our|the) use of cookies",
    )
    .expect("valid")
});

/// What the markup around a block says of it.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Setting {
    #[default]
    Body,
    /// A listing, a table, a definition or a panel, where a word or a number may be the answer.
    Data,
    /// A footer, a side column or a form.
    Margin,
    /// A dialog, or hidden.
    Overlay,
}

/// A paragraph, an item or a cell. Sizes are bytes of text without white space.
#[derive(Default)]
pub struct Block {
    /// From its first text to its last.
    pub nodes: Range<usize>,
    /// The nearest block element around it.
    pub owner: usize,
    pub setting: Setting,
    pub text: usize,
    pub link_text: usize,
    /// The same text stands earlier on the page.
    pub is_repeat: bool,
    pub has_code: bool,
    pub in_cell: bool,
    pub is_cookie_notice: bool,
    /// Words of three letters or more in links to other pages.
    title_words: usize,
    ends_sentence: bool,
    hasher: FxHasher,
}

impl Block {
    pub fn is_link(&self) -> bool {
        self.link_text * 2 > self.text
    }

    pub fn is_sentence(&self) -> bool {
        !self.is_link() && (self.text >= PROSE_BYTES || self.ends_sentence)
    }

    /// Nothing but the title of another page.
    pub fn is_linked_title(&self) -> bool {
        self.link_text * 10 >= self.text * 9 && self.title_words >= TITLE_WORDS && !self.is_repeat
    }

    /// The bytes that show where the page's content is.
    pub fn prose(&self) -> usize {
        match self.setting {
            _ if self.is_repeat || self.is_cookie_notice => 0,
            Setting::Data => self.text - self.link_text,
            Setting::Body if self.text >= PROSE_BYTES && !self.is_link() => self.text - self.link_text,
            _ => 0,
        }
    }
}

/// What a node inherits from the elements around it.
#[derive(Clone, Copy, Default)]
struct Context {
    owner: usize,
    setting: Setting,
    in_link: bool,
    leaves_page: bool,
    in_code: bool,
    in_cell: bool,
}

/// The blocks that are not dropped, in the order of the page.
pub fn blocks(dom: &Dom, dropped: &[bool], panels: &Panels) -> Vec<Block> {
    let (mut blocks, mut contexts) = (Vec::<Block>::new(), vec![Context::default(); dom.nodes.len()]);
    let mut index = 1;
    let mut is_open = false;
    while let Some(node) = dom.nodes.get(index) {
        let mut context = contexts[node.parent];
        if dropped[index] {
            index = node.end;
            continue;
        } else if !node.is_text() {
            if node.is_block() && !context.in_code {
                context.owner = index;
                is_open = false;
            }
            if let Some(href) = node.attr("href").filter(|_| &*node.tag == "a") {
                context.in_link = true;
                context.leaves_page = !href.contains('#');
            }
            context.in_code |= matches!(&*node.tag, "pre" | "code" | "math");
            context.in_cell |= node.is_cell() && node.text * 3 < dom.nodes[0].text;
            context.setting = setting_of(dom, index, context.setting, panels);
            contexts[index] = context;
        } else if node.text > 0 {
            let Context { owner, setting, in_cell, .. } = context;
            if !is_open || blocks.last().is_none_or(|block| block.owner != owner) {
                blocks.push(Block { nodes: index..index, owner, setting, in_cell, ..Block::default() });
                is_open = true;
            }
            blocks.last_mut().into_iter().for_each(|block| add_text(block, index, node, context));
        }
        index += 1;
    }
    let mut seen = FxHashSet::default();
    for block in &mut blocks {
        // A hidden copy must not make a repeat of the one that shows.
        let hash = block.hasher.finish();
        block.is_repeat = if matches!(block.setting, Setting::Body | Setting::Data) {
            !seen.insert(hash)
        } else {
            seen.contains(&hash)
        };
    }
    blocks
}

fn add_text(block: &mut Block, index: usize, node: &Node, context: Context) {
    let text = node.content.trim();
    block.nodes.end = index + 1;
    block.text += node.text;
    block.link_text += if context.in_link { node.text } else { 0 };
    if context.leaves_page {
        // A script without spaces counts by its characters.
        let words = text.split(|c: char| !c.is_alphabetic()).filter(|word| word.len() > 2);
        block.title_words += words.map(|word| if word.is_ascii() { 1 } else { word.len().div_ceil(16) }).sum::<usize>();
    }
    block.has_code |= context.in_code;
    block.is_cookie_notice |= text.contains("ookie") && COOKIE_NOTICE.is_match(text);
    block.ends_sentence = text.ends_with(['.', '!', '?', ':', '。', '！', '？']);
    block.hasher.write(text.as_bytes());
}

fn setting_of(dom: &Dom, index: usize, around: Setting, panels: &Panels) -> Setting {
    let node = &dom.nodes[index];
    // Some frameworks wrap the whole page in a form, and some hide it until it has loaded.
    let is_minor = node.text * 3 < dom.nodes[0].text;
    let is_untitled_part = is_minor || (node.holds & holds::TOP_HEADING == 0 && node.text * 4 < dom.nodes[0].text * 3);
    match (&*node.tag, node.attr("role").unwrap_or_default()) {
        _ if !node.is_block() || matches!(around, Setting::Margin | Setting::Overlay) => around,
        ("dialog", _) | (_, "dialog" | "alertdialog") if is_minor => Setting::Overlay,
        ("form", _) if is_minor && is_mostly_controls(dom, index) => Setting::Margin,
        ("aside", _) | (_, "complementary") if is_minor => Setting::Margin,
        ("footer" | "nav", _) | (_, "contentinfo" | "navigation" | "banner") if is_untitled_part => Setting::Margin,
        // As a footer was written before HTML had the tag.
        ("div", _) if is_minor && node.classes().chain(node.attr("id")).any(|name| name == "footer") => Setting::Margin,
        ("header", _) if is_untitled_part && node.link_text > MENU_BYTES => Setting::Margin,
        _ if node.is_hidden() && panels.includes(dom, index) => Setting::Data,
        _ if node.is_hidden() && is_minor => Setting::Overlay,
        ("pre" | "td" | "th" | "dl" | "details", _) | (_, "tabpanel") if is_minor => Setting::Data,
        _ => around,
    }
}

/// Forums put a whole thread in a form.
fn is_mostly_controls(dom: &Dom, form: usize) -> bool {
    let is_field = |node: &&Node| matches!(&*node.tag, "input" | "label") && node.attr("type") != Some("hidden");
    let has_posts = dom.subtree(form).iter().any(|node| matches!(&*node.tag, "article" | "blockquote" | "time"));
    !has_posts && dom.subtree(form).iter().filter(is_field).count() * BYTES_PER_FIELD > dom.nodes[form].text
}
