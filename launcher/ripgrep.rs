//! Finding and running the real ripgrep.

use std::env;
use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::SystemTime;

use crate::{system, variable};

/// Lists the programs that were run as ripgrep on the way here. If this program starts with it
/// set, one of them was a copy of this program or a script around it, or else ran it for `--pre`.
const TRIED: &str = "SUREFIND_RG_TRIED";
const MOST_TRIES: usize = 8;

pub struct Ripgrep {
    path: PathBuf,
    tried: Vec<PathBuf>,
    /// Changes when the program does, so that its version is asked for only once.
    pub stamp: String,
    pub is_nested: bool,
}

impl Ripgrep {
    pub fn find() -> io::Result<Self> {
        let mut tried: Vec<_> = variable(TRIED).iter().flat_map(env::split_paths).collect();
        let named = match variable("SUREFIND_RIPGREP") {
            Some(name) => Some(programs(&name).next().ok_or_else(|| {
                io::Error::other(format!("SUREFIND_RIPGREP names no program: {}", name.display()))
            })?),
            None => None,
        };
        let this = env::current_exe().ok().and_then(|path| size_and_time(&path));
        let untried = (named.into_iter().chain(programs("rg".as_ref())))
            .find(|path| !tried.contains(path) && size_and_time(path) != this);
        let path = untried
            .or_else(|| tried.last().filter(|_| tried.len() < MOST_TRIES).cloned())
            .ok_or_else(|| {
            io::Error::other("ripgrep is not on PATH; install it, or name it in SUREFIND_RIPGREP")
        })?;
        let stamp = format!("{path:?} {:?}", size_and_time(&path));
        let is_nested = !tried.is_empty();
        tried.push(path.clone());
        Ok(Self { path, tried, stamp, is_nested })
    }

    pub fn command(&self, arguments: &[impl AsRef<OsStr>]) -> Command {
        let mut command = Command::new(&self.path);
        command.args(arguments).env(TRIED, env::join_paths(&self.tried).unwrap_or_default());
        command
    }

    /// Returns only if ripgrep cannot be run.
    pub fn replace_this_process(&self, arguments: &[impl AsRef<OsStr>]) -> io::Error {
        let error = system::exec(self.command(arguments));
        io::Error::other(format!("cannot run {}: {error}", self.path.display()))
    }

    /// What it prints for a flag such as `--version`.
    pub fn describe(&self, flag: &str) -> String {
        let output = self.command(&[flag, "--no-config"]).stdin(Stdio::null()).output();
        String::from_utf8_lossy(&output.map(|output| output.stdout).unwrap_or_default()).into()
    }
}

fn size_and_time(path: &Path) -> Option<(u64, SystemTime)> {
    path.metadata().and_then(|found| Ok((found.len(), found.modified()?))).ok()
}

/// The programs that a name or a path stands for, in the order of `PATH`.
pub fn programs(name: &OsStr) -> impl Iterator<Item = PathBuf> + use<> {
    let mut name = PathBuf::from(name);
    if name.extension().is_none() {
        name.set_extension(env::consts::EXE_EXTENSION);
    }
    let folders: Vec<_> = match name.parent() == Some(Path::new("")) {
        true => variable("PATH").iter().flat_map(env::split_paths).collect(),
        false => vec![PathBuf::new()],
    };
    (folders.into_iter().map(move |folder| folder.join(&name)))
        .filter(|path| system::is_program(path))
        .filter_map(|path| std::path::absolute(path).ok())
}
