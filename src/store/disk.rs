//! Reading and writing whole files, on file systems that may be slow, shared or limited.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read};
use std::path::Path;
use std::thread::sleep;
use std::time::{Duration, Instant, SystemTime};

use super::format::HEADER_OPENING;
use super::name::{DRAFT, FINISHED, FileId, FileKind};

/// Whether another process, perhaps on another host, deleted the file.
pub(super) fn is_gone(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::StaleNetworkFileHandle)
}

pub(super) fn modified(path: &Path) -> Option<SystemTime> {
    fs::metadata(path).and_then(|file| file.modified()).ok()
}

/// The file's bytes, or `None` if it turns out not to be one of ours.
pub(super) fn read(path: &Path, kind: FileKind) -> io::Result<Option<Vec<u8>>> {
    if !matches!(kind, FileKind::Finished(_)) && !path.is_file() {
        return Ok(None);
    }
    let mut file = File::open(path)?;
    let mut bytes = Vec::new();
    if kind == FileKind::Unknown {
        file.by_ref().take(64).read_to_end(&mut bytes)?;
        let has = |text: &[u8]| memchr::memmem::find(&bytes, text).is_some();
        if !has(HEADER_OPENING) || !has(b",\"version\":\"") {
            return Ok(None);
        }
    }
    file.read_to_end(&mut bytes).map(|_| Some(bytes))
}

/// Writes a new file that appears whole or not at all, and is on the disk when this returns.
pub(super) fn write(
    directory: &Path,
    id: FileId,
    fill: impl Fn(&mut BufWriter<File>) -> io::Result<()>,
) -> io::Result<()> {
    let [draft, path] = [DRAFT, FINISHED].map(|end| directory.join(id.file_name(end)));
    let attempt = || {
        let mut file = BufWriter::with_capacity(1 << 16, File::create(&draft)?);
        fill(&mut file)?;
        sync(&file.into_inner()?)?;
        rename(&draft, &path)
    };
    let mut tries = 0;
    while let Err(error) = attempt() {
        // Another process may have deleted the draft, taking it for the leftover of a crash.
        tries += 1;
        if !is_gone(&error) || tries == 50 || !directory.is_dir() {
            let _ = fs::remove_file(&draft);
            return Err(error);
        }
    }
    sync_directory(directory)
}

/// Keeps trying for a few seconds, since on Windows a virus scanner may hold a new file open.
fn rename(from: &Path, to: &Path) -> io::Result<()> {
    const PATIENCE: Duration = Duration::from_secs(3);
    let began = Instant::now();
    loop {
        match fs::rename(from, to) {
            Err(error) if !is_gone(&error) && began.elapsed() < PATIENCE => sleep(PATIENCE / 60),
            renamed => return renamed,
        }
    }
}

/// Syncs as fully as the file system allows. SMB shares refuse the full sync of macOS and take a
/// plain one, and some file systems take neither.
pub(crate) fn sync(file: &File) -> io::Result<()> {
    #[cfg(unix)]
    let refusals = [libc::ENOTSUP, libc::EOPNOTSUPP, libc::EINVAL, libc::ENOSYS, libc::ENOTTY];
    #[cfg(not(unix))]
    let refusals = [0; 0];
    #[cfg(unix)]
    let plain_sync = || rustix::fs::fsync(file).map_err(io::Error::from);
    #[cfg(not(unix))]
    let plain_sync = || file.sync_data();
    let is_refusal = |error: &io::Error| {
        matches!(error.kind(), io::ErrorKind::Unsupported | io::ErrorKind::InvalidInput)
            || error.raw_os_error().is_some_and(|code| refusals.contains(&code))
    };
    let synced = file.sync_all().or_else(|e| if is_refusal(&e) { plain_sync() } else { Err(e) });
    synced.or_else(|error| if is_refusal(&error) { Ok(()) } else { Err(error) })
}

/// Makes the directory's entries survive a power cut, where the system can.
pub(super) fn sync_directory(directory: &Path) -> io::Result<()> {
    // Windows cannot open a directory as a file, and which error it gives depends on the spelling.
    if cfg!(windows) {
        return Ok(());
    }
    match File::open(directory).and_then(|directory| sync(&directory)) {
        Err(error) if error.kind() == io::ErrorKind::PermissionDenied => Ok(()),
        other => other,
    }
}
