//! Downloading an encoder, from a mock of the Hub on this machine.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};

use crate::encoder::TINY;
use crate::harness::Scratch;

/// What goes wrong with one request for the weights.
#[derive(Clone, Copy)]
enum Problem {
    Status(u16),
    /// The connection ends after half of the body.
    Cut,
    /// Nothing is sent, and the connection stays open.
    Silence,
    /// A proxy's page, with the status 200.
    Page,
}

#[derive(Default)]
struct State {
    commit: String,
    problems: Vec<Problem>,
    /// Each request's method, revision, file and first byte.
    requests: Vec<String>,
}

/// Serves the tiny encoder as `some/tiny`, and as `some/t5` with a config of another kind.
struct Hub {
    address: String,
    state: Arc<Mutex<State>>,
    scratch: Scratch,
}

impl Hub {
    fn new(problems: &[Problem]) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = format!("http://{}", listener.local_addr().unwrap());
        let state = State { commit: "a".repeat(40), problems: problems.into(), ..State::default() };
        let (state, mut silent) = (Arc::new(Mutex::new(state)), Vec::new());
        let shared = state.clone();
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let lines = BufReader::new(&stream).lines().map_while(Result::ok);
                let request: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
                match shared.lock().unwrap().answer(&request) {
                    Some(reply) => _ = stream.write_all(&reply),
                    None => silent.push(stream),
                }
            }
        });
        Self { address, state, scratch: Scratch::with_sample() }
    }

    fn command(&self, arguments: &str) -> String {
        let settings = "HF_HOME=home HF_HUB_DOWNLOAD_TIMEOUT=2 HF_HUB_OFFLINE=${OFFLINE:-0}";
        format!(
            "env -u HF_TOKEN {settings} HF_ENDPOINT={} pronomix {arguments} --device cpu",
            self.address
        )
    }

    fn train(&self, name: &str) -> String {
        self.command(&format!(
            "train encoder --train dev.en-fr.data --encoder {name} --gaps 20 --out head"
        ))
    }

    fn requests(&self) -> Vec<String> {
        std::mem::take(&mut self.state.lock().unwrap().requests)
    }
}

impl State {
    fn answer(&mut self, request: &[String]) -> Option<Vec<u8>> {
        let [method, _, _, model, _, revision, file, ..] =
            request[0].split([' ', '/']).collect::<Vec<_>>()[..]
        else {
            panic!("{request:?}")
        };
        let range =
            request.iter().find_map(|line| line.strip_prefix("range: bytes=")?.strip_suffix('-'));
        let start = range.map_or(0, |start| start.parse().unwrap());
        self.requests.push(format!("{method} {} {file} {start}", &revision[..4]));
        let found = match (model, file) {
            ("t5", "config.json") => Some(
                std::fs::read_to_string(format!("{TINY}/{file}"))
                    .unwrap()
                    .replace("xlm-roberta", "t5")
                    .into(),
            ),
            ("tiny" | "t5", _) => std::fs::read(format!("{TINY}/{file}")).ok(),
            _ => None,
        };
        let problem = (file == "model.safetensors" && !self.problems.is_empty())
            .then(|| self.problems.remove(0));
        let (status, body) = match (problem, found) {
            (Some(Problem::Silence), _) => return None,
            (Some(Problem::Status(status)), _) => (status, br#"{"error":"no"}"#.to_vec()),
            (Some(Problem::Page), _) => (200, b"<html>Log in</html>".to_vec()),
            (_, None) => (404, Vec::new()),
            (_, Some(bytes)) => (if start > 0 { 206 } else { 200 }, bytes[start..].to_vec()),
        };
        let (size, commit) = (body.len(), &self.commit);
        let head = format!(
            "HTTP/1.1 {status} -\r\ncontent-length: {size}\r\nx-repo-commit: {commit}\r\nconnection: close\r\n\r\n"
        );
        let sent = match problem {
            _ if method == "HEAD" => 0,
            Some(Problem::Cut) => size / 2,
            _ => size,
        };
        Some([head.as_bytes(), &body[..sent]].concat())
    }
}

const WEIGHTS: &str =
    "hub/models--some--tiny/snapshots/aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa/model.safetensors";

fn tiny_weights() -> Vec<u8> {
    std::fs::read(format!("{TINY}/model.safetensors")).unwrap()
}

#[test]
fn the_hubs_variables_are_honoured_and_its_absence_is_explained() {
    let hub = Hub::new(&[]);
    let offline = format!("OFFLINE=1; {}", hub.train("some/tiny"));
    assert!(hub.scratch.sh_refuses(&offline, "HF_HUB_OFFLINE is set").contains("--encoder DIR"));
    hub.scratch.sh_refuses(&hub.train("some/other"), "has no such model");
    let notes = hub.scratch.sh(&hub.train("some/tiny")).1;
    assert!(
        notes.contains(&format!("downloading model.safetensors of some/tiny from {}", hub.address)),
        "{notes}"
    );
    hub.requests();
    hub.scratch.sh(&offline);
    hub.scratch.sh(&hub.train("some/tiny"));
    assert_eq!(hub.requests(), [""; 0]);
}

#[test]
fn a_busy_silent_or_broken_connection_is_tried_again_and_resumed() {
    let hub = Hub::new(&[Problem::Status(429), Problem::Cut, Problem::Silence]);
    let notes = hub.scratch.sh(&hub.train("some/tiny")).1;
    assert!(notes.contains("429") && notes.contains("trying again in 2 s"), "{notes}");
    let starts = [0, 0, tiny_weights().len() / 2, tiny_weights().len() / 2];
    assert_eq!(
        hub.requests()[3..],
        starts.map(|start| format!("GET aaaa model.safetensors {start}"))
    );
    assert!(hub.scratch.bytes(WEIGHTS) == tiny_weights());
}

#[test]
fn a_refusal_is_never_cached_and_one_that_was_is_replaced() {
    let hub = Hub::new(&[Problem::Status(403), Problem::Page]);
    for expected in ["403 Forbidden; check the name, and HF_TOKEN", "sent is no model.safetensors"]
    {
        hub.scratch.sh_refuses(&hub.train("some/tiny"), expected);
        assert!(!hub.scratch.path(WEIGHTS).exists());
    }
    hub.scratch.put(WEIGHTS, "Too many requests");
    hub.scratch.put(&WEIGHTS.replace("model.safetensors", "config.json"), r#"{"error":"no"}"#);
    hub.scratch.sh(&hub.train("some/tiny"));
    assert!(hub.scratch.bytes(WEIGHTS) == tiny_weights());
}

#[test]
fn only_the_config_is_fetched_of_a_model_that_cannot_be_run() {
    let hub = Hub::new(&[]);
    hub.scratch.sh_refuses(&hub.train("some/t5"), "cannot run this `t5`");
    assert_eq!(hub.requests(), ["HEAD main config.json 0", "GET aaaa config.json 0"]);
}

#[test]
fn a_model_fetches_the_revision_that_it_was_trained_on() {
    let hub = Hub::new(&[]);
    hub.scratch.sh(&format!("{}; rm -r hub", hub.train("some/tiny")));
    hub.state.lock().unwrap().commit = "b".repeat(40);
    hub.requests();
    hub.scratch.sh(&hub.command("predict --model head test.en-fr.data"));
    let files = ["config.json", "tokenizer.json", "model.safetensors"];
    assert_eq!(hub.requests(), files.map(|file| format!("GET aaaa {file} 0")));
}
