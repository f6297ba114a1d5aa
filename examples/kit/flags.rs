//! The command line.

use std::ffi::OsString;
use std::path::PathBuf;

use thiserror::Error;

pub const USAGE: &str = "Flags:
  --demo             the game plays itself
  --screenshot FILE  save a PNG picture and exit
  --steps N          run exactly N fixed steps before the picture (default 0)
  --frames N         save N numbered pictures, three steps apart
  --help             show this text";

#[derive(Debug, Default, PartialEq)]
pub struct Flags {
    pub help: bool,
    pub demo: bool,
    pub screenshot: Option<PathBuf>,
    pub steps: Option<u32>,
    pub frames: Option<u32>,
}

#[derive(Debug, Error, PartialEq)]
pub enum BadFlag {
    #[error("unknown flag {0:?}")]
    Unknown(OsString),
    #[error("{0} needs a value")]
    NoValue(&'static str),
    #[error("--screenshot needs a file name that ends in .png, not {0:?}")]
    NotPng(PathBuf),
    #[error("{0} needs a whole number from 0 to 4294967295, not {1:?}")]
    NotACount(&'static str, OsString),
    #[error("{0} needs --screenshot")]
    Alone(&'static str),
}

impl Flags {
    pub fn parse(mut words: impl Iterator<Item = OsString>) -> Result<Self, BadFlag> {
        let mut flags = Self::default();
        while let Some(word) = words.next() {
            match word.to_str() {
                Some("--help" | "-h") => flags.help = true,
                Some("--demo") => flags.demo = true,
                Some("--screenshot") => {
                    let file = PathBuf::from(words.next().ok_or(BadFlag::NoValue("--screenshot"))?);
                    if !file.extension().is_some_and(|end| end.eq_ignore_ascii_case("png")) {
                        return Err(BadFlag::NotPng(file));
                    }
                    flags.screenshot = Some(file);
                }
                Some("--steps") => flags.steps = Some(count("--steps", words.next())?),
                Some("--frames") => flags.frames = Some(count("--frames", words.next())?),
                _ => return Err(BadFlag::Unknown(word)),
            }
        }
        let counts = flags.steps.map(|_| "--steps").or(flags.frames.map(|_| "--frames"));
        match counts {
            Some(flag) if flags.screenshot.is_none() => Err(BadFlag::Alone(flag)),
            _ => Ok(flags),
        }
    }
}

fn count(flag: &'static str, value: Option<OsString>) -> Result<u32, BadFlag> {
    let value = value.ok_or(BadFlag::NoValue(flag))?;
    let count = value.to_str().and_then(|text| text.parse().ok());
    count.ok_or(BadFlag::NotACount(flag, value))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str) -> Result<Flags, BadFlag> {
        Flags::parse(line.split_whitespace().map(OsString::from))
    }

    #[test]
    fn flags_come_in_any_order() {
        let all = Flags {
            help: false,
            demo: true,
            screenshot: Some("a.png".into()),
            steps: Some(7),
            frames: Some(2),
        };
        assert_eq!(parse("--steps 7 --frames 2 --demo --screenshot a.png"), Ok(all));
        assert_eq!(parse(""), Ok(Flags::default()));
    }

    #[test]
    fn each_mistake_is_named() {
        assert_eq!(parse("--dem"), Err(BadFlag::Unknown("--dem".into())));
        assert_eq!(parse("--screenshot"), Err(BadFlag::NoValue("--screenshot")));
        assert_eq!(parse("--screenshot --demo"), Err(BadFlag::NotPng("--demo".into())));
        assert_eq!(
            parse("--screenshot a.png --steps -1"),
            Err(BadFlag::NotACount("--steps", "-1".into()))
        );
        assert_eq!(parse("--steps 3"), Err(BadFlag::Alone("--steps")));
        assert_eq!(parse("--frames 3"), Err(BadFlag::Alone("--frames")));
    }
}
