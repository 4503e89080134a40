//! Where a source file's comments, imports, bodies and signatures are. Rows count from 0.

use std::ops::{ControlFlow, Range};

use tree_sitter::{Node, ParseOptions, Parser, Point};

use super::language::Language;

/// pi reads 50 KB at a time. Much more comes from some other tool, and is not parsed.
const MAX_SOURCE_BYTES: usize = 256 << 10;
/// Error recovery can be quadratic. The parser reports progress about every hundred steps.
const MAX_PROGRESS_REPORTS: usize = 20_000;

const CONTROL_FLOW: &[&str] =
    &["if", "for", "while", "loop", "do", "switch", "match", "select", "try", "with", "return", "throw", "raise"];

/// Where a comment is, and whether that is inside a function.
pub struct Comment {
    pub start: Point,
    pub end: Point,
    pub in_body: bool,
}

/// The parts of one parsed file.
#[derive(Default)]
pub struct Outline {
    pub comments: Vec<Comment>,
    pub imports: Vec<Range<usize>>,
    /// The insides of the outermost functions.
    pub bodies: Vec<Range<usize>>,
    /// What stays of a folded body: inner signatures, docstrings and the top level of control flow.
    pub key_rows: Vec<Range<usize>>,
    /// The first rows of definitions.
    pub landmarks: Vec<usize>,
    /// Strings of several lines, whose blank lines are data.
    pub strings: Vec<Range<usize>>,
}

fn rows_of(node: Node) -> Range<usize> {
    let end = node.end_position();
    node.start_position().row..end.row + usize::from(end.column > 0)
}

impl Outline {
    pub fn of(source: &str, language: &Language) -> Option<Self> {
        if source.len() > MAX_SOURCE_BYTES {
            return None;
        }
        let mut parser = Parser::new();
        parser.set_language(&(language.grammar)()).ok()?;
        let mut reports = 0;
        let mut keep_going = |_: &_| {
            reports += 1;
            if reports > MAX_PROGRESS_REPORTS { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        let options = ParseOptions::new().progress_callback(&mut keep_going);
        let mut read = |offset: usize, _| source.as_bytes().get(offset..).unwrap_or_default();
        let tree = parser.parse_with_options(&mut read, None, Some(options))?;

        let mut outline = Self::default();
        // No recursion: source can nest deeper than the stack.
        let mut cursor = tree.walk();
        let mut pending = vec![(tree.root_node(), false)];
        while let Some((node, parent_is_error)) = pending.pop() {
            outline.visit(node, parent_is_error, source, language);
            let first = pending.len();
            pending.extend(node.named_children(&mut cursor).map(|child| (child, node.is_error())));
            pending[first..].reverse();
        }
        Some(outline)
    }

    fn visit(&mut self, node: Node, parent_is_error: bool, source: &str, language: &Language) {
        let kind = node.kind();
        let rows = rows_of(node);
        let name_row = || node.child_by_field_name("name").unwrap_or(node).start_position().row;
        if matches!(kind, "comment" | "line_comment" | "block_comment") {
            // Where the parser is lost, what looks like a comment may be inside a string.
            if !parent_is_error {
                let in_body = self.is_in_body(rows.start);
                self.comments.push(Comment { start: node.start_position(), end: node.end_position(), in_body });
            }
        } else if language.imports.contains(&kind) {
            if stands_alone(node, source) && !is_reexport(node) {
                self.imports.push(rows);
            }
        } else if language.functions.contains(&kind) {
            if rows.len() > 1 || !self.is_in_body(rows.start) {
                self.landmarks.push(name_row());
            }
            self.visit_function(node);
        } else if language.types.contains(&kind) {
            self.landmarks.push(name_row());
        } else if rows.len() > 1 && kind.contains("string") {
            self.strings.push(rows);
        }
    }

    fn is_in_body(&self, row: usize) -> bool {
        self.bodies.last().is_some_and(|body| body.contains(&row))
    }

    fn visit_function(&mut self, function: Node) {
        let Some(body) = function.child_by_field_name("body") else { return };
        let rows = rows_of(body);
        // Python's bodies have no braces to keep.
        let is_indented = body.kind() == "block" && body.child(0).is_some_and(|first| first.kind() != "{");
        let inside = if is_indented { rows.clone() } else { rows.start + 1..rows.end.saturating_sub(1) };
        if inside.is_empty() || rows.len() < 2 {
            return;
        }
        self.key_rows.push(function.start_position().row..inside.start);

        // Go wraps a block's statements in a list.
        let mut cursor = body.walk();
        let list = body.named_children(&mut cursor).find(|child| child.kind() == "statement_list").unwrap_or(body);
        for (index, statement) in list.named_children(&mut cursor).enumerate() {
            let inner = statement.named_child(0).filter(|_| statement.kind() == "expression_statement");
            let kind = inner.unwrap_or(statement).kind();
            let rows = rows_of(statement);
            if index == 0 && kind == "string" {
                self.key_rows.push(rows);
            } else if kind.split('_').any(|word| CONTROL_FLOW.contains(&word)) {
                self.key_rows.push(rows.start..rows.start + 1);
            }
        }
        if !self.is_in_body(inside.start) {
            self.bodies.push(inside);
        }
    }
}

/// Rust's `pub use` is part of the module's interface.
fn is_reexport(import: Node) -> bool {
    import.child(0).is_some_and(|first| first.kind() == "visibility_modifier")
}

fn stands_alone(node: Node, source: &str) -> bool {
    let before = source.get(node.start_byte() - node.start_position().column..node.start_byte());
    let after = source.get(node.end_byte()..).and_then(|rest| rest.trim_start_matches([' ', '\t', ';']).chars().next());
    before.is_some_and(|text| text.trim_end().is_empty())
        && (node.end_position().column == 0 || matches!(after, None | Some('\r' | '\n' | '/' | '#')))
}
