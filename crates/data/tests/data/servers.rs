//! Small servers on loopback.

use std::io::{Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

pub struct Server {
    pub address: SocketAddr,
    pub url: String,
    pub requests: Arc<AtomicUsize>,
}

impl Server {
    /// Hands each connection to `answer`, one after the other.
    pub fn start(answer: impl Fn(TcpStream) + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap();
        let requests = Arc::new(AtomicUsize::new(0));
        let counter = Arc::clone(&requests);
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                counter.fetch_add(1, Ordering::SeqCst);
                answer(stream);
            }
        });
        let url = format!("http://{address}/file");
        Self {
            address,
            url,
            requests,
        }
    }
}

/// A request up to its blank line, and not a byte more.
pub fn read_head(stream: &mut impl Read) -> String {
    let (mut head, mut byte) = (Vec::new(), [0]);
    while !head.ends_with(b"\r\n\r\n") && stream.read_exact(&mut byte).is_ok() {
        head.extend(byte);
    }
    String::from_utf8_lossy(&head).into_owned()
}

/// Gives every request the same raw reply. With `None` it stays silent until the client leaves.
pub fn serve(reply: Option<Vec<u8>>) -> Server {
    Server::start(move |mut stream| {
        read_head(&mut stream);
        let _ = match &reply {
            Some(reply) => stream.write_all(reply),
            None => stream.read_to_end(&mut Vec::new()).map(drop),
        };
    })
}

pub fn reply(status: &str, length: usize, body: &[u8]) -> Option<Vec<u8>> {
    let head =
        format!("HTTP/1.1 {status}\r\nConnection: close\r\nContent-Length: {length}\r\n\r\n");
    Some([head.as_bytes(), body].concat())
}

pub fn ok(body: &[u8]) -> Option<Vec<u8>> {
    reply("200 OK", body.len(), body)
}
