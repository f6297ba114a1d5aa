//! The components that say what a ball is. A new one is listed here, and read in
//! [`BallPartsItem::read`]. The step, its caches, snapshots and guns then all know of it.

use bevy_ecs::change_detection::MaybeLocation;
use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryData;
use carom_sim::body::{Anchor, Ending, State};
use carom_sim::fault::Fault;

use super::column::{Read, Runs};
use crate::common::ball::{Ball, StuckTo};
use crate::common::order::SpawnOrder;
use crate::common::projectile::Projectile;
use crate::common::response::BallConduct;
use crate::common::settings::BounceSettings;
use crate::common::spin::BallSpin;
use crate::common::surface::{BounceLayers, BounceMaterial, TouchEvents};
use crate::common::zone::Captured;

macro_rules! ball_parts {
    (
        required { $($must:ident: $Must:ty,)* }
        optional { $($may:ident: $May:ty = $is_plain:expr,)* }
    ) => {
        #[derive(QueryData)]
        #[query_data(contiguous(all))]
        pub(crate) struct BallParts {
            $(pub $must: Ref<'static, $Must>,)*
            $(pub $may: Option<Ref<'static, $May>>,)*
        }

        impl BallPartsItem<'_, '_> {
            #[inline(always)]
            pub fn is_changed(&self) -> bool {
                $(self.$must.is_changed())|* $(| self.$may.as_ref().is_some_and(Ref::is_changed))*
            }

            /// A bit for each optional part that it has, after those of `others`.
            #[inline(always)]
            pub fn layout(&self, others: [bool; 4]) -> u16 {
                const { assert!([$(stringify!($may)),*].len() + 4 <= u16::BITS as usize) };
                let all = [others[0], others[1], others[2], others[3], $(self.$may.is_some()),*];
                all.into_iter().fold(0, |bits, has| bits << 1 | u16::from(has))
            }
        }

        /// The parts of some neighbouring rows of one table.
        pub(super) struct PartColumns<'a> {
            $($must: Read<'a, $Must>,)*
            $($may: Option<Read<'a, $May>>,)*
        }

        impl<'a> PartColumns<'a> {
            pub fn of(table: BallPartsContiguousItem<'a, '_>) -> Self {
                Self { $($must: Read::of(table.$must),)* $($may: table.$may.map(Read::of),)* }
            }

            pub fn take(&mut self, count: usize) -> Self {
                Self {
                    $($must: self.$must.take(count),)*
                    $($may: self.$may.as_mut().map(|column| column.take(count)),)*
                }
            }

            /// `PLAIN` promises that [`is_plain`] holds for the table.
            #[inline(always)]
            pub fn at<'b, const PLAIN: bool>(
                &'b self,
                row: usize,
                runs: Runs,
                caller: &'b MaybeLocation,
            ) -> BallPartsItem<'b, 'static> {
                BallPartsItem {
                    $($must: self.$must.at(row, runs, caller),)*
                    $($may: self.$may.as_ref().filter(|_| $is_plain || !PLAIN)
                        .map(|column| column.at(row, runs, caller)),)*
                }
            }
        }

        /// Whether a table has only such parts as a plain ball may.
        pub(super) fn is_plain(table: &BallPartsContiguousItem) -> bool {
            $(($is_plain || table.$may.is_none()))&*
        }
    };
}

ball_parts! {
    required {
        ball: Ball,
        order: SpawnOrder,
    }
    // Each with whether a plain ball may have it.
    optional {
        material: BounceMaterial = true,
        layers: BounceLayers = true,
        stuck: StuckTo = false,
        touches: TouchEvents = false,
        captured: Captured = false,
        conduct: BallConduct = false,
    }
}

impl BallPartsItem<'_, '_> {
    /// Where a wall holds it, and whether that is as a captive.
    #[inline]
    pub fn hold(&self) -> Result<(Option<Anchor>, bool), Fault> {
        match self.captured.as_deref() {
            Some(captured) => Ok((Some(captured.anchor()?), true)),
            None => Ok((StuckTo::anchor(self.stuck.as_deref())?, false)),
        }
    }

    /// The ball as the simulation sees it.
    #[inline(always)]
    pub fn read(
        &self,
        entity: Entity,
        mut state: State,
        (spin, projectile): (Option<&BallSpin>, Option<&Projectile>),
        settings: &BounceSettings,
    ) -> Result<carom_sim::body::Ball, Fault> {
        let mut properties = self.ball.properties(
            self.material.as_deref(),
            self.layers.as_deref(),
            settings.gravity,
        )?;
        properties.reports_touches = self.touches.is_some();
        state.check()?;
        state.spin = spin.map(|spin| spin.read(settings.cloth).map(Box::new)).transpose()?;
        state.limits = projectile.map(|it| it.limits().map(Box::new)).transpose()?;
        state.conduct = self.conduct.as_deref().map(|conduct| conduct.0.clone());
        let (anchor, is_captured) = self.hold()?;
        state.anchor = anchor;
        let spent = projectile.and_then(|projectile| projectile.spent).map(Ending::Spent);
        state.ending = spent.or(is_captured.then_some(Ending::Captured));
        Ok(carom_sim::body::Ball {
            key: entity.to_bits(),
            order: self.order.0,
            properties,
            state,
            traced: false,
        })
    }
}
