//! How much memory this process may use.

use std::sync::LazyLock;

use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

/// The least of the machine's memory, the container's or the batch job's limit, and the
/// process's own (`ulimit -d` and `-v`), in bytes.
pub(crate) fn available() -> usize {
    static BYTES: LazyLock<usize> = LazyLock::new(|| {
        let (mut system, own) = (System::new(), [sysinfo::Pid::from_u32(std::process::id())]);
        system.refresh_memory();
        let nothing = ProcessRefreshKind::nothing().without_tasks();
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&own), false, nothing);
        let groups =
            [system.cgroup_limits(), system.process(own[0]).and_then(|own| own.cgroup_limits())];
        let limits = groups.into_iter().flatten().map(|group| group.total_memory);
        #[cfg(unix)]
        let limits = limits.chain(
            [rlimit::Resource::DATA, rlimit::Resource::AS]
                .into_iter()
                .flat_map(|kind| kind.get_soft()),
        );
        let least = limits.chain([system.total_memory()]).filter(|&bytes| bytes > 0).min();
        least.and_then(|bytes| bytes.try_into().ok()).unwrap_or(usize::MAX)
    });
    *BYTES
}
