use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Analysis, Body, FuncId, Module, Op};

const FUNCTIONS_PER_TASK: usize = 256;

/// One mention of a function in an attribute of an op: a call, a loop's body, a reducer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reference {
    /// The function that holds the op.
    pub caller: FuncId,
    /// The op, which is the caller's root if the function's own attribute names the callee.
    pub op: Op,
    /// The function that it names.
    pub callee: FuncId,
}

/// Which functions name which. Get it with [`Module::analysis`].
pub struct CallGraph {
    functions: Vec<FuncId>,
    outgoing: FxHashMap<FuncId, Vec<Reference>>,
    incoming: FxHashMap<FuncId, Vec<Reference>>,
}

impl Analysis<Module> for CallGraph {
    fn compute(module: &Module) -> Self {
        let mut graph = Self {
            functions: module.function_ids(),
            outgoing: FxHashMap::default(),
            incoming: FxHashMap::default(),
        };
        let functions: Vec<(FuncId, &Body)> = module.functions().collect();
        let named = functions
            .par_iter()
            .with_min_len(FUNCTIONS_PER_TASK)
            .map(|&(id, ir)| (id, ir.analysis::<NamedSymbols>()));
        for (caller, named) in named.collect::<Vec<_>>() {
            for &(op, symbol) in &named.0 {
                if let Some(callee) = module.lookup(symbol) {
                    let reference = Reference { caller, op, callee };
                    graph.outgoing.entry(caller).or_default().push(reference);
                    graph.incoming.entry(callee).or_default().push(reference);
                }
            }
        }
        graph
    }
}

/// The symbols that one function names, kept apart so that only changed functions are read again.
struct NamedSymbols(Vec<(Op, crate::Symbol)>);

impl Analysis<Body> for NamedSymbols {
    fn compute(ir: &Body) -> Self {
        let mut named = Vec::new();
        for op in ir.root().walk(ir) {
            op.attrs(ir).each_symbol(|symbol| named.push((op, symbol)));
        }
        Self(named)
    }
}

impl CallGraph {
    /// The references that `caller` makes, in order.
    pub fn from(&self, caller: FuncId) -> &[Reference] {
        self.outgoing.get(&caller).map_or(&[], Vec::as_slice)
    }

    /// The references to `callee`, in order.
    pub fn to(&self, callee: FuncId) -> &[Reference] {
        self.incoming.get(&callee).map_or(&[], Vec::as_slice)
    }

    /// Every function, each after those that it names, as far as recursion allows.
    pub fn callees_first(&self) -> Vec<FuncId> {
        self.reachable_from(self.functions.iter().copied())
    }

    /// `roots` and the functions that they reach, each after those that it names, as far as recursion allows.
    pub fn reachable_from(&self, roots: impl IntoIterator<Item = FuncId>) -> Vec<FuncId> {
        self.search(roots).0
    }

    /// The references that close a cycle. Without them the graph has none.
    pub fn recursive_references(&self) -> Vec<Reference> {
        self.search(self.functions.iter().copied()).1
    }

    /// A depth-first search that returns its post-order and its back edges.
    fn search(&self, roots: impl IntoIterator<Item = FuncId>) -> (Vec<FuncId>, Vec<Reference>) {
        let (mut order, mut back_edges) = (Vec::new(), Vec::new());
        let (mut seen, mut finished) = (FxHashSet::default(), FxHashSet::default());
        for root in roots {
            let mut path = Vec::from_iter(seen.insert(root).then(|| (root, self.from(root).iter())));
            while let Some((function, references)) = path.last_mut() {
                match references.next() {
                    Some(next) if seen.insert(next.callee) => {
                        path.push((next.callee, self.from(next.callee).iter()))
                    }
                    Some(next) if !finished.contains(&next.callee) => back_edges.push(*next),
                    Some(_) => {}
                    None => {
                        finished.insert(*function);
                        order.push(*function);
                        path.pop();
                    }
                }
            }
        }
        (order, back_edges)
    }
}
