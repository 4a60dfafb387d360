//! What this program needs of Unix.

use std::ffi::OsString;
use std::fs::{self, DirBuilder, File, Metadata};
use std::io::ErrorKind::{ConnectionRefused, NotFound};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::os::unix::fs::{DirBuilderExt, FileTypeExt, MetadataExt};
use std::os::unix::net::UnixStream;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus};
use std::time::Duration;

use socket2::{Domain, SockAddr, Socket, Type};

use crate::variable;

pub const ENTRY_SUFFIX: &str = ".sock";

/// The directory of the services' sockets, once it is known to be this user's alone.
pub fn run_directory(create: bool) -> io::Result<PathBuf> {
    // SAFETY: it takes nothing and cannot fail.
    let user = unsafe { libc::geteuid() };
    let path = variable("SUREFIND_HOME").map_or_else(
        || format!("/tmp/surefind-{user}").into(),
        |home| Path::new(&home).join("run"),
    );
    if create {
        DirBuilder::new().recursive(true).mode(0o700).create(&path)?;
    }
    let found = path.symlink_metadata()?;
    if !found.is_dir() || found.uid() != user || found.mode() & 0o77 != 0 {
        return Err(io::Error::other(format!("{} is not private", path.display())));
    }
    Ok(path)
}

pub struct Connection(BufReader<UnixStream>);

impl Connection {
    /// Connect and send. None if nothing listens there.
    pub fn open(entry: &Path, request: &str, time: Option<Duration>) -> io::Result<Option<Self>> {
        let socket = Socket::new(Domain::UNIX, Type::STREAM, None)?;
        // This also bounds the wait for a service that accepts no more connections.
        socket.set_write_timeout(time)?;
        // On Linux an entry is a link into /proc. If it outlived its service, it can lead to
        // another process with the same id.
        match socket.connect(&SockAddr::unix(entry.read_link().unwrap_or_else(|_| entry.into()))?) {
            Err(error) if matches!(error.kind(), NotFound | ConnectionRefused) => return Ok(None),
            connected => connected?,
        }
        let mut stream = UnixStream::from(OwnedFd::from(socket));
        let peer = stream.peer_addr()?;
        let bound = peer.as_pathname().and_then(Path::file_name).unwrap_or_default();
        let name = entry.file_stem().unwrap_or_default();
        if !bound.to_string_lossy().contains(&*name.to_string_lossy()) || !has_our_rights(&stream) {
            return Ok(None);
        }
        stream.write_all(request.as_bytes())?;
        Ok(Some(Self(BufReader::new(stream))))
    }

    pub fn read_line(&mut self, time: Option<Duration>) -> io::Result<String> {
        self.0.get_ref().set_read_timeout(time)?;
        let mut line = String::new();
        self.0.read_line(&mut line)?;
        Ok(line)
    }
}

pub fn home() -> PathBuf {
    let home = std::env::home_dir().unwrap_or_default();
    home.components().as_path().into() // without a final `/`
}

/// What the system shows of this process's right to read files.
pub fn credentials() -> io::Result<Vec<OsString>> {
    if cfg!(target_os = "linux") { credentials_of("self") } else { Ok(Vec::new()) }
}

/// A sandbox that may write to the run directory can put its own process behind an entry.
#[cfg(target_os = "linux")]
fn has_our_rights(service: &UnixStream) -> bool {
    // SAFETY: the option is a `ucred`.
    let peer =
        unsafe { socket_option::<libc::ucred>(service, libc::SOL_SOCKET, libc::SO_PEERCRED) };
    let theirs = peer.and_then(|peer| credentials_of(&peer.pid.to_string()).ok());
    theirs.is_some() && theirs == credentials().ok()
}

#[cfg(target_vendor = "apple")]
fn has_our_rights(service: &UnixStream) -> bool {
    unsafe extern "C" {
        fn sandbox_check(pid: libc::pid_t, operation: *const libc::c_char, kind: i32, ...) -> i32;
    }
    // SAFETY: the option is a process id, and with no operation the call asks for any sandbox.
    unsafe {
        socket_option(service, libc::SOL_LOCAL, libc::LOCAL_PEERPID)
            .is_some_and(|pid| sandbox_check(pid, std::ptr::null(), 0) == 0)
    }
}

