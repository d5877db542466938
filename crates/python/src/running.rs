//! Work on a thread of its own, while the caller's waits for it and answers Ctrl-C.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, Instant};

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

use crate::error::Result;

const SIGNAL_PERIOD: Duration = Duration::from_millis(50);
/// How long an interrupted caller waits for the work to end. Whatever is left ends by itself.
const GRACE: Duration = Duration::from_millis(500);
/// A long round still shows a sign of life this often.
const LONGEST_SILENCE: Duration = Duration::from_secs(10);
/// That of a main thread, on which the command works.
const STACK_BYTES: usize = 8 << 20;

/// The work's line to its caller. It never touches the interpreter, which may be gone.
#[derive(Clone)]
pub struct Line {
    /// Each message, after whether it is a warning.
    messages: Sender<(bool, String)>,
    is_stopped: Arc<AtomicBool>,
    last_note: Instant,
}

impl Line {
    pub fn note(&mut self, text: impl ToString) {
        self.last_note = Instant::now();
        let _ = self.messages.send((false, text.to_string()));
    }

    pub fn warn(&self, text: impl ToString) {
        let _ = self.messages.send((true, text.to_string()));
    }

    /// Tells how far the work at some `place` is, if it has long been silent.
    pub fn progress(&mut self, place: impl FnOnce() -> String, share_done: f64) -> ControlFlow<()> {
        if self.last_note.elapsed() > LONGEST_SILENCE {
            self.note(format_args!("{}: {:.0}% done", place(), 100.0 * share_done));
        }
        self.go_on()
    }

    pub fn go_on(&self) -> ControlFlow<()> {
        match self.is_stopped.load(Ordering::Relaxed) {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        }
    }
}

/// Runs `work` without the interpreter's lock, and calls any `listener` with its messages. An
/// exception from that or from a signal's handler tells the work to stop, and is raised.
pub fn run<T: Send + 'static>(
    py: Python<'_>,
    listener: Option<&Bound<'_, PyAny>>,
    work: impl FnOnce(Line) -> Result<T> + Send + 'static,
) -> Result<T> {
    let (sender, mut messages) = mpsc::channel();
    let is_stopped = Arc::new(AtomicBool::new(false));
    let line = Line {
        messages: sender,
        is_stopped: is_stopped.clone(),
        last_note: Instant::now(),
    };
    let worker = thread::Builder::new().stack_size(STACK_BYTES).spawn(|| {
        // The channel stays open until the work has returned.
        let _open = line.clone();
        work(line)
    });
    let worker = worker.map_err(PyErr::from)?;

    let mut raised: Option<(PyErr, Instant)> = None;
    while raised
        .as_ref()
        .is_none_or(|(_, since)| since.elapsed() < GRACE)
    {
        let waiting = &mut messages;
        let message = match py.detach(move || waiting.recv_timeout(SIGNAL_PERIOD)) {
            Err(RecvTimeoutError::Disconnected) => break,
            _ if raised.is_some() => continue,
            message => message.ok(),
        };
        let told = (listener.zip(message)).map_or(Ok(()), |(listener, message)| {
            listener.call1(message).map(drop)
        });
        if let Err(error) = told.and_then(|()| py.check_signals()) {
            is_stopped.store(true, Ordering::Relaxed);
            raised = Some((error, Instant::now()));
        }
    }
    if let Some((error, _)) = raised {
        return Err(error.into());
    }
    let crashed =
        |_| PyRuntimeError::new_err("genboost failed by a fault of its own, which it printed");
    py.detach(|| worker.join()).map_err(crashed)?
}
