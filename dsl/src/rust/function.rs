//! Functions and flows.

use proc_macro2::TokenStream;
use quote::quote;

use super::Emitter;
use super::expr::variable;
use super::names::{function_name, ident};
use crate::model::{Function, Id, Power, Ty};

impl Emitter<'_> {
    /// The path of the function that a call goes through.
    pub(super) fn callee(&self, id: Id) -> TokenStream {
        let decl = self.program.decl(id);
        self.in_unit(decl.unit, ident(&function_name(decl)))
    }

    /// Every function gets one calling convention, whether it is a hook or has a body.
    pub(super) fn function(&self, id: Id) -> TokenStream {
        let function = &self.program.functions[&id];
        let Some(body) = &function.body else { return self.signed(id, self.call_of_rust(function)) };
        let variables: Vec<_> = function.params.iter().map(|param| variable(&param.name)).collect();
        self.is_rewriting.set(function.power == Power::Rewrite);
        let body = self.option(body);
        self.is_rewriting.set(false);
        self.signed(id, quote!(#(let #variables = __o::Some(#variables);)* #body))
    }

    fn signed(&self, id: Id, body: TokenStream) -> TokenStream {
        let function = &self.program.functions[&id];
        let name = self.callee(id);
        let variables = function.params.iter().map(|param| variable(&param.name));
        let types = function.params.iter().map(|param| self.rust_type(&param.ty));
        let result = self.rust_type(&function.result);
        let ir = match function.power {
            Power::Read => quote!(&__o::Body),
            Power::Pass => quote!(&__o::Rewrite<'_>),
            Power::Rewrite => quote!(&mut __o::Rewrite<'_>),
        };
        quote! {
            #[doc(hidden)]
            #[allow(clippy::all)]
            pub fn #name(ir: #ir, #(#variables: #types),*) -> __o::Option<#result> { #body }
        }
    }

    fn call_of_rust(&self, function: &Function) -> TokenStream {
        let path = self.rust_function(&function.path);
        let arguments = function.params.iter().map(|param| {
            let name = variable(&param.name);
            match self.view_of(&param.ty) {
                Some(view) => quote!(<#view as __o::OpView>::wrap(#name)),
                None if param.ty.item().is_some() => quote!(&#name),
                None => quote!(#name),
            }
        });
        if function.result == Ty::Nothing && !function.is_module_wide {
            return quote!(ir.later(move |ir| #path(ir, #(#arguments),*)); __o::Some(()));
        }
        let takes_ir =
            function.power > Power::Read || function.params.iter().any(|param| param.ty.needs_body());
        let ir = takes_ir.then(|| quote!(ir,));
        let call = quote!(#path(#ir #(#arguments),*));
        let call = if function.may_be_unknown { call } else { quote!(__o::Some(#call)) };
        if self.view_of(&function.result).is_some() { quote!(#call.map(__o::Into::into)) } else { call }
    }

    /// The view that Rust sees of a type which names an op or interface.
    fn view_of(&self, ty: &Ty) -> Option<TokenStream> {
        let Ty::Op(Some(id)) = ty else { return None };
        self.program.ops.get(id).is_none_or(|op| op.has_view()).then(|| self.item(*id))
    }

    pub(super) fn flow(&self, id: Id) -> TokenStream {
        let flow = &self.program.flows[&id];
        let function = &self.program.functions[&id];
        let (summary, name) = (self.doc(id), self.name(id));
        let fact = self.rust_type(&function.result.item().unwrap_or(Ty::Error));
        let direction = if flow.is_backward { quote!(Backward) } else { quote!(Forward) };
        let through = self.admits(&flow.through);
        let sources = flow.sources.iter().map(|(guards, fact)| {
            let fact = self.catching(|| {
                let guards = guards.iter().map(|guard| self.guard(guard, |passed| passed)).collect();
                self.code(fact).after(guards).into_option()
            });
            quote!(|op, ir| #fact)
        });
        let ask = if function.is_module_wide { quote!(reaching_in_module) } else { quote!(reaching) };
        let function = self.signed(id, quote!(__o::Some(ir.#ask(&#name, _value))));
        quote! {
            #summary
            #[allow(clippy::all)]
            pub static #name: __o::Flow<#fact> =
                __o::Flow { direction: __o::Direction::#direction, sources: &[#(#sources),*], through: #through };
            #function
        }
    }
}
