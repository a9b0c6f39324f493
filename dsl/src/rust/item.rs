//! The declarations other than ops, patterns and passes.

use proc_macro2::TokenStream;
use quote::quote;

use super::expr::variable;
use super::names::{ident, method_name, param_name};
use super::{Emitter, doc, number, option};
use crate::model::{AttrField, Id, Kind, Parametric, Syntax};

impl Emitter<'_> {
    pub(super) fn alias(&self, id: Id) -> TokenStream {
        let (doc, name, spelling) = (self.doc(id), self.name(id), &self.program.decl(id).name);
        let set = self.type_constraint(&self.program.aliases[&id]);
        quote!(#doc pub static #name: __o::TypeConstraint = __o::TypeConstraint::Named(#spelling, #set);)
    }

    pub(super) fn marker(&self, id: Id) -> TokenStream {
        let (doc, name, key) = (self.doc(id), self.name(id), &self.program.decl(id).spelling);
        let ty = self.attr_type(&self.program.markers[&id]);
        quote!(#doc pub const #name: __o::Key<#ty> = __o::Key::new(#key);)
    }

    pub(super) fn resource(&self, id: Id) -> TokenStream {
        let (doc, name, spelling) = (self.doc(id), self.name(id), &self.program.decl(id).name);
        quote!(#doc pub static #name: __o::ResourceDef = __o::ResourceDef { name: #spelling };)
    }

    pub(super) fn trait_def(&self, id: Id) -> TokenStream {
        let (doc, name, spelling) = (self.doc(id), self.name(id), &self.program.decl(id).name);
        let behavior =
            self.behavior(&self.program.traits[&id].behavior, id).unwrap_or(quote!(__o::Behavior::NONE));
        quote!(#doc #[allow(clippy::all)] pub static #name: __o::TraitDef = __o::TraitDef { name: #spelling, behavior: #behavior };)
    }

    /// A declared type or attribute.
    pub(super) fn parametric(&self, id: Id) -> TokenStream {
        let is_type = self.program.decl(id).kind == Kind::Type;
        let item = self.program.parametric(id);
        let checks = self.param_checks(item);
        let (summary, name, table, full_name) =
            (self.doc(id), self.name(id), self.table_name(id), self.program.full_name(id));
        let (handle, def) = if is_type {
            (quote!(__o::Type), quote!(__o::TypeDef))
        } else {
            (quote!(__o::Attr), quote!(__o::AttributeDef))
        };
        let syntax = match &item.syntax {
            Syntax::Hook => quote! {
                __o::Syntax::Hook(
                    |parser| <#name as __o::ParamSyntax>::parse(parser).map(|read| read.0),
                    |it, printer| <#name as __o::ParamSyntax>::print(#name(it), printer),
                )
            },
            other => self.declared_syntax(other),
        };
        let (particular, conversions) = if is_type {
            let stands_for = option(item.stands_for.as_ref().map(|set| {
                let set = self.type_constraint(set);
                quote!(|| __o::the_type(#set))
            }));
            (quote!(stands_for: #stands_for), type_conversions(&name, &table))
        } else {
            let is_elements = item.is_elements;
            (quote!(is_elements: #is_elements), attribute_conversions(&name, &table))
        };
        let params = item.params.iter().map(|param| self.attr_def(param));
        let accessors = item.params.iter().enumerate().map(|(index, param)| {
            let (summary, method, index) =
                (doc(&param.doc), ident(&param_name(&param.name, is_type)), number(index));
            let (ty, read) = self.attr_reader(param);
            quote!(#summary pub fn #method(self) -> #ty { #read(__o::Parametric::param(self.0, #index)) })
        });
        let (parameters, arguments): (Vec<_>, Vec<_>) =
            item.params.iter().map(|param| self.param_argument(param)).unzip();
        quote! {
            #summary
            #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
            pub struct #name(#handle);
            #[doc(hidden)]
            #[allow(non_upper_case_globals, clippy::all)]
            pub static #table: #def = #def { name: #full_name, params: &[#(#params),*], checks: #checks, syntax: #syntax, #particular };
            #[allow(missing_docs, clippy::all)]
            impl #name {
                pub const DEF: &'static #def = &#table;
                pub fn new(#(#parameters),*) -> Self {
                    Self(__o::Parametric::declared(&#table, &[#(#arguments),*]))
                }
                #(#accessors)*
            }
            impl __o::From<#name> for #handle {
                fn from(it: #name) -> Self { it.0 }
            }
            #conversions
        }
    }

    /// The `verify` clauses of a type or attribute. They concern no op, so functions get an empty body.
    fn param_checks(&self, item: &Parametric) -> TokenStream {
        let checks = item.checks.iter().map(|check| {
            let params = item.params.iter().enumerate().map(|(index, param)| {
                let name = variable(&param.name);
                let value =
                    self.catching(|| self.read_attr(quote!(params[#index]), &param.kind).into_option());
                quote!(let #name = #value;)
            });
            let (message, condition) = (&check.message, self.option(&check.condition));
            let holds =
                quote!(|params| { let ir = __o::empty_body(); let _ = (ir, params); #(#params)* #condition });
            quote!(__o::ParamCheck { message: #message, holds: #holds })
        });
        quote!(&[#(#checks),*])
    }

    /// A parameter of `new`, and the `Option<Attr>` made from it.
    fn param_argument(&self, param: &AttrField) -> (TokenStream, TokenStream) {
        let (name, ty) = (ident(&method_name(&param.name)), self.attr_type(&param.kind));
        if param.is_optional {
            return (quote!(#name: __o::Option<#ty>), quote!(#name.map(__o::Attr::of)));
        }
        let parameter = self.attr_parameter(&param.kind);
        (quote!(#name: #parameter), quote!(__o::Some(__o::Attr::of::<#ty>(#name.into()))))
    }

    pub(super) fn interface(&self, id: Id) -> TokenStream {
        let (name, methods, members) = (self.name(id), self.table_name(id), &self.program.interfaces[&id]);
        let view = self.view(id, self.doc(id));
        let fields = members.iter().map(|member| {
            let (method, ty) = (ident(&method_name(&member.name)), self.rust_type(&member.ty));
            quote!(pub #method: fn(__o::Op, &__o::Body) -> __o::Option<#ty>)
        });
        let accessors = members.iter().map(|member| {
            let (summary, method, ty) =
                (doc(&member.doc), ident(&method_name(&member.name)), self.rust_type(&member.ty));
            let value = quote!((self.0.def(ir).interface::<#methods>()?.#method)(self.0, ir));
            if member.may_be_unknown {
                quote!(#summary pub fn #method(self, ir: &__o::Body) -> __o::Option<#ty> { #value })
            } else {
                quote!(#summary pub fn #method(self, ir: &__o::Body) -> #ty { __o::certain(|| #value) })
            }
        });
        quote! {
            #view
            impl __o::OpView for #name {
                fn admits(def: &'static __o::OpDef) -> bool { def.interface::<#methods>().is_some() }
                fn wrap(op: __o::Op) -> Self { Self(op) }
            }
            #[doc(hidden)]
            pub struct #methods { #(#fields),* }
            #[allow(missing_docs, clippy::all)]
            impl #name { #(#accessors)* }
        }
    }
}

fn type_conversions(name: &proc_macro2::Ident, table: &proc_macro2::Ident) -> TokenStream {
    quote! {
        impl #name {
            /// `ty` as this type, if it is one.
            pub fn cast(ty: __o::Type) -> __o::Option<Self> {
                (ty.def() == __o::Some(&#table)).then_some(Self(ty))
            }
            /// This as a plain type.
            pub fn ty(self) -> __o::Type { self.0 }
        }
    }
}

fn attribute_conversions(name: &proc_macro2::Ident, table: &proc_macro2::Ident) -> TokenStream {
    quote! {
        impl __o::AttrValue for #name {
            fn from_attr(attr: __o::Attr) -> __o::Option<Self> {
                __o::AttrConstraint::Dialect(&#table).admits(attr).then_some(Self(attr))
            }
            fn into_attr(self) -> __o::Attr { self.0 }
        }
    }
}
