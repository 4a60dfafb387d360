//! `surefind-rg`: asks the service which files can match, and runs the real ripgrep on those.
//!
//! It decides nothing, and whatever goes wrong it runs ripgrep unchanged. See docs/ripgrep.md.

mod address;
mod ripgrep;
mod service;
mod summary;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

use std::env;
use std::ffi::OsString;
use std::fs::File;
use std::io::{self, ErrorKind, IsTerminal, Write};
use std::process::ExitCode;

use serde_json::{Value, json};

use ripgrep::Ripgrep;

fn main() -> ExitCode {
    match run() {
        Ok(status) => ExitCode::from(status),
        // As in ripgrep, a reader that has seen enough is no failure.
        Err(error) if error.kind() == ErrorKind::BrokenPipe => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("surefind-rg: {error}");
            ExitCode::from(2)
        }
    }
}

fn run() -> io::Result<u8> {
    let arguments: Vec<OsString> = env::args_os().skip(1).collect();
    let ripgrep = Ripgrep::find()?;
    if ripgrep.is_nested {
        return Err(ripgrep.replace_this_process(&arguments));
    }
    let plan = ask(&ripgrep, &arguments)
        .unwrap_or_else(|reason| json!({"action": "pass", "reason": reason}));
    let reason = plan["reason"].as_str().unwrap_or_default();
    match (plan["action"].as_str(), plan["arguments"].as_array(), plan["output"].as_str()) {
        (Some("run"), Some(narrowed), _) => {
            log("narrowed", reason);
            let narrowed: Vec<_> = narrowed.iter().filter_map(Value::as_str).collect();
            match plan["ruledOut"].as_object() {
                Some(ruled_out) => summary::run_adding(ripgrep.command(&narrowed), ruled_out),
                None => Err(ripgrep.replace_this_process(&narrowed)),
            }
        }
        (Some("print"), _, Some(output)) => {
            log("narrowed", reason);
            let mut stdout = io::stdout().lock();
            stdout.write_all(output.as_bytes())?;
            stdout.flush()?;
            Ok(u8::from(output.is_empty()))
        }
        _ => {
            log("passed", reason);
            Err(ripgrep.replace_this_process(&arguments))
        }
    }
}

/// The service's plan, or why there is none.
fn ask(ripgrep: &Ripgrep, arguments: &[OsString]) -> Result<Value, String> {
    let text = |value: OsString| value.into_string().or(Err("an argument or a path is not UTF-8"));
    let wait = variable("SUREFIND_RG_WAIT").is_some_and(|value| value != "0");
    let cwd = env::current_dir().or(Err("the working directory is gone"))?;
    let stdout_path = system::stdout_path().or(Err("output into a file that has no name"))?;
    let mut params = json!({
        "arguments": arguments.iter().cloned().map(text).collect::<Result<Vec<_>, _>>()?,
        "cwd": text(cwd.into())?,
        "config": variable("RIPGREP_CONFIG_PATH").map(text).transpose()?,
        "systemGitConfig": variable("GIT_CONFIG_SYSTEM").map(text).transpose()?,
        "threads": env::var_os("RIPGREP_THREADS").map(text).transpose()?,
        "ripgrep": ripgrep.stamp,
        "stdinIsReadable": !io::stdin().is_terminal() && system::stdin_has_data(),
        "stdoutIsTerminal": io::stdout().is_terminal(),
        "stdoutPath": stdout_path.map(|path| text(path.into())).transpose()?,
        "room": system::command_line_room(),
        "wait": wait,
    });
    let plan = service::call(&params, wait)?;
    if plan["action"] != "version" {
        return Ok(plan);
    }
    // Run here, since the service must not run a program for a caller that may be in a sandbox.
    params["version"] = ripgrep.describe("--version").into();
    params["typeList"] = ripgrep.describe("--type-list").into();
    service::call(&params, wait)
}

/// An environment variable that is set and not empty.
fn variable(name: &str) -> Option<OsString> {
    env::var_os(name).filter(|value| !value.is_empty())
}

fn log(outcome: &str, reason: &str) {
    if let Some(path) = variable("SUREFIND_RG_LOG") {
        // One write, so that the lines of concurrent runs do not mix.
        let line = format!("{outcome} {}\n", reason.replace(['\r', '\n'], " "));
        let file = File::options().create(true).append(true).open(path);
        let _ = file.and_then(|mut file| file.write_all(line.as_bytes()));
    }
}
