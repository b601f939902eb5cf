//! Requests to the Hub: redirects, credentials and further tries.
//!
//! Of an address, a message shows only the scheme, host and port. The rest may hold a password, or
//! the signature with which a storage host gives out a private file.

use std::time::Duration;

use reqwest::blocking::{Client, Response};
use reqwest::header::{LOCATION, RANGE, RETRY_AFTER};
use reqwest::{Method, StatusCode, Url, redirect};

use super::settings;
use crate::{Event, Observer};

/// How often a request is made while it brings nothing. The wait starts at a second and doubles.
const TRIES: u32 = 5;
/// A server that asks for a longer wait is not tried again.
const LONGEST_WAIT_SECONDS: usize = 3600;
const MOST_REDIRECTS: usize = 20;

pub struct Failure {
    cause: String,
    /// If another try may help, the seconds that the server asked us to wait.
    retry_after: Option<usize>,
}

impl From<String> for Failure {
    fn from(cause: String) -> Self {
        Self { cause, retry_after: None }
    }
}

impl Failure {
    pub fn of_network(url: &Url, error: impl std::error::Error) -> Self {
        let cause = format!("the connection to {} failed{}", origin(url), root_cause(&error));
        Self { cause, retry_after: Some(0) }
    }
}

/// The end of an error's chain of causes. reqwest's own message would quote the whole address.
pub fn root_cause(error: &dyn std::error::Error) -> String {
    let root = std::iter::successors(error.source(), |cause| cause.source()).last();
    root.map(|root| format!(" ({root})")).unwrap_or_default()
}

pub fn origin(url: &Url) -> String {
    url.origin().ascii_serialization()
}

pub fn header<'a>(reply: &'a Response, name: &str) -> Option<&'a str> {
    reply.headers().get(name)?.to_str().ok()
}

/// Tries until it works. The count starts anew whenever `progress` has grown.
pub fn retry<T>(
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
        if asked > LONGEST_WAIT_SECONDS {
            return Err(format!("{cause}, and asks for a wait of {asked} s"));
        }
        let total = asked.max(1 << (tries - 1));
        observe(Event::Note(&format!("{cause}; trying again in {total} s")));
        // The observer can stop the job at each event.
        for done in 1..=total {
            std::thread::sleep(Duration::from_secs(1));
            observe(Event::Working { task: "waiting", done, total });
        }
    }
}

/// Asks for `path` on the Hub from the byte `start` on, and follows redirects until one `suffices`.
/// The reply is that redirect, a success, or the news that the file or the range is not there.
///
/// reqwest's own redirects would send the token again on a second hop within another host.
pub fn request(
    method: Method,
    path: &str,
    start: usize,
    suffices: impl Fn(&Response) -> bool,
) -> Result<Response, Failure> {
    let hub = settings::endpoint()?;
    let mut url = hub.clone();
    url.set_path(&format!("{}/{path}", hub.path().trim_end_matches('/')));
    for _ in 0..=MOST_REDIRECTS {
        let mut token = None;
        if url.origin() == hub.origin() {
            // reqwest turns these into a header, of which there can be only one.
            _ = url.set_username(hub.username()).and(url.set_password(hub.password()));
            token = settings::token().filter(|_| !hub.authority().contains('@'));
        }
        let mut request = client(&url)?.request(method.clone(), url.clone());
        if let Some(token) = token {
            request = request.bearer_auth(token);
        }
        if start > 0 {
            request = request.header(RANGE, format!("bytes={start}-"));
        }
        let reply = request.send().map_err(|error| match error.is_builder() {
            true => format!("cannot ask {}{}", origin(&url), root_cause(&error)).into(),
            false => Failure::of_network(&url, error),
        })?;
        let location =
            header(&reply, LOCATION.as_str()).filter(|_| reply.status().is_redirection());
        match location.and_then(|location| reply.url().join(location).ok()) {
            Some(_) if suffices(&reply) => return Ok(reply),
            Some(next) => url = next,
            None => return accept(reply),
        }
    }
    Err(format!("{} redirects without end", origin(&url)).into())
}

fn client(url: &Url) -> Result<Client, String> {
    let builder =
        || Client::builder().timeout(settings::timeout()).redirect(redirect::Policy::none());
    // A machine without certificates can still reach a mirror by plain HTTP.
    let client = builder().build().or_else(|error| match url.scheme() {
        "http" => builder().tls_certs_only([]).build(),
        _ => Err(error),
    });
    let fix = "install your system's CA certificates, or name them in SSL_CERT_FILE";
    client.map_err(|error| format!("cannot ask {}{}; {fix}", origin(url), root_cause(&error)))
}

fn accept(reply: Response) -> Result<Response, Failure> {
    let cause = format!("{} answered {}", origin(reply.url()), reply.status());
    match reply.status().as_u16() {
        200 | 206 | 404 | 416 => Ok(reply),
        401 | 403 => {
            Err(format!("{cause}; check the name, and HF_TOKEN if the model is gated").into())
        }
        408 | 429 | 500.. => Err(Failure { cause, retry_after: asked_wait(&reply).or(Some(0)) }),
        _ => Err(cause.into()),
    }
}

/// `RateLimit` lists quotas, such as `"api";r=0;t=55`: `r` requests remain for the next `t` seconds.
/// Every reply has it, so only a quota that is used up explains a refusal.
fn asked_wait(reply: &Response) -> Option<usize> {
    let until_reset = |quota: &str| {
        let parameter = |name| {
            let mut parameters = quota.split(';').filter_map(|text| text.split_once('='));
            parameters.find(|(key, _)| key.trim() == name)?.1.trim().parse::<usize>().ok()
        };
        parameter("t").filter(|_| parameter("r").is_none_or(|remaining| remaining == 0))
    };
    let lines = reply.headers().get_all("ratelimit").iter().filter_map(|line| line.to_str().ok());
    let limited = lines.flat_map(|line| line.split(',')).filter_map(until_reset).max();
    let retry_after = header(reply, RETRY_AFTER.as_str()).and_then(|text| text.parse().ok());
    limited.filter(|_| reply.status() == StatusCode::TOO_MANY_REQUESTS).max(retry_after)
}
