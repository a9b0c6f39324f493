//! Cross entropies, each with its gradient.

use opsmith::Tensor;

use super::reductions::log_softmax;

/// `label` gives the wanted probability of the logit at an offset.
fn cross_entropy(logits: &Tensor, label: impl Fn(usize) -> f64) -> Option<Vec<Tensor>> {
    let &[rows, classes] = logits.dims() else { return None };
    let wide = logits.map(opsmith::Type::float(opsmith::FloatKind::F64), |logit: f64| Some(logit))?;
    let (logs, classes) = (log_softmax(&wide, |log| log)?, classes as usize);
    let logs = logs.elements::<f64>()?;
    let wanted = |row: usize| (row * classes..(row + 1) * classes).filter(|&at| label(at) != 0.0);
    let loss = logits.generate(logits.element(), &[rows], |row| {
        Some(wanted(row).map(|at| -label(at) * logs.at(at)).sum::<f64>())
    });
    let gradient =
        logits.generate(logits.element(), logits.dims(), |at| Some(libm::exp(logs.at(at)) - label(at)));
    Some(vec![loss?, gradient?])
}

kernels! {
    SoftmaxCrossEntropyWithLogits => |_, _, [logits, labels]| {
        let labels = labels.broadcast(logits.dims())?;
        let labels = labels.elements::<f64>()?;
        cross_entropy(logits, |at| labels.at(at))
    };
    SparseSoftmaxCrossEntropyWithLogits => |_, _, [logits, labels]| {
        let (&[rows, classes], ids) = (logits.dims(), labels.ints()?) else { return None };
        if labels.dims() != [rows] || ids.iter().any(|id| !(0..classes).contains(id)) {
            return None;
        }
        cross_entropy(logits, |at| f64::from(ids[at / classes as usize] == at as i64 % classes))
    };
}
