//! Finds where a page's prose is, and judges every other block by its text, its links and its place
//! beside that core. A sentence after the core stays, because it may be a reply.
//!
//! Sizes are bytes of text without white space. A threshold errs towards keeping, since a kept menu
//! costs a few tokens and a dropped answer is lost.

use std::ops::Range;

use super::blocks::{Block, PROSE_BYTES, Setting, blocks};
use super::dom::Dom;
use super::node::{Node, holds};
use super::panels::Panels;

/// The core is the smallest element with this share of the prose. Over half, so that only one can qualify.
const CORE_PERCENT: usize = 60;

/// With less prose, the page is a listing with a short introduction, and its links are its content.
const ARTICLE_BYTES: usize = 500;
/// So is a page whose prose is a smaller share of its text, such as an index with a preface.
const ARTICLE_PERCENT: usize = 40;
/// This much prose is an article even on a page that is crowded with links, down to the lower share.
const LONG_ARTICLE_BYTES: usize = 1_500;
const LONG_ARTICLE_PERCENT: usize = 15;

/// Text before the first prose is a byline and breadcrumbs only while it is under this share of the prose.
/// More is content of another kind, such as a list of ingredients.
const LEAD_IN_PERCENT: usize = 25;
/// The same for tags and links after the last prose. More is content, such as a table of contents.
const TAIL_PERCENT: usize = 50;
/// An `<h1>` after this share of the prose heads a later part, so what precedes it must stay.
const PROSE_BEFORE_TITLE_PERCENT: usize = 25;

/// In a post this short the author's name may outweigh the words, so its links do not count against it.
const SHORT_POST_BYTES: usize = 100;
/// Up to this much text outside its links is a paragraph's separators, not a word.
const SEPARATOR_BYTES: usize = 2;
/// A longer text that comes again after the content is a copy for another layout. Replies repeat shorter ones.
const COPY_BYTES: usize = 2 * PROSE_BYTES;

/// A longer item says enough to be content, although it links to another page.
const MAX_TEASER_BYTES: usize = 600;
/// A teaser's link is at least this share of it. A post that merely cites a page has less.
const TEASER_LINK_PERCENT: usize = 4;
/// Fewer like items may be chance, such as two replies that each give a link.
const MIN_TEASERS: usize = 3;
/// Teasers that hold this share of the page's prose are what the page is for.
const TEASER_PROSE_PERCENT: usize = 33;

fn is_under(part: usize, percent: usize, whole: usize) -> bool {
    part * 100 < whole * percent
}

/// Sums over the blocks within an element.
#[derive(Clone, Copy, Default)]
struct Totals {
    text: usize,
    link_text: usize,
    prose: usize,
    blocks: usize,
    linked_titles: usize,
}

impl Totals {
    fn add(&mut self, part: Self) {
        self.text += part.text;
        self.link_text += part.link_text;
        self.prose += part.prose;
        self.blocks += part.blocks;
        self.linked_titles += part.linked_titles;
    }
}

/// Where a page's content lies. Places are indices of nodes.
struct Layout {
    core: Range<usize>,
    /// The `<main>` or `<article>` around the core.
    landmark: Option<Range<usize>>,
    /// The page's heading, or 0.
    title: usize,
    /// The core without the few links and labels before its first prose and after its last.
    body: Range<usize>,
    /// As opposed to a listing, whose links are its content.
    is_article: bool,
    /// For each node, whether it is part of a pointer to another page.
    is_teaser: Vec<bool>,
}

/// Marks in `dropped` the blocks that surround the content.
pub fn narrow(dom: &Dom, panels: &Panels, dropped: &mut [bool]) {
    let blocks = blocks(dom, dropped, panels);
    let Some(layout) = Layout::of(dom, &blocks) else { return };
    // Backwards, so that a heading can go with what it heads.
    let mut next_stays = false;
    for block in blocks.iter().rev() {
        let owner = &dom.nodes[block.owner];
        let heads_nothing = owner.heading_level().is_some() && !next_stays && block.nodes.start >= layout.core.end;
        next_stays = !heads_nothing && !layout.is_furniture(block, owner);
        if !next_stays && owner.holds & holds::BLOCK == 0 && !owner.is_cell() {
            dropped[block.owner] = true;
        } else if !next_stays {
            block.nodes.clone().for_each(|at| dropped[at] |= dom.nodes[at].is_text());
        }
    }
}

