use crate::Diagnostic;

/// What a step of a run gives, unless the run stops there.
pub type Flow<T = ()> = Result<T, Stop>;

/// Why a run ends early. Made from a [`Diagnostic`], it says that an op cannot be interpreted.
#[derive(Debug)]
pub struct Stop {
    pub(super) cause: Cause,
    pub(super) diagnostic: Diagnostic,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Cause {
    /// The interpreter falls short, not the program.
    Unsupported,
    Assertion,
    /// The program loops or waits for ever.
    Endless,
    /// No real input leads the way that was chosen.
    Impossible,
}

impl Stop {
    /// No real run gets here, so a comparison should try other inputs.
    pub(super) fn impossible(diagnostic: Diagnostic) -> Self {
        Self { cause: Cause::Impossible, diagnostic }
    }
}

impl From<Diagnostic> for Stop {
    fn from(diagnostic: Diagnostic) -> Self {
        Self { cause: Cause::Unsupported, diagnostic }
    }
}
