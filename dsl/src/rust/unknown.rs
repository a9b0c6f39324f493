//! How generated code gives up when a value is unknown.
//!
//! It breaks out of the nearest labelled block. Closures and `?` would say the same more briefly,
//! but each costs rustc a function or two trait calls, and a large dialect has tens of thousands.

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::Lifetime;

use super::Emitter;

/// The Rust for an expression. Either kind may leave on the way.
pub(super) enum Code {
    /// It gives the value.
    Plain(TokenStream),
    /// It gives an `Option` of the value.
    Optional(TokenStream),
}

impl Code {
    /// The same, after some statements.
    pub(super) fn after(self, statements: TokenStream) -> Self {
        match self {
            _ if statements.is_empty() => self,
            Self::Plain(value) => Self::Plain(quote!(({ #statements #value }))),
            Self::Optional(value) => Self::Optional(quote!(({ #statements #value }))),
        }
    }

    pub(super) fn into_option(self) -> TokenStream {
        match self {
            Self::Plain(value) => quote!(__o::Some(#value)),
            Self::Optional(value) => value,
        }
    }
}

/// The innermost block that the code being emitted can break out of.
#[derive(Clone, Copy, Default)]
pub(super) struct Exit {
    depth: usize,
    is_used: bool,
}

impl Exit {
    fn label(self) -> Lifetime {
        Lifetime::new(&format!("'unknown{}", self.depth), Span::call_site())
    }
}

impl Emitter<'_> {
    /// The value in an `Option`, leaving if there is none.
    pub(super) fn known(&self, option: TokenStream) -> TokenStream {
        self.exit.update(|exit| Exit { is_used: true, ..exit });
        let label = self.exit.get().label();
        quote!((match #option { __o::Some(it) => it, __o::None => break #label __o::None }))
    }

    /// The value of some code, leaving if it is unknown.
    pub(super) fn value_of(&self, code: Code) -> TokenStream {
        match code {
            Code::Plain(value) => value,
            Code::Optional(option) => self.known(option),
        }
    }

    /// The `Option` that `emit` writes, or `None` if that code leaves. The body of every closure needs this.
    pub(super) fn catching(&self, emit: impl FnOnce() -> TokenStream) -> TokenStream {
        let outer = self.exit.get();
        self.exit.set(Exit { depth: outer.depth + 1, is_used: false });
        let option = emit();
        let inner = self.exit.replace(outer);
        let label = inner.label();
        if inner.is_used { quote!((#label: { #option })) } else { option }
    }
}
