// @ts-check
import assert from "node:assert/strict";

/**
 * A point of the game's world.
 * @typedef {[number, number]} Point
 */
/**
 * What `web/report.rs` tells the page.
 * @typedef {object} Report
 * @property {"loading" | "failed" | "playing" | "over"} phase
 * @property {string} message
 * @property {string} status
 * @property {number} score
 * @property {Point[]} axes where (0, 0), (100, 0) and (0, 100) are on the canvas
 * @property {[number, number, number]} facing where a 3D game's camera looks
 * @property {{at: Point, velocity: Point}[]} balls
 * @property {{at: Point, angle: number, answer: [Point, number]}[]} drives
 * @property {Point[]} handles
 */

/** The seconds in a frame while the player acts, and in one while the player only waits. */
const [SHORT_FRAME, LONG_FRAME] = [1 / 32, 1 / 4];
/** A game that has not ended after this many seconds has failed. */
const MOST_SECONDS = 1800;

/** Plays a page through the browser's own input: a mouse and keys, or fingers alone. */
export class Player {
  /** @type {Report} */
  game = /** @type {any} */ (null);
  seconds = 0;
  /** Where each finger is on the page, by the key that it holds, or by "" for the one on the game.
   * @type {Map<string, {x: number, y: number, id: number}>} */
  #fingers = new Map();
  #lastFinger = 0;
  /** @type {Set<string>} */
  #keys = new Set();

  /**
   * @param {import("playwright-core").Page} page
   * @param {import("playwright-core").CDPSession | null} touch the way to send touches, on a phone
   * @param {string} pictures the start of the path of each picture
   */
  constructor(page, touch, pictures) {
    this.page = page;
    this.touch = touch;
    this.pictures = pictures;
  }

  /** Lets the game run. With no argument it runs for one short frame. */
  async wait(seconds = SHORT_FRAME, draws = false) {
    const frame = seconds >= LONG_FRAME && !draws ? LONG_FRAME : SHORT_FRAME;
    const frames = Math.ceil(seconds / frame);
    this.game = JSON.parse(await this.page.evaluate(`runFrames(${frames}, ${frame}, ${draws})`));
    this.seconds += frames * frame;
    assert(this.seconds < MOST_SECONDS, `the game does not end: ${this.game?.status}`);
    assert.notEqual(this.game?.phase, "failed", this.game?.message);
  }

  /** Repeats a move until the game is over, or until `isDone`. The move must let time pass.
   * @param {(count: number) => Promise<unknown>} move */
  async repeat(move, isDone = () => false) {
    for (let count = 0; this.game.phase === "playing" && !isDone(); count++) await move(count);
  }

  /** The number that follows a word in the game's status line. @param {string} word */
  read(word) {
    return Number(this.game.status.match(new RegExp(`${word} +([0-9.]+)`))?.[1]);
  }

  /** @param {string} name */
  async photograph(name) {
    await this.wait(3 * SHORT_FRAME, true);
    await this.page.screenshot({ path: `${this.pictures}_${name}.png` });
  }

  /** Where a point of the world is on the canvas. @type {(point: Point) => Point} */
  onCanvas([x, y]) {
    const [origin, across, up] = this.game.axes;
    const along = (/** @type {0 | 1} */ axis) =>
      origin[axis] + ((across[axis] - origin[axis]) * x + (up[axis] - origin[axis]) * y) / 100;
    return [along(0), along(1)];
  }

  /** Moves the mouse, or the finger that is down. @param {Point} point */
  async moveTo(point) {
    const place = await this.#onPage(point);
    await (this.touch ? this.#putFinger("", place) : this.page.mouse.move(place.x, place.y));
    await this.wait();
  }

  /** Presses the left button, or puts a finger down. @param {Point} point */
  async press(point) {
    await this.moveTo(point);
    if (!this.touch) await this.page.mouse.down().then(() => this.wait());
  }

  async release() {
    await (this.touch ? this.#liftFinger("") : this.page.mouse.up());
    await this.wait();
  }

  /** @type {(from: Point, to: Point) => Promise<void>} */
  async drag(from, to) {
    await this.press(from);
    await this.moveTo(to);
    await this.release();
  }

  /** @param {Point} point */
  async click(point) {
    await this.press(point);
    await this.release();
  }

  /** On a phone, this is a tap while the Shift button is held. @param {Point} point */
  async rightClick(point) {
    if (this.touch) return this.hold(["ShiftLeft"]).then(() => this.click(point)).then(() => this.hold([]));
    await this.moveTo(point);
    await this.page.mouse.down({ button: "right" }).then(() => this.wait());
    await this.page.mouse.up({ button: "right" }).then(() => this.wait());
  }

  /** Holds just these keys, or their buttons on a phone, and lets time pass. @param {string[]} keys */
  async hold(keys, seconds = SHORT_FRAME) {
    for (const key of [...this.#keys].filter((key) => !keys.includes(key))) {
      await (this.touch ? this.#liftFinger(key) : this.page.keyboard.up(key));
    }
    for (const key of keys.filter((key) => !this.#keys.has(key))) {
      await (this.touch ? this.#putFinger(key, await this.#middleOf(`button[value=${key}]`)) : this.page.keyboard.down(key));
    }
    this.#keys = new Set(keys);
    // The game reads its keys after a frame's fixed steps, so a long frame must not come first.
    await this.wait();
    if (seconds > SHORT_FRAME) await this.wait(seconds);
  }

  /** @param {string} key */
  async tap(key, seconds = SHORT_FRAME) {
    await this.hold([key], seconds);
    await this.hold([]);
  }

  /** @param {string} selector */
  async boxOf(selector) {
    const box = await this.page.evaluate((it) => document.querySelector(it)?.getBoundingClientRect().toJSON(), selector);
    assert(box?.width > 0, `the page does not show ${selector}`);
    return /** @type {DOMRect} */ (box);
  }

  /** @param {string} selector */
  async #middleOf(selector) {
    const { x, y, width, height } = await this.boxOf(selector);
    return { x: x + width / 2, y: y + height / 2 };
  }

  /** @param {Point} point */
  async #onPage(point) {
    const [[x, y], canvas] = [this.onCanvas(point), await this.boxOf("#game")];
    assert(x >= 0 && y >= 0 && x <= canvas.width && y <= canvas.height, `${point} is out of view`);
    return { x: canvas.x + x, y: canvas.y + y };
  }

  /** @type {(name: string, place: {x: number, y: number}) => Promise<unknown>} */
  async #putFinger(name, place) {
    const old = this.#fingers.get(name);
    this.#fingers.set(name, { ...place, id: old?.id ?? ++this.#lastFinger });
    const touchPoints = [...this.#fingers.values()];
    return this.touch?.send("Input.dispatchTouchEvent", { type: old ? "touchMove" : "touchStart", touchPoints });
  }

  /** @param {string} name */
  async #liftFinger(name) {
    const finger = this.#fingers.get(name);
    this.#fingers.delete(name);
    if (finger) await this.touch?.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [finger] });
  }
}
