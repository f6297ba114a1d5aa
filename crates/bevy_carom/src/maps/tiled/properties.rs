//! Classes and custom properties, as text.

use std::collections::BTreeMap;

use super::document::Element;
use crate::maps::map::MapObject;

/// Adds an element's class and properties to `object`, on top of those that it inherits.
pub(super) fn refined(mut object: MapObject, element: &Element) -> MapObject {
    // Only Tiled 1.9 wrote the class of an object or a tile as `class`.
    let class = element
        .attributes
        .iter()
        .find(|it| (it.0 == "class" || it.0 == "type") && !it.1.is_empty());
    object.add_classes(class.map(|it| it.1.clone()));
    add_properties(&mut object.properties, element);
    object
}

/// The members of a class count as properties too.
fn add_properties(all: &mut BTreeMap<String, String>, owner: &Element) {
    owner.all("property").for_each(|class| add_properties(all, class));
    all.extend(
        owner.all("property").map(|property| (property.get("name").into(), text_of(property))),
    );
}

fn text_of(property: &Element) -> String {
    match (property.get("type"), property.get("value")) {
        ("class", _) => property.get("propertytype").into(),
        ("list", _) => property.all("item").map(text_of).collect::<Vec<_>>().join(","),
        ("object", "0") => String::new(),
        // Tiled puts the alpha first.
        ("color", value) if value.is_ascii() && value.len() == 9 => {
            format!("#{}{}", &value[3..], &value[1..3])
        }
        ("color", value) if value.len() == 7 => format!("{value}ff"),
        (_, "") => property.text.clone(),
        (_, value) => value.into(),
    }
}
