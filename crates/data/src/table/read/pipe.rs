//! Input that is taken as it arrives. A thread reads it, so that one can ask without waiting.

use std::io::{self, Read};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

/// What a pipe holds on Linux, and how many such reads may wait to be taken.
const READ_BYTES: usize = 1 << 16;
const READS_AHEAD: usize = 64;
/// How long a writer that has not finished may keep whole rows from their answers.
const GRACE: Duration = Duration::from_millis(20);

/// How long to wait for more input.
#[derive(Clone, Copy)]
pub(super) enum Wait {
    Never,
    /// Briefly, if the writer stopped within a line or at a full pipe.
    IfUnfinished,
    Briefly,
    For(Duration),
    Always,
}

pub(super) struct Pipe {
    reads: Receiver<io::Result<Vec<u8>>>,
    is_unfinished: bool,
    /// What is left of [`GRACE`].
    grace: Duration,
}

impl Pipe {
    /// The thread ends with the input, or at its first read after the pipe is dropped.
    pub fn new(mut input: impl Read + Send + 'static) -> io::Result<Self> {
        let (sender, reads) = mpsc::sync_channel(READS_AHEAD);
        thread::Builder::new().spawn(move || {
            let mut buffer = vec![0; READ_BYTES];
            loop {
                let read = match input.read(&mut buffer) {
                    Ok(0) => return,
                    Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                    read => read.map(|length| buffer[..length].to_vec()),
                };
                let failed = read.is_err();
                if sender.send(read).is_err() || failed {
                    return;
                }
            }
        })?;
        Ok(Self {
            reads,
            is_unfinished: false,
            grace: GRACE,
        })
    }

    /// The next bytes, which are none at the end of the input. `None` if they have not come.
    pub fn receive(&mut self, wait: Wait) -> io::Result<Option<Vec<u8>>> {
        let received = match wait {
            Wait::IfUnfinished if self.is_unfinished => self.receive_within_grace(),
            Wait::Never | Wait::IfUnfinished => self.reads.recv_timeout(Duration::ZERO),
            Wait::Briefly => self.receive_within_grace(),
            Wait::For(time) => self.reads.recv_timeout(time),
            Wait::Always => self.reads.recv().map_err(Into::into),
        };
        let bytes = match received {
            Ok(read) => read?,
            Err(RecvTimeoutError::Disconnected) => Vec::new(),
            Err(RecvTimeoutError::Timeout) => return Ok(None),
        };
        self.is_unfinished =
            bytes.len() == READ_BYTES || !matches!(bytes.last(), Some(b'\n' | b'\r'));
        Ok(Some(bytes))
    }

    /// The waits add up, or a steady trickle would hold back every answer.
    fn receive_within_grace(&mut self) -> Result<io::Result<Vec<u8>>, RecvTimeoutError> {
        let start = Instant::now();
        let received = self.reads.recv_timeout(self.grace);
        self.grace = match received {
            Ok(_) => self.grace.saturating_sub(start.elapsed()),
            Err(_) => GRACE,
        };
        received
    }
}
