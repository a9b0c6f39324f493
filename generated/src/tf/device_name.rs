use std::fmt;

use opsmith::Str;

/// A name such as `/job:worker/replica:0/task:1/device:TPU:3`. Any part may be left out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct DeviceName {
    /// The job.
    pub job: Option<Str>,
    /// The replica of the job.
    pub replica: Option<u32>,
    /// The task, which is one host.
    pub task: Option<u32>,
    /// The type of device.
    pub ty: Option<Str>,
    /// The device's number among those of its type in its task.
    pub ordinal: Option<u32>,
}

impl DeviceName {
    /// Reads a name, if it is well formed.
    pub fn parse(text: &str) -> Option<Self> {
        let word = |text: &str| (text != "*").then(|| Str::new(text));
        let number = |text: &str| if text == "*" { Some(None) } else { text.parse().ok().map(Some) };
        let mut name = Self::default();
        for part in text.strip_prefix('/')?.split('/').filter(|part| !part.is_empty()) {
            match part.split_once(':')? {
                ("job", job) => name.job = word(job),
                ("replica", replica) => name.replica = number(replica)?,
                ("task", task) => name.task = number(task)?,
                ("device", device) => {
                    let (ty, ordinal) = device.split_once(':').unwrap_or((device, "*"));
                    (name.ty, name.ordinal) = (word(ty), number(ordinal)?);
                }
                (ty @ ("cpu" | "CPU" | "gpu" | "GPU"), ordinal) => {
                    (name.ty, name.ordinal) = (word(&ty.to_uppercase()), number(ordinal)?);
                }
                _ => return None,
            }
        }
        Some(name)
    }

    /// Whether it is of this type.
    pub fn is(&self, ty: &str) -> bool {
        self.ty.is_some_and(|own| own == ty)
    }

    /// Whether it is the first of this type in its task.
    pub fn is_first(&self, ty: &str) -> bool {
        self.is(ty) && self.ordinal == Some(0)
    }

    /// This name, with the parts that it leaves out taken from `outer`.
    pub(super) fn within(self, outer: Self) -> Self {
        Self {
            job: self.job.or(outer.job),
            replica: self.replica.or(outer.replica),
            task: self.task.or(outer.task),
            ty: self.ty.or(outer.ty),
            ordinal: self.ordinal.or(outer.ordinal),
        }
    }

    /// The name as an attribute holds it.
    pub fn text(&self) -> Str {
        self.to_string().into()
    }
}

impl fmt::Display for DeviceName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.job.iter().try_for_each(|job| write!(f, "/job:{job}"))?;
        self.replica.iter().try_for_each(|replica| write!(f, "/replica:{replica}"))?;
        self.task.iter().try_for_each(|task| write!(f, "/task:{task}"))?;
        match (self.ty, self.ordinal) {
            (Some(ty), Some(ordinal)) => write!(f, "/device:{ty}:{ordinal}"),
            (Some(ty), None) => write!(f, "/device:{ty}:*"),
            (None, _) => Ok(()),
        }
    }
}
