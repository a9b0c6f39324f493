//! From text to a syntax tree, going on after a mistake so that one run reports many.

mod expected;
mod node;
mod token;

use std::sync::Arc;

use pest::Parser;
use pest::iterators::Pair;

pub(crate) use grammar::Rule;
pub(crate) use node::Node;
pub(crate) use token::{Token, tokens};

use crate::{Errors, File, Span};

/// How deep brackets may nest. It bounds every recursion over the tree.
const MAX_NESTING: usize = 48;

mod grammar {
    #[derive(pest_derive::Parser)]
    #[grammar = "syntax/grammar.pest"]
    pub(crate) struct Grammar;
}

/// The items of a file, leaving out what does not parse.
pub(crate) fn parse(file: &Arc<File>, errors: &mut Errors) -> Vec<Node> {
    if let Some(at) = too_deep(&file.text) {
        let span = Span { file: file.clone(), range: at..at + 1 };
        errors.add(&span, format!("brackets nest more than {MAX_NESTING} deep"));
        return Vec::new();
    }
    if let Some((at, message, help)) = saved_badly(&file.text) {
        errors.add(&Span { file: file.clone(), range: at..at + 1 }, message).help(help);
        return Vec::new();
    }
    match grammar::Grammar::parse(Rule::file, &file.text) {
        Ok(pairs) => {
            pairs.filter_map(|pair| build(pair, file, errors)).flat_map(|node| node.children).collect()
        }
        Err(error) => {
            expected::report(&error, file, 0, errors);
            Vec::new()
        }
    }
}

/// The first sign that the text was damaged on its way into the file, with a message and a remedy.
fn saved_badly(text: &str) -> Option<(usize, &'static str, &'static str)> {
    crate::tokens::split(text).find_map(|(at, token)| {
        let after = &text[at + token.len()..];
        let is_bare_return = after.starts_with('\r') && !after.trim_start_matches('\r').starts_with('\n');
        if token == "\u{1B}" {
            Some((
                at,
                "this file has a terminal's colour codes in it",
                "save the text itself, not what a terminal shows",
            ))
        } else if token.starts_with("//") && is_bare_return && !after.trim().is_empty() {
            Some((
                at,
                "this comment ends in a bare carriage return (CR), which does not end a line",
                "save the file with LF or CRLF line ends",
            ))
        } else {
            None
        }
    })
}

/// The offset of the first bracket or `else` past the limit. Strings and comments are left out.
fn too_deep(text: &str) -> Option<usize> {
    let (mut depth, mut chained) = (0usize, 0usize);
    for (at, token) in crate::tokens::split(text) {
        match token {
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" => depth = depth.saturating_sub(1),
            "tensor" | "complex" | "else" | "@" => chained += 1,
            ";" | "," => chained = 0,
            _ => {}
        }
        if depth.max(chained) > MAX_NESTING {
            return Some(at);
        }
    }
    None
}

fn build(pair: Pair<'_, Rule>, file: &Arc<File>, errors: &mut Errors) -> Option<Node> {
    let (rule, start) = (pair.as_rule(), pair.as_span().start());
    let again = match rule {
        Rule::bad_item => Some(Rule::lone_item),
        Rule::bad_clause => Some(Rule::lone_clause),
        Rule::bad_pattern => Some(Rule::lone_pattern),
        _ => None,
    };
    if let Some(again) = again {
        if let Err(error) = grammar::Grammar::parse(again, &file.text[start..]) {
            expected::report(&error, file, start, errors);
        }
        return None;
    }
    if rule >= Rule::semi || rule == Rule::EOI {
        return None;
    }
    let range = start..last_token_end(&pair);
    let mut children: Vec<Node> = pair.into_inner().filter_map(|pair| build(pair, file, errors)).collect();
    if children.len() == 1 && (Rule::expr..=Rule::postfix).contains(&rule) {
        return children.pop();
    }
    Some(Node { rule, span: Span { file: file.clone(), range }, children })
}

/// pest counts the space before an absent optional part as the rule's own.
fn last_token_end(pair: &Pair<'_, Rule>) -> usize {
    pair.clone().into_inner().next_back().map_or(pair.as_span().end(), |last| last_token_end(&last))
}
