//! What the result of a rule builds, edits and reports.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::expr::variable;
use super::names::ident;
use super::unknown::Code::{self, Optional, Plain};
use super::{Emitter, number};
use crate::model::{AttrKind, Build, BuildOperand, Edit, Expr, NewRegion, Report, Setting, Severity, Ty};

impl Emitter<'_> {
    pub(super) fn build(&self, build: &Build) -> TokenStream {
        let operand = |index: usize| format_ident!("operand{index}");
        let mut given = TokenStream::new();
        let mut numbers = TokenStream::new();
        for (index, source) in build.operands.iter().enumerate() {
            let name = operand(index);
            match source {
                BuildOperand::Given(value) => {
                    let tokens = self.expr(value);
                    given.extend(if value.ty == Ty::Value {
                        quote!(let #name = [#tokens];)
                    } else {
                        quote!(let #name = #tokens;)
                    });
                }
                BuildOperand::Like(number, sibling) => {
                    let (number, sibling) = (self.expr(number), operand(*sibling));
                    let scalar = self.known(quote!(__o::scalar_like(ir, #number, &#sibling)));
                    numbers.extend(quote!(let #name = [#scalar];));
                }
            }
        }
        let add = if self.program.ops[&build.op].stores_operand_sizes {
            quote!(with_operand_list)
        } else {
            quote!(with_operands)
        };
        let operands = (0..build.operands.len()).map(operand);
        let spreads = build.spreads.iter().map(|source| {
            let tokens = self.expr(source);
            if source.ty == Ty::Attr {
                let entries = self.known(quote!(__o::entries(#tokens)));
                quote!(.with_attrs(#entries))
            } else {
                quote!(.with_carried(#tokens, ir))
            }
        });
        let settings = build.settings.iter().filter_map(|setting| self.setting(setting));
        let absent =
            build.settings.iter().filter(|setting| setting.value.is_none()).map(|setting| &setting.key);
        let regions =
            build.regions.iter().zip(&self.program.ops[&build.op].regions).map(|(given, part)| match given {
                Some(given) => {
                    self.value_of(self.with_value(given, |regions| Plain(quote!(__o::adopt(ir, #regions)))))
                }
                None if part.arity == crate::model::Arity::List => quote!([]),
                None => quote!([__o::empty_region(ir)]),
            });
        let successors = build.successors.iter().map(|blocks| self.expr(blocks));
        let types = build.types.iter().map(|types| self.expr(types));
        let def = self.table(build.op);
        quote!(({
            #given #numbers
            let new = __o::NewOp::of(&#def) #(.#add(#operands))* #(#spreads)* #(#settings)*
                .with_defaults() #(.without(#absent))*
                #(.with_regions(#regions))* #(.with_successors(#successors))* #(.with_types(#types))*;
            ir.add(new)
        }))
    }

    /// The `Option<Attr>` that a setting stores.
    fn stored(&self, setting: &Setting, value: &Expr) -> TokenStream {
        let (kind, value) = (self.attr_constraint(&setting.kind), self.attempt(value));
        match setting.kind {
            AttrKind::Unit => quote!(__o::store_unit(#value)),
            _ if setting.is_required => {
                let value = self.known(value);
                quote!(__o::Some(__o::store(#value, #kind)))
            }
            _ => quote!(__o::store_known(#value, #kind)),
        }
    }

    fn setting(&self, setting: &Setting) -> Option<TokenStream> {
        let key = &setting.key;
        let stored = self.stored(setting, setting.value.as_ref()?);
        Some(quote!(.with_attrs(__o::entry(#key, #stored))))
    }

    pub(super) fn new_region(&self, region: &NewRegion) -> Code {
        let fill = self.catching(|| {
            let params = region.params.iter().map(|(name, types)| {
                let add = if types.ty == Ty::Type { quote!(add_argument) } else { quote!(add_arguments) };
                let name = variable(name);
                let added = self.with_value(types, |types| Plain(quote!(__o::#add(ir, block, #types))));
                let added = added.into_option();
                quote!(let #name = #added;)
            });
            let params = params.collect();
            self.code(&region.body).after(params).into_option()
        });
        Optional(quote!(__o::build_region(ir, &mut |ir, block| #fill)))
    }

    pub(super) fn placed(&self, placer: &str, anchor: &Expr, inner: &Expr) -> Code {
        let placer = ident(placer);
        let inner = self.option(inner);
        self.with_value(anchor, |anchor| Optional(quote!(__o::#placer(ir, #anchor, &mut |ir| #inner))))
    }

    pub(super) fn edit(&self, edit: &Edit) -> TokenStream {
        let targets = self.expr(&edit.targets);
        let spreads = edit.spreads.iter().map(|source| {
            let tokens = self.expr(source);
            if source.ty == Ty::Attr {
                let entries = self.known(quote!(__o::entries(#tokens)));
                quote!(.with_all(#entries))
            } else {
                quote!(.with_all(#tokens.carried_attrs(ir)))
            }
        });
        let settings = edit.settings.iter().map(|setting| {
            let key = &setting.key;
            match &setting.value {
                None => quote!(.without(#key)),
                Some(value) if setting.kind == AttrKind::Unit => {
                    let is_set = self.attempt(value);
                    quote!(.with_unit(#key, #is_set))
                }
                Some(value) => {
                    let stored = self.stored(setting, value);
                    quote!(.with(#key, #stored))
                }
            }
        });
        let operands = edit.operands.iter().map(|(index, values)| {
            let index = number(*index);
            let set =
                |values: &TokenStream| Plain(quote!(__o::set_operand_list(ir, &targets, #index, #values)));
            self.value_of(self.with_value(values, set))
        });
        let apply =
            if edit.targets.ty == Ty::Port.list() { quote!(set_on_ports) } else { quote!(set_on_ops) };
        quote!(({
            let targets = #targets;
            #(#operands;)*
            let changes = __o::AttrChanges::default() #(#spreads)* #(#settings)*;
            __o::#apply(ir, targets, changes)
        }))
    }

    pub(super) fn report(&self, report: &Report, ty: &Ty) -> Code {
        let subject = report.subject.as_ref().map_or(quote!(__o::None), |op| self.attempt(op));
        let message = self.expr(&report.message);
        let additions = report.additions.iter().map(|(method, text, place)| {
            let (method, text) = (ident(method), self.expr(text));
            match place.as_ref().map(|place| self.attempt(place)) {
                Some(place) => quote!(.#method(#text, #place, ir)),
                None => quote!(.#method(#text)),
            }
        });
        let kind = ident(match report.severity {
            Severity::Refusal => "refusal",
            Severity::Warning => "warning",
            Severity::Remark => "remark",
        });
        let make = quote!(let report = __o::#kind(#subject, #message, ir) #(#additions)*;);
        let ty = self.rust_type(ty);
        match report.severity {
            Severity::Refusal => Optional(quote!(({ #make __o::refuse::<#ty>(ir, report) }))),
            Severity::Warning => Plain(quote!(({ #make ir.warn(report.into()) }))),
            Severity::Remark => {
                Plain(quote!((if ir.context().explains() { #make ir.remark(report.into()) })))
            }
        }
    }
}
