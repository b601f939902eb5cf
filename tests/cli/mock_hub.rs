//! A mock of the Hugging Face Hub and of its storage host, on loopback.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex, MutexGuard};

use crate::encoder::TINY;

/// What goes wrong with one request for the weights.
#[derive(Clone, Copy)]
pub enum Problem {
    /// A status, and lines for the header.
    Status(u16, &'static str),
    /// The connection ends at once.
    Closed,
    /// The connection ends after half of the body.
    Cut,
    /// Nothing is sent, and the connection stays open.
    Silence,
    /// A proxy's page, with the status 200.
    Page,
}

#[derive(Default)]
pub struct State {
    /// The last is the newest.
    pub commits: Vec<String>,
    /// The `Authorization` of each request to the Hub.
    pub credentials: Vec<String>,
    /// The same for the storage host.
    pub storage_credentials: Vec<String>,
    storage: Option<String>,
    problems: Vec<Problem>,
    requests: Vec<String>,
}

/// Serves the tiny encoder as `some/tiny`, and as `some/t5` with a config of another kind.
pub struct Hub {
    pub address: String,
    state: Arc<Mutex<State>>,
}

impl Hub {
    pub fn start(problems: &[Problem]) -> Self {
        let commits = vec!["a".repeat(40)];
        let state = State { commits, problems: problems.into(), ..State::default() };
        let state = Arc::new(Mutex::new(state));
        Self { address: serve(state.clone(), State::as_hub), state }
    }

    /// From now on, a file takes two hops within the Hub and then two within a storage host.
    pub fn redirect_to_storage(&self) {
        self.state().storage = Some(serve(self.state.clone(), State::as_storage));
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    /// The method, revision, file and first byte of each request since the last call.
    pub fn requests(&self) -> Vec<String> {
        std::mem::take(&mut self.state().requests)
    }
}

/// The lines of a request's header.
struct Request(Vec<String>);

impl Request {
    fn header(&self, name: &str) -> String {
        let prefix = format!("{name}: ");
        self.0.iter().filter_map(|line| line.strip_prefix(&prefix)).collect()
    }

    /// The path, and the query after it.
    fn target(&self) -> (&str, &str) {
        let target = self.0[0].split(' ').nth(1).unwrap();
        target.split_once('?').unwrap_or((target, ""))
    }
}

/// Returns the server's address. An `answer` of `None` is silence.
fn serve(state: Arc<Mutex<State>>, answer: fn(&mut State, &Request) -> Option<Vec<u8>>) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (address, mut silent) = (listener.local_addr().unwrap(), Vec::new());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let request = Request(lines.take_while(|line| !line.is_empty()).collect());
            if request.0.is_empty() {
                continue;
            }
            match answer(&mut state.lock().unwrap(), &request) {
                Some(reply) => _ = stream.write_all(&reply),
                None => silent.push(stream),
            }
        }
    });
    format!("http://{address}")
}

fn head(status: u16, lines: &str, size: usize) -> Vec<u8> {
    format!("HTTP/1.1 {status} -\r\n{lines}content-length: {size}\r\nconnection: close\r\n\r\n")
        .into()
}

impl State {
    fn as_hub(&mut self, request: &Request) -> Option<Vec<u8>> {
        if !request.header("proxy-authorization").is_empty() {
            return Some(head(407, "", 0));
        }
        self.credentials.push(request.header("authorization"));
        let commit = format!("x-repo-commit: {}\r\n", self.commits.last().unwrap());
        match (&self.storage, request.target()) {
            (None, _) => self.file(request, &commit),
            (Some(_), (path, "")) => Some(head(307, &format!("location: {path}?renamed\r\n"), 0)),
            (Some(storage), (path, _)) => {
                Some(head(302, &format!("{commit}location: {storage}{path}?key=SECRET\r\n"), 0))
            }
        }
    }

    fn as_storage(&mut self, request: &Request) -> Option<Vec<u8>> {
        self.storage_credentials.push(request.header("authorization") + &request.header("referer"));
        match request.target() {
            (path, "key=SECRET") => {
                Some(head(302, &format!("location: {path}?next=SECRET\r\n"), 0))
            }
            _ => self.file(request, ""),
        }
    }

    fn file(&mut self, request: &Request, lines: &str) -> Option<Vec<u8>> {
        let [method, _, _, model, _, revision, file, ..] =
            request.0[0].split([' ', '/', '?']).collect::<Vec<_>>()[..]
        else {
            panic!("{:?}", request.0)
        };
        let start = request.header("range").replace("bytes=", "").replace('-', "");
        let start = start.parse().unwrap_or(0);
        self.requests.push(format!("{method} {} {file} {start}", &revision[..4]));
        let path = format!("{TINY}/{file}");
        let found = match (model, file) {
            _ if revision != "main" && !self.commits.iter().any(|known| known == revision) => None,
            ("t5", "config.json") => {
                Some(std::fs::read_to_string(path).unwrap().replace("xlm-roberta", "t5").into())
            }
            ("tiny" | "t5", _) => std::fs::read(path).ok(),
            _ => None,
        };
        let problem = (file == "model.safetensors" && !self.problems.is_empty())
            .then(|| self.problems.remove(0));
        let (status, lines, body): (_, _, &[u8]) = match (problem, &found) {
            (Some(Problem::Silence), _) => return None,
            (Some(Problem::Closed), _) => return Some(Vec::new()),
            (Some(Problem::Status(status, lines)), _) => (status, lines, br#"{"error":"no"}"#),
            (Some(Problem::Page), _) => (200, "", b"<html>Log in</html>"),
            (_, None) => (404, "", b""),
            (_, Some(bytes)) => (if start > 0 { 206 } else { 200 }, lines, &bytes[start..]),
        };
        let sent = match problem {
            _ if method == "HEAD" => 0,
            Some(Problem::Cut) => body.len() / 2,
            _ => body.len(),
        };
        Some([&head(status, lines, body.len()), &body[..sent]].concat())
    }
}
