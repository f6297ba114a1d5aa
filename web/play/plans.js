// @ts-check
// How to play each game. A plan plays until the game is over, or to a first goal in the five games that never end.
// It also checks that its input has an effect.
import assert from "node:assert/strict";

/** @typedef {import("./player.js").Player} Player */
/** @typedef {import("./player.js").Point} Point */

/** Numbers from -1 to 1 that do not repeat. @type {(count: number) => number} */
const scatter = (count) => 2 * ((count * 0.618034) % 1) - 1;
/** @type {(a: Point, b: Point) => number} */
const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

/** The arrow keys that lead from one point to another, on the screen. @type {(it: Player, from: Point, to: Point) => string[]} */
function arrowsTowards(it, from, to) {
  const [[x0, y0], [x1, y1]] = [it.onCanvas(from), it.onCanvas(to)];
  return [x1 > x0 ? "ArrowRight" : "ArrowLeft", y1 > y0 ? "ArrowDown" : "ArrowUp"];
}

/** Drives up the screen, and returns a function that finds the tank. @type {(it: Player) => Promise<() => Point>} */
async function driveUp(it) {
  await it.hold(["ArrowUp"], 0.2);
  const isRising = (/** @type {Point} */ velocity) => {
    const [[x0, y0], [x1, y1]] = [it.onCanvas([0, 0]), it.onCanvas(velocity)];
    return y0 - y1 > 10 && Math.abs(x1 - x0) < 0.5;
  };
  let last = it.game.balls.find((ball) => isRising(ball.velocity))?.at;
  assert(last, "Up does not drive the tank up the screen");
  await it.hold([]);
  return () => (last = nearest(it, /** @type {Point} */ (last))[0]);
}

/** The places of the balls, nearest first. @type {(it: Player, to: Point) => Point[]} */
const nearest = (it, to) => it.game.balls.map((ball) => ball.at).sort((a, b) => distance(a, to) - distance(b, to));

/** @type {(it: Player, pull: Point) => Promise<void>} */
async function golf(it, [x, y]) {
  await it.press([0, 0]);
  await it.moveTo([x, y]);
  await it.photograph("play");
  await it.release();
  await it.wait(0.5);
  assert.equal(it.read("Strokes"), 1);
  await it.repeat(async (count) => {
    await it.drag([0, 0], [x + 60 * scatter(count), y + 60 * scatter(2 * count + 1)]);
    await it.wait(4);
  });
}

