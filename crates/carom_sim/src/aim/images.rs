//! Finds bank shots by mirror images.
//!
//! After a bank, bullets seem to come from an image of the gun, through a window on the wall. Only walls within that
//! beam can be the next bank, which prunes the search. A wall with restitution below 1 is a mirror that also scales:
//! the image of the target is further behind it, by one over the restitution. A wall with friction also shears the
//! image, in the direction that depends on how the bullet slides along it. In 3D that direction is not known
//! beforehand, so walls with friction are left to the fan.

use core::ops::ControlFlow;

use bevy_math::DVec3;
use smallvec::{SmallVec, smallvec};

use super::trial::{LEG_WORK, Trials};
use super::{Aim, Course, Pace, Shot, direct};
use crate::body::{Properties, SpeedRule};
use crate::contact::Material;
use crate::dimension::{
    AXES, Affine, Angular, IS_3D, Linear, Mapping, Matrix, Rotary, Spatial, Vector,
};
use crate::geometry::Polygon;
use crate::reaction::Response;
use crate::tolerance::safe_radius;

/// No more banks than this are tried, whatever the budget.
const DEEPEST: u32 = 32;
/// The relative error that a chain of mirrorings leaves in a place or a time.
const IMAGE_NOISE: f64 = 1.0e-9;

/// A straight face, moved out by the bullet's radius.
#[derive(Clone, Copy)]
struct Face {
    ends: [Vector; AXES],
    normal: Vector,
    restitution: f64,
    /// The speed along the face that a bounce removes, for each unit of speed into the face.
    friction: Angular,
}

impl Face {
    /// Where bullets from `source` seem to come from once they have banked.
    #[inline]
    fn image_of(&self, source: Vector) -> Vector {
        let height = (source - self.ends[0]).dot(self.normal);
        source
            + (self.normal.swirl(self.friction) - self.normal * (1.0 + self.restitution)) * height
    }

    /// The part of a window where bullets from `source` slide in the direction that this face's `friction` assumes, and
    /// still slide that way when they leave.
    #[inline]
    fn sliding_part(&self, source: Vector, window: Polygon, slack: f64) -> Option<Polygon> {
        if self.friction == Angular::NONE {
            return Some(window);
        }
        window.clip((self.image_of(source), self.normal.swirl(self.friction.sense())), slack)
    }

    /// Takes a point to its image behind the face.
    fn mirror(&self) -> Affine {
        let (normal, stretch) = (self.normal, self.restitution.recip());
        let push = normal * (1.0 + stretch) - normal.swirl(self.friction * stretch);
        let squeeze = Matrix::from_cols_array(&core::array::from_fn(|it| {
            push[it % AXES] * normal[it / AXES]
        }));
        Affine::of_parts(Matrix::IDENTITY - squeeze, push * self.ends[0].dot(normal))
    }
}

/// The bullets that have made one series of banks.
struct Beam {
    /// Where they seem to come from.
    source: Vector,
    /// The beam is the region in front of all these lines or planes. Each is a point and a normal.
    sides: SmallVec<[(Vector, Vector); 2 * AXES]>,
    /// Takes a point to where the gun must aim to reach it.
    image: Affine,
    /// The image lengthens nothing by more than this.
    magnification: f64,
}

impl Beam {
    /// The part of a face inside the beam, give or take `slack`.
    #[inline]
    fn clip(&self, face: Polygon, slack: f64) -> Option<Polygon> {
        self.sides.iter().try_fold(face, |part, &side| part.clip(side, slack))
    }

    fn reflected(&self, face: &Face, window: &Polygon) -> Self {
        let (source, stretch) = (face.image_of(self.source), face.restitution.recip());
        let sides = window.beam(source).map(|normal| (source, normal));
        Self {
            source,
            sides: sides.chain([(face.ends[0], face.normal)]).collect(),
            image: self.image * face.mirror(),
            magnification: self.magnification * (stretch.max(1.0) + face.friction.norm() * stretch),
        }
    }
}

struct Search<'a, 'b, 'c> {
    shot: &'a Shot,
    trials: &'a mut Trials<'b>,
    course: &'a mut Course<'c>,
    faces: &'a [Face],
    best: &'a mut Option<Aim>,
    slack: f64,
}

/// Improves on `best` with bank shots of a bullet that flies straight. Returns whether mirror images cover every way in
/// which the bullet can bank among these walls.
pub(super) fn search(
    shot: &Shot,
    trials: &mut Trials,
    course: &mut Course,
    best: &mut Option<Aim>,
) -> bool {
    if !shot.is_ring() {
        return false;
    }
    let (faces, exact) = faces(shot, trials);
    let slack = shot.aside() * 2.0 + IMAGE_NOISE * trials.context.walls.bounds().magnitude();
    let all_round = Beam {
        source: shot.origin(),
        sides: smallvec![],
        image: Affine::IDENTITY,
        magnification: 1.0,
    };
    let mut search = Search { shot, trials, course, faces: &faces, best, slack };
    // Fewer banks first, so that a search cut short has tried the likelier shots.
    for banks in 1..=shot.banks.unwrap_or(0).min(DEEPEST) {
        search.bank(&all_round, None, banks);
    }
    exact
}

/// The mirror transforms of the nearest `count` faces that the gun is in front of.
#[cfg(dim3)]
pub(super) fn nearest_mirrors(shot: &Shot, trials: &mut Trials, count: usize) -> Vec<Affine> {
    let mut mirrors: Vec<Affine> = Vec::new();
    for face in
        faces(shot, trials).0.iter().filter(|it| (shot.origin() - it.ends[0]).dot(it.normal) > 0.0)
    {
        if mirrors.len() < count
            && !mirrors.iter().any(|known| known.abs_diff_eq(face.mirror(), IMAGE_NOISE.sqrt()))
        {
            mirrors.push(face.mirror());
        }
    }
    mirrors
}

