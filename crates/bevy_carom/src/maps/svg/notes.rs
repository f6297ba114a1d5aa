//! Keeps what usvg drops: the classes, labels and `data-` attributes of elements, and the ids of clones.
//!
//! These make up an element's *note*. Each element with a note is put between two *marks*, which are empty groups with
//! numbers in their transforms. usvg keeps the marks in order, and copies them with each clone.

use std::collections::HashMap;

use usvg::Group;
use usvg::roxmltree::{Document, Node};

use crate::maps::map::MapObject;

const SVG: &str = "http://www.w3.org/2000/svg";
/// A style that stops any style sheet from changing a mark.
const UNSTYLED: &str = "display:inline!important;transform-origin:0 0!important;filter:none!important;mask:none!important;clip-path:none!important";
/// An attribute that stands in for `:first-child`.
const FIRST: &str = "carom-first";
/// The skew that identifies a mark. No real drawing has this skew.
const SIGN: f32 = 7919.0;
/// The marks of these elements go inside them, so that a clone of the element has the marks too.
const CONTAINERS: [&str; 5] = ["svg", "g", "a", "symbol", "marker"];
const OTHERS: [&str; 9] =
    ["path", "rect", "circle", "ellipse", "line", "polyline", "polygon", "use", "switch"];

/// The id, label, classes and properties of an element.
#[derive(Clone, Default)]
struct Note {
    own: MapObject,
    is_group: bool,
    is_clone: bool,
    /// The id of the element's node or, for a clone, of the original at the end of its chain of clones.
    original: usize,
}

pub(super) struct Notes {
    marked: Vec<Note>,
    /// The notes of elements that come from an XML entity, by id. Such elements cannot be marked.
    unmarked: HashMap<String, Note>,
}

/// Rewrites a style sheet so that its selectors still match when there is a mark between each pair of siblings.
fn allowing_for_marks(sheet: &str) -> String {
    let rule = |rule: &str| {
        let (selectors, rest) = rule.split_at(rule.rfind('{').unwrap_or(0));
        selectors.replace(":first-child", &format!("[{FIRST}]")).replace('+', " + * + ") + rest
    };
    sheet.split_inclusive('}').map(rule).collect()
}

/// Finds the element that a `use` is a clone of.
pub(super) struct Originals<'a>(HashMap<&'a str, Node<'a, 'a>>);

impl<'a> Originals<'a> {
    pub fn new(document: &'a Document<'a>) -> Self {
        Self(
            document
                .descendants()
                .rev()
                .filter_map(|node| Some((node.attribute("id")?, node)))
                .collect(),
        )
    }

    pub fn of(&self, clone: Node) -> Option<Node<'a, 'a>> {
        let link = clone
            .attributes()
            .find(|it| it.name() == "href")
            .filter(|_| clone.tag_name().name() == "use")?;
        self.0.get(link.value().trim().strip_prefix('#')?).copied()
    }
}

fn is_container(element: Node) -> bool {
    CONTAINERS.contains(&element.tag_name().name())
}

fn said_by(element: Node) -> MapObject {
    let mut own = MapObject::default();
    for attribute in element.attributes() {
        match (attribute.name(), attribute.name().strip_prefix("data-")) {
            ("id", _) => own.id = attribute.value().into(),
            ("class", _) => {
                own.classes = attribute.value().split_whitespace().map(Into::into).collect()
            }
            ("label" | "data-name", _) => own.name = attribute.value().into(),
            (_, Some(name)) => {
                _ = own.properties.insert(name.replace('-', "_"), attribute.value().into())
            }
            _ => {}
        }
    }
    own
}

/// The note of an element. A clone inherits the note of its original, and the clone's own properties win.
fn note_of(element: Node, originals: &Originals) -> Note {
    let (mut own, mut last) = (said_by(element), element);
    for original in core::iter::successors(originals.of(element), |&it| originals.of(it))
        .take(crate::maps::xml::DEEPEST)
    {
        let MapObject { id, name, classes, mut properties, .. } = said_by(original);
        properties.append(&mut own.properties);
        own.groups.extend([name, id].into_iter().filter(|it| !it.is_empty()));
        (own.properties, last) = (properties, original);
        own.classes.extend(classes);
    }
    let is_group = is_container(last) || last.tag_name().name() == "switch";
    Note { own, is_group, is_clone: last != element, original: last.id().get_usize() }
}

/// Writes a document's text again, with marks.
struct Marker<'a> {
    source: &'a str,
    originals: &'a Originals<'a>,
    copied: usize,
    text: String,
    notes: Vec<Note>,
    /// Whether a style sheet has a selector that depends on siblings.
    counts_siblings: bool,
}

