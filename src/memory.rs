//! How much memory this process may use, and where the rest goes.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use pronomix_task::output::folder_of;
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

use crate::Result;
use crate::error::ensure;

/// The memory bound and the spill folder that `--memory` and `--temp-dir` ask for.
pub(crate) fn limits(bytes: Option<usize>, temp_dir: Option<&Path>) -> Result<(usize, PathBuf)> {
    let folder = temp_dir.map_or(Ok(std::env::temp_dir()), temporary_folder)?;
    Ok((bytes.unwrap_or(available() / 2).min(available()), folder))
}

/// The folder that `-T` names. KenLM takes the start of a file name as well.
pub(crate) fn temporary_folder(prefix: &Path) -> Result<PathBuf> {
    let is_folder = prefix.is_dir() || prefix.to_string_lossy().ends_with('/');
    let folder = if is_folder { prefix } else { folder_of(prefix) };
    ensure!(folder.is_dir(), "-T {}: no such folder", prefix.display());
    Ok(folder.to_owned())
}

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
