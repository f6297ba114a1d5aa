//! Refuses a drawing that is too large, before usvg does any work on it.

use std::collections::HashMap;

use usvg::roxmltree::{Node, NodeId};

use super::notes::Originals;
use crate::maps::xml::DEEPEST;

/// The most lines and curves, with every copy that `use` makes.
pub(super) const MOST_SEGMENTS: usize = 1 << 20;
pub(super) const TOO_MANY_SEGMENTS: &str = "it has more than a million lines and curves";

pub(super) fn check(root: Node, originals: &Originals) -> Result<(), String> {
    segments_in(root, originals, &mut HashMap::new(), 0).map(|_| ()).ok_or(TOO_MANY_SEGMENTS.into())
}

/// A lower bound on the segments that usvg will make from an element, or `None` if that is over the limit.
fn segments_in(
    element: Node,
    originals: &Originals,
    known: &mut HashMap<NodeId, usize>,
    depth: usize,
) -> Option<usize> {
    let text = |name: &str| element.attribute(name).unwrap_or_default();
    let mut count = match element.tag_name().name() {
        "path" => svgtypes::PathParser::from(text("d"))
            .map_while(Result::ok)
            .take(MOST_SEGMENTS + 1)
            .count(),
        "polygon" | "polyline" => {
            svgtypes::PointsParser::from(text("points")).take(MOST_SEGMENTS + 1).count()
        }
        "rect" | "circle" | "ellipse" => 5,
        "line" => 2,
        _ => 0,
    };
    if let Some(original) = originals.of(element).filter(|_| depth < 2 * DEEPEST) {
        // An element that is met again while it is being counted is a clone of itself. usvg leaves that out.
        if !known.contains_key(&original.id()) {
            known.insert(original.id(), 0);
            let own = segments_in(original, originals, known, depth + 1)?;
            known.insert(original.id(), own);
        }
        count += known[&original.id()];
    }
    let is_drawn = |it: &Node| {
        it.is_element()
            && depth < 2 * DEEPEST
            && !["defs", "symbol"].contains(&it.tag_name().name())
    };
    for child in element.children().filter(is_drawn) {
        count +=
            segments_in(child, originals, known, depth + 1).filter(|_| count <= MOST_SEGMENTS)?;
    }
    (count <= MOST_SEGMENTS).then_some(count)
}
