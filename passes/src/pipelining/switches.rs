//! TensorFlow's three switches, from the pass's options or else from `TF_XLA_FLAGS`.

use opsmith::pass::{OptionDef, OptionValue};
use opsmith::{Diagnostic, Loc, Module, Op, PassContext, Result};
use opsmith_generated::tf;

use super::marks::MarkedStep;
use super::{EmbeddingPipelining, reasons};

const VARIABLE: &str = "TF_XLA_FLAGS";

pub(super) struct Switches {
    disable: bool,
    disable_with_summaries: bool,
    pub parallel_iterations: Option<i64>,
}

impl Switches {
    pub fn read(pass: &EmbeddingPipelining, loc: Loc) -> Result<Self> {
        let flags = std::env::var(VARIABLE).unwrap_or_default();
        // The options are named after the flags, and declared in this order.
        let option = |index: usize| &EmbeddingPipelining::DEF.options[index];
        let parallel_iterations = pass.parallel_iterations.map(i64::from).or(flag(&flags, option(2), loc)?);
        Ok(Self {
            disable: pass.disable.or(flag(&flags, option(0), loc)?).unwrap_or(false),
            disable_with_summaries: pass
                .disable_with_summaries
                .or(flag(&flags, option(1), loc)?)
                .unwrap_or(true),
            parallel_iterations: parallel_iterations.filter(|&count| count > 0),
        })
    }

    /// Whether they allow pipelining. If not, each step gets a remark that says why.
    pub fn allow(&self, steps: &[MarkedStep], module: &Module, cx: &PassContext<'_>) -> bool {
        let name = |index: usize| EmbeddingPipelining::DEF.options[index].name;
        if self.disable {
            let because = format!("`{}` is set", name(0));
            steps.iter().for_each(|step| cx.remark(|| reasons::not_pipelined(module, step, &because)));
            return false;
        }
        let summaries =
            if self.disable_with_summaries { module.all::<tf::WriteSummary>() } else { Vec::new() };
        let Some(&(id, summary)) = summaries.first() else { return true };
        let because = format!("the module writes summaries, and `{}` is not false", name(1));
        for step in steps {
            let remark = || reasons::not_pipelined(module, step, &because);
            cx.remark(|| remark().via("shares its module with", Op::from(summary), &module[id]));
        }
        false
    }
}

/// The last `--NAME` or `--NAME=VALUE` among `flags`. The variable holds other tools' flags too.
fn flag<T: OptionValue>(flags: &str, option: &OptionDef, loc: Loc) -> Result<Option<T>> {
    let mut settings = flags.split_whitespace().map(|word| word.split_once('=').unwrap_or((word, "")));
    let given = settings.rfind(|(name, _)| name.strip_prefix("--") == Some(option.name));
    let parse = |(name, text): (&str, &str)| {
        T::parse(text.trim_matches(['"', '\''])).map_err(|wanted| {
            Diagnostic::error(loc, format!("`{name}` in {VARIABLE} takes {wanted}, not `{text}`"))
                .with_help("correct the environment variable")
        })
    };
    given.map(parse).transpose()
}
