//! `predict -` and `embed -`, kept open by a program that waits for each answer.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use crate::sandbox::*;

/// Only a command that would never answer takes so long.
const HANG: Duration = Duration::from_secs(60);

struct Coprocess {
    child: Child,
    lines: Receiver<String>,
}

impl Coprocess {
    fn start(sandbox: &Sandbox, arguments: &str) -> Self {
        let mut command = sandbox.command(arguments);
        let piped = command.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = piped.stderr(Stdio::piped()).spawn().unwrap();
        let (sender, lines) = mpsc::channel();
        let stdout = BufReader::new(child.stdout.take().unwrap());
        thread::spawn(move || (stdout.lines()).try_for_each(|line| sender.send(line.unwrap())));
        Self { child, lines }
    }

    fn send(&mut self, text: &str) {
        let stdin = self.child.stdin.as_mut().unwrap();
        stdin.write_all(text.as_bytes()).unwrap();
    }

    fn answer(&self) -> String {
        self.lines.recv_timeout(HANG).unwrap() + "\n"
    }

    fn ask(&mut self, line: &str) -> String {
        self.send(line);
        self.answer()
    }

    /// Closes its input, and returns what it had yet to print.
    #[track_caller]
    fn exits(self, code: i32) -> Ran {
        let output = self.child.wait_with_output().unwrap();
        let stderr = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(code), "{stderr}");
        let stdout = self.lines.iter().map(|line| line + "\n").collect();
        Ran { stdout, stderr }
    }
}

#[test]
fn each_line_is_answered_as_in_its_file() {
    let sandbox = Sandbox::with(&plants(300, 1));
    let table = plants(250, 2);
    sandbox.write("test.csv", &table);
    for (fit, command) in [(FIT, "predict --proba model"), (FIT_PAPER, "embed model")] {
        sandbox.ok(fit);
        let mut coprocess = Coprocess::start(&sandbox, &format!("{command} -"));
        let answers =
            String::from_iter(table.split_inclusive('\n').map(|line| coprocess.ask(line)));
        assert_eq!(coprocess.exits(0).stdout, "");
        let by_path = sandbox.ok(&format!("{command} test.csv"));
        assert_eq!(answers, by_path.stdout);
    }
}

#[test]
fn json_needs_no_header_and_gives_none() {
    let sandbox = Sandbox::fitted();
    let mut coprocess = Coprocess::start(&sandbox, "predict model - --json");
    assert_eq!(coprocess.ask("9,1,clay,5\n"), "{\"prediction\":\"elm\"}\n");
    assert_eq!(coprocess.ask("1,9,sand,5\n"), "{\"prediction\":\"fir\"}\n");
    coprocess.send("1,9\n");
    assert_has(&coprocess.exits(1).stderr, &["row 3", "width of 2"]);
}

#[test]
fn a_long_pipe_equals_its_file_on_any_threads() {
    let (sandbox, table) = (Sandbox::fitted(), plants(30_000, 3));
    sandbox.write("many.csv", &table);
    let by_path = sandbox.ok("predict model many.csv --proba --threads 1");
    let mut coprocess = Coprocess::start(&sandbox, "predict model - --proba --threads 3");
    coprocess.send(&table);
    assert!(coprocess.exits(0).stdout == by_path.stdout);
}
