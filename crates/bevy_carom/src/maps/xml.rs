//! A first pass over XML, which refuses nesting so deep that it would overflow the stack of a recursive parser.

use quick_xml::Reader;
use quick_xml::events::Event;

pub(super) const DEEPEST: usize = 64;

/// An upper bound on the number of elements, counted without parsing.
pub(super) fn count_elements(text: &str) -> usize {
    text.matches('<').count() - text.matches("</").count()
}

/// Visits each XML event, and adds the line number to any error.
pub(super) fn scan(
    text: &str,
    mut visit: impl FnMut(&Event) -> Result<(), String>,
) -> Result<(), String> {
    let (mut reader, mut depth) = (Reader::from_str(text), 0_usize);
    loop {
        let step = reader.read_event().map_err(|error| error.to_string()).and_then(|event| {
            depth = (depth + usize::from(matches!(event, Event::Start(_))))
                .saturating_sub(matches!(event, Event::End(_)).into());
            match event {
                _ if depth > DEEPEST => {
                    Err(format!("its elements are nested more than {DEEPEST} deep"))
                }
                Event::Eof if depth > 0 => Err("it ends before its elements do".into()),
                Event::Eof => Ok(true),
                _ => visit(&event).map(|()| false),
            }
        });
        let line = || {
            1 + text.bytes().take(reader.buffer_position()).filter(|&byte| byte == b'\n').count()
        };
        if step.map_err(|cause| format!("line {}: {cause}", line()))? {
            return Ok(());
        }
    }
}
