//! Where the rows go: a file that this process has to itself, or a stream.

use std::fs::{self, File, TryLockError};
use std::io::{self, Seek, Write};
use std::path::Path;

use same_file::Handle;

use super::pipe::Pipe;
use crate::engine::TICK;
use crate::jobs::driver::Driver;
use crate::store::{is_requeued, sync};

pub(super) enum Output {
    File(File),
    /// A file that standard output or error goes to, with their place in it.
    Shared(File),
    Pipe(Pipe),
}

impl Output {
    /// Makes a file if there is none, and changes nothing in one that is there.
    pub fn open(path: &Path, driver: &Driver<'_>) -> io::Result<Self> {
        if fs::metadata(path).is_ok_and(|file| !file.is_file() && !file.is_dir()) {
            return Pipe::open(std::path::absolute(path)?).map(Self::Pipe);
        }
        let file =
            File::options().read(true).write(true).create(true).truncate(false).open(path)?;
        let own = Handle::from_file(file.try_clone()?)?;
        if let Some(stream) =
            [Handle::stdout(), Handle::stderr()].into_iter().flatten().find(|stream| *stream == own)
        {
            return stream.as_file().try_clone().map(Self::Shared);
        }
        // Any other error means that the file system has no locks.
        while let Err(TryLockError::WouldBlock) = file.try_lock() {
            // The lock of an earlier attempt on a node that has crashed takes a while to expire.
            if !is_requeued() || driver.stop_due().is_some() {
                return Err(io::Error::other("another process is writing to it"));
            }
            std::thread::sleep(TICK);
        }
        Ok(Self::File(file))
    }

    /// The file, if it holds anything that is not a stream's.
    pub fn earlier_contents(&self) -> Option<&File> {
        let Self::File(file) = self else { return None };
        Some(file).filter(|file| !file.metadata().is_ok_and(|file| file.len() == 0))
    }

    /// Goes on after the first bytes of a file.
    pub fn keep(&mut self, length: u64) -> io::Result<()> {
        let Self::File(file) = self else { return Ok(()) };
        file.set_len(length)?;
        file.seek(io::SeekFrom::End(0)).map(drop)
    }

    pub fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        match self {
            Self::File(file) | Self::Shared(file) => file.write_all(bytes),
            Self::Pipe(pipe) => pipe.write_all(bytes),
        }
    }

    /// The bytes that a pipe's reader has not taken.
    pub fn waiting(&self) -> usize {
        if let Self::Pipe(pipe) = self { pipe.waiting() } else { 0 }
    }

    /// A quota on a network file system may show only now.
    pub fn finish(&mut self) -> io::Result<()> {
        match self {
            Self::File(file) | Self::Shared(file) => sync(file),
            Self::Pipe(pipe) => pipe.flush(),
        }
    }
}
