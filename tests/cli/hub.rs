//! Downloading an encoder, from a mock of the Hub on this machine.

use crate::encoder::TINY;
use crate::harness::Scratch;
use crate::mock_hub::{Hub, Problem};

const MODEL: &str = "hub/models--some--tiny";
const FILES: [&str; 3] = ["config.json", "tokenizer.json", "model.safetensors"];

/// A user who has the demo's sample, and none of this machine's settings for the Hub.
struct User {
    hub: Hub,
    scratch: Scratch,
}

impl User {
    fn new(problems: &[Problem]) -> Self {
        Self { hub: Hub::start(problems), scratch: Scratch::with_sample() }
    }

    /// `settings` are variables, which override the others.
    fn command(&self, settings: &str, arguments: &str) -> String {
        let endpoint = &self.hub.address;
        format!(
            "env -i PATH=\"$PATH\" HOME=\"$PWD/home\" PRONOMIX_CACHE=cache HF_HUB_CACHE=hub \
             HF_HUB_DOWNLOAD_TIMEOUT=600 HF_ENDPOINT={endpoint} {settings} pronomix {arguments} --device cpu"
        )
    }

    fn train_on(&self, name: &str, settings: &str) -> String {
        let train = format!("train encoder --train dev.en-fr.data --encoder {name} --gaps 20");
        format!("rm -rf head; {} --out head", self.command(settings, &train))
    }

    /// Trains on the tiny encoder, and returns the notes.
    #[track_caller]
    fn trains(&self, settings: &str) -> String {
        self.scratch.sh(&self.train_on("some/tiny", settings)).1
    }

    #[track_caller]
    fn is_refused(&self, settings: &str, expected: &str) -> String {
        self.scratch.sh_refuses(&self.train_on("some/tiny", settings), expected)
    }

    fn has_the_weights(&self) -> bool {
        std::fs::read(self.scratch.path(&cached("model.safetensors"))).ok() == Some(tiny_weights())
    }
}

fn cached(file: &str) -> String {
    format!("{MODEL}/snapshots/{}/{file}", "a".repeat(40))
}

fn tiny_weights() -> Vec<u8> {
    std::fs::read(format!("{TINY}/model.safetensors")).unwrap()
}

#[test]
fn the_hub_is_asked_only_for_what_the_cache_lacks_and_never_offline() {
    let user = User::new(&[]);
    for variable in ["HF_HUB_OFFLINE", "TRANSFORMERS_OFFLINE"] {
        let said = user.is_refused(&format!("{variable}=Yes"), &format!("{variable} is set"));
        assert!(said.contains("--encoder DIR"));
    }
    assert_eq!(user.hub.requests(), [""; 0]);
    user.scratch.sh_refuses(&user.train_on("some/other", ""), "has no such model");
    let address = &user.hub.address;
    let notes =
        user.trains(&format!("HF_HUB_OFFLINE=0 TRANSFORMERS_OFFLINE=1 HF_ENDPOINT={address}/"));
    let expected = format!("downloading model.safetensors of some/tiny from {address}");
    assert!(notes.contains(&expected), "{notes}");
    user.hub.requests();
    user.trains("HF_HUB_OFFLINE=1");
    user.trains("");
    assert_eq!(user.hub.requests(), [""; 0]);
}

#[test]
fn the_cache_is_where_the_hubs_own_client_has_it() {
    let user = User::new(&[]);
    for (settings, folder) in [
        ("", "home/.cache/huggingface/hub"),
        ("XDG_CACHE_HOME='~/x'", "home/x/huggingface/hub"),
        ("XDG_CACHE_HOME=x HF_HOME='~'", "home/hub"),
        ("HF_HOME='$HOME/${A}b/$UNSET' A=a", "home/ab/$UNSET/hub"),
        ("HF_HOME=x HUGGINGFACE_HUB_CACHE='~/old'", "home/old"),
        ("HUGGINGFACE_HUB_CACHE=x HF_HUB_CACHE='~/new'", "home/new"),
    ] {
        let expected =
            format!("not in {}/models--some--tiny,", user.scratch.path(folder).display());
        user.is_refused(&format!("HF_HUB_OFFLINE=1 HF_HUB_CACHE= {settings}"), &expected);
    }
    user.is_refused("HF_HUB_CACHE='~me/hub'", "HF_HUB_CACHE is ~me/hub; write it out in full");
}

