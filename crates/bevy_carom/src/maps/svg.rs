//! Reads SVG drawings with usvg.

mod notes;
mod paint;
mod size;

use bevy_math::{Rect, Vec2};
use carom_sim::fault::Fault;
use carom_sim::shape::{self, Contour, Join};
use usvg::{
    ClipPath, Group, ImageHrefResolver, Node, Options, Resolvers, Transform, Tree, roxmltree,
};

use self::notes::{Notes, Open, Originals};
use self::paint::Painting;
use self::size::{MOST_SEGMENTS, TOO_MANY_SEGMENTS};
use super::map::{MapObject, Part, WallMap};
use super::properties::Properties;
use super::xml;

/// A clip is intersected with each shape under it. This many points of the clip then cost about as much as one curve.
const CLIP_SHARE: usize = 8;
/// Dashes are measured along a curve to a tolerance of half a unit divided by this number.
const DASH_FINENESS: f32 = 50.0;
/// usvg's own limit.
const MOST_ELEMENTS: usize = 1_000_000;

pub(super) fn read(text: &str) -> Result<WallMap, String> {
    if xml::count_elements(text) > MOST_ELEMENTS {
        return Err("it has more than a million elements".into());
    }
    xml::scan(text, |_| Ok(()))?;
    let mut map = WallMap::default();
    let (notes, text) = {
        let options = roxmltree::ParsingOptions { allow_dtd: true, ..Default::default() };
        let document = roxmltree::Document::parse_with_options(text, options)
            .map_err(|error| error.to_string())?;
        let originals = Originals::new(&document);
        size::check(document.root_element(), &originals)?;
        report_what_is_left_out(&document, &mut map);
        Notes::take(&document, &originals)
    };
    // Images are not walls, and no other file may be opened.
    let image_href = ImageHrefResolver {
        resolve_data: Box::new(|_, _, _, _| None),
        resolve_string: Box::new(|_, _, _| None),
    };
    let options = Options { max_depth: 128, ..Options::default() };
    let tree = Tree::from_str(&text, &options, &Resolvers { image_href })
        .map_err(|error| error.to_string())?;
    let (bounds, segments) =
        (Rect::new(0.0, 0.0, tree.size().width(), -tree.size().height()), segments_in(tree.root()));
    let mut reader = Reader {
        notes,
        open: Open::default(),
        segments: 0,
        map: WallMap { bounds, origin: bounds.center(), ..map },
    };
    reader.spend(segments)?;
    reader.read_group(
        tree.root(),
        View { transform: Transform::identity(), clip: None, is_seen: true, is_masked: false },
    )?;
    Ok(reader.map)
}

/// Warns about the things that usvg skips silently.
fn report_what_is_left_out(document: &roxmltree::Document, map: &mut WallMap) {
    let has_thick_strokes =
        ["solid_stroke", "solid-stroke"].iter().any(|it| document.input_text().contains(it));
    for element in document.descendants() {
        let has = |test: fn(&str, &str) -> bool| {
            element.attributes().any(|it| test(it.name(), it.value().trim()))
        };
        let cause = match element.tag_name().name() {
            "use" if has(|name, value| name == "href" && !value.starts_with('#')) => {
                "it is a clone from another file, and is left out"
            }
            "clipPath" if element.children().any(|it| it.has_tag_name("text")) => {
                "text in a clip path hides all that it clips: turn it into paths"
            }
            _ if has_thick_strokes && has(|_, value| value.contains("non-scaling-stroke")) => {
                "a `solid_stroke` is scaled with its shape, whatever its `vector-effect`"
            }
            _ => continue,
        };
        let id = element.attribute("id").unwrap_or(element.tag_name().name());
        map.warn(&MapObject { id: id.into(), ..MapObject::default() }, cause);
    }
}

/// The number of path segments in a group. Markers and arcs expand to more segments than the file has.
fn segments_in(group: &Group) -> usize {
    let of = |node: &Node| match node {
        Node::Group(group) => segments_in(group),
        Node::Path(path) => path.data().len(),
        _ => 0,
    };
    group.children().iter().map(of).sum()
}

/// The combined effect on a path of the groups that contain it. usvg's `abs_transform` is wrong inside some symbols, so
/// the transform is accumulated here.
#[derive(Clone, Copy)]
struct View<'a> {
    transform: Transform,
    /// The area of the page that the clips of all those groups leave visible.
    clip: Option<&'a [Contour]>,
    is_seen: bool,
    is_masked: bool,
}

struct Reader {
    notes: Notes,
    open: Open,
    segments: usize,
    map: WallMap,
}

fn text(fault: Fault) -> String {
    fault.to_string()
}

fn within(area: Vec<Contour>, other: Option<&[Contour]>) -> Result<Vec<Contour>, String> {
    let Some(other) = other else { return Ok(area) };
    shape::combine(&area, other, Join::Overlap).map_err(text)
}

impl Reader {
    fn spend(&mut self, segments: usize) -> Result<(), String> {
        self.segments = self.segments.saturating_add(segments);
        if self.segments <= MOST_SEGMENTS { Ok(()) } else { Err(TOO_MANY_SEGMENTS.into()) }
    }

