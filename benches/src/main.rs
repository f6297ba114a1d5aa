//! Runs the chosen workloads, and prints their tables.

use carom_benches::options::Options;
use carom_benches::report::Report;
use carom_benches::workloads::WORKLOADS;
use std::process::ExitCode;

fn main() -> ExitCode {
    let options = match Options::parse(std::env::args().skip(1)) {
        Ok(options) => options,
        Err(error) => {
            eprintln!("{error}\n\n{}", Options::usage());
            return ExitCode::from(2);
        }
    };
    let mut report = Report::default();
    for (name, run) in WORKLOADS {
        if options.chooses(name) {
            run(&options, &mut report);
        }
    }
    report.exit_code()
}
