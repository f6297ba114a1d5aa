// @ts-check
/**
 * `touch` says how a finger plays. `keys` are its buttons on a touch screen, by `KeyboardEvent.code`.
 * @typedef {{title: string, about: string, touch: string, keys: Record<string, string>, is3d?: boolean}} Game
 */

const arrows = { ArrowLeft: "←", ArrowUp: "↑", ArrowDown: "↓", ArrowRight: "→" };

/** @type {Record<string, Game>} */
export default {
  golf: { title: "Golf", about: "Holes drawn in SVG, with sand, slopes, portals and a true aim line.", touch: "Drag back and let go", keys: {} },
  golf_3d: { title: "Golf 3D", about: "Slopes, a windmill, a loop and a cup that is a real hole.", touch: "Drag back and let go", keys: {}, is3d: true },
  dogfight: { title: "Dogfight", about: "A lead marker, turrets that lead you, and grenades that ricochet.", touch: "Drag to steer",
    keys: { Space: "Fire", KeyG: "Grenade" }, is3d: true },
  pool: { title: "Pool", about: "Eight-ball with spin, against a computer that plays for position.", touch: "Touch to aim; ↑ and ↓ set the power",
    keys: { ...arrows, KeyI: "Follow", KeyK: "Draw", KeyJ: "Left spin", KeyL: "Right spin", KeyU: "Raise cue", KeyO: "Lower cue", Space: "Strike" } },
  fruit: { title: "Fruit", about: "Drop, roll, merge and grow.", touch: "Slide and let go", keys: {} },
  tanks: { title: "Tanks", about: "A horde, ricochets, a field of view and earth that shells dig.", touch: "Touch to fire", keys: arrows },
  pinball: { title: "Pinball", about: "Flippers that hit alike at any tick rate.", touch: "Hold Plunge and let go",
    keys: { ArrowLeft: "Left", Space: "Plunge", ArrowUp: "Nudge", ArrowRight: "Right" } },
  roll: { title: "Roll", about: "A see-saw, a crate, a ferry, a spring pad and a rope to swing on.", touch: "Hold Rope near the hook",
    keys: { ArrowLeft: "Left", ArrowUp: "Jump", Space: "Rope", ArrowRight: "Right" } },
  breakout: { title: "Breakout", about: "Bricks that break at the moment of their last hit.", touch: "Slide to move, tap to serve", keys: {} },
  arena: { title: "Arena", about: "A turret that leads balls through their bounces.", touch: "The turret aims itself", keys: { ...arrows, KeyB: "Bank" } },
  tower_defence: { title: "Tower defence", about: "Guns and mortars that lead a winding column.", touch: "Tap to build", keys: { ShiftLeft: "Hold for a mortar", KeyL: "Lead" } },
  lasers: { title: "Lasers", about: "A beam among mirrors and splitters.", touch: "Drag a mirror", keys: { KeyQ: "Turn left", KeyE: "Turn right" } },
  swarm: { title: "Swarm", about: "Tens of thousands of balls.", touch: "Touch to paint", keys: { ArrowUp: "More", ArrowDown: "Fewer", KeyG: "Gravity" } },
  bounce_lines: { title: "Bounce lines", about: "Draw walls while the balls run.", touch: "Drag to draw", keys: { ShiftLeft: "Hold to drop", KeyZ: "Undo", KeyC: "Cling" } },
  line_and_box: { title: "Line and box", about: "Where a line enters and leaves a box.", touch: "Drag an end or a corner", keys: { Space: "New" } },
  triangle: { title: "Triangle", about: "A line to a hypotenuse, by formula and by ray.", touch: "Touch to point", keys: arrows },
};
