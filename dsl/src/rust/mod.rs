//! From the checked model to Rust.
//!
//! A declaration becomes a static table and thin accessors. Everything that generated code uses is
//! reached through `__o`, an alias of `opsmith::__private`, so no declared name can shadow it.

mod behavior;
mod class;
mod constraint;
mod enumeration;
mod expr;
mod format;
mod function;
mod item;
mod library;
mod names;
mod op;
mod pass;
mod pattern;
mod probe;
mod rewrite;
mod sketch;
mod unknown;

use std::cell::{Cell, RefCell};
use std::collections::HashMap;

use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};

use names::ident;
pub(crate) use names::{is_reserved, item_name, method_name, variant_name};

use crate::model::{Id, Kind, Program};
use crate::syntax::tree::RustPath;
use crate::{File, Span};

/// How the generated code is tied to the text that it came from.
pub struct Embedding<'a> {
    /// A path to give `include_str!` for a file, so that editing it rebuilds the crate.
    pub include_path: &'a dyn Fn(&File) -> Option<String>,
    /// The Rust span of a piece of text, so that rustc's errors about hooks land there.
    pub span: &'a dyn Fn(&Span) -> proc_macro2::Span,
}

impl Program {
    /// The unit's expansion.
    pub fn to_rust(&self, embedding: &Embedding<'_>) -> TokenStream {
        let emitter = Emitter::new(self, embedding);
        let items = emitter.items();
        let probes = emitter.probes();
        let export = emitter.export();
        quote!(#items #probes #export)
    }

    /// The unit's expansion, for a build script to write to a file that the crate will `include!`.
    pub fn to_rust_file(&self) -> String {
        let embedding = Embedding { include_path: &|_| None, span: &|_| proc_macro2::Span::call_site() };
        pretty(self.to_rust(&embedding), allow_unused)
    }

    /// The unit's expansion for reading: formatted, and without the copy of its text that importers get.
    pub fn to_rust_text(&self) -> String {
        let embedding = Embedding {
            include_path: &|file| Some(file.name.clone()),
            span: &|_| proc_macro2::Span::call_site(),
        };
        pretty(Emitter::new(self, &embedding).items(), |_| {})
    }
}

fn pretty(items: TokenStream, edit: fn(&mut syn::Item)) -> String {
    let Ok(mut file) = syn::parse2::<syn::File>(items.clone()) else { return items.to_string() };
    file.items.iter_mut().for_each(edit);
    prettyplease::unparse(&file)
}

/// rustc spares what a macro writes these lints, but not a file that is included.
fn allow_unused(item: &mut syn::Item) {
    if let syn::Item::Fn(syn::ItemFn { attrs, .. }) | syn::Item::Static(syn::ItemStatic { attrs, .. }) = item
    {
        attrs.push(syn::parse_quote!(#[allow(unused)]));
    }
}

struct Emitter<'a> {
    program: &'a Program,
    embedding: &'a Embedding<'a>,
    /// The modules that lead from here to each unit.
    routes: Vec<Vec<String>>,
    /// Constraints and small functions, each emitted once however many ops use it.
    hoisted: RefCell<constraint::Hoisted>,
    /// Whether the expression being emitted is a pattern's result, which may change the IR.
    is_rewriting: Cell<bool>,
    exit: Cell<unknown::Exit>,
    /// The Rust functions that have been named so far.
    named_functions: RefCell<Vec<RustPath>>,
}

impl<'a> Emitter<'a> {
    fn new(program: &'a Program, embedding: &'a Embedding<'a>) -> Self {
        let mut routes: HashMap<usize, Vec<String>> = HashMap::from([(program.units.len() - 1, Vec::new())]);
        for (position, unit) in program.units.iter().enumerate().rev() {
            for (import, _) in &unit.imports {
                let mut route = routes[&position].clone();
                route.push(library::import_module(&program.units[*import].name));
                routes.entry(*import).or_insert(route);
            }
        }
        let routes = (0..program.units.len()).map(|unit| routes[&unit].clone()).collect();
        Self {
            program,
            embedding,
            routes,
            hoisted: RefCell::default(),
            is_rewriting: Cell::new(false),
            exit: Cell::default(),
            named_functions: RefCell::default(),
        }
    }

    fn items(&self) -> TokenStream {
        let mut items = quote!(
            use ::opsmith::__private as __o;
        );
        items.extend(self.imports());
        for id in (0..self.program.decls.len()).map(Id).filter(|&id| self.program.is_own(id)) {
            items.extend(match self.program.decl(id).kind {
                Kind::Alias => self.alias(id),
                Kind::Type | Kind::Attribute => self.parametric(id),
                Kind::Enum => self.enumeration(id),
                Kind::Marker => self.marker(id),
                Kind::Resource => self.resource(id),
                Kind::Trait => self.trait_def(id),
                Kind::Interface => self.interface(id),
                Kind::Function => self.function(id),
                Kind::Op => self.op(id),
                Kind::OpSet => self.op_set(id),
                Kind::Extractor => TokenStream::new(),
                Kind::Flow => self.flow(id),
                Kind::Patterns => self.pattern_set(id),
                Kind::Pass => self.pass(id),
            });
        }
        items.extend(self.library());
        items.extend(self.hoisted.take().items);
        items
    }

    fn name(&self, id: Id) -> Ident {
        ident(&item_name(self.program.decl(id)))
    }

    /// The name of the static table behind an op, type, attribute or pass, or of an interface's methods.
    fn table_name(&self, id: Id) -> Ident {
        format_ident!("__{}", item_name(self.program.decl(id)))
    }

    fn in_unit(&self, unit: usize, name: Ident) -> TokenStream {
        let route = self.routes[unit].iter().map(|module| ident(module));
        quote!(#(#route::)* #name)
    }

    /// The path of a declaration's item.
    fn item(&self, id: Id) -> TokenStream {
        self.in_unit(self.program.decl(id).unit, self.name(id))
    }

    /// The path of a declaration's table.
    fn table(&self, id: Id) -> TokenStream {
        self.in_unit(self.program.decl(id).unit, self.table_name(id))
    }

    /// A declaration's doc comment, or else `summary`.
    fn doc_or(&self, id: Id, summary: impl FnOnce() -> String) -> TokenStream {
        let written = &self.program.decl(id).doc;
        if written.is_empty() { doc(&summary()) } else { doc(written) }
    }

    fn doc(&self, id: Id) -> TokenStream {
        let decl = self.program.decl(id);
        self.doc_or(id, || format!("The {} `{}`.", decl.kind.noun(), decl.spelling))
    }
}

fn doc(text: &str) -> TokenStream {
    let lines = text.lines().map(|line| format!(" {line}"));
    quote!(#(#[doc = #lines])*)
}

fn number(number: usize) -> Literal {
    Literal::usize_unsuffixed(number)
}

/// `name: &[items],` in a table, left out if there are none.
fn list_field(name: &str, items: impl IntoIterator<Item = TokenStream>) -> Option<TokenStream> {
    let (name, items): (Ident, Vec<TokenStream>) = (ident(name), items.into_iter().collect());
    (!items.is_empty()).then(|| quote!(#name: &[#(#items),*],))
}

fn option(value: Option<TokenStream>) -> TokenStream {
    value.map_or_else(|| quote!(__o::None), |value| quote!(__o::Some(#value)))
}
