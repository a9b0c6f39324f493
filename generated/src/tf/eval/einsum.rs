//! Einstein summations without an ellipsis.

use opsmith::tensor::{element_count, offset, position};
use opsmith::{Dims, IndexMap, Tensor};

use super::{Number, affords};

fn summed<N: Number>(equation: &str, inputs: &[Tensor]) -> Option<Tensor> {
    let (terms, output) = equation.split_once("->").filter(|_| !equation.contains('.'))?;
    let terms: Vec<&str> = terms.split(',').collect();
    // The output's labels come first, then those that are summed over.
    let mut sizes: IndexMap<u8, Option<i64>> = output.bytes().map(|label| (label, None)).collect();
    for (term, input) in terms.iter().zip(inputs) {
        let fits = |(label, &size): (u8, &i64)| *sizes.entry(label).or_default().get_or_insert(size) == size;
        if term.len() != input.rank() || !term.bytes().zip(input.dims()).all(fits) {
            return None;
        }
    }
    let all: Dims = sizes.values().copied().collect::<Option<_>>().filter(|_| terms.len() == inputs.len())?;
    let (dims, inner) = all.split_at_checked(output.len())?;
    affords(inputs.first()?, &all)?;
    // Where an input's element lies is a sum of one part for the output's position and one for the rest.
    let start = |(term, input): (&&str, &Tensor), at: &[i64]| {
        let own: Dims =
            term.bytes().map(|label| sizes.get_index_of(&label).map_or(0, |axis| at[axis])).collect();
        offset(&own, input.dims()).unwrap_or(0)
    };
    let starts = |at: Dims| terms.iter().zip(inputs).map(|factor| start(factor, &at)).collect::<Vec<usize>>();
    let steps = element_count(inner).filter(|&steps| steps <= inputs[0].limit())?;
    let within: Vec<Vec<usize>> = (0..steps).map(|step| starts(position(step, &all))).collect();
    let items: Vec<_> = inputs.iter().map(Tensor::elements::<N>).collect::<Option<_>>()?;
    inputs[0].generate(inputs[0].element(), dims, |at| {
        let firsts = if steps == 0 { Vec::new() } else { starts(position(at * steps, &all)) };
        let factor = |rest: &[usize], input: usize| items[input].at(firsts[input] + rest[input]);
        let product =
            |rest: &Vec<usize>| (0..items.len()).map(|input| factor(rest, input)).fold(N::ONE, N::times);
        Some(within.iter().map(product).fold(N::ZERO, N::plus))
    })
}

kernels! {
    Einsum => |op, ir, inputs| on_numbers!(N => summed::<N>(&op.equation(ir), inputs));
}
