//! Fetching an encoder's files into the cache that `huggingface_hub` uses too.

mod http;
mod settings;

use std::fs::{self, File};
use std::io::{Read, Seek, Write};
use std::path::{Path, PathBuf};

use pronomix_task::output;
use reqwest::blocking::Response;
use reqwest::{Method, StatusCode};

use self::http::{Failure, origin, retry};
use super::tensors::Tensors;
use crate::{Event, Observer};

/// One revision of one model.
pub(super) struct Hub<'a> {
    name: &'a str,
    pub revision: String,
    /// Whether the revision is the cache's note of the newest one, which may be out of date.
    is_remembered: bool,
    /// The model's folder in the cache.
    folder: PathBuf,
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

fn is_commit(text: &&str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_ascii_hexdigit())
}

fn commit(reply: &Response) -> Option<&str> {
    http::header(reply, "x-repo-commit").filter(is_commit)
}

impl<'a> Hub<'a> {
    /// A revision in the cache is used as it is, so a known encoder needs no network.
    pub fn new(
        name: &'a str,
        revision: Option<&str>,
        observe: &mut Observer<'_>,
    ) -> Result<Self, String> {
        let mut hub = Self::cached(name, revision)?;
        if hub.revision.is_empty() {
            hub.refresh(observe)?;
        }
        Ok(hub)
    }

    /// What the cache knows. The revision is empty if it has none.
    pub fn cached(name: &'a str, revision: Option<&str>) -> Result<Self, String> {
        let folder = settings::cache()?.join(format!("models--{}", name.replace('/', "--")));
        let last = fs::read_to_string(folder.join("refs/main")).unwrap_or_default();
        let known = revision.or(Some(last.trim()).filter(is_commit)).unwrap_or_default();
        Ok(Self { name, revision: known.to_owned(), is_remembered: revision.is_none(), folder })
    }

    /// Moves from a remembered revision to the newest, and tells whether that is another.
    pub fn refresh(&mut self, observe: &mut Observer<'_>) -> Result<bool, String> {
        if !std::mem::take(&mut self.is_remembered) {
            return Ok(false);
        }
        // A redirect names the commit, and the storage host that it leads to does not.
        let ask = |_: &mut Observer<'_>| {
            let path = self.path("main", "config.json")?;
            http::request(Method::HEAD, &path, 0, |reply| commit(reply).is_some())
        };
        let reply = retry(|| 0, ask, observe)?;
        let host = origin(reply.url());
        if reply.status().is_client_error() {
            return Err(format!("{host} has no such model"));
        }
        let is_no_hub = || format!("{host} names no commit, as the Hub would; check HF_ENDPOINT");
        let newest = commit(&reply).ok_or_else(is_no_hub)?;
        let refs = self.folder.join("refs");
        fs::create_dir_all(&refs).map_err(self.unwritable())?;
        output::write(&refs.join("main"), newest)
            .map_err(|error| format!("{error}{}", http::root_cause(&error)))?;
        Ok(std::mem::replace(&mut self.revision, newest.to_owned()) != newest)
    }

    pub fn snapshot(&self) -> PathBuf {
        self.folder.join("snapshots").join(&self.revision)
    }

    /// Where a file is on the Hub, if that may be asked.
    fn path(&self, revision: &str, file: &str) -> Result<String, String> {
        let folder = self.folder.display();
        match settings::offline() {
            Some(variable) => Err(format!("its {file} is not in {folder}, and {variable} is set")),
            None => Ok(format!("{}/resolve/{revision}/{file}", self.name)),
        }
    }

    /// Puts a file into the snapshot, unless it is there. `false` if the revision has no such file.
    pub fn fetch(&self, file: &str, observe: &mut Observer<'_>) -> Result<bool, String> {
        let path = self.snapshot().join(file);
        if is_whole(file, &path) {
            return Ok(true);
        }
        let (on_hub, blobs) = (self.path(&self.revision, file)?, self.folder.join("blobs"));
        let partial = blobs.join(format!("{}-{file}.incomplete", self.revision));
        let size = || fs::metadata(&partial).map_or(0, |found| found.len());
        let attempt = |observe: &mut Observer<'_>| {
            let out = fs::create_dir_all(&blobs)
                .and_then(|()| File::options().create(true).append(true).open(&partial))
                .map_err(self.unwritable())?;
            // Another job may be fetching the same file. Some file systems have no locks.
            if out.lock().is_ok() && is_whole(file, &path) {
                return Ok(true);
            }
            let sender = self.download(file, &on_hub, &out, observe)?;
            if sender.is_some() && is_whole(file, &partial) {
                fs::create_dir_all(self.snapshot())
                    .and_then(|()| fs::rename(&partial, &path))
                    .map_err(self.unwritable())?;
                return Ok(true);
            }
            // The other job may have removed it.
            _ = fs::remove_file(&partial);
            sender.map_or(Ok(false), |host| Err(format!("what {host} sent is no {file}").into()))
        };
        retry(size, attempt, observe)
    }

    fn unwritable(&self) -> impl Fn(std::io::Error) -> String {
        |error| format!("cannot write to {} ({error})", self.folder.display())
    }

    /// Appends what `out` lacks of a file, and returns who sent it. `None` if there is no such file.
    fn download(
        &self,
        file: &str,
        on_hub: &str,
        mut out: &File,
        observe: &mut Observer<'_>,
    ) -> Result<Option<String>, Failure> {
        let mut done = out.seek(std::io::SeekFrom::End(0)).map_err(self.unwritable())? as usize;
        let mut reply = http::request(Method::GET, on_hub, done, |_| false)?;
        let url = reply.url().clone();
        match reply.status() {
            StatusCode::NOT_FOUND => return Ok(None),
            StatusCode::RANGE_NOT_SATISFIABLE => return Ok(Some(origin(&url))),
            StatusCode::PARTIAL_CONTENT => {}
            _ => done = out.set_len(0).map(|()| 0).map_err(self.unwritable())?,
        }
        let total = reply.content_length().map(|rest| done + rest as usize);
        let size = total
            .filter(|total| total >> 20 > 0)
            .map(|total| format!(" ({} MB)", total >> 20))
            .unwrap_or_default();
        let verb = if done > 0 { "resuming" } else { "downloading" };
        let (name, hub, folder) =
            (self.name, origin(&settings::endpoint()?), self.folder.display());
        observe(Event::Note(&format!("{verb} {file}{size} of {name} from {hub} into {folder}")));
        let mut buffer = vec![0; 1 << 20];
        // A body that ends before its announced length is an error here.
        while let count @ 1.. =
            reply.read(&mut buffer).map_err(|error| Failure::of_network(&url, error))?
        {
            out.write_all(&buffer[..count]).map_err(self.unwritable())?;
            done += count;
            if let Some(total) = total {
                observe(Event::Working { task: "downloading", done, total });
            }
        }
        Ok(Some(origin(&url)))
    }
}
