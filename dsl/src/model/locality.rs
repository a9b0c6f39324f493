//! Whether an expression is local: decided by its op's attributes, and its values' types and constants.
//!
//! The verifier evaluates such a clause once for all ops that are alike in those.

use super::{Expr, ExprKind, Id, Program, Ty};

impl Program {
    pub(crate) fn is_local(&self, expr: &Expr) -> bool {
        let (mut pending, mut entered) = (vec![expr], Vec::<Id>::new());
        while let Some(expr) = pending.pop() {
            if !self.is_local_step(expr) {
                return false;
            }
            pending.extend(expr.parts());
            if let ExprKind::Call(id, _) = *expr.kind
                && !entered.contains(&id)
            {
                entered.push(id);
                pending.extend(&self.functions[&id].body);
            }
        }
        true
    }

    /// Whether the expression is local if its parts are.
    fn is_local_step(&self, expr: &Expr) -> bool {
        match &*expr.kind {
            ExprKind::Field(..) => expr.ty != Ty::Region && expr.ty != Ty::Region.list(),
            // Two values that are alike may or may not be one.
            ExprKind::Compare(_, left, _) => !left.ty.needs_body(),
            ExprKind::Primitive("contains", args) => !args[0].ty.needs_body(),
            ExprKind::Call(id, _) => {
                let function = &self.functions[id];
                function.body.is_some()
                    || function.params.iter().all(|param| !param.ty.needs_body())
                    || function.is_local && !function.result.needs_body()
            }
            ExprKind::Matched(_) | ExprKind::Producer(..) | ExprKind::Build(_) | ExprKind::Constant(..) => {
                false
            }
            _ => true,
        }
    }
}

impl Expr {
    /// The expressions directly within one of a clause or function.
    fn parts(&self) -> Vec<&Expr> {
        match &*self.kind {
            ExprKind::Bool(_)
            | ExprKind::Int(_)
            | ExprKind::Float(_)
            | ExprKind::Str(_)
            | ExprKind::Type(_)
            | ExprKind::This
            | ExprKind::Variable(_)
            | ExprKind::Matched(_)
            | ExprKind::Build(_) => Vec::new(),
            ExprKind::Field(only, ..)
            | ExprKind::Marker(only, _)
            | ExprKind::Param(only, ..)
            | ExprKind::Known(only)
            | ExprKind::Is(only, _)
            | ExprKind::Producer(only, ..)
            | ExprKind::Retyped(only) => vec![only],
            ExprKind::Call(_, all)
            | ExprKind::Primitive(_, all)
            | ExprKind::And(all)
            | ExprKind::Or(all)
            | ExprKind::Fallback(all)
            | ExprKind::List(all) => all.iter().collect(),
            ExprKind::Compare(_, left, right) | ExprKind::Constant(left, right) => vec![left, right],
            ExprKind::If(condition, then, otherwise) => vec![condition, then, otherwise],
            ExprKind::Block(steps, value) => steps.iter().map(|(_, step)| step).chain([value]).collect(),
            ExprKind::Each(each) => [&each.item, &each.list].into_iter().chain(&each.filter).collect(),
        }
    }
}
