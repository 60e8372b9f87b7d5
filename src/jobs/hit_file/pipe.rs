//! Writes to a pipe or a device on a thread of its own, since its reader may stall for ever.

use std::fs::File;
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{Sender, channel};
use std::thread::{self, JoinHandle};

pub(super) struct Pipe {
    chunks: Sender<Vec<u8>>,
    /// The bytes that the reader has not taken.
    waiting: Arc<AtomicUsize>,
    /// It ends early only with an error.
    writer: Option<JoinHandle<io::Result<()>>>,
}

impl Pipe {
    pub fn open(path: PathBuf) -> io::Result<Self> {
        let (chunks, received) = channel::<Vec<u8>>();
        let waiting = Arc::new(AtomicUsize::new(0));
        let own_waiting = waiting.clone();
        let writer = thread::Builder::new().spawn(move || {
            // Even this waits until a named pipe has a reader.
            let mut file = File::create(path)?;
            for chunk in received {
                file.write_all(&chunk)?;
                own_waiting.fetch_sub(chunk.len(), Relaxed);
            }
            Ok(())
        })?;
        Ok(Self { chunks, waiting, writer: Some(writer) })
    }

    /// It is 0 once writing has failed, which the next write or flush reports.
    pub fn waiting(&self) -> usize {
        let is_writing = self.writer.as_ref().is_some_and(|writer| !writer.is_finished());
        if is_writing { self.waiting.load(Relaxed) } else { 0 }
    }
}

/// Neither method waits for the reader.
impl Write for Pipe {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.waiting.fetch_add(bytes.len(), Relaxed);
        let _ = self.chunks.send(bytes.into());
        self.flush().map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        let ended = self.writer.take_if(|writer| writer.is_finished());
        ended.map_or(Ok(()), |writer| writer.join().expect("it only writes"))
    }
}
