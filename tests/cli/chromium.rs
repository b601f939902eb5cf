//! Driving Chromium as a user does, through its debugging protocol on a pipe.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

use crate::harness::{Scratch, skip};

/// One tab. It must have logged nothing when it is dropped.
pub struct Chromium {
    process: Child,
    replies: BufReader<ChildStdout>,
    session: Option<String>,
    calls: usize,
    events: Vec<Value>,
}

impl Chromium {
    /// `None` if there is no browser. Downloads go to the folder `saved`.
    pub fn start(scratch: &Scratch) -> Option<Self> {
        let browser = std::env::var("CHROMIUM").unwrap_or_else(|_| "chromium".to_owned());
        if Command::new(&browser).arg("--version").output().is_err() {
            skip("no chromium on the PATH (set CHROMIUM)");
            return None;
        }
        let flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync --disable-ipc-flooding-protection";
        let as_root = "$([ $(id -u) = 0 ] && echo --no-sandbox)";
        let script = format!(
            "exec '{browser}' {flags} {as_root} --user-data-dir=profile --remote-debugging-pipe 3<&0 4>&1 </dev/null >/dev/null 2>&1"
        );
        let mut process =
            scratch.shell(&script).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let replies = BufReader::new(process.stdout.take().unwrap());
        let mut tab = Self { process, replies, session: None, calls: 0, events: Vec::new() };
        let downloads = json!({ "behavior": "allow", "downloadPath": scratch.path("saved"), "eventsEnabled": true });
        tab.call("Browser.setDownloadBehavior", downloads);
        let target = tab.call("Target.createTarget", json!({ "url": "about:blank" }));
        let attached = tab.call(
            "Target.attachToTarget",
            json!({ "targetId": target["targetId"], "flatten": true }),
        );
        tab.session = attached["sessionId"].as_str().map(str::to_owned);
        for domain in ["Page", "Runtime", "Log", "Network"] {
            tab.call(&format!("{domain}.enable"), json!({}));
        }
        tab.resize(1280);
        Some(tab)
    }

    fn receive(&mut self) -> Value {
        let mut message = Vec::new();
        self.replies.read_until(0, &mut message).unwrap();
        assert_eq!(message.pop(), Some(0), "the browser has gone");
        serde_json::from_slice(&message).unwrap()
    }

    #[track_caller]
    pub fn call(&mut self, method: &str, params: Value) -> Value {
        self.calls += 1;
        let mut request = json!({ "id": self.calls, "method": method, "params": params });
        self.session.iter().for_each(|session| request["sessionId"] = json!(session));
        self.process.stdin.as_mut().unwrap().write_all(format!("{request}\0").as_bytes()).unwrap();
        loop {
            let mut message = self.receive();
            if message["id"] == self.calls {
                assert!(message["error"].is_null(), "{request}\n{message}");
                return message["result"].take();
            }
            self.events.push(message);
        }
    }

    /// Takes the first event that passes `test`, once there is one.
    fn wait(&mut self, test: impl Fn(&Value) -> bool) {
        while !self.events.iter().any(&test) {
            let event = self.receive();
            self.events.push(event);
        }
        self.events.retain(|event| !test(event));
    }

    /// Loads a page afresh. `name` may end in a fragment.
    pub fn open(&mut self, scratch: &Scratch, name: &str) {
        for url in ["about:blank".to_owned(), format!("file://{}", scratch.path(name).display())] {
            self.events.retain(|event| event["method"] != "Page.loadEventFired");
            self.call("Page.navigate", json!({ "url": url }));
            self.wait(|event| event["method"] == "Page.loadEventFired");
        }
    }

    /// Unfolds every section.
    pub fn open_all(&mut self) {
        self.eval("all('details').forEach(details => details.open = true)");
    }

    pub fn resize(&mut self, width: usize) {
        let size =
            json!({ "width": width, "height": 800, "deviceScaleFactor": 1, "mobile": false });
        self.call("Emulation.setDeviceMetricsOverride", size);
    }

    /// The value of an expression, in which `one` and `all` find elements.
    #[track_caller]
    pub fn eval(&mut self, expression: &str) -> Value {
        let expression = format!(
            "((one, all) => {expression})(s => document.querySelector(s), s => [...document.querySelectorAll(s)])"
        );
        let mut reply = self.call(
            "Runtime.evaluate",
            json!({ "expression": expression, "returnByValue": true, "awaitPromise": true }),
        );
        assert!(reply["exceptionDetails"].is_null(), "{expression}\n{reply}");
        reply["result"]["value"].take()
    }

    /// Clicks with the mouse on the middle of an element, which an expression gives.
    #[track_caller]
    pub fn click(&mut self, element: &str) {
        let at = self.eval(&format!(
            "{{ const e = {element}; e.scrollIntoView({{ block: 'center' }}); const r = e.getBoundingClientRect(); return [r.x + r.width / 2, r.y + r.height / 2] }}"
        ));
        for kind in ["mousePressed", "mouseReleased"] {
            let event =
                json!({ "type": kind, "x": at[0], "y": at[1], "button": "left", "clickCount": 1 });
            self.call("Input.dispatchMouseEvent", event);
        }
    }

    /// Presses `Tab`, `Enter`, `ArrowRight` or `ArrowDown`.
    pub fn press(&mut self, key: &str) {
        let (code, text) = match key {
            "Tab" => (9, ""),
            "Enter" => (13, "\r"),
            "ArrowRight" => (39, ""),
            _ => (40, ""),
        };
        for kind in ["keyDown", "keyUp"] {
            let event =
                json!({ "type": kind, "key": key, "windowsVirtualKeyCode": code, "text": text });
            self.call("Input.dispatchKeyEvent", event);
        }
    }

    /// Types over what an input holds.
    pub fn fill(&mut self, selector: &str, text: &str) {
        self.eval(&format!("{{ one('{selector}').focus(); one('{selector}').select() }}"));
        self.call("Input.insertText", json!({ "text": text }));
    }

    pub fn back(&mut self) {
        self.eval(
            "new Promise(done => { addEventListener('popstate', () => done()); history.back() })",
        );
    }

    /// Clicks on a button that saves a file, and waits for that.
    pub fn download(&mut self, button: &str) {
        self.click(button);
        self.wait(|event| {
            event["method"] == "Browser.downloadProgress" && event["params"]["state"] == "completed"
        });
    }
}

impl Drop for Chromium {
    fn drop(&mut self) {
        // The browser ends when its pipe is closed.
        drop(self.process.stdin.take());
        let _ = self.process.wait();
        let logged = ["Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded"];
        let is_problem = |event: &&Value| {
            let url = event["params"]["request"]["url"].as_str().unwrap_or_default();
            logged.iter().any(|&method| event["method"] == method) || url.starts_with("http")
        };
        let problems: Vec<_> = self.events.iter().filter(is_problem).collect();
        assert!(std::thread::panicking() || problems.is_empty(), "{problems:#?}");
    }
}
