//! Reads Tiled's two formats, XML and JSON, into one kind of tree, which uses the XML's tag names.

use std::collections::BTreeMap;

use bevy_math::DVec2;
use quick_xml::events::{BytesStart, Event};
use serde_json::value::RawValue;

use crate::maps::map::{MOST_OBJECTS, TOO_MANY_OBJECTS};
use crate::maps::xml;

const MOST_ELEMENTS: usize = 1 << 22;
const TOO_MANY_ELEMENTS: &str = "it has more than four million elements";

/// A node of the tree. The contents of the XML's `properties` and `data` elements are moved up to their
/// parent, as in the JSON format.
#[derive(Clone, Debug, Default)]
pub(super) struct Element {
    pub tag: String,
    pub attributes: Vec<(String, String)>,
    pub children: Vec<Element>,
    pub text: String,
}

impl Element {
    pub fn parse(text: &str) -> Result<Self, String> {
        let is_json = text.trim_start().starts_with('{');
        // Counting strings is far quicker than parsing. In JSON only a map object has a `rotation`.
        let (objects, elements) = if is_json {
            (text.matches("\"rotation\"").count(), text.matches('{').count())
        } else {
            (text.matches("<object ").count(), xml::count_elements(text))
        };
        match is_json {
            _ if objects > MOST_OBJECTS => Err(TOO_MANY_OBJECTS.into()),
            _ if elements > MOST_ELEMENTS => Err(TOO_MANY_ELEMENTS.into()),
            true => from_json("", text, 0).map_err(|error| error.to_string()),
            false => from_xml(text),
        }
    }

    fn new(tag: &str) -> Self {
        Self { tag: tag.into(), ..Self::default() }
    }

    /// An attribute, which is empty if it is not there.
    pub fn get(&self, name: &str) -> &str {
        self.attributes.iter().find(|it| it.0 == name).map_or("", |it| &it.1)
    }

    pub fn is(&self, name: &str) -> bool {
        matches!(self.get(name), "1" | "true")
    }

    /// An attribute as a number, which is zero if it is not there.
    pub fn number<T: core::str::FromStr + Default>(&self, name: &str) -> Result<T, String> {
        // Scripts may write a whole number with a decimal point.
        match self.get(name).trim().trim_end_matches(".0") {
            "" => Ok(T::default()),
            text => text
                .parse()
                .map_err(|_| format!("a `{name}` of `{text}` is not a number, or is out of range")),
        }
    }

    pub fn vector(&self, names: [&str; 2]) -> Result<DVec2, String> {
        let vector = DVec2::new(self.number(names[0])?, self.number(names[1])?);
        vector
            .is_finite()
            .then_some(vector)
            .ok_or_else(|| format!("a `{}` or `{}` is NaN or infinite", names[0], names[1]))
    }

    pub fn all<'a>(&'a self, tag: &'a str) -> impl DoubleEndedIterator<Item = &'a Self> {
        self.children.iter().filter(move |child| child.tag == tag)
    }

    pub fn child<'a>(&'a self, tag: &'a str) -> Option<&'a Self> {
        self.all(tag).next()
    }

    /// Visits this element and all its descendants.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        visit(self);
        self.children.iter().for_each(|child| child.walk(visit));
    }
}

fn from_xml(text: &str) -> Result<Element, String> {
    let opened = |start: &BytesStart| -> Result<Element, quick_xml::Error> {
        let mut element = Element::new(&String::from_utf8_lossy(start.name().as_ref()));
        for attribute in start.attributes().with_checks(false) {
            let attribute = attribute?;
            element.attributes.push((
                String::from_utf8_lossy(attribute.key.as_ref()).into(),
                attribute.unescape_value()?.into(),
            ));
        }
        Ok(element)
    };
    let (mut inner, mut outer) = (Element::default(), Vec::new());
    xml::scan(text, |event| {
        match event {
            Event::Start(start) | Event::Empty(start) => outer
                .push(core::mem::replace(&mut inner, opened(start).map_err(|it| it.to_string())?)),
            Event::Text(text) if !text.iter().all(u8::is_ascii_whitespace) => {
                inner.text += &text.unescape().map_err(|it| it.to_string())?
            }
            Event::CData(text) => inner.text += &String::from_utf8_lossy(text),
            _ => {}
        }
        if let Some(owner) =
            matches!(event, Event::End(_) | Event::Empty(_)).then(|| outer.pop()).flatten()
        {
            let mut closed = core::mem::replace(&mut inner, owner);
            if closed.tag == "properties" || closed.tag == "data" {
                inner.attributes.append(&mut closed.attributes);
                inner.children.append(&mut closed.children);
                inner.text += &closed.text;
            } else {
                inner.children.push(closed);
            }
        }
        Ok(())
    })?;
    inner.children.into_iter().next().ok_or("it is neither XML nor JSON".into())
}