#[test]
fn the_token_is_where_the_hubs_own_client_has_it() {
    let user = User::new(&[]);
    user.scratch.put("home/.cache/huggingface/token", "usual\r\n");
    user.scratch.put("home/token", "moved\n");
    for (settings, expected) in [
        ("HF_TOKEN=", "Bearer usual"),
        ("HF_HOME='~'", "Bearer moved"),
        ("HF_TOKEN_PATH='~/token'", "Bearer moved"),
        ("HUGGING_FACE_HUB_TOKEN=old", "Bearer old"),
        ("HUGGING_FACE_HUB_TOKEN=old HF_TOKEN=new", "Bearer new"),
        ("HF_TOKEN=new HF_HUB_DISABLE_IMPLICIT_TOKEN=1", ""),
    ] {
        user.scratch.sh_refuses(&user.train_on("some/other", settings), "has no such model");
        assert_eq!(std::mem::take(&mut user.hub.state().credentials), [expected], "{settings}");
    }
}

#[test]
fn only_https_needs_certificates() {
    let user = User::new(&[]);
    user.scratch.sh("mkdir none; touch none.pem");
    let none = "SSL_CERT_FILE=none.pem SSL_CERT_DIR=none";
    let secure = format!("{none} HF_ENDPOINT={}", user.hub.address.replace("http", "https"));
    user.is_refused(&format!("{secure} HF_HUB_OFFLINE=1"), "HF_HUB_OFFLINE is set");
    if cfg!(target_os = "linux") {
        assert!(!user.is_refused(&secure, "CA certificates").contains("trying again"));
    }
    user.trains(none);
    user.trains(&secure);
}

#[test]
fn a_busy_or_broken_connection_is_tried_again_and_resumed() {
    let limited = "retry-after: 1\r\nratelimit: \"api\";r=7;t=250, \"resolvers\"; r=0; t=3\r\n";
    let user = User::new(&[Problem::Status(429, limited), Problem::Cut]);
    let notes = user.trains("");
    assert!(notes.contains("429 Too Many Requests; trying again in 3 s"), "{notes}");
    let starts = [0, 0, tiny_weights().len() / 2];
    let expected = starts.map(|start| format!("GET aaaa model.safetensors {start}"));
    assert_eq!(user.hub.requests()[3..], expected);
    assert!(user.has_the_weights());
}

#[test]
fn a_silent_connection_is_tried_again() {
    let user = User::new(&[Problem::Silence]);
    assert!(user.trains("HF_HUB_DOWNLOAD_TIMEOUT=2").contains("trying again"));
    assert!(user.has_the_weights());
}

