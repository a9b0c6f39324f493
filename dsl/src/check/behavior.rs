//! The clauses of ops and traits that hold expressions or name hooks.

use super::expr::Scope;
use super::names::Distinct;
use super::{Checker, clauses};
use crate::model::{
    Behavior, Check, Expr, ExprKind, Field, Hook, Id, Kind, ResultRule, Slot, Syntax, Trait, Ty,
};
use crate::syntax::{Node, Rule};
use crate::unit::rust_path;

const OP_HOOKS: [&str; 8] = ["verify", "infer", "fold", "eval", "run", "effects", "result_name", "syntax"];
const TRAIT_HOOKS: [&str; 6] = ["verify", "infer", "fold", "eval", "run", "effects"];

impl Checker {
    pub(super) fn trait_signature(&mut self, id: Id, node: &Node) {
        let implies = self.resolve_all(node, Kind::Trait);
        self.program.traits.insert(id, Trait { implies, behavior: Behavior::default() });
    }

    pub(super) fn trait_body(&mut self, id: Id, node: &Node) {
        let behavior = self.behavior(node, None);
        for hook in behavior.hooks.iter().filter(|hook| hook.path.is_none()) {
            (self.errors.add(&hook.span, "a trait's hook must name a function"))
                .help(format!("write `{} = some_function`", hook.name));
        }
        let belongs =
            |rule: Rule| matches!(rule, Rule::verify | Rule::shape_rule | Rule::type_rule | Rule::hooks);
        clauses(node)
            .filter(|clause| !belongs(clause.rule))
            .for_each(|clause| self.misplaced(clause, "a trait"));
        self.program.traits.entry(id).or_default().behavior = behavior;
    }

    pub(super) fn op_body(&mut self, id: Id, node: &Node) {
        let mut op = self.program.ops[&id].clone();
        op.behavior = self.behavior(node, Some(id));
        for derived in node.all(Rule::derived) {
            let value = self.expect(derived.last(), &Ty::Attr, &mut Scope::of_op(Some(id)));
            op.derived.push((derived.name().text().to_owned(), value));
        }
        let implemented = node.all(Rule::implements).flat_map(|clause| &clause.children);
        op.interfaces = implemented.filter_map(|step| self.implementation(step, id)).collect();
        for format in node.all(Rule::format) {
            if !matches!(op.syntax, Syntax::Generic) {
                self.error(format, "the op already has a `format` or a `syntax` hook");
            }
            op.syntax = Syntax::Format(self.op_format(format, &mut op));
        }
        self.program.ops.insert(id, op);
    }

    /// The behaviour of an op, or of a trait if there is none.
    fn behavior(&mut self, node: &Node, op: Option<Id>) -> Behavior {
        let (mut behavior, mut scope, mut hook_names) =
            (Behavior::default(), Scope::of_op(op), Distinct::default());
        for clause in clauses(node) {
            match clause.rule {
                Rule::verify => {
                    let written = &clause.children[0];
                    let (condition, message) =
                        (self.expect(written, &Ty::Bool, &mut scope), self.string(clause.last()));
                    behavior.checks.push(Check { condition, text: written.span.flattened(), message });
                }
                Rule::shape_rule | Rule::type_rule => {
                    let ty = if clause.rule == Rule::shape_rule { Ty::Shape } else { Ty::Type };
                    let result = self.ruled_result(clause.name(), op);
                    behavior
                        .rules
                        .push(ResultRule { result, value: self.expect(clause.last(), &ty, &mut scope) });
                }
                Rule::hooks => {
                    for name in clause.children.iter().map(Node::name) {
                        self.distinct(
                            &mut hook_names,
                            name.text(),
                            name,
                            &format!("the hook `{}`", name.text()),
                        );
                    }
                    behavior
                        .hooks
                        .extend(self.hooks(clause, if op.is_some() { &OP_HOOKS } else { &TRAIT_HOOKS }));
                }
                _ => {}
            }
        }
        behavior
    }

    fn ruled_result(&mut self, name: &Node, op: Option<Id>) -> Option<usize> {
        let op = op.map(|id| &self.program.ops[&id]);
        match op.and_then(|op| op.field(name.text())) {
            Some(Field::Value(Slot::Result(index))) => return Some(index),
            _ if name.text() == "results" => {}
            _ => {
                let results = op.into_iter().flat_map(|op| &op.results).map(|result| result.name.as_str());
                (self.errors.add(&name.span, format!("unknown result `{}`", name.text())))
                    .suggest(name.text(), results.chain(["results"]));
            }
        }
        None
    }

    pub(super) fn hooks(&mut self, clause: &Node, allowed: &[&str]) -> Vec<Hook> {
        let choices = format!("the hooks here are `{}`", allowed.join("`, `"));
        if clause.children.is_empty() {
            self.error(clause, "name the hooks").help(&choices);
        }
        let hook = |node: &Node| {
            let (name, path) = (node.name().text(), node.find(Rule::rust_path));
            if !allowed.contains(&name) {
                self.error(node.name(), format!("unknown hook `{name}`"))
                    .help(&choices)
                    .suggest(name, allowed.iter().copied());
                return None;
            }
            if let Some(path) = path.filter(|_| name == "syntax") {
                self.error(path, "a `syntax` hook is two functions, so it takes no path")
                    .help("implement its trait");
            }
            Some(Hook { name: name.to_owned(), path: path.map(rust_path), span: node.last().span.clone() })
        };
        clause.children.iter().filter_map(hook).collect()
    }

    fn implementation(&mut self, step: &Node, op: Id) -> Option<(Id, Vec<Expr>)> {
        let path = step.get(Rule::path);
        let interface = self.resolve(path, Kind::Interface)?;
        let members = self.program.interfaces[&interface].clone();
        for name in step.all(Rule::binding).map(Node::name) {
            if members.iter().all(|member| member.name != name.text()) {
                (self.error(name, format!("`{}` has no member `{}`", path.text(), name.text())))
                    .suggest(name.text(), members.iter().map(|member| member.name.as_str()));
            }
        }
        let mut values = Vec::new();
        for member in &members {
            let binding = step.all(Rule::binding).find(|binding| binding.name().text() == member.name);
            values.push(match (binding, self.program.ops[&op].field(&member.name)) {
                (Some(binding), _) => self.expect(binding.last(), &member.ty, &mut Scope::of_op(Some(op))),
                (None, Some(field)) => {
                    let value = self.read_field(Expr::new(Ty::Op(Some(op)), ExprKind::This), op, field, path);
                    self.coerce(value, &member.ty, path)
                }
                (None, None) => {
                    (self.error(path, format!("the op does not say what its `{}` is", member.name)))
                        .help(format!("write `{}({} = ...)`", path.text(), member.name));
                    Expr::error()
                }
            });
        }
        Some((interface, values))
    }
}
