//! Sets of types and kinds of attributes, as data and as Rust types.

use std::collections::HashMap;

use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};

use super::names::ident;
use super::{Emitter, number, option};
use crate::model::{AttrField, AttrKind, Bounds, TypeSet, UNBOUNDED};

#[derive(Default)]
pub(super) struct Hoisted {
    types: HashMap<TypeSet, Ident>,
    kinds: HashMap<AttrKind, Ident>,
    /// By their text.
    functions: HashMap<String, Ident>,
    pub items: TokenStream,
}

fn bounds(bounds: Bounds) -> TokenStream {
    let end = |end: i64| match end {
        i64::MIN => quote!(i64::MIN),
        i64::MAX => quote!(i64::MAX),
        _ => quote::ToTokens::to_token_stream(&Literal::i64_unsuffixed(end)),
    };
    let (least, greatest) = (end(bounds.0), end(bounds.1));
    if bounds == UNBOUNDED { quote!(__o::Bounds::ALL) } else { quote!(__o::Bounds(#least, #greatest)) }
}

impl Emitter<'_> {
    /// The name of a function with this signature and body.
    pub(super) fn shared_function(&self, function: TokenStream) -> TokenStream {
        let Hoisted { functions, items, .. } = &mut *self.hoisted.borrow_mut();
        let next = functions.len();
        let name = functions.entry(function.to_string()).or_insert_with(|| {
            let name = format_ident!("__shared{next}");
            items.extend(quote!(#[allow(unused_variables, clippy::all)] fn #name #function));
            name
        });
        quote!(#name)
    }

    /// A `&'static TypeConstraint`.
    pub(super) fn type_constraint(&self, set: &TypeSet) -> TokenStream {
        if let Some(name) = self.hoisted.borrow().types.get(set) {
            return quote!(&#name);
        }
        let value = match set {
            TypeSet::Alias(id) => {
                let alias = self.item(*id);
                return quote!(&#alias);
            }
            TypeSet::Any => quote!(Any),
            TypeSet::AnyInteger => quote!(AnyInteger),
            TypeSet::AnyFloat => quote!(AnyFloat),
            TypeSet::Index => quote!(Index),
            TypeSet::Function => quote!(Function),
            TypeSet::Integer(width, signedness) => {
                let signedness = ident(&format!("{signedness:?}"));
                quote!(Integer(#width, __o::Signedness::#signedness))
            }
            TypeSet::Float(name) => {
                let kind = ident(&name.to_uppercase());
                quote!(Float(__o::FloatKind::#kind))
            }
            TypeSet::Complex(part) => {
                let part = self.type_constraint(part);
                quote!(Complex(#part))
            }
            TypeSet::Holding(id, held) => {
                let (def, held) = (self.table(*id), self.type_constraint(held));
                quote!(Holding(&#def, #held))
            }
            TypeSet::Tensor(element, rank)
            | TypeSet::Vector(element, rank)
            | TypeSet::MemRef(element, rank) => {
                let (element, rank) =
                    (self.type_constraint(element), option(rank.map(number).map(|rank| quote!(#rank))));
                match set {
                    TypeSet::Vector(..) => quote!(Vector(#element, #rank)),
                    TypeSet::MemRef(..) => quote!(MemRef(#element, #rank)),
                    _ => quote!(Tensor(#element, #rank)),
                }
            }
            TypeSet::Declared(id) => {
                let def = self.table(*id);
                quote!(Dialect(&#def))
            }
            TypeSet::OneOf(choices) => {
                let choices = choices.iter().map(|choice| self.type_constraint(choice));
                quote!(OneOf(&[#(#choices),*]))
            }
        };
        let mut hoisted = self.hoisted.borrow_mut();
        let name = format_ident!("__T{}", hoisted.types.len());
        hoisted.items.extend(quote!(static #name: __o::TypeConstraint = __o::TypeConstraint::#value;));
        hoisted.types.insert(set.clone(), name.clone());
        quote!(&#name)
    }

    /// A `&'static AttrConstraint`.
    pub(super) fn attr_constraint(&self, kind: &AttrKind) -> TokenStream {
        if let Some(name) = self.hoisted.borrow().kinds.get(kind) {
            return quote!(&#name);
        }
        let value = match kind {
            AttrKind::Integer(width, range) => {
                let range = bounds(*range);
                quote!(Integer(#width, #range))
            }
            AttrKind::Float(width) => {
                let kind = format_ident!("F{width}");
                quote!(Float(__o::FloatKind::#kind))
            }
            AttrKind::Enum(id) if self.program.enums[id].numbering.is_none() => {
                let cases = &self.program.enums[id].cases;
                quote!(Enum(&[#(#cases),*]))
            }
            AttrKind::Enum(id) | AttrKind::Bits(id) => {
                let def = self.table(*id);
                quote!(Numbered(&#def))
            }
            AttrKind::IntegerOf(ty) => {
                let ty = self.type_constraint(ty);
                quote!(IntegerOf(#ty))
            }
            AttrKind::TypeIn(set) => {
                let set = self.type_constraint(set);
                quote!(TypeIn(#set))
            }
            AttrKind::Array(item, length) => {
                let (item, length) = (self.attr_constraint(item), bounds(*length));
                quote!(Array(#item, #length))
            }
            AttrKind::DenseArray(width) => quote!(DenseArray(#width)),
            AttrKind::Declared(id) => {
                let def = self.table(*id);
                quote!(Dialect(&#def))
            }
            plain => {
                let variant = ident(&format!("{plain:?}"));
                quote!(#variant)
            }
        };
        let mut hoisted = self.hoisted.borrow_mut();
        let name = format_ident!("__A{}", hoisted.kinds.len());
        hoisted.items.extend(quote!(static #name: __o::AttrConstraint = __o::AttrConstraint::#value;));
        hoisted.kinds.insert(kind.clone(), name.clone());
        quote!(&#name)
    }

    /// The Rust type of an attribute's value.
    pub(super) fn attr_type(&self, kind: &AttrKind) -> TokenStream {
        let sized = |prefix: &str, width: &u32| ident(&format!("{prefix}{width}"));
        match kind {
            AttrKind::Any | AttrKind::Elements | AttrKind::IntegerOf(_) => quote!(__o::Attr),
            AttrKind::Unit => quote!(()),
            AttrKind::Bool => quote!(bool),
            AttrKind::Integer(width, _) => quote::ToTokens::to_token_stream(&sized("i", width)),
            AttrKind::Float(width) => quote::ToTokens::to_token_stream(&sized("f", width)),
            AttrKind::Str => quote!(__o::Str),
            AttrKind::Type | AttrKind::TypeIn(_) => quote!(__o::Type),
            AttrKind::Symbol => quote!(__o::Symbol),
            AttrKind::Dict => quote!(__o::Attrs),
            AttrKind::Enum(id) | AttrKind::Bits(id) | AttrKind::Declared(id) => self.item(*id),
            AttrKind::Array(item, _) => {
                let item = self.attr_type(item);
                quote!(__o::Vec<#item>)
            }
            AttrKind::DenseArray(width) => {
                let item = sized("i", width);
                quote!(__o::DenseArray<#item>)
            }
        }
    }

    /// The type of a constructor's parameter. Numbers are plain, so that literals need no suffix.
    pub(super) fn attr_parameter(&self, kind: &AttrKind) -> TokenStream {
        let ty = self.attr_type(kind);
        match kind {
            AttrKind::Str | AttrKind::Any | AttrKind::Elements | AttrKind::DenseArray(_) => {
                quote!(impl __o::Into<#ty>)
            }
            _ => ty,
        }
    }

    /// An accessor's result type, and the function that gets it from an `Option<Attr>`.
    pub(super) fn attr_reader(&self, attr: &AttrField) -> (TokenStream, TokenStream) {
        let ty = self.attr_type(&attr.kind);
        match attr.kind {
            AttrKind::Unit => (quote!(bool), quote!(__o::is_set)),
            _ if attr.is_optional => (quote!(__o::Option<#ty>), quote!(__o::optional)),
            _ => (ty, quote!(__o::required)),
        }
    }

    pub(super) fn attr_def(&self, attr: &AttrField) -> TokenStream {
        let (name, kind) = (&attr.name, self.attr_constraint(&attr.kind));
        match &attr.default {
            Some(default) if attr.kind != AttrKind::Unit => {
                let (default, stored) = (self.expr(default), attr.always_stored.then(|| quote!(.stored())));
                let make = self.shared_function(quote!(() -> __o::Attr { __o::store(#default, #kind) }));
                quote!(__o::AttrDef::defaulted(#name, #kind, #make) #stored)
            }
            None if !attr.is_optional => quote!(__o::AttrDef::required(#name, #kind)),
            _ => quote!(__o::AttrDef::optional(#name, #kind)),
        }
    }
}
