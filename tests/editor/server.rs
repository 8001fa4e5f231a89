//! A rust-analyzer with one open file.

use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

pub struct Server {
    process: Child,
    answers: BufReader<ChildStdout>,
    uri: String,
    count: u32,
}

impl Server {
    pub fn start(source: &str) -> Self {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("editor");
        let core = Path::new(env!("CARGO_MANIFEST_DIR")).join("fsm-core");
        let manifest = format!(
            "[package]\nname = 'edited'\nedition = '2024'\n[workspace]\n[dependencies]
            fsm-core = {{ path = {core:?}, features = ['run'] }}"
        );
        std::fs::create_dir_all(folder.join("src")).unwrap();
        std::fs::write(folder.join("Cargo.toml"), manifest).unwrap();
        std::fs::write(folder.join("src/lib.rs"), source).unwrap();

        let program = std::env::var("RUST_ANALYZER").unwrap_or("rust-analyzer".into());
        let mut command = Command::new(program);
        command
            .current_dir(&folder)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        let mut process = command.spawn().expect("rust-analyzer is installed");
        let answers = BufReader::new(process.stdout.take().unwrap());
        let root = format!("file://{}", folder.display());
        let mut server = Self { process, answers, uri: format!("{root}/src/lib.rs"), count: 0 };
        let options = json!({
            "checkOnSave": false,
            "cachePriming": { "enable": false },
            "diagnostics": { "experimental": { "enable": true } },
        });
        let capabilities = json!({
            "experimental": { "serverStatusNotification": true },
            "textDocument": { "diagnostic": {} },
        });
        server.request(
            "initialize",
            json!({ "rootUri": root, "capabilities": capabilities, "initializationOptions": options }),
        );
        server.send(json!({ "method": "initialized", "params": {} }));
        let file = json!({ "uri": server.uri, "languageId": "rust", "version": 0, "text": source });
        server
            .send(json!({ "method": "textDocument/didOpen", "params": { "textDocument": file } }));
        while server.receive()["params"]["quiescent"] != true {}
        server
    }

    /// Makes this the file's text, and asks about the place of its `§`.
    pub fn ask(&mut self, method: &str, text: &str) -> Value {
        let file = json!({ "uri": self.uri, "version": self.count });
        let change =
            json!({ "textDocument": file, "contentChanges": [{ "text": text.replace('§', "") }] });
        self.send(json!({ "method": "textDocument/didChange", "params": change }));
        let before = text.split('§').next().unwrap();
        let column = before.rsplit('\n').next().unwrap().len();
        let position = json!({ "line": before.matches('\n').count(), "character": column });
        let params = json!({ "textDocument": { "uri": self.uri }, "position": position, "newName": "Renamed" });
        self.request(&format!("textDocument/{method}"), params)
    }

    fn request(&mut self, method: &str, params: Value) -> Value {
        self.count += 1;
        self.send(json!({ "id": self.count, "method": method, "params": params }));
        loop {
            let mut message = self.receive();
            if message["id"] == self.count && message["method"].is_null() {
                let part = if message["error"].is_null() { "result" } else { "error" };
                return message[part].take();
            }
        }
    }

    fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        let (text, input) = (message.to_string(), self.process.stdin.as_mut().unwrap());
        write!(input, "Content-Length: {}\r\n\r\n{text}", text.len()).unwrap();
    }

    fn receive(&mut self) -> Value {
        let mut header = String::new();
        while !header.ends_with("\r\n\r\n") {
            assert!(self.answers.read_line(&mut header).unwrap() > 0, "rust-analyzer has ended");
        }
        let mut body = vec![0; header.split_whitespace().nth(1).unwrap().parse().unwrap()];
        self.answers.read_exact(&mut body).unwrap();
        let message: Value = serde_json::from_slice(&body).unwrap();
        if message["method"].is_string() && !message["id"].is_null() {
            self.send(json!({ "id": message["id"], "result": null }));
        }
        message
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = (self.process.kill(), self.process.wait());
    }
}
