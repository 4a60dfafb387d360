//! One request to the shared service, within a deadline. docs/protocol.md has the messages.

use std::io::ErrorKind::{NotFound, TimedOut, WouldBlock};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{env, fs, io};

use serde_json::{Map, Value, json};

use crate::address;
use crate::ripgrep::programs;
use crate::system::{self, Connection};

const PROTOCOL: u32 = 1;
/// A service that is starting or stuck misses the first; one with much to catch up on, the second.
const GREETING_TIME: Duration = Duration::from_millis(50);
const ANSWER_TIME: Duration = Duration::from_millis(500);
/// Where a service cannot start, this saves most runs the cost of trying.
const START_INTERVAL: Duration = Duration::from_secs(10);

const ABSENT: &str = "no service is running";

type Reply = Result<Value, String>;

/// The result of the method `ripgrep`, or why there is none.
pub fn call(params: &Value, wait: bool) -> Reply {
    match call_running(params, wait) {
        Err(reason) if reason == ABSENT && start(wait).is_ok() && wait => {
            call_running(params, wait)
        }
        reply => reply,
    }
}

fn call_running(params: &Value, wait: bool) -> Reply {
    let hello = json!({"protocol": PROTOCOL, "environment": environment()});
    let request = format!(
        "{}\n{}\n",
        json!({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": hello}),
        json!({"jsonrpc": "2.0", "id": 1, "method": "ripgrep", "params": params}),
    );
    let timeout = |time| (!wait).then_some(time);
    let failure = |error: io::Error| match error.kind() {
        NotFound => ABSENT.into(),
        TimedOut | WouldBlock => "the service is slow".into(),
        _ => format!("the service is out of reach: {error}"),
    };
    let send = |entry: &PathBuf| Connection::open(entry, &request, timeout(GREETING_TIME));
    let entries = address::entries().map_err(failure)?;
    let found = entries.iter().find_map(|entry| send(entry).transpose());
    let mut connection = found.ok_or(ABSENT)?.map_err(failure)?;
    result_of(&connection.read_line(timeout(GREETING_TIME)).map_err(failure)?)?;
    result_of(&connection.read_line(timeout(ANSWER_TIME)).map_err(failure)?)
}

fn result_of(line: &str) -> Reply {
    let mut message: Value = serde_json::from_str(line).or(Err("the service hung up"))?;
    let error = &message["error"];
    match error["message"].as_str() {
        // It has made way for the upgraded one.
        Some(_) if error["data"]["code"] == "outdated" => Err(ABSENT.into()),
        Some(problem) => Err(format!("the service refused: {problem}")),
        None => Ok(message["result"].take()),
    }
}

/// The caller's settings. The service has another working directory, so paths are made absolute.
fn environment() -> Map<String, Value> {
    let setting = |(name, mut value): (std::ffi::OsString, std::ffi::OsString)| {
        let name = name.into_string().ok().filter(|name| name.starts_with("SUREFIND_"))?;
        if name == "SUREFIND_HOME" || name == "SUREFIND_CONFIG" {
            value = std::path::absolute(value).ok()?.into();
        }
        Some((name, value.to_str()?.into()))
    };
    env::vars_os().filter_map(setting).collect()
}

/// Have the `surefind` command start the service, if it finds that this caller may.
fn start(wait: bool) -> io::Result<()> {
    if !wait {
        let marker = system::run_directory(true)?.join("rg-start");
        let tried = marker.metadata().and_then(|found| found.modified());
        if tried.is_ok_and(|time| time.elapsed().is_ok_and(|age| age < START_INTERVAL)) {
            return Ok(());
        }
        fs::write(marker, "\n")?;
    }
    let beside = env::current_exe()?.canonicalize()?.with_file_name("surefind");
    let names = [&beside, Path::new("surefind")];
    let program = names.iter().find_map(|name| programs(name.as_os_str()).next());
    let mut command = Command::new(program.ok_or(NotFound)?);
    command.args(["serve", "--detach"]);
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    let mut starter = system::spawn_detached(command)?;
    if wait {
        starter.wait()?;
    }
    Ok(())
}
