//! The `_parallel_execution_ids` marker.

use opsmith::{Body, Op, Result};
use opsmith_generated::tf;
use smallvec::SmallVec;

/// The branch that an op takes in each group of ops that run side by side, such as the replicas of a
/// `tf_device.replicate` that has been unrolled. Ops in different branches of a group are not ordered.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Branches(SmallVec<[(&'static str, &'static str); 2]>);

/// How to get from one op's branches to the next one's.
pub(super) struct Transition {
    pub(super) groups_left: usize,
    pub(super) changes_branch: bool,
    pub(super) groups_entered: usize,
}

impl Branches {
    /// Reads an op's marker, such as `r0:1,p2:0`: replica 1 of group `r0`, and in it branch 0 of `p2`.
    pub fn of(op: Op, ir: &Body) -> Result<Self> {
        let Some(text) = op.get(ir, tf::PARALLEL_EXECUTION_IDS) else { return Ok(Self::default()) };
        let is_number = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
        let pair = |item: &'static str| {
            let (group, branch) = item.split_once(':')?;
            (is_number(group.strip_prefix(['p', 'r'])?) && is_number(branch)).then_some((group, branch))
        };
        let mut pairs: SmallVec<[(&str, &str); 2]> =
            text.as_str().split(',').map(pair).collect::<Option<_>>().ok_or_else(|| {
                op.error(ir, format_args!("has a malformed `{}`: {text:?}", tf::PARALLEL_EXECUTION_IDS))
                    .with_help("list groups and branches as in \"r0:1,p2:0\"")
            })?;
        pairs.sort_by_key(|&(group, _)| group);
        pairs.dedup_by_key(|&mut (group, _)| group);
        Ok(Self(pairs))
    }

    pub(super) fn transition_to(&self, next: &Self) -> Transition {
        let stays = |&(group, branch): &(&str, &str)| {
            let at = next.0.binary_search_by_key(&group, |&(group, _)| group).ok()?;
            Some(next.0[at].1 == branch)
        };
        let common: SmallVec<[bool; 8]> = self.0.iter().filter_map(stays).collect();
        Transition {
            groups_left: self.0.len() - common.len(),
            changes_branch: common.contains(&false),
            groups_entered: next.0.len() - common.len(),
        }
    }
}
