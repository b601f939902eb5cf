//! Fetching an encoder's files into the Hub's cache.
//!
//! `hf-hub` says where the Hub and its cache are. Its own downloads check no status, never time out
//! and do not resume, so these are plain HTTP requests. None of them uses Xet.

use std::env::var;
use std::fs::{self, File};
use std::io::{Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use reqwest::blocking::{Client, RequestBuilder, Response};
use reqwest::header::{RANGE, RETRY_AFTER};
use reqwest::{Method, StatusCode};

use super::tensors::Tensors;
use crate::{Event, Observer};

/// So many tries in a row may bring nothing. The wait between them starts at a second and doubles.
const TRIES: u32 = 5;
const LONGEST_WAIT_SECONDS: u64 = 300;

struct Failure {
    cause: String,
    /// If another try may help, the seconds that the server asked us to wait.
    retry_after: Option<u64>,
}

impl From<std::io::Error> for Failure {
    fn from(error: std::io::Error) -> Self {
        Self { cause: error.to_string(), retry_after: None }
    }
}

impl Failure {
    /// Has the client's message, and the system's if that is the root of it.
    fn of_network(error: impl std::error::Error) -> Self {
        let root = std::iter::successors(error.source(), |cause| cause.source()).last();
        Self {
            cause: root.map_or(error.to_string(), |root| format!("{error}: {root}")),
            retry_after: Some(0),
        }
    }
}

/// One revision of one model.
pub(super) struct Hub<'a> {
    name: &'a str,
    pub revision: String,
    endpoint: String,
    /// The model's folder in the cache.
    folder: PathBuf,
}

fn is_on(variable: &str) -> bool {
    var(variable).is_ok_and(|value| ["1", "on", "yes", "true"].contains(&&*value.to_lowercase()))
}

fn hf_home() -> PathBuf {
    let cache = || std::env::home_dir().unwrap_or_default().join(".cache");
    let default =
        |_| var("XDG_CACHE_HOME").map_or_else(|_| cache(), PathBuf::from).join("huggingface");
    var("HF_HOME").map_or_else(default, PathBuf::from)
}

/// The user's token, from where the Hub's own clients look for it.
fn token() -> Option<String> {
    let file = var("HF_TOKEN_PATH").map_or_else(|_| hf_home().join("token"), PathBuf::from);
    let token = var("HF_TOKEN")
        .ok()
        .filter(|token| !token.is_empty())
        .or_else(|| fs::read_to_string(file).ok())?;
    Some(token.trim().to_owned())
        .filter(|token| !token.is_empty() && !is_on("HF_HUB_DISABLE_IMPLICIT_TOKEN"))
}

/// Whether a file is what its name says, rather than a server's or a proxy's error page.
fn is_whole(name: &str, path: &Path) -> bool {
    if !name.ends_with(".json") {
        return Tensors::open(&[path.to_owned()]).is_ok();
    }
    let keys = fs::read(path).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
    keys.is_some_and(|keys: std::collections::BTreeMap<String, serde::de::IgnoredAny>| {
        !keys.contains_key("error")
    })
}

