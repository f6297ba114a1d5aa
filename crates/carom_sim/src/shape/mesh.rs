//! Turns triangles into one surface with no seams.
//!
//! A ball can touch an edge or a corner only where that is nearer than all the triangles round it. So each edge and
//! corner stores the directions into its triangles, and those that are not convex are left out.

use bevy_math::{DAffine3, DVec3, Vec3};
use bevy_platform::collections::{HashMap, HashSet};
use smallvec::SmallVec;

use crate::geometry::{Element, Limit, project};
use crate::tolerance::ARITHMETIC_NOISE;

/// An edge or a corner that is convex by fewer radians than this is flat. The sweep's tolerance covers the gap.
const FLAT: f64 = 2.0e-6;
/// A corner with more edges than this is kept without testing that it is convex. That costs only speed.
const MOST_TESTED: usize = 256;

/// `None` if the triangle has no area.
pub(super) fn normal_of([a, b, c]: [DVec3; 3]) -> Option<DVec3> {
    let (normal, area) = (b - a).cross(c - a).normalize_and_length();
    (area > ARITHMETIC_NOISE * (b - a).length_squared().max((c - a).length_squared()))
        .then_some(normal)
}

/// A triangle that is kept, with its index in the mesh and its welded corners.
struct Facet {
    rank: u32,
    corners: [u32; 3],
    normal: DVec3,
    wings: [Vec3; 3],
}

/// An edge of a facet: its ends in rising order, the facet, and which of its edges it is.
type Side = ([u32; 2], u32, u8);

/// The triangles and then the corners, each with its index in the shape's own order.
pub(super) fn elements(
    points: &[Vec3],
    triangles: &[[u32; 3]],
    pose: DAffine3,
    is_one_way: bool,
) -> Vec<(u32, Element)> {
    let placed: Vec<DVec3> =
        points.iter().map(|point| pose.transform_point3(point.as_dvec3())).collect();
    let is_mirrored = pose.matrix3.determinant() < 0.0;
    let mut facets = weld(points, &placed, triangles, [is_mirrored, is_one_way]);
    let sides_of = |(rank, facet): (u32, &Facet)| {
        [0, 1, 2].map(|edge: u8| {
            let [a, b] = [edge, (edge + 1) % 3].map(|it| facet.corners[usize::from(it)]);
            ([a.min(b), a.max(b)], rank, edge)
        })
    };
    let mut sides: Vec<Side> = (0..).zip(&facets).flat_map(sides_of).collect();
    sides.sort_unstable();
    // Each entry is a point, a neighbour that an edge joins it to, and a facet of that edge.
    let mut spokes: Vec<[u32; 3]> = Vec::with_capacity(sides.len());
    for edge in sides.chunk_by(|a, b| a.0 == b.0) {
        let ([a, b], facet, _) = edge[0];
        spokes.extend([[a, b, facet], [b, a, facet]]);
        if let Some(((_, facet, side), wing)) = wedge(edge, &facets, &placed) {
            let facet = &mut facets[facet as usize];
            // On a one-way mesh, an edge can be touched only if it is convex towards the front.
            let is_hidden = is_one_way && wing.dot(facet.normal) > FLAT;
            facet.wings[usize::from(side)] = if is_hidden { Vec3::ZERO } else { wing.as_vec3() };
        }
    }
    spokes.sort_unstable();
    let triangle = |&Facet { rank, corners, normal, wings }: &Facet| {
        (
            4 * rank,
            Element::Triangle { corners: corners.map(|it| placed[it as usize]), normal, wings },
        )
    };
    let corners =
        spokes.chunk_by(|a, b| a[0] == b[0]).filter_map(|spokes| corner(spokes, &facets, &placed));
    facets.iter().map(triangle).chain(corners).collect()
}

/// Merges the points at the same position, and drops triangles that have no area or are duplicates.
fn weld(
    points: &[Vec3],
    placed: &[DVec3],
    triangles: &[[u32; 3]],
    [is_mirrored, is_one_way]: [bool; 2],
) -> Vec<Facet> {
    let mut firsts: HashMap<[u32; 3], u32> = HashMap::with_capacity(points.len());
    // Adding zero turns −0 into 0, so that both have the same bits.
    let first_at = |(index, point): (u32, &Vec3)| {
        *firsts.entry((*point + 0.0).to_array().map(f32::to_bits)).or_insert(index)
    };
    let welded: Vec<u32> = (0..).zip(points).map(first_at).collect();
    let mut known: HashSet<([u32; 3], bool)> = HashSet::with_capacity(triangles.len());
    let facet = |(rank, &[a, b, c]): (u32, &[u32; 3])| {
        let corners @ [a, b, c] =
            if is_mirrored { [a, c, b] } else { [a, b, c] }.map(|it| welded[it as usize]);
        let (normal, mut sorted) = (normal_of(corners.map(|it| placed[it as usize]))?, corners);
        sorted.sort_unstable();
        let winding = is_one_way && (a < b) ^ (b < c) ^ (c < a);
        known.insert((sorted, winding)).then_some(Facet {
            rank,
            corners,
            normal,
            wings: [Vec3::ZERO; 3],
        })
    };
    (0..).zip(triangles).filter_map(facet).collect()
}

/// If an edge is convex: the `Side` of one of its two outermost facets, and the direction into the other facet.
fn wedge(edge: &[Side], facets: &[Facet], placed: &[DVec3]) -> Option<(Side, DVec3)> {
    let ways = edge.iter().map(|&side @ (_, facet, edge)| {
        let Facet { corners, normal, .. } = facets[facet as usize];
        let [a, b] = [edge, (edge + 1) % 3].map(|it| placed[corners[usize::from(it)] as usize]);
        (side, normal.cross(b - a).normalize())
    });
    let ways: SmallVec<[(Side, DVec3); 2]> = ways.collect();
    let furthest =
        |from: DVec3| ways.iter().copied().min_by(|a, b| a.1.dot(from).total_cmp(&b.1.dot(from)));
    let first = furthest(ways[0].1)?;
    let last = furthest(first.1)?;
    let (middle, size) = (first.1 + last.1).normalize_and_length();
    let holds_all = ways.iter().all(|way| way.1.dot(middle) >= 0.5 * size - FLAT);
    (size > FLAT && holds_all).then_some((first.0, last.1))
}

/// The corner element at a point, if the point is convex: some direction leads away from all its edges.
fn corner(spokes: &[[u32; 3]], facets: &[Facet], placed: &[DVec3]) -> Option<(u32, Element)> {
    let [index, _, first] = spokes[0];
    let (point, facet) = (placed[index as usize], &facets[first as usize]);
    let ways: SmallVec<[DVec3; 8]> =
        spokes.iter().map(|it| (placed[it[1] as usize] - point).normalize()).collect();
    let limits = ways.iter().map(|way| Limit { index: 0, normal: -*way, least: FLAT });
    if ways.len() <= MOST_TESTED {
        project(DVec3::ZERO, limits).filter(|away| away.vector.length() <= 4.0)?;
    }
    let normal: DVec3 = spokes.iter().map(|it| facets[it[2] as usize].normal).sum();
    let (normal, spokes) = (
        normal.normalize_or(facet.normal).as_vec3(),
        ways.iter().map(|way| way.as_vec3()).collect(),
    );
    let place = facet.corners.iter().position(|&it| it == index)? as u32;
    Some((4 * facet.rank + 1 + place, Element::Corner { point, normal, spokes }))
}
