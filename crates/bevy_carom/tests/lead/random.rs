//! Random levels and guns.

use crate::*;

/// Where a level is, how large, and what pulls on it.
#[derive(Clone, Copy, Debug)]
pub struct Site {
    pub middle: Vec2,
    pub scale: f32,
    pub gravity: Vec2,
}

impl Site {
    /// The sites take turns: pixels, metres, and far from the origin.
    pub fn numbered(number: usize) -> Self {
        let (middle, scale) =
            [(Vec2::ZERO, 1.0), (Vec2::ZERO, 0.01), (vec2(3000.0, -2000.0), 1.0)][number % 3];
        Self { middle, scale, gravity: vec2(0.0, -400.0) * scale }
    }

    pub fn point(self, dice: &mut Dice) -> Vec2 {
        self.middle + dice.point(380.0) * self.scale
    }

    /// Half a rounding of a coordinate in each step, and a hundredth of a pixel.
    pub fn tolerance(self, seconds: f32) -> f32 {
        let reach = self.middle.length() + 1000.0 * self.scale;
        0.01 * self.scale + 0.5 * f32::EPSILON * reach * (8.0 + seconds / DT)
    }

    /// A room with some walls in it. `curved` adds round ones.
    pub fn level(self, dice: &mut Dice, rough: bool, curved: bool) -> Sim {
        let mut sim = Sim::new().gravity(self.gravity);
        let scale = Vec3::splat(self.scale);
        for rank in 0..7 {
            let wall = match rank {
                0 => Wall::rectangle(800.0, 800.0).hollow(),
                1 if curved => Wall::circle(40.0),
                2 if curved => Wall::arc(120.0, 3.5, 6.0),
                3 => segment((-90.0, 0.0), (90.0, 0.0)).one_way(),
                4 => segment((-90.0, 0.0), (90.0, 0.0)),
                _ => Wall::rectangle(dice.range(30.0, 150.0), dice.range(20.0, 60.0)),
            };
            let (place, rotation) = if rank == 0 {
                (self.middle, Quat::IDENTITY)
            } else {
                (self.point(dice), dice.rotation())
            };
            let material = BounceMaterial::new(dice.range(0.4, 1.5).min(1.0))
                .with_friction(if rough { dice.range(-0.2, 0.4).max(0.0) } else { 0.0 });
            sim.spawn((
                wall,
                material,
                Transform { translation: place.extend(0.0), rotation, scale },
            ));
        }
        sim
    }

    /// A gun of fixed speed that ignores walls.
    pub fn gun(self, dice: &mut Dice) -> Gun {
        let mut sometimes = |most: f32| if dice.u8(..3) == 0 { dice.range(0.0, most) } else { 0.0 };
        let (radius, drag, barrel) = (sometimes(8.0), sometimes(150.0), sometimes(15.0));
        let bullet = Ball::new(radius * self.scale)
            .with_drag(drag * self.scale)
            .with_gravity_scale(if dice.u8(..3) == 0 { 1.0 } else { 0.0 });
        let mut gun = Gun::new(dice.range(200.0, 900.0) * self.scale)
            .with_bullet(bullet)
            .with_barrel(barrel * self.scale);
        gun.inherits_velocity = dice.u8(..3) == 0;
        gun
    }
}
