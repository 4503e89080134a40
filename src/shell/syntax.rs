//! From tree-sitter's bash grammar to pipelines.
//!
//! The grammar hangs the redirection of `a && b > file` on the whole list, and what follows a here-document's
//! marker inside the redirection. So nodes are read in the order of the text, and joined as the shell joins them.

use std::cell::RefCell;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use tree_sitter::{Node, ParseOptions, ParseState, Parser};

use super::call::Call;
use super::tree::{Body, Group, Joint, Pipeline, Stage};

/// Deeper groups are not read, so that no command can exhaust the stack.
pub const DEEPEST_NESTING: usize = 32;
/// Real commands take well under a millisecond, but the grammar needs a minute for some broken ones.
const LONGEST_PARSE: Duration = Duration::from_millis(500);

thread_local! {
    static PARSER: RefCell<Parser> = RefCell::new({
        let mut parser = Parser::new();
        parser.set_language(&tree_sitter_bash::LANGUAGE.into()).expect("the grammar is built with this library");
        parser
    });
}

/// The pipelines of a script as it is written, and whether its syntax is sound.
pub fn parse(script: &str, depth: usize) -> (Vec<Pipeline>, bool) {
    let started = Instant::now();
    let mut watch = |_: &ParseState| {
        if started.elapsed() < LONGEST_PARSE { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    };
    let tree = PARSER.with_borrow_mut(|parser| {
        let options = ParseOptions::new().progress_callback(&mut watch);
        let tree = parser.parse_with_options(
            &mut |at, _| script.as_bytes().get(at..).unwrap_or_default(),
            None,
            Some(options),
        );
        // A parser that was stopped would go on with the same script.
        parser.reset();
        tree
    });
    match tree {
        Some(tree) => (Reader::read(tree.root_node(), script, depth), !tree.root_node().has_error()),
        None => (vec![Pipeline::of(Stage::of(Body::Unread))], false),
    }
}

struct Reader<'a> {
    script: &'a str,
    depth: usize,
    pipelines: Vec<Pipeline>,
    is_after_pipe: bool,
    is_after_negation: bool,
    /// The pipeline and the stage whose here-document has been opened. More of the line may come before its text.
    awaits_text: Option<(usize, usize)>,
}

impl<'a> Reader<'a> {
    /// The pipelines inside `parent`.
    fn read(parent: Node, script: &'a str, depth: usize) -> Vec<Pipeline> {
        if depth > DEEPEST_NESTING {
            return vec![Pipeline::of(Stage::of(Body::Unread))];
        }
        let mut reader = Self {
            script,
            depth,
            pipelines: Vec::new(),
            is_after_pipe: false,
            is_after_negation: false,
            awaits_text: None,
        };
        // A list of a thousand commands is a tree of that depth, so this is a loop.
        in_order(parent, |node| reader.take(node));
        reader.pipelines
    }

    /// Says whether the node's children are still to be read.
    fn take(&mut self, node: Node) -> bool {
        match node.kind() {
            "|" | "|&" => self.is_after_pipe = true,
            "!" => self.is_after_negation = true,
            "&&" => self.join(Joint::And, node),
            "||" => self.join(Joint::Or, node),
            "&" => self.join(Joint::Background, node),
            "command" | "declaration_command" | "unset_command" => self.command(node),
            "variable_assignment" | "test_command" | "command_substitution" | "process_substitution" => {
                self.statement(node);
            }
            "subshell" => self.group(node, Group::Subshell),
            "compound_statement" => self.group(node, Group::Braces),
            "for_statement" | "c_style_for_statement" | "while_statement" => {
                let words = node.children_by_field_name("value", &mut node.walk()).map(|n| self.word(n)).collect();
                self.group(node, Group::Loop(words));
            }
            "if_statement" | "case_statement" | "function_definition" => self.group(node, Group::Branch),
            "file_redirect" => self.redirect(node),
            "heredoc_start" => self.open_here_document(),
            "heredoc_body" | "herestring_redirect" => {
                self.fill_here_document(node);
                let found = self.substitutions(node);
                self.last_stage().substitutions.extend(found);
            }
            "binary_expression" | "unary_expression" | "expansion" | "arithmetic_expansion" => {}
            _ => return true,
        }
        false
    }

    fn push(&mut self, stage: Stage) {
        match self.pipelines.last_mut().filter(|_| self.is_after_pipe) {
            Some(pipeline) => pipeline.stages.push(stage),
            None => self.pipelines.push(Pipeline { is_negated: self.is_after_negation, ..Pipeline::of(stage) }),
        }
        self.is_after_pipe = false;
        self.is_after_negation = false;
    }

    fn join(&mut self, joint: Joint, operator: Node) {
        if let Some(pipeline) = self.pipelines.last_mut() {
            pipeline.joint = joint;
            pipeline.joint_end = operator.end_byte();
        }
    }

