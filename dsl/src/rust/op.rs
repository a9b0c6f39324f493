//! An op's table, view and builder.

use proc_macro2::TokenStream;
use quote::quote;

use super::behavior::slot;
use super::names::{constant_name, ident, method_name};
use super::{Emitter, doc, list_field, number};
use crate::model::{Arity, AttrKind, Effect, Id, Op, ParamKind, Part, Slot, Syntax};

fn arity(arity: Arity) -> TokenStream {
    let variant = ident(&format!("{arity:?}"));
    quote!(__o::Arity::#variant)
}

fn part_def(part: &Part) -> TokenStream {
    let (name, arity) = (&part.name, arity(part.arity));
    let may_be_empty = part.may_be_empty;
    quote!(__o::PartDef { name: #name, arity: #arity, may_be_empty: #may_be_empty })
}

/// The accessors of regions or successors, which `all` lists.
fn part_accessors(parts: &[Part], all: TokenStream, ty: TokenStream) -> TokenStream {
    let accessor = |(index, part): (usize, &Part)| {
        let (summary, name, index) = (doc(&part.doc), ident(&method_name(&part.name)), number(index));
        match part.arity {
            Arity::List => {
                quote!(#summary #[inline] pub fn #name(self, ir: &__o::Body) -> &[#ty] { &self.0.#all(ir)[#index..] })
            }
            _ => {
                quote!(#summary #[inline] pub fn #name(self, ir: &__o::Body) -> #ty { self.0.#all(ir)[#index] })
            }
        }
    };
    parts.iter().enumerate().map(accessor).collect()
}

impl Emitter<'_> {
    pub(super) fn op(&self, id: Id) -> TokenStream {
        let (op, name, table) = (&self.program.ops[&id], self.name(id), self.table_name(id));
        let summary = self.doc_or(id, || format!("The op `{}`.", self.program.full_name(id)));
        let def = self.op_def(id, op);
        let def = quote! {
            #[doc(hidden)]
            #[allow(non_upper_case_globals, clippy::all)]
            pub static #table: __o::OpDef = #def;
        };
        if !op.has_view() {
            return def;
        }
        let view = self.view(id, summary);
        let accessors = self.accessors(op);
        let builder = (!op.is_plain).then(|| self.builder(id, op));
        quote! {
            #view
            impl __o::DeclaredOp for #name {
                const TABLE: &'static __o::OpDef = &#table;
                const WRAP: fn(__o::Op) -> Self = Self;
            }
            #def
            #[allow(missing_docs, clippy::all)]
            impl #name {
                pub const DEF: &'static __o::OpDef = &#table;
                #builder
                #accessors
            }
        }
    }

    /// A wrapper of `Op`.
    pub(super) fn view(&self, id: Id, summary: TokenStream) -> TokenStream {
        let name = self.name(id);
        quote! {
            #summary
            #[derive(Clone, Copy)]
            pub struct #name(__o::Op);
            impl __o::Deref for #name {
                type Target = __o::Op;
                #[inline] fn deref(&self) -> &__o::Op { &self.0 }
            }
        }
    }

    fn op_def(&self, id: Id, op: &Op) -> TokenStream {
        let full_name = self.program.full_name(id);
        let refer = |path: TokenStream| quote!(&#path);
        let lists = [
            list_field("operands", (0..op.operands.len()).map(|at| self.value_def(op, Slot::Operand(at)))),
            list_field("results", (0..op.results.len()).map(|at| self.value_def(op, Slot::Result(at)))),
            list_field("attrs", op.attrs.iter().map(|attr| self.attr_def(attr)).chain(self.size_attrs(op))),
            list_field("derived", self.derived(op)),
            list_field("agreements", agreements(op)),
            list_field("regions", op.regions.iter().map(part_def)),
            list_field("successors", op.successors.iter().map(part_def)),
            list_field("parents", op.parents.iter().map(|&parent| refer(self.table(parent)))),
            list_field("traits", op.traits.iter().map(|&id| refer(self.item(id)))),
            list_field(
                "interfaces",
                op.interfaces.iter().map(|(id, members)| self.implementation(*id, members)),
            ),
            list_field("effects", op.effects.iter().map(|effect| self.effect(effect))),
        ];
        let name = self.name(id);
        let syntax = match &op.syntax {
            Syntax::Generic => None,
            Syntax::Hook => Some(quote! {
                __o::Syntax::Hook(
                    <#name as __o::OpSyntax>::parse,
                    |op, printer| <#name as __o::OpSyntax>::print(#name(op), printer),
                )
            }),
            format => Some(self.declared_syntax(format)),
        };
        let others = [
            op.stores_operand_sizes.then(|| quote!(operand_lists: __o::ListSizes::Stored,)),
            op.stores_result_sizes.then(|| quote!(result_lists: __o::ListSizes::Stored,)),
            op.terminator.map(|id| self.table(id)).map(|def| quote!(terminator: __o::Some(&#def),)),
            self.behavior(&op.behavior, id).map(|behavior| quote!(behavior: &#behavior,)),
            syntax.map(|syntax| quote!(syntax: #syntax,)),
            op.behavior.hooks.iter().find(|hook| hook.name == "result_name").map(|hook| self.hook(hook, id)),
        ];
        let base = if op.is_plain { quote!(plain) } else { quote!(declared) };
        quote!(__o::OpDef { #(#lists)* #(#others)* ..__o::OpDef::#base(#full_name, &LIBRARY) })
    }

    fn size_attrs(&self, op: &Op) -> impl Iterator<Item = TokenStream> {
        let stored = [
            (op.stores_operand_sizes, "operandSegmentSizes"),
            (op.stores_result_sizes, "resultSegmentSizes"),
        ];
        stored.into_iter().filter(|(is_stored, _)| *is_stored).map(|(_, name)| {
            let kind = self.attr_constraint(&AttrKind::DenseArray(32));
            quote!(__o::AttrDef::required(#name, #kind))
        })
    }

    fn value_def(&self, op: &Op, place: Slot) -> TokenStream {
        let value = op.value(place);
        let (name, arity, set) = (&value.name, arity(value.arity), self.type_constraint(&value.set));
        let like = value.same_as.map(slot).map(|slot| quote!(.like(#slot)));
        let length = op.length_of(place).map(|param| &param.name).map(|name| quote!(.counted_by(#name)));
        let element =
            op.params.iter().find(|param| param.kind != ParamKind::Length && param.uses.contains(&place));
        let element = element.map(|param| &param.name).map(|name| quote!(.typed_by(#name)));
        let def = quote!(__o::ValueDef::new(#name, #arity, #set) #like #length #element);
        match list_field("effects", value.effects.iter().map(|effect| self.effect(effect))) {
            Some(effects) => quote!(__o::ValueDef { #effects ..#def }),
            None => def,
        }
    }

    fn effect(&self, effect: &Effect) -> TokenStream {
        let access = match effect.access.as_str() {
            "reads" => quote!(Read),
            "writes" => quote!(Write),
            "allocates" => quote!(Allocate),
            _ => quote!(Free),
        };
        let resource = self.item(effect.resource);
        quote!(__o::EffectDef(__o::Access::#access, &#resource))
    }

    fn derived(&self, op: &Op) -> Vec<TokenStream> {
        if op.is_plain {
            return Vec::new();
        }
        let params = op.params.iter().filter(|param| !param.name.starts_with('_')).map(|param| {
            let first = slot(param.uses[0]);
            let from = match param.kind {
                ParamKind::Type | ParamKind::Element => quote!(Element(#first)),
                ParamKind::Elements => quote!(Elements(#first)),
                ParamKind::Length => quote!(Length(#first)),
            };
            (&param.name, from)
        });
        let computed = op.derived.iter().map(|(name, value)| {
            let value = self.op_function(value);
            (name, quote!(Computed(#value)))
        });
        params.chain(computed).map(|(name, from)| quote!(__o::DerivedDef::new(#name, __o::#from))).collect()
    }

    fn accessors(&self, op: &Op) -> TokenStream {
        let mut accessors = TokenStream::new();
        for place in op.slots() {
            let value = op.value(place);
            let (summary, name, at) = (doc(&value.doc), ident(&method_name(&value.name)), slot(place));
            let (ty, pick) = match value.arity {
                Arity::One => (quote!(__o::Value), quote!([0])),
                Arity::Optional => (quote!(__o::Option<__o::Value>), quote!(.first().copied())),
                Arity::List => (quote!(&[__o::Value]), quote!()),
            };
            if let Slot::Operand(index) = place {
                let (key, index) = (ident(&constant_name(&value.name)), number(index));
                accessors.extend(quote!(pub const #key: __o::Operand = __o::Operand(#index);));
            }
            accessors.extend(quote!(#summary #[inline] pub fn #name(self, ir: &__o::Body) -> #ty { self.0.slot(ir, #at) #pick }));
        }
        for (index, attr) in op.attrs.iter().enumerate() {
            let (summary, name, key) =
                (doc(&attr.doc), ident(&method_name(&attr.name)), ident(&constant_name(&attr.name)));
            let (spelling, stored, (ty, read), index) =
                (&attr.name, self.attr_type(&attr.kind), self.attr_reader(attr), number(index));
            accessors.extend(quote! {
                pub const #key: __o::Key<#stored> = __o::Key::new(#spelling);
                #summary #[inline] pub fn #name(self, ir: &__o::Body) -> #ty { #read(__o::attr(ir, self.0, #index)) }
            });
        }
        accessors.extend(part_accessors(&op.regions, quote!(regions), quote!(__o::Region)));
        accessors.extend(part_accessors(&op.successors, quote!(successors), quote!(__o::Block)));
        accessors
    }

    fn builder(&self, id: Id, op: &Op) -> TokenStream {
        let (mut parameters, mut steps) = (Vec::new(), Vec::new());
        for operand in &op.operands {
            let name = ident(&method_name(&operand.name));
            let (ty, values) = match operand.arity {
                Arity::One => (quote!(__o::Value), quote!([#name])),
                Arity::Optional => (quote!(__o::Option<__o::Value>), quote!(#name)),
                Arity::List => (quote!(impl __o::IntoIterator<Item = __o::Value>), quote!(#name)),
            };
            parameters.push(quote!(#name: #ty));
            steps.push(if op.stores_operand_sizes {
                quote!(.with_operand_list(#values))
            } else {
                quote!(.with_operands(#values))
            });
        }
        for attr in op.attrs.iter().filter(|attr| attr.is_required()) {
            let (name, key) = (ident(&method_name(&attr.name)), ident(&constant_name(&attr.name)));
            let ty = self.attr_parameter(&attr.kind);
            parameters.push(quote!(#name: #ty));
            steps.push(quote!(.with(Self::#key, #name)));
        }
        for successor in &op.successors {
            let name = ident(&method_name(&successor.name));
            let is_list = successor.arity == Arity::List;
            parameters.push(if is_list {
                quote!(#name: impl __o::IntoIterator<Item = __o::Block>)
            } else {
                quote!(#name: __o::Block)
            });
            steps.push(if is_list {
                quote!(.with_successors(#name))
            } else {
                quote!(.with_successors([#name]))
            });
        }
        let unused = |name: &str| {
            let is_taken = op.field_names().any(|field| method_name(field) == name);
            ident(&if is_taken { format!("{name}_") } else { name.to_owned() })
        };
        let (result_type, result_types) = (unused("result_type"), unused("result_types"));
        if !op.infers_results && op.has_one_result() {
            parameters.push(quote!(#result_type: __o::Type));
            steps.push(quote!(.with_type(#result_type)));
        } else if !op.infers_results {
            parameters.push(quote!(#result_types: impl __o::IntoIterator<Item = __o::Type>));
            steps.push(quote!(.with_types(#result_types)));
        }
        let table = self.table_name(id);
        quote!(#[inline] pub fn new(#(#parameters),*) -> __o::NewOp<Self> { __o::new_op(&#table) #(#steps)* })
    }
}

fn agreements(op: &Op) -> impl Iterator<Item = TokenStream> {
    let has_several_values = |uses: &[Slot]| uses.len() > 1 || op.value(uses[0]).arity == Arity::List;
    op.params.iter().filter(move |param| param.must_agree && has_several_values(&param.uses)).map(|param| {
        let (name, slots) = (&param.name, param.uses.iter().copied().map(slot));
        let shared = match param.kind {
            ParamKind::Type => quote!(Type),
            ParamKind::Element => quote!(Element),
            ParamKind::Elements => quote!(Elements),
            ParamKind::Length => quote!(Length),
        };
        quote!(__o::Agreement { name: #name, shared: __o::Shared::#shared, slots: &[#(#slots),*] })
    })
}
