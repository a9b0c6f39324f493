//! A pattern set, as one decision tree for each root.

use std::cmp::Reverse;

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::expr::variable;
use super::unknown::Code;
use super::{Emitter, option};
use crate::model::{Binding, ExprKind, Guard, Id, OpClass, Outcome, Pattern, PatternSet, Test, Variant};

pub(super) fn matched(number: usize) -> Ident {
    format_ident!("op{number}")
}

/// One form of one rule, with the tests that the tree has not yet made.
struct Candidate<'a> {
    pattern: &'a Pattern,
    variant: &'a Variant,
    tests: Vec<&'a Test>,
}

impl Emitter<'_> {
    pub(super) fn pattern_set(&self, id: Id) -> TokenStream {
        let (summary, name) = (self.doc(id), self.name(id));
        let decl = self.program.decl(id);
        let set = self.rules(&decl.name, &decl.doc, &self.program.pattern_sets[&id]);
        quote!(#summary #[allow(clippy::all)] pub static #name: __o::PatternSet = #set;)
    }

    /// A `Root`.
    pub(super) fn root(&self, class: OpClass) -> TokenStream {
        if let OpClass::Op(id) = class {
            let table = self.table(id);
            return quote!(__o::Root::Op(&#table));
        }
        let admits = self.admits(&[class]);
        quote!(__o::Root::Class(#admits))
    }

    /// A `PatternSet`.
    pub(super) fn rules(&self, name: &str, doc: &str, set: &PatternSet) -> TokenStream {
        let trees = self.grouped(set).into_iter().map(|(root, candidates)| {
            let root = self.root(root);
            let marker = option(self.shared_marker(&candidates).map(|key| quote!(#key)));
            let tree = self.tree(candidates);
            quote!(__o::Tree { root: #root, marker: #marker, apply: |op, ir| { #tree __o::None } })
        });
        let uses = set.uses.iter().map(|&set| self.item(set));
        let (module, may_refuse, may_change) = (set.needs.module, set.needs.may_refuse, set.needs.may_change);
        let rules = set.patterns.iter().map(|rule| self.rule_def(rule));
        let is_approximate = set.is_approximate;
        let examples = crate::model::examples(doc);
        quote!(__o::PatternSet {
            name: #name,
            is_approximate: #is_approximate,
            rules: &[#(#rules),*],
            examples: &[#(#examples),*],
            trees: &[#(#trees),*],
            uses: &[#(&#uses),*],
            needs: __o::Needs { module: #module, may_refuse: #may_refuse, may_change: #may_change },
        })
    }

    /// The forms of all rules by their roots. The trees that can meet one op are in the order of their rules.
    fn grouped<'a>(&self, set: &'a PatternSet) -> Vec<(OpClass, Vec<Candidate<'a>>)> {
        let mut patterns: Vec<&Pattern> = set.patterns.iter().collect();
        patterns.sort_by_key(|pattern| Reverse(pattern.priority));
        let mut groups: Vec<(OpClass, Vec<Candidate<'a>>)> = Vec::new();
        for pattern in patterns {
            for variant in &pattern.variants {
                let candidate = Candidate { pattern, variant, tests: variant.tests.iter().collect() };
                match groups.iter_mut().rfind(|(root, _)| self.program.share_an_op(*root, variant.root)) {
                    Some((root, candidates)) if *root == variant.root => candidates.push(candidate),
                    _ => groups.push((variant.root, vec![candidate])),
                }
            }
        }
        groups
    }

    /// A marker that every candidate asks of its root, so that a sweep need look at no other op.
    fn shared_marker(&self, candidates: &[Candidate<'_>]) -> Option<&str> {
        let marker = |test: &&Test| {
            let ExprKind::Known(value) = &*test.check.kind else { return None };
            let ExprKind::Marker(owner, id) = &*value.kind else { return None };
            let is_always_known = self.program.markers[id] == crate::model::AttrKind::Unit;
            (matches!(*owner.kind, ExprKind::This) && !is_always_known).then_some(*id)
        };
        let is_shared =
            |id: &Id| candidates.iter().all(|it| it.tests.iter().any(|test| marker(test) == Some(*id)));
        let shared = candidates[0].tests.iter().filter_map(marker).find(is_shared)?;
        Some(&self.program.decl(shared).spelling)
    }

    /// Tries the candidates in order. A later one joins the first one's next test if it needs that
    /// test too, and every candidate that it overtakes is ruled out by it.
    fn tree(&self, mut candidates: Vec<Candidate<'_>>) -> TokenStream {
        let mut code = TokenStream::new();
        while !candidates.is_empty() {
            let Some(&test) = candidates[0].tests.first() else {
                code.extend(self.leaf(&candidates.remove(0)));
                continue;
            };
            let (mut passing, mut others, mut may_overtake) = (Vec::new(), Vec::new(), true);
            for mut candidate in candidates {
                match candidate.tests.iter().position(|own| own.fact == test.fact).filter(|_| may_overtake) {
                    Some(position) => {
                        candidate.tests.remove(position);
                        passing.push(candidate);
                    }
                    None => {
                        may_overtake &=
                            candidate.tests.iter().any(|own| self.program.contradict(&own.fact, &test.fact));
                        others.push(candidate);
                    }
                }
            }
            let mut rules: Vec<&str> =
                passing.iter().map(|candidate| candidate.pattern.name.as_str()).collect();
            rules.dedup();
            let text = &test.text;
            let (check, subtree) = (self.attempt(&test.check), self.tree(passing));
            let wanted = test.binds.map(matched).map_or(quote!(true), |name| quote!(#name));
            code.extend(quote!(if let __o::Some(#wanted) = #check { #subtree } else { __o::missed(ir, &[#(#rules),*], #text) }));
            candidates = others;
        }
        code
    }

    fn leaf(&self, candidate: &Candidate<'_>) -> TokenStream {
        let rule = self.catching(|| {
            let guards = candidate.variant.guards.iter().map(|guard| {
                let text = &guard.text;
                self.guard(guard, |passed| quote!(__o::guarded(#passed, ir, #text)))
            });
            let guards = guards.collect();
            self.outcome(&candidate.variant.outcome).after(guards).into_option()
        });
        let name = &candidate.pattern.name;
        quote!(if __o::try_rule(ir, #name, &mut |ir| #rule) { return __o::Some(#name); })
    }

    fn outcome(&self, outcome: &Outcome) -> Code {
        match outcome {
            Outcome::Statements(statements) => {
                self.is_rewriting.set(true);
                let statements = self.code(statements);
                self.is_rewriting.set(false);
                statements
            }
            Outcome::Hook(hook, view) => {
                let hook = self.rust_function(hook);
                let view = view.map_or(quote!(__o::Op), |view| self.item(view));
                Code::Optional(quote!(__o::by_hook(ir, |ir| #hook(<#view as __o::OpView>::wrap(op), ir))))
            }
        }
    }

    /// A statement that leaves unless the guard passes. `watched` can wrap the `Option` that says so.
    pub(super) fn guard(
        &self,
        guard: &Guard,
        watched: impl FnOnce(TokenStream) -> TokenStream,
    ) -> TokenStream {
        let value = self.attempt(&guard.value);
        let passed = watched(if guard.binds.is_some() { value } else { quote!(__o::is_true(#value)) });
        let passed = self.known(passed);
        match &guard.binds {
            None => quote!(#passed;),
            Some(Binding::Variable(name)) => {
                let name = variable(name);
                quote!(let #name = __o::Some(#passed);)
            }
            Some(Binding::Matched(number)) => {
                let name = matched(*number);
                quote!(let #name = #passed;)
            }
        }
    }
}