/// Sandboxes cannot be told here, so no service runs.
#[cfg(not(any(target_os = "linux", target_vendor = "apple")))]
fn has_our_rights(_: &UnixStream) -> bool {
    false
}

/// # Safety
/// `T` must be the option's type.
unsafe fn socket_option<T>(socket: &UnixStream, level: i32, name: i32) -> Option<T> {
    let (mut value, mut size) = (MaybeUninit::<T>::zeroed(), size_of::<T>() as libc::socklen_t);
    // SAFETY: the call writes at most `size` bytes.
    unsafe {
        let status =
            libc::getsockopt(socket.as_raw_fd(), level, name, value.as_mut_ptr().cast(), &mut size);
        (status == 0).then(|| value.assume_init())
    }
}

fn credentials_of(process: &str) -> io::Result<Vec<OsString>> {
    let fields = ["Uid:", "Gid:", "Groups:", "CapEff:", "NoNewPrivs:", "Seccomp"];
    let mut status = Vec::with_capacity(4096); // its size is given as 0
    File::open(format!("/proc/{process}/status"))?.read_to_end(&mut status)?;
    let mut parts: Vec<OsString> = (String::from_utf8_lossy(&status).lines())
        .filter(|line| fields.iter().any(|field| line.starts_with(field)))
        .map(Into::into)
        .collect();
    for kind in ["mnt", "user", "pid"] {
        parts.push(fs::read_link(format!("/proc/{process}/ns/{kind}")).unwrap_or_default().into());
    }
    let root = fs::metadata(format!("/proc/{process}/root"))?;
    parts.push(format!("{}:{}", root.dev(), root.ino()).into());
    parts.push(
        fs::read_to_string(format!("/proc/{process}/attr/current")).unwrap_or_default().into(),
    );
    Ok(parts)
}

fn metadata(stream: impl AsFd) -> io::Result<Metadata> {
    File::from(stream.as_fd().try_clone_to_owned()?).metadata()
}

/// Whether standard input is of a kind that ripgrep searches when it is given no path.
pub fn stdin_has_data() -> bool {
    let kind = metadata(io::stdin()).map(|found| found.file_type());
    kind.is_ok_and(|kind| kind.is_file() || kind.is_fifo() || kind.is_socket())
}

/// None unless the output goes to a regular file.
pub fn stdout_path() -> io::Result<Option<PathBuf>> {
    metadata(io::stdout())?.is_file().then(path_of_stdout).transpose()
}

#[cfg(not(target_vendor = "apple"))]
fn path_of_stdout() -> io::Result<PathBuf> {
    fs::read_link("/proc/self/fd/1")
}

#[cfg(target_vendor = "apple")]
fn path_of_stdout() -> io::Result<PathBuf> {
    let mut path = [0u8; libc::PATH_MAX as usize];
    // SAFETY: the buffer has the size that this request needs.
    if unsafe { libc::fcntl(1, libc::F_GETPATH, path.as_mut_ptr()) } == -1 {
        return Err(io::Error::last_os_error());
    }
    let path = std::ffi::CStr::from_bytes_until_nul(&path).map_err(io::Error::other)?;
    Ok(path.to_string_lossy().into_owned().into())
}

/// How many bytes of arguments a program can be given, with some to spare.
pub fn command_line_room() -> usize {
    // SAFETY: it only reads a limit.
    let limit = usize::try_from(unsafe { libc::sysconf(libc::_SC_ARG_MAX) }).unwrap_or(0);
    let sizes = std::env::vars_os().map(|(name, value)| name.len() + value.len() + 10);
    (limit / 2).saturating_sub(sizes.sum())
}

pub fn is_program(path: &Path) -> bool {
    path.metadata().is_ok_and(|found| found.is_file() && found.mode() & 0o111 != 0)
}

pub fn exec(mut command: Command) -> io::Error {
    command.exec()
}

/// In a group of its own, it outlives an interrupted search.
pub fn spawn_detached(mut command: Command) -> io::Result<Child> {
    command.process_group(0).spawn()
}

/// As a shell reports it.
pub fn exit_status(status: ExitStatus) -> u8 {
    status.code().or(status.signal().map(|signal| 128 + signal)).unwrap_or(2) as u8
}