/// Tries until it works. The count starts anew whenever `progress` has grown.
fn retry<T>(
    progress: impl Fn() -> u64,
    mut attempt: impl FnMut(&mut Observer<'_>) -> Result<T, Failure>,
    observe: &mut Observer<'_>,
) -> Result<T, String> {
    let (mut tries, mut furthest) = (0, progress());
    loop {
        let Failure { cause, retry_after } = match attempt(observe) {
            Ok(result) => return Ok(result),
            Err(failure) => failure,
        };
        tries = if progress() > furthest { 1 } else { tries + 1 };
        furthest = furthest.max(progress());
        let Some(asked) = retry_after.filter(|_| tries < TRIES) else { return Err(cause) };
        let seconds = asked.clamp(1 << (tries - 1), LONGEST_WAIT_SECONDS);
        observe(Event::Note(&format!("{cause}; trying again in {seconds} s")));
        std::thread::sleep(Duration::from_secs(seconds));
    }
}

impl<'a> Hub<'a> {
    /// A revision in the cache is used as it is, so a known encoder needs no network.
    pub fn new(
        name: &'a str,
        revision: Option<&str>,
        observe: &mut Observer<'_>,
    ) -> Result<Self, String> {
        let cache = var("HF_HUB_CACHE").map_or_else(|_| hf_home().join("hub"), PathBuf::from);
        let folder = cache.join(format!("models--{}", name.replace('/', "--")));
        let mut hub = Self {
            name,
            revision: "main".to_owned(),
            endpoint: var("HF_ENDPOINT").unwrap_or_else(|_| "https://huggingface.co".to_owned()),
            folder,
        };
        let main = hub.folder.join("refs/main");
        let is_commit =
            |text: &&str| !text.is_empty() && text.chars().all(|c| c.is_ascii_hexdigit());
        let last = fs::read_to_string(&main).unwrap_or_default();
        let newest = |_: &mut Observer<'_>| {
            let reply = hub.send(hub.request(Method::HEAD, "config.json")?)?;
            let commit =
                reply.headers().get("x-repo-commit").and_then(|commit| commit.to_str().ok());
            let commit = commit.filter(is_commit).filter(|_| reply.status().is_success());
            let commit = commit.ok_or_else(|| {
                std::io::Error::other(format!("{} has no such model", hub.endpoint))
            })?;
            fs::create_dir_all(hub.folder.join("refs")).and_then(|()| fs::write(&main, commit))?;
            Ok(commit.to_owned())
        };
        hub.revision = match revision.or(Some(last.trim()).filter(is_commit)) {
            Some(known) => known.to_owned(),
            None => retry(|| 0, newest, observe)?,
        };
        Ok(hub)
    }

    pub fn snapshot(&self) -> PathBuf {
        self.folder.join("snapshots").join(&self.revision)
    }

    fn request(&self, method: Method, file: &str) -> Result<RequestBuilder, Failure> {
        if is_on("HF_HUB_OFFLINE") {
            let cause = format!(
                "its {file} is not in {}, and HF_HUB_OFFLINE is set",
                self.folder.display()
            );
            return Err(Failure { cause, retry_after: None });
        }
        let seconds =
            var("HF_HUB_DOWNLOAD_TIMEOUT").ok().and_then(|seconds| seconds.parse::<u32>().ok());
        // This bounds each wait for the server, and not the whole download.
        let client =
            Client::builder().timeout(Duration::from_secs(seconds.unwrap_or(10).into())).build();
        let address = format!("{}/{}/resolve/{}/{file}", self.endpoint, self.name, self.revision);
        let request = client.map_err(Failure::of_network)?.request(method, address);
        Ok(token().into_iter().fold(request, RequestBuilder::bearer_auth))
    }

    /// A success, or the news that the file or the range is not there.
    fn send(&self, request: RequestBuilder) -> Result<Response, Failure> {
        let reply = request.send().map_err(Failure::of_network)?;
        let (status, cause) =
            (reply.status(), format!("{} answered {}", self.endpoint, reply.status()));
        let asked = reply
            .headers()
            .get(RETRY_AFTER)
            .and_then(|seconds| seconds.to_str().ok()?.parse().ok());
        match status.as_u16() {
            200 | 206 | 404 | 416 => Ok(reply),
            401 | 403 => Err(Failure {
                cause: format!("{cause}; check the name, and HF_TOKEN if the model is gated"),
                retry_after: None,
            }),
            408 | 429 | 500.. => Err(Failure { cause, retry_after: asked.or(Some(0)) }),
            _ => Err(Failure { cause, retry_after: None }),
        }
    }

    /// Puts a file into the snapshot, unless it is there or the model has none of that name.
    pub fn fetch(&self, file: &str, observe: &mut Observer<'_>) -> Result<(), String> {
        let path = self.snapshot().join(file);
        if is_whole(file, &path) {
            return Ok(());
        }
        let partial =
            self.folder.join("blobs").join(format!("{}-{file}.incomplete", self.revision));
        let size = || fs::metadata(&partial).map_or(0, |found| found.len());
        let attempt = |observe: &mut Observer<'_>| {
            let request = self.request(Method::GET, file)?;
            fs::create_dir_all(self.snapshot())
                .and_then(|()| fs::create_dir_all(self.folder.join("blobs")))?;
            let out = File::options().create(true).append(true).open(&partial)?;
            // Another job may be fetching the same file. Some file systems have no locks.
            if out.lock().is_ok() && is_whole(file, &path) {
                return Ok(());
            }
            let is_found = self.download(file, request, &out, observe)?;
            if is_found && is_whole(file, &partial) {
                return Ok(fs::rename(&partial, &path)?);
            }
            fs::remove_file(&partial)?;
            let cause = format!("what {} sent is no {file}", self.endpoint);
            if is_found { Err(Failure { cause, retry_after: None }) } else { Ok(()) }
        };
        retry(size, attempt, observe)
    }

    /// Appends what `out` lacks of a file. `false` if there is no such file.
    fn download(
        &self,
        file: &str,
        request: RequestBuilder,
        mut out: &File,
        observe: &mut Observer<'_>,
    ) -> Result<bool, Failure> {
        let mut done = out.seek(std::io::SeekFrom::End(0))? as usize;
        let mut reply = self.send(if done > 0 {
            request.header(RANGE, format!("bytes={done}-"))
        } else {
            request
        })?;
        match reply.status() {
            StatusCode::NOT_FOUND => return Ok(false),
            StatusCode::RANGE_NOT_SATISFIABLE => return Ok(true),
            StatusCode::PARTIAL_CONTENT => {}
            _ => done = out.set_len(0).map(|()| 0)?,
        }
        let total = reply.content_length().map(|rest| done + rest as usize);
        let size = total
            .filter(|total| total >> 20 > 0)
            .map(|total| format!(" ({} MB)", total >> 20))
            .unwrap_or_default();
        let (verb, folder) =
            (if done > 0 { "resuming" } else { "downloading" }, self.folder.display());
        observe(Event::Note(&format!(
            "{verb} {file}{size} of {} from {} into {folder}",
            self.name, self.endpoint
        )));
        let mut buffer = vec![0; 1 << 20];
        // A body that ends before its announced length is an error here.
        while let count @ 1.. = reply.read(&mut buffer).map_err(Failure::of_network)? {
            out.write_all(&buffer[..count])?;
            done += count;
            total
                .into_iter()
                .for_each(|total| observe(Event::Working { task: "downloading", done, total }));
        }
        Ok(true)
    }
}
