//! Fetching an encoder's files into the Hub's cache.

use std::path::PathBuf;
use std::sync::mpsc::{self, Sender};

use hf_hub::progress::{DownloadEvent, Progress, ProgressEvent, ProgressHandler};
use hf_hub::{HFClient, HFClientSync, HFError, HFRepositorySync, RepoTypeModel};

use crate::{Error, Event, Observer, Result};

/// Files in the cache are used as they are, so a known encoder needs no network.
pub(super) fn fetch(
    name: &str,
    files: [&str; 3],
    observe: &mut Observer<'_>,
) -> Result<[PathBuf; 3]> {
    let failed = |error: HFError| Error::no_encoder(name, with_causes(&error));
    let client = HFClient::builder().retry_max_attempts(2).build().map_err(failed)?;
    let (endpoint, cache) = (client.endpoint().to_owned(), client.cache_dir().to_owned());
    let (owner, model) = hf_hub::split_id(name);
    let repository = HFClientSync::from_inner(client).map_err(failed)?.model(owner, model);
    let mut paths = files
        .map(|file| repository.download_file().filename(file).local_files_only(true).send().ok());
    let missing: Vec<_> =
        files.into_iter().zip(&mut paths).filter(|(_, path)| path.is_none()).collect();
    if !missing.is_empty() {
        let is_on = |value: String| ["1", "on", "yes", "true"].contains(&&*value.to_lowercase());
        if std::env::var("HF_HUB_OFFLINE").is_ok_and(is_on) {
            let cause = format!("it is not in {}, and HF_HUB_OFFLINE is set", cache.display());
            return Err(Error::no_encoder(name, cause));
        }
        let files = missing.iter().map(|(file, _)| *file).collect::<Vec<_>>().join(", ");
        observe(Event::Note(&format!(
            "downloading {files} of {name} from {endpoint} into {}",
            cache.display()
        )));
    }
    for (file, path) in missing {
        *path = Some(download(&repository, file, observe).map_err(failed)?);
    }
    Ok(paths.map(Option::unwrap_or_default))
}

fn download(
    repository: &HFRepositorySync<RepoTypeModel>,
    file: &str,
    observe: &mut Observer<'_>,
) -> std::result::Result<PathBuf, HFError> {
    let (sender, bytes) = mpsc::channel();
    let request = repository.download_file().filename(file).progress(Progress::new(Relay(sender)));
    std::thread::scope(|scope| {
        let transfer = scope.spawn(|| request.send());
        for (index, (done, total)) in bytes.into_iter().enumerate() {
            if index == 0 && total > 1 << 20 {
                observe(Event::Note(&format!("{file} has {} MB", total >> 20)));
            }
            observe(Event::Working {
                task: "downloading",
                done: done as usize,
                total: total as usize,
            });
        }
        transfer.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

/// Passes on the bytes that have come, and those that there are.
struct Relay(Sender<(u64, u64)>);

impl ProgressHandler for Relay {
    fn on_progress(&self, event: &ProgressEvent) {
        let ProgressEvent::Download(event) = event else { return };
        let bytes = match event {
            DownloadEvent::Start { total_bytes, .. } => Some((0, *total_bytes)),
            DownloadEvent::Progress { files } => {
                files.first().map(|file| (file.bytes_completed, file.total_bytes))
            }
            DownloadEvent::AggregateProgress { bytes_completed, total_bytes, .. } => {
                Some((*bytes_completed, *total_bytes))
            }
            DownloadEvent::Complete => None,
        };
        bytes.map(|bytes| self.0.send(bytes));
    }
}

/// The client's message, and the system's if that is the root of it.
fn with_causes(error: &dyn std::error::Error) -> String {
    match std::iter::successors(error.source(), |cause| cause.source()).last() {
        Some(root) => format!("{error}: {root}"),
        None => error.to_string(),
    }
}