/// The text of a JSON value that is not a list or an object. A string is unquoted, and any other value
/// is left as it was written.
fn scalar(json: &str) -> serde_json::Result<String> {
    if json.starts_with('"') { serde_json::from_str(json) } else { Ok(json.into()) }
}

fn fields(json: &str, depth: usize) -> serde_json::Result<BTreeMap<String, &RawValue>> {
    if depth > xml::DEEPEST {
        return Err(serde::de::Error::custom(format!(
            "it is nested more than {} deep",
            xml::DEEPEST
        )));
    }
    serde_json::from_str(json)
}

/// Each level of nesting is parsed only when it is reached, so that a layer's cells stay as text.
fn from_json(tag: &str, json: &str, depth: usize) -> serde_json::Result<Element> {
    let mut element = Element::new(tag);
    for (key, value) in fields(json, depth)? {
        let (json, children) = (value.get(), &mut element.children);
        let each = |tag: &str| {
            let items: Vec<&RawValue> = serde_json::from_str(json)?;
            items
                .into_iter()
                .map(|item| from_json(tag, item.get(), depth + 1))
                .collect::<serde_json::Result<Vec<_>>>()
        };
        match (key.as_str(), json.as_bytes()[0]) {
            ("data", b'[') => element.text = json[1..json.len() - 1].into(),
            ("data", _) => element.text = scalar(json)?,
            ("layers", b'[') => children.extend(each("")?),
            ("tilesets" | "tiles" | "objects" | "chunks", b'[') => {
                children.extend(each(&key[..key.len() - 1])?)
            }
            ("properties", b'[') => children.extend(each("property")?),
            ("value", b'[') => children.extend(each("item")?),
            ("properties" | "value", b'{') => children.extend(members(json, depth + 1)?),
            // Before Tiled 1.2, tiles were listed by their ids.
            ("tiles" | "tileproperties", b'{') => {
                for (id, tile) in fields(json, depth)? {
                    let mut tile = if key == "tiles" {
                        from_json("tile", tile.get(), depth + 1)?
                    } else {
                        Element {
                            children: members(tile.get(), depth + 1)?,
                            ..Element::new("tile")
                        }
                    };
                    tile.attributes.push(("id".into(), id));
                    children.push(tile);
                }
            }
            ("polygon" | "polyline", b'[') => {
                let points: Vec<_> = each("")?
                    .iter()
                    .map(|point| format!("{},{}", point.get("x"), point.get("y")))
                    .collect();
                children.push(Element {
                    attributes: vec![("points".into(), points.join(" "))],
                    ..Element::new(&key)
                });
            }
            ("ellipse" | "capsule" | "point", b't') => children.push(Element::new(&key)),
            ("object" | "objectgroup" | "tileset" | "tileoffset" | "grid" | "text", b'{') => {
                children.push(from_json(&key, json, depth + 1)?)
            }
            (_, b'[' | b'{' | b'n') => {}
            _ => element.attributes.push((key, scalar(json)?)),
        }
    }
    // For all other elements, `type` is the tag and not a class.
    if !["object", "tile", "property", "item"].contains(&tag) {
        let own = if tag.is_empty() {
            element.get("type").replace("tilelayer", "layer")
        } else {
            tag.into()
        };
        element.attributes.retain(|it| it.0 != "type");
        element.tag = own;
    }
    Ok(element)
}

/// The members of a class, as properties.
fn members(json: &str, depth: usize) -> serde_json::Result<Vec<Element>> {
    let member = |(name, value): (String, &RawValue)| {
        let mut property = from_json("property", &format!(r#"{{"value":{value}}}"#), depth)?;
        property.attributes.push(("name".into(), name));
        Ok(property)
    };
    fields(json, depth)?.into_iter().map(member).collect()
}