    fn last_stage(&mut self) -> &mut Stage {
        if self.pipelines.is_empty() {
            self.push(Stage::of(Body::Call(Call::new(Vec::new()))));
        }
        self.pipelines.last_mut().and_then(|pipeline| pipeline.stages.last_mut()).expect("one was just added")
    }

    fn open_here_document(&mut self) {
        self.last_stage().here_document = Some(String::new());
        self.awaits_text = self.pipelines.last().map(|last| (self.pipelines.len() - 1, last.stages.len() - 1));
    }

    fn fill_here_document(&mut self, body: Node) {
        if let Some((pipeline, stage)) = self.awaits_text.take() {
            self.pipelines[pipeline].stages[stage].here_document = Some(self.text(body).to_owned());
        }
    }

    fn group(&mut self, node: Node, group: Group) {
        self.push(Stage::of(Body::Group(group, Self::read(node, self.script, self.depth + 1))));
    }

    fn command(&mut self, node: Node) {
        let mut words = Vec::new();
        let mut assignments = Vec::new();
        let mut redirects = Vec::new();
        for child in node.children(&mut node.walk()) {
            match child.kind() {
                "variable_assignment" => assignments.push(self.word(child)),
                "file_redirect" => redirects.push(child),
                "herestring_redirect" => {}
                // `time (a; b)`
                "subshell" => return self.group(child, Group::Subshell),
                _ => words.push(self.word(child)),
            }
        }
        let substitutions = self.substitutions(node);
        self.push(Stage { assignments, substitutions, ..Stage::of(Body::Call(Call::new(words))) });
        redirects.into_iter().for_each(|redirect| self.redirect(redirect));
    }

    /// A statement that runs no program of its own.
    fn statement(&mut self, node: Node) {
        let mut stage = Stage::of(Body::Call(Call::new(Vec::new())));
        match node.kind() {
            "variable_assignment" => stage.assignments.push(self.word(node)),
            "test_command" => stage.body = Body::Call(Call::new(vec!["test".to_owned()])),
            _ => stage.substitutions.push(Self::read(node, self.script, self.depth + 1)),
        }
        if stage.substitutions.is_empty() {
            stage.substitutions = self.substitutions(node);
        }
        self.push(stage);
    }

    fn redirect(&mut self, node: Node) {
        let mut words: Vec<String> =
            node.children_by_field_name("destination", &mut node.walk()).map(|word| self.word(word)).collect();
        let operator = self.text(node).trim_start_matches(['0', '1']);
        let target = (!words.is_empty()).then(|| words.remove(0));
        let found = self.substitutions(node);
        let stage = self.last_stage();
        stage.substitutions.extend(found);
        let is_stream =
            |file: &String| file.starts_with("/dev/std") || file.parse::<u8>().is_ok() && operator.starts_with(">&");
        if operator.starts_with('<') {
            stage.input = target;
        } else if operator.starts_with(['>', '&']) {
            stage.output = target.filter(|file| !is_stream(file)).or(stage.output.take());
        }
        // The grammar takes the `b` of `grep a 2>/dev/null b` for a second destination.
        if let Body::Call(call) = &mut stage.body {
            call.arguments.extend(words);
        }
    }

    fn substitutions(&self, parent: Node) -> Vec<Vec<Pipeline>> {
        let mut found = Vec::new();
        if self.text(parent).contains(['(', '`']) {
            in_order(parent, |node| {
                let is_one = matches!(node.kind(), "command_substitution" | "process_substitution");
                found.extend(is_one.then(|| Self::read(node, self.script, self.depth + 1)));
                !is_one && node.kind() != "file_redirect"
            });
        }
        found
    }

    fn text(&self, node: Node) -> &'a str {
        self.script.get(node.byte_range()).unwrap_or_default()
    }

    fn word(&self, node: Node) -> String {
        unquote(self.text(node))
    }
}

/// Visits what is below `parent`, going into a node only if `visit` says so.
fn in_order<'tree>(parent: Node<'tree>, mut visit: impl FnMut(Node<'tree>) -> bool) {
    let mut cursor = parent.walk();
    let mut has_node = cursor.goto_first_child();
    while has_node {
        if visit(cursor.node()) && cursor.goto_first_child() {
            continue;
        }
        while has_node && !cursor.goto_next_sibling() {
            has_node = cursor.goto_parent();
        }
    }
}

/// A backslash before a letter stays, since it is more likely part of a Windows path than an escape.
fn unquote(word: &str) -> String {
    let mut plain = String::with_capacity(word.len());
    let mut quote = None;
    let mut chars = word.chars().peekable();
    while let Some(char) = chars.next() {
        match (quote, char) {
            (None, '"' | '\'') => quote = Some(char),
            (Some(open), _) if open == char => quote = None,
            (None, '\\') => plain.push(chars.next_if(|next| !next.is_alphanumeric() && *next != '.').unwrap_or(char)),
            (Some('"'), '\\') => plain.push(chars.next_if(|next| "\"\\$`".contains(*next)).unwrap_or(char)),
            _ => plain.push(char),
        }
    }
    plain
}
