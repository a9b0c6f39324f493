//! Functions and interfaces.

use super::Checker;
use super::expr::Scope;
use super::names::Distinct;
use crate::model::{Function, Id, Member, Ty};
use crate::syntax::{Node, Rule};
use crate::unit::rust_path;

impl Checker {
    fn expr_type(&mut self, node: &Node) -> Ty {
        let written = node.last();
        if written.rule == Rule::expr_type {
            return self.expr_type(written).list();
        }
        Ty::NAMED.into_iter().find(|(name, _)| *name == written.text()).map(|(_, ty)| ty).unwrap_or_else(
            || {
                let names = Ty::NAMED.map(|(name, _)| name);
                (self.error(written, format!("unknown type of expression `{}`", written.text())))
                    .help(format!("the types are `{}` and lists of them", names.join("`, `")))
                    .suggest(written.text(), names);
                Ty::Error
            },
        )
    }

    fn members(&mut self, node: &Node) -> Vec<Member> {
        let mut names = Distinct::default();
        let member = |member: &Node| {
            let name = member.name().text().to_owned();
            self.distinct(&mut names, &name, member.name(), &format!("the name `{name}`"));
            let ty = self.expr_type(member.get(Rule::expr_type));
            Member { name, doc: member.doc(), ty, may_be_unknown: member.has(Rule::question) }
        };
        node.all(Rule::member).map(member).collect()
    }

    pub(super) fn interface(&mut self, id: Id, node: &Node) {
        let members = self.members(node);
        self.program.interfaces.insert(id, members);
    }

    pub(super) fn function_signature(&mut self, id: Id, node: &Node) {
        for question in node.all(Rule::member).filter_map(|param| param.find(Rule::question)) {
            self.error(question, "a parameter is never unknown")
                .help("a call with an unknown argument is unknown");
        }
        if let Some(local) = node.find(Rule::locality).filter(|_| node.has(Rule::block)) {
            self.error(local, "only a function that is written in Rust can be declared `local`")
                .help("remove the word; whether this one is local follows from its body");
        }
        let function = Function {
            params: self.members(node),
            result: self.expr_type(node.get(Rule::expr_type)),
            may_be_unknown: node.has(Rule::question),
            is_local: node.has(Rule::locality),
            path: node.find(Rule::rust_path).map_or_else(|| node.name().text().to_owned(), rust_path),
            body: None,
        };
        self.program.functions.insert(id, function);
    }

    pub(super) fn function_body(&mut self, id: Id, node: &Node) {
        let (mut function, mut scope) = (self.program.functions[&id].clone(), Scope::default());
        for (param, member) in function.params.iter().zip(node.all(Rule::member)) {
            scope.bind(member.name(), param.ty.clone());
        }
        function.body = node.find(Rule::block).map(|block| self.expect(block, &function.result, &mut scope));
        self.program.functions.insert(id, function);
    }
}
