//! `carom_lab FILE` prints the outcome of a scenario. `-` reads standard input.

use std::error::Error;
use std::ffi::OsString;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

fn main() -> ExitCode {
    let arguments: Vec<OsString> = std::env::args_os().skip(1).collect();
    let [path] = &arguments[..] else {
        eprintln!("usage: carom_lab FILE   (- reads standard input)");
        return ExitCode::from(2);
    };
    match print_outcome(path) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!(
                "{}: {error}",
                if path == "-" { "standard input".into() } else { path.to_string_lossy() }
            );
            ExitCode::from(2)
        }
    }
}

fn print_outcome(path: &OsString) -> Result<(), Box<dyn Error>> {
    let outcome = if path == "-" {
        carom_lab::run(io::stdin().lock())
    } else {
        carom_lab::run(File::open(path)?)
    }?;
    let mut output = BufWriter::new(io::stdout().lock());
    serde_json::to_writer(&mut output, &outcome)?;
    writeln!(output)?;
    Ok(output.flush()?)
}
