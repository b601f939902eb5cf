//! The environment's variables for the Hub, with the meanings that `huggingface_hub` gives them.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use reqwest::Url;

/// The first of some variables that is set and not empty, with its name.
fn first<'a>(names: &[&'a str]) -> Option<(&'a str, OsString)> {
    let value = |name| std::env::var_os(name).filter(|value| !value.is_empty());
    names.iter().find_map(|&name| Some((name, value(name)?)))
}

fn text(names: &[&str]) -> Option<String> {
    first(names).map(|(_, value)| value.to_string_lossy().into_owned())
}

/// The name of the first variable that is set, if it says yes.
fn switch<'a>(names: &[&'a str]) -> Option<&'a str> {
    let (name, value) = first(names)?;
    ["1", "on", "yes", "true"].iter().any(|yes| value.eq_ignore_ascii_case(yes)).then_some(name)
}

/// Replaces each `$NAME` and `${NAME}` that is set.
fn expand_variables(path: &str) -> String {
    let mut pieces = path.split('$');
    let start = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(start, |expanded, piece| {
        let end = piece.find(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        let braced = piece.strip_prefix('{').and_then(|piece| piece.split_once('}'));
        let (name, rest) = braced.unwrap_or(piece.split_at(end.unwrap_or(piece.len())));
        expanded + &std::env::var(name).map_or(format!("${piece}"), |value| value + rest)
    })
}

fn user_home() -> Result<PathBuf, String> {
    std::env::home_dir().ok_or_else(|| "there is no home folder; set HF_HOME".to_owned())
}

/// The path in the first variable that is set. It may come from a file that no shell has expanded.
fn path(names: &[&str]) -> Option<Result<PathBuf, String>> {
    let (name, value) = first(names)?;
    let Some(value) = value.to_str() else { return Some(Ok(value.into())) };
    let path = PathBuf::from(expand_variables(value));
    Some(match path.strip_prefix("~") {
        Ok(rest) => user_home().map(|home| home.join(rest)),
        Err(_) if value.starts_with('~') => Err(format!("{name} is {value}; write it out in full")),
        Err(_) => Ok(path),
    })
}

fn hf_home() -> Result<PathBuf, String> {
    path(&["HF_HOME"]).unwrap_or_else(|| {
        let caches = path(&["XDG_CACHE_HOME"]).unwrap_or_else(|| Ok(user_home()?.join(".cache")));
        Ok(caches?.join("huggingface"))
    })
}

pub fn cache() -> Result<PathBuf, String> {
    path(&["HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE"]).unwrap_or_else(|| Ok(hf_home()?.join("hub")))
}

/// The variable that forbids the network, if one does.
pub fn offline() -> Option<&'static str> {
    switch(&["HF_HUB_OFFLINE", "TRANSFORMERS_OFFLINE"])
}

pub fn token() -> Option<String> {
    if switch(&["HF_HUB_DISABLE_IMPLICIT_TOKEN"]).is_some() {
        return None;
    }
    let token = text(&["HF_TOKEN", "HUGGING_FACE_HUB_TOKEN"]).or_else(|| {
        let file = path(&["HF_TOKEN_PATH"]).unwrap_or_else(|| Ok(hf_home()?.join("token")));
        std::fs::read_to_string(file.ok()?).ok()
    })?;
    Some(token.trim().replace(['\r', '\n'], "")).filter(|token| !token.is_empty())
}

/// The limit for each wait for the server, not for the whole download.
pub fn timeout() -> Duration {
    let seconds = text(&["HF_HUB_DOWNLOAD_TIMEOUT"]).and_then(|text| text.parse::<u32>().ok());
    Duration::from_secs(seconds.filter(|&seconds| seconds > 0).unwrap_or(10).into())
}

/// The Hub's address, which may hold a password and so is never shown whole.
pub fn endpoint() -> Result<Url, String> {
    let address = text(&["HF_ENDPOINT"]).unwrap_or_else(|| "https://huggingface.co".to_owned());
    // After an unescaped `/`, `?` or `#`, a password would pass for a part of the address.
    let is_valid = |url: &Url| {
        ["http", "https"].contains(&url.scheme())
            && !url.path().contains('@')
            && url.query().or(url.fragment()).is_none()
    };
    let cause = "HF_ENDPOINT is not of the form https://[USER:PASSWORD@]HOST[/PATH]; \
                 percent-encode any punctuation in a password";
    Url::parse(&address).ok().filter(is_valid).ok_or_else(|| cause.to_owned())
}
