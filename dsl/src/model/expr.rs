use std::fmt;

use super::{Build, Field, Id, ParamKind, Slot, TypeSet};

/// The type of an expression.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Ty {
    Bool,
    Int,
    Float,
    Str,
    Symbol,
    Type,
    Attr,
    Value,
    /// An op, and its declaration if that is known.
    Op(Option<Id>),
    Region,
    Shape,
    List(Box<Ty>),
    /// The type of a mistake that has been reported. It fits anywhere.
    Error,
}

#[derive(Clone)]
pub(crate) struct Expr {
    pub ty: Ty,
    pub kind: Box<ExprKind>,
}

#[derive(Clone)]
pub(crate) enum ExprKind {
    Bool(bool),
    Int(i64),
    Float(f64),
    Str(String),
    Type(TypeSet),
    /// The op that a clause belongs to.
    This,
    Variable(String),
    /// A field of an op whose declaration is known.
    Field(Expr, Id, Field),
    Marker(Expr, Id),
    /// An op's parameter, read from its first use.
    Param(Expr, ParamKind, Slot),
    Call(Id, Vec<Expr>),
    /// A function of the runtime that takes the body and known arguments.
    Primitive(&'static str, Vec<Expr>),
    /// `==`, `!=`, `<`, `<=`, `>` or `>=`.
    Compare(String, Expr, Expr),
    And(Vec<Expr>),
    Or(Vec<Expr>),
    /// The first that is known.
    Fallback(Vec<Expr>),
    Known(Expr),
    Is(Expr, TypeSet),
    If(Expr, Expr, Expr),
    /// Locals, statements (which have no name) and the value.
    Block(Vec<(Option<String>, Expr)>, Expr),
    List(Vec<Expr>),
    Each(Each),
    /// An op that a pattern matched, by its number in the set.
    Matched(usize),
    /// The op of this declaration whose result at this position the value is.
    Producer(Expr, Id, usize),
    Build(Build),
    /// A constant of a type, from a number, a string, a list of integers or an attribute.
    Constant(Expr, Expr),
    /// The same Rust value under another type.
    Retyped(Expr),
}

/// A comprehension.
#[derive(Clone)]
pub(crate) struct Each {
    pub gather: Gather,
    pub item: Expr,
    pub variable: String,
    pub list: Expr,
    pub filter: Option<Expr>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Gather {
    List,
    All,
    Any,
}

/// A function's parameter or an interface's member.
#[derive(Clone)]
pub(crate) struct Member {
    pub name: String,
    pub doc: String,
    pub ty: Ty,
    pub may_be_unknown: bool,
}

#[derive(Clone)]
pub(crate) struct Function {
    pub params: Vec<Member>,
    pub result: Ty,
    pub may_be_unknown: bool,
    /// Whether it is declared to look at no more than a [local](super::locality) expression does.
    pub is_local: bool,
    /// The Rust that implements it, unless it has a body.
    pub path: String,
    pub body: Option<Expr>,
}

impl Ty {
    pub const NAMED: [(&str, Ty); 11] = [
        ("bool", Ty::Bool),
        ("int", Ty::Int),
        ("float", Ty::Float),
        ("str", Ty::Str),
        ("symbol", Ty::Symbol),
        ("type", Ty::Type),
        ("attr", Ty::Attr),
        ("value", Ty::Value),
        ("op", Ty::Op(None)),
        ("region", Ty::Region),
        ("shape", Ty::Shape),
    ];

    pub fn list(self) -> Ty {
        Ty::List(Box::new(self))
    }

    /// The type of a list's items.
    pub fn item(&self) -> Option<Ty> {
        match self {
            Ty::List(item) => Some((**item).clone()),
            Ty::Shape => Some(Ty::Int),
            Ty::Error => Some(Ty::Error),
            _ => None,
        }
    }

    /// Whether it holds ids that mean something only with a body.
    pub fn needs_body(&self) -> bool {
        matches!(self, Ty::Value | Ty::Op(_) | Ty::Region)
            || matches!(self, Ty::List(item) if item.needs_body())
    }
}

impl fmt::Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Ty::List(item) => write!(f, "[{item}]"),
            Ty::Op(_) => f.write_str("op"),
            _ => f.write_str(Ty::NAMED.iter().find(|(_, ty)| ty == self).map_or("_", |(name, _)| name)),
        }
    }
}

impl Expr {
    pub fn new(ty: Ty, kind: ExprKind) -> Self {
        Self { ty, kind: Box::new(kind) }
    }

    pub fn error() -> Self {
        Self::new(Ty::Error, ExprKind::Bool(false))
    }

    pub fn primitive(ty: Ty, name: &'static str, args: impl Into<Vec<Expr>>) -> Self {
        Self::new(ty, ExprKind::Primitive(name, args.into()))
    }

    /// Whether it is written out in full, and so always known.
    pub fn is_literal(&self) -> bool {
        match &*self.kind {
            ExprKind::Bool(_)
            | ExprKind::Int(_)
            | ExprKind::Float(_)
            | ExprKind::Str(_)
            | ExprKind::Type(_) => true,
            ExprKind::List(items) => items.iter().all(Expr::is_literal),
            _ => false,
        }
    }
}
