//! Text that only screen readers get. Most of it is a label, but in a number it is the sign that a style
//! sheet draws: without it two thirds would read `2 3`.

use super::dom::Dom;
use super::node::Node;

const CLASSES: &[&str] = &["sr-only", "visually-hidden", "visuallyhidden", "screen-reader-text", "v-visible-sr"];
const SIGN_WORDS: &[&str] = &["minus", "negative", "plus", "point", "percent"];
/// How many nodes away a number's next part is looked for, which keeps the work linear.
const REACH: usize = 8;
/// A longer text is more than a number with its unit.
const NUMBER_BYTES: usize = 40;

/// Whether a style sheet moves the element off the screen.
pub fn is_spoken_only(node: &Node) -> bool {
    node.classes().any(|class| CLASSES.contains(&class))
}

/// Whether a spoken element is a sign beside a number, joins two numbers, or says a number that is drawn beside it.
pub fn is_part_of_number(dom: &Dom, index: usize) -> bool {
    let text: String = dom.texts(index).take(REACH).collect();
    let follows_number = text_before(dom, index).is_some_and(|at| words(dom, at).ends_with(char::is_numeric));
    let starts_number = |words: &str| words.trim_start_matches(['$', '€', '£', '¥']).starts_with(char::is_numeric);
    let precedes_number = text_from(dom, dom.nodes[index].end).is_some_and(|at| starts_number(words(dom, at)));
    let is_sign = !text.contains(char::is_alphabetic) || SIGN_WORDS.contains(&&*text.trim().to_lowercase());
    (follows_number && precedes_number)
        || (is_sign && (follows_number || precedes_number))
        || neighbours(dom, index).any(|other| is_drawn_copy_of(dom, other, index))
}

/// A price drawn as `$14` and a small `95`, when the spoken `$14.95` stands beside it.
pub fn is_drawn_copy(dom: &Dom, index: usize) -> bool {
    dom.nodes[index].attr("aria-hidden") == Some("true")
        && neighbours(dom, index).any(|other| is_spoken_only(&dom.nodes[other]) && is_drawn_copy_of(dom, index, other))
}

/// Whether a spoken sign already says what raising or lowering this element shows.
pub fn explains_script(dom: &Dom, index: usize) -> bool {
    let is_sign = |text: Option<usize>, signs: &[&str]| {
        text.is_some_and(|at| is_spoken_only(&dom.nodes[dom.nodes[at].parent]) && signs.contains(&words(dom, at)))
    };
    is_sign(text_before(dom, index), &[".", ",", "/", "⁄", "^"])
        || is_sign(text_from(dom, index), &[".", ",", "^"])
        || is_sign(text_from(dom, dom.nodes[index].end), &["/", "⁄"])
}

fn is_drawn_copy_of(dom: &Dom, drawn: usize, spoken: usize) -> bool {
    let symbols = |at: usize| dom.texts(at).flat_map(str::chars);
    let digits = |at: usize| symbols(at).filter(char::is_ascii_digit);
    // The copy may go only if the spoken text has its unit and its currency too.
    let is_covered = || symbols(drawn).all(|c| c.is_whitespace() || symbols(spoken).any(|said| said == c));
    dom.nodes[drawn].attr("aria-hidden") == Some("true")
        && !is_spoken_only(&dom.nodes[drawn])
        && [drawn, spoken].iter().all(|&at| dom.subtree(at).len() <= 2 * REACH && dom.nodes[at].text <= NUMBER_BYTES)
        && digits(drawn).next().is_some()
        && digits(drawn).eq(digits(spoken))
        && is_covered()
}

/// The siblings just before and after.
fn neighbours(dom: &Dom, index: usize) -> impl Iterator<Item = usize> {
    let node = &dom.nodes[index];
    let is_sibling = move |at: &usize| dom.nodes[*at].parent == node.parent && dom.nodes[*at].text > 0;
    let before = (node.parent + 1..index).rev().take(2 * REACH).find(is_sibling);
    let after = (node.end..dom.nodes[node.parent].end).take(REACH).find(is_sibling);
    before.into_iter().chain(after)
}

fn words(dom: &Dom, text: usize) -> &str {
    dom.nodes[text].content.trim()
}

fn has_words(node: &Node) -> bool {
    node.is_text() && node.text > 0
}

/// The nearest run of text before a node, in the same line.
fn text_before(dom: &Dom, index: usize) -> Option<usize> {
    let mut in_line = (0..index).rev().take(REACH).take_while(|&at| !dom.nodes[at].is_block());
    in_line.find(|&at| has_words(&dom.nodes[at]))
}

/// The first run of text from a node on, in the same line.
fn text_from(dom: &Dom, index: usize) -> Option<usize> {
    let mut in_line = (index..dom.nodes.len()).take(REACH).take_while(|&at| !dom.nodes[at].is_block());
    in_line.find(|&at| has_words(&dom.nodes[at]))
}
