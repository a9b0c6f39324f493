use opsmith::{Block, Body, FunctionPass, IdSet, Op, PassContext, Result};
use opsmith_generated::tf;
use opsmith_generated::tf_executor::{Graph, Island, NextIterationSource, Yield};

use super::ExecutorGraphPruning;

impl FunctionPass for ExecutorGraphPruning {
    fn run(&self, ir: &mut Body, _: &PassContext<'_>) -> Result {
        if ir.name().0 == "main" && !ir.root().has(ir, tf::ENTRY_FUNCTION) {
            return Ok(());
        }
        for graph in ir.all::<Graph>().into_iter().rev() {
            let nodes = graph.inner_block(ir);
            let needed = self.needed(nodes, ir);
            let unneeded: Vec<Op> = nodes.ops_reversed(ir).filter(|&node| !needed.contains(node)).collect();
            unneeded.into_iter().for_each(|node| ir.erase(node));
        }
        Ok(())
    }
}

impl ExecutorGraphPruning {
    /// The fetch, the nodes that must stay, and all that those depend on.
    fn needed(&self, nodes: Block, ir: &Body) -> IdSet<Op> {
        let mut pending: Vec<Op> = nodes
            .walk(ir)
            .filter(|&op| self.must_stay(op, ir))
            .filter_map(|op| op.ancestor_in(ir, nodes))
            .collect();
        pending.push(nodes.terminator(ir));
        let mut needed = IdSet::default();
        pending.retain(|&node| needed.insert(node));
        while let Some(node) = pending.pop() {
            let mut need = |op: Op| {
                if op.parent_block(ir) == Some(nodes) && needed.insert(op) {
                    pending.push(op);
                }
            };
            node.walk(ir)
                .for_each(|op| op.operands(ir).iter().filter_map(|value| value.op(ir)).for_each(&mut need));
            // What a loop's next iteration starts from arrives through the sink that holds the source's token.
            if let Some(source) = node.cast::<NextIterationSource>(ir) {
                source.token(ir).users(ir).for_each(need);
            }
        }
        needed
    }

    fn must_stay(&self, op: Op, ir: &Body) -> bool {
        self.ops_to_preserve.iter().any(|name| name == op.name(ir))
            || !op.is::<Island>(ir)
                && !op.is::<Yield>(ir)
                && op
                    .effects(ir)
                    .is_some_and(|effects| effects.iter().any(|effect| effect.resource == &tf::MUST_EXECUTE))
    }
}