    fn read_group(&mut self, group: &Group, outer: View) -> Result<(), String> {
        let transform = outer.transform.pre_concat(group.transform());
        let clip = group
            .clip_path()
            .map(|clip| within(self.left_by(clip, transform)?, outer.clip))
            .transpose()?;
        let is_seen = outer.is_seen && group.opacity().get() > 0.0;
        let view = View {
            transform,
            clip: clip.as_deref().or(outer.clip),
            is_seen,
            is_masked: outer.is_masked || group.mask().is_some(),
        };
        for node in group.children() {
            let has_entered = self.notes.enter(node.id(), &mut self.open);
            match node {
                Node::Group(group) if !self.notes.pass(group, &mut self.open) => {
                    self.read_group(group, view)?
                }
                Node::Path(path) => {
                    let Some(object) = self.open.object().cloned() else { continue };
                    let part = self
                        .part(path, &object, view)
                        .map_err(|cause| format!("{}: {cause}", object.title()))?;
                    if view.is_masked && part.as_ref().is_some_and(|it| it.is_wall) {
                        self.map.warn(
                            &object,
                            "its mask is ignored, so all of it blocks: use a clip instead",
                        );
                    }
                    part.map(|part| self.map.add(part)).transpose()?;
                }
                _ => {}
            }
            self.open.end_if(has_entered);
        }
        Ok(())
    }

    /// The area of the page that a clip leaves visible.
    fn left_by(&mut self, clip: &ClipPath, transform: Transform) -> Result<Vec<Contour>, String> {
        let own = self.covered_by(clip.root(), transform.pre_concat(clip.transform()))?;
        within(
            own,
            clip.clip_path().map(|other| self.left_by(other, transform)).transpose()?.as_deref(),
        )
    }

    fn covered_by(&mut self, group: &Group, outer: Transform) -> Result<Vec<Contour>, String> {
        let (transform, mut all) = (outer.pre_concat(group.transform()), Vec::new());
        for node in group.children() {
            match node {
                Node::Group(group) => all.extend(self.covered_by(group, transform)?),
                Node::Path(path) => {
                    self.spend(path.data().len())?;
                    let filling = path.fill().map_or(shape::Filling::NonZero, paint::filling);
                    all.extend(
                        shape::fill(&paint::lines(path.data(), transform, Vec2::ZERO), filling)
                            .map_err(text)?,
                    );
                }
                _ => {}
            }
        }
        let all = shape::fill(&all, shape::Filling::NonZero).map_err(text)?;
        within(
            all,
            group.clip_path().map(|clip| self.left_by(clip, transform)).transpose()?.as_deref(),
        )
    }

    /// Turns a path into a part, with its origin at the middle of the path's bounds. An invisible path is not a wall,
    /// unless a property asks for one.
    fn part(
        &mut self,
        path: &usvg::Path,
        object: &MapObject,
        view: View,
    ) -> Result<Option<Part>, String> {
        let is_bare = path.fill().is_none() && path.stroke().is_none();
        if !(path.is_visible() || (is_bare && Properties::of(object, false)?.has_wall)) {
            return Ok(None);
        }
        let bounds = path
            .data()
            .clone()
            .transform(view.transform)
            .and_then(|it| it.compute_tight_bounds())
            .ok_or("its place is not finite")?;
        let middle =
            0.5 * Vec2::new(bounds.left() + bounds.right(), -bounds.top() - bounds.bottom());
        let fill =
            path.fill().filter(|it| view.is_seen && paint::is_seen(it.paint(), it.opacity()));
        let stroke =
            path.stroke().filter(|it| view.is_seen && paint::is_seen(it.paint(), it.opacity()));
        let is_seen = fill.is_some() || stroke.is_some();
        let [is_thick, is_one_way] =
            [object.flag("solid_stroke")?, object.flag("one_way")?].map(|it| it == Some(true));
        let is_flat = bounds.width() == 0.0 || bounds.height() == 0.0 || path.data().len() == 2;
        let dashed = self.dashed(path, stroke.filter(|_| fill.is_none() || is_flat || is_thick))?;
        let clip: Option<Vec<_>> =
            view.clip.map(|clip| super::tiles::moved(clip, -middle).collect());
        self.spend(
            clip.iter().flatten().map(|it| it.points.len().saturating_sub(4)).sum::<usize>()
                / CLIP_SHARE,
        )?;

        let whole = Painting {
            path: path.data(),
            transform: view.transform,
            middle,
            clip: clip.as_deref(),
            filling: path.fill().map(paint::filling).or(is_bare.then_some(shape::Filling::NonZero)),
            line: (is_bare || path.stroke().is_some()).then_some(path.data()),
            band: path.stroke().filter(|_| is_thick),
            is_one_way,
        };
        let seen = Painting {
            filling: fill.map(paint::filling),
            line: stroke.map(|_| dashed.as_ref().unwrap_or(path.data())),
            band: stroke.filter(|_| is_thick),
            ..whole
        };
        let differs = is_seen && (dashed.is_some() || seen.filling != whole.filling);
        let (wall, area) = (
            if is_seen { &seen } else { &whole }.wall().map_err(text)?,
            if differs { whole.wall().map_err(text)? } else { None },
        );
        let object =
            MapObject { size: Vec2::new(bounds.width(), bounds.height()), ..object.clone() };
        let transform = bevy_transform::components::Transform::from_translation(middle.extend(0.0));
        Ok(Some(Part {
            facing: paint::facing(view.transform),
            area,
            ..Part::new(object, transform, wall, is_seen)
        }))
    }

    /// The dashes of a path, if its stroke has any and is itself the wall.
    fn dashed(
        &mut self,
        path: &usvg::Path,
        stroke: Option<&usvg::Stroke>,
    ) -> Result<Option<usvg::tiny_skia_path::Path>, String> {
        let Some(dash) = stroke.and_then(|it| it.to_tiny_skia().dash) else { return Ok(None) };
        let dashes = path.data().dash(&dash, DASH_FINENESS);
        self.spend(dashes.as_ref().map_or(0, |it| it.len())).map(|()| dashes)
    }
}