/** @type {Record<string, (it: Player) => Promise<void>>} */
export default {
  golf: (it) => golf(it, [-130, 0]),
  golf_3d: (it) => golf(it, it.touch ? [0, -130] : [-110, -70]),

  async dogfight(it) {
    await it.press([0, 0]);
    const [x0, , z0] = it.game.facing;
    await it.moveTo([40, 0]);
    await it.hold(["Space", "KeyG"], 1);
    const [x1, , z1] = it.game.facing;
    assert(x0 * z1 - z0 * x1 > 0.1, "a drag to the right does not turn the ship to the right");
    await it.photograph("play");
    await it.hold([]);
    await it.release();
    await it.repeat(() => it.wait(5));
  },

  async pool(it) {
    const power = it.read("Power");
    await it.tap("ArrowDown", 0.25);
    assert(it.read("Power") < power, "Down does not lower the power");
    await it.photograph("play");
    await it.repeat(async (count) => {
      if (it.game.status.startsWith("Amber")) {
        // The same point aims the cue, or places a ball in hand.
        await it.moveTo([400 * scatter(count), 200 * scatter(3 * count + 1)]);
        await (it.touch ? it.release().then(() => it.tap("Space")) : it.click([400 * scatter(count), 0]));
      }
      await it.wait(2);
    });
  },

  async fruit(it) {
    await it.repeat(async (count) => {
      await it.drag([0, 0], [200 * scatter(count), 0]);
      await it.wait(0.5);
      if (count === 30) await it.photograph("play");
    });
    assert(it.game.score > 0);
  },

  async tanks(it) {
    const tank = await driveUp(it);
    await it.press([0, 0]);
    await it.repeat(() => it.moveTo(nearest(it, tank())[1] ?? [0, 0]).then(() => it.wait(0.1)), () => it.game.score > 0);
    assert(it.game.score > 0, "no shell has hit");
    await it.photograph("play");
    await it.release();
    await it.repeat(() => it.wait(5));
  },

  async pinball(it) {
    const angles = () => it.game.drives.map((flipper) => flipper.angle);
    const rests = angles();
    await it.hold(["ArrowLeft", "ArrowRight"], 0.25);
    assert.equal(angles().filter((angle, rank) => angle !== rests[rank]).length, 2, "both flippers must rise");
    await it.photograph("play");
    await it.repeat(async () => {
      await it.tap("Space", 1);
      await it.wait(3);
      await it.tap("ArrowLeft", 0.25);
    });
    assert(it.game.score > 0);
  },

  async roll(it) {
    let hasPicture = false;
    await it.repeat(async (count) => {
      const [{ at: [x, y], velocity }, ferry] = [it.game.balls[0], it.game.drives[0].at[0]];
      const isAbove = y > 15;
      const goal = isAbove ? -520 : x > 395 || (x > 300 && ferry > 334) ? 510 : x > 80 || ferry < 146 ? ferry : 62;
      // A key is all or nothing, so brake early.
      const ahead = goal - x - 0.15 * velocity[0];
      const keys = Math.abs(ahead) < 4 ? [] : [ahead > 0 ? "ArrowRight" : "ArrowLeft"];
      if (x < 0 && !isAbove && Math.hypot(...velocity) < 2 && count % 2) keys.push("ArrowUp");
      if (isAbove && x > -70 && x < 205) keys.push("Space");
      await it.hold(keys);
      if (keys.includes("Space") && !hasPicture) hasPicture = await it.photograph("play").then(() => true);
    });
    await it.hold([]);
  },

  async breakout(it) {
    await it.press([0, -200]);
    await it.repeat(() => it.moveTo([it.game.balls[0]?.at[0] ?? 0, -200]), () => it.game.score >= 30);
    assert(it.game.score >= 30, "the paddle does not return the ball");
    await it.photograph("play");
    await it.release();
    await it.repeat((count) => it.drag([300 * scatter(count), -200], [-400, -200]).then(() => it.wait(2)));
  },

  async arena(it) {
    const tank = await driveUp(it);
    await it.tap("KeyB");
    assert.match(it.game.status, /Banks on/);
    await it.photograph("play");
    // Ram the balls, since the gun alone would go on for ever.
    await it.repeat(() => it.hold(arrowsTowards(it, tank(), nearest(it, tank())[1] ?? [0, 0]), 0.1));
    await it.hold([]);
  },

  async tower_defence(it) {
    const gold = it.read("Gold");
    await it.rightClick([-225, 25]);
    assert.equal(it.read("Gold"), gold - 90, "no mortar was built");
    await it.repeat(() => it.wait(1), () => it.read("Gold") >= 40);
    const more = it.read("Gold");
    await it.click([-225, -75]);
    assert(it.read("Gold") < more, "no gun was built");
    await it.wait(8);
    await it.photograph("play");
    await it.repeat(() => it.wait(5));
  },

  async lasers(it) {
    for (const [rank, { at, angle, answer: [place, wanted] }] of it.game.drives.entries()) {
      await it.drag(at, place);
      await it.wait(0.5);
      // A mirror is the same after half a turn, and a tap turns it by 5°.
      const taps = (Math.round(((wanted - angle) * 36) / Math.PI) + 360) % 36;
      for (let tap = 0; tap < Math.min(taps, 36 - taps); tap++) await it.tap(taps < 18 ? "KeyQ" : "KeyE");
      assert(distance(it.game.drives[rank].at, place) < 3, "the mirror does not follow");
    }
    await it.photograph("play");
    await it.wait(3);
    assert.equal(it.read("Puzzle"), 2);
  },

  async swarm(it) {
    await it.press([0, 0]);
    await it.repeat((count) => it.moveTo([500 * Math.cos(count), 220 * Math.sin(count)]).then(() => it.wait(0.5)), () => it.read("Coat") > 1);
    await it.release();
    await it.photograph("play");
    await it.tap("ArrowDown", 0.1);
    assert.match(it.game.status, /^10000 balls/);
  },

  async bounce_lines(it) {
    await it.drag([-440, 150], [130, -20]);
    await it.drag([330, 110], [315, -215]);
    await it.drag([40, -110], [205, -215]);
    await it.wait(5);
    await it.photograph("play");
    await it.repeat(() => it.wait(1), () => it.game.score >= 100);
    await it.tap("KeyC");
    assert.match(it.game.status, /Balls cling/);
  },

  async line_and_box(it) {
    const [before] = it.game.handles;
    await it.tap("Space");
    assert.notDeepEqual(it.game.handles[0], before);
    await it.drag(it.game.handles[0], [0, 0]);
    assert.match(it.game.status, /Starts inside/);
    await it.photograph("play");
  },

  async triangle(it) {
    const leg = it.read("c1");
    await it.tap("ArrowDown", 0.5);
    assert(it.read("c1") < leg, "Down does not shorten the upright leg");
    await it.press([-140, 50]);
    await it.photograph("play");
    assert(Math.abs(it.read("a") - 45) < 1, it.game.status);
    await it.release();
  },
};

/** The games that never end. Each has a test that is false after its plan, and true after a restart.
 * @type {Record<string, (it: Player) => boolean>} */
export const ENDLESS = {
  lasers: (it) => it.read("Puzzle") === 1 && it.game.score === 0,
  swarm: (it) => it.read("Coat") === 1,
  bounce_lines: (it) => it.game.status.startsWith("Balls bounce") && it.game.score === 0,
  line_and_box: (it) => it.game.handles[0][0] < -200,
  triangle: (it) => it.read("c1") === 450,
};
