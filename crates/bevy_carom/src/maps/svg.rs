//! SVG drawings, by usvg.

use std::collections::HashMap;

use bevy_math::{Rect, Vec2};
use bevy_transform::components::Transform;
use carom_sim::shape::{Cap, Corner, Filling, Nib, Pen, painted};
use usvg::tiny_skia_path::{PathSegment, Point};
use usvg::{ImageHrefResolver, LineCap, LineJoin, Node, Options, Resolvers, Tree, roxmltree};

use super::map::{MapObject, Part, WallMap};
use super::xml;
use crate::common::wall::Wall;

/// The most lines and curves, with every copy that `use` makes.
const MOST_SEGMENTS: usize = 1 << 20;
/// The start of the ids that stand in for missing ones.
const UNNAMED: &str = "carom-unnamed-";

pub(super) fn read(text: &str) -> Result<WallMap, String> {
    xml::scan(text, |_| Ok(()))?;
    let (text, notes) = noted(text)?;
    // Pictures are no walls, and no other file may be opened.
    let image_href = ImageHrefResolver {
        resolve_data: Box::new(|_, _, _, _| None),
        resolve_string: Box::new(|_, _, _| None),
    };
    let resolvers = Resolvers { image_href };
    let options = Options { max_depth: 128, ..Options::default() };
    let tree = Tree::from_str(&text, &options, &resolvers).map_err(|error| error.to_string())?;
    let bounds = Rect::new(0.0, 0.0, tree.size().width(), -tree.size().height());
    let mut map = WallMap { bounds, origin: bounds.center(), ..WallMap::default() };
    let (mut waiting, mut segments) = (Vec::new(), 0);
    waiting.extend(tree.root().children().iter().rev().map(|node| (node, MapObject::default())));
    while let Some((node, mut object)) = waiting.pop() {
        let own = notes.get(node.id());
        object.id =
            Some(node.id()).filter(|id| !id.starts_with(UNNAMED)).unwrap_or_default().to_owned();
        object.name = own.map(|own| own.name.clone()).unwrap_or_default();
        object.classes.splice(..0, own.into_iter().flat_map(|own| own.classes.clone()));
        object.properties.extend(own.into_iter().flat_map(|own| own.properties.clone()));
        match node {
            Node::Group(group) => {
                let names = [core::mem::take(&mut object.name), core::mem::take(&mut object.id)];
                object.layer =
                    names.into_iter().find(|name| !name.is_empty()).unwrap_or(object.layer);
                waiting.extend(group.children().iter().rev().map(|child| (child, object.clone())));
            }
            Node::Path(path) if path.is_visible() => {
                segments += path.data().len();
                if segments > MOST_SEGMENTS {
                    return Err("it has more than a million lines and curves".into());
                }
                map.add(
                    part(path, &object).map_err(|cause| format!("{}: {cause}", object.title()))?,
                )?;
            }
            _ => {}
        }
    }
    Ok(map)
}

/// What each element with an id says that usvg drops, in a text that gives all such elements one.
fn noted(text: &str) -> Result<(String, HashMap<String, MapObject>), String> {
    let options = roxmltree::ParsingOptions { allow_dtd: true, ..Default::default() };
    let document = roxmltree::Document::parse_with_options(text, options)
        .map_err(|error| error.to_string())?;
    let (mut named, mut copied, mut notes) = (String::new(), 0, HashMap::new());
    for element in document.descendants().filter(roxmltree::Node::is_element) {
        let mut note = MapObject::default();
        for attribute in element.attributes() {
            match (attribute.name(), attribute.name().strip_prefix("data-")) {
                ("class", _) => {
                    note.classes = attribute.value().split_whitespace().map(Into::into).collect()
                }
                ("label" | "data-name", _) => note.name = attribute.value().into(),
                (_, Some(name)) => {
                    _ = note.properties.insert(name.replace('-', "_"), attribute.value().into())
                }
                _ => {}
            }
        }
        let place =
            element.attributes().next().map(|first| first.range().start).filter(|&it| it >= copied);
        let id = match (element.attribute("id"), place) {
            (Some(id), _) => id.to_owned(),
            (None, Some(place)) if note != MapObject::default() => {
                named += &format!("{}id=\"{UNNAMED}{place}\" ", &text[copied..place]);
                copied = place;
                format!("{UNNAMED}{place}")
            }
            _ => continue,
        };
        notes.insert(id, note);
    }
    Ok((named + &text[copied..], notes))
}

/// A path, about the middle of its box.
fn part(path: &usvg::Path, object: &MapObject) -> Result<Part, String> {
    let transform = path.abs_transform();
    let area = path.abs_bounding_box().ok_or("its place is not finite")?;
    let middle = 0.5 * Vec2::new(area.left() + area.right(), -area.top() - area.bottom());
    let place = |mut point: Point| {
        transform.map_point(&mut point);
        Vec2::new(point.x, -point.y) - middle
    };
    let mut pen = Pen::default();
    for segment in path.data().segments() {
        match segment {
            PathSegment::MoveTo(to) => pen.move_to(place(to)),
            PathSegment::LineTo(to) => pen.line_to(place(to)),
            PathSegment::QuadTo(control, to) => pen.quadratic_to(place(control), place(to)),
            PathSegment::CubicTo(first, second, to) => {
                pen.cubic_to([first, second].map(place), place(to))
            }
            PathSegment::Close => pen.end(true),
        }
    }
    let (lines, scale) =
        (pen.finish(), (transform.sx * transform.sy - transform.kx * transform.ky).abs().sqrt());
    let filling = path.fill().map(|it| {
        if it.rule() == usvg::FillRule::EvenOdd { Filling::EvenOdd } else { Filling::NonZero }
    });
    let is_thick = object.flag("solid_stroke")? == Some(true);
    let nib = path.stroke().filter(|_| is_thick).map(|stroke| nib(stroke, scale));
    let solid = if filling.is_some() || nib.is_some() {
        painted(lines.clone(), filling, nib)
    } else {
        Ok(Vec::new())
    };
    // A line is filled by default, and that paints nothing. A one-way wall keeps its direction.
    let solid = Some(solid.map_err(|fault| fault.to_string())?).filter(|solid| !solid.is_empty());
    let is_line =
        object.flag("one_way")? == Some(true) || (solid.is_none() && path.stroke().is_some());
    let wall = if is_line { Some(Wall::path(lines).hollow()) } else { solid.map(Wall::path) };
    let object = MapObject { size: Vec2::new(area.width(), area.height()), ..object.clone() };
    Ok(Part {
        object,
        transform: Transform::from_translation(middle.extend(0.0)),
        wall,
        is_wall: true,
    })
}

fn nib(stroke: &usvg::Stroke, scale: f32) -> Nib {
    let cap = match stroke.linecap() {
        LineCap::Butt => Cap::Butt,
        LineCap::Square => Cap::Square,
        LineCap::Round => Cap::Round,
    };
    let corner = match stroke.linejoin() {
        LineJoin::Round => Corner::Round,
        LineJoin::Bevel => Corner::Mitre(1.0),
        LineJoin::Miter | LineJoin::MiterClip => Corner::Mitre(stroke.miterlimit().get()),
    };
    Nib { width: stroke.width().get() * scale, caps: [cap; 2], corner }
}