impl Layout {
    /// `None` for a page without prose, of which everything stays.
    fn of(dom: &Dom, blocks: &[Block]) -> Option<Self> {
        let totals = totals(dom, blocks);
        let page_prose = totals[0].prose;
        let holds_most = |at: &usize| !is_under(totals[*at].prose, CORE_PERCENT, page_prose) && totals[*at].blocks > 1;
        let smallest = (0..totals.len()).rfind(holds_most).filter(|_| page_prose > 0)?;
        let extent = |at: usize| at..dom.nodes[at].end;
        let core = extent(whole_thread(dom, &totals, smallest));

        let is_landmark = |node: &Node| matches!(&*node.tag, "main" | "article") || node.attr("role") == Some("main");
        let around_core = std::iter::once(core.start).chain(dom.ancestors(core.start));
        let landmark = around_core.filter(|&at| is_landmark(&dom.nodes[at])).last().map(extent);
        let is_teaser = teasers(dom, &totals);
        let title = title(dom, blocks, page_prose);

        let prose_blocks = || {
            let inside = blocks.iter().filter(|block| core.contains(&block.nodes.start) && !is_teaser[block.owner]);
            inside.filter(|block| block.prose() > 0)
        };
        let text_in = |range: Range<usize>| -> usize {
            let shown = blocks.iter().filter(|block| matches!(block.setting, Setting::Body | Setting::Data));
            shown.filter(|block| range.contains(&block.nodes.start)).map(|block| block.text).sum()
        };
        let prose: usize = prose_blocks().map(Block::prose).sum();
        let least_percent = if prose < LONG_ARTICLE_BYTES { ARTICLE_PERCENT } else { LONG_ARTICLE_PERCENT };
        let is_article = prose >= ARTICLE_BYTES && !is_under(prose, least_percent, text_in(title..usize::MAX));

        let prose_start = prose_blocks().next()?.nodes.start;
        let prose_end = end_of_thread(dom, &totals, core.start, prose_blocks().next_back()?);
        let start = if is_under(text_in(title..prose_start), LEAD_IN_PERCENT, prose) { prose_start } else { 0 };
        let end = if is_under(text_in(prose_end..core.end), TAIL_PERCENT, prose) { prose_end } else { core.end };
        Some(Self { core, landmark, title, body: start..end, is_article, is_teaser })
    }

    /// The first rule that fits decides.
    fn is_furniture(&self, block: &Block, owner: &Node) -> bool {
        let at = block.nodes.start;
        let in_core = self.core.contains(&at);
        let in_landmark = self.landmark.as_ref().is_some_and(|landmark| landmark.contains(&at));
        match block.setting {
            _ if &*owner.tag == "pre" || (block.has_code && !block.is_link()) => false,
            // What is hidden among the content is mostly a collapsed part of it.
            Setting::Overlay if in_core || (in_landmark && !self.is_article) => {
                block.is_repeat || block.is_cookie_notice
            }
            _ if in_core && self.body.contains(&at) && at >= self.title => false,
            _ if block.is_cookie_notice && !in_landmark => true,
            // A side note of the content stays, without its menus.
            Setting::Margin if in_core || in_landmark => block.is_link() && !block.in_cell,
            Setting::Margin | Setting::Overlay => true,
            Setting::Data if block.in_cell => false,
            _ if at < self.title => !(in_core || in_landmark) || block.prose() == 0,
            _ if !self.is_article => false,
            // Between the title and the prose, only bare links go.
            _ if at < self.core.start.max(self.body.start) => {
                at < self.body.start && block.link_text == block.text && owner.heading_level().is_none()
            }
            _ => self.is_furniture_after_prose(block, owner, in_landmark),
        }
    }

    /// After an article come its replies and notes, among links to other pages.
    fn is_furniture_after_prose(&self, block: &Block, owner: &Node, in_landmark: bool) -> bool {
        let is_outside = block.nodes.start >= self.core.end && !in_landmark;
        // A paragraph with a word of its own is somebody's remark, however short.
        let has_own_word = matches!(&*owner.tag, "p" | "article") && block.text > block.link_text + SEPARATOR_BYTES;
        match block.setting {
            _ if self.is_teaser[block.owner] => true,
            Setting::Data => false,
            _ if is_outside && block.is_repeat && block.text > COPY_BYTES => true,
            _ if block.is_sentence() || has_own_word => false,
            _ if block.is_link() => !block.has_code,
            _ if owner.heading_level().is_some() || !is_outside => false,
            // With no landmark to say where the content ends, a list may still belong to it.
            _ => self.landmark.is_some() || &*owner.tag != "li",
        }
    }
}

