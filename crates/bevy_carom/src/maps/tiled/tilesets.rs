//! The tilesets and templates that a map refers to, and the tile that an id stands for.

use std::collections::HashMap;

use bevy_asset::AssetPath;
use bevy_math::DMat2;

use super::document::Element;
use crate::maps::files::{Files, named_by};

const MOST_FILES: usize = 512;

/// The files that a map refers to, directly or through other files.
#[derive(Default)]
pub(super) struct Library(HashMap<AssetPath<'static>, Element>);

/// The files that `document` refers to.
fn references(
    document: &Element,
    path: &AssetPath<'static>,
) -> Result<Vec<AssetPath<'static>>, String> {
    let mut names = std::collections::BTreeSet::new();
    document.walk(&mut |it| {
        names.extend([it.get("template"), if it.tag == "tileset" { it.get("source") } else { "" }])
    });
    names.into_iter().filter(|name| !name.is_empty()).map(|name| named_by(path, name)).collect()
}

impl Library {
    pub async fn gather(map: &Element, files: &mut Files<'_, '_>) -> Result<Self, String> {
        let (mut all, mut waiting) = (HashMap::new(), references(map, files.map())?);
        while let Some(path) = waiting.pop() {
            if all.contains_key(&path) {
                continue;
            } else if all.len() == MOST_FILES {
                return Err(format!("it refers to more than {MOST_FILES} files"));
            }
            let named = |cause: String| format!("{path}: {cause}");
            let document = Element::parse(&files.read(&path).await?).map_err(named)?;
            if document.child("object").is_some_and(|it| !it.get("template").is_empty()) {
                return Err(named("a template cannot have a template of its own".into()));
            }
            waiting.extend(references(&document, &path).map_err(named)?);
            all.insert(path, document);
        }
        Ok(Self(all))
    }

    /// Fills in an object of the file `owner` from its template. Also returns the template's path, if the object takes
    /// its tile from there.
    pub fn filled_in(
        &self,
        owner: &AssetPath<'static>,
        object: &Element,
    ) -> Result<(Element, Option<AssetPath<'static>>), String> {
        let mut whole = object.clone();
        let Some(name) = Some(object.get("template")).filter(|it| !it.is_empty()) else {
            return Ok((whole, None));
        };
        let path = named_by(owner, name)?;
        let template =
            self.0[&path].child("object").ok_or_else(|| format!("{path} is not a template"))?;
        whole.attributes.extend(
            template
                .attributes
                .iter()
                .filter(|it| !["id", "x", "y"].contains(&it.0.as_str()))
                .cloned(),
        );
        whole.children.splice(..0, template.children.iter().cloned());
        Ok((whole, object.get("gid").is_empty().then_some(path)))
    }
}

pub(super) struct Tileset<'a> {
    /// The file that holds the tileset.
    pub path: AssetPath<'static>,
    pub element: &'a Element,
    pub offset: Option<&'a Element>,
    pub grid: Option<&'a Element>,
    /// The tileset's attributes and properties, without its tiles.
    pub header: Element,
    tiles: HashMap<u32, Vec<&'a Element>>,
}

impl<'a> Tileset<'a> {
    fn new(path: AssetPath<'static>, element: &'a Element) -> Result<Self, String> {
        let mut tiles = HashMap::<u32, Vec<_>>::new();
        for tile in element.all("tile") {
            tiles.entry(tile.number("id")?).or_default().push(tile);
        }
        let header = Element {
            attributes: element.attributes.clone(),
            children: element.all("property").cloned().collect(),
            ..Element::default()
        };
        Ok(Self {
            path,
            element,
            offset: element.child("tileoffset"),
            grid: element.child("grid"),
            header,
            tiles,
        })
    }
}

/// A tile, with its entries in the tileset. It may have none, and in the oldest JSON format it may have two.
pub(super) struct Tile<'a> {
    pub library: &'a Library,
    pub tileset: &'a Tileset<'a>,
    pub entries: &'a [&'a Element],
    /// Flipped horizontally, vertically and diagonally, and rotated by a third of a turn.
    pub flips: [bool; 4],
}

/// The [`Tile::flips`] that a global id holds in its top bits.
pub(super) fn flips_of(id: u32) -> [bool; 4] {
    [31, 30, 29, 28].map(|bit| id >> bit & 1 == 1)
}

/// The matrix of a tile's horizontal and vertical flips.
pub(super) fn mirroring([across, down, ..]: [bool; 4]) -> DMat2 {
    DMat2::from_diagonal([across, down].map(|flips| if flips { -1.0 } else { 1.0 }).into())
}

/// All of a map's tilesets and templates.
pub(super) struct Catalogue<'a> {
    pub library: &'a Library,
    pub map: &'a AssetPath<'static>,
    tilesets: Vec<Tileset<'a>>,
    /// For the map and for each template: the first global id and the index of each of its tilesets, sorted by id.
    ranges: HashMap<&'a AssetPath<'static>, Vec<(u32, usize)>>,
}

impl<'a> Catalogue<'a> {
    pub fn new(
        library: &'a Library,
        (map, document): (&'a AssetPath<'static>, &'a Element),
    ) -> Result<Self, String> {
        let (mut tilesets, mut ranges, mut places) = (Vec::new(), HashMap::new(), HashMap::new());
        for (path, owner) in library.0.iter().chain([(map, document)]) {
            let mut own = Vec::new();
            for entry in owner.all("tileset") {
                let file = Some(entry.get("source"))
                    .filter(|it| !it.is_empty())
                    .map(|name| named_by(path, name))
                    .transpose()?;
                let element = file.as_ref().map_or(entry, |file| &library.0[file]);
                if !["tileset", ""].contains(&element.tag.as_str()) {
                    return Err(format!("{} is not a tileset", entry.get("source")));
                }
                let place = *places.entry(core::ptr::from_ref(element)).or_insert(tilesets.len());
                if place == tilesets.len() {
                    tilesets.push(Tileset::new(file.unwrap_or_else(|| path.clone()), element)?);
                }
                own.push((entry.number("firstgid")?, place));
            }
            own.sort_by_key(|it: &(u32, usize)| it.0);
            ranges.insert(path, own);
        }
        Ok(Self { library, map, tilesets, ranges })
    }

    /// The tile of a global id in the map, or in a template.
    pub fn tile(&self, template: Option<&AssetPath<'static>>, id: u32) -> Result<Tile<'_>, String> {
        let (ranges, number) = (&self.ranges[template.unwrap_or(self.map)], id & 0x0fff_ffff);
        let &(first, tileset) = ranges[..ranges.partition_point(|it| it.0 <= number)]
            .last()
            .ok_or_else(|| format!("the tile {number} is in no tileset"))?;
        let tileset = &self.tilesets[tileset];
        Ok(Tile {
            library: self.library,
            tileset,
            entries: tileset.tiles.get(&(number - first)).map_or(&[], |it| it),
            flips: flips_of(id),
        })
    }
}
