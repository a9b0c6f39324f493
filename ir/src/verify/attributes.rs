//! The attributes that an op does not declare: markers, and those that bear a dialect's name.

use super::abridged;
use super::recent::Recent;
use crate::def::MarkerDef;
use crate::hooks::Site;
use crate::{Attr, Attrs, Body, Module, Op, Registry, Result, Str};

/// Checks the ops of one body, and remembers the names that belong to no dialect.
pub(super) struct Checker<'a> {
    ir: &'a Body,
    module: &'a Module,
    registry: &'a Registry,
    plain: Recent<Str, Option<&'static MarkerDef>, 32>,
}

impl<'a> Checker<'a> {
    pub(super) fn new(ir: &'a Body, module: &'a Module, registry: &'a Registry) -> Self {
        Self { ir, module, registry, plain: Recent::new() }
    }

    #[inline]
    pub(super) fn check(&mut self, op: Op) -> Result {
        let ir = self.ir;
        if op == ir.root() {
            // A module's own are checked apart.
            return if ir.is_function() { check(op, ir, self.module, self.registry) } else { Ok(()) };
        }
        for (name, value) in op.attrs(ir).iter() {
            if !self
                .plain
                .get(&name)
                .is_some_and(|marker| marker.is_none_or(|marker| marker.kind.admits(value)))
            {
                Attribute { name, value, site: Site::Op(op) }.check(op, ir, self.module, self.registry)?;
                if !name.contains('.') {
                    self.plain.insert(name, self.registry.marker(name));
                }
            }
        }
        Ok(())
    }
}

/// Checks those of `op`, and those of the arguments and results if it is a function.
pub(super) fn check(op: Op, ir: &Body, module: &Module, registry: &Registry) -> Result {
    let check_all = |site, attrs: &Attrs| {
        attrs
            .iter()
            .try_for_each(|(name, value)| Attribute { name, value, site }.check(op, ir, module, registry))
    };
    if op == ir.root() {
        (0..ir.args().len()).try_for_each(|index| check_all(Site::Argument(index), ir.arg_attrs(index)))?;
        (0..ir.result_types().len())
            .try_for_each(|index| check_all(Site::Result(index), ir.result_attrs(index)))?;
    }
    check_all(Site::Op(op), op.attrs(ir))
}

#[derive(Clone, Copy)]
struct Attribute {
    name: Str,
    value: Attr,
    site: Site,
}

impl Attribute {
    fn check(self, op: Op, ir: &Body, module: &Module, registry: &Registry) -> Result {
        let Self { name, value, site } = self;
        if let Some(marker) = registry.marker(name)
            && !marker.kind.admits(value)
            && op.def(ir).attr(&name).is_none()
        {
            let fault = format!("has `{name} = {}`{}", abridged(value), self.whereabouts());
            let error = op
                .error(ir, format!("{fault}, but it must be {}", marker.kind))
                .with_help("change its value");
            // A marker usually speaks to the op around the one that carries it.
            let around = op.parent(ir).filter(|&parent| parent != ir.root());
            return Err(around
                .into_iter()
                .fold(error, |error, parent| error.with_note(parent.loc(ir), "within this op")));
        }
        match name.find('.') {
            Some(dot) => registry
                .dialect(&name[..dot])
                .map_or(Ok(()), |dialect| dialect.hooks.verify_attr(name, value, site, ir, module)),
            None if op == ir.root() && self.needs_dialect(ir) => Err(op
                .error(
                    ir,
                    format!("has the attribute `{name}`{}, which belongs to no dialect", self.whereabouts()),
                )
                .with_help("start its name with a dialect's and a dot")),
            None => Ok(()),
        }
    }

    /// Whether only dialects may put attributes at this site of the root.
    fn needs_dialect(self, ir: &Body) -> bool {
        match self.site {
            Site::Op(root) => !ir.is_function() && root.def(ir).attr(&self.name).is_none(),
            Site::Argument(_) | Site::Result(_) => true,
        }
    }

    fn whereabouts(self) -> String {
        match self.site {
            Site::Op(_) => String::new(),
            Site::Argument(index) => format!(" on argument {index}"),
            Site::Result(index) => format!(" on result {index}"),
        }
    }
}