/// For each node.
fn totals(dom: &Dom, blocks: &[Block]) -> Vec<Totals> {
    let mut totals = vec![Totals::default(); dom.nodes.len()];
    for block in blocks {
        totals[block.owner].add(Totals {
            text: block.text,
            link_text: block.link_text,
            prose: block.prose(),
            blocks: 1,
            linked_titles: usize::from(block.is_linked_title()),
        });
    }
    for index in (1..dom.nodes.len()).rev() {
        let part = totals[index];
        totals[dom.nodes[index].parent].add(part);
    }
    totals
}

/// The siblings that are made as this element is, and hold more than links: a thread's other posts.
fn like_siblings(dom: &Dom, totals: &[Totals], index: usize) -> impl Iterator<Item = usize> {
    let node = &dom.nodes[index];
    let class = node.classes().next();
    let is_unit = class.is_some() || matches!(&*node.tag, "article" | "section" | "li" | "tr" | "table");
    dom.children(node.parent).take_while(move |_| is_unit && index > 0).filter(move |&other| {
        let is_alike = dom.nodes[other].tag == node.tag && dom.nodes[other].classes().next() == class;
        other != index && is_alike && totals[other].link_text < totals[other].text
    })
}

/// One long post or section makes the core of the whole thread or manual that it belongs to.
fn whole_thread(dom: &Dom, totals: &[Totals], core: usize) -> usize {
    let is_post = |at: usize| totals[at].link_text * 2 < totals[at].text || totals[at].text < SHORT_POST_BYTES;
    let around = std::iter::once(core).chain(dom.ancestors(core));
    let outermost_post = around.filter(|&at| like_siblings(dom, totals, at).any(is_post)).last();
    outermost_post.map_or(core, |at| dom.nodes[at].parent)
}

/// The last replies may be a word or a link each.
fn end_of_thread(dom: &Dom, totals: &[Totals], core: usize, last_prose: &Block) -> usize {
    let around = dom.ancestors(last_prose.nodes.start).take_while(|&at| at > core);
    let replies = around.flat_map(|at| like_siblings(dom, totals, at)).filter(|&at| totals[at].text < SHORT_POST_BYTES);
    replies.map(|at| dom.nodes[at].end).fold(last_prose.nodes.end, usize::max)
}

/// The first top heading, if little of the prose precedes it.
fn title(dom: &Dom, blocks: &[Block], page_prose: usize) -> usize {
    let Some(place) = blocks.iter().position(|block| &*dom.nodes[block.owner].tag == "h1") else { return 0 };
    let prose_before = blocks[..place].iter().map(Block::prose).sum();
    if is_under(prose_before, PROSE_BEFORE_TITLE_PERCENT, page_prose) { blocks[place].nodes.start } else { 0 }
}

/// Marks runs of small like elements that each lead to another page: related articles and product grids.
fn teasers(dom: &Dom, totals: &[Totals]) -> Vec<bool> {
    let mut is_teaser = vec![false; dom.nodes.len()];
    let teases = |&at: &usize| {
        let node = &dom.nodes[at];
        let item = totals[at];
        let is_small = item.blocks > 1 && item.text < MAX_TEASER_BYTES;
        let leads_away = item.linked_titles > 0 && !is_under(item.link_text, TEASER_LINK_PERCENT, item.text);
        is_small && leads_away && node.holds & holds::CODE == 0 && &*node.tag != "tr"
    };
    for parent in (0..totals.len()).filter(|&at| totals[at].linked_titles >= MIN_TEASERS) {
        let members = || dom.children(parent).filter(|&at| totals[at].text > 0);
        let count = members().filter(teases).count();
        let is_minor = is_under(totals[parent].prose, TEASER_PROSE_PERCENT, totals[0].prose);
        if count >= MIN_TEASERS && count * 2 > members().count() && is_minor {
            members().filter(teases).for_each(|at| is_teaser[at..dom.nodes[at].end].fill(true));
        }
    }
    is_teaser
}
