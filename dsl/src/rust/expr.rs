//! Expressions.
//!
//! An expression becomes Rust that gives its value, or [leaves](super::unknown) if that is unknown. Each
//! variable is an `Option`. In a pattern's result, arguments go through temporaries, because one of
//! them may borrow `ir` mutably.

use proc_macro2::{Ident, Literal, TokenStream};
use quote::{ToTokens, format_ident, quote};

use super::behavior::slot;
use super::names::{ident, method_name};
use super::unknown::Code::{self, Optional, Plain};
use super::{Emitter, number};
use crate::model::{Arity, AttrKind, Each, Expr, ExprKind, Field, Gather, Id, ParamKind, Ty};

pub(super) fn variable(name: &str) -> Ident {
    format_ident!("_{name}")
}

impl Emitter<'_> {
    pub(super) fn rust_type(&self, ty: &Ty) -> TokenStream {
        match ty {
            Ty::Bool | Ty::Error => quote!(bool),
            Ty::Int => quote!(i64),
            Ty::Float => quote!(f64),
            Ty::Str => quote!(__o::Str),
            Ty::Symbol => quote!(__o::Symbol),
            Ty::Type => quote!(__o::Type),
            Ty::Attr => quote!(__o::Attr),
            Ty::Value => quote!(__o::Value),
            Ty::Op(_) => quote!(__o::Op),
            Ty::Region => quote!(__o::Region),
            Ty::Block => quote!(__o::Block),
            Ty::Port => quote!(__o::Port),
            Ty::Nothing => quote!(()),
            Ty::Shape => quote!(__o::Vec<i64>),
            Ty::List(item) => {
                let item = self.rust_type(item);
                quote!(__o::Vec<#item>)
            }
        }
    }

    /// A `fn(Op, &Body) -> Option<_>`.
    pub(super) fn op_function(&self, expr: &Expr) -> TokenStream {
        let (ty, value) = (self.rust_type(&expr.ty), self.option(expr));
        self.shared_function(quote!((op: __o::Op, ir: &__o::Body) -> __o::Option<#ty> { #value }))
    }

    /// The value, leaving if it is unknown.
    pub(super) fn expr(&self, expr: &Expr) -> TokenStream {
        self.value_of(self.code(expr))
    }

    /// The value as an `Option`, without leaving.
    pub(super) fn option(&self, expr: &Expr) -> TokenStream {
        self.catching(|| self.code(expr).into_option())
    }

    /// The same, and if it is unknown, what it has built is taken back.
    pub(super) fn attempt(&self, expr: &Expr) -> TokenStream {
        let option = self.option(expr);
        if self.is_rewriting.get() && self.program.has_effects(expr) {
            quote!(__o::tentatively(ir, &mut |ir| #option))
        } else {
            option
        }
    }

    pub(super) fn code(&self, expr: &Expr) -> Code {
        match &*expr.kind {
            ExprKind::Nothing => Plain(quote!(())),
            ExprKind::Bool(value) => Plain(quote!(#value)),
            ExprKind::Int(value) => Plain(quote!(#value)),
            ExprKind::Float(value) => Plain(Literal::f64_suffixed(*value).into_token_stream()),
            ExprKind::Str(text) => Plain(quote!(__o::Str::new(#text))),
            ExprKind::Type(set) => {
                let set = self.type_constraint(set);
                Plain(quote!(__o::the_type(#set)))
            }
            ExprKind::This => Plain(quote!(op)),
            ExprKind::Variable(name) => {
                let name = variable(name);
                let is_list = expr.ty.item().is_some();
                Optional(if is_list { quote!(#name.clone()) } else { quote!(#name) })
            }
            ExprKind::Matched(number) => Plain(super::pattern::matched(*number).into_token_stream()),
            ExprKind::Producer(value, op, result) => {
                let (def, result) = (self.table(*op), number(*result));
                self.with_value(value, |value| Optional(quote!(__o::producer(ir, #value, &#def, #result))))
            }
            ExprKind::Narrowed(op, classes) => {
                let admits = self.admits(classes);
                self.with_value(op, |op| Optional(quote!(__o::narrowed(ir, #op, #admits))))
            }
            ExprKind::Member(op, interface, position) => {
                let methods = self.table(*interface);
                let method = ident(&method_name(&self.program.interfaces[interface][*position].name));
                self.with_value(op, |op| Optional(quote!(__o::member(ir, #op, |it: &#methods| it.#method))))
            }
            ExprKind::PassOption(pass, position) => {
                let field = ident(&method_name(&self.program.passes[pass].options[*position].name));
                let pass = self.item(*pass);
                Optional(quote!(__o::InExpression::in_expression(&__o::running::<#pass>(ir).#field)))
            }
            ExprKind::For(each) => Plain(self.repeat(each)),
            ExprKind::NewRegion(region) => self.new_region(region),
            ExprKind::Terminate(op, values) => {
                let def = self.table(*op);
                self.with_value(values, |values| Plain(quote!(__o::terminate(ir, &#def, #values))))
            }
            ExprKind::Placed(placer, anchor, inner) => self.placed(placer, anchor, inner),
            ExprKind::Edit(edit) => Plain(self.edit(edit)),
            ExprKind::Report(report) => self.report(report, &expr.ty),
            ExprKind::Action(name, args) => {
                let name = ident(name);
                self.call(quote!(__o::#name), args)
            }
            ExprKind::Build(build) => Plain(self.build(build)),
            ExprKind::Constant(value, ty) => {
                self.with_values(&[value, ty], |args| Optional(quote!(__o::new_constant(ir, #(#args),*))))
            }
            ExprKind::Retyped(inner) => self.code(inner),
            ExprKind::Field(op, id, field) => self.with_value(op, |op| self.field(op, *id, *field, &expr.ty)),
            ExprKind::Marker(owner, id) => self.with_value(owner, |op| {
                let key = &self.program.decl(*id).spelling;
                let stored = match owner.ty {
                    Ty::Value => quote!(__o::argument_marker(ir, #op, #key)),
                    Ty::Port => quote!(__o::port_marker(ir, #op, #key)),
                    _ => quote!(#op.attrs(ir).named(#key)),
                };
                self.read_attr(stored, &self.program.markers[id])
            }),
            ExprKind::Param(op, kind, first) => self.with_value(op, |op| {
                let first = slot(*first);
                Plain(match kind {
                    ParamKind::Type | ParamKind::Element => {
                        let value = self.known(quote!(__o::value_in(ir, #op, #first)));
                        let element = (*kind == ParamKind::Element).then(|| quote!(.element()));
                        quote!(#value.ty(ir) #element)
                    }
                    ParamKind::Elements => quote!(__o::elements_of(ir, #op.slot(ir, #first))),
                    ParamKind::Length => quote!((#op.slot(ir, #first).len() as i64)),
                })
            }),
            ExprKind::Call(id, args) => self.call(self.callee(*id), args),
            ExprKind::Primitive(name, args) => {
                let only_reads = ["len", "item", "dim", "contains"].contains(&&**name);
                let name = ident(name);
                match args.first().filter(|_| only_reads).and_then(|list| self.borrowed(list)) {
                    Some(list) => self.with_values(&args[1..].iter().collect::<Vec<_>>(), |rest| {
                        Optional(quote!(__o::#name(ir, #list, #(#rest),*)))
                    }),
                    None => self.call(quote!(__o::#name), args),
                }
            }
            ExprKind::Compare(operator, left, right) => Plain(self.compare(operator, left, right)),
            ExprKind::And(parts) => self.lazy_chain(
                parts,
                |right| quote!(__o::Some(false) => __o::Some(false), it => __o::and(it, #right)),
            ),
            ExprKind::Or(parts) => self.lazy_chain(
                parts,
                |right| quote!(__o::Some(true) => __o::Some(true), it => __o::or(it, #right)),
            ),
            ExprKind::Fallback(parts) => {
                self.lazy_chain(parts, |right| quote!(__o::None => #right, it => it))
            }
            ExprKind::Known(inner) => {
                let inner = self.attempt(inner);
                Plain(quote!(#inner.is_some()))
            }
            ExprKind::Is(ty, set) => {
                let (ty, set) = (self.expr(ty), self.type_constraint(set));
                Plain(quote!(__o::TypeConstraint::admits(#set, #ty)))
            }
            ExprKind::If(condition, then, otherwise) => {
                let (condition, then, otherwise) =
                    (self.expr(condition), self.expr(then), self.expr(otherwise));
                Plain(quote!((if (#condition) { #then } else { #otherwise })))
            }
            ExprKind::Block(steps, value) => {
                let steps = steps.iter().map(|(name, value)| match name.as_deref().map(variable) {
                    Some(name) => {
                        let value = self.attempt(value);
                        quote!(let #name = #value;)
                    }
                    None => {
                        let value = self.expr(value);
                        quote!(let _ = #value;)
                    }
                });
                let steps = steps.collect();
                self.code(value).after(steps)
            }
            ExprKind::List(items) => Plain(self.list(items, &expr.ty)),
            ExprKind::Each(each) => self.each(each, &expr.ty),
        }
    }

    /// A named list as a slice, so that indexing it in a comprehension does not copy it each time.
    fn borrowed(&self, list: &Expr) -> Option<TokenStream> {
        match &*list.kind {
            ExprKind::Retyped(inner) => self.borrowed(inner),
            ExprKind::Variable(name) => {
                let name = variable(name);
                Some(self.known(quote!(#name.as_deref())))
            }
            ExprKind::Field(op, _, Field::Value(place)) if is_named(op) => {
                let (op, at) = (self.expr(op), slot(*place));
                Some(quote!(#op.slot(ir, #at)))
            }
            ExprKind::Primitive(all @ ("operands" | "results"), args) if is_named(&args[0]) => {
                let (op, all) = (self.expr(&args[0]), ident(all));
                Some(quote!(#op.#all(ir)))
            }
            _ => None,
        }
    }

    /// Evaluates `values` in turn, and hands `then` something simple to write for each.
    pub(super) fn with_values(&self, values: &[&Expr], then: impl FnOnce(&[TokenStream]) -> Code) -> Code {
        let (mut temporaries, mut simple) = (TokenStream::new(), Vec::new());
        for (index, value) in values.iter().enumerate() {
            let tokens = self.expr(value);
            if !self.is_rewriting.get() || value.is_literal() || is_named(value) {
                simple.push(tokens);
            } else {
                let name = format_ident!("t{index}");
                temporaries.extend(quote!(let #name = #tokens;));
                simple.push(quote!(#name));
            }
        }
        then(&simple).after(temporaries)
    }

    pub(super) fn with_value(&self, value: &Expr, then: impl FnOnce(&TokenStream) -> Code) -> Code {
        self.with_values(&[value], |simple| then(&simple[0]))
    }

    fn call(&self, function: TokenStream, args: &[Expr]) -> Code {
        self.with_values(&args.iter().collect::<Vec<_>>(), |args| Optional(quote!(#function(ir, #(#args),*))))
    }

    fn field(&self, op: &TokenStream, id: Id, field: Field, ty: &Ty) -> Code {
        let declared = &self.program.ops[&id];
        match field {
            Field::Value(place) => {
                let at = slot(place);
                if declared.value(place).arity == Arity::List {
                    Plain(quote!(#op.slot(ir, #at).to_vec()))
                } else {
                    Optional(quote!(__o::value_in(ir, #op, #at)))
                }
            }
            Field::Attr(index) => {
                let at = number(index);
                self.read_attr(quote!(__o::attr(ir, #op, #at)), &declared.attrs[index].kind)
            }
            Field::Region(index) | Field::Successor(index) => {
                let at = number(index);
                let all =
                    if matches!(field, Field::Region(_)) { quote!(regions) } else { quote!(successors) };
                Plain(if ty.item().is_none() {
                    quote!(#op.#all(ir)[#at])
                } else {
                    quote!(#op.#all(ir)[#at..].to_vec())
                })
            }
        }
    }

    /// The value in an `Option<Attr>`.
    pub(super) fn read_attr(&self, stored: TokenStream, kind: &AttrKind) -> Code {
        if *kind == AttrKind::Unit {
            return Plain(quote!(#stored.is_some()));
        }
        let (ty, stored) = (self.rust_type(&kind.ty()), self.known(stored));
        if self.program.is_numbered(kind) {
            let kind = self.attr_constraint(kind);
            return Optional(quote!(__o::read_cases::<#ty>(#stored, #kind)));
        }
        Optional(quote!(__o::read::<#ty>(#stored)))
    }

    fn compare(&self, operator: &str, left: &Expr, right: &Expr) -> TokenStream {
        let method = match operator {
            "==" => quote!(PartialEq::eq),
            "!=" => quote!(PartialEq::ne),
            "<" => quote!(PartialOrd::lt),
            "<=" => quote!(PartialOrd::le),
            ">" => quote!(PartialOrd::gt),
            _ => quote!(PartialOrd::ge),
        };
        let (left, right) = (self.expr(left), self.expr(right));
        quote!(__o::#method(&#left, &#right))
    }

    /// Joins parts from the left. `arms` matches what is on the left, and evaluates the next part only if it must.
    fn lazy_chain(&self, parts: &[Expr], arms: impl Fn(TokenStream) -> TokenStream) -> Code {
        Optional(parts[1..].iter().fold(self.attempt(&parts[0]), |left, right| {
            let arms = arms(self.option(right));
            quote!((match #left { #arms }))
        }))
    }

    fn list(&self, items: &[Expr], ty: &Ty) -> TokenStream {
        let items = items.iter().map(|item| {
            if *ty != Ty::Shape || item.is_literal() {
                return self.expr(item);
            }
            let item = self.attempt(item);
            quote!(#item.unwrap_or(__o::DYNAMIC))
        });
        let ty = self.rust_type(ty);
        quote!(<#ty>::from([#(#items),*]))
    }

    /// An iterator over the `Option`s of a list's items.
    fn items_of(&self, list: &Expr) -> TokenStream {
        let items = if list.ty == Ty::Shape { quote!(dims) } else { quote!(items) };
        let list = self.expr(list);
        quote!(__o::#items(#list))
    }

    fn repeat(&self, each: &Each) -> TokenStream {
        let (items, name, body) =
            (self.items_of(&each.list), variable(&each.variable), self.expr(&each.item));
        quote!({ for #name in #items { let _ = #body; } })
    }

    fn each(&self, each: &Each, ty: &Ty) -> Code {
        let gather = match each.gather {
            Gather::All => quote!(all),
            Gather::Any => quote!(any),
            Gather::List if *ty == Ty::Shape => quote!(gather_shape),
            Gather::List => quote!(gather),
        };
        let (items, name) = (self.items_of(&each.list), variable(&each.variable));
        let turn = self.catching(|| {
            let item = self.attempt(&each.item);
            match each.filter.as_ref().map(|filter| self.expr(filter)) {
                Some(filter) => quote!(__o::Some(if (#filter) { __o::Some(#item) } else { __o::None })),
                None => quote!(__o::Some(__o::Some(#item))),
            }
        });
        Optional(quote!(__o::#gather(#items, &mut |#name| #turn)))
    }
}

/// Whether a value takes no work to find.
fn is_named(value: &Expr) -> bool {
    match &*value.kind {
        ExprKind::Retyped(inner) => is_named(inner),
        ExprKind::This | ExprKind::Matched(_) | ExprKind::Variable(_) => true,
        _ => false,
    }
}