#[test]
fn a_refusal_is_never_cached_and_one_that_was_is_replaced() {
    let (problems, messages): (Vec<_>, Vec<_>) = [
        (Problem::Status(403, ""), "403 Forbidden; check the name, and HF_TOKEN"),
        (Problem::Status(429, "ratelimit: \"api\";r=0;t=9000\r\n"), "a wait of 9000 s"),
        (Problem::Status(503, "retry-after: 8000\r\n"), "a wait of 8000 s"),
        (Problem::Page, "sent is no model.safetensors"),
    ]
    .into_iter()
    .unzip();
    let user = User::new(&problems);
    for expected in messages {
        user.is_refused("", expected);
        assert!(!user.scratch.path(&cached("model.safetensors")).exists());
    }
    user.scratch.put(&cached("model.safetensors"), "Too many requests");
    user.scratch.put(&cached("config.json"), r#"{"error":"no"}"#);
    user.trains("");
    assert!(user.has_the_weights());
}

#[test]
fn only_the_config_is_fetched_of_a_model_that_cannot_be_run() {
    let user = User::new(&[]);
    user.scratch.sh_refuses(&user.train_on("some/t5", ""), "cannot run this `t5`");
    assert_eq!(user.hub.requests(), ["HEAD main config.json 0", "GET aaaa config.json 0"]);
}

#[test]
fn a_model_fetches_the_revision_that_it_was_trained_on() {
    let user = User::new(&[]);
    user.trains("");
    user.hub.state().commits.push("b".repeat(40));
    user.hub.requests();
    let predict =
        format!("rm -r hub; {}", user.command("", "predict --model head test.en-fr.data"));
    user.scratch.sh(&predict);
    assert_eq!(user.hub.requests(), FILES.map(|file| format!("GET aaaa {file} 0")));
    user.hub.state().commits.remove(0);
    user.scratch.sh_refuses(&predict, "has no config.json at aaaa");
}

#[test]
fn a_remembered_commit_that_is_gone_gives_way_to_the_newest_for_every_file() {
    let user = User::new(&[]);
    user.trains("");
    std::fs::remove_file(user.scratch.path(&cached("model.safetensors"))).unwrap();
    user.hub.state().commits = vec!["b".repeat(40)];
    user.hub.requests();
    user.trains("");
    assert_eq!(user.hub.requests()[3..], FILES.map(|file| format!("GET bbbb {file} 0")));
    assert_eq!(user.scratch.text(&format!("{MODEL}/refs/main")), "b".repeat(40));
}

#[test]
fn a_storage_host_gets_no_credentials_and_no_secret_is_shown_or_stored() {
    for (userinfo, expected) in [("", "Bearer SECRET"), ("me:SECRET%2F@", "Basic bWU6U0VDUkVULw==")]
    {
        let user = User::new(&[Problem::Status(403, ""), Problem::Closed, Problem::Cut]);
        user.hub.redirect_to_storage();
        let endpoint = user.hub.address.replace("//", &format!("//{userinfo}"));
        let settings = format!("HF_TOKEN=SECRET HF_ENDPOINT={endpoint}");
        let said = user.is_refused(&settings, "403 Forbidden") + &user.trains(&settings);
        assert!(said.contains("resuming") && !said.contains("SECRET"), "{said}");
        assert!(user.has_the_weights());
        user.scratch.sh("! grep -r SECRET .");
        let state = user.hub.state();
        assert!(state.credentials.iter().all(|sent| sent == expected), "{:?}", state.credentials);
        // Two hops for each of two small files, and for four tries at the weights.
        assert_eq!(state.storage_credentials, [""; 12]);
    }
}

#[test]
fn a_bad_endpoint_token_or_proxy_is_refused_without_being_quoted() {
    let user = User::new(&[]);
    let host = user.hub.address.trim_start_matches("http://");
    let bad_endpoint = "HF_ENDPOINT is not of the form";
    for (settings, expected) in [
        (format!("HF_ENDPOINT='me:SECRET@{host}'"), bad_endpoint),
        (format!("HF_ENDPOINT='http://me:SECRET/@{host}'"), bad_endpoint),
        (format!("HF_ENDPOINT='http://{host}/SECRET@{host}'"), bad_endpoint),
        (format!("HF_ENDPOINT='http://{host}#SECRET@{host}'"), bad_endpoint),
        (format!("HF_ENDPOINT='http://{host}?key=SECRET'"), bad_endpoint),
        ("HF_TOKEN='SECRET\u{1}'".to_owned(), "cannot ask"),
        (format!("http_proxy=http://me:SECRET@{host}"), "407 Proxy Authentication Required"),
    ] {
        let said = user.is_refused(&settings, expected);
        assert!(!said.contains("SECRET"), "{said}");
    }
}
