//! Classes of ops.

use proc_macro2::TokenStream;
use quote::quote;

use super::Emitter;
use super::names::ident;
use crate::model::{Id, OpClass};

impl Emitter<'_> {
    /// A set of ops is a view that admits each of them.
    pub(super) fn op_set(&self, id: Id) -> TokenStream {
        let name = self.name(id);
        let view = self.view(id, self.doc(id));
        let test = self.is_among(&self.program.op_sets[&id]);
        quote! {
            #view
            impl __o::OpView for #name {
                fn admits(def: &'static __o::OpDef) -> bool { #test }
                fn wrap(op: __o::Op) -> Self { Self(op) }
            }
        }
    }

    /// A `fn(&'static OpDef) -> bool`.
    pub(super) fn admits(&self, classes: &[OpClass]) -> TokenStream {
        let test = self.is_among(classes);
        self.shared_function(quote!((def: &'static __o::OpDef) -> bool { #test }))
    }

    /// Whether `def` is in any of the classes.
    fn is_among(&self, classes: &[OpClass]) -> TokenStream {
        let tests = classes.iter().map(|&class| match class {
            OpClass::Any => quote!(true),
            OpClass::Op(id) => {
                let table = self.table(id);
                quote!(def == &#table)
            }
            OpClass::Set(id) | OpClass::Interface(id) => {
                let view = self.item(id);
                quote!(<#view as __o::OpView>::admits(def))
            }
            OpClass::Trait(id) => {
                let wanted = self.item(id);
                quote!(def.has_trait(&#wanted))
            }
            OpClass::Dialect(unit) => {
                let library = self.in_unit(unit, ident("LIBRARY"));
                quote!(def.dialect == __o::Some(&#library))
            }
        });
        if classes.is_empty() { quote!(false) } else { quote!(#(#tests)||*) }
    }
}