/// The faces that a bullet can bank on, nearest first, and whether all of them are plain mirrors.
fn faces(shot: &Shot, trials: &mut Trials) -> (Vec<Face>, bool) {
    let (origin, bullet) = (shot.origin(), &shot.bullet);
    let radius = safe_radius(bullet.radius.into(), origin, 0.0);
    let mut exact = bullet.least_angle == 0.0;
    let mut faces = Vec::new();
    for set in trials.context.walls.sets() {
        for wall in set
            .walls
            .iter()
            .filter(|wall| bullet.layers.meet(wall.properties.layers) && !wall.lets_balls_through())
        {
            let material =
                Material::on_wall(&Properties { clings: false, ..*bullet }, &wall.properties);
            let restitution = material.restitution;
            if wall.properties.key == shot.target
                || matches!(wall.properties.response, Response::Stop | Response::Stick)
                    && wall.properties.hook.is_none()
            {
                continue;
            }
            for piece in set.pieces_of(wall).map(|it| wall.placed(it)) {
                let Some((corners, front)) = piece.as_flat() else { continue };
                let keeps_pace =
                    restitution == 1.0 || (bullet.drag == 0.0 && bullet.speed == SpeedRule::Free);
                // Friction can stop the slide completely, and no mirror image can represent that.
                exact &= keeps_pace
                    && restitution > 0.0
                    && !bullet.clings
                    && !material.falls_off()
                    && (wall.mover.is_none() || trials.context.ahead.is_none())
                    && (if IS_3D { material.friction } else { wall.properties.friction.into() })
                        == 0.0;
                exact &=
                    wall.properties.response == Response::Bounce && wall.properties.hook.is_none();
                let sides: &[f64] = if restitution == 0.0 {
                    &[]
                } else if piece.two_sided {
                    &[1.0, -1.0]
                } else {
                    &[1.0]
                };
                for normal in sides.iter().map(|side| front * *side) {
                    let ends = corners.map(|end| end + normal * radius);
                    let distance = piece.closest_point(origin).distance(origin);
                    let friction =
                        (DVec3::Z * material.most_friction(material.normal_impulse(1.0))).axial();
                    let frictions: &[Angular] = if IS_3D || friction == Angular::NONE {
                        &[Angular::NONE]
                    } else {
                        &[friction, -friction]
                    };
                    for &friction in frictions {
                        let face = Face { ends, normal, restitution, friction };
                        faces.push((distance, (wall.rank(), piece.index), face));
                    }
                }
            }
        }
    }
    faces.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    (faces.into_iter().map(|(.., face)| face).collect(), exact)
}

impl Search<'_, '_, '_> {
    fn best_time(&self) -> f64 {
        self.best.map_or(f64::INFINITY, |best| best.time * (1.0 - IMAGE_NOISE))
    }

    /// Tries every way to make `banks` more banks from a beam.
    fn bank(&mut self, beam: &Beam, last: Option<&Face>, banks: u32) {
        if !self.trials.afford(self.faces.len() as u64) {
            return;
        }
        for face in self.faces {
            let in_front = (beam.source - face.ends[0]).dot(face.normal) > 0.0;
            let onward = in_front && last.is_none_or(|last| last.normal != face.normal);
            let lit = onward.then(|| beam.clip(Polygon::of(face.ends), self.slack)).flatten();
            let Some(window) = lit.and_then(|lit| face.sliding_part(beam.source, lit, self.slack))
            else {
                continue;
            };
            if self.earliest_at(beam, &window) >= self.best_time() || self.trials.is_spent() {
                continue;
            }
            let next = beam.reflected(face, &window);
            if banks > 1 {
                self.bank(&next, Some(face), banks - 1)
            } else {
                self.aim_through(&next)
            }
        }
    }

    /// No bullet reaches the window before this time.
    fn earliest_at(&self, beam: &Beam, window: &Polygon) -> f64 {
        let Pace::Speed(speed) = self.shot.pace else {
            return self.shot.delay + if self.best.is_some() { f64::INFINITY } else { 0.0 };
        };
        let distance =
            window.mapped(|end| beam.image.point_to(end)).least_distance(self.shot.origin());
        let flown =
            (distance - self.shot.barrel.muzzle.length()) / (speed + self.shot.inherited.length());
        if flown > self.shot.max_time { f64::INFINITY } else { self.shot.delay + flown }
    }

    fn aim_through(&mut self, beam: &Beam) {
        let before = self.best_time();
        let Self { shot, trials, course, best, slack, .. } = self;
        let (fastest, looks) = (course.fastest() * beam.magnification, course.looks);
        direct::meetings(shot, course, Some(&beam.image), before, |aim| {
            let in_beam = beam.clip(Polygon::of([aim.point; AXES]), *slack).is_some();
            if let Some(aim) = (in_beam && shot.allows(&aim)).then(|| trials.confirm(aim)).flatten()
            {
                **best = Some(aim);
                return ControlFlow::Break(());
            }
            // An image that is slower than the bullet is overtaken once only.
            let outpaced = shot.bullet.drag == 0.0 && fastest + shot.inherited.length() < aim.speed;
            if outpaced || !trials.afford(LEG_WORK) {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        });
        trials.afford(LEG_WORK * (course.looks - looks).max(1));
    }
}
