//! Choosing among boxes that overlap.

use opsmith::{Tensor, Type};

use super::{affords, count_vector, counts, items_of, room};

/// The lower and upper end of a box along each of two axes.
type Spans = [[f32; 2]; 2];

/// The share of the union of two boxes that both cover. It is computed in `f32`, as in TensorFlow.
fn overlap(a: Spans, b: Spans) -> f32 {
    let area = |spans: Spans| spans.iter().map(|[low, high]| (high - low).max(0.0)).product::<f32>();
    let shared = area([0, 1].map(|axis| [a[axis][0].max(b[axis][0]), a[axis][1].min(b[axis][1])]));
    if shared > 0.0 { shared / (area(a) + area(b) - shared) } else { 0.0 }
}

/// The positions of the best boxes, without those that overlap a better one too much.
fn unsuppressed(operands: &[Tensor]) -> Option<Vec<i64>> {
    let [boxes, scores, most, most_overlap, least_score] = operands else { return None };
    let &[count, 4] = boxes.dims() else { return None };
    if scores.dims() != [count] || operands[2..].iter().any(|scalar| scalar.rank() != 0) {
        return None;
    }
    let most = usize::try_from(most.int()?).ok()?;
    let most_overlap =
        Some(items_of::<f64>(most_overlap)?[0] as f32).filter(|it| (0.0..=1.0).contains(it))?;
    let least_score = items_of::<f64>(least_score)?[0];
    affords(boxes, &[count, count.min(most as i64)])?;

    let corners = items_of::<f64>(boxes)?;
    let spans = |at: usize| {
        [0, 1].map(|axis| {
            let [a, b] = [axis, axis + 2].map(|corner| corners[4 * at + corner] as f32);
            [a.min(b), a.max(b)]
        })
    };
    let scores = items_of::<f64>(scores)?;
    let mut candidates = Vec::from_iter((0..scores.len()).filter(|&at| scores[at] > least_score));
    // Adding zero makes both zeros the same.
    candidates.sort_by(|&a, &b| (scores[b] + 0.0).total_cmp(&(scores[a] + 0.0)));
    let mut chosen = Vec::new();
    for next in candidates {
        let suppresses = |&better: &i64| overlap(spans(better as usize), spans(next)) > most_overlap;
        if chosen.len() < most && !chosen.iter().any(suppresses) {
            chosen.push(next as i64);
        }
    }
    Some(chosen)
}

kernels! {
    NonMaxSuppressionV3 => |_, _, operands| count_vector(Type::int(32), &unsuppressed(operands)?);
    NonMaxSuppressionV4 => |op, ir, operands| {
        let mut chosen = unsuppressed(operands)?;
        let count = counts(Type::int(32), &[], &[chosen.len() as i64])?;
        if op.pad_to_max_output_size(ir) {
            chosen.resize(room(&operands[0], &[operands[2].int()?])?, 0);
        }
        Some(vec![count_vector(Type::int(32), &chosen)?, count])
    };
}
