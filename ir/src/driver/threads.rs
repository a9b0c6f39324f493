//! The threads that a run takes place on.

use std::io;
use std::num::NonZero;

use rayon::{ThreadPool, ThreadPoolBuilder};

/// Reading, verifying and printing recurse once for each level of nesting in the input.
pub(super) const STACK_BYTES: usize = if cfg!(debug_assertions) { 128 << 20 } else { 32 << 20 };
/// Stacks take address space even while unused, and users' shells may limit that.
const MAX_THREADS: usize = (1 << 30) / STACK_BYTES;

/// Runs `job`, and all that it does in parallel, on threads whose stacks hold the deepest input allowed.
pub fn on_large_stacks<T: Send>(threaded: bool, job: impl FnOnce() -> T + Send) -> io::Result<T> {
    Ok(builder(threaded).build().map_err(io::Error::other)?.install(job))
}

/// A pool whose first thread, for good, is the current one. That must have a large stack.
pub(super) fn pool_from_here(threaded: bool) -> io::Result<ThreadPool> {
    let builder = builder(threaded).use_current_thread();
    if !threaded {
        return builder.build().map_err(io::Error::other);
    }
    #[cfg(target_os = "linux")]
    let builder = builder.start_handler(leave_core(rustix::thread::sched_getcpu()));
    let pool = builder.build().map_err(io::Error::other);
    // A new thread may be waiting for this core.
    std::thread::yield_now();
    pool
}

fn builder(threaded: bool) -> ThreadPoolBuilder {
    let threads = if threaded { std::thread::available_parallelism().map_or(1, NonZero::get) } else { 1 };
    ThreadPoolBuilder::new().num_threads(threads.min(MAX_THREADS)).stack_size(STACK_BYTES)
}

/// Linux may start a thread on the core of its parent, and leave both there for longer than a run takes.
#[cfg(target_os = "linux")]
fn leave_core(busy: usize) -> impl Fn(usize) {
    use rustix::thread::{sched_getaffinity, sched_getcpu, sched_setaffinity};
    move |_| {
        if sched_getcpu() == busy
            && let Ok(allowed) = sched_getaffinity(None)
        {
            let mut others = allowed;
            others.unset(busy);
            let _ = sched_setaffinity(None, &others).and_then(|()| sched_setaffinity(None, &allowed));
        }
    }
}
