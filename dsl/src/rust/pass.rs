//! Passes and pipelines.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::names::{ident, method_name};
use super::{Emitter, doc, option};
use crate::model::{Driver, Expr, Id, Kind, Legality, Pass, PassKind, PassOption, Phase};

fn option_type(option: &PassOption) -> TokenStream {
    let item = ident(&option.ty.item);
    let item = if item == "str" { quote!(__o::String) } else { quote!(#item) };
    let ty = if option.ty.is_list { quote!(__o::Vec<#item>) } else { item };
    if option.default.is_some() { ty } else { quote!(__o::Option<#ty>) }
}

fn option_def(declared: &PassOption) -> TokenStream {
    let (name, ty, doc) = (&declared.flag, declared.ty.to_string(), &declared.doc);
    let default = option(declared.default.as_ref().map(|text| quote!(#text)));
    let environment = option(declared.environment.as_ref().map(|name| quote!(#name)));
    quote!(__o::OptionDef { name: #name, environment: #environment, ty: #ty, default: #default, doc: #doc })
}

impl Emitter<'_> {
    pub(super) fn pass(&self, id: Id) -> TokenStream {
        let (pass, decl) = (&self.program.passes[&id], self.program.decl(id));
        let (summary, name, table, flag, text) =
            (self.doc(id), self.name(id), self.table_name(id), &decl.spelling, &decl.doc);
        let fields = pass.options.iter().map(|option| {
            let (field, ty) = (ident(&method_name(&option.name)), option_type(option));
            let summary = if option.doc.is_empty() {
                doc(&format!("The option `{}`.", option.flag))
            } else {
                doc(&option.doc)
            };
            quote!(#summary pub #field: #ty)
        });
        let (options, kind) = (pass.options.iter().map(option_def), self.pass_kind(id, pass));
        let [requires, ensures] =
            [&pass.requires, &pass.ensures].map(|absent| absent.iter().map(|&id| self.condition(id)));
        let configuration =
            (!matches!(pass.kind, PassKind::Pipeline(_))).then(|| self.configuration(id, pass));
        let is_transaction = pass.is_transaction;
        let phases_name = format_ident!("__phases_{}", decl.name);
        let phases = pass.phases.iter().map(|phase| self.phase(flag, phase));
        let phase_count = pass.phases.len();
        quote! {
            #[allow(non_upper_case_globals, clippy::all)]
            static #phases_name: [__o::Phase; #phase_count] = [#(#phases),*];
            #summary
            #[derive(Clone, Debug)]
            #[non_exhaustive]
            pub struct #name { #(#fields),* }
            #[doc(hidden)]
            #[allow(non_upper_case_globals, clippy::all)]
            pub static #table: __o::PassDef = __o::PassDef {
                flag: #flag,
                doc: #text,
                options: &[#(#options),*],
                requires: &[#(#requires),*],
                ensures: &[#(#ensures),*],
                is_transaction: #is_transaction,
                phases: &#phases_name,
                kind: __o::PassKind::#kind,
            };
            impl #name {
                /// The declaration.
                pub const DEF: &'static __o::PassDef = &#table;
            }
            #configuration
        }
    }

    fn condition(&self, absent: Id) -> TokenStream {
        let (decl, table) = (self.program.decl(absent), self.table(absent));
        let key = &decl.spelling;
        if decl.kind == Kind::Op {
            quote!(__o::Condition::NoOp(&#table))
        } else {
            quote!(__o::Condition::NoMarker(#key))
        }
    }

    fn pass_kind(&self, id: Id, pass: &Pass) -> TokenStream {
        let name = self.name(id);
        let mut boxed = quote!(__o::Box::new(#name::configured(options)?));
        boxed = boxed
            .into_iter()
            .map(|mut token| {
                token.set_span(
                    token.span().located_at((self.embedding.span)(&self.program.decl(id).name_span)),
                );
                token
            })
            .collect();
        let create = quote!(|options| __o::Ok(#boxed));
        match &pass.kind {
            PassKind::Module => quote!(Module(#create)),
            PassKind::Function => quote!(Function(#create)),
            PassKind::Any => quote!(Any(#create)),
            PassKind::Pipeline(steps) => {
                let steps = steps.iter().map(|step| {
                    let (pass, options) = (
                        self.table(step.pass),
                        step.options.iter().map(|(name, text)| quote!((#name, #text))),
                    );
                    let switch = option(step.switch.as_ref().map(|flag| quote!(#flag)));
                    quote!(__o::Step { pass: &#pass, options: &[#(#options),*], switch: #switch })
                });
                quote!(Pipeline(&[#(#steps),*]))
            }
        }
    }

    fn phase(&self, flag: &str, phase: &Phase) -> TokenStream {
        let driver = match &phase.driver {
            Driver::Apply => quote!(Apply),
            Driver::Sweep => quote!(Sweep),
            Driver::Convert(conversion) => {
                let legality = conversion.legality.iter().map(|legality| self.legality(legality));
                let types = option(conversion.types.map(|function| self.callee(function)));
                quote!(Convert(__o::Conversion { legality: &[#(#legality),*], types: #types }))
            }
        };
        let order = ident(phase.order);
        let condition = option(phase.condition.as_ref().map(|condition| self.test_of_op(condition)));
        let rules = self.rules(flag, &phase.doc, &phase.rules);
        quote!(__o::Phase::new(__o::Driver::#driver, __o::Order::#order, #condition, #rules))
    }

    /// A `fn(Op, &Rewrite) -> Option<bool>`.
    fn test_of_op(&self, condition: &Expr) -> TokenStream {
        let holds = self.option(condition);
        quote!(|op, ir| #holds)
    }

    fn legality(&self, legality: &Legality) -> TokenStream {
        let is_legal = legality.is_legal;
        let admits = self.admits(&legality.classes);
        let condition = option(legality.condition.as_ref().map(|condition| self.test_of_op(condition)));
        let [message, help] =
            [&legality.message, &legality.help].map(|text| option(text.as_ref().map(|text| quote!(#text))));
        quote!(__o::Legality { is_legal: #is_legal, admits: #admits, condition: #condition, message: #message, help: #help })
    }

    /// The pass trait, for a pass that declares what it does.
    fn declared_run(&self, id: Id, pass: &Pass) -> TokenStream {
        let (name, table) = (self.name(id), self.table_name(id));
        let has_trace =
            pass.options.first().is_some_and(|option| option.name == "trace" && option.ty.item == "bool");
        let trace = if has_trace { quote!(self.trace) } else { quote!(false) };
        let (interface, subject, run) = match pass.kind {
            PassKind::Module => (quote!(ModulePass), quote!(Module), quote!(run_on_module)),
            _ => (quote!(FunctionPass), quote!(Body), quote!(run_on_function)),
        };
        quote! {
            impl __o::#interface for #name {
                fn run(&self, ir: &mut __o::#subject, cx: &__o::PassContext<'_>) -> ::opsmith::Result {
                    __o::#run(__o::Running { def: &#table, options: self, is_traced: #trace }, ir, cx)
                }
            }
        }
    }

    fn configuration(&self, id: Id, pass: &Pass) -> TokenStream {
        let (name, table) = (self.name(id), self.table_name(id));
        let fields = pass.options.iter().enumerate().map(|(index, option)| {
            let field = ident(&method_name(&option.name));
            let read = if option.default.is_some() { quote!(defaulted_option) } else { quote!(option) };
            quote!(#field: __o::#read(&#table.options[#index], options)?)
        });
        let run = (!pass.phases.is_empty()).then(|| self.declared_run(id, pass));
        quote! {
            #run
            impl #name {
                fn configured(options: &__o::Options) -> __o::Result<Self, __o::String> {
                    __o::Ok(Self { #(#fields),* })
                }
            }
            impl __o::Default for #name {
                fn default() -> Self {
                    __o::certain(|| Self::configured(&[]).ok())
                }
            }
        }
    }
}