impl Marker<'_> {
    fn insert(&mut self, place: usize, text: &str) {
        self.text.extend([&self.source[self.copied..place], text]);
        self.copied = place;
    }

    /// Inserts a mark. One mark may end a note and begin the next, since usvg accepts only a million elements.
    fn mark(&mut self, place: usize, ends: bool, begins: Option<Note>) {
        let number = begins.map_or(0, |note| {
            self.notes.push(note);
            self.notes.len()
        });
        // The mark is an `a` element: usvg treats that as a group, and few style sheets have a rule for it.
        let style = format!(
            "{UNSTYLED};transform:matrix(1 0 {SIGN} 1 {number} {})!important",
            u8::from(ends)
        );
        self.insert(place, &format!(r#"<a xmlns="{SVG}" style="{style}"/>"#));
    }

    fn mark_all_in(&mut self, parent: Node) {
        let range = parent.range();
        let tag_end = parent.attributes().next_back().map_or(range.start, |last| last.range().end);
        let (Some(start), Some(end)) =
            (self.source[tag_end..range.end].find('>'), self.source[range.clone()].rfind("</"))
        else {
            return;
        };
        if self.counts_siblings && parent.has_tag_name("style") {
            self.insert(
                tag_end + start + 1,
                &allowing_for_marks(&self.source[tag_end + start + 1..range.start + end]),
            );
            self.copied = range.start + end;
            return;
        }
        let note = Some(note_of(parent, self.originals)).filter(|it| {
            is_container(parent) && (it.own != MapObject::default() || self.notes.is_empty())
        });
        let (is_marked, mut open_until) = (note.is_some(), None);
        if is_marked {
            self.mark(tag_end + start + 1, false, note);
        }
        // Skip children that come from an XML entity, since their text is elsewhere in the file.
        for child in
            parent.children().filter(|it| it.is_element() && range.contains(&it.range().start))
        {
            let note = OTHERS
                .contains(&child.tag_name().name())
                .then(|| note_of(child, self.originals))
                .filter(|it| it.own != MapObject::default());
            let (was_open, is_noted) = (open_until.take().is_some(), note.is_some());
            // A `switch` draws only one child, so there a child and its marks are wrapped in one element.
            let is_wrapped = is_noted && parent.tag_name().name() == "switch";
            if is_wrapped {
                let tests = child.attributes().filter(|it| {
                    it.name().starts_with("required") || it.name() == "systemLanguage"
                });
                let tests: Vec<_> = tests.map(|it| &self.source[it.range()]).collect();
                self.insert(
                    child.range().start,
                    &format!(r#"<a xmlns="{SVG}" {}>"#, tests.join(" ")),
                );
            }
            let is_first = self.counts_siblings && child.prev_sibling_element().is_none();
            if was_open
                || is_noted
                || (self.counts_siblings && !is_first && parent.tag_name().name() != "switch")
            {
                self.mark(child.range().start, was_open, note);
            }
            if is_first {
                let name = self.source[child.range()]
                    .find(|it: char| it.is_whitespace() || "/>".contains(it));
                self.insert(child.range().start + name.unwrap_or(0), &format!(r#" {FIRST}="" "#));
            }
            self.mark_all_in(child);
            if is_wrapped {
                self.mark(child.range().end, true, None);
                self.insert(child.range().end, "</a>");
            } else if is_noted {
                open_until = Some(child.range().end);
            }
        }
        for place in open_until.into_iter().chain(is_marked.then_some(range.start + end)) {
            self.mark(place, true, None);
        }
    }
}

/// The notes that have begun and not ended at the current node of usvg's tree, each with all that it inherits.
#[derive(Default)]
pub(super) struct Open(Vec<(MapObject, usize)>);

impl Open {
    fn begin(&mut self, note: &Note) {
        let (outer, original) = self.0.last().cloned().unwrap_or_default();
        // The note of a clone already includes the note of its original.
        self.0.push((
            if original == note.original { outer } else { note.within(outer, self.0.is_empty()) },
            note.original,
        ));
    }

    pub fn end_if(&mut self, ends: bool) {
        self.0.truncate(self.0.len().saturating_sub(ends.into()));
    }
    /// The object for a shape at the current node. `None` before the first mark, where there is only the
    /// page's background.
    pub fn object(&self) -> Option<&MapObject> {
        self.0.last().map(|it| &it.0)
    }
}

impl Notes {
    /// Returns the notes of a document, and the document's text with marks inserted.
    pub fn take(document: &Document, originals: &Originals) -> (Self, String) {
        let source = document.input_text();
        let mut sheets = document
            .descendants()
            .filter(|it| it.has_tag_name("style"))
            .map(|it| &source[it.range()]);
        let counts_siblings = sheets.any(|sheet| allowing_for_marks(sheet) != sheet);
        let mut marker = Marker {
            source,
            originals,
            copied: 0,
            text: String::new(),
            notes: Vec::new(),
            counts_siblings,
        };
        marker.mark_all_in(document.root_element());
        marker.insert(source.len(), "");
        let in_entities = originals
            .0
            .iter()
            .filter(|it| it.1.range().start < document.root_element().range().start);
        let unmarked =
            in_entities.map(|(&id, &element)| (id.into(), note_of(element, originals))).collect();
        (Self { marked: marker.notes, unmarked }, marker.text)
    }

    /// Begins the note of a node that could not be marked. Returns whether the node has such a note.
    pub fn enter(&self, id: &str, open: &mut Open) -> bool {
        self.unmarked.get(id).map(|note| open.begin(note)).is_some()
    }

    /// If `group` is a mark, ends and begins notes as the mark says. Returns whether it is a mark.
    pub fn pass(&self, group: &Group, open: &mut Open) -> bool {
        let numbers = group.transform();
        if numbers.kx != SIGN || group.has_children() {
            return false;
        }
        open.end_if(numbers.ty > 0.0);
        if let Some(note) =
            (numbers.tx as usize).checked_sub(1).and_then(|index| self.marked.get(index))
        {
            open.begin(note);
        }
        true
    }
}

impl Note {
    fn within(&self, mut outer: MapObject, is_root: bool) -> MapObject {
        let MapObject { id, name, classes, groups, properties, .. } = self.own.clone();
        let names = [name.clone(), id.clone()]
            .into_iter()
            .filter(|it| !it.is_empty() && (self.is_group || self.is_clone));
        outer.layer = names.clone().next().filter(|_| !is_root).unwrap_or(outer.layer);
        outer.groups.splice(..0, names.chain(groups));
        outer.add_classes(classes);
        outer.properties.extend(properties);
        if self.is_group { outer } else { MapObject { id, name, ..outer } }
    }
}
