//! Rules, hooks, interfaces and formats.

use heck::ToUpperCamelCase;
use proc_macro2::{Ident, TokenStream};
use quote::{quote, quote_spanned};

use super::names::{ident, item_name, method_name};
use super::{Emitter, list_field, number};
use crate::model::{Behavior, Expr, Hook, Id, Slot, Ty};

pub(super) fn slot(slot: Slot) -> TokenStream {
    let (side, index) = match slot {
        Slot::Operand(index) => (quote!(Operand), number(index)),
        Slot::Result(index) => (quote!(Result), number(index)),
    };
    quote!(__o::Slot::#side(#index))
}

impl Emitter<'_> {
    /// A `Behavior`, unless it would be empty. `owner` is the op or trait.
    pub(super) fn behavior(&self, behavior: &Behavior, owner: Id) -> Option<TokenStream> {
        let checks = list_field(
            "checks",
            behavior.checks.iter().map(|check| {
                let (rule, message, holds) =
                    (&check.text, &check.message, self.op_function(&check.condition));
                let is_local = self.program.is_local(&check.condition);
                quote!(__o::Check { rule: #rule, message: #message, is_local: #is_local, holds: #holds })
            }),
        );
        let rules = behavior.rules.iter().map(|rule| {
            let results = rule
                .result
                .map(Slot::Result)
                .map(slot)
                .map_or(quote!(op.results(ir)), |at| quote!(op.slot(ir, #at)));
            let (value, set) = (
                self.attempt(&rule.value),
                if rule.value.ty == Ty::Shape { quote!(infer_shape) } else { quote!(infer_type) },
            );
            quote!(__o::#set(ir, inferred, #results, #value);)
        });
        let rules = (!behavior.rules.is_empty()).then(|| {
            let infer = quote!((op: __o::Op, ir: &__o::Body, inferred: &mut __o::Inferred) { #(#rules)* });
            let infer = self.shared_function(infer);
            quote!(rules: __o::Some(#infer),)
        });
        let hooks =
            behavior.hooks.iter().filter(|hook| !matches!(hook.name.as_str(), "syntax" | "result_name"));
        let fields: TokenStream =
            checks.into_iter().chain(rules).chain(hooks.map(|hook| self.hook(hook, owner))).collect();
        (!fields.is_empty()).then(|| quote!(__o::Behavior { #fields ..__o::Behavior::NONE }))
    }

    /// `name: Some(function),` in a table.
    pub(super) fn hook(&self, hook: &Hook, owner: Id) -> TokenStream {
        let (field, span) = (ident(&hook.name), (self.embedding.span)(&hook.span));
        let function = hook.path.as_ref().map(|written| self.rust_function(written)).unwrap_or_else(|| {
            let view = Ident::new(&item_name(self.program.decl(owner)), span);
            let interface = Ident::new(&hook.name.to_upper_camel_case(), span);
            let (method, rest) = match hook.name.as_str() {
                "effects" => (ident("dynamic_effects"), None),
                "verify" | "infer" | "eval" | "run" => (field.clone(), Some(quote!(, with))),
                _ => (field.clone(), None),
            };
            let (method, arguments) =
                (quote_spanned!(span=> <#view as __o::#interface>::#method), quote!(#view(op), ir #rest));
            quote!(|op, ir #rest| #method(#arguments))
        });
        let function = if hook.name == "run" { quote!(&__o::RunHook(#function)) } else { function };
        quote!(#field: __o::Some(#function),)
    }

    pub(super) fn implementation(&self, interface: Id, values: &[Option<Expr>]) -> TokenStream {
        let names =
            self.program.interfaces[&interface].iter().map(|member| ident(&method_name(&member.name)));
        let methods = self.table(interface);
        let values = values
            .iter()
            .map(|value| value.as_ref().map_or(quote!(__o::unknown), |value| self.op_function(value)));
        quote!(&#methods { #(#names: #values),* })
    }
}
